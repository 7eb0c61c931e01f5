import { NO_WAIT, type Diagnostic, type DiagnosticNote, type WaitRule } from '@gpuc/ir';
import { noWait, showCounts } from '../analysis/counts.js';
import type { Program, Step } from '../analysis/program.js';
import { sourcePolicy } from '../analysis/rules.js';

import type { Problem } from '../analysis/solve.js';
import type { Demand, DueFixup, Hazard } from '../analysis/walker.js';
import { Witnesses, type Witness } from './witness.js';
import { describeHazard, leadingHazard, locationOf, producerOf, registersOf } from './wording.js';

/** A longer path shows its two ends. */
const PATH_LENGTH = 12;

/** The hazards of one rule at one step, and the later ones that have the same cause. */
interface Finding {
  readonly step: Step;
  readonly hazard: Hazard;
  readonly hazards: readonly Hazard[];
  readonly witness: Witness | undefined;
  /** What the last wait on the path should ask for, to serve the later ones too. */
  tightenTo: number;
  readonly later: Step[];
}

/** One diagnostic for each cause: an operation that is not waited for, or a wait that is too loose. */
export function findingsOf(problem: Problem, demands: readonly Demand[]): Diagnostic[] {
  if (demands.length === 0) return [];
  const { program } = problem;
  const witnesses = new Witnesses(problem);
  const isHeard = sourcePolicy(true);
  const byCause = new Map<string, Finding>();
  const reports: (() => Diagnostic)[] = [];
  for (const { step, hazards: all, fixups } of demands) {
    for (const rule of new Set(all.map((hazard) => hazard.rule))) {
      const hazards = all.filter((hazard) => hazard.rule === rule);
      const hazard = leadingHazard(hazards);
      const witness = witnesses.find(hazard.producer, hazard.kind, step, hazard.age);
      const tightenTo = Math.min(witness?.lastWait?.age ?? NO_WAIT, hazard.count);
      const finding: Finding = { step, hazard, hazards, witness, tightenTo, later: [] };
      // A suppressed finding must not stand for others.
      const causes = isHeard(rule, step) ? causesOf(program, finding) : [];
      const same = causes.map((cause) => byCause.get(cause)).find(Boolean);
      for (const cause of causes) if (!byCause.has(cause)) byCause.set(cause, same ?? finding);
      if (same === undefined) reports.push(() => hazardDiagnostic(program, finding));
      else absorb(same, finding);
    }
    for (const due of fixups) {
      const { rule } = due.fixup;
      const isSaid = all.some((hazard) => hazard.rule === rule);
      if (rule && !isSaid) reports.push(() => fixupDiagnostic(program, step, rule, due));
    }
  }
  return reports.map((report) => report());
}

function causesOf(program: Program, { step, hazard, witness }: Finding): string[] {
  const { rule, producer, kind, collision } = hazard;
  const wait = witness?.lastWait?.step;
  const causes = [`operation ${producer}`];
  if (wait !== undefined) causes.push(`wait ${wait.index} ${kind.counter}`);
  // Each round of a repetition has steps of its own, but its author has one thing to mend.
  const lines = [step, wait ?? producerOf(program, producer)].map((at) => at && linesOf(at));
  if (program.facts.isSource) causes.push(`lines ${lines.join(' ')} ${kind.counter}`);
  // So has each call of a subroutine, where one wait would serve all of its callers.
  if (program.facts.isSource && collision === 'rule') causes.push(`at ${lines[0]} ${kind.counter}`);
  return causes.map((cause) => `${rule.name} ${cause}`);
}

/** The same for all rounds of a repetition, but not for two uses of a macro. */
function linesOf({ instruction, index }: Step): string {
  if (instruction === undefined) return String(index);
  const { location } = instruction;
  const positions = [location, ...(location.macroStack ?? []).map(({ position }) => position)];
  return positions.map(({ file, line }) => `${file}:${line}`).join();
}

