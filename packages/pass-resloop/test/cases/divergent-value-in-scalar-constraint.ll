; RUN: --passes=resloop --remarks
; A descriptor that differs between lanes goes to an "s" operand of inline assembly.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %table, ptr addrspace(1) %out) "target-cpu"="gfx942" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x i32>, ptr addrspace(1) %table, i32 %id
  %r = load <4 x i32>, ptr addrspace(1) %p
  %x = call i32 asm sideeffect "buffer_load_dword $0, off, $1, 0\0As_waitcnt vmcnt(0)", "=v,s"(<4 x i32> %r)
  store i32 %x, ptr addrspace(1) %out
  ret void
}
