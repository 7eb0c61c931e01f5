; The load into v264 counts, and so the wait is enough for v1.
k:
  ds_load_b32 v1, v0
  s_set_vgpr_msb 0x40
  ds_load_b32 v8, v0 offset:4
  s_set_vgpr_msb 0x4000
  s_wait_dscnt 1
  v_add_f32 v2, v1, v1
  s_endpgm
