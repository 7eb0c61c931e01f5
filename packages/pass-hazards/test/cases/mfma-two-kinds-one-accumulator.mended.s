; After llvm/llvm-project 218363 (still open): the mended twin of mfma-two-kinds-one-accumulator.s. Right answer:
; clean.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    .text
mfma_two_kinds_one_accumulator:
    v_mfma_f32_16x16x32_f16 v[20:23], v[4:7], v[8:11], v[20:23]
    s_nop 4
    v_mfma_f32_16x16x16_f16 v[20:23], v[12:13], v[14:15], v[20:23]
    s_nop 7
    global_store_dwordx4 v0, v[20:23], s[0:1]
    s_endpgm
