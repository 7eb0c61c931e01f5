// For --mcpu=gfx942. Right answer: one hazard. In the second use of `accumulate`, v_a+3 is read
// while its load may be in flight; the wait before it must be vmcnt(0), not vmcnt(1).
.set s_args, 0
.set s_in, 4
.set s_trips, 6
v_offset = 0
v_sum = 1
v_a = 4

.macro accumulate first
    v_add_f32 v[v_sum], v[v_sum], v[\first]
    v_add_f32 v[v_sum], v[v_sum], v[\first+1]
.endm

.text
.globl sum4
.p2align 8
sum4:
    s_load_dwordx4 s[s_in:s_in+3], s[s_args:s_args+1], 0
    v_lshlrev_b32 v[v_offset], 4, v0
    V_MOV_B32 v[v_sum], 0
    s_waitcnt lgkmcnt(0) & vmcnt(0)     ; the arguments
next_trip:
    .set i, 0
    .rept 4
        global_load_dword v[v_a+i], v[v_offset], s[s_in:s_in+1] offset:4*i
        .set i, i+1
    .endr
    s_waitcnt vmcnt(4-2)
    accumulate v_a
    s_waitcnt vmcnt(1)                  /* too loose */
    accumulate v_a+2
    s_sub_u32 s[s_trips], s[s_trips], 1
    s_cmp_eq_u32 s[s_trips], 0
    s_cbranch_scc0 next_trip
    global_store_dword v[v_offset], v[v_sum], s[s_in:s_in+1]
    s_endpgm
// RUN: --passes=check-waits --mcpu=gfx942 --disable-output
// RUN: --passes=waitcnt --mcpu=gfx942 --stats
