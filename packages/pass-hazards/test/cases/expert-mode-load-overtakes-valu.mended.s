; After ROCm/llvm-project 1793 and llvm/llvm-project 201619: the mended twin of expert-mode-load-overtakes-valu.s.
; Right answer: clean.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx1201"
    .text
expert_mode_load_overtakes_valu:
    s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
    v_mul_f32 v8, v5, v9
    s_wait_alu depctr_va_vdst(0)
    ds_load_b64 v[4:5], v1
    s_wait_dscnt 0
    v_add_f32 v8, v8, v4
    s_wait_alu depctr_va_vdst(0)
    global_store_b32 v0, v8, s[0:1]
    s_endpgm
