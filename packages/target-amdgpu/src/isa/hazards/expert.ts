// In expert scheduling mode the hardware does not order VALU instructions against memory ones.
// A wait for a count of N proves an instruction done if N younger ones of its queue stand between,
// since each queue works in order. A state holds, for each queue, how many more must be passed.
import { HAZARD_ENDED } from '@gpuc/ir';
import { hasExpertScheduling } from '../edit-facts.js';
import { dependencyCount } from './dependencies.js';
import {
  includes,
  reads,
  vectorReads,
  vectorWrites,
  writes,
  type HazardEnd,
  type Pending,
} from './ends.js';
import { onMatrixUnit } from './gfx1250.js';
import {
  both,
  ds,
  either,
  exporting,
  matrix,
  memory,
  named,
  trans,
  valu,
  vmem,
  writesVector,
  type KindTest,
} from './kinds.js';
import { Source, waitFor, type HazardSetting, type PatternRow, type Row } from './row.js';

interface Queue {
  readonly has: KindTest;
  /** The count that an instruction waits for; Infinity if it does not. */
  readonly count: (end: HazardEnd) => number;
}

/** A queue's digit in a state is 0 until a wait is passed, then one more than the number to pass. */
const BASE = 64;
const DONE = 1;

function digitOf(state: number, index: number): number {
  return Math.floor(state / BASE ** index) % BASE;
}

function passing(queues: readonly Queue[], state: number, at: HazardEnd): number {
  let next = 0;
  queues.forEach((queue, index) => {
    let digit = digitOf(state, index);
    if (digit > DONE && queue.has(at.kind)) digit--;
    const asked = queue.count(at) + DONE;
    if (asked < (digit || BASE)) digit = asked;
    next += digit * BASE ** index;
  });
  return next;
}

const double = named(/_f64/);
const results = (end: HazardEnd): number => dependencyCount(end.dependencies, 'va_vdst');
const sources = (end: HazardEnd): number => dependencyCount(end.dependencies, 'vm_vsrc');

function valuQueues(xdl: KindTest): Queue[] {
  const pipes: KindTest[] = [
    xdl,
    trans,
    (kind) => valu(kind) && double(kind) && !trans(kind) && !xdl(kind),
    (kind) => valu(kind) && !double(kind) && !trans(kind) && !xdl(kind),
  ];
  return pipes.map((pipe) => ({ has: pipe, count: results }));
}

const flat: KindTest = ({ info }) => info.unit === 'flat';
const counted = (counter: string, test: KindTest): Queue => ({
  has: test,
  count: (end) => end.count(counter),
});

const notFlat: Queue = { has: (kind) => vmem(kind) && !flat(kind), count: sources };

/** An access that has finished has read its sources. */
const COUNTED: readonly Queue[] = [
  counted('loadcnt', (kind) => vmem(kind) && kind.info.path === 'plain' && writesVector(kind)),
  counted(
    'storecnt',
    (kind) => vmem(kind) && kind.info.stores && !kind.info.async && !writesVector(kind),
  ),
  counted('samplecnt', ({ info }) => info.path === 'sampler'),
  counted('bvhcnt', ({ info }) => info.path === 'bvh'),
  counted('asynccnt', ({ info }) => info.async),
];
const uncounted: Queue = {
  has: (kind) => !COUNTED.some((queue) => queue.has(kind)),
  count: () => Infinity,
};

/** Each kind of access is in all the queues of one entry. */
const MEMORY_QUEUES: readonly (readonly Queue[])[] = [
  [{ has: ds, count: (end) => Math.min(sources(end), end.count('dscnt')) }],
  ...[notFlat, { has: flat, count: sources }].flatMap((route) =>
    [...COUNTED, uncounted].map((queue) => [route, queue]),
  ),
];

/**
 * One row for each entry of `kinds`. A search that followed every queue at once would have as many
 * states as their counts have combinations.
 */
