import { repairOf, type Diagnostic, type TextEdit as Repair } from '@gpuc/ir';
import { CodeActionKind, TextEdit, type CodeAction, type Range } from 'vscode-languageserver/node';
import type { Buffers } from './buffers.js';
import type { Checked } from './check.js';
import { commentAction } from './comments.js';
import { editorDiagnostic, positionOf } from './diagnostics.js';
import { isIn, pointOf } from './ranges.js';

/** Each repair is a run over the whole file, and a selection may hold any number of findings. */
const MOST_FINDINGS = 8;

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
  const comments: CodeAction[] = [];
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
    const comment = commentAction(finding, checked, path, buffers);
    if (comment !== undefined) comments.push(action(comment.title, path, comment.edits));
  }
  return [...fixes, ...comments];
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
