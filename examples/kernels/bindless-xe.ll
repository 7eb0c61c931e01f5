; Each lane reads from the buffer that its handle names, and from one that all lanes share.
target triple = "spir64-unknown-unknown"

define spir_kernel void @gather(ptr addrspace(1) %handles, ptr addrspace(2621440) %shared) {
entry:
  %lane = call i16 @llvm.genx.GenISA.simdLaneId()
  %slot = getelementptr i32, ptr addrspace(1) %handles, i16 %lane
  %handle = load i32, ptr addrspace(1) %slot, align 4
  %buffer = inttoptr i32 %handle to ptr addrspace(2621440)
  %own = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %buffer, i32 0, i32 4, i1 false)
  %bias = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %shared, i32 0, i32 4, i1 false)
  %sum = add i32 %own, %bias
  store i32 %sum, ptr addrspace(1) %slot, align 4
  ret void
}

declare i16 @llvm.genx.GenISA.simdLaneId()
declare i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440), i32, i32, i1)

!igc.functions = !{!0}

!0 = !{ptr @gather, !1}
!1 = !{!2}
!2 = !{!"function_type", i32 0}
