; RUN: llc -mcpu=gfx1030
; A callable function has no user SGPRs, though it has arguments in SGPRs.
target triple = "amdgcn-amd-amdpal"

define amdgpu_gfx float @twice(float %x) {
  %y = fadd float %x, %x
  ret float %y
}
