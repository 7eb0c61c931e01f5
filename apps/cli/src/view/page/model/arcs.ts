// Lays out the graph. Blocks stand in one column, in the order of the code, so that a label has the
// same size in a function of any size. An edge to the next block is a straight arrow, and the rest
// are arcs: forward ones on the right, backward ones on the left.
import type { BlockListing } from '../../data.js';

/** An arc over more blocks than this is far. Hundreds of those side by side would be a wall. */
const LONGEST_NEAR = 24;
/** Arcs past this many share the outermost lane. */
const MAX_LANES = 24;

export interface Arc {
  readonly from: number;
  readonly to: number;
  /** 0 is next to the blocks. */
  readonly lane: number;
  /** A far arc has the outermost lane, and shows only its ends unless one of them is selected. */
  readonly isFar: boolean;
}

export interface Side {
  readonly arcs: readonly Arc[];
  readonly lanes: number;
}

export function layOutArcs(blocks: readonly BlockListing[]): { forward: Side; backward: Side } {
  const edges = blocks.flatMap(({ successors }, from) => successors.map((to) => ({ from, to })));
  return {
    forward: assignLanes(
      edges.filter(({ from, to }) => to > from + 1),
      blocks.length,
    ),
    backward: assignLanes(
      edges.filter(({ from, to }) => to <= from),
      blocks.length,
    ),
  };
}

export function isFar(from: number, to: number): boolean {
  return Math.abs(from - to) > LONGEST_NEAR;
}

/** The arcs into one block join in one lane. Short ones get the inner lanes, so that few cross. */
function assignLanes(edges: readonly Pick<Arc, 'from' | 'to'>[], size: number): Side {
  // Each block has two levels: arcs arrive at the upper one, and leave from the lower.
  const trunks = new Map<number, { top: number; bottom: number }>();
  for (const { from, to } of edges) {
    if (isFar(from, to)) continue;
    const { top, bottom } = trunks.get(to) ?? { top: 2 * to, bottom: 2 * to };
    trunks.set(to, { top: Math.min(top, 2 * from + 1), bottom: Math.max(bottom, 2 * from + 1) });
  }
  const takenLanes = new Int32Array(2 * size);
  const laneOf = new Map<number, number>();
  let lanes = 0;
  const byLength = [...trunks].sort(([, a], [, b]) => a.bottom - a.top - (b.bottom - b.top));
  for (const [to, { top, bottom }] of byLength) {
    let taken = 0;
    for (let level = top; level <= bottom; level++) taken |= takenLanes[level];
    const lane = Math.min(MAX_LANES - 1, 31 - Math.clz32(~taken & (taken + 1)));
    for (let level = top; level <= bottom; level++) takenLanes[level] |= 1 << lane;
    laneOf.set(to, lane);
    lanes = Math.max(lanes, lane + 1);
  }
  const arcs = edges.map(({ from, to }) =>
    isFar(from, to)
      ? { from, to, lane: lanes, isFar: true }
      : { from, to, lane: laneOf.get(to) ?? 0, isFar: false },
  );
  return { arcs, lanes: arcs.some((arc) => arc.isFar) ? lanes + 1 : lanes };
}
