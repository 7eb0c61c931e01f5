import {
  isLlvmFunction,
  type Explanation,
  type ExplanationStep,
  type Func,
  type Location,
} from '@gpuc/ir';
import { originOf } from './origin.js';
import type { RankedSource } from './rank.js';
import type { Verdict } from './verdict.js';

/** Finds a value by its name, with or without the sigil, or else by its line. */
export function findVerdict(verdicts: readonly Verdict[], wanted: string): Verdict | undefined {
  const line = /^(line )?:?(\d+)$/.exec(wanted)?.[2];
  // `12` is always a line and `%12` a value: most files have both, in different functions.
  const matches = verdicts.filter((verdict) =>
    line === undefined
      ? [wanted, `%${wanted}`, `%"${wanted.replace(/^%/, '')}"`].includes(verdict.name)
      : verdict.instruction?.location.line === Number(line),
  );
  return matches.find(({ cause }) => cause !== undefined) ?? matches.at(0);
}

/** The chain from a source of divergence to the value. */
export function explainVerdict(func: Func, verdict: Verdict): Explanation {
  const heading = `${subjectOf(verdict)} is ${verdict.cause ? 'divergent' : 'uniform'}`;
  return { heading, steps: chainTo(func, verdict) };
}

/** For a value that is uniform in its loop: the chain to a use after it, where lanes differ. */
export function explainLateUse(func: Func, value: Verdict, use: Verdict): Explanation {
  const where = `its use on line ${locationOf(func, use).line}`;
  const heading = `${value.name} is uniform where it is defined, but not at ${where}`;
  return { heading, steps: chainTo(func, use) };
}

export function chainTo(func: Func, verdict: Verdict): ExplanationStep[] {
  const steps: ExplanationStep[] = [];
  for (let at: Verdict | undefined = verdict; at?.cause !== undefined; at = at.cause.from) {
    const message = `${subjectOf(at)} is divergent: ${at.cause.reason}`;
    steps.push(stepAt(func, at, at.cause.kind, message));
  }
  return steps.reverse();
}

export function explainSources(
  func: Func,
  ranked: readonly RankedSource[],
  total: number,
): Explanation | undefined {
  if (total === 0) return undefined;
  const steps = ranked.map(({ source, branches, addresses, values }) => {
    const reach = [
      plural(branches, 'branch', 'branches'),
      ...(addresses === undefined ? [] : [plural(addresses, 'address', 'addresses')]),
      plural(values, 'value', 'values'),
    ];
    const message = `${subjectOf(source)} (${reach.join(', ')}): ${source.cause?.reason ?? ''}`;
    return stepAt(func, source, 'source', message, { branches, addresses, values });
  });
  const sources = `${plural(total, 'source', 'sources')} of divergence`;
  const heading = ranked.length < total ? `${ranked.length} of ${sources}` : sources;
  return { heading: `${heading}, by what each makes divergent`, steps };
}

export function subjectOf({ name, instruction, isBranch }: Verdict): string {
  if (name !== '' || instruction === undefined) return name;
  return isBranch ? `the branch in ${instruction.block.name}` : `the ${instruction.opcode}`;
}

export function locationOf(func: Func, { name, instruction }: Verdict): Location {
  if (instruction !== undefined) return instruction.location;
  const argument = isLlvmFunction(func)
    ? func.arguments.find(({ ref }) => ref === name)
    : undefined;
  return (argument ?? func).location;
}

function stepAt(
  func: Func,
  verdict: Verdict,
  kind: string,
  message: string,
  data?: Readonly<Record<string, number | undefined>>,
): ExplanationStep {
  return {
    kind,
    message,
    location: locationOf(func, verdict),
    origin: verdict.instruction && originOf(verdict.instruction),
    data: { value: verdict.name, ...data },
  };
}

function plural(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`;
}
