import type { Diagnostic, DiagnosticNote, WaitRule } from '@gpuc/ir';
import { noWait, showCounts } from '../analysis/counts.js';
import type { StepTable, Step } from '../analysis/step-table.js';
import { isLdsRule } from '../analysis/lds-needs.js';
import { isSilenced } from '../analysis/rules.js';
import type { Problem } from '../analysis/solve.js';
import type { Demand, DueFixup } from '../analysis/walker.js';
import { Causes, findingAt, type Finding } from './causes.js';
import { foldedAtLoopExits, type Reported } from './lds-folding.js';
import { dataOnLdsConflict, notesOnLdsConflict } from './lds-wording.js';
import { isOvershadowed, provedLdsOperations } from './proved-lds.js';
import type { Witness } from './witness.js';
import { describeHazard, locationOf, producerOf, registersOf } from './wording.js';

/** A path through more blocks shows only the branches that it takes, and at most so many of those. */
const PATH_LENGTH = 8;

/** One diagnostic for each cause: a wait that is missing, or one that is too loose. */
export function findingsOf(problem: Problem, demands: readonly Demand[]): Diagnostic[] {
  if (demands.length === 0) return [];
  const { table } = problem;
  const causes = new Causes(problem);
  const proved = provedLdsOperations(table, demands);
  const reports: (() => Reported)[] = [];
  for (const { step, hazards: all, fixups } of demands) {
    for (const rule of new Set(all.map((hazard) => hazard.rule))) {
      const hazards = all.filter((hazard) => hazard.rule === rule);
      // A silenced finding is only counted, and must not stand for others.
      const isHeard = !isSilenced(table.settings, rule, step);
      if (isHeard && hazards.every((hazard) => isOvershadowed(hazard, proved))) continue;
      const finding = isHeard ? causes.add(step, hazards) : findingAt(step, hazards);
      if (finding !== undefined)
        reports.push(() => ({ finding, diagnostic: hazardDiagnostic(table, finding) }));
    }
    for (const due of fixups) {
      const { rule } = due.fixup;
      const isSaid = all.some((hazard) => hazard.rule === rule);
      if (rule && !isSaid)
        reports.push(() => ({ diagnostic: fixupDiagnostic(table, step, rule, due) }));
    }
  }
  return foldedAtLoopExits(
    table,
    reports.map((report) => report()),
  );
}

function hazardDiagnostic(table: StepTable, finding: Finding): Diagnostic {
  const { step, hazard, hazards, witness, tightenTo, countForAll, later } = finding;
  const { counters } = table.facts;
  const { counter } = hazard.kind;
  const counts = noWait(counters);
  for (const { kind, count } of hazards)
    counts[kind.counter] = Math.min(counts[kind.counter], count);
  const needed = showCounts(counters, counts);
  const producer = producerOf(table, hazard.producer);
  const wait = witness?.lastWait?.step;
  const show = (count: number | undefined): string => `${counters[counter].name}(${count})`;
  const found = wait && show(wait.effects.wait?.[counter]);
  const neededForAll = later.length > 0 && countForAll !== undefined && show(countForAll);

  const notes: DiagnosticNote[] = [];
  if (spelling(step) !== '') notes.push({ message: `the instruction is${spelling(step)}` });
  const indexing = step.instruction && table.instructions.describe(step.instruction).indexing;
  if (indexing) notes.push({ message: indexing });
  if (producer)
    notes.push({
      message: `the ${hazard.kind.name} starts here${spelling(producer)}`,
      location: locationOf(table, producer),
    });
  if (isLdsRule(hazard.rule)) notes.push(...notesOnLdsConflict(hazard.rule));
  if (wait) {
    const message = `this waits for ${found}; ${show(tightenTo)} here would be enough`;
    notes.push({ message, location: locationOf(table, wait) });
  }
  if (later.length > 0) {
    const others = later.length === 1 ? '' : `, and ${later.length - 1} more after it`;
    const cure = neededForAll ? `; one ${neededForAll} ahead of the first serves them all` : '';
    const message = `the same cause makes this instruction come too early${others}${cure}`;
    notes.push({ message, location: locationOf(table, later[0]) });
  }
  const isFurtherUp = witness?.lastWait !== undefined && witness.lastWait.age < hazard.age;
  const summary = isFurtherUp
    ? `needs ${needed} here, or ${show(tightenTo)} where ${found} is`
    : `needs ${needed}${witness ? `, found ${found ?? 'no wait'}` : ''}`;
  return {
    severity: hazard.rule.severity === 'error' ? 'error' : 'warning',
    rule: hazard.rule.name,
    ...(hazard.rule.incomplete && { incomplete: true }),
    message: `${describeHazard(table, hazard, hazards)} (${summary})`,
    location: locationOf(table, step),
    notes,
    path: witness && pathOf(table, producer, witness, step),
    repeats: later.length > 0 ? later.map((each) => locationOf(table, each)) : undefined,
    data: {
      function: table.func.name,
      registers: registersOf(table, hazard, hazards) ?? null,
      operation: producer?.instruction?.text ?? null,
      found: found ?? null,
      needed,
      ...(neededForAll && { neededForAll }),
      ...(isLdsRule(hazard.rule) && dataOnLdsConflict(hazard.rule)),
    },
  };
}

