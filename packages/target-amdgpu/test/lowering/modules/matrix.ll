; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; A matrix result that is wanted in AGPRs, and a load straight into LDS.
@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @matrix(ptr addrspace(1) %p, float %a, float %b) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %p, i32 %lane
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %at, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  %in = load <4 x float>, ptr addrspace(1) %at
  %out = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %b, <4 x float> %in, i32 0, i32 0, i32 0)
  call void asm sideeffect "; use $0", "a"(<4 x float> %out)
  %word = load i32, ptr addrspace(3) @tile
  store i32 %word, ptr addrspace(1) %at
  ret void
}
