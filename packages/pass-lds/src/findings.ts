import { foldFindings } from '@gpuc/ir';
import type { Diagnostic, Instruction, JsonValue, WorkGroup } from '@gpuc/ir';
import {
  assumedWorkGroup,
  describeBytes,
  type LaneAccess,
  type LdsFacts,
  type LdsWitness,
  type Overrun,
  type SkippedBarrier,
} from '@gpuc/ir/machine';
import type { BankConflict } from './bank-conflicts.js';

const VERBS = { read: 'reads', write: 'writes', atomic: 'updates' } as const;
const LANES_SHOWN = 8;
/** More findings of one shape than this are taken for copies of one fault. */
const MOST_ALIKE = 2;

export type IsHeard = (rule: string, at: Instruction) => boolean;

/** One finding for each barrier that is missing, or index that is wrong. It stands for all their races. */
export function raceFindings(
  races: readonly LdsWitness[],
  { workGroup, sites }: LdsFacts,
  isHeard: IsHeard,
): Diagnostic[] {
  const groups: LdsWitness[][] = [];
  const byLine = new Map<string, LdsWitness[]>();
  const inOrder = [...races].sort((a, b) => a.later.instruction.id - b.later.instruction.id);
  for (const race of inOrder) {
    const { later } = race;
    // A silenced finding is only counted, and must not stand for others.
    if (!isHeard('lds-race', later.instruction)) {
      groups.push([race]);
      continue;
    }
    const last = groups.at(-1);
    const isCutToo =
      last !== undefined &&
      (passes(race, last[0].later.instruction) || repeatsOverlap(race, last[0])) &&
      isHeard('lds-race', last[0].later.instruction);
    const place = placeOf(later.instruction);
    const group = byLine.get(place) ?? (isCutToo ? last : []);
    if (group.length === 0) groups.push(group);
    group.push(race);
    byLine.set(place, group);
  }
  // A race that takes something for granted must not stand for one that doesn't.
  const rank = (race: LdsWitness): number => Number(assumedLds(race, workGroup) !== undefined);
  const addresses = new Map(sites.map(({ instruction, access }) => [instruction, access.address]));
  const byShape = new Map<string, Diagnostic[]>();
  groups.forEach((group, index) => {
    const finding = raceFinding(
      group.sort((a, b) => rank(a) - rank(b)),
      workGroup,
    );
    const [{ earlier, later }] = group;
    const sides = [earlier, later].map(({ instruction }) => [
      instruction.opcode,
      addresses.get(instruction),
    ]);
    const shape = JSON.stringify(
      isHeard('lds-race', later.instruction) ? [finding.severity, sides] : index,
    );
    if (byShape.get(shape)?.push(finding) === undefined) byShape.set(shape, [finding]);
  });
  return [...byShape.values()].flatMap(foldedCopies);
}

/** A subroutine has a copy for each call, but its author has one thing to mend. */
function placeOf({ location: { file, line, macroStack } }: Instruction): string {
  return JSON.stringify([file, line, macroStack?.map(({ position }) => position.line)]);
}

/** Unrolled code repeats a fault with the same opcodes and address registers. */
function foldedCopies(alike: readonly Diagnostic[]): readonly Diagnostic[] {
  if (alike.length <= MOST_ALIKE) return alike;
  const others = alike.length - 2;
  const message = `the same race recurs here, and in ${others} more place${others === 1 ? '' : 's'}; each needs mending`;
  return [foldFindings(alike, { message, location: alike[1].location })];
}

/** Whether a barrier ahead of `place` would lie between the two accesses. */
function passes({ earlier, later }: LdsWitness, place: Instruction): boolean {
  const from = earlier.instruction.id;
  const isBetween = from < place.id || from > later.instruction.id;
  return later.instruction.block === place.block && isBetween;
}

/** Stores that collide mostly have a faulty index, which the stores after them share. */
function repeatsOverlap(race: LdsWitness, first: LdsWitness): boolean {
  const isSameBlock = race.later.instruction.block === first.later.instruction.block;
  return isSameBlock && isBetweenWrites(race) && isBetweenWrites(first);
}

function isBetweenWrites({ earlier, later }: LdsWitness): boolean {
  return earlier.kind === 'write' && later.kind === 'write';
}

/** Kernels send writes that they don't want past their LDS, where the hardware drops them. */
function assumedLds(race: LdsWitness, { ldsSize }: WorkGroup): string | undefined {
  const { byte, isRelative } = race;
  if (!isBetweenWrites(race)) return undefined;
  const isPastEnd = !isRelative && ldsSize !== undefined && byte >= ldsSize;
  return isPastEnd
    ? `if the launch adds to the ${ldsSize} bytes of LDS that are declared`
    : undefined;
}

