// What LLVM's MC layer gets wrong or omits. Each correction says why.
import type { Form, Operand } from './types.js';

interface Correction {
  readonly applies: (form: Form, generation: number) => boolean;
  readonly correct: (form: Form) => Partial<Form>;
}

function named(pattern: RegExp): Correction['applies'] {
  return ({ mnemonic }) => pattern.test(mnemonic);
}

function keepsDestination({ operands }: Form): Partial<Form> {
  const kept = (operand: Operand): Operand =>
    operand.access === 'write' && !operand.isLaneMask ? { ...operand, access: 'both' } : operand;
  return { operands: operands.map(kept) };
}

const CORRECTIONS: readonly Correction[] = [
  // They fill half of a register, set or clear one bit, or may move nothing.
  {
    applies: named(/_(load|read)_(\w+_d16(_hi)?$|d16_(hi_)?[biu]\d)|^s_bitset|^s_cmov/),
    correct: keepsDestination,
  },
  // LLVM has one opcode for gfx8 and gfx9, but only gfx8 checks LDS addresses against m0.
  {
    applies: ({ encoding, mnemonic, modifiers }, generation) =>
      encoding === 'ds' &&
      generation >= 9 &&
      !/addtid|gws|append|consume|ordered/.test(mnemonic) &&
      !modifiers.some(({ name, bits }) => name === 'gds' && bits.length === 0),
    correct: ({ implicitReads }) => ({
      implicitReads: implicitReads.filter((name) => name !== 'm0'),
    }),
  },
  // LLVM types their sources as inline constants, yet its assembler and the hardware take a literal.
  {
    applies: ({ mnemonic, encoding }, generation) =>
      generation >= 10 && encoding === 'vop3p' && mnemonic.startsWith('v_fma_mix'),
    correct: ({ mnemonic, operands }) => {
      const literalType = mnemonic.endsWith('bf16') ? 'bf16' : 'f16';
      const widened = (operand: Operand): Operand =>
        operand.constants === 'inline'
          ? { ...operand, constants: 'literal', literalType }
          : operand;
      return { operands: operands.map(widened) };
    },
  },
];

export function corrected(form: Form, generation: number): Form {
  return CORRECTIONS.reduce(
    (result, { applies, correct }) =>
      applies(result, generation) ? { ...result, ...correct(result) } : result,
    form,
  );
}
