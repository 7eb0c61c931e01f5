// With XNACK, a fault replays a whole run of adjacent accesses of one kind. So no access of a run
// may overwrite the source of another, and none may store once one has loaded.
import { HAZARD_ENDED } from '@gpuc/ir';
import { NO_REGISTER } from '../registers.js';
import { overlapOf, type HazardEnd } from './ends.js';
import { both, has, smem, Trait, vmem, type KindTest } from './kinds.js';
import { on, Source, type HazardSetting, type PatternRow, type Row } from './row.js';

/** No counter lets more accesses be in flight. */
export const LONGEST_RUN = 64;
/** The lowest bit of a state; the rest counts the accesses passed. */
const HAS_RESULT = 1;

const overwrites = (a: HazardEnd, b: HazardEnd): boolean =>
  overlapOf(a.writes, b.reads) !== NO_REGISTER;

/** A load into LDS can be run twice, though LLVM takes it for a store. */
const storesToMemory: KindTest = ({ info }) => info.stores && info.operation !== 'load';

function runOf(
  member: KindTest,
  unit: string,
  xnack: boolean | undefined,
  stores = storesToMemory,
): PatternRow {
  return {
    name: `a run of ${unit} memory instructions could not be replayed after a page fault`,
    rule: xnack ? 'replay-hazard' : 'possible-replay-hazard',
    source: Source.llvm,
    first: member,
    second: member,
    cure: { by: 'wait-states', staysInPlace: true },
    isFound: (state, at, second) =>
      member(at.kind) &&
      (at.writes.length > 0 || (state & HAS_RESULT) !== 0) &&
      (stores(second.kind) ||
        overwrites(second, at) ||
        overwrites(at, second) ||
        overwrites(second, second) ||
        overwrites(at, at)),
    next: (state, at) =>
      member(at.kind) && state < 2 * LONGEST_RUN
        ? (state + 2) | (at.writes.length > 0 ? HAS_RESULT : 0)
        : HAZARD_ENDED,
  };
}

export function replayRows({ chip, xnack }: HazardSetting): Row[] {
  if (!chip.supportsXnack || xnack === false) return [];
  return [
    runOf(smem, 'scalar', xnack),
    ...on(chip.generation < 10, runOf(vmem, 'vector', xnack), {
      ...runOf(vmem, 'vector', xnack, () => true),
      name: 'a load into LDS joins a run of loads that a page fault would replay',
      rule: 'llvm-only-hazard',
      source: Source.llvmAlone,
      second: both(vmem, has(Trait.loadsIntoLds)),
    }),
  ];
}
