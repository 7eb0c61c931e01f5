// All that is known of one row, as sections for the details panel.
import {
  REMARK,
  type CellDetails,
  type Finding,
  type Note,
  type PastFinding,
  type Row,
  type RowId,
  type Step,
} from '../../data.js';
import type { ShownColumn } from './columns.js';
import type { Scene } from './scene.js';

export interface Section {
  readonly heading: string;
  readonly tone?: Finding['severity'] | 'mended' | 'edit' | 'cost';
  /** The pass that says it. */
  readonly source?: string;
  readonly text?: string;
  readonly steps: readonly Step[];
  /** For an edit: the lines that gave way to it. */
  readonly replaces?: readonly string[];
  /** For a race: its two accesses. */
  readonly ends?: readonly Step[];
  /** A cell's facts for programs, from which a bank conflict is drawn. */
  readonly data?: CellDetails['data'];
}

const HEADINGS: ReadonlyMap<string, string> = new Map([
  ['divergent', 'Why it is divergent'],
  ['divergent-branch', 'Why this branch is divergent'],
  ['divergent-loop', 'Why this loop is divergent'],
  ['wait', 'What it waits for'],
  ['bank-conflict', 'Bank conflict'],
  [REMARK, 'Remark'],
]);
const VERBS = { added: 'Added', changed: 'Changed', removed: 'Removed' };
/** The panel draws all its steps, so a longer list is shown by its two ends. */
const MOST_STEPS = 60;

export function explain(scene: Scene, columns: readonly ShownColumn[], index: number): Section[] {
  const row = scene.rows[index];
  const notes = scene.notesAt(row.id);
  // A pass that annotates a line has said there what its remark says.
  const isRepeat = ({ tag, stage }: Note): boolean =>
    tag === REMARK && notes.some((other) => other.tag !== REMARK && other.stage === stage);
  const costs = columns.flatMap((column) => aboutCost(column, row.id, index));
  const isDrawn = ({ tag }: Note): boolean =>
    tag === 'bank-conflict' && costs.some(({ data }) => data?.banks);
  const told = notes.filter((note) => !isRepeat(note) && !isDrawn(note));
  // Most values are divergent, and the long reason would push a conflict's picture out of sight.
  const isRoutine = ({ tag }: Note): boolean => tag === 'divergent';
  const sections = [
    ...scene.findingsAt(row.id).map((finding) => aboutFinding(scene, finding)),
    ...aboutEdit(scene, row, index),
    ...told.filter((note) => !isRoutine(note)).map((note) => aboutNote(scene, note)),
    ...costs,
    ...told.filter(isRoutine).map((note) => aboutNote(scene, note)),
    ...aboutContents(scene, columns, index),
    ...aboutEdges(scene, row),
    ...scene.listing.pastFindings
      .filter(({ finding }) => finding.at === row.id)
      .map((past) => aboutPastFinding(scene, past)),
  ];
  return sections.map((section) => ({ ...section, steps: abridged(section.steps) }));
}

/** How a finding came to an end. */
export function fateOf({ stages }: Scene, { until, isMended }: PastFinding): string {
  const { name, purpose } = stages[until];
  if (purpose === undefined) return 'found before lowering';
  return isMended ? `gone after ${name}` : `found before ${name}`;
}

function aboutFinding(scene: Scene, finding: Finding): Section {
  const { severity, rule, message, at, notes, path, ends, repeats } = finding;
  // A step of a path quotes its instruction, which the panel shows anyway. The notes say more.
  const isQuote = (step: Step): boolean =>
    scene.row(step.at)?.text.includes(scene.asPrinted(step.message)) ?? false;
  const steps = path.map((step) => (isQuote(step) ? { ...step, message: '' } : step));
  for (const note of notes.flatMap((each) => unquoted(scene, each, at))) {
    if (ends?.some((end) => end.at === note.at)) continue;
    const same = note.at === undefined ? -1 : steps.findIndex((step) => step.at === note.at);
    if (same < 0) steps.splice(placeFor(scene, steps, note), 0, note);
    else steps[same] = { at: note.at, message: `${steps[same].message} ${note.message}`.trim() };
  }
  const listed = new Set([...steps, ...(ends ?? [])].map((step) => step.at));
  if (repeats.length > 0 && !listed.has(at)) steps.unshift({ at, message: 'it is reported here' });
  for (const repeat of new Set(repeats))
    if (!listed.has(repeat)) steps.push({ at: repeat, message: 'the same cause shows here' });
  const source = sourceOf(scene, finding);
  return { heading: `${severity}: ${rule}`, tone: severity, source, text: message, steps, ends };
}

/** A note quotes an instruction whose line spells it as data, but the page shows that decoded. */
function unquoted(scene: Scene, note: Step, findingAt: RowId | undefined): Step[] {
  const quote = ` '${scene.row(note.at ?? findingAt)?.text.trim()}'`;
  if (!note.message.endsWith(quote)) return [note];
  return note.at === undefined ? [] : [{ ...note, message: note.message.slice(0, -quote.length) }];
}

/** A note goes between two steps of the path where the code has it between them, else last. */
function placeFor(scene: Scene, steps: readonly Step[], { at }: Step): number {
  const order = (id: RowId | undefined): number => scene.indexOf(id) ?? NaN;
  const next = steps.findIndex(
    (step, index) =>
      index > 0 && order(steps[index - 1].at) < order(at) && order(at) < order(step.at),
  );
  return next < 0 ? steps.length : next;
}

