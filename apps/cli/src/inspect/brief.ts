// One row for each kernel.
import { aligned, cellText, fitted, oneLine } from './layout.js';
import { figureAt, isKernel, type FunctionReport } from './report.js';
import type { TextStyle } from './text.js';

const NAME_TITLE = 'kernel';
/** The spaces on both sides of a name. */
const GAPS = 4;
/** The columns that a narrow terminal does without. */
const SPARE = ['SGPRs', 'live', 'scratch', 'limit', 'AGPRs'];

/** Each column's heading, and its figure. */
const COLUMNS = [
  ['chip', 'chip'],
  ['waves', 'occupancy'],
  ['limit', 'limitedBy'],
  ['VGPRs', 'vgprs.used'],
  ['live', 'vgprs.peak'],
  ['AGPRs', 'agprs.used'],
  ['SGPRs', 'sgprs.used'],
  ['LDS', 'ldsBytes'],
  ['scratch', 'scratchBytes'],
  ['spills', 'spills.vgprs'],
  ['stalls*', 'stallCycles'],
];

/** The kernels of one file. A column in which none of them has anything is left out. */
export function briefText(reports: readonly FunctionReport[], { width, paint }: TextStyle): string {
  const kernels = reports.filter(isKernel);
  if (kernels.length === 0) return '';
  const columns = COLUMNS.filter(([, path]) =>
    kernels.some(({ figures }) => figureAt(figures, path)),
  );
  const draw = (omitted: readonly string[]): string[] => {
    const kept = columns.filter(([title]) => !omitted.includes(title));
    return aligned(
      [
        kept.map(([title]) => title),
        ...kernels.map(({ figures }) => kept.map(([, path]) => cellText(figureAt(figures, path)))),
      ],
      kept.flatMap(([title], at) => (title === 'chip' || title === 'limit' ? at : [])),
    );
  };
  const cells = fitted(draw, SPARE, width - NAME_TITLE.length - GAPS);
  const room = Math.max(width - cells[0].length - GAPS, NAME_TITLE.length);
  const names = kernels.map(({ name, demangled, variant, figures }) => {
    const label = variant === undefined || variant === figures.chip ? '' : ` (${variant})`;
    return oneLine((demangled ?? name) + label);
  });
  // Long names tend to differ only near their ends, so one that does not fit gets a line of its own.
  const rows = aligned(
    [NAME_TITLE, ...names].map((name, at) => [name.length > room ? '' : name, cells[at]]),
    [0, 1],
  ).flatMap((row, at) => (at > 0 && names[at - 1].length > room ? [names[at - 1], row] : row));
  const note = columns.some(([title]) => title.endsWith('*')) ? '  * modelled cycles\n' : '';
  const table = rows.map((row) => `  ${row.trimEnd()}\n`).join('');
  return `${paint('bold', oneLine(kernels[0].location.file))}\n${table}${note}`;
}
