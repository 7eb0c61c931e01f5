; A kernel as ocloc takes it: each lane loads a handle, and accesses the buffer that it names.
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(i32 addrspace(1)* %handles) !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !2 !kernel_arg_base_type !2 !kernel_arg_type_qual !3 {
entry:
  %lane = call i16 @llvm.genx.GenISA.simdLaneId()
  %id = zext i16 %lane to i32
  %slot = getelementptr i32, i32 addrspace(1)* %handles, i32 %id
  %handle = load i32, i32 addrspace(1)* %slot, align 4
  %buffer = inttoptr i32 %handle to i8 addrspace(2490368)*
  %offset = shl i32 %id, 2
  ; ACCESS
  store i32 %x, i32 addrspace(1)* %slot, align 4
  ret void
}

declare i16 @llvm.genx.GenISA.simdLaneId() nounwind readnone
declare i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2490368i8(i8 addrspace(2490368)*, i32, i32, i1) argmemonly nounwind readonly
declare void @llvm.genx.GenISA.storeraw.indexed.p2490368i8.i32(i8 addrspace(2490368)*, i32, i32, i32, i1) argmemonly nounwind writeonly
declare i32 @llvm.genx.GenISA.intatomicraw.i32.p2490368i8(i8 addrspace(2490368)*, i32, i32, i32) argmemonly nounwind

!0 = !{i32 1}
!1 = !{!"none"}
!2 = !{!"int*"}
!3 = !{!""}
