import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { costShare } from '../model/columns.js';
import { selecting } from '../model/state.js';
import type { View } from '../model/view.js';

/** The drawing's own units. It is stretched to the pane's height. */
const [WIDTH, HEIGHT] = [48, 300];
const LEVEL_WIDTH = 26;
const COST_WIDTH = 14;

/**
 * The whole function in one strip: pressure, then costs, then findings, changes and matches. The
 * lists and the search lead to the same rows, so it is hidden from the keyboard and screen readers.
 */
export function Overview(view: View): JSX.Element {
  const { scene, outline, hits, target, navigate } = view;
  const shapes = useMemo(() => shapesOf(view), [scene, outline, hits]);
  const size = outline.rows.length;

  function onClick({ clientY, currentTarget }: MouseEvent): void {
    const { top, height } = (currentTarget as Element).getBoundingClientRect();
    const place = Math.min(size - 1, Math.floor(((clientY - top) / height) * size));
    navigate(selecting(scene.rows[outline.rows[Math.max(0, place)]].id));
  }

  return (
    <svg
      id="overview"
      aria-hidden="true"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      onClick={onClick}
    >
      <title>The whole function: register pressure, costs and findings</title>
      {Object.entries(shapes).map(([name, path]) => (
        <path class={name} d={path} />
      ))}
      {target !== undefined && (
        <path class="here" d={`M0 ${(HEIGHT * (outline.places[target] + 0.5)) / size}h${WIDTH}`} />
      )}
    </svg>
  );
}

function shapesOf({ scene, outline, columns, hits }: View): Record<string, string> {
  const bands = Math.min(HEIGHT, outline.rows.length);
  const thickness = HEIGHT / bands;
  /** One bar for each band of rows, as long as the band's highest share. */
  const bars = (left: number, width: number, shareOf: (row: number) => number): string => {
    const shares = new Float64Array(bands);
    outline.rows.forEach((row, place) => {
      const band = Math.floor((place * bands) / outline.rows.length);
      const isOpenFold = scene.rows[row].kind === 'fold' && outline.isOpen(row);
      if (!isOpenFold) shares[band] = Math.max(shares[band], Math.min(1, shareOf(row)));
    });
    const bar = (share: number, band: number): string =>
      share > 0
        ? `M${left} ${band * thickness}h${Math.max(1, share * width)}v${thickness}H${left}z`
        : '';
    return Array.from(shares, bar).join('');
  };
  const ticks = (isMarked: (row: number) => boolean | undefined): string =>
    bars(LEVEL_WIDTH + COST_WIDTH + 2, WIDTH - LEVEL_WIDTH - COST_WIDTH - 2, (row) =>
      isMarked(row) ? 1 : 0,
    );
  const level = columns.find(({ isCost }) => !isCost);
  const costs = columns.filter(({ isCost }) => isCost);
  let lastLevel = 0;
  return {
    level: level
      ? bars(0, LEVEL_WIDTH, (row) => (lastLevel = level.values[row] ?? lastLevel) / level.peak)
      : '',
    cost: bars(LEVEL_WIDTH + 1, COST_WIDTH, (row) =>
      Math.max(0, ...costs.map((column) => costShare(column, row, scene.rows[row].id))),
    ),
    edit: ticks((row) => scene.marksOfRow(row).isEdited),
    warning: ticks((row) => scene.marksOfRow(row).severity === 'warning'),
    error: ticks((row) => scene.marksOfRow(row).severity === 'error'),
    hit: bars(0, 6, (row) => (hits.marked.has(row) ? 1 : 0)),
  };
}
