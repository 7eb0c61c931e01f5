import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { selecting } from '../model/state.js';
import type { View } from '../model/view.js';

export function SearchBox({ scene, hits, selected, state, navigate }: View): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  // The browser's own search would see only the rows that are drawn.
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const isFind = event.key === 'f' && (event.ctrlKey || event.metaKey);
      if (!isFind && (event.key !== '/' || event.target instanceof HTMLInputElement)) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  function go(isBackward: boolean): void {
    const { rows } = hits;
    const row = isBackward
      ? (rows.findLast((at) => at < (selected ?? Infinity)) ?? rows.at(-1))
      : (rows.find((at) => at > (selected ?? -1)) ?? rows.at(0));
    // Back returns to where the search began, and not to each match.
    const isAmongHits = selected !== undefined && rows.includes(selected);
    if (row !== undefined)
      navigate(selecting(scene.rows[row].id), isAmongHits ? 'replace' : 'push');
  }

  const total = hits.rows.length;
  const place = hits.rows.indexOf(selected ?? -1);
  const tally =
    place < 0 ? `${total} ${total === 1 ? 'line' : 'lines'}` : `${place + 1} of ${total}`;
  return (
    <div class="search" role="search">
      <span id="hits" role="status">
        {state.search.trim() && tally}
      </span>
      <input
        ref={input}
        id="search"
        type="search"
        aria-label="Search the function"
        placeholder="Find text or a register  /"
        autocomplete="off"
        spellcheck={false}
        value={state.search}
        onInput={({ currentTarget }) => navigate({ search: currentTarget.value }, 'replace')}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && go(shiftKey)}
      />
      <button aria-label="Previous match" disabled={total === 0} onClick={() => go(true)}>
        ↑
      </button>
      <button aria-label="Next match" disabled={total === 0} onClick={() => go(false)}>
        ↓
      </button>
    </div>
  );
}
