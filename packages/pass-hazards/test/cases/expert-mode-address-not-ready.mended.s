; After ROCm/aiter 5402: the mended twin of expert-mode-address-not-ready.s. Right answer: clean.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
    .text
expert_mode_address_not_ready:
    s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
    v_lshlrev_b32 v1, 2, v0
    s_wait_alu depctr_va_vdst(0)
    global_load_b32 v2, v1, s[0:1]
    s_wait_loadcnt 0
    global_store_b32 v1, v2, s[2:3]
    s_endpgm
