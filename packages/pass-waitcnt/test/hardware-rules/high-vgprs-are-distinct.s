; The load writes v260, and the sum reads v4.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
    .text
high_vgprs_are_distinct:
    s_set_vgpr_msb 0x40
    ds_load_b32 v4, v1
    s_set_vgpr_msb 0x4000
    v_add_f32 v5, v4, v6
    s_wait_dscnt 0
    global_store_b32 v0, v5, s[0:1]
    s_endpgm
