// Inputs for the viewer's tests.
import { readFileSync } from 'node:fs';

export const example = (name) =>
  readFileSync(new URL(`../../../examples/kernels/${name}`, import.meta.url), 'utf8');

const TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n';

export const MARKUP = '</script><img src=x onerror=alert(1)>&amp;';
export const LOOP = `target triple = "amdgcn-amd-amdhsa"
define void @plain() {
  ret void
}
define amdgpu_kernel void @"<b>search"(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x() ; ${MARKUP}
  br label %"${MARKUP}"
"${MARKUP}":
  %i = phi i32 [ 0, %entry ], [ %next, %"${MARKUP}" ]
  %next = add i32 %i, 1
  %hit = icmp eq i32 %i, %id
  br i1 %hit, label %exit, label %"${MARKUP}"
exit:
  %twice = shl i32 %i, 1
  store i32 %twice, ptr addrspace(1) %out
  ret void
}
`;

/** `first` and `second` each lack a wait. `long` has 300 blocks, and so do not fit a screen. */
export const THREE_FUNCTIONS = `${TARGET}first:
  global_load_dword v1, v0, s[0:1]
  s_cbranch_scc0 .Lskip
  v_nop
.Lskip:
  v_mov_b32 v2, v1
  s_endpgm
second:
  ds_read_b32 v7, v0
  v_mov_b32 v2, v7
  s_endpgm
long:
  .set v_last, 190
  v_mov_b32 v19, 0
${Array.from({ length: 300 }, (_, at) => `.Lblock${at}:\n  v_add_u32 v1, ${at}, v1\n  s_cbranch_scc0 .Lblock${at + 1}\n`).join('')}.Lblock300:
  v_mov_b64 v[190:191], 0
  v_mov_b32 v[v_last], 1
  s_endpgm
`;

/** A loop that a scalar count ends, and one that ends when another block has turned off all lanes. */
export const TWO_LOOPS = `${TARGET}loops:
counted:
  s_sub_u32 s3, s3, 1
  s_cbranch_scc0 counted
masked:
  s_cbranch_execz done
  v_sub_u32 v0, v0, 1
  v_cmp_lt_i32 vcc, 0, v0
  s_and_b64 exec, exec, vcc
  s_branch masked
done:
  s_endpgm
`;

export const WITH_INCLUDE = {
  'k.s': `${TARGET}k:\n  v_nop\n  .include "body.inc"\n  .rept 3\n  v_mov_b32 v1, 1\n  s_nop 2\n  .endr\n  s_endpgm\n`,
  'body.inc': '  v_mov_b32 v4, 4\n  // halfway\n  s_nop 5\n',
};

/** The values after the loop that `resloop` builds get new numbers. */
export const NUMBERED = `target triple = "amdgcn-amd-amdpal"
define amdgpu_ps float @f(ptr addrspace(4) inreg %0, i32 %1) {
  %3 = getelementptr <4 x i32>, ptr addrspace(4) %0, i32 %1
  %4 = load <4 x i32>, ptr addrspace(4) %3, align 16
  %5 = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %4, i32 %1, i32 0, i32 0)
  %6 = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %4, i32 %1, i32 64, i32 0)
  %7 = fmul float %5, %6
  ret float %7
}
declare float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32>, i32, i32, i32)
`;

/** A write with a stride of 32 dwords, a read that races with it, and a loop that stalls. */
export const TILE = `${TARGET}tile:
  v_lshlrev_b32 v1, 7, v0
  v_xor_b32 v2, 0x2000, v1
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  ds_read_b32 v3, v2
again:
  global_load_dword v4, v0, s[0:1]
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_add_f32 v3, v3, v4
  s_sub_u32 s3, s3, 1
  s_cbranch_scc0 again
  global_store_dword v0, v3, s[0:1]
  s_endpgm
`;

/** The padding takes longer than the load. */
export const HIDDEN_STALL = `${TARGET}.type k,@function
k:
  global_load_dword v1, v0, s[0:1]
${'  s_nop 15\n'.repeat(5)}  s_waitcnt vmcnt(0)
  s_endpgm
`;
