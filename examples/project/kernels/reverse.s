// Reverses 256 floats through LDS. It lacks a wait before its barrier, which the baseline records.
.include "arguments.inc"

reverse:
    load_arguments
    global_load_dword v2, v1, s[4:5]
    v_sub_u32 v3, 1020, v1
    s_waitcnt vmcnt(0)
    ds_write_b32 v1, v2
    s_barrier
    ds_read_b32 v2, v3
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v2, s[6:7]
    s_endpgm
