/** What the hardware does that makes lanes differ. */
import type { Chip } from './chips.js';

/** Set in the last word of a buffer's descriptor, it adds the lane's number to the index. */
export const ADD_TID_BIT = 23;

/** On gfx10 and gfx11, `ds_bpermute` works on each half of a wave of 64 by itself. */
export function permutesWithinHalves(chip: Chip | undefined, waveSize: number): boolean {
  return (
    waveSize === 64 && (chip === undefined || chip.generation === 10 || chip.generation === 11)
  );
}

// The rest takes opcodes as MIR in SSA form spells them, generic ones included.

/** What an opcode's result takes from the lane that runs it. `one-lane`: all get one lane's value. */
export type LaneDependence =
  | 'one-lane'
  | 'atomic'
  | 'lane-number'
  | 'lane-bit'
  | 'cross-lane'
  | 'pixel-input'
  | 'private-load'
  | 'inline-asm';

const TERMINATOR =
  /^(G_BR|S_(C?BRANCH|ENDPGM|SETPC|CODE_END)|SI_(IF$|ELSE|LOOP|WATERFALL_LOOP|NON_UNIFORM_BRCOND|BR_UNDEF|RETURN|TCRETURN|CS_CHAIN_TC|WHOLE_WAVE_FUNC_RETURN|KILL_\w+_TERMINATOR))|_term$/;
const MASK_BRANCH = /^(SI_(IF|ELSE|LOOP|WATERFALL_LOOP|NON_UNIFORM_BRCOND\w*)|S_CBRANCH_EXECN?Z)$/;
const GENERIC_LOAD = /^G_([SZ]EXT|INDEXED_\w*|AMDGPU_)?LOAD/;

/** The first pattern that matches an opcode decides. */
const BY_OPCODE: readonly (readonly [RegExp, LaneDependence])[] = [
  [/^(V_READ(FIRST)?LANE|SI_RESTORE_S32_FROM_VGPR)/, 'one-lane'],
  [/^G_(AMDGPU_(BUFFER_)?)?ATOMIC/, 'atomic'],
  [/^(V_MBCNT|V_WRITELANE|SI_SPILL_S32_TO_VGPR)|ADDTID/, 'lane-number'],
  [/^V_(CNDMASK|ADDC|SUBB|DIV_FMAS|(ADD|SUB|SUBREV)_CO_CI)/, 'lane-bit'],
  [/^(G_AMDGPU_WHOLE_WAVE_FUNC_SETUP|SI_(PS_LIVE|LIVE_MASK|INIT_WHOLE_WAVE))/, 'lane-bit'],
  [/^DS_(SWIZZLE|PERMUTE)|_TR\d*_B\d|_B\d+_TR/, 'cross-lane'],
  [/^(LDS|DS)_(PARAM|DIRECT)_LOAD/, 'pixel-input'],
  [/^(SCRATCH_LOAD|SI_SPILL_\w+_RESTORE|G_VAARG)/, 'private-load'],
  [/^INLINEASM/, 'inline-asm'],
];

export function laneDependenceOf(opcode: string): LaneDependence | undefined {
  return BY_OPCODE.find(([pattern]) => pattern.test(opcode))?.[1];
}

export function isGenericOpcode(opcode: string): boolean {
  return opcode.startsWith('G_');
}

export function isTerminatorOpcode(opcode: string): boolean {
  return TERMINATOR.test(opcode);
}

export function branchesOnLaneMask(opcode: string): boolean {
  return MASK_BRANCH.test(opcode);
}

export function isGenericLoad(opcode: string): boolean {
  return GENERIC_LOAD.test(opcode);
}

export function isGenericBufferLoad(opcode: string): boolean {
  return /^G_AMDGPU_T?BUFFER_LOAD/.test(opcode);
}

/** Whether its first input is the whole of its address. */
export function takesOnePointer(opcode: string): boolean {
  return /^G_(ATOMIC|\w*LOAD$)/.test(opcode);
}

/** Buffer, image and scratch stores take their data first; the others, after the address. */
export function takesDataFirst(opcode: string): boolean {
  return /^(T?BUFFER|IMAGE|SCRATCH|G_AMDGPU)_/.test(opcode);
}
