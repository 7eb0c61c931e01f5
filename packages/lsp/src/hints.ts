import type { InlayHint, Range } from 'vscode-languageserver/node';
import { annotationsIn, type LineAnnotations } from './annotations.js';
import type { Checked } from './check.js';
import { placeOf, rangeOf } from './ranges.js';

export async function hintsIn(
  checked: Checked,
  path: string,
  { start, end }: Range,
): Promise<InlayHint[]> {
  const lines = [...(await annotationsIn(checked, path)).values()];
  return lines
    .filter(({ position }) => position.line > start.line && position.line <= end.line + 1)
    .sort((a, b) => a.position.line - b.position.line)
    .flatMap(hintsAfter);
}

function hintsAfter({ position, annotations }: LineAnnotations): InlayHint[] {
  const byTag = new Map<string, string[]>();
  let isMacroUse = false;
  for (const { tag, hint, at } of annotations) {
    if (hint === undefined) continue;
    if (!byTag.has(tag)) byTag.set(tag, []);
    byTag.get(tag)?.push(hint);
    const { location } = at;
    isMacroUse = location.macroStack !== undefined && placeOf(location).line === position.line;
  }
  return [...byTag.values()].flatMap((hints) => {
    // A macro's use shows what holds after all of it. No one hint fits a line whose expansions differ.
    const label = hints[hints.length - 1];
    if (!isMacroUse && hints.some((hint) => hint !== label)) return [];
    return [{ position: rangeOf(position).end, label, paddingLeft: true }];
  });
}