/** The instruction's text, if its line has it as data words that a reader can't make out. */
function spelling({ instruction }: Step): string {
  if (instruction === undefined) return '';
  const { location, text } = instruction;
  const { sourceLine = '' } = location.macroStack?.at(-1)?.position ?? location;
  return sourceLine.trimStart().startsWith('.') ? ` '${text}'` : '';
}

function pathOf(
  table: StepTable,
  producer: Step | undefined,
  witness: Witness,
  step: Step,
): DiagnosticNote[] {
  const noteOf = (at: Step): DiagnosticNote => ({
    message: at.instruction?.text ?? 'the end of the block',
    location: locationOf(table, at),
  });
  const start = producer
    ? noteOf(producer)
    : { message: 'the caller', location: table.func.location };
  return [start, ...routeOf(table, producer?.block, witness.blocks), noteOf(step)];
}

function routeOf(
  { func }: StepTable,
  from: number | undefined,
  blocks: readonly number[],
): DiagnosticNote[] {
  const entering = (index: number): DiagnosticNote => {
    const { name, location } = func.blocks[index];
    return { message: `enters ${name}`, location };
  };
  if (blocks.length <= PATH_LENGTH) return blocks.map(entering);
  // Falling into the next block, or taking the only way out of one, is no choice to point out.
  const branches = blocks.filter((block, i) => {
    const before = i > 0 ? blocks[i - 1] : from;
    return before !== undefined && block !== before + 1 && func.graph.successors[before].length > 1;
  });
  const first = branches.slice(0, PATH_LENGTH / 2);
  const last = branches.slice(Math.max(first.length, branches.length - PATH_LENGTH / 2));
  const hidden = branches.length - first.length - last.length;
  return [
    ...first.map(entering),
    ...(hidden > 0 ? [{ message: `takes ${hidden} more branch${hidden === 1 ? '' : 'es'}` }] : []),
    ...last.map(entering),
    { message: `passes ${blocks.length} blocks in all` },
  ];
}

function fixupDiagnostic(table: StepTable, step: Step, rule: WaitRule, due: DueFixup): Diagnostic {
  const producer = producerOf(table, due.producer);
  const needed = due.fixup.code().join('; ');
  return {
    severity: rule.severity === 'error' ? 'error' : 'warning',
    rule: rule.name,
    message: `${rule.message} (needs '${needed}')`,
    location: locationOf(table, step),
    notes: producer && [{ message: 'because of this', location: locationOf(table, producer) }],
    data: {
      function: table.func.name,
      operation: producer?.instruction?.text ?? null,
      found: null,
      needed,
    },
  };
}
