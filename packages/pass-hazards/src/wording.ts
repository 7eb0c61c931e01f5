import type { Diagnostic, DiagnosticNote, HazardCure, Hazards } from '@gpuc/ir';
import type { Breach } from './search.js';
import { plural } from './setup.js';

export function cureOf(
  { row, second, subject, missing }: Breach,
  hazards: Hazards,
): HazardCure | undefined {
  return row.cure(hazards.stepOf(second), subject, missing);
}

function wordingOf(breach: Breach, hazards: Hazards): ReturnType<Breach['row']['describe']> {
  return breach.row.describe(breach.firstStep, hazards.stepOf(breach.second), breach.subject);
}

export function messageOf(breach: Breach, hazards: Hazards): string {
  const { message, distance } = wordingOf(breach, hazards);
  if (distance === undefined) return message;
  const { needed, unit } = distance;
  return `${message} (needs ${plural(needed, unit)} between, found ${needed - breach.missing})`;
}

/** `'v_nop' 3 times`, `'s_nop 15' and 's_nop 1'`. */
export function spell({ code }: HazardCure): string {
  const isRepeated = code.length > 1 && new Set(code).size === 1;
  return isRepeated
    ? `'${code[0]}' ${code.length} times`
    : code.map((line) => `'${line}'`).join(' and ');
}

/** The first end, each jump on the way, and the second end. */
function pathOf({ first, second, leg }: Breach): DiagnosticNote[] {
  const jumps: DiagnosticNote[] = [];
  let isBehindFirst = first === undefined;
  for (let part = leg; part !== undefined; part = part.next) {
    const { block, last } = part;
    const next = part.next?.block ?? second.block;
    isBehindFirst ||= block === first?.block;
    const fallsThrough = next.function === block.function && next.index === block.index + 1;
    if (!isBehindFirst || last === undefined || fallsThrough) continue;
    const name = next.function === block.function ? next.name : next.function.name;
    jumps.push({ message: `control goes to ${name}`, location: last.location });
  }
  return [
    ...(first ? [{ message: 'the first instruction runs', location: first.location }] : []),
    ...jumps,
    { message: 'the second comes too soon', location: second.location },
  ];
}

export function findingOf(
  breach: Breach,
  hazards: Hazards,
  severity: 'error' | 'warning',
): Diagnostic {
  const { row, first, second, missing } = breach;
  const { distance, advice } = wordingOf(breach, hazards);
  const cure = cureOf(breach, hazards);
  const path = pathOf(breach);
  const remedy = cure ? `put ${spell(cure)} before it` : advice;
  return {
    severity,
    rule: row.rule,
    message: messageOf(breach, hazards),
    location: second.location,
    notes: [
      ...(first
        ? [{ message: 'the first instruction of the pair', location: first.location }]
        : []),
      ...path
        .slice(first ? 1 : 0, -1)
        .map((jump) => ({ ...jump, message: `on the way, ${jump.message}` })),
      { message: `${remedy ? `${remedy}; ` : ''}this rule rests on ${row.source}` },
    ],
    path,
    data: {
      ...(first && { operation: first.text }),
      ...(distance && {
        found: distance.needed - missing,
        needed: distance.needed,
        unit: distance.unit,
      }),
      ...(cure && { cure: cure.code }),
      source: row.source,
    },
    ...(row.isUnknown && { incomplete: true }),
  };
}
