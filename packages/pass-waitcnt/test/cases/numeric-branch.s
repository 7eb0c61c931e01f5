; For --mcpu=gfx942. The branch skips 3 words. Right answer: a wait goes before the v_add_f32,
; and the branch still lands on s_endpgm.
numeric:
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 3
    global_load_dword v2, v[0:1], off
    v_add_f32 v3, v2, v2
    s_endpgm
; RUN: --passes=check-waits --mcpu=gfx942 --disable-output
; RUN: --passes=waitcnt --mcpu=gfx942 --stats
