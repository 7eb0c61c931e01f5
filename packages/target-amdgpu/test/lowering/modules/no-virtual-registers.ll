; RUN: llc -mcpu=gfx942
; Before allocation, and yet without a virtual register.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @nothing() {
  ret void
}
