; After facebookexperimental/triton 3168 and ROCm/triton 418: the mended twin of mfma-result-read-early.s. Right
; answer: clean.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    .text
mfma_result_read_early:
    ;;#ASMSTART
    v_mfma_f32_16x16x32_bf16 a[0:3], v[4:7], v[8:11], 0
    ;;#ASMEND
    s_nop 7
    v_accvgpr_read_b32 v1, a0
    global_store_dword v0, v1, s[0:1]
    s_endpgm
