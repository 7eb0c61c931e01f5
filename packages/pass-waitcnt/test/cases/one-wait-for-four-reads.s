; For --mcpu=gfx942. Correct, but slow. Best answer of waitcnt<relax>: lgkmcnt(3), (2), (1), (0),
; one before each use.
eager:
    ds_read_b32 v1, v0
    ds_read_b32 v2, v0 offset:256
    ds_read_b32 v3, v0 offset:512
    ds_read_b32 v4, v0 offset:768
    s_waitcnt lgkmcnt(0)
    v_mfma_f32_16x16x4_f32 a[0:3], v1, v5, a[0:3]
    v_mfma_f32_16x16x4_f32 a[0:3], v2, v5, a[0:3]
    v_mfma_f32_16x16x4_f32 a[0:3], v3, v5, a[0:3]
    v_mfma_f32_16x16x4_f32 a[0:3], v4, v5, a[0:3]
    s_endpgm
; RUN: --passes=check-waits --mcpu=gfx942 --disable-output
; RUN: --passes=waitcnt<relax> --mcpu=gfx942 --stats
