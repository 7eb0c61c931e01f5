// Which folds are open, and so which rows are listed.
import type { RowId } from '../../data.js';
import type { Scene } from './scene.js';
import { selecting, type State } from './state.js';

export interface Outline {
  /** The rows that no closed fold hides. */
  readonly rows: readonly number[];
  /** For each of the scene's rows, its place in `rows`, or that of the fold that hides it. */
  readonly places: Int32Array;
  isOpen(fold: number): boolean;
}

/** The folds that are open because they hold the selected row or the step that is shown. */
export function heldOpen(scene: Scene, { line, step }: State): number[] {
  return [line, step].flatMap((id) => scene.foldsAround(scene.indexOf(id)));
}

export function outlineOf(scene: Scene, state: State): Outline {
  const [held, toggled] = [new Set(heldOpen(scene, state)), new Set(state.toggled)];
  const isOpen = (fold: number): boolean =>
    held.has(fold) || state.unfold !== toggled.has(scene.rows[fold].id);
  const rows: number[] = [];
  const places = new Int32Array(scene.rows.length);
  let deepest = Infinity;
  scene.rows.forEach(({ depth, kind }, index) => {
    if (depth <= deepest && scene.exists(index)) {
      rows.push(index);
      deepest = kind === 'fold' && !isOpen(index) ? depth : Infinity;
    }
    places[index] = rows.length - 1;
  });
  return { rows, places, isOpen };
}

/** Selects the fold too, since it could not close around the selection. */
export function folding(state: State, id: RowId, open: boolean): Partial<State> {
  const others = state.toggled.filter((other) => other !== id);
  return { ...selecting(id), toggled: open === state.unfold ? others : [...others, id] };
}

/** Keeps open the folds that only the selection holds open, so that rows don't move under a click. */
export function keepingOpen(scene: Scene, state: State): Partial<State> {
  const held = heldOpen(scene, state).map((fold) => scene.rows[fold].id);
  const others = state.toggled.filter((id) => !held.includes(id));
  return { toggled: state.unfold ? others : [...others, ...new Set(held)] };
}
