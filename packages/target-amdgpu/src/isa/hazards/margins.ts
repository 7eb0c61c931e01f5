// The wait states that an edit keeps between two instructions. An editor sees registers but not
// their roles, so it takes every row that may apply, and adds margins for what no row describes.
import { firstRegister, rangesOverlap, registerRange, type RegisterRange } from '@gpuc/ir';
import { chips, type Chip } from '../chips.js';
import { isDual } from '../lanes.js';
import { isVectorMemory, type OpcodeInfo } from '../opcodes/index.js';
import { EXEC_LO, isVectorRegister, M0 } from '../registers.js';
import { accumulator, wideData } from './ends.js';
import { hazardRowsOf } from './index.js';
import { traitsOfRegisters, type HazardKind } from './kinds.js';
import { LONGEST_DISTANCE } from './mfma.js';
import type { DistanceRow } from './row.js';

/** One instruction of a pair, in either format. Its registers may be more than it really uses. */
export interface HazardEnd {
  /** With `crossLane` set for DPP. */
  readonly info: OpcodeInfo;
  readonly known: boolean;
  readonly reads: readonly RegisterRange[];
  readonly writes: readonly RegisterRange[];
  /** It has vccz or execz as an operand. */
  readonly readsZeroFlag?: boolean;
}

/** The edits that bring instructions closer: taking one out, and adding a branch over many. */
export type Edit = 'erase' | 'bypass';

/** Covers a family of rows, on every chip and at the longest distance that any of them asks for. */
export interface HazardRule {
  readonly name: string;
  readonly first: (end: HazardEnd) => boolean;
  readonly second: (end: HazardEnd) => boolean;
  /** What must connect the two; nothing, if left out. */
  readonly link?: (first: HazardEnd, second: HazardEnd) => boolean;
  readonly distance: number;
  /** Set on a row that is no rule of the hardware, but a safety margin that one edit keeps. */
  readonly marginOf?: Edit;
}

export { LONGEST_DISTANCE };
/** The longest distance of any row without a matrix instruction. */
export const LONGEST_PLAIN_DISTANCE = 5;
/** The most wait states that one `s_nop` gives on every chip. */
export const LONGEST_NOP = 8;

const EXEC = registerRange(EXEC_LO, 2);

const any = (): boolean => true;
const matrix = ({ info }: HazardEnd): boolean => info.class === 'matrix';
const valu = ({ info }: HazardEnd): boolean => info.unit === 'valu';
const plainValu = (end: HazardEnd): boolean => valu(end) && !matrix(end);
const vmem = ({ info }: HazardEnd): boolean => isVectorMemory(info);
const smem = ({ info }: HazardEnd): boolean => info.unit === 'smem';
const scalar = ({ info }: HazardEnd): boolean => info.unit === 'salu' || info.unit === 'control';
const notScalar = (end: HazardEnd): boolean => !scalar(end);
const store = (end: HazardEnd): boolean => vmem(end) && end.info.stores;

function named(pattern: RegExp): (end: HazardEnd) => boolean {
  return ({ info }) => pattern.test(info.name);
}

function writes({ writes }: HazardEnd, range: RegisterRange): boolean {
  return writes.some((written) => rangesOverlap(written, range));
}

function uses(end: HazardEnd, range: RegisterRange): boolean {
  return writes(end, range) || end.reads.some((read) => rangesOverlap(read, range));
}

const isVector = (range: RegisterRange): boolean => isVectorRegister(firstRegister(range));

/** The second reads or overwrites a result of the first: any, a scalar one, or a vector one. */
const usesResult = (a: HazardEnd, b: HazardEnd): boolean =>
  a.writes.some((range) => uses(b, range));
const usesScalarResult = (a: HazardEnd, b: HazardEnd): boolean =>
  a.writes.some((range) => !isVector(range) && uses(b, range));
const usesVectorResult = (a: HazardEnd, b: HazardEnd): boolean =>
  a.writes.some((range) => isVector(range) && uses(b, range));
const overwritesVectorInput = (a: HazardEnd, b: HazardEnd): boolean =>
  a.reads.some((range) => isVector(range) && writes(b, range));
const sharesVectorInput = (a: HazardEnd, b: HazardEnd): boolean =>
  a.reads.some((range) => isVector(range) && uses(b, range));