function ordered(
  row: Omit<PatternRow, 'first' | 'subjects' | 'isFound' | 'next'>,
  kinds: readonly (readonly Queue[])[],
  course: Omit<Pending, 'first' | 'second'>,
): PatternRow[] {
  const { opened, isDrainedBy, isEndedByWrite } = course;
  return kinds.map((queues) => {
    const first: KindTest = (kind) => queues.every((queue) => queue.has(kind));
    const pending: Pending = { ...course, first, second: row.second };
    return {
      ...row,
      first,
      subjects: (second) => (second.mayRunInExpertMode() ? second.pendingRegisters(pending) : []),
      isFound: (_, at, __, subject) => includes(opened(at), subject) && first(at.kind),
      next: (state, at, _, subject) => {
        if (isDrainedBy(at) || (isEndedByWrite && includes(at.writes, subject)))
          return HAZARD_ENDED;
        if (state === 0 && at.kind.info.unit !== 'control') return state;
        const next = passing(queues, state, at);
        return queues.some((_, index) => digitOf(next, index) === DONE) ? HAZARD_ENDED : next;
      },
    };
  });
}

/** From so many instructions between, a pair is far apart. */
const FAR = 60;
/** va_vdst counts no more results, and as many VALU instructions end the hazards of LDS loads. */
const MOST_VALU_RESULTS = 15;

/**
 * Splits a row by distance. No source says that time alone ends these hazards, and LLVM waits however
 * long ago the first ran. But it has probably finished by then, and shipped kernels rely on that.
 */
function byDistance(row: PatternRow, valuWeight: number): PatternRow[] {
  const near: PatternRow = {
    ...row,
    // The distance is the state's lowest digit.
    next: (state, at, second, subject) => {
      const distance = (state % BASE) + (valu(at.kind) ? valuWeight : 1);
      if (distance >= FAR) return HAZARD_ENDED;
      const next = row.next(Math.floor(state / BASE), at, second, subject);
      return next === HAZARD_ENDED ? next : next * BASE + distance;
    },
  };
  const source = `${row.source}; shipped kernels do not wait when the two are so far apart`;
  return [near, { ...row, rule: 'disputed-hazard', source }];
}

const afterValuByDistance = (row: PatternRow): PatternRow[] =>
  byDistance(row, FAR / MOST_VALU_RESULTS);

export function expertRows({ chip }: HazardSetting): Row[] {
  if (!hasExpertScheduling(chip)) return [];
  const pipes = valuQueues(chip.family === 'GFX 12.5' ? onMatrixUnit : matrix).map((pipe) => [
    pipe,
  ]);
  // Outside the mode, a memory instruction still waits for the vector unit.
  const drainsValu = (at: HazardEnd): boolean =>
    results(at) === 0 || (memory(at.kind) && !at.mayRunInExpertMode());
  const course = { isDrainedBy: drainsValu, isEndedByWrite: false };
  const load = both(memory, writesVector);
  const afterValu = { rule: 'expert-mode-hazard', cure: waitFor('va_vdst') } as const;
  return [
    ...ordered(
      {
        name: 'in expert mode, a memory instruction reads % before a VALU instruction has written it',
        ...afterValu,
        source: Source.llvm,
        second: either(memory, exporting),
      },
      pipes,
      { ...course, opened: writes, touched: vectorReads },
    ).flatMap(afterValuByDistance),
    ...ordered(
      {
        name: 'in expert mode, a load overwrites % while a VALU instruction may still read it',
        ...afterValu,
        source: "LLVM's pull request 201619, which is later than LLVM 22",
        second: load,
      },
      pipes,
      { ...course, opened: reads, touched: vectorWrites },
    ).flatMap(afterValuByDistance),
    ...ordered(
      {
        name: 'in expert mode, nothing is known to order a load of % after a VALU write of it',
        ...afterValu,
        rule: 'unknown-hazard',
        source: 'no source; LLVM waits here',
        second: load,
      },
      pipes,
      { ...course, opened: writes, touched: vectorWrites },
    ),
    ...ordered(
      {
        name: 'in expert mode, % is overwritten while a memory instruction may still read it',
        rule: 'expert-mode-hazard',
        source: Source.llvm,
        second: both(either(valu, memory), writesVector),
        cure: waitFor('vm_vsrc'),
      },
      MEMORY_QUEUES,
      {
        opened: reads,
        touched: vectorWrites,
        isDrainedBy: (at) => sources(at) === 0,
        // An earlier overwrite has had to wait for the same accesses.
        isEndedByWrite: true,
      },
    ).flatMap((row) => byDistance(row, 1)),
  ];
}
