// What LLVM's MC layer gets wrong or omits. Each correction says why.
import type { Form, Operand } from './types.js';

interface Correction {
  readonly applies: (form: Form, generation: number) => boolean;
  readonly correct: (form: Form) => Partial<Form>;
}

function named(pattern: RegExp): Correction['applies'] {
  return ({ mnemonic }) => pattern.test(mnemonic);
}

function withAccess(
  access: Operand['access'],
  isMeant: (operand: Operand) => boolean,
): Correction['correct'] {
  return ({ operands }: Form): Partial<Form> => ({
    operands: operands.map((operand) => (isMeant(operand) ? { ...operand, access } : operand)),
  });
}

function isDestination({ role }: Operand): boolean {
  return role === 'vdst' || role === 'sdst' || role === 'vdata';
}

const CORRECTIONS: readonly Correction[] = [
  // They fill half of a register, set or clear one bit, or may move nothing.
  {
    applies: named(/_(load|read)_(\w+_d16(_hi)?$|d16_(hi_)?[biu]\d)|^s_bitset|^s_cmov/),
    correct: withAccess('both', isDestination),
  },
  // They add to their destination, or save exec in it.
  {
    applies: named(/^v_(pk_fmac_f16|cvt_pkaccum_u8_f32)$|^s_subvector_loop/),
    correct: withAccess('both', isDestination),
  },
  {
    applies: ({ mnemonic, encoding }) => mnemonic === 'v_interp_p2_f32' && encoding !== 'vinterp',
    correct: withAccess('both', isDestination),
  },
  // LLVM makes the base of an indexed destination an input, as it can't tell what is written.
  { applies: named(/^[sv]_movrels?d_/), correct: withAccess('write', isDestination) },
  // On gfx8 the SDWA form of a comparison always writes vcc.
  {
    applies: ({ mnemonic, encoding }) => encoding === 'sdwa' && mnemonic.startsWith('v_cmp'),
    correct: withAccess('write', ({ fixed }) => fixed === 'vcc'),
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
  // A few DPP forms lack LLVM's flag for it.
  { applies: ({ suffix }) => suffix.endsWith('_dpp'), correct: () => ({ encoding: 'dpp' }) },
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

/** LLVM leaves these classes off some SDWA and DPP forms. */
const SHARED_CLASSES = ['transcendental', 'dot'] as const;

/** All the forms of one mnemonic. */
export function correctedForms(forms: readonly Form[], generation: number): Form[] {
  const shared = SHARED_CLASSES.filter((name) =>
    forms.some(({ classes }) => classes.includes(name)),
  );
  return forms.map((form) => {
    const classes = shared.length === 0 ? form.classes : [...new Set([...form.classes, ...shared])];
    return corrected({ ...form, classes }, generation);
  });
}

function corrected(form: Form, generation: number): Form {
  return CORRECTIONS.reduce(
    (result, { applies, correct }) =>
      applies(result, generation) ? { ...result, ...correct(result) } : result,
    form,
  );
}

const NONE: readonly number[] = [];
/** In a VOP3P instruction: `src2`, and the bits of `op_sel_hi` in the first and the second word. */
const [SRC2, OP_SEL_HI_2, OP_SEL_HI] = [0x07fc0000, 0x4000, 0x18000000];

/**
 * For each word, the bits of unused fields that LLVM's disassembler wants as its own assembler sets
 * them. AMD's hand-tuned gfx1250 kernels leave them zero.
 */
export function unusedBits(mnemonic: string): readonly number[] {
  // An image's `dmask` and `dim`, and its fifth address.
  if (/^tensor_(load|store)/.test(mnemonic)) return [0x03c00007, 0xff000000];
  if (!mnemonic.startsWith('v_wmma_')) return NONE;
  const matrix = mnemonic.endsWith('32x16x128_f4') ? [OP_SEL_HI_2, OP_SEL_HI] : NONE;
  return mnemonic.includes('_scale') ? [0, SRC2, ...matrix] : matrix;
}
