; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; Registers past v255, which need s_set_vgpr_msb, and a preloaded argument.
define amdgpu_kernel void @high(ptr addrspace(1) inreg %p) "amdgpu-flat-work-group-size"="1,32" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %wide = load volatile <320 x i32>, ptr addrspace(1) %at
  store volatile <320 x i32> %wide, ptr addrspace(1) %at
  ret void
}
