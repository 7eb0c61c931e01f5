// One row for each kernel.
import { aligned, cellText, clip, oneLine } from './layout.js';
import { figureAt, isKernel, type FunctionReport } from './report.js';
import type { TextStyle } from './text.js';

const LEAST_NAME = 16;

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
  const cells = aligned(
    [
      columns.map(([title]) => title),
      ...kernels.map(({ figures }) => columns.map(([, path]) => cellText(figureAt(figures, path)))),
    ],
    columns.flatMap(([title], at) => (title === 'chip' || title === 'limit' ? at : [])),
  );
  const room = Math.max(width - cells[0].length - 4, LEAST_NAME);
  const names = kernels.map(({ name, demangled, variant, figures }) => {
    const label = variant === undefined || variant === figures.chip ? '' : ` (${variant})`;
    return clip(oneLine((demangled ?? name) + label), room);
  });
  const rows = aligned(
    ['kernel', ...names].map((name, at) => [name, cells[at]]),
    [0, 1],
  );
  const note = columns.some(([title]) => title.endsWith('*')) ? '  * modelled cycles\n' : '';
  const table = rows.map((row) => `  ${row.trimEnd()}\n`).join('');
  return `${paint('bold', oneLine(kernels[0].location.file))}\n${table}${note}`;
}
