// With XNACK, a fault replays a whole run of adjacent accesses of one kind. So no access of a run
// may overwrite the source of another, and none may store once one has loaded.
import { HAZARD_ENDED, type RegisterRange } from '@gpuc/ir';
import { NO_REGISTER } from '../registers.js';
import { overlapOf, type HazardEnd } from './ends.js';
import { smem, vmem, type KindTest } from './kinds.js';
import { on, Source, type HazardSetting, type PatternRow, type Row } from './row.js';

/** No counter lets more accesses be in flight. */
export const LONGEST_RUN = 64;

/** A state counts the accesses passed, plus this times the result of the earliest that has one. */
const RESULT_UNIT = 2 * LONGEST_RUN;
const resultIn = (state: number): RegisterRange => Math.floor(state / RESULT_UNIT);
const countIn = (state: number): number => state % RESULT_UNIT;

const overwrites = (a: HazardEnd, b: HazardEnd): boolean =>
  overlapOf(a.writes, b.reads) !== NO_REGISTER;

/** Whether the second breaks the run that `at` is in. */
type Conflict = (at: HazardEnd, second: HazardEnd) => boolean;

const overwritesSource: Conflict = (at, second) =>
  overwrites(second, at) || overwrites(second, second) || overwrites(at, at);

const conflictsForLlvm: Conflict = (at, second) =>
  second.kind.info.stores || overwritesSource(at, second) || overwrites(at, second);

/**
 * A load into LDS can be run twice, though LLVM takes it for a store. An access that reads the result
 * of the one before lacks a wait, which is reported as such and would end the run.
 */
const conflicts: Conflict = (at, second) => {
  const { stores, operation } = second.kind.info;
  return (
    !overwrites(at, second) && ((stores && operation !== 'load') || overwritesSource(at, second))
  );
};

/**
 * A run's first load may overwrite a source of the stores before it, but only if it ends the run:
 * a fault in a later access would run those stores again.
 */
function breaksRun(conflict: Conflict, state: number, at: HazardEnd, second: HazardEnd): boolean {
  if (at.writes.length > 0) return conflict(at, second);
  const result = resultIn(state);
  if (result === NO_REGISTER) return false;
  return conflict(at, second) || overlapOf([result], at.reads) !== NO_REGISTER;
}

function runsOf(member: KindTest, unit: string, xnack: boolean | undefined): Row[] {
  const rowOf = (conflict: Conflict): Omit<PatternRow, 'rule' | 'source'> => ({
    name: `a run of ${unit} memory instructions could not be replayed after a page fault${xnack ? '' : ', should XNACK be on'}`,
    first: member,
    second: member,
    reach: 1,
    cure: { by: 'wait-states', staysInPlace: true },
    isFound: (state, at, second) => member(at.kind) && breaksRun(conflict, state, at, second),
    next: (state, at) =>
      member(at.kind) && countIn(state) < LONGEST_RUN
        ? (at.writes.at(0) ?? resultIn(state)) * RESULT_UNIT + countIn(state) + 1
        : HAZARD_ENDED,
  });
  const rule = xnack ? 'replay-hazard' : 'possible-replay-hazard';
  return [
    { ...rowOf(conflicts), rule, source: Source.llvm },
    { ...rowOf(conflictsForLlvm), rule: 'llvm-only-hazard', source: Source.llvm },
  ];
}

export function replayRows({ chip, xnack }: HazardSetting): Row[] {
  if (!chip.supportsXnack || xnack === false) return [];
  return [
    ...runsOf(smem, 'scalar', xnack),
    ...on(chip.generation < 10, ...runsOf(vmem, 'vector', xnack)),
  ];
}
