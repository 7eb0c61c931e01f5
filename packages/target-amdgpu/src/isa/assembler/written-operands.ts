// Where the assembler takes other operands than the disassembler prints, which is what the table has.
import type { Chip } from '../chips.js';
import { versionOf } from '../syntax-facts.js';
import { instructionTable, type Form, type Operand } from '../table/index.js';

const A_CONSTANT: Operand = {
  role: 'simm16',
  access: 'read',
  bits: [],
  spelling: { kind: 'number', samples: [] },
  registers: undefined,
  fixed: undefined,
  isLaneMask: false,
  widthVaries: false,
  constants: 'literal',
  literalType: undefined,
  negBit: -1,
  absBit: -1,
  sextBit: -1,
};

export function writtenOperands(form: Form, chip: Chip): readonly Operand[] {
  // The table has its immediate as a list of modifiers.
  if (form.mnemonic === 's_version') return [A_CONSTANT];
  return form.operands.map((operand) => {
    const change = changeTo(form, operand, chip);
    return change === undefined ? operand : { ...operand, ...change };
  });
}

function changeTo(
  { mnemonic, encoding }: Form,
  operand: Operand,
  chip: Chip,
): Partial<Operand> | undefined {
  const { role, registers, constants } = operand;
  if (registers === undefined) return undefined;
  const isSecondOfDpp = encoding === 'dpp' && role === 'src1' && 's' in registers.alignment;
  const lacksScalarDpp = chip.generation === 11 && versionOf(chip)[1] === 0;
  if (isSecondOfDpp ? lacksScalarDpp : role === 'src0' && mnemonic.startsWith('v_movrels')) {
    return { constants: 'none', registers: { ...registers, alignment: { v: 1 }, names: [] } };
  }
  if (mnemonic.startsWith('v_fma_mix') && chip.longFormTakesLiteral && constants === 'inline') {
    return { constants: 'literal' };
  }
  if (isSecondOfDpp && constants === 'none') return { constants: 'inline' };
  if (encoding === 'smem' && operand.access === 'write' && registers.width === 16) {
    return { registers: { ...registers, names: ['null'] } };
  }
  if (mnemonic === 's_get_barrier_state' && role === 'sdst') return { constants: 'literal' };
  if (mnemonic.startsWith('s_waitcnt_') && chip.generation === 11) return { fixed: 'null' };
  // The hardware reads an aligned pair, which is written as its first register.
  if (mnemonic.startsWith('ds_gws')) return { registers: { ...registers, width: 1 } };
  // gfx908 misreads an accumulator that is a constant.
  const isAccumulator = role === 'src2' && mnemonic.startsWith('v_mfma');
  return isAccumulator && chip.alignsVectorTuples ? { constants: 'inline' } : undefined;
}

/** From gfx10 a sample may have `off` for its result, and only fill the cache. */
export function mayDropResult({ mnemonic }: Form, { access }: Operand, chip: Chip): boolean {
  return chip.generation >= 10 && access !== 'read' && mnemonic.startsWith('image_sample');
}

/** Whether a tuple of vector registers must start at an even one, whatever its class says. */
export function needsEvenTuple(
  { mnemonic, classes }: Form,
  { role }: Operand,
  chip: Chip,
): boolean {
  // The table is right about a global address, whose old spelling may be odd.
  if (role === 'vaddr' && classes.includes('global')) return false;
  return chip.alignsVectorTuples && !/_tr_b6$|_tr6_b96$/.test(mnemonic);
}

/** The widths that the assembler takes for a float source of DPP, whatever its type. */
export function dppSourceWidths(form: Form, operand: Operand, chip: Chip): number[] | undefined {
  if (form.encoding !== 'dpp' || operand.negBit < 0) return undefined;
  if (operand.registers?.halves !== false) return undefined;
  if (hasWideDpp(chip)) return [operand.registers.width, 1, 2];
  return chip.generation > 9 ? undefined : [1];
}

function hasWideDpp(chip: Chip): boolean {
  return chip.alignsVectorTuples && instructionTable(chip)?.forms('v_ceil_f64_dpp').length !== 0;
}
