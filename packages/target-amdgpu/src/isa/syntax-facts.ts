import type { Chip } from './chips.js';

/** Scalar opcodes that take no operand; the names of the others say what they work on. */
const BARE_SCALAR =
  /^s_(?:barrier\w*|endpgm\w*|code_end|wakeup|[id]cache_\w+|gl1_inv|ttracedata|wait_idle|set_gpr_idx_off)$/;
const BARE_VECTOR = /^(?:v_(?:nop|pipeflush|clrexcp|illegal)|ds_(?:nop|gws_sema))/;
const WITH_OPERANDS = /^(?:[sv]|ds)_|_(?:load|store|atomic)_/;

/** Whether the mnemonic alone is no whole instruction. */
export function needsOperands(opcode: string): boolean {
  return WITH_OPERANDS.test(opcode) && !BARE_SCALAR.test(opcode) && !BARE_VECTOR.test(opcode);
}

/** Major, minor and stepping. A generic target has those of the least chip that it covers. */
export function versionOf({ name, generation }: Chip): readonly [number, number, number] {
  const rest = name === 'gfx11-generic' ? '03' : name.slice(`gfx${generation}`.length);
  const digits = rest.endsWith('generic') ? `${/\d/.exec(rest)?.[0] ?? 0}0` : rest;
  return [generation, parseInt(digits[0], 16), parseInt(digits[1], 16)];
}

/** The SGPRs past a kernel's own that hold vcc, flat_scratch and xnack_mask. */
export function extraSgprs(chip: Chip, vcc: boolean, scratch: boolean, xnack: boolean): number {
  const { generation } = chip;
  const alwaysHasScratch = generation === 9 && versionOf(chip)[1] >= 4;
  if (generation < 10 && (scratch || alwaysHasScratch)) return generation < 8 ? 4 : 6;
  if (xnack && (generation === 8 || generation === 9)) return 4;
  return vcc ? 2 : 0;
}

/** From CDNA 2, accumulation registers follow the vector ones in one file. */
export function totalVgprs(chip: Chip, agprs: number, vgprs: number): number {
  const sharesFile = chip.hasAgprs && chip.alignsVectorTuples;
  return sharesFile && agprs > 0 ? Math.ceil(vgprs / 4) * 4 + agprs : Math.max(agprs, vgprs);
}

/** The most waves that a SIMD holds if each has that many SGPRs. */
export function wavesForSgprs(generation: number, sgprs: number): number {
  if (generation >= 10) return Infinity;
  const steps = generation >= 8 ? [80, 88, 100] : [48, 56, 64, 72, 80];
  return 10 - steps.filter((most) => sgprs > most).length;
}

/**
 * The offset, in words, that a chip's branches get wrong. The assembler puts an `s_nop` after a
 * branch to a label that has it, or that might have it once linked.
 */
export function faultyBranchOffset({ family }: Chip): number | undefined {
  return family === 'RDNA 1' ? 0x3f : undefined;
}
