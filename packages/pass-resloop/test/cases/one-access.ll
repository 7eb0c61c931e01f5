; RUN: --passes=resloop --remarks
; LLVM's own loop around one access is the shorter.
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @fetch(<4 x i32> %descriptor, i32 %offset) {
  %v = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %descriptor, i32 %offset, i32 0, i32 0)
  ret float %v
}
