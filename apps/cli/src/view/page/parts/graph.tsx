import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { counted } from '../../../output/text.js';
import { isFar, layOutArcs } from '../model/arcs.js';
import { selecting, ZOOMS } from '../model/state.js';
import type { View } from '../model/view.js';
import { classes, loopCosts, percent } from '../model/wording.js';
import { Arcs, widthOf } from './graph-arcs.js';
import { VirtualList, type RowAttributes } from './virtual-list.js';

/** In pixels, at a zoom of 100%. */
const ROW_HEIGHT = 56;
const NODE_HEIGHT = 38;
const LEAST_NODE_WIDTH = 100;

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
  const far = successors.filter((to) => isFar(block, to)).map((to) => blocks[to].name);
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
        <span class="name">
          <bdi>{name}</bdi>
        </span>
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
            : far.length > 0
              ? `to ${far.join(', ')}`
              : counted(size, 'instruction')}
        </span>
      </div>
    </div>
  );
}
