import { firstRegister } from '@gpuc/ir';
import { expect, it } from 'vitest';
import { mirMayMention } from '../src/capabilities/counters/mentions.js';
import { parseAssemblyRegister } from '../src/isa/registers.js';

const registers = (names) =>
  names
    .split(' ')
    .map((name) => firstRegister(parseAssemblyRegister(name)))
    .sort((a, b) => a - b);

const ADD = '$vgpr12 = V_ADD_U32_e32 killed $sgpr3, $vgpr1, implicit $exec';

it.each([
  ['a result', ADD, 'v12', true],
  ['an input among other registers', ADD, 's0 s3 v40', true],
  ['a number that only starts alike', ADD, 'v120 s30', false],
  ['the same number in another file', ADD, 's12 v3 a1', false],
  ['the middle of a tuple', '$vgpr4_vgpr5_vgpr6 = IMPLICIT_DEF', 'v5', true],
  ['the register after a tuple', '$vgpr4_vgpr5_vgpr6 = IMPLICIT_DEF', 'v7', false],
  ['a half', '$vgpr2_hi16 = COPY $vgpr3_lo16', 'v2', true],
  ['the 16 of a half', '$vgpr2_hi16 = COPY $vgpr3_lo16', 'v16', false],
  ['an implicit operand at the very end', 'S_NOP 0, implicit $agpr255', 'a255', true],
  ['a high register', '$vgpr1023 = COPY $vgpr0', 'v1023', true],
  ['a named register, which any text may imply', 'S_NOP 0', 'vcc', true],
  ['a stand-in for a numbered register', '$sgpr0 = COPY $sp_reg', 's32', true],
])('mirMayMention: %s', (_, text, names, expected) => {
  expect(mirMayMention(text, registers(names))).toBe(expected);
});
