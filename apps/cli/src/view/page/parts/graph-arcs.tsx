import type { JSX } from 'preact';
import type { Side } from '../model/arcs.js';
import type { View } from '../model/view.js';

/** In pixels, at a zoom of 100%. */
const LANE_WIDTH = 8;
/** Lanes move closer together to fit this. */
const WIDEST_SIDE = 48;
/** Between the blocks and the first lane, with room for an arrow's head. */
const CLEARANCE = 11;
/** The loose end of a far arc: a small circle to the right of the pen. */
const RING = 'a2.5 2.5 0 0 1 5 0a2.5 2.5 0 0 1 -5 0';

interface ArcsProps {
  readonly view: View;
  readonly side: Side;
  readonly isForward: boolean;
  readonly first: number;
  readonly end: number;
  readonly rowHeight: number;
  readonly active: number | undefined;
}

/** Drawn as for the right side, with the blocks' edge at x = 0. The style mirrors the left. */
export function Arcs({
  view,
  side,
  isForward,
  first,
  end,
  rowHeight,
  active,
}: ArcsProps): JSX.Element {
  const scale = view.state.zoom / 100;
  // Ends that are out of sight stop just past the drawing, so that arcs which look alike are drawn once.
  const yOf = (block: number, level: number): number =>
    (Math.max(-1, Math.min(end - first, block - first)) + 0.5) * rowHeight + level * 7 * scale;
  const paths = new Map<string, Set<string>>(
    ['plain', 'divergent', 'active'].map((kind) => [kind, new Set()]),
  );
  for (const { from, to, lane, isFar } of side.arcs) {
    if (Math.max(from, to) < first || Math.min(from, to) >= end) continue;
    const isDivergent = view.scene.marksOfBlock(from).tags.has('divergent-branch');
    const kind = from === active || to === active ? 'active' : isDivergent ? 'divergent' : 'plain';
    const [x, start, stop] = [
      (CLEARANCE + lane * pitchOf(side)) * scale,
      yOf(from, 1),
      yOf(to, -1),
    ];
    const head = 'm4.5 -3.5l-4.5 3.5l4.5 3.5';
    if (isFar && kind !== 'active') {
      paths.get(kind)?.add(`M0 ${start}h6${RING}`).add(`M6 ${stop}${RING}H1${head}`);
      continue;
    }
    const bend = isForward ? 4 : -4;
    const line = `M0 ${start}H${x - 4}q4 0 4 ${bend}V${stop - bend}q0 ${bend} -4 ${bend}H1`;
    paths.get(kind)?.add(line + head);
  }
  return (
    <svg class={isForward ? 'arcs forward' : 'arcs backward'} aria-hidden="true">
      {[...paths].map(([kind, parts]) => (
        <path class={kind} d={[...parts].join('')} />
      ))}
    </svg>
  );
}

function pitchOf({ lanes }: Side): number {
  return Math.max(2, Math.min(LANE_WIDTH, Math.floor(WIDEST_SIDE / lanes)));
}

/** The room that one side's arcs take. */
export function widthOf(side: Side): number {
  return CLEARANCE + 3 + side.lanes * pitchOf(side);
}
