; RUN: --passes=resloop --remarks
; The base is uniform, but comes from LDS and so lives in vector registers.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(3) %table, ptr addrspace(1) %out) "target-cpu"="gfx942" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %base = load ptr addrspace(1), ptr addrspace(3) %table
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 65536, i32 159744)
  %at = shl i32 %id, 2
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %at, i32 0, i32 0)
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %p
  ret void
}
