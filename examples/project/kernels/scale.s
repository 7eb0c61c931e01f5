// Doubles UNROLL rows of 64 floats.
.include "arguments.inc"

scale:
    load_arguments
    row = 0
    .rept UNROLL
    global_load_dword v[2+row], v1, s[4:5] offset:256*row
    row = row + 1
    .endr
    row = 0
    .rept UNROLL
    s_waitcnt vmcnt(UNROLL-1)
    v_add_f32 v[2+row], v[2+row], v[2+row]
    global_store_dword v1, v[2+row], s[6:7] offset:256*row
    row = row + 1
    .endr
    s_endpgm
