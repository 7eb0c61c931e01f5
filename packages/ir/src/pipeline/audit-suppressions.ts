import type { Diagnostic } from '../diagnostic.js';
import type { Registry } from '../plugin/registry.js';
import type { SourceFile } from '../source/source-file.js';
import { didYouMean } from '../suggest.js';
import { ruleCatalog } from './rule-catalog.js';
import type { RuleFilter } from './rule-filter.js';
import {
  MARKER_WORD,
  suppressionsAt,
  suppressionsOnLine,
  type Suppression,
} from './suppression.js';

/**
 * Finds the `gpuc-ignore` comments that name no rule, or silence nothing, once the checks have run.
 * A comment in an included file may serve another includer, so it is only ever called misspelt.
 */
export async function auditSuppressions(
  source: SourceFile,
  findings: readonly Diagnostic[],
  filter: RuleFilter,
  registry: Registry,
): Promise<Diagnostic[]> {
  const elsewhere = findings
    .flatMap(({ location }) => suppressionsAt(location))
    .filter(({ position }) => position.file !== source.name);
  const idle = [...suppressionsIn(source), ...distinct(elsewhere)].filter(
    (comment) => !filter.isUsed(comment),
  );
  if (idle.length === 0) return [];
  const { rules, isComplete } = await ruleCatalog(registry, [
    ...new Set(idle.map(({ rule }) => rule)),
  ]);
  const reportsUnused = (filter.levelOf('unused-suppression') ?? 'off') !== 'off';
  return idle.flatMap(({ rule, position: location }): Diagnostic[] => {
    const hint = rules.has(rule) ? undefined : didYouMean(rule, rules.keys());
    if (hint !== undefined && (isComplete || hint !== '')) {
      const message = `there is no rule '${rule}'${hint}`;
      return [{ severity: 'warning', rule: 'unknown-rule', message, location }];
    }
    const isOff = (filter.levelOf(rule) ?? rules.get(rule)?.level) === 'off';
    if (!reportsUnused || isOff || location.file !== source.name) return [];
    const message = `there is no '${rule}' finding here to suppress`;
    return [{ severity: 'warning', rule: 'unused-suppression', message, location }];
  });
}

function suppressionsIn(source: SourceFile): Suppression[] {
  const found: Suppression[] = [];
  for (let at = source.text.indexOf(MARKER_WORD); at >= 0;) {
    const position = source.positionAt(at);
    for (const comment of suppressionsOnLine(position)) found.push(comment);
    const lineEnd = at - position.column + 1 + (position.sourceLine?.length ?? 0);
    at = source.text.indexOf(MARKER_WORD, Math.max(lineEnd, at + 1));
  }
  return found;
}

function distinct(comments: readonly Suppression[]): Iterable<Suppression> {
  const keyOf = ({ position: { file, line, column } }: Suppression): string =>
    `${file}:${line}:${column}`;
  return new Map(comments.map((comment) => [keyOf(comment), comment])).values();
}
