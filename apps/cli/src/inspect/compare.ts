// What has changed between the kernels of two builds.
import { didYouMean, type Diagnostic, type Figures, type JsonValue } from '@gpuc/ir';
import { usageError } from '../failure.js';
import { counted } from '../output/text.js';
import { aligned, headingOf, oneLine } from './layout.js';
import type { FunctionReport, Identity } from './report.js';
import type { TextStyle } from './text.js';

type Value = number | string;

/** A kernel with those of its figures that can be compared, by their paths. */
export interface Compared extends Identity {
  readonly figures: Figures;
  readonly values: ReadonlyMap<string, Value>;
}

export interface Change {
  readonly figure: string;
  readonly old: Value | undefined;
  readonly new: Value | undefined;
}

interface Pair {
  readonly old: Compared;
  readonly kernel: Compared;
  readonly changes: readonly Change[];
}

export interface Comparison {
  readonly pairs: readonly Pair[];
  readonly added: readonly Compared[];
  readonly removed: readonly Compared[];
}

/** These move with any edit, or follow from the others. */
const NOT_COMPARED = new Set(['peakLocation', 'nextStep', 'limits', 'share', 'waitShare', 'mix']);
/** Of every other figure, less is better. */
const MORE_IS_BETTER = /^occupancy$|\.matrixShare$/;

export function comparedOf(
  report: Pick<FunctionReport, keyof Identity | 'figures' | 'loops'>,
): Compared {
  const { name, demangled, member, target, variant, location, figures, loops } = report;
  const values = new Map<string, Value>();
  const add = (value: JsonValue | undefined, path: string): void => {
    if (typeof value === 'number' || typeof value === 'string') values.set(path, value);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return;
    for (const [key, inner] of Object.entries(value))
      if (!NOT_COMPARED.has(key)) add(inner, path === '' ? key : `${path}.${key}`);
  };
  add(figures, '');
  loops.forEach((loop, at) => add(loop.figures, `loops.${at}`));
  values.set('loops', loops.length);
  const kept = { chip: figures.chip };
  return { name, demangled, member, target, variant, location, figures: kept, values };
}

/** How many names from a path's end are tried, since two builds have different roots. */
const PATH_ENDS = [4, 3, 2, 1];

/** From the strictest to the loosest: a kernel may have moved to another file, or another chip. */
const KEYS: readonly ((kernel: Compared) => unknown[])[] = [
  ...PATH_ENDS.map((names) => ({ figures, target, variant, member, location }: Compared) => [
    figures.chip,
    target,
    variant,
    member,
    location.file.split(/[\\/]/).slice(-names),
  ]),
  ({ figures, target, variant }) => [figures.chip, target, variant],
  ({ figures }) => [figures.chip],
  () => [],
];

export function compare(olds: readonly Compared[], news: readonly Compared[]): Comparison {
  const partners = new Map<Compared, Compared>();
  const unmatched = new Set(olds);
  for (const partsOf of KEYS) {
    const keyOf = (kernel: Compared): string => JSON.stringify([kernel.name, ...partsOf(kernel)]);
    const waiting = new Map<string, Compared[]>();
    for (const old of [...unmatched].reverse()) {
      const key = keyOf(old);
      if (waiting.get(key)?.push(old) === undefined) waiting.set(key, [old]);
    }
    for (const kernel of news) {
      const old = partners.has(kernel) ? undefined : waiting.get(keyOf(kernel))?.pop();
      if (old === undefined) continue;
      partners.set(kernel, old);
      unmatched.delete(old);
    }
  }
  return {
    pairs: news.flatMap((kernel) => {
      const old = partners.get(kernel);
      return old === undefined ? [] : { old, kernel, changes: changesOf(old, kernel) };
    }),
    added: news.filter((kernel) => !partners.has(kernel)),
    removed: [...unmatched],
  };
}

/** Loops are told apart only by their order. */
function isComparable(figure: string, old: Compared, kernel: Compared): boolean {
  return !figure.startsWith('loops.') || old.values.get('loops') === kernel.values.get('loops');
}

function changesOf(old: Compared, kernel: Compared): Change[] {
  const [olds, news] = [old.values, kernel.values];
  return [...new Set([...news.keys(), ...olds.keys()])]
    .filter((figure) => isComparable(figure, old, kernel))
    .map((figure) => ({ figure, old: olds.get(figure), new: news.get(figure) }))
    .filter((change) => change.old !== change.new);
}