function raceFinding([race, ...others]: readonly LdsWitness[], workGroup: WorkGroup): Diagnostic {
  const { earlier, later } = race;
  const assumption =
    assumedWorkGroup(workGroup, [earlier.wave, later.wave]) ?? assumedLds(race, workGroup);
  const repeats = new Set(others.map((other) => other.later.instruction));
  for (const other of repeats)
    if (placeOf(other) === placeOf(later.instruction)) repeats.delete(other);
  const side = ({ wave, lane }: LaneAccess): JsonValue => ({ wave, lane });
  const message = `${laneOf(later)} ${VERBS[later.kind]} ${describeBytes(race)} of LDS that ${laneOf(earlier)} ${VERBS[earlier.kind]}, with no barrier between`;
  return {
    severity: assumption === undefined ? 'error' : 'warning',
    rule: 'lds-race',
    message: assuming(message, assumption),
    location: later.instruction.location,
    notes: [
      {
        message: `wave ${earlier.wave} ${VERBS[earlier.kind]} them here`,
        location: earlier.instruction.location,
      },
      ...[...repeats].slice(0, 1).map(({ location }) => ({
        message: `the same cause makes this access race${repeats.size > 1 ? `, and ${repeats.size - 1} more` : ''}`,
        location,
      })),
    ],
    repeats: repeats.size > 0 ? [...repeats].map(({ location }) => location) : undefined,
    data: {
      operation: earlier.instruction.text,
      byte: race.isRelative ? null : race.byte,
      earlier: side(earlier),
      later: side(later),
    },
  };
}

export function skippedBarrierFindings(
  skipped: readonly SkippedBarrier[],
  workGroup: WorkGroup,
): Diagnostic[] {
  return skipped.map(({ barrier, waitingWave, endedWave }) => ({
    severity: 'warning',
    rule: 'barrier-divergence',
    message: assuming(
      `wave ${waitingWave} reaches this barrier, but wave ${endedWave} ends without it`,
      assumedWorkGroup(workGroup, [waitingWave, endedWave]),
    ),
    location: barrier.location,
    data: { waitingWave, endedWave },
  }));
}

/** One size is too small for all of them, so they make one finding. */
export function overrunFindings(
  overruns: readonly Overrun[],
  workGroup: WorkGroup,
  isHeard: IsHeard,
): Diagnostic[] {
  const findingOf = ([first, ...others]: readonly Overrun[]): Diagnostic => ({
    severity: 'warning',
    rule: 'lds-range',
    message: assuming(
      `${laneOf(first)} ${VERBS[first.kind]} byte ${first.byte} of LDS, but the kernel declares ${workGroup.ldsSize} bytes`,
      assumedWorkGroup(workGroup, [first.wave]) ?? assumedLane(first, workGroup),
    ),
    location: first.instruction.location,
    repeats: others.length > 0 ? others.map(({ instruction }) => instruction.location) : undefined,
    data: { byte: first.byte, declared: workGroup.ldsSize ?? null },
  });
  const heard = overruns.filter(({ instruction }) => isHeard('lds-range', instruction));
  const silenced = overruns.filter(({ instruction }) => !isHeard('lds-range', instruction));
  return [...(heard.length > 0 ? [heard] : []), ...silenced.map((each) => [each])].map(findingOf);
}

function assumedLane({ lane }: LaneAccess, { source }: WorkGroup): string | undefined {
  return lane > 0 && source !== 'exact' ? 'if the work-group has that many work-items' : undefined;
}

export function bankConflictFinding(
  { location }: Instruction,
  { extraCycles, collidingLanes }: BankConflict,
): Diagnostic {
  const more = collidingLanes.length - LANES_SHOWN;
  const lanes = `${collidingLanes.slice(0, LANES_SHOWN).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
  return {
    severity: 'warning',
    rule: 'lds-bank-conflict',
    message: `this takes ${extraCycles} extra cycle${extraCycles === 1 ? '' : 's'}: lanes ${lanes} want different dwords of one bank`,
    location,
    data: { extraCycles, collidingLanes },
  };
}

function laneOf({ lane, wave }: LaneAccess): string {
  return `lane ${lane} of wave ${wave}`;
}

function assuming(message: string, assumption: string | undefined): string {
  return assumption === undefined ? message : `${message}, ${assumption}`;
}
