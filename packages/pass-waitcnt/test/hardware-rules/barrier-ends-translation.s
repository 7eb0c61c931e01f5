; A barrier drains xcnt, so the address may be overwritten after it.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
    .text
barrier_ends_translation:
    global_store_b32 v1, v2, s[0:1]
    s_barrier_signal -1
    s_barrier_wait -1
    v_add_nc_u32 v1, 64, v1
    global_store_b32 v1, v2, s[0:1]
    s_endpgm
