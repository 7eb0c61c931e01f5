; After llvm/llvm-project 197267: the mended twin of wide-store-data-overwritten.s. Right answer: clean.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    .text
wide_store_data_overwritten:
    buffer_store_dwordx4 v[4:7], v0, s[0:3], s9 offen
    s_nop 0
    v_pk_add_f32 v[4:5], v[8:9], v[10:11]
    buffer_store_dwordx2 v[4:5], v1, s[0:3], s9 offen
    s_endpgm
