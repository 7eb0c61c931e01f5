; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
; This chip pads its user SGPRs, and with this triple their count is part of a register.
define amdgpu_kernel void @put(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(1) %out
  ret void
}
