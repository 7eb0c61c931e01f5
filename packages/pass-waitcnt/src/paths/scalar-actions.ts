import { firstRegister, registerCount, solveDataflow, type RegisterRange } from '@gpuc/ir';
import type { StepTable } from '../analysis/step-table.js';
import {
  Subjects,
  valueAfter,
  type PlainStep,
  type TrackedSubject,
  type AnyStep,
} from './subjects.js';

/** The tracked registers must fit the bits of one small integer. */
const TRACKED_REGISTERS = 30;
/** How many copies back a tested value is followed. */
const COPY_DEPTH = 2;

/** A block's effect on the tracked registers, which are named by their bits. */
export type Action =
  | { readonly kind: 'forget'; readonly mask: number }
  | (PlainStep & {
      /** The registers that the instruction overwrites. */
      readonly mask: number;
      /** It steps a loop's counter, which would have a new value on each trip and use up the states. */
      readonly counts?: boolean;
    });

/** What each block does to the scalar registers that decide where control goes. */
export interface ScalarActions {
  readonly actions: readonly (readonly Action[])[];
  /** For each block, the registers whose values at its start may decide a later branch. */
  readonly live: readonly number[];
  /** The registers that are added to addresses, and so matter as much as those. */
  readonly amounts: number;
}

/** A step that says something of a scalar register, or writes one. */
interface ScalarWork {
  readonly step: AnyStep | undefined;
  readonly plain: PlainStep | undefined;
  readonly writes: readonly RegisterRange[];
}

/** What each search for paths through a function starts from. */
export interface ScalarSurvey {
  readonly table: StepTable;
  /** By block. */
  readonly work: readonly (readonly ScalarWork[])[];
  readonly subjects: Subjects;
}

interface Tracking {
  readonly bits: ReadonlyMap<number, number>;
  /** For each register, the tracked subjects that depend on it. */
  readonly subjects: ReadonlyMap<number, readonly TrackedSubject[]>;
}

export function surveyScalars(table: StepTable): ScalarSurvey {
  const { func, facts, code, starts, madeSteps, instructions } = table;
  const isScalar = (range: RegisterRange): boolean =>
    !instructions.isVectorRegister(firstRegister(range));
  const found = func.blocks.map(({ index: block }) => {
    const steps: Omit<ScalarWork, 'plain'>[] = [];
    for (let index = starts[block]; index < starts[block + 1]; index++) {
      const instruction = code[index];
      if (instruction === undefined) continue;
      const step = facts.scalarStep(instruction) ?? facts.scalarDetail?.(instruction);
      const { writes } = madeSteps[index]?.accesses ?? facts.accesses(instruction);
      if (step !== undefined || writes.some(isScalar))
        steps.push({ step, writes: writes.filter(isScalar) });
    }
    return steps;
  });
  const subjects = new Subjects(found.flat().map(({ step }) => step));
  const work = found.map((steps) =>
    steps.map(({ step, writes }) => ({ step, writes, plain: subjects.plain(step) })),
  );
  return { table, work, subjects };
}

/** Only the branches of `suspects` count. Undefined if none of them depends on a scalar register. */
export function scalarActionsOf(
  survey: ScalarSurvey,
  suspects: ReadonlySet<number>,
): ScalarActions | undefined {
  const { table, work, subjects } = survey;
  const bits = chooseRegisters(survey, suspects);
  if (bits.size === 0) return undefined;
  const tracking = { bits, subjects: subjects.among(bits) };
  let amounts = 0;
  for (const { plain } of work.flat()) {
    const bit = plain?.kind === 'displace' ? bits.get(plain.amount) : undefined;
    if (bit !== undefined) amounts |= 1 << bit;
  }
  const actions = work.map((steps, block) => {
    const all = actionsOf(steps, tracking);
    return table.cycles.innermost(block) === undefined ? all : markCounting(all, amounts);
  });
  return { actions, live: liveRegisters(table, actions, suspects), amounts };
}

