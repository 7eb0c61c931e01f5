// What a new version of a function takes over from the one before it.
import { REMARK, type Finding, type PastFinding, type RowId } from '../data.js';
import type { Version } from './version.js';

/**
 * Call once `after` has heard again from the passes of the stages in `repeated`. What other passes
 * said stays, marked as older than the edit, unless the edit touched its line.
 */
export function inheritAcrossEdit(
  before: Version,
  after: Version,
  repeated: ReadonlySet<number>,
): void {
  const touched = new Set<RowId | undefined>(
    after.rows.filter(({ edit }) => edit?.stage === after.stage).map(({ id }) => id),
  );
  const isKept = ({ stage, at }: { stage: number; at?: RowId }): boolean =>
    !repeated.has(stage) && !touched.has(at);
  for (const note of before.notes.filter(isKept))
    after.notes.push(note.tag === REMARK ? note : { ...note, predatesEdit: true });
  for (const finding of before.findings.filter(isKept))
    after.findings.push({ ...finding, predatesEdit: true });

  const placesOf = ({ rule, at, repeats }: Finding): string[] =>
    [at, ...repeats].map((id) => `${rule} ${id}`);
  const current = new Set(after.findings.flatMap(placesOf));
  const isGone = (finding: Finding): boolean => !current.has(placesOf(finding)[0]);
  after.pastFindings = [
    ...before.pastFindings,
    ...endedAt(after.stage, before.findings, repeated),
  ].filter(({ finding }) => isGone(finding));
}

/** Lowered code has other lines, so earlier findings can only be pointed back to. */
export function inheritAcrossLowering(before: Version, after: Version): void {
  after.pastFindings = [
    ...before.pastFindings,
    ...endedAt(after.stage, before.findings, new Set()),
  ];
}

function endedAt(
  until: number,
  findings: readonly Finding[],
  repeated: ReadonlySet<number>,
): PastFinding[] {
  return findings.map((finding) => ({ finding, until, isMended: repeated.has(finding.stage) }));
}
