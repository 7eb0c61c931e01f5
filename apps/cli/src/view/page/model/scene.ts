import type { Severity } from '@gpuc/ir';
import {
  REMARK,
  type Finding,
  type Listing,
  type Note,
  type Row,
  type RowId,
  type Stage,
} from '../../data.js';

/** What colours a row or a block. A fold or a block has the marks of all that it holds. */
export interface Marks {
  severity?: Severity;
  /** The rule of the worst finding. */
  rule?: string;
  /** Whether this stage's pass edited it. */
  isEdited?: boolean;
  readonly tags: Set<string>;
}

const SEVERITIES: readonly (Severity | undefined)[] = [undefined, 'note', 'warning', 'error'];
const NO_MARKS: Readonly<Marks> = { tags: new Set() };

/** One function at one stage, indexed for display. Rows are named by their index in `rows`. */
export class Scene {
  readonly rows: readonly Row[];
  /** For each row, the fold that holds it, or -1. */
  readonly parents: Int32Array;
  readonly findings: readonly Finding[];
  private readonly indexById = new Map<RowId | undefined, number>();
  private readonly notesById = new Map<RowId, Note[]>();
  private readonly findingsById = new Map<RowId, Finding[]>();
  private readonly rowMarks = new Map<number, Marks>();
  private readonly blockMarks = new Map<number, Marks>();

  constructor(
    readonly listing: Listing,
    readonly stages: readonly Stage[],
    readonly stage: number,
  ) {
    const { rows } = listing;
    this.rows = rows;
    this.parents = new Int32Array(rows.length);
    const folds: number[] = [];
    rows.forEach((row, index) => {
      this.parents[index] = row.depth > 0 ? folds[row.depth - 1] : -1;
      if (row.kind === 'fold') folds[row.depth] = index;
      if (this.exists(index)) this.indexById.set(row.id, index);
      if (row.edit?.stage === stage) this.mark(row.id, (marks) => (marks.isEdited = true));
    });
    for (const note of listing.notes) if (note.stage <= stage) this.addNote(note);
    this.findings = listing.findings
      .filter((finding) => finding.stage <= stage)
      .sort((a, b) => rank(b.severity) - rank(a.severity) || this.order(a) - this.order(b));
    for (const finding of this.findings) this.addFinding(finding);
  }

  /** A removed row shows only at the stage that removed it. */
  exists(index: number): boolean {
    const { edit } = this.rows[index];
    return edit?.kind !== 'removed' || edit.stage === this.stage;
  }

  indexOf(id: RowId | undefined): number | undefined {
    return this.indexById.get(id);
  }

  row(id: RowId | undefined): Row | undefined {
    return this.rows[this.indexOf(id) ?? -1];
  }

  /** The folds around a row, the innermost first. */
  foldsAround(index: number | undefined): number[] {
    const folds: number[] = [];
    for (let at = this.parents[index ?? -1] ?? -1; at >= 0; at = this.parents[at]) folds.push(at);
    return folds;
  }

  notesAt(id: RowId): readonly Note[] {
    return this.notesById.get(id) ?? [];
  }

  /** Those that are reported at the row, repeat there, or have a race's other end there. */
  findingsAt(id: RowId): readonly Finding[] {
    return this.findingsById.get(id) ?? [];
  }

  marksOfRow(index: number): Readonly<Marks> {
    return this.rowMarks.get(index) ?? NO_MARKS;
  }

  marksOfBlock(block: number): Readonly<Marks> {
    return this.blockMarks.get(block) ?? NO_MARKS;
  }

  /** A pass's text, with values and lines numbered as the rows are. */
  asPrinted(text: string): string {
    const { renumbering } = this.listing;
    if (renumbering === undefined) return text;
    const { values, lines } = renumbering;
    return text
      .replace(/%\d+\b/g, (ref) => values[ref] ?? ref)
      .replace(/(?<=\bline )\d+/g, (line) => String(lines[line] ?? `${line} of the input`));
  }

  /** The line that the user would look for: the row's own, or that of the outermost use around it. */
  lineOf(id: RowId | undefined): string {
    const index = this.indexOf(id);
    if (index === undefined) return '';
    const lines = [index, ...this.foldsAround(index)].flatMap((at) => this.rows[at].line ?? []);
    const isUnlabelled = lines.length === 0 && this.rows[index].kind === 'block';
    return isUnlabelled ? this.lineFrom(index) : String(lines.at(-1) ?? '');
  }

  /** The name of the file that `lineOf` counts in, unless that is the function's own. */
  otherFileOf(id: RowId | undefined): string | undefined {
    const index = this.indexOf(id);
    if (index === undefined) return undefined;
    const rows = [index, ...this.foldsAround(index)].map((at) => this.rows[at]);
    const isNumbered = ({ line }: Row): boolean => line !== undefined;
    const { file = 0 } = rows.findLast(isNumbered) ?? this.rows.slice(index).find(isNumbered) ?? {};
    return file === 0 ? undefined : this.listing.files[file].split(/[\\/]/).at(-1);
  }

  /** The first line at or after a row. */
  lineFrom(index: number): string {
    let at = index;
    while (at < this.rows.length && this.rows[at].line === undefined) at++;
    return this.lineOf(this.rows.at(at)?.id);
  }

  private order({ at }: Finding): number {
    return this.indexOf(at) ?? -1;
  }

  /** Where two passes give a row the same tag, the later one knows better. */
  private addNote(note: Note): void {
    const { at, tag, stage } = note;
    const isRival = (other: Note): boolean => other.tag === tag && tag !== REMARK;
    const notes = this.notesAt(at);
    if (notes.some((other) => isRival(other) && other.stage > stage)) return;
    this.notesById.set(at, [
      ...notes.filter((other) => !isRival(other) || other.stage === stage),
      note,
    ]);
    this.mark(at, ({ tags }) => tags.add(tag));
  }

  private addFinding(finding: Finding): void {
    const { at, repeats, ends = [], severity, rule } = finding;
    for (const id of new Set([at, ...repeats, ...ends.map((end) => end.at)])) {
      if (id === undefined) continue;
      addTo(this.findingsById, id, finding);
      this.mark(id, (marks) => {
        if (rank(severity) > rank(marks.severity)) Object.assign(marks, { severity, rule });
      });
    }
  }

  private mark(id: RowId, apply: (marks: Marks) => void): void {
    const index = this.indexOf(id);
    if (index === undefined) return;
    for (const row of [index, ...this.foldsAround(index)]) apply(marksIn(this.rowMarks, row));
    if (this.rows[index].kind !== 'text') apply(marksIn(this.blockMarks, this.rows[index].block));
  }
}

function rank(severity: Severity | undefined): number {
  return SEVERITIES.indexOf(severity);
}

function marksIn(all: Map<number, Marks>, key: number): Marks {
  const marks = all.get(key) ?? { tags: new Set() };
  all.set(key, marks);
  return marks;
}

function addTo<Item>(lists: Map<RowId, Item[]>, id: RowId, item: Item): void {
  const list = lists.get(id);
  if (list === undefined) lists.set(id, [item]);
  else list.push(item);
}
