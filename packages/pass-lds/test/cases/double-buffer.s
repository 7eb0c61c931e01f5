; Command: gpuc check --mcpu=gfx942 double-buffer.s
; Expected: clean; the DMAs fill 0x4000..0x42ff (m0 is constant), the reads touch 0..0x2ff.
k:
  v_and_b32 v0, 63, v0
  v_lshlrev_b32 v1, 2, v0
  s_mov_b32 m0, 0x4000
  s_nop 0
  buffer_load_dword v1, s[4:7], 0 offen lds
  ds_read_b32 v2, v1
  s_mov_b32 m0, 0x4100
  s_nop 0
  buffer_load_dword v1, s[4:7], 0 offen lds
  ds_read_b32 v3, v1 offset:256
  s_mov_b32 m0, 0x4200
  s_nop 0
  buffer_load_dword v1, s[4:7], 0 offen lds
  ds_read_b32 v4, v1 offset:512
  s_waitcnt lgkmcnt(0)
  s_barrier
  s_waitcnt vmcnt(0)
  s_endpgm