export const HAZARD_RULES: readonly HazardRule[] = [
  {
    name: 'matrix result',
    first: matrix,
    second: any,
    link: usesVectorResult,
    distance: LONGEST_DISTANCE,
  },
  {
    name: 'matrix input overwritten',
    first: matrix,
    second: any,
    link: overwritesVectorInput,
    distance: LONGEST_DISTANCE,
  },
  {
    name: 'hardware register written',
    first: named(/^s_set(reg|vskip|_gpr_idx)/),
    second: any,
    distance: 3,
  },
  // After a float atomic on gfx10.
  { name: 'denormal mode written', first: any, second: named(/^s_denorm_mode$/), distance: 3 },
  // As an address, a lane select, a carry-in or exec.
  {
    name: 'scalar result of the vector unit',
    first: plainValu,
    second: notScalar,
    link: usesScalarResult,
    distance: 5,
  },
  {
    name: 'vccz or execz as data',
    first: plainValu,
    second: (end) => end.readsZeroFlag === true,
    distance: 5,
  },
  // For DPP, lane reads and matrix instructions; after dot products and transcendentals.
  {
    name: 'vector result',
    first: plainValu,
    second: notScalar,
    link: usesVectorResult,
    distance: 4,
  },
  {
    name: 'store data overwritten',
    first: store,
    second: valu,
    link: overwritesVectorInput,
    distance: 2,
  },
  // Two accesses side by side would join one clause, which a replay runs again from its start.
  { name: 'vector memory clause', first: vmem, second: vmem, distance: 1 },
  { name: 'scalar memory clause', first: smem, second: smem, distance: 1 },
  {
    name: 'm0 written',
    first: (end) => scalar(end) && writes(end, registerRange(M0, 1)),
    second: any,
    distance: 1,
  },

  {
    name: 'unknown first instruction',
    marginOf: 'erase',
    first: (end) => !end.known,
    second: any,
    distance: LONGEST_DISTANCE,
  },
  {
    name: 'unknown second instruction',
    marginOf: 'erase',
    first: any,
    second: (end) => !end.known,
    distance: LONGEST_DISTANCE,
  },
  {
    name: 'matrix input shared',
    marginOf: 'erase',
    first: matrix,
    second: any,
    link: sharesVectorInput,
    distance: LONGEST_DISTANCE,
  },
  {
    name: 'two matrix instructions',
    marginOf: 'erase',
    first: matrix,
    second: matrix,
    distance: 4,
  },
  {
    name: 'store operand shared',
    marginOf: 'erase',
    first: store,
    second: valu,
    link: sharesVectorInput,
    distance: 2,
  },
  {
    name: 'anything after v_cmpx',
    marginOf: 'erase',
    first: ({ info }) => info.writesExec,
    second: notScalar,
    distance: 5,
  },
  {
    name: 'any mask, then work across lanes',
    marginOf: 'erase',
    first: ({ info }) => info.writesMask || info.class === 'read-lane',
    second: (end) =>
      plainValu(end) && !isDual(end.info) && (end.info.readsMask || end.info.crossLane),
    distance: 5,
  },
  {
    name: 'any dependence',
    marginOf: 'bypass',
    first: (end) => !masksLanes(end),
    second: (end) => !masksLanes(end) && end.info.flow !== 'end',
    link: (a, b) =>
      !a.known || !b.known || a.info.operation === 'state' || usesResult(a, b) || usesResult(b, a),
    distance: LONGEST_DISTANCE,
  },
];

/** Scalar arithmetic on exec is never an end of a hazard before gfx10. */
function masksLanes(end: HazardEnd): boolean {
  return end.info.unit === 'salu' && writes(end, EXEC);
}

const rowsByChip = new Map<Chip | undefined, readonly DistanceRow[]>();

/** The rows that wait states cure, and that ask nothing of what stands between. */
function waitStateRowsOf(chip: Chip | undefined): readonly DistanceRow[] {
  const families = (): Chip[] => [...new Map(chips.map((each) => [each.family, each])).values()];
  const rows =
    rowsByChip.get(chip) ??
    (chip ? [chip] : families())
      .flatMap((each) => hazardRowsOf({ chip: each, waveSize: 64, xnack: undefined }))
      .filter((row): row is DistanceRow => 'distance' in row && !row.cure && !row.through);
  rowsByChip.set(chip, rows);
  return rows;
}

function kindOf({ info, reads, writes }: HazardEnd): HazardKind {
  return { info, traits: traitsOfRegisters(info, reads, writes) };
}

function distanceByRows(first: HazardEnd, second: HazardEnd, chip: Chip | undefined): number {
  const [firstKind, secondKind] = [kindOf(first), kindOf(second)];
  let needed = 0;
  for (const row of waitStateRowsOf(chip)) {
    const { distance, link } = row;
    if (distance <= needed || !row.first(firstKind) || !row.second(secondKind)) continue;
    const holdsInput = link?.[0] === wideData || link?.[0] === accumulator;
    if (!link || (holdsInput ? overwritesVectorInput : usesResult)(first, second))
      needed = distance;
  }
  return needed;
}

/** The largest distance of any row that may apply. Without a chip, every chip's rows may. */
export function distanceNeeded(
  first: HazardEnd,
  second: HazardEnd,
  edit: Edit,
  chip: Chip | undefined,
): number {
  let needed = distanceByRows(first, second, chip);
  for (const rule of HAZARD_RULES) {
    if (rule.distance <= needed || (rule.marginOf ?? edit) !== edit) continue;
    if (rule.first(first) && rule.second(second) && rule.link?.(first, second) !== false)
      needed = rule.distance;
  }
  return needed;
}

/** The wait states that `s_nop` with this operand gives on every chip. */
export function waitStatesOfNop(operand: number): number {
  return (operand & (LONGEST_NOP - 1)) + 1;
}

/** On gfx10.1, a wait may be what separates a memory access from a later write of its SGPRs. */
export function mayGuardScalarWrite(opcode: string, chip: Chip | undefined): boolean {
  return chip?.family === 'RDNA 1' && opcode.startsWith('s_waitcnt');
}
