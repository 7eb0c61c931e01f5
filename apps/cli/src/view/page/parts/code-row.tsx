import type { ComponentChild, JSX } from 'preact';
import { costShare, heatOf, type ShownColumn } from '../model/columns.js';
import { folding, keepingOpen } from '../model/folds.js';
import type { Matcher } from '../model/search.js';
import { selecting } from '../model/state.js';
import type { View } from '../model/view.js';
import { classes, compact } from '../model/wording.js';
import type { RowAttributes } from './virtual-list.js';

const SIGNS = { added: '+', changed: '~', removed: '−' };
const COMMENT = /;|\/\/|\/\*|^\s*#(?!dbg)/;

export function CodeRow({
  view,
  at,
  ...attributes
}: RowAttributes & { view: View; at: number }): JSX.Element {
  const { scene, outline, columns, hits, state, navigate } = view;
  const { id, kind, text, depth, line, written, holds, edit } = scene.rows[at];
  const isFold = kind === 'fold';
  const isOpen = isFold && outline.isOpen(at);
  const { severity, tags, isEdited } = scene.marksOfRow(at);
  const isSummary = isFold && !isOpen;
  const hasMarks = !isOpen;

  function toggle(event: Event): void {
    event.stopPropagation();
    navigate(folding({ ...state, ...keepingOpen(scene, state) }, id, !isOpen), 'replace');
  }

  return (
    <div
      {...attributes}
      role="treeitem"
      aria-level={depth + 1}
      aria-expanded={isFold ? isOpen : undefined}
      data-line={id}
      class={classes(
        'row',
        kind,
        depth > 0 && 'nested',
        hasMarks && severity,
        hasMarks && isEdited && (edit?.kind ?? 'changed'),
        hasMarks && (tags.has('divergent') || tags.has('divergent-branch')) && 'divergent',
        !isFold && tags.has('wait') && 'wait',
        hasMarks && hits.marked.has(at) && 'hit',
        view.related.has(at) && 'related',
        id === state.step && 'step',
      )}
      onClick={
        isSummary ? toggle : () => navigate({ ...keepingOpen(scene, state), ...selecting(id) })
      }
    >
      <span class="gutter">
        {columns.map((column) => (
          <Cell
            share={costShare(column, at, scene.rows[at].id)}
            column={column}
            value={isOpen ? null : column.values[at]}
          />
        ))}
        <span class="number">{line}</span>
        {isFold ? (
          <span class="sign toggle" aria-hidden="true" onClick={toggle}>
            {isOpen ? '▾' : '▸'}
          </span>
        ) : (
          <span class="sign">{edit && SIGNS[edit.kind]}</span>
        )}
      </span>
      <span class="source">
        <SourceText text={text} matcher={hits.matcher} />
      </span>
      {hasMarks && <Labels view={view} at={at} />}
      {holds && <span class="aside">{holds}</span>}
      {written && depth === 0 && <span class="aside">{highlighted(written, hits.matcher)}</span>}
      {isEdited && edit?.was && <del class="aside">{edit.was}</del>}
    </div>
  );
}

/** A cost shows as heat. Any other figure is a bar, so that a column of them reads as a strip. */
function Cell({
  column,
  value,
  share,
}: {
  column: ShownColumn;
  value: number | null;
  share: number;
}): JSX.Element {
  const { description, isCost, isMinor, peak } = column;
  const cell = classes('cell', isMinor && 'minor');
  if (value === null || (isCost && value === 0)) return <span class={cell} />;
  return (
    <span
      class={
        isCost ? `${cell} heat-${heatOf(share)}` : classes(cell, 'level', value === peak && 'peak')
      }
      style={{ '--level': `${Math.min(100, (100 * value) / peak)}%` }}
      title={`${description}: ${value}`}
      data-column={column.name}
    >
      {compact(value)}
    </span>
  );
}

/** Says in words what the row's colours mean. */
function Labels({ view: { scene, loops }, at }: { view: View; at: number }): JSX.Element {
  const { id, kind, block } = scene.rows[at];
  const { severity, rule, tags } = scene.marksOfRow(at);
  const loop = kind === 'block' ? loops.headedBy(block) : undefined;
  const end =
    scene
      .findingsAt(id)
      .at(0)
      ?.ends?.findIndex((step) => step.at === id) ?? -1;
  return (
    <>
      {severity && (
        <span class={`badge ${severity}`}>
          {rule}
          {end >= 0 && (end === 0 ? ', earlier access' : ', later access')}
        </span>
      )}
      {tags.has('divergent-branch') && <span class="badge divergent">divergent branch</span>}
      {loop && (
        <span class={classes('badge', loop.label === 'divergent loop' ? 'divergent' : 'loop')}>
          {loop.label}
        </span>
      )}
    </>
  );
}

function SourceText({ text, matcher }: { text: string; matcher: Matcher }): JSX.Element {
  const cut = COMMENT.exec(text)?.index ?? text.length;
  return (
    <>
      {highlighted(text.slice(0, cut), matcher)}
      {cut < text.length && <span class="comment">{highlighted(text.slice(cut), matcher)}</span>}
    </>
  );
}

function highlighted(text: string, matcher: Matcher): ComponentChild[] {
  const parts: ComponentChild[] = [];
  let done = 0;
  for (const [start, end] of matcher(text)) {
    parts.push(text.slice(done, start), <mark>{text.slice(start, end)}</mark>);
    done = end;
  }
  return [...parts, text.slice(done)];
}
