; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
; A shader that allocates its VGPRs as it goes, and keeps scratch for a context switch.
define amdgpu_cs void @shader(ptr addrspace(1) inreg %out, i32 %lane) "amdgpu-dynamic-vgpr-block-size"="16" {
  %slot = alloca [8 x i32], align 4, addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %slot, i32 %lane
  store volatile i32 %lane, ptr addrspace(5) %at
  %back = load volatile i32, ptr addrspace(5) %slot
  store i32 %back, ptr addrspace(1) %out
  ret void
}
