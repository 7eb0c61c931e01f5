import type { Diagnostic, Func, Hazards, Instruction, Location } from '@gpuc/ir';
import type { Breach } from './search.js';
import { levelOf, type Context } from './setup.js';
import { Sweep } from './sweep.js';
import { cureOf, findingOf } from './wording.js';

interface Finding {
  readonly diagnostic: Diagnostic;
  readonly repeats: Location[];
  readonly order: number;
}

/**
 * One finding for each cause. After a breach the search goes on as if its cure were there, so a
 * result that four instructions read too soon is reported once. Errors are settled first, so that
 * the cure of a warning, which may never be made, hides none.
 */
export function findingsIn(func: Func, hazards: Hazards, context: Context): Diagnostic[] {
  const sweep = new Sweep(func, hazards, (row) => levelOf(row, context) !== 'off');
  const suspects = sweep.suspects();
  const order = new Map(suspects.map((at, index) => [at, index]));
  const findings: Finding[] = [];
  const byCause = new Map<string, Finding>();
  const { added } = sweep.search;

  const add = (breach: Breach, severity: 'error' | 'warning'): void => {
    const { row, second } = breach;
    const { location } = second;
    if (context.isSilenced?.(row.rule, location))
      return context.report(findingOf(breach, hazards, severity));
    added.set(second, [...(added.get(second) ?? []), ...(cureOf(breach, hazards)?.steps ?? [])]);
    const causes = causesOf(breach, hazards);
    let finding = causes.map((cause) => byCause.get(cause)).find(Boolean);
    if (finding === undefined) {
      const diagnostic = findingOf(breach, hazards, severity);
      findings.push((finding = { diagnostic, repeats: [], order: order.get(second) ?? 0 }));
    } else if (!isSamePlace(location, finding.repeats.at(-1) ?? finding.diagnostic.location)) {
      finding.repeats.push(location);
    }
    for (const cause of causes) byCause.set(cause, finding);
  };
  // A pair that nothing is known about makes the check incomplete, which no warning's cure may hide.
  const tiers = [
    ({ row }: Breach): boolean => levelOf(row, context) === 'error',
    ({ row }: Breach): boolean => levelOf(row, context) === 'warning' && row.isUnknown,
    ({ row }: Breach): boolean => levelOf(row, context) === 'warning' && !row.isUnknown,
  ];
  tiers.forEach((accepts, tier) =>
    sweep.settle(suspects, accepts, (breach) => add(breach, tier === 0 ? 'error' : 'warning')),
  );
  return findings
    .sort((a, b) => a.order - b.order)
    .map(({ diagnostic, repeats }) =>
      repeats.length > 0 ? { ...diagnostic, repeats } : diagnostic,
    );
}

/** Breaches have one cause if they have one first end, or come from the same two lines of a macro. */
function causesOf({ row, first, second, missing }: Breach, { isDecoded }: Hazards): string[] {
  const origin = (at: Instruction | undefined): string => {
    if (at === undefined) return '';
    if (isDecoded) return at.opcode;
    const { location } = at;
    const { file, line, column } = location.macroStack?.at(-1)?.position ?? location;
    return `${file}:${line}:${column}`;
  };
  const lines = `${row.rule} ${row.name} ${origin(first)} ${origin(second)} ${isDecoded ? missing : ''}`;
  return first?.block.function === second.block.function
    ? [lines, `${row.rule} ${first.id}`]
    : [lines];
}

function isSamePlace(a: Location, b: Location | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
