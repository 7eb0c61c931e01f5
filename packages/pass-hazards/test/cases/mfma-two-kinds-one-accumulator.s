; After llvm/llvm-project 218363 (still open). Two different MFMAs chain through one accumulator with nothing between
; them. Right answer: the marked line is flagged. Ground: the report alone: forwarding works only within one opcode,
; and this pair needs 5 wait states.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    .text
mfma_two_kinds_one_accumulator:
    v_mfma_f32_16x16x32_f16 v[20:23], v[4:7], v[8:11], v[20:23]
    v_mfma_f32_16x16x16_f16 v[20:23], v[12:13], v[14:15], v[20:23]    ; HAZARD
    s_nop 7
    global_store_dwordx4 v0, v[20:23], s[0:1]
    s_endpgm
