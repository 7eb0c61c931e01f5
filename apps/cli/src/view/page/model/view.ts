import { useMemo } from 'preact/hooks';
import type { Listing, ViewIndex } from '../../data.js';
import { columnsOf, type ShownColumn } from './columns.js';
import { explain, type Section } from './explain.js';
import { heldOpen, outlineOf, type Outline } from './folds.js';
import { Loops } from './loops.js';
import { Scene } from './scene.js';
import { findHits, type Hits } from './search.js';
import type { Navigate, State } from './state.js';

/** What every part of the page gets. */
export interface Page {
  readonly index: ViewIndex;
  readonly state: State;
  readonly navigate: Navigate;
}

/** All that follows from the state, for a function that exists at the stage. */
export interface View extends Page {
  readonly scene: Scene;
  readonly columns: readonly ShownColumn[];
  readonly loops: Loops;
  readonly outline: Outline;
  readonly hits: Hits;
  /** The selected row. */
  readonly selected: number | undefined;
  /** The row to keep in sight: the step that is shown, else the selected one. */
  readonly target: number | undefined;
  readonly sections: readonly Section[];
  /** The listed rows that the sections point to, or into. */
  readonly related: ReadonlySet<number>;
}

export function useView(page: Page, listing: Listing | undefined): View | undefined {
  const { index, state } = page;
  const { stage, search, unfold, toggled } = state;
  const base = useMemo(() => {
    if (listing === undefined) return undefined;
    const scene = new Scene(listing, index.stages, stage);
    return { scene, columns: columnsOf(scene), loops: new Loops(scene) };
  }, [listing, stage]);
  const scene = base?.scene;
  const folds = [unfold, toggled, scene && heldOpen(scene, state)].join('/');
  const outline = useMemo(() => scene && outlineOf(scene, state), [scene, folds]);
  const hits = useMemo(() => scene && findHits(scene, search), [scene, search]);
  if (base === undefined || outline === undefined || hits === undefined) return undefined;

  const selected = base.scene.indexOf(state.line);
  const target = base.scene.indexOf(state.step) ?? selected;
  const sections = selected === undefined ? [] : explain(base.scene, base.columns, selected);
  const steps = sections.flatMap(({ steps, ends = [] }) => [...steps, ...ends]);
  const related = new Set(
    steps
      .flatMap(({ at }) => base.scene.indexOf(at) ?? [])
      .map((row) => outline.rows[outline.places[row]]),
  );
  return { ...page, ...base, outline, hits, selected, target, sections, related };
}
