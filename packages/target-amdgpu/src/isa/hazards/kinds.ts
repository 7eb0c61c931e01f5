// The classes of instruction that the hazard rows speak of.
import { firstRegister, type RegisterRange } from '@gpuc/ir';
import type { Chip } from '../chips.js';
import { isVectorMemory, type OpcodeInfo } from '../opcodes/index.js';
import { EXEC_LO, isVectorRegister, M0, MODE, SCC, VCC_LO } from '../registers.js';

/** What an instruction's operands add to its opcode. */
export const Trait = {
  writesVector: 1 << 0,
  /** Any scalar register but scc and MODE. */
  writesScalar: 1 << 1,
  writesExec: 1 << 2,
  writesVcc: 1 << 3,
  writesM0: 1 << 4,
  /** The same, and leaving out the exec that every vector instruction reads. */
  readsScalar: 1 << 5,
  dpp: 1 << 6,
  /** Its result goes to a part of the register other than the lowest. */
  shiftsResult: 1 << 7,
  /** Packed arithmetic with the bit set that, in other encodings, would shift the result. */
  looksShifted: 1 << 8,
  readsZeroFlag: 1 << 9,
  readsLdsDirect: 1 << 10,
  readsScratchBase: 1 << 11,
  loadsIntoLds: 1 << 12,
  gds: 1 << 13,
  /** It stands for what ran before a kernel's entry, or before a called function's. */
  kernelStart: 1 << 14,
  caller: 1 << 15,
  /** It calls, or returns to, another function. A jump to a local subroutine does not. */
  leavesFunction: 1 << 16,
  /** The code that it calls or returns to is not in the module. */
  leavesModule: 1 << 17,
  /** SDWA puts its result into the lowest byte or word. */
  narrowsResult: 1 << 18,
} as const;

export interface HazardKind {
  readonly info: OpcodeInfo;
  readonly traits: number;
}

/** The traits that an instruction's opcode and registers show. */
export function traitsOfRegisters(
  info: OpcodeInfo,
  reads: readonly RegisterRange[],
  writes: readonly RegisterRange[],
): number {
  let traits = (info.ldsDma ? Trait.loadsIntoLds : 0) | (info.gds ? Trait.gds : 0);
  for (let at = 0; at < writes.length; at++) {
    const first = firstRegister(writes[at]);
    if (isVectorRegister(first)) traits |= Trait.writesVector;
    else if (first !== SCC && first !== MODE) traits |= Trait.writesScalar;
    if (first >> 1 === EXEC_LO >> 1) traits |= Trait.writesExec;
    else if (first >> 1 === VCC_LO >> 1) traits |= Trait.writesVcc;
    else if (first === M0) traits |= Trait.writesM0;
  }
  let execReads = 0;
  for (let at = 0; at < reads.length; at++) {
    const first = firstRegister(reads[at]);
    if (first >> 1 === EXEC_LO >> 1) execReads++;
    else if (first < MODE && first !== SCC) traits |= Trait.readsScalar;
  }
  return execReads > 1 ? traits | Trait.readsScalar : traits;
}

export type KindTest = (kind: HazardKind) => boolean;

export function has(trait: number): KindTest {
  return ({ traits }) => (traits & trait) !== 0;
}

export function both(a: KindTest, b: KindTest): KindTest {
  return (kind) => a(kind) && b(kind);
}

export function either(...tests: readonly KindTest[]): KindTest {
  return (kind) => tests.some((test) => test(kind));
}

export function except(a: KindTest, b: KindTest): KindTest {
  return (kind) => a(kind) && !b(kind);
}

export function named(pattern: RegExp): KindTest {
  return ({ info }) => pattern.test(info.name);
}

export const anything: KindTest = () => true;
export const start = has(Trait.kernelStart | Trait.caller);

export const valu: KindTest = ({ info }) => info.unit === 'valu';
export const smem: KindTest = ({ info }) => info.unit === 'smem';
export const vmem: KindTest = ({ info }) => isVectorMemory(info);
export const ds: KindTest = ({ info }) => info.unit === 'ds';
export const memory: KindTest = (kind) => vmem(kind) || ds(kind);
export const exporting: KindTest = ({ info }) => info.unit === 'export';
export const ldsLoad: KindTest = ({ info }) => info.unit === 'ldsdir';
export const scalarAlu: KindTest = ({ info }) => info.unit === 'salu';
/** With program control, which the scalar unit runs too. */
export const salu: KindTest = ({ info }) => info.unit === 'salu' || info.unit === 'control';
export const branch: KindTest = ({ info }) => info.flow === 'branch' || info.flow === 'jump';
export const wait: KindTest = ({ info }) => info.operation === 'wait';

