; RUN: --passes=resloop<unroll=2> --remarks
; Only the paired texture differs between lanes.
; Right answer: the loop compares it, so each lane samples with its own.
target triple = "spir64-unknown-unknown"

define spir_kernel void @f(ptr addrspace(1) %out, ptr addrspace(2621440) %texture, ptr addrspace(2752512) %sampler) {
  %lane = call i16 @llvm.genx.GenISA.simdLaneId()
  %handle = zext i16 %lane to i32
  %paired = inttoptr i32 %handle to ptr addrspace(2621440)
  %texel = call <4 x float> @llvm.genx.GenISA.sampleLptr.v4f32.f32.p2621440.p2621440.p2752512(float 0.0, float 0.5, float 0.5, float 0.0, float 0.0, ptr addrspace(2621440) %paired, ptr addrspace(2621440) %texture, ptr addrspace(2752512) %sampler, i32 0, i32 0, i32 0)
  %slot = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %handle
  store <4 x float> %texel, ptr addrspace(1) %slot
  ret void
}

declare i16 @llvm.genx.GenISA.simdLaneId()
declare <4 x float> @llvm.genx.GenISA.sampleLptr.v4f32.f32.p2621440.p2621440.p2752512(float, float, float, float, float, ptr addrspace(2621440), ptr addrspace(2621440), ptr addrspace(2752512), i32, i32, i32)

!igc.functions = !{!0}
!0 = !{ptr @f, !1}
!1 = !{!2}
!2 = !{!"function_type", i32 0}
