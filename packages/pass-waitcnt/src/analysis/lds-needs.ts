/**
 * Narrows the target's two rules about LDS, which hold between any two accesses, to the operations
 * whose bytes may be needed.
 */
import type { AnalysisContext, CounterEvent, Mark, Need, WaitRule } from '@gpuc/ir';
import { assumedWorkGroup, ldsAnalysis, type LdsFacts, type UnfinishedLds } from '@gpuc/ir/machine';
import type { Step, StepTable } from './step-table.js';

const RULE_NAMES = { dma: 'lds-dma', barrier: 'barrier-lds' } as const;
/** Above every mark that a target uses. */
const FIRST_MARK = 4096;

/** A rule at one step, with the operation that needs the strictest wait there. */
export interface LdsRule extends WaitRule {
  readonly conflict: UnfinishedLds;
  /** What a proved conflict takes for granted. */
  readonly assumption: string | undefined;
}

export function isLdsRule(rule: WaitRule): rule is LdsRule {
  return 'conflict' in rule;
}

export function narrowLdsNeeds(table: StepTable, context: AnalysisContext): void {
  const facts = mayHaveLdsHazards(table) ? context.analysis(ldsAnalysis) : undefined;
  if (facts === undefined) return;
  // A compiler's own form keeps every wait at a barrier.
  const names: readonly string[] = table.facts.isSource
    ? Object.values(RULE_NAMES)
    : [RULE_NAMES.dma];
  const needs = new Map<Step, Map<string, { rule: LdsRule; marks: Mark[] }>>();
  const marks = new Map<string, Mark>();
  for (const conflict of [...facts.unfinished()].sort((a, b) => a.count - b.count)) {
    const [producer, step] = [conflict.operation.instruction, conflict.at].map((at) =>
      table.stepOf(at),
    );
    const name = RULE_NAMES[conflict.kind];
    if (!producer || !step || !names.includes(name) || !isAskedFor(conflict, producer, step))
      continue;
    const rule = ruleFor(facts, conflict, needNamed(step, name));
    const variant = `${name} ${rule.severity} ${conflict.witness === undefined}`;
    // Each variant has marks of its own, so that leaving a warning unmended hides no error.
    const mark =
      marks.get(`${variant} ${producer.index}`) ??
      addMark(table, producer, FIRST_MARK + marks.size);
    marks.set(`${variant} ${producer.index}`, mark);
    const own = needs.get(step) ?? new Map<string, { rule: LdsRule; marks: Mark[] }>();
    needs.set(step, own);
    if (!own.has(variant)) own.set(variant, { rule, marks: [] });
    own.get(variant)?.marks.push(mark);
  }
  for (const step of table.withNeeds) {
    if (!step.needs.some(({ rule }) => names.includes(rule.name))) continue;
    const kept = step.needs.filter(({ rule }) => !names.includes(rule.name));
    step.needs = [...kept, ...(needs.get(step)?.values() ?? [])];
  }
}

/** The target may know that two accesses are apart, and asks for a read only if it is shown to matter. */
function isAskedFor(
  { kind, operation, witness }: UnfinishedLds,
  producer: Step,
  step: Step,
): boolean {
  const need = needNamed(step, RULE_NAMES[kind]);
  if (need === undefined) return false;
  if (kind === 'barrier' && operation.access.kind === 'read' && witness !== undefined) return true;
  return producer.effects.events.some(({ marks }) =>
    marks.some((mark) => need.marks.includes(mark)),
  );
}

function ruleFor(
  { workGroup }: LdsFacts,
  conflict: UnfinishedLds,
  need: Need | undefined,
): LdsRule {
  const { witness, kind } = conflict;
  const assumption =
    witness && assumedWorkGroup(workGroup, [witness.earlier.wave, witness.later.wave]);
  const severity = witness !== undefined && assumption === undefined ? 'error' : 'warning';
  return {
    name: RULE_NAMES[kind],
    severity,
    message: need?.rule.message ?? '',
    conflict,
    assumption,
  };
}

function addMark(table: StepTable, producer: Step, mark: Mark): Mark {
  const [first, ...others] = producer.effects.events;
  producer.effects = {
    ...producer.effects,
    events: [{ ...first, marks: [...first.marks, mark] }, ...others],
  };
  table.usedMarks.add(mark);
  return mark;
}

function needNamed({ needs }: Step, name: string): Need | undefined {
  return needs.find(({ rule }) => rule.name === name);
}

/** False for most code, which has no DMA and drains LDS just ahead of each barrier. */
function mayHaveLdsHazards(table: StepTable): boolean {
  const awaited = new Set<Mark>();
  let counter: number | undefined;
  for (const step of table.withNeeds) {
    for (const { rule, marks } of step.needs) {
      if (rule.name === RULE_NAMES.dma) counter = step.effects.events.at(-1)?.kind.counter;
      if (rule.name === RULE_NAMES.dma || rule.name === RULE_NAMES.barrier)
        marks.forEach((mark) => awaited.add(mark));
    }
  }
  if (awaited.size === 0) return false;
  const { madeSteps, unmadeEffects, starts, facts } = table;
  const isAwaited = (mark: Mark): boolean => awaited.has(mark);
  const startsAwaited = ({ marks }: CounterEvent): boolean => marks.some(isAwaited);
  return table.func.blocks.some(({ index: block }) => {
    let isDrained = false;
    for (let index = starts[block]; index < starts[block + 1]; index++) {
      const step = madeSteps[index];
      if (step === undefined && unmadeEffects[index].isPlain) continue;
      const { wait, events } = table.effectsAt(index);
      if (counter !== undefined && wait?.[counter] === 0) isDrained = true;
      if (step && needNamed(step, RULE_NAMES.dma)) isDrained = false;
      else if (events.some(startsAwaited)) return true;
      const mayBeUnfinished = facts.isSource && counter !== undefined && !isDrained;
      if (mayBeUnfinished && step && needNamed(step, RULE_NAMES.barrier)) return true;
    }
    return false;
  });
}
