; Command: gpuc check --strict --work-group-size=128 eight-bugs.s     (llvm-mc-22 -triple amdgcn-amd-amdhsa -mcpu=gfx942 also accepts it)
; Expected: a finding for each of the eight numbered bugs.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl k
.p2align 8
.type k,@function
k:
  s_load_dwordx2 s[4:5], s[0:1], 0x40             ; 1: beyond the 8 bytes of kernel arguments
  v_lshlrev_b32 v1, 2, v0
  v_readfirstlane_b32 s6, v1
  v_readlane_b32 s7, v0, s6                       ; 2: lane select just written by the VALU, no wait states
  v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, 0
  v_add_f32 v2, v4, v4                            ; 3: MFMA result read with no wait states
  v_mov_b32 v40, v2                               ; 4: the descriptor gives 16 VGPRs
  v_add_f32 v2, v2, v11                           ; 5: v11 is never written
  ds_write_b32 v1, v2 offset:4096                 ; 6: the descriptor gives 1024 bytes of LDS (and none is dynamic)
  v_xor_b32 v3, 256, v1
  ds_read_b32 v3, v3 offset:4096                  ; 7: reads another wave's store with no barrier
  s_waitcnt lgkmcnt(0)
  global_store_dwordx4 v1, v[0:3], s[4:5]
  v_mov_b32 v2, 0                                 ; 8: wide store's data overwritten with no wait state
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 16
.end_amdhsa_kernel
