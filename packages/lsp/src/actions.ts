import { repairOf, type Diagnostic, type Position, type TextEdit as Repair } from '@gpuc/ir';
import { CodeActionKind, TextEdit, type CodeAction, type Range } from 'vscode-languageserver/node';
import type { Buffers } from './buffers.js';
import type { Checked } from './check.js';
import { editorDiagnostic, positionOf } from './diagnostics.js';
import { isIn, placeOf, pointOf } from './ranges.js';

/** Each repair is a run over the whole file, and a selection may hold any number of findings. */
const MOST_FINDINGS = 8;
const COMMENT = /gpuc-ignore\s*[:[]\s*(?=[\w-])/;

/** Editors ask again with every move of the cursor. */
const repairs = new WeakMap<Diagnostic, Promise<readonly Repair[] | undefined>>();

/** For each finding on the range's lines: its repair, and a comment that suppresses it. */
export async function actionsAt(
  checked: Checked,
  path: string,
  { start, end }: Range,
  buffers: Buffers,
): Promise<CodeAction[]> {
  const findings = checked.findings.filter((finding) => {
    const at = positionOf(finding, checked.path);
    return at.line > start.line && at.line <= end.line + 1 && isIn(path, at);
  });
  const fixes: CodeAction[] = [];
  const suppressions: CodeAction[] = [];
  for (const finding of findings.slice(0, MOST_FINDINGS)) {
    const action = (title: string, file: string, edits: TextEdit[]): CodeAction => ({
      title,
      kind: CodeActionKind.QuickFix,
      diagnostics: [editorDiagnostic(finding, checked.path, buffers)],
      edit: { changes: { [buffers.uriOf(file)]: edits } },
    });
    if (!repairs.has(finding)) repairs.set(finding, commonRepair(checked, finding));
    const repair = await repairs.get(finding);
    if (repair !== undefined) {
      const edits = repair.map(({ start, end, text }) =>
        TextEdit.replace({ start: pointOf(start), end: pointOf(end) }, text),
      );
      fixes.push({ ...action(titleOf(finding), checked.path, edits), isPreferred: true });
    }
    const comments = suppressionOf(finding, path);
    if (comments.length > 0)
      suppressions.push(action(`Suppress ${finding.rule} here`, path, comments));
  }
  return [...fixes, ...suppressions];
}

/** An edit that suits one chip or set of symbols may break another, so all must ask for it. */
async function commonRepair(
  { requests, failure }: Checked,
  finding: Diagnostic,
): Promise<readonly Repair[] | undefined> {
  if (failure !== undefined || finding.incomplete) return undefined;
  let common: Repair[] | undefined;
  for (const request of requests) {
    const repair = await repairOf(request, finding);
    if (!repair || (common && JSON.stringify(common) !== JSON.stringify(repair))) return undefined;
    common = repair;
  }
  return common;
}

function titleOf({ rule, data }: Diagnostic): string {
  const needed = data?.neededForAll ?? data?.needed;
  return typeof needed === 'string' ? `Fix ${rule} (needs ${needed})` : `Fix ${rule}`;
}

/** The finding's repeats get a comment too, or the first of them would take its place. */
function suppressionOf({ rule, location, repeats = [] }: Diagnostic, path: string): TextEdit[] {
  const places = [location ?? [], repeats].flat().map(placeOf);
  const lines = new Map(places.filter((at) => isIn(path, at)).map((at) => [at.line, at]));
  return [...lines.values()].flatMap((at) => commentOn(at, rule) ?? []);
}

function commentOn({ line, sourceLine }: Position, rule: string): TextEdit | undefined {
  if (sourceLine === undefined) return undefined;
  const insert = (character: number, text: string): TextEdit =>
    TextEdit.insert({ line: line - 1, character }, text);
  const written = COMMENT.exec(sourceLine);
  if (written !== null) return insert(written.index + written[0].length, `${rule}, `);
  return insert(sourceLine.trimEnd().length, ` ; gpuc-ignore: ${rule}`);
}
