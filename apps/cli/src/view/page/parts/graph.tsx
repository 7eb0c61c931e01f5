import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { counted } from '../../../output/text.js';
import { layOutArcs, type Side } from '../model/arcs.js';
import { selecting, ZOOMS } from '../model/state.js';
import type { View } from '../model/view.js';
import { classes, loopCosts, percent } from '../model/wording.js';
import { VirtualList, type RowAttributes } from './virtual-list.js';

/** In pixels, at a zoom of 100%. */
const ROW_HEIGHT = 56;
const NODE_HEIGHT = 38;
const LEAST_NODE_WIDTH = 100;
const LANE_WIDTH = 8;
/** Lanes move closer together to fit this. */
const WIDEST_SIDE = 48;
/** Between the blocks and the first lane, with room for an arrow's head. */
const CLEARANCE = 11;

/** The control-flow graph. */
export function Graph(view: View): JSX.Element {
  const { scene, target, state, navigate } = view;
  const { blocks } = scene.listing;
  const { forward, backward } = useMemo(() => layOutArcs(blocks), [blocks]);
  const scale = state.zoom / 100;
  const rowHeight = Math.round(ROW_HEIGHT * scale);
  const [left, right] = [backward, forward].map((side) => widthOf(side) * scale);
  const active = target === undefined ? undefined : scene.rows[target].block;
  const zoomButton = (label: string, sign: string, distance: number): JSX.Element => {
    const zoom = ZOOMS[ZOOMS.indexOf(state.zoom) + distance] as number | undefined;
    return (
      <button
        aria-label={label}
        aria-disabled={!zoom}
        onClick={() => zoom && navigate({ zoom }, 'replace')}
      >
        {sign}
      </button>
    );
  };
  const style = {
    '--scale': scale,
    '--left': `${left}px`,
    '--right': `${right}px`,
    '--node': `${NODE_HEIGHT * scale}px`,
  };
  return (
    <section id="graph-pane" aria-label="Control flow" style={style}>
      <div class="bar">
        <h2>{counted(blocks.length, 'block')}</h2>
        {zoomButton('Zoom out', '−', -1)}
        {zoomButton('Zoom in', '+', 1)}
      </div>
      <VirtualList
        id="graph"
        role="listbox"
        label="Blocks"
        count={blocks.length}
        rowHeight={rowHeight}
        minWidth={`${left + right + LEAST_NODE_WIDTH * scale}px`}
        active={active}
        revealKey={`${active} ${state.stage}`}
        onMove={(block) => navigate(selecting(blocks[block].id), 'replace')}
        renderRow={(block, attributes) => <Node view={view} block={block} {...attributes} />}
        renderOverlay={(first, end) =>
          [backward, forward].map((side) => (
            <Arcs {...{ view, side, first, end, rowHeight, active }} isForward={side === forward} />
          ))
        }
      />
    </section>
  );
}

function Node({
  view,
  block,
  ...attributes
}: RowAttributes & { view: View; block: number }): JSX.Element {
  const { scene, loops, navigate } = view;
  const { blocks } = scene.listing;
  const { id, name, successors, size, loop: inner } = blocks[block];
  const { severity, isEdited, tags } = scene.marksOfBlock(block);
  const [around, headed] = [loops.around(block), loops.headedBy(block)];
  const isOutside = (other: number): boolean =>
    inner !== undefined && !loops.contains(inner, other);
  const share = headed?.figures?.share;
  const isDivergent = tags.has('divergent-branch');
  const facts = [
    name,
    counted(size, 'instruction'),
    headed && [headed.label, loopCosts(headed)].filter(Boolean).join(': '),
    isDivergent && 'divergent branch',
    isEdited && 'changed',
    severity,
    successors.length > 0 && `goes to ${successors.map((to) => blocks[to].name).join(', ')}`,
  ];
  return (
    <div
      {...attributes}
      role="option"
      title={facts.filter(Boolean).join('\n')}
      class={classes(
        'slot',
        around && `in-loop heat-${around.heat}`,
        isOutside(block - 1) && 'loop-top',
        isOutside(block + 1) && 'loop-bottom',
        successors.includes(block + 1) && 'falls',
        isDivergent && 'divergent',
      )}
      onClick={() => navigate(selecting(id))}
    >
      <div class={classes('node', severity, isEdited && 'changed')}>
        <span class="name">{name}</span>
        <span
          class={classes(
            'facts',
            headed && (headed.label === 'divergent loop' ? 'divergent' : 'loop'),
          )}
        >
          {severity && <span class={severity}>● </span>}
          {isEdited && <span class="edit">± </span>}
          {headed
            ? headed.label + (share ? ` ${percent(share)}` : '')
            : counted(size, 'instruction')}
        </span>
      </div>
    </div>
  );
}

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
function Arcs({ view, side, isForward, first, end, rowHeight, active }: ArcsProps): JSX.Element {
  const scale = view.state.zoom / 100;
  // Ends that are out of sight stop just past the drawing, so that arcs which look alike are drawn once.
  const yOf = (block: number, level: number): number =>
    (Math.max(-1, Math.min(end - first, block - first)) + 0.5) * rowHeight + level * 7 * scale;
  const paths = new Map<string, Set<string>>(
    ['plain', 'divergent', 'active'].map((kind) => [kind, new Set()]),
  );
  for (const { from, to, lane } of side.arcs) {
    if (Math.max(from, to) < first || Math.min(from, to) >= end) continue;
    const isDivergent = view.scene.marksOfBlock(from).tags.has('divergent-branch');
    const kind = from === active || to === active ? 'active' : isDivergent ? 'divergent' : 'plain';
    const [x, start, stop] = [
      (CLEARANCE + lane * pitchOf(side)) * scale,
      yOf(from, 1),
      yOf(to, -1),
    ];
    const bend = isForward ? 4 : -4;
    const line = `M0 ${start}H${x - 4}q4 0 4 ${bend}V${stop - bend}q0 ${bend} -4 ${bend}H1`;
    paths.get(kind)?.add(`${line}m4.5 -3.5l-4.5 3.5l4.5 3.5`);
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

function widthOf(side: Side): number {
  return CLEARANCE + 3 + side.lanes * pitchOf(side);
}
