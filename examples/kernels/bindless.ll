; Each lane blends three texels of its own material's buffer, so the descriptor differs between lanes.
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @blend(ptr addrspace(4) inreg %materials, i32 %material, i32 %offset) {
entry:
  %slot = getelementptr <4 x i32>, ptr addrspace(4) %materials, i32 %material
  %buffer = load <4 x i32>, ptr addrspace(4) %slot, align 16
  %left = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %middle = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 64, i32 0)
  %right = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 128, i32 0)
  %sides = fadd float %left, %right
  %blended = call float @llvm.fma.f32(float %middle, float 2.0, float %sides)
  ret float %blended
}

declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
declare float @llvm.fma.f32(float, float, float)
