; After facebookexperimental/triton 3168 and ROCm/triton 418. An MFMA from inline assembly has its result read at
; once. Right answer: the marked line is flagged. Ground: this MFMA takes 4 passes, so a VALU read needs 8 wait states
; on gfx950, as LLVM 22 pads when it can see the MFMA.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    .text
mfma_result_read_early:
    ;;#ASMSTART
    v_mfma_f32_16x16x32_bf16 a[0:3], v[4:7], v[8:11], 0
    ;;#ASMEND
    v_accvgpr_read_b32 v1, a0    ; HAZARD
    global_store_dword v0, v1, s[0:1]
    s_endpgm
