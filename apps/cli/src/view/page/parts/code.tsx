import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { folding, keepingOpen } from '../model/folds.js';
import { selecting } from '../model/state.js';
import type { View } from '../model/view.js';
import { classes } from '../model/wording.js';
import { CodeRow } from './code-row.js';
import { Overview } from './overview.js';
import { VirtualList } from './virtual-list.js';

const ROW_HEIGHT = 20;
const HEADER_HEIGHT = 24;
/** A shorter function fits a screen or two, and needs no overview. */
const LEAST_OVERVIEW_ROWS = 80;
/** In characters: what a row may have besides its text, and each column of figures. */
const [ROW_EXTRAS, COLUMN_WIDTH] = [24, 7];

/** The function's source, with its figures. */
export function Code(view: View): JSX.Element {
  const { scene, outline, columns, selected, target, state, navigate, index } = view;
  const { signature, files } = scene.listing;
  const { widest, digits, hasFolds } = useMemo(() => shapeOf(view), [scene]);

  function onKey(key: string): boolean {
    if (key === 'Escape') navigate({ line: undefined, step: undefined });
    if (selected === undefined) return false;
    const { id, kind } = scene.rows[selected];
    const isOpen = kind === 'fold' && outline.isOpen(selected);
    const opens = { ArrowRight: true, ArrowLeft: false, Enter: !isOpen, ' ': !isOpen }[key];
    const parent = scene.parents[selected];
    if (kind === 'fold' && opens === !isOpen) navigate(folding(state, id, opens), 'replace');
    else if (key === 'ArrowLeft' && parent >= 0) moveTo(parent);
    else return false;
    return true;
  }

  function moveTo(row: number): void {
    navigate({ ...keepingOpen(scene, state), ...selecting(scene.rows[row].id) }, 'replace');
  }

  return (
    <section id="code-pane" aria-label="Code" style={{ '--digits': `${digits}ch` }}>
      <div class="bar">
        <h2 id="signature" title={signature}>
          {signature}
        </h2>
        {files[0] !== index.file && (
          <span id="origin" title={files[0]}>
            <bdi>{files[0]}</bdi>
          </span>
        )}
        {hasFolds && (
          <button onClick={() => navigate({ unfold: !state.unfold, toggled: [] })}>
            {state.unfold ? 'Fold all' : 'Unfold all'}
          </button>
        )}
      </div>
      <div class="body">
        <VirtualList
          id="code"
          role="tree"
          label="Lines"
          count={outline.rows.length}
          rowHeight={ROW_HEIGHT}
          minWidth={`${widest + ROW_EXTRAS + COLUMN_WIDTH * columns.length}ch`}
          headerHeight={columns.length > 0 ? HEADER_HEIGHT : 0}
          header={columns.length > 0 && <ColumnTitles {...view} />}
          active={outline.places[selected ?? -1]}
          reveal={outline.places[target ?? -1]}
          revealKey={[state.line, state.step, state.stage, state.unfold].join()}
          onMove={(place) => moveTo(outline.rows[place])}
          onKey={onKey}
          renderRow={(place, attributes) => (
            <CodeRow
              key={outline.rows[place]}
              view={view}
              at={outline.rows[place]}
              {...attributes}
            />
          )}
        />
        {outline.rows.length >= LEAST_OVERVIEW_ROWS && <Overview {...view} />}
      </div>
    </section>
  );
}

function ColumnTitles({ columns }: View): JSX.Element {
  return (
    <div class="titles" aria-hidden="true" style={{ height: `${HEADER_HEIGHT}px` }}>
      <div class="gutter">
        {columns.map(({ title, description, peak, isMinor }) => (
          <span
            class={classes('cell', isMinor && 'minor')}
            title={`${description}; at most ${peak}`}
          >
            <small>{title}</small>
          </span>
        ))}
      </div>
    </div>
  );
}

function shapeOf({ scene }: View): { widest: number; digits: number; hasFolds: boolean } {
  let [widest, lastLine] = [0, 0];
  for (const { text, line = 0, written = '', holds = '' } of scene.rows) {
    widest = Math.max(widest, text.length + written.length + holds.length);
    lastLine = Math.max(lastLine, line);
  }
  const hasFolds = scene.rows.some(({ kind }) => kind === 'fold');
  return { widest, digits: Math.max(2, String(lastLine).length), hasFolds };
}