/** The registers to track: jump targets, the most often tested, and those they are copied from. */
function chooseRegisters(
  { table, work }: ScalarSurvey,
  suspects: ReadonlySet<number>,
): Map<number, number> {
  const weights = new Map<number, number>();
  for (const { plain: step } of work.filter((_, block) => suspects.has(block)).flat()) {
    if (step?.kind !== 'compare' && step?.kind !== 'branch' && step?.kind !== 'jump') continue;
    const weight = step.kind === 'jump' ? table.code.length : 1;
    weights.set(step.register, (weights.get(step.register) ?? 0) + weight);
  }
  for (let depth = 0; depth < COPY_DEPTH; depth++) {
    for (const { plain: step } of work.flat()) {
      if (step?.kind !== 'copy' && step?.kind !== 'displace') continue;
      const inherited = (weights.get(step.register) ?? 0) / 2;
      for (const source of step.kind === 'copy' ? [step.source] : [step.source, step.amount]) {
        if (inherited > (weights.get(source) ?? 0)) weights.set(source, inherited);
      }
    }
  }
  const ranked = [...weights].sort((a, b) => b[1] - a[1]).slice(0, TRACKED_REGISTERS);
  return new Map(ranked.map(([register], bit) => [register, bit]));
}

function actionsOf(work: readonly ScalarWork[], { bits, subjects }: Tracking): Action[] {
  const actions: Action[] = [];
  for (const { step, plain, writes } of work) {
    const settled: Action[] = [];
    let mask = step?.kind === 'clobber' ? -1 : 0;
    for (const range of writes) {
      for (let i = 0; i < registerCount(range); i++) {
        const register = firstRegister(range) + i;
        const bit = bits.get(register);
        if (bit !== undefined) mask |= 1 << bit;
        for (const subject of subjects.get(register) ?? []) {
          const value = valueAfter(step, register, subject);
          if (value !== 'kept') mask |= 1 << subject.bit;
          if (typeof value === 'number') settled.push(constant(subject.bit, value));
        }
      }
    }
    const action = inBits(plain, mask, bits);
    const last = actions.at(-1);
    if (action !== undefined) actions.push(action);
    else if (last?.kind === 'forget')
      actions[actions.length - 1] = { ...last, mask: last.mask | mask };
    else if (mask !== 0) actions.push({ kind: 'forget', mask });
    actions.push(...settled);
  }
  return actions;
}

function constant(bit: number, value: number): Action {
  return { kind: 'constant', register: bit, value, isAddress: false, mask: 1 << bit };
}

/** Undefined unless all of the step's registers are tracked. */
function inBits(
  step: PlainStep | undefined,
  mask: number,
  bits: ReadonlyMap<number, number>,
): Action | undefined {
  const register = step && bits.get(step.register);
  if (step === undefined || register === undefined) return undefined;
  if (step.kind === 'displace') {
    const [source, amount] = [bits.get(step.source), bits.get(step.amount)];
    if (source === undefined || amount === undefined) return undefined;
    return { ...step, register, mask, source, amount };
  }
  // It overwrites what it tests, so its result says nothing of the new value.
  if (step.kind === 'compare' && mask & (1 << register)) return undefined;
  if (step.kind !== 'compare' && step.kind !== 'copy') return { ...step, register, mask };
  const other = bits.get(step.kind === 'copy' ? step.source : step.result);
  if (other === undefined) return undefined;
  return step.kind === 'copy'
    ? { ...step, register, mask, source: other }
    : { ...step, register, mask, result: other };
}

function markCounting(actions: readonly Action[], amounts: number): Action[] {
  let written = amounts;
  return actions.map((action) => {
    const counts =
      action.kind === 'copy' &&
      action.source === action.register &&
      !(written & (1 << action.source));
    if (!counts) written |= action.mask;
    return counts ? { ...action, counts } : action;
  });
}

function liveRegisters(
  { func, cycles }: StepTable,
  actions: readonly (readonly Action[])[],
  suspects: ReadonlySet<number>,
): number[] {
  const liveBefore = (block: number, after: number): number =>
    actions[block].reduceRight(
      (live, action) => (live & ~action.mask) | usedBy(action, live, suspects.has(block)),
      after,
    );
  const after = solveDataflow<number>(func.graph, {
    direction: 'backward',
    cycles,
    seeds: new Map(func.blocks.map(({ index }) => [index, 0])),
    transfer: liveBefore,
    join: (current, incoming) => current | incoming,
  });
  return after.map((live, block) => liveBefore(block, live ?? 0));
}

function usedBy(action: Action, live: number, isSuspect: boolean): number {
  switch (action.kind) {
    case 'branch':
    case 'jump':
      return isSuspect ? 1 << action.register : 0;
    case 'compare':
      return live & (1 << action.result) ? 1 << action.register : 0;
    case 'copy':
      return live & (1 << action.register) ? 1 << action.source : 0;
    case 'displace':
      return live & (1 << action.register) ? (1 << action.source) | (1 << action.amount) : 0;
    default:
      return 0;
  }
}
