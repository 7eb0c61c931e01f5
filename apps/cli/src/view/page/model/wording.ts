import type { ShownLoop } from './loops.js';

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`;
}

/** A figure in at most four characters. */
export function compact(value: number): string {
  if (value >= 1e6) return `${Math.round(value / 1e6)}M`;
  return value >= 1e4 ? `${Math.round(value / 1e3)}k` : String(Number(value.toFixed(1)));
}

export function loopCosts({ figures }: ShownLoop): string {
  const { cycles, share, matrixShare } = figures ?? {};
  return [
    cycles === undefined ? '' : `${cycles} modelled cycles a trip`,
    share === undefined ? '' : `${percent(share)} of the slowest path`,
    matrixShare ? `matrix unit ${percent(matrixShare)}` : '',
  ]
    .filter(Boolean)
    .join(', ');
}

/** A `class` attribute from the names that apply. */
export function classes(...names: readonly (string | false | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}