export const writesVector = has(Trait.writesVector);
export const writesScalar = has(Trait.writesScalar);
export const valuWritesVector = both(valu, writesVector);
export const dpp = has(Trait.dpp);
export const interpolation: KindTest = ({ info }) => info.class === 'interpolation';
export const trans: KindTest = ({ info }) =>
  info.class === 'transcendental' || info.class === 'scalar-transcendental';
export const dot: KindTest = ({ info }) => info.class === 'dot';
export const readLane: KindTest = ({ info }) => info.class === 'read-lane';
export const laneAccess: KindTest = (kind) => readLane(kind) || kind.info.class === 'write-lane';
export const selectsLane = named(/^v_(read|write)lane_/);
export const laneSwap = named(/^v_permlane(16|32)_swap/);
export const setreg = named(/^s_setreg/);
export const getreg = named(/^s_getreg/);
export const vectorNop: KindTest = ({ info }) => info.name === 'v_nop';
export const dependencyWait: KindTest = ({ info }) =>
  info.name === 's_waitcnt_depctr' || info.name === 's_wait_alu';

/** MFMA and SMFMAC, or WMMA and SWMMAC, whichever the chip has. */
export const matrix: KindTest = ({ info }) =>
  info.class === 'matrix' && !info.name.includes('_ld_scale');
/** These accumulate in their destination, and take an index where the others take C. */
export const sparse = named(/^v_(smfmac|swmmac)_/);
export const dgemm = named(/^v_mfma_f64/);
export const plainValu = except(valu, matrix);

const takesF32 = named(/^v_mfma_f32_\d+x\d+x\d+(_\d+b)?_?f32/);

/** MFMAs with f32 inputs. Before gfx940 they run on the XDL unit like the rest. */
export function sgemmOn(chip: Chip): KindTest {
  return isCdna3(chip) ? takesF32 : () => false;
}

export function xdlOn(chip: Chip): KindTest {
  return except(matrix, either(dgemm, sgemmOn(chip)));
}

/** gfx942 and gfx950. */
export function isCdna3({ family }: Chip): boolean {
  return family === 'CDNA 3' || family === 'CDNA 4';
}

/** Whether its `op_sel_hi` shares a bit with the `op_sel` of a result. */
export function isPacked({ name }: OpcodeInfo): boolean {
  return /^v_(pk_(?!fmac)|dot\d+_|(fma|mad)_mix)/.test(name);
}

/** Whether a packed opcode's `op_sel_hi` is all ones when it is left out. */
export function selectsHighByDefault({ name }: OpcodeInfo): boolean {
  return !name.includes('_mix');
}

/** How an opcode says which part of the register its result goes to. */
export type ResultSelect = 'none' | 'half' | 'byte' | 'always';

export function resultSelectOf(info: OpcodeInfo): ResultSelect {
  const { name } = info;
  if (info.unit !== 'valu' || info.class === 'matrix' || isPacked(info)) return 'none';
  if (/^v_cvt_scalef32_sr_pk_fp4/.test(name)) return 'always';
  if (/^v_cvt_(scalef32_)?(sr_|pk_|sr_pk_)(fp8|bf8|fp4)_/.test(name)) return 'byte';
  return /_(b?f|[biu])16|^v_ashr_pk/.test(name) ? 'half' : 'none';
}

/** SDWA's selections, by their numbers. */
export const SDWA_PARTS = ['BYTE_0', 'BYTE_1', 'BYTE_2', 'BYTE_3', 'WORD_0', 'WORD_1', 'DWORD'];

export function traitOfPart(part: string | undefined): number {
  if (part === 'DWORD') return 0;
  return part === 'BYTE_0' || part === 'WORD_0' ? Trait.narrowsResult : Trait.shiftsResult;
}

/** It adds to its destination, so MIR has no separate operand for the old value. */
export const accumulates = named(/^v_(pk_)?(f?mac|dot\d+c)_/);

/** gfx12 renamed the parameter and direct loads, and gave them a wait for memory sources. */
export function isGfx12LdsLoad({ name }: OpcodeInfo): boolean {
  return name.startsWith('ds_');
}

const NAMED_OPERANDS: ReadonlyMap<string, number> = new Map(
  Object.entries({
    vccz: Trait.readsZeroFlag,
    execz: Trait.readsZeroFlag,
    lds_direct: Trait.readsLdsDirect,
    flat_scratch_base: Trait.readsScratchBase,
    flat_scratch_base_lo: Trait.readsScratchBase,
    flat_scratch_base_hi: Trait.readsScratchBase,
  }).flatMap(([name, trait]) =>
    [name, `src_${name}`].map((spelling) => [spelling, trait] as const),
  ),
);

export function traitOfName(operand: string): number {
  return NAMED_OPERANDS.get(operand) ?? 0;
}

/** Traps, messages, sleeps and mode changes have delays that no row lists. */
export function hasUnlistedDelays({ operation }: OpcodeInfo): boolean {
  return operation === 'state' || operation === 'message' || operation === 'gws';
}
