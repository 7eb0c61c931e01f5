// Edits to `gpuc-ignore` comments.
import type { Diagnostic, Position } from '@gpuc/ir';
import { Range, TextEdit } from 'vscode-languageserver/node';
import type { Buffers } from './buffers.js';
import type { Checked } from './check.js';
import { isIn, placeOf, pointOf } from './ranges.js';

const MARKER = /gpuc-ignore\s*[:[]\s*(?=[\w-])/;
/** The findings about a comment itself, which one more name in it would only hide. */
const COMMENT_RULES = ['unknown-rule', 'unused-suppression'];

export interface CommentAction {
  readonly title: string;
  readonly edits: TextEdit[];
}

/** Suppresses a finding, or mends the comment that it is about. */
export function commentAction(
  finding: Diagnostic,
  { module }: Checked,
  path: string,
  buffers: Buffers,
): CommentAction | undefined {
  const { rule, location, repeats = [] } = finding;
  // The finding's repeats get a comment too, or the first of them would take its place.
  const all = [location ?? [], repeats].flat().map(placeOf);
  const lines = new Map(all.filter((at) => isIn(path, at)).map((at) => [at.line, at]));
  const places = [...lines.values()];
  // The C preprocessor reads a header from disk, and its buffer may differ.
  const isCurrent = ({ line, sourceLine }: Position): boolean =>
    line > 0 && buffers.lineAt(path, line) === sourceLine;
  if (places.length === 0 || !places.every(isCurrent)) return undefined;
  if (COMMENT_RULES.includes(rule)) return correctionOf(finding, places[0]);
  const edits = places.map((at) => commentOn(at, rule, module?.source.isDerived === true));
  return { title: `Suppress ${rule} here`, edits };
}

function commentOn(
  { line, sourceLine = '' }: Position,
  rule: string,
  isPreprocessed: boolean,
): TextEdit {
  const insert = (character: number, text: string): TextEdit =>
    TextEdit.insert({ line: line - 1, character }, text);
  const written = MARKER.exec(sourceLine);
  if (written !== null) return insert(written.index + written[0].length, `${rule}, `);
  const { length } = sourceLine.trimEnd();
  if (!isPreprocessed) return insert(length, ` ; gpuc-ignore: ${rule}`);
  // To the preprocessor `;` starts no comment, and would end up in a macro's argument.
  if (sourceLine[length - 1] === '\\') return insert(length - 1, `/* gpuc-ignore: ${rule} */ `);
  return insert(length, ` // gpuc-ignore: ${rule}`);
}

/** `at` is a name in the comment. */
function correctionOf({ message }: Diagnostic, at: Position): CommentAction | undefined {
  const { line, character } = pointOf(at);
  const { sourceLine = '' } = at;
  const name = /^[\w-]*/.exec(sourceLine.slice(character))?.[0] ?? '';
  const [before, after] = [
    sourceLine.slice(0, character),
    sourceLine.slice(character + name.length),
  ];
  const replace = (title: string, left: number, right: number, text: string): CommentAction => {
    const range = Range.create(line, character - left, line, character + name.length + right);
    return { title, edits: [TextEdit.replace(range, text)] };
  };
  const meant = /did you mean '([\w-]+)'/.exec(message)?.[1];
  if (meant !== undefined) return replace(`Change to ${meant}`, 0, 0, meant);

  const title = `Remove ${name} from the comment`;
  const next = /^\s*,\s*(?=[\w-])/.exec(after);
  if (next !== null) return replace(title, 0, next[0].length, '');
  const previous = /,\s*$/.exec(before);
  if (previous !== null) return replace(title, previous[0].length, 0, '');
  const closer = /^\s*\]/.exec(after)?.[0] ?? '';
  const isLast = after.slice(closer.length).trim() === '';
  const opener = isLast ? /\s*(?:(?:;|\/\/)\s*)?gpuc-ignore\s*[:[]\s*$/ : /gpuc-ignore\s*[:[]\s*$/;
  const start = opener.exec(before);
  return start === null ? undefined : replace(title, start[0].length, closer.length, '');
}