function isWorse({ figure, old, new: now }: Change): boolean {
  if (typeof old !== 'number' || typeof now !== 'number') return false;
  return MORE_IS_BETTER.test(figure) ? now < old : now > old;
}

/** An error for each of the guarded figures that has got worse, and a warning where one can't be told. */
export function regressions({ pairs }: Comparison, guarded: readonly string[]): Diagnostic[] {
  if (guarded.length === 0) return [];
  const unsure = { severity: 'warning', rule: 'regression', incomplete: true } as const;
  if (pairs.length === 0)
    return [{ ...unsure, message: 'the two builds have no kernel in common' }];
  const misspelt = unknownFigures(pairs, guarded);
  if (misspelt.length > 0) return misspelt;
  return pairs.flatMap(({ old, kernel }) =>
    [...new Set(guarded)].flatMap((figure): Diagnostic[] => {
      const change = { figure, old: old.values.get(figure), new: kernel.values.get(figure) };
      if (change.old === undefined && change.new === undefined) return [];
      const { file, line, column } = kernel.location;
      const at = { location: { file, line, column }, function: kernel.name };
      const chip = typeof kernel.figures.chip === 'string' ? ` on ${kernel.figures.chip}` : '';
      const subject = `${figure} of '${kernel.demangled ?? kernel.name}'${chip}`;
      if (!isComparable(figure, old, kernel))
        return [
          {
            ...unsure,
            ...at,
            message: `${subject} can't be compared: the number of loops has changed`,
          },
        ];
      if (change.old === undefined || change.new === undefined)
        return [{ ...unsure, ...at, message: `${subject} is known in only one of the builds` }];
      const message = `${subject} has gone from ${change.old} to ${change.new}`;
      return isWorse(change) ? [{ severity: 'error', rule: 'regression', message, ...at }] : [];
    }),
  );
}

/** A misspelt figure would let every build pass. */
function unknownFigures(pairs: Comparison['pairs'], guarded: readonly string[]): Diagnostic[] {
  const known = new Set<string>();
  for (const { values } of pairs.flatMap(({ old, kernel }) => [old, kernel]))
    for (const [figure, value] of values) if (typeof value === 'number') known.add(figure);
  return guarded
    .filter((figure) => !known.has(figure))
    .map(
      (figure) => `--fail-on: no kernel has a number '${figure}'${didYouMean(figure, [...known])}`,
    )
    .map((message) => usageError(message).diagnostic);
}

export function comparisonText(
  { pairs, added, removed }: Comparison,
  { paint }: TextStyle,
): string {
  const changed = pairs.filter(({ changes }) => changes.length > 0);
  const blocks = changed.map(({ kernel, changes }) => {
    const rows = changes.map(({ figure, old = '-', new: now = '-' }) => {
      const isModelled = /cycles|share|saves/i.test(figure);
      return [
        oneLine(figure),
        oneLine(String(old)),
        '->',
        oneLine(String(now)),
        isModelled ? 'modelled' : '',
      ];
    });
    const lines = aligned(rows, [0, 4]).map((row, at) =>
      isWorse(changes[at]) ? paint('red', row.trimEnd()) : row.trimEnd(),
    );
    return `${paint('bold', headingOf(kernel))}\n${lines.map((line) => `  ${line}\n`).join('')}\n`;
  });
  const listed = (verb: string, kernels: readonly Compared[]): string[] =>
    kernels.map((kernel) => `${verb}: ${headingOf(kernel)}\n`);
  const total = `compared ${counted(pairs.length, 'kernel')}: ${changed.length} changed; ${added.length} added, ${removed.length} removed\n`;
  return [...blocks, ...listed('added', added), ...listed('removed', removed), total].join('');
}

export function comparisonJson({ pairs, added, removed }: Comparison): object {
  const named = ({ name, figures, member, variant, location }: Compared): object => ({
    name,
    chip: figures.chip,
    member,
    variant,
    location,
  });
  return {
    compared: pairs.length,
    changed: pairs.flatMap(({ kernel, changes }) =>
      changes.length > 0 ? { ...named(kernel), changes } : [],
    ),
    added: added.map(named),
    removed: removed.map(named),
  };
}
