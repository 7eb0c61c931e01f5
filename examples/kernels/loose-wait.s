// Adds four floats to a sum. One of its waits is too loose: `gpuc check` finds it.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .set v_sum, 1
    .set v_in, 4

.macro add_pair first
    v_add_f32 v[v_sum], v[v_sum], v[\first]
    v_add_f32 v[v_sum], v[v_sum], v[\first+1]
.endm

sum4:
    .irp i, 0, 1, 2, 3
    global_load_dword v[v_in+\i], v0, s[4:5] offset:256*\i
    .endr
    s_waitcnt vmcnt(2)
    add_pair v_in
    s_waitcnt vmcnt(1)
    add_pair v_in+2
    global_store_dword v0, v[v_sum], s[6:7]
    s_endpgm
