import type { Diagnostic } from '../diagnostic.js';

const MARKER = /gpuc-ignore\s*[:[]\s*([\w-]+(?:\s*,\s*[\w-]+)*)/g;

/**
 * Whether a `gpuc-ignore: RULE` comment silences a finding. It may stand on the reported line or,
 * for an instruction in a macro, on any line of the macro stack.
 */
export function isSuppressed({ rule, location }: Diagnostic): boolean {
  if (location === undefined) return false;
  const positions = [location, ...(location.macroStack ?? []).map((frame) => frame.position)];
  return positions.some(({ sourceLine = '' }) =>
    [...sourceLine.matchAll(MARKER)].some(([, rules]) => rules.split(/\s*,\s*/).includes(rule)),
  );
}
