// Multiplies tiles that pass through LDS. It is right, but slow: `gpuc inspect` says where.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx942"

    .globl tile_gemm
    .p2align 8
    .type tile_gemm,@function
tile_gemm:
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_lshlrev_b32 v1, 3, v0
    v_lshlrev_b32 v2, 5, v0             // each lane has 32 bytes of LDS
    s_mov_b32 s8, 64
    .irp n, 96, 97, 98, 99
    v_mov_b32 v\n, 0
    .endr
    s_waitcnt lgkmcnt(0)
.Lnext_tile:
    global_load_dwordx2 v[4:5], v1, s[4:5]
    global_load_dwordx2 v[6:7], v1, s[4:5] offset:2048
    s_waitcnt vmcnt(0)
    v_add_u32 v1, 4096, v1
    s_sub_u32 s8, s8, 1
    ds_write_b64 v2, v[4:5]
    ds_read_b64 v[8:9], v2
    s_waitcnt lgkmcnt(0)
    v_mfma_f32_16x16x16_f16 v[96:99], v[8:9], v[6:7], v[96:99]
    s_cmp_lg_u32 s8, 0
    s_cbranch_scc1 .Lnext_tile
    v_lshlrev_b32 v1, 4, v0
    s_nop 7
    global_store_dwordx4 v1, v[96:99], s[6:7]
    s_endpgm

    .rodata
    .p2align 6
    .amdhsa_kernel tile_gemm
    .amdhsa_group_segment_fixed_size 8192
    .amdhsa_kernarg_size 16
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 100
    .amdhsa_next_free_sgpr 9
    .amdhsa_accum_offset 100
    .end_amdhsa_kernel

    .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: tile_gemm
    .symbol: tile_gemm.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 8192
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 15
    .vgpr_count: 100
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .end_amdgpu_metadata
