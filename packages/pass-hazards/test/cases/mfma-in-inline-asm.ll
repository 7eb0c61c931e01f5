; After facebookexperimental/triton 3168. Right answer: 8 wait states between the MFMA and the first read of its result,
; or a finding when the output is checked.
target triple = "amdgcn-amd-amdhsa"
define float @f(<4 x i32> %a, <4 x i32> %b) "target-cpu"="gfx950" {
  %d = call <4 x float> asm sideeffect "v_mfma_f32_16x16x32_bf16 $0, $1, $2, 0", "=a,v,v"(<4 x i32> %a, <4 x i32> %b)
  %x = extractelement <4 x float> %d, i32 0
  ret float %x
}
