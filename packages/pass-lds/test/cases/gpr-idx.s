; Command: gpuc check --mcpu=gfx942 gpr-idx.s
; Expected: clean; the index is 0 or 1, so only v10 or v11 is read. At most a warning that names the indexing.
k:
  global_load_dword v200, v0, s[0:1]
  s_and_b32 s4, s2, 1
  s_set_gpr_idx_on s4, gpr_idx(SRC0)
  v_mov_b32 v1, v10
  s_set_gpr_idx_off
  s_endpgm
