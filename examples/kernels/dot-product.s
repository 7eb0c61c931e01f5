// Each lane sums a[i] * b[i] over its share of two arrays; the wave then adds up its lanes through
// LDS. There is not one s_waitcnt in it: `gpuc run --passes=waitcnt` puts them in.
//
//   dot_product(const float *a, const float *b, float *out, int trips)

    .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .text
    .globl dot_product
    .p2align 8
    .type dot_product,@function
dot_product:
    s_load_dwordx4 s[4:7], s[0:1], 0x0          // a, b
    s_load_dwordx2 s[8:9], s[0:1], 0x10         // out
    s_load_dword s3, s[0:1], 0x18               // trips
    v_lshlrev_b32 v1, 2, v0                     // this lane's byte offset
    v_mov_b32 v2, v1
    v_mov_b32 v3, 0                             // the sum
next_trip:
    global_load_dword v4, v2, s[4:5]
    global_load_dword v5, v2, s[6:7]
    global_load_dword v6, v2, s[4:5] offset:256
    global_load_dword v7, v2, s[6:7] offset:256
    v_add_u32 v2, 512, v2
    s_sub_u32 s3, s3, 1
    s_cmp_lg_u32 s3, 0
    v_fmac_f32 v3, v4, v5
    v_fmac_f32 v3, v6, v7
    s_cbranch_scc1 next_trip

    ds_write_b32 v1, v3
    v_cmp_gt_u32 vcc, 16, v0                    // sixteen lanes fold four sums each
    s_and_saveexec_b64 s[10:11], vcc
    s_cbranch_execz done
    ds_read_b32 v4, v1 offset:64
    ds_read_b32 v5, v1 offset:128
    ds_read_b32 v6, v1 offset:192
    v_mov_b32 v7, 0
    v_add_f32 v3, v3, v4
    v_add_f32 v3, v3, v5
    v_add_f32 v3, v3, v6
    global_atomic_add_f32 v7, v3, s[8:9]
done:
    s_endpgm
.Lend:
    .size dot_product, .Lend-dot_product

    .rodata
    .p2align 6
    .amdhsa_kernel dot_product
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_kernarg_size 28
        .amdhsa_group_segment_fixed_size 256
        .amdhsa_next_free_vgpr 8
        .amdhsa_next_free_sgpr 12
        .amdhsa_accum_offset 8
    .end_amdhsa_kernel
