; out[i] = in[i] < 0 ? 0 : sqrt(in[i]), for i < n
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.text
clamp:
	s_load_dwordx4 s[4:7], s[0:1], 0x0
	s_load_dword s8, s[0:1], 0x10
	v_lshl_add_u32 v0, s2, 8, v0
	s_waitcnt lgkmcnt(0)
	v_cmp_gt_u32_e32 vcc, s8, v0
	s_and_saveexec_b64 s[10:11], vcc
	s_cbranch_execz .Ldone
	v_lshlrev_b32_e32 v0, 2, v0
	global_load_dword v1, v0, s[4:5]
	v_mov_b32_e32 v2, 0
	s_waitcnt vmcnt(0)
	v_cmp_le_f32_e32 vcc, 0, v1
	s_and_saveexec_b64 s[12:13], vcc
	s_cbranch_execz .Lstore
	v_sqrt_f32_e32 v2, v1
.Lstore:
	s_or_b64 exec, exec, s[12:13]
	global_store_dword v0, v2, s[6:7]
.Ldone:
	s_endpgm