function absorb(first: Finding, next: Finding): void {
  first.later.push(next.step);
  const isSameWait = first.witness?.lastWait?.step === next.witness?.lastWait?.step;
  if (isSameWait) first.tightenTo = Math.min(first.tightenTo, next.tightenTo);
}

function hazardDiagnostic(program: Program, finding: Finding): Diagnostic {
  const { step, hazard, hazards, witness, tightenTo, later } = finding;
  const { counters } = program.facts;
  const { counter } = hazard.kind;
  const counts = noWait(counters);
  for (const { kind, count } of hazards)
    counts[kind.counter] = Math.min(counts[kind.counter], count);
  const needed = showCounts(counters, counts);
  const producer = producerOf(program, hazard.producer);
  const wait = witness?.lastWait?.step;
  const show = (count: number | undefined): string => `${counters[counter].name}(${count})`;
  const found = wait && show(wait.effects.wait?.[counter]);

  const notes: DiagnosticNote[] = [];
  if (spelling(step) !== '') notes.push({ message: `the instruction is${spelling(step)}` });
  if (producer)
    notes.push({
      message: `the ${hazard.kind.name} starts here${spelling(producer)}`,
      location: locationOf(program, producer),
    });
  if (wait) {
    const message = `this waits for ${found}; ${show(tightenTo)} here would be enough`;
    notes.push({ message, location: locationOf(program, wait) });
  }
  if (later.length > 0) {
    const others = later.length === 1 ? '' : `, and ${later.length - 1} more after it`;
    const message = `the same cause makes this instruction come too early${others}`;
    notes.push({ message, location: locationOf(program, later[0]) });
  }
  const isFurtherUp = witness?.lastWait !== undefined && witness.lastWait.age < hazard.age;
  const summary = isFurtherUp
    ? `needs ${needed} here, or ${show(tightenTo)} where ${found} is`
    : `needs ${needed}, found ${found ?? 'no wait'}`;
  return {
    severity: hazard.rule.severity === 'error' ? 'error' : 'warning',
    rule: hazard.rule.name,
    message: `${describeHazard(program, hazard, hazards)} (${summary})`,
    location: locationOf(program, step),
    notes,
    path: witness && pathOf(program, producer, witness, step),
    data: {
      function: program.func.name,
      registers: registersOf(program, hazard, hazards) ?? null,
      operation: producer?.instruction?.text ?? null,
      found: found ?? null,
      needed,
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
  program: Program,
  producer: Step | undefined,
  witness: Witness,
  step: Step,
): DiagnosticNote[] {
  const noteOf = (at: Step): DiagnosticNote => ({
    message: at.instruction?.text ?? 'the end of the block',
    location: locationOf(program, at),
  });
  const entering = (index: number): DiagnosticNote => {
    const { name, location } = program.func.blocks[index];
    return { message: `enters ${name}`, location };
  };
  const { blocks } = witness;
  const middle =
    blocks.length <= PATH_LENGTH
      ? blocks.map(entering)
      : [
          ...blocks.slice(0, PATH_LENGTH / 2).map(entering),
          { message: `passes ${blocks.length - PATH_LENGTH} more blocks` },
          ...blocks.slice(-PATH_LENGTH / 2).map(entering),
        ];
  const start = producer
    ? noteOf(producer)
    : { message: 'the caller', location: program.func.location };
  return [start, ...middle, noteOf(step)];
}

function fixupDiagnostic(program: Program, step: Step, rule: WaitRule, due: DueFixup): Diagnostic {
  const producer = producerOf(program, due.producer);
  const needed = due.fixup.code().join('; ');
  return {
    severity: rule.severity === 'error' ? 'error' : 'warning',
    rule: rule.name,
    message: `${rule.message} (needs '${needed}')`,
    location: locationOf(program, step),
    notes: producer && [{ message: 'because of this', location: locationOf(program, producer) }],
    data: {
      function: program.func.name,
      operation: producer?.instruction?.text ?? null,
      found: null,
      needed,
    },
  };
}
