import { expect, it } from 'vitest';
import { opcodeInfo } from '../src/isa/opcodes/index.js';
import { possibleResults } from '../src/isa/roles.js';
import { extendConstant, TruthTable } from '../src/isa/scalar-operations.js';

it.each([
  ['s_add_i32 s_add_co_i32 S_ADD_I32', { verb: 'add', width: 32, signed: true, short: false }],
  ['s_addc_u32 s_add_co_ci_u32', { verb: 'add-carry', signed: false }],
  ['s_cmpk_lt_u32', { verb: 'compare', relation: 'lt', signed: false, short: true }],
  ['s_andn2_b64 s_and_not1_b64 S_ANDN2_B64_term', { table: TruthTable.andNotSecond, width: 64 }],
  ['s_or_saveexec_b32', { table: TruthTable.or, exec: 'saveexec' }],
  ['s_getpc_b64 s_get_pc_i64 S_GETPC_B64_pseudo', { verb: 'get-pc' }],
  ['s_add_pc_i64', { verb: 'add-pc' }],
])('%s mean the same', (spellings, meaning) => {
  for (const opcode of spellings.split(' '))
    expect(opcodeInfo(opcode).scalar).toMatchObject(meaning);
});

it.each(['s_add_f32', 's_cmp_lt_f32', 's_cmov_b32', 'v_add_u32'])(
  '%s is not followed',
  (opcode) => {
    expect(opcodeInfo(opcode).scalar).toBeUndefined();
  },
);

it.each([
  ['s_movk_i32', 0xffff8000],
  ['s_cmpk_eq_u32', 0x8000],
  ['s_mov_b32', 0x18000],
])('%s extends its constant', (opcode, value) => {
  expect(extendConstant(opcodeInfo(opcode).scalar, 0x18000)).toBe(value);
});

it.each([
  ['s_cmp_eq_u32', 0],
  ['s_store_dword', 0],
  ['s_atomic_add', 1],
  ['s_frobnicate', 1],
  ['v_mad_u64_u32', 2],
  ['s_movreld_b32', 'any'],
])('%s may write %s of its operands', (opcode, count) => {
  expect(possibleResults(opcodeInfo(opcode))).toBe(count);
});
