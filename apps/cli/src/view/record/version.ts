import {
  findCycles,
  isMirFunction,
  type Annotation,
  type Diagnostic,
  type Func,
  type Location,
} from '@gpuc/ir';
import {
  REMARK,
  type Figures,
  type Finding,
  type Listing,
  type Note,
  type PastFinding,
  type Row,
  type RowId,
} from '../data.js';
import { listEntries, placeName, type Edits, type Entry } from './entries.js';
import { findingOf } from './findings.js';
import { renumberingOf } from './printed.js';
import type { Subject } from './row-ids.js';
import { RowWriter, type RowContext } from './rows.js';

/** A function between two edits. It gathers what passes say of it, and becomes a `Listing`. */
export class Version {
  readonly entries: readonly Entry[];
  readonly revision: number;
  readonly notes: Note[] = [];
  readonly findings: Finding[] = [];
  pastFindings: readonly PastFinding[] = [];
  figures: Figures | undefined;
  private readonly writer: RowWriter;
  private readonly outline: Pick<Listing, 'signature' | 'blocks' | 'loops' | 'renumbering'>;
  private readonly heard = new Set<string>();
  /** By stage and place: the edits that have no remark yet, the first last. */
  private readonly unremarked = new Map<string, Entry[]>();
  private byPlace: Map<string, Entry[]> | undefined;

  constructor(
    readonly func: Func,
    readonly stage: number,
    private readonly context: RowContext,
    edits?: Edits,
  ) {
    const shown = edits?.twin ?? func;
    this.revision = func.revision;
    this.entries = listEntries(func, edits);
    this.writer = new RowWriter(this.entries, context);
    const forest = findCycles(func.graph, func.graph.successors.keys());
    this.outline = {
      signature: signatureOf(func),
      blocks: func.blocks.map((block, index) => ({
        id: this.idOf(block) ?? '',
        name: shown.blocks[index].name,
        successors: [...func.graph.successors[index]],
        size: block.instructions.length,
        loop: forest.innermost(index)?.index,
        testsExec: context.facts.execTests.has(block) || undefined,
      })),
      loops: forest.cycles.map(({ header, depth, parent }) => ({
        header,
        depth,
        parent: parent?.index,
      })),
      renumbering: edits?.twin && renumberingOf(func, edits.twin, this.entries),
    };
  }

  get rows(): readonly Row[] {
    return this.writer.rows;
  }

  get listing(): Listing {
    const { stage, rows, notes, findings, pastFindings, figures } = this;
    const { files } = this.writer;
    return { ...this.outline, stage, files, rows, notes, findings, pastFindings, figures };
  }

  readonly idOf = (subject: Subject): RowId | undefined => this.context.ids.find(subject);

  idsOf(subjects: readonly Subject[]): RowId[] {
    return subjects.flatMap((subject) => this.idOf(subject) ?? []);
  }

  annotate(stage: number, { at, tag, text, causes = [] }: Annotation): void {
    const id = this.idOf(at);
    if (id !== undefined) this.notes.push({ stage, at: id, tag, text, causes: this.idsOf(causes) });
  }

  /**
   * An inserted line has its neighbour's place, so a pass's remarks there go to its edits there, in
   * turn. Any others go to the line itself.
   */
  remark(stage: number, { message, location }: Diagnostic): void {
    if (location === undefined) return;
    const place = `${stage} ${placeName(location)}`;
    const edits =
      this.unremarked.get(place) ??
      this.entriesAt(location)
        .filter(({ edit }) => edit?.stage === stage)
        .reverse();
    this.unremarked.set(place, edits);
    const edited = edits.pop();
    const at = edited ? this.idOf(edited.subject) : this.rowAt(location);
    if (at !== undefined && this.isNew([REMARK, stage, at, message]))
      this.notes.push({ stage, at, tag: REMARK, text: message, causes: [] });
  }

  /** A check that the pipeline repeats finds the same again, which is listed once. */
  report(stage: number, diagnostic: Diagnostic): void {
    const finding = findingOf(diagnostic, stage, this.rowAt);
    if (this.isNew([finding.rule, finding.at, finding.message])) this.findings.push(finding);
  }

  private isNew(parts: readonly unknown[]): boolean {
    const { size } = this.heard;
    return this.heard.add(parts.join('\n')).size > size;
  }

  /** The trips of a repetition share a place; `quote`, an instruction's text, tells them apart. */
  private readonly rowAt = (location: Location, quote?: string): RowId | undefined => {
    if (location.line === 0) return undefined;
    const entries = this.entriesAt(location);
    const isThere = ({ edit }: Entry): boolean => edit?.kind !== 'removed';
    const isOriginal = ({ kind, edit }: Entry): boolean =>
      kind === 'instruction' && edit?.kind !== 'added';
    const entry =
      (quote === undefined ? undefined : entries.find((at) => at.text === quote && isThere(at))) ??
      entries.find((at) => isOriginal(at) && isThere(at)) ??
      entries.at(0);
    return entry ? this.idOf(entry.subject) : this.writer.rowFor(location);
  };

  private entriesAt(location: Location): readonly Entry[] {
    if (this.byPlace === undefined) {
      this.byPlace = new Map();
      for (const entry of this.entries) {
        const place = placeName(entry.location);
        const entries = this.byPlace.get(place);
        if (entries === undefined) this.byPlace.set(place, [entry]);
        else entries.push(entry);
      }
    }
    return this.byPlace.get(placeName(location)) ?? [];
  }
}

function signatureOf(func: Func): string {
  const { location } = (isMirFunction(func) ? func.irFunction : undefined) ?? func;
  const line = location.sourceLine?.trim() ?? '';
  return (
    location.binary?.name ?? (line.startsWith('define') ? line.replace(/\s*\{$/, '') : func.name)
  );
}
