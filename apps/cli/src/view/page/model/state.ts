// The page's state, and its spelling in the URL: `#function=sum4&stage=2&line=18`.
import type { RowId, ViewIndex } from '../../data.js';

export const LISTS = ['findings', 'changes', 'costs', 'loops'] as const;
export type ListName = (typeof LISTS)[number];

/** The graph's sizes, in percent. Its labels can be read at all of them. */
export const ZOOMS = [70, 85, 100, 120, 150];

export interface State {
  /** An index into the functions. */
  readonly func: number;
  readonly stage: number;
  /** The selected row. It stays while stages that lack it are shown. */
  readonly line: RowId | undefined;
  /** The step of the selected row's explanation that is shown in the code. */
  readonly step: RowId | undefined;
  readonly search: string;
  /** Whether folds are open, but for those in `toggled`. */
  readonly unfold: boolean;
  readonly toggled: readonly RowId[];
  /** Unset until the user picks one. */
  readonly list: ListName | undefined;
  readonly zoom: number;
}

/** A `push` can be gone back from. Typing and the arrow keys only `replace`. */
export type Navigate = (change: Partial<State>, how?: 'push' | 'replace') => void;

/** Whatever the URL leaves out or gets wrong has its default. */
export function parseState(hash: string, { functions, stages }: ViewIndex): State {
  const parameters = new URLSearchParams(hash.slice(1));
  const text = (name: string): string | undefined => parameters.get(name) ?? undefined;
  const [wanted, stage, zoom] = [text('function'), Number(text('stage')), Number(text('zoom'))];
  const candidates = [
    functions.findIndex(({ name }) => name === wanted),
    functions.findIndex(({ tallies }) => tallies.some(({ errors }) => errors)),
    functions.findIndex(({ tallies }) => tallies.some(({ warnings }) => warnings)),
    functions.findIndex(({ tallies }) => tallies.some(({ changes }) => changes)),
  ];
  return {
    func: candidates.find((index) => index >= 0) ?? 0,
    stage: stage in stages ? stage : stages.length - 1,
    line: text('line'),
    step: text('step'),
    search: text('search') ?? '',
    unfold: parameters.has('unfold'),
    toggled: text('toggled')?.split('_') ?? [],
    list: LISTS.find((name) => name === text('list')),
    zoom: ZOOMS.includes(zoom) ? zoom : 100,
  };
}

export function formatState(state: State, { functions }: ViewIndex): string {
  const parameters = Object.entries({
    function: functions.at(state.func)?.name,
    stage: String(state.stage),
    line: state.line,
    step: state.step,
    search: state.search,
    unfold: state.unfold && '1',
    toggled: state.toggled.join('_'),
    list: state.list,
    zoom: state.zoom !== 100 && String(state.zoom),
  }).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#${new URLSearchParams(parameters).toString()}`;
}

export function selecting(line: RowId): Partial<State> {
  return { line, step: undefined };
}

/** Rows are named within their function, so nothing that names one carries over. */
export function opening(func: number): Partial<State> {
  return { func, line: undefined, step: undefined, toggled: [] };
}
