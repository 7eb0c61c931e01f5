; For --mcpu=gfx90a. A pipelined loop's usual start: the prefetch is skipped when there is one trip,
; and so is the loop. Right answer: clean. No run skips the prefetch and then enters the loop.
pipelined:
    global_load_dword v2, v[0:1], off
    s_cmp_eq_u32 s5, 1
    s_cbranch_scc1 prefetched
    global_load_dword v3, v[0:1], off offset:4
prefetched:
    s_cmp_eq_u32 s5, 1
    s_cbranch_scc1 last_trip
next_trip:
    s_waitcnt vmcnt(1)
    v_add_f32 v4, v4, v2
    global_load_dword v2, v[0:1], off offset:8
    s_waitcnt vmcnt(1)
    v_add_f32 v4, v4, v3
    global_load_dword v3, v[0:1], off offset:12
    s_sub_u32 s5, s5, 2
    s_cmp_gt_i32 s5, 1
    s_cbranch_scc1 next_trip
last_trip:
    s_waitcnt vmcnt(0)
    v_add_f32 v4, v4, v2
    s_endpgm
; RUN: --passes=check-waits --mcpu=gfx90a --disable-output
; RUN: --passes=waitcnt --mcpu=gfx90a --stats
