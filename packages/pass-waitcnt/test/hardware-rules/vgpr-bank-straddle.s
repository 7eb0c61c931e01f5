; A tuple that passes v255 does not wrap.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
k:
    global_load_b128 v[254:257], v[2:3], off
    s_set_vgpr_msb 1
    v_mov_b32 v4, v0 ; HAZARD (this is v256)
    s_endpgm
