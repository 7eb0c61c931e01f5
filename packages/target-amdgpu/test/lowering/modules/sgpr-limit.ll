; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; The limit is below the 16 SGPRs that a kernel starts with on this chip, so llc raises it.

define amdgpu_kernel void @scatter(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, <4 x i32> %x, <2 x i32> %y, i32 %z) #0 {
  store volatile <4 x i32> %x, ptr addrspace(1) %a
  store volatile <2 x i32> %y, ptr addrspace(1) %b
  store volatile i32 %z, ptr addrspace(1) %c
  ret void
}

attributes #0 = { "amdgpu-num-sgpr"="14" }
