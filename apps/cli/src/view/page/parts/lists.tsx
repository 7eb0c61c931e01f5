import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { listItems } from '../model/list-items.js';
import { LISTS, selecting, type ListName } from '../model/state.js';
import type { View } from '../model/view.js';
import { VirtualList } from './virtual-list.js';

const ROW_HEIGHT = 44;
const WORDS: Record<ListName, readonly [title: string, ifEmpty: string]> = {
  findings: ['Findings', 'No pass up to this stage has a finding in this function.'],
  changes: ['Changes', 'No pass up to this stage has changed this function.'],
  costs: ['Costs', 'No stall, wait state or bank conflict is modelled here.'],
  loops: ['Loops', 'This function has no loop.'],
};

export function Lists(view: View): JSX.Element {
  const { scene, state, navigate } = view;
  const lists = useMemo(() => listItems(view), [scene]);
  const countOf = (name: ListName): number =>
    lists[name].filter(({ tone }) => tone !== 'mended').length;
  const shown = state.list ?? LISTS.find((name) => countOf(name) > 0) ?? 'findings';
  const items = lists[shown];
  const longest = Math.max(1, ...LISTS.map((name) => lists[name].length));
  // Several items may lead to one row, or to none, so the selection alone can't say which is active.
  const [visited, setVisited] = useState({ items, at: -1, line: state.line });
  const isVisited = visited.items === items && visited.line === state.line && visited.at >= 0;
  const active = isVisited
    ? visited.at
    : items.findIndex(({ at, stage }) => at && at === state.line && stage === undefined);

  function visit(index: number, isChosen: boolean): void {
    const { at, stage = state.stage } = items[index];
    // Another stage has another list, so the arrow keys pass over an item that leads there.
    const goes = at !== undefined && (isChosen || stage === state.stage);
    setVisited({ items, at: index, line: goes ? at : state.line });
    if (goes) navigate({ ...selecting(at), stage, list: shown }, isChosen ? 'push' : 'replace');
  }

  return (
    <section
      id="lists-pane"
      aria-label="Places to look at"
      style={{ '--wanted': `${longest * ROW_HEIGHT}px` }}
    >
      <div class="bar tabs">
        {LISTS.map((list) => (
          <button aria-pressed={list === shown} onClick={() => navigate({ list }, 'replace')}>
            {WORDS[list][0]} <small>{countOf(list)}</small>
          </button>
        ))}
      </div>
      {items.length === 0 ? (
        <p class="hint">{WORDS[shown][1]}</p>
      ) : (
        <VirtualList
          key={shown}
          id={shown}
          role="listbox"
          label={WORDS[shown][0]}
          count={items.length}
          rowHeight={ROW_HEIGHT}
          active={active < 0 ? undefined : active}
          revealKey={String(active)}
          onMove={(index) => visit(index, false)}
          onKey={(key) => {
            if (key === 'Enter' && active >= 0) visit(active, true);
            return key === 'Enter';
          }}
          renderRow={(index, attributes) => {
            const { at, line, tone, label, text } = items[index];
            const file = scene.otherFileOf(at);
            return (
              <div
                {...attributes}
                role="option"
                class={`item ${tone}`}
                title={text}
                onClick={() => visit(index, true)}
              >
                <span class="label">{label}</span>
                <span class="number">{line && (file ? `${file}:${line}` : `line ${line}`)}</span>
                <span class="message">{text}</span>
              </div>
            );
          }}
        />
      )}
    </section>
  );
}
