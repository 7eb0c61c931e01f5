; ds_subrev is an alias of ds_rsub.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
k:
    ds_subrev_rtn_u32 v1, v2, v3
    v_mov_b32 v4, v1 ; HAZARD
    s_endpgm
