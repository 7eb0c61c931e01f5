; After llvm/llvm-project 197267. The data of a four-dword buffer store with a scalar offset is overwritten by the
; next instruction. Right answer: the marked line is flagged. Ground: the merged fix, measured on hardware, asks for
; one wait state.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    .text
wide_store_data_overwritten:
    buffer_store_dwordx4 v[4:7], v0, s[0:3], s9 offen
    v_pk_add_f32 v[4:5], v[8:9], v[10:11]    ; HAZARD
    buffer_store_dwordx2 v[4:5], v1, s[0:3], s9 offen
    s_endpgm
