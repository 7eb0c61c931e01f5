// LLVM numbers the names and types of operands, and keeps the names in private headers.
import { opcodes, type McOperand } from './mc.js';

/** Each role, with operands that have it: an opcode and an index. */
const EXAMPLES: Readonly<Record<string, string>> = {
  vdst: 'V_ADD_F32_e32_vi#0 V_DUAL_FMAAK_F32_X_FMAAK_F32_gfx11#0 V_DUAL_FMAAK_F32_X_FMAAK_F32_gfx11#1',
  vdst1: 'V_SWAPREL_B32_gfx10#1',
  sdst: 'S_ABSDIFF_I32_gfx10#0',
  src0: 'EXP_DONE_gfx10#1 V_PERMLANE16_SWAP_B32_e32_gfx1250#1 V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250#3 V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250#7',
  src1: 'EXP_DONE_gfx10#2 V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250#5 V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250#9',
  src2: 'EXP_DONE_gfx10#3 V_SMFMAC_F32_16X16X128_BF8_BF8_gfx940#3 V_DUAL_CNDMASK_B32_e32_X_ADD_F32_e32_e96_gfx1250#6 V_DUAL_ADD_F32_e32_X_CNDMASK_B32_e32_e96_gfx1250#10',
  src3: 'EXP_DONE_gfx10#4',
  scale0: 'V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_gfx940_acd#6',
  scale1: 'V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_gfx940_acd#7',
  vdata: 'BUFFER_ATOMIC_ADD_ADDR64_RTN_gfx6_gfx7#0',
  vaddr: 'BUFFER_ATOMIC_ADD_ADDR64_RTN_gfx6_gfx7#2 IMAGE_ATOMIC_ADD_FLT_NORTN_V1_V1_gfx12#1',
  vaddr1: 'IMAGE_ATOMIC_ADD_FLT_NORTN_V1_V2_gfx12#2',
  vaddr2: 'IMAGE_ATOMIC_ADD_FLT_NORTN_V1_V3_gfx12#3',
  vaddr3: 'IMAGE_ATOMIC_ADD_FLT_NORTN_V1_V4_gfx12#4',
  srsrc: 'BUFFER_ATOMIC_ADD_ADDR64_RTN_gfx6_gfx7#3 IMAGE_ATOMIC_ADD_FLT_NORTN_V1_V1_gfx12#2',
  ssamp: 'IMAGE_GATHER4H_V2_V1#3 IMAGE_GATHER4H_V2_V1_gfx12#3',
  soffset: 'BUFFER_ATOMIC_ADD_ADDR64_RTN_gfx6_gfx7#4',
  offset: 'BUFFER_ATOMIC_ADD_ADDR64_RTN_gfx6_gfx7#5',
  saddr: 'CLUSTER_LOAD_ASYNC_TO_LDS_B128_SADDR_gfx1250#1',
  addr: 'DS_ADD_F32_gfx10#0',
  data0: 'DS_ADD_F32_gfx10#1',
  data1: 'DS_BVH_STACK_PUSH8_POP1_RTN_B32_gfx12#4',
  sdata: 'S_ATC_PROBE_BUFFER_IMM_gfx10#0',
  sbase: 'S_ATC_PROBE_BUFFER_IMM_gfx10#1',
  simm16: 'S_ADDK_I32_gfx10#2',
  imm: 'S_FMAAK_F32_gfx11#3 V_DUAL_FMAAK_F32_X_FMAAK_F32_gfx11#4',
  attr: 'DS_PARAM_LOAD_gfx12#1 DS_PARAM_LOAD_gfx12#2',
  target: 'EXP_DONE_gfx10#0',
  enable: 'EXP_DONE_gfx10#7',
  dmask: 'IMAGE_ATOMIC_ADD_FLT_NORTN_V1_V1_gfx12#3',
  dpp_ctrl: 'V_ADD3_U32_e64_dpp_gfx11#5',
  dpp8: 'V_ADD3_U32_e64_dpp8_gfx11#5',
  fi: 'V_ADD3_U32_e64_dpp8_gfx11#6',
};

const byName = new Map([...opcodes.values()].map((opcode) => [opcode.name, opcode]));

const roles = new Map(
  Object.entries(EXAMPLES).flatMap(([role, examples]) =>
    examples.split(' ').map((example): [number, string] => {
      const [name, index] = example.split('#');
      const operand = byName.get(name)?.operands[Number(index)];
      if (operand === undefined) throw new Error(`this LLVM has no operand ${example}`);
      return [operand.role, role];
    }),
  ),
);

export function roleOf(operand: McOperand): string {
  return roles.get(operand.role) ?? 'other';
}

const FIRST_SOURCE_TYPE = 13;
/** The types of source operands that may be a literal, in LLVM's order. */
const LITERAL_TYPES =
  'i32 i64 i16 f32 f64 bf16 f16 v2bf16 v2f16 twin-f16 v2i16 never-inline v2i32 v2f32';
const FIRST_CONSTANT_TYPE = 38;
/** The constant of `v_fmaak` and its like. */
const CONSTANT_TYPES = 'k32 k16 k64';
const SOURCE_MODIFIERS_TYPE = 45;

const literalTypes = new Map([
  ...LITERAL_TYPES.split(' ').map((name, at) => [FIRST_SOURCE_TYPE + at, name] as const),
  ...CONSTANT_TYPES.split(' ').map((name, at) => [FIRST_CONSTANT_TYPE + at, name] as const),
]);

export function literalTypeOf({ type }: McOperand): string | undefined {
  return literalTypes.get(type);
}

/** It is encoded as a source: a register, an inline constant or the mark of a literal. */
export function isSource({ type }: McOperand): boolean {
  return type >= FIRST_SOURCE_TYPE && type < FIRST_CONSTANT_TYPE;
}

/** It holds the `neg`, `abs` and `op_sel` bits of the source after it. */
export function isSourceModifiers({ type }: McOperand): boolean {
  return type === SOURCE_MODIFIERS_TYPE;
}
