// One end of a hazard, and the groups of its registers that rows compare.
import {
  firstRegister,
  rangesOverlap,
  registerCount,
  registerRange,
  type RegisterRange,
} from '@gpuc/ir';
import type { Chip } from '../chips.js';
import type { RegisterField } from '../modes.js';
import { EXEC_LO, isAgpr, isVectorRegister, M0, MODE, NO_REGISTER, SCC } from '../registers.js';
import { dependencyCount, type Dependency } from './dependencies.js';
import {
  accumulates,
  dot,
  laneAccess,
  sparse,
  valu,
  type HazardKind,
  type KindTest,
} from './kinds.js';

export type Ranges = readonly RegisterRange[];

/** An instruction in either format. A method may be asked only of the kinds that it names. */
export interface HazardEnd {
  readonly kind: HazardKind;
  /** Operands in their written order, then implicit registers. */
  readonly reads: Ranges;
  readonly writes: Ranges;
  readonly waitStates: number;
  /** What it waits for, as the immediate of a dependency wait. */
  readonly dependencies: number;
  /** The instruction before it in its block. */
  previous(): HazardEnd | undefined;
  /** The register, if any, of a source of `v_readlane`, `v_writelane`, a dot product, a shift or an MFMA. */
  source(index: number): RegisterRange;
  /** The VGPR that DPP moves between lanes. */
  shuffled(): RegisterRange;
  /** The constant of a scalar instruction; the offset of a buffer access or a branch. */
  constant(): number | undefined;
  /** For `s_setreg` and `s_getreg`; undefined if it can't be made out. */
  hardwareRegister(): RegisterField | undefined;
  /** What a wait asks of a counter; Infinity if nothing. */
  count(counter: string): number;
  /** For a matrix instruction, one name for all spellings, and its passes if it is an MFMA. */
  mnemonic(): string;
  passes(chip?: Chip): number;
  /** Whether an image instruction's scattered address makes it 16 bytes or longer. */
  hasLongAddress(): boolean;
  /** Whether expert scheduling may be on when it runs. */
  mayRunInExpertMode(): boolean;
  /** The registers that it touches which a first end may have left open. */
  pendingRegisters(pending: Pending): readonly number[];
  /** Whether its function is sure to have this VGPR. */
  isAllocated(register: number): boolean;
}

export type Registers = (end: HazardEnd) => Ranges;

/** A hazard that stays open, register by register, from a first end until something ends it. */
export interface Pending {
  readonly first: KindTest;
  readonly second: KindTest;
  /** The registers of the first, and of the second. */
  readonly opened: Registers;
  readonly touched: Registers;
  /** It ends the hazard for every register. */
  readonly isDrainedBy: (between: HazardEnd) => boolean;
  /** A write of a register ends the hazard for that one. */
  readonly isEndedByWrite: boolean;
}

export const EXEC = registerRange(EXEC_LO, 2);

export const isVector = (range: RegisterRange): boolean => isVectorRegister(firstRegister(range));
export const isExec = (range: RegisterRange): boolean => rangesOverlap(range, EXEC);

/** scc and MODE are forwarded by the hardware. */
export function isScalar(range: RegisterRange): boolean {
  const first = firstRegister(range);
  return !isVectorRegister(first) && first !== SCC && first !== MODE;
}

/** An SGPR, vcc or a trap temporary. */
export const isSgpr = (range: RegisterRange): boolean => firstRegister(range) < M0;

export function only(registers: Registers, test: (range: RegisterRange) => boolean): Registers {
  return (end) => {
    const all = registers(end);
    return all.every(test) ? all : all.filter(test);
  };
}

function without(ranges: Ranges, index: number): Ranges {
  return index < 0 ? ranges : ranges.toSpliced(index, 1);
}

function one(range: RegisterRange | undefined): Ranges {
  return range === undefined || range === NO_REGISTER ? [] : [range];
}

export const reads: Registers = (end) => end.reads;
export const writes: Registers = (end) => end.writes;
export const uses: Registers = (end) => [...end.reads, ...end.writes];
export const vectorReads = only(reads, isVector);
export const vectorWrites = only(writes, isVector);
export const vectorUses = only(uses, isVector);
export const vgprWrites = only(vectorWrites, (range) => !isAgpr(firstRegister(range)));
export const scalarWrites = only(writes, isScalar);
export const execWrites = only(writes, isExec);

/** Without the exec that a vector instruction reads unasked. */
export const scalarReads: Registers = (end) => {
  const { kind } = end;
  const all = end.reads.filter(isScalar);
  const { unit } = kind.info;
  const isMasked = unit !== 'salu' && unit !== 'smem' && !laneAccess(kind);
  return isMasked || kind.info.name === 'v_readfirstlane_b32'
    ? without(all, all.findLastIndex(isExec))
    : all;
};

/** A select's condition or a carry-in, which is always the last scalar operand. */
export const laneMask: Registers = (end) =>
  valu(end.kind) && end.kind.info.readsMask ? one(scalarReads(end).at(-1)) : [];

/** The scalar registers that a VALU instruction takes as numbers. */
export const scalarOperands: Registers = (end) =>
  scalarReads(end).slice(0, end.kind.info.readsMask ? -1 : undefined);

export const laneSelect: Registers = (end) => one(end.source(1));
export const dppSource: Registers = (end) => one(end.shuffled());

/** No address is wider than two registers, so anything wider is data. */
export const wideData = only(vectorReads, (range) => registerCount(range) > 2);

/** C, of a matrix instruction or a dot product. */
export const accumulator: Registers = (end) => {
  const { kind } = end;
  if (dot(kind) ? accumulates(kind) : sparse(kind)) return vectorWrites(end);
  if (!kind.info.name.startsWith('v_wmma')) return one(end.source(2)).filter(isVector);
  // A scale may follow a constant C, but is never as wide.
  return vectorReads(end)
    .slice(2, 3)
    .filter((range) => registerCount(range) > 2 || !kind.info.name.includes('_scale'));
};

/** A, B, and any index or scales. */
export const factors: Registers = (end) => {
  const all = vectorReads(end);
  return without(all, all.lastIndexOf(accumulator(end)[0]));
};

const endOf = (range: RegisterRange): number => firstRegister(range) + registerCount(range);

/** The registers that both lists have, from the first pair that overlaps. */
export function overlapOf(a: Ranges, b: Ranges): RegisterRange {
  for (const left of a) {
    for (const right of b) {
      if (!rangesOverlap(left, right)) continue;
      const first = Math.max(firstRegister(left), firstRegister(right));
      return registerRange(first, Math.min(endOf(left), endOf(right)) - first);
    }
  }
  return NO_REGISTER;
}

export function includes(ranges: Ranges, register: number): boolean {
  for (const range of ranges) {
    const offset = register - firstRegister(range);
    if (offset >= 0 && offset < registerCount(range)) return true;
  }
  return false;
}

export function eachRegister(ranges: Ranges): number[] {
  const registers: number[] = [];
  for (const range of ranges) {
    for (let register = firstRegister(range); register < endOf(range); register++) {
      if (!registers.includes(register)) registers.push(register);
    }
  }
  return registers;
}

export function waitsFor(end: HazardEnd, field: Dependency): boolean {
  return dependencyCount(end.dependencies, field) === 0;
}
