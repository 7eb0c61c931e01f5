; RUN: --passes=resloop --mtriple=amdgcn-amd-amdhsa --remarks
; Three accesses share one divergent descriptor, so they share one loop. LLVM 22 builds three.
define float @f(ptr addrspace(8) %r, i32 %a, i32 %b, i32 %c) {
  %x = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %r, i32 %a, i32 0, i32 0)
  %y = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %r, i32 %b, i32 0, i32 0)
  %z = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %r, i32 %c, i32 0, i32 0)
  %s = fadd float %x, %y
  %t = fadd float %s, %z
  ret float %t
}