function aboutPastFinding(scene: Scene, past: PastFinding): Section {
  const { rule, stage } = past.finding;
  const heading = `${rule}: ${fateOf(scene, past)}`;
  return { heading, tone: 'mended', text: `See stage ${scene.stages[stage].name}.`, steps: [] };
}

function aboutEdit(scene: Scene, { id, edit }: Row, index: number): Section[] {
  if (edit === undefined) return [];
  const { name, purpose } = scene.stages[edit.stage];
  const isExplained = scene.notesAt(id).some(({ stage }) => stage === edit.stage);
  const remark = isExplained ? undefined : nearestRemark(scene, edit.stage, index);
  const removed = edit.kind === 'added' && !remark ? removedAhead(scene, edit.stage, index) : [];
  return [
    {
      heading: `${VERBS[edit.kind]} by ${name}`,
      tone: 'edit',
      text: purpose,
      replaces: edit.was === undefined ? removed : [edit.was],
      steps: remark
        ? [{ at: remark.at, message: `Of the nearest edit, it says: ${remark.text}` }]
        : [],
    },
  ];
}

/** Only a remark on an edited line counts. The others say why something was not done. */
function nearestRemark({ rows, listing }: Scene, stage: number, index: number): Note | undefined {
  const edited = new Map(
    rows.flatMap(({ id, edit }, at) => (edit?.stage === stage ? [[id, at] as const] : [])),
  );
  const distance = ({ at }: Note): number => Math.abs((edited.get(at) ?? 0) - index);
  return listing.notes
    .filter((note) => note.stage === stage && note.tag === REMARK && edited.has(note.at))
    .sort((a, b) => distance(a) - distance(b))
    .at(0);
}

/** What the same pass removed from the run of edited rows that ends at `index`. */
function removedAhead({ rows }: Scene, stage: number, index: number): string[] {
  let start = index;
  while (start > 0 && rows[start - 1].edit?.stage === stage) start--;
  const removed = rows.slice(start, index).filter(({ edit }) => edit?.kind === 'removed');
  return removed.slice(0, MOST_STEPS).map(({ text }) => text.trim());
}

/** The note's causes, and so on through their notes of the same family of tags. */
function aboutNote(scene: Scene, note: Note): Section {
  const familyOf = ({ tag }: Note): string => tag.split('-')[0];
  const steps: Step[] = [];
  const causes = new Set(note.causes);
  for (const at of causes) {
    if (at === note.at || scene.row(at) === undefined) continue;
    const next = scene.notesAt(at).find((other) => familyOf(other) === familyOf(note));
    steps.push({ at, message: next?.text ?? '' });
    for (const cause of next?.causes ?? []) causes.add(cause);
  }
  const heading = HEADINGS.get(note.tag) ?? note.tag;
  return { heading, source: sourceOf(scene, note), text: note.text, steps };
}

function sourceOf({ stages }: Scene, { stage, predatesEdit }: Note | Finding): string {
  return stages[stage].name + (predatesEdit ? ', before later edits' : '');
}

function aboutCost(column: ShownColumn, id: RowId, index: number): Section[] {
  const { note, causes = [], data } = column.details[id] ?? {};
  if (!column.values[index] || (note === undefined && causes.length === 0 && !data)) return [];
  const heading = `${column.description}: ${column.values[index]}`;
  const steps = causes.map((at) => ({ at, message: '' }));
  return [{ heading, tone: 'cost', text: note, steps, data }];
}

/** For a fold: the rows inside it that are worth a look. */
function aboutContents(scene: Scene, columns: readonly ShownColumn[], fold: number): Section[] {
  const { kind, depth, holds } = scene.rows[fold];
  if (kind !== 'fold') return [];
  const steps: Step[] = [];
  for (let index = fold + 1; scene.rows.at(index) && scene.rows[index].depth > depth; index++) {
    const { id, kind: inner, edit } = scene.rows[index];
    const costs = columns.filter(({ isCost, values }) => isCost && values[index]);
    const facts = [
      ...scene.findingsAt(id).map(({ message }) => message),
      ...(edit?.stage === scene.stage ? [`${VERBS[edit.kind]} here`] : []),
      ...costs.map(({ description, values }) => `${description}: ${values[index]}`),
    ];
    if (inner !== 'fold' && facts.length > 0) steps.push({ at: id, message: facts.join('; ') });
  }
  return [{ heading: `Holds ${holds}`, steps }];
}

function aboutEdges({ listing: { blocks } }: Scene, { kind, block }: Row): Section[] {
  if (kind !== 'block') return [];
  const sources = blocks.filter(({ successors }) => successors.includes(block));
  const targets = blocks[block].successors.map((to) => blocks[to]);
  return Object.entries({ 'Comes from': sources, 'Goes to': targets })
    .filter(([, ends]) => ends.length > 0)
    .map(([heading, ends]) => ({
      heading,
      steps: ends.map(({ id }) => ({ at: id, message: '' })),
    }));
}

function abridged(steps: readonly Step[]): readonly Step[] {
  if (steps.length <= MOST_STEPS + 1) return steps;
  const gap = { message: `${steps.length - MOST_STEPS} more` };
  return [...steps.slice(0, MOST_STEPS / 2), gap, ...steps.slice(-MOST_STEPS / 2)];
}
