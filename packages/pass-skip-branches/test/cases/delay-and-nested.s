; RUN: --passes=skip-branches --mcpu=gfx1100 --remarks
; Both branches go, the inner one first. The third stays, for its store.
clamp:
  v_cmp_lt_f32_e32 vcc_lo, 0, v1
  s_and_saveexec_b32 s0, vcc_lo
  s_cbranch_execz .Louter
  v_cmp_lt_f32_e32 vcc_lo, 1.0, v1
  s_and_saveexec_b32 s1, vcc_lo
  s_delay_alu instid0(SALU_CYCLE_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
  s_xor_b32 s1, exec_lo, s1
  s_cbranch_execz .Linner
  v_mov_b32_e32 v1, 1.0
.Linner:
  s_or_b32 exec_lo, exec_lo, s1
.Louter:
  s_or_b32 exec_lo, exec_lo, s0
  v_cmpx_gt_u32_e32 s4, v0
  s_cbranch_execz .Lend
  global_store_b32 v0, v1, s[2:3]
.Lend:
  s_endpgm
