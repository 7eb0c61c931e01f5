import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FunctionEntry, Tally } from '../../data.js';
import { opening } from '../model/state.js';
import type { Page } from '../model/view.js';
import { Badges } from './badges.js';
import { VirtualList } from './virtual-list.js';

const ROW_HEIGHT = 26;
const MOST_ROWS = 16;

/** What is being typed. It is no part of the page's state until a function is chosen. */
interface Draft {
  readonly filter: string;
  readonly active: number;
}

/** A box that filters the functions. Those with findings or changes come first. */
export function Picker({ index, state, navigate }: Page): JSX.Element {
  const [draft, setDraft] = useState<Draft | undefined>(undefined);
  const { functions } = index;
  const { name } = functions[state.func];
  const choices = draft ? choicesOf(functions, draft.filter, state.stage) : [];

  function open(): void {
    setDraft(
      draft ?? { filter: '', active: choicesOf(functions, '', state.stage).indexOf(state.func) },
    );
  }

  function choose(func: number | undefined): void {
    if (func === undefined) return;
    setDraft(undefined);
    if (func !== state.func) navigate(opening(func));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const distance = { ArrowDown: 1, ArrowUp: -1, PageDown: MOST_ROWS, PageUp: -MOST_ROWS }[
      event.key
    ];
    if (event.key === 'Escape') setDraft(undefined);
    else if (event.key === 'Enter') choose(choices.at(draft?.active ?? 0));
    else if (distance === undefined) return;
    else if (draft === undefined) open();
    else
      setDraft({
        ...draft,
        active: Math.max(0, Math.min(choices.length - 1, draft.active + distance)),
      });
    event.preventDefault();
  }

  return (
    <div class="picker">
      <label for="function">Function</label>
      <input
        id="function"
        role="combobox"
        autocomplete="off"
        spellcheck={false}
        aria-autocomplete="list"
        aria-expanded={choices.length > 0}
        aria-controls="functions"
        aria-activedescendant={
          draft && choices.length > 0 ? `functions-${draft.active}` : undefined
        }
        value={draft?.filter ?? name}
        title={name}
        placeholder={`Filter ${functions.length} by name`}
        onClick={open}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => setDraft({ filter: currentTarget.value, active: 0 })}
        onKeyDown={onKeyDown}
        onBlur={() => setDraft(undefined)}
      />
      {draft && choices.length === 0 && (
        <p class="popup" role="status">
          No function has that in its name.
        </p>
      )}
      {draft && choices.length > 0 && (
        <div
          class="popup"
          style={{ height: `${Math.min(choices.length, MOST_ROWS) * ROW_HEIGHT}px` }}
          // The box must keep the focus, or the list would close before the click.
          onMouseDown={(event) => event.preventDefault()}
        >
          <VirtualList
            id="functions"
            role="listbox"
            label="Functions"
            count={choices.length}
            rowHeight={ROW_HEIGHT}
            active={draft.active}
            revealKey={`${draft.active} ${draft.filter}`}
            onMove={(active) => setDraft({ ...draft, active })}
            renderRow={(at, attributes) => {
              const func = functions[choices[at]];
              return (
                <div
                  {...attributes}
                  role="option"
                  class="choice"
                  onClick={() => choose(choices[at])}
                >
                  <span class="name" title={func.name}>
                    {func.name}
                  </span>
                  <Badges {...countsOf(func, state.stage)} />
                </div>
              );
            }}
          />
        </div>
      )}
    </div>
  );
}

/** With the changes of all stages so far. */
function countsOf({ tallies }: FunctionEntry, stage: number): Tally {
  const changes = tallies.slice(0, stage + 1).reduce((sum, tally) => sum + tally.changes, 0);
  return { ...tallies[stage], changes };
}

function choicesOf(functions: readonly FunctionEntry[], filter: string, stage: number): number[] {
  const words = filter.toLowerCase().split(/\s+/);
  const rank = (index: number): number => {
    const { errors, warnings, changes } = countsOf(functions[index], stage);
    return [functions[index].name === filter, errors, warnings, changes, true].findIndex(Boolean);
  };
  return [...functions.keys()]
    .filter((index) => words.every((word) => functions[index].name.toLowerCase().includes(word)))
    .sort((a, b) => rank(a) - rank(b));
}
