import type { Diagnostic, Func, HazardRow, Hazards, Instruction, Location } from '@gpuc/ir';
import type { Breach } from './search.js';
import { levelOf, plural, type Context } from './setup.js';
import { Sweep } from './sweep.js';
import { cureOf, findingOf } from './wording.js';

interface Finding {
  readonly row: HazardRow;
  readonly diagnostic: Diagnostic;
  readonly repeats: Location[];
  readonly order: number;
}

/** Source that breaks a row for more causes than this was written without that row in mind. */
const MOST_FINDINGS_OF_ROW = 8;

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
      findings.push((finding = { row, diagnostic, repeats: [], order: order.get(second) ?? 0 }));
    } else if (!isSamePlace(location, finding.repeats.at(-1) ?? finding.diagnostic.location)) {
      finding.repeats.push(location);
    }
    for (const cause of causes) byCause.set(cause, finding);
  };
  // A pair that nothing is known about makes the check incomplete, which no warning's cure may hide.
  const tiers = [
    (row: HazardRow): boolean => levelOf(row, context) === 'error',
    (row: HazardRow): boolean => levelOf(row, context) === 'warning' && row.isUnknown,
    (row: HazardRow): boolean => levelOf(row, context) === 'warning' && !row.isUnknown,
  ];
  tiers.forEach((accepts, tier) =>
    sweep.settle(suspects, accepts, (breach) => add(breach, tier === 0 ? 'error' : 'warning')),
  );
  findings.sort((a, b) => a.order - b.order);
  // In machine code, like pairs are one finding already.
  return hazards.isDecoded ? findings.map(diagnosticOf) : foldedByRow(findings);
}

function diagnosticOf({ diagnostic, repeats }: Finding): Diagnostic {
  return withRepeats(diagnostic, repeats, 'the same cause shows');
}

function withRepeats(diagnostic: Diagnostic, repeats: Location[], what: string): Diagnostic {
  if (repeats.length === 0) return diagnostic;
  const others = repeats.length > 1 ? `, and in ${plural(repeats.length - 1, 'more place')}` : '';
  const note = { message: `${what} here${others}`, location: repeats[0] };
  return { ...diagnostic, notes: [...(diagnostic.notes ?? []), note], repeats };
}

function foldedByRow(findings: readonly Finding[]): Diagnostic[] {
  const byRow = new Map<HazardRow, Finding[]>();
  for (const finding of findings) {
    if (byRow.get(finding.row)?.push(finding) === undefined) byRow.set(finding.row, [finding]);
  }
  return findings.flatMap((finding) => {
    const all = byRow.get(finding.row) ?? [];
    if (all.length <= MOST_FINDINGS_OF_ROW) return diagnosticOf(finding);
    if (finding !== all[0]) return [];
    const places = all.flatMap(({ diagnostic, repeats }) =>
      [diagnostic.location ?? [], repeats].flat(),
    );
    const folded = all.map(({ diagnostic: { location, data }, repeats }) => ({
      location,
      data,
      repeats,
    }));
    const what = 'this function breaks the same rule throughout:';
    return { ...withRepeats(finding.diagnostic, places.slice(1), what), folded };
  });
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
