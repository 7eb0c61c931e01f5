// One version of a function as a flat list, with what the latest edits did to it.
import type { Block, Func, Instruction, Location } from '@gpuc/ir';
import type { Edit } from '../data.js';

export interface Entry {
  readonly subject: Func | Block | Instruction;
  readonly kind: 'text' | 'block' | 'instruction';
  readonly block: number;
  /** Where passes place it, and its text as they know it. */
  readonly location: Location;
  readonly text: string;
  /** Its text in the output. */
  readonly printedText: string;
  /** Its own line in the text that is shown. Unset if it has none, like an inserted wait. */
  readonly shownAt: Location | undefined;
  /** Whether that line still says what it is. */
  readonly isAsWritten: boolean;
  readonly edit: Edit | undefined;
}

export interface Edits {
  readonly stage: number;
  readonly before: readonly Entry[];
  /** The function as it prints, which is then the text that is shown. */
  readonly twin: Func | undefined;
}

export function listEntries(func: Func, edits?: Edits): Entry[] {
  const twin = edits?.twin;
  const shown = twin ?? func;
  const before = new Map(edits?.before.map((entry) => [entry.subject, entry]));
  const entries: Entry[] = [];

  function editOf(subject: Entry['subject'], kind: Entry['kind'], text: string): Edit | undefined {
    if (edits === undefined) return undefined;
    const old = before.get(subject);
    if (old === undefined) return { kind: 'added', stage: edits.stage };
    if (kind !== 'instruction' || old.text === text) return old.edit;
    return { kind: 'changed', stage: edits.stage, was: old.printedText };
  }

  function add(subject: Entry['subject'], as: typeof subject, block: number, hasLine = true): void {
    const kind = 'text' in subject ? 'instruction' : 'index' in subject ? 'block' : 'text';
    const text = textOf(subject);
    const { location } = subject;
    const edit = editOf(subject, kind, text);
    const isInSource = edits === undefined || before.get(subject)?.shownAt !== undefined;
    const ownLine = twin ? as.location : isInSource ? location : undefined;
    entries.push({
      subject,
      kind,
      block,
      location,
      text,
      printedText: twin ? textOf(as) : text,
      shownAt: hasLine ? ownLine : undefined,
      isAsWritten: twin !== undefined || edit === undefined,
      edit,
    });
  }

  if (!startsOnLineOf(shown, shown.blocks.at(0))) add(func, shown, 0);
  func.blocks.forEach((block, index) => {
    const as = shown.blocks[index];
    add(block, as, index, !startsOnLineOf(as, as.first));
    const { instructions } = as;
    block.instructions.forEach((instruction, at) => add(instruction, instructions[at], index));
  });
  return edits ? withRemoved(entries, edits) : entries;
}

function textOf(subject: Entry['subject']): string {
  return 'text' in subject ? subject.text : subject.name;
}

function startsOnLineOf(outer: Func | Block, inner: Block | Instruction | undefined): boolean {
  return inner !== undefined && placeName(outer.location) === placeName(inner.location);
}

/** The same for all trips of a repetition, but not for two uses of a macro. */
export function placeName({ file, line, macroStack }: Location): string {
  const frames = macroStack?.map(({ position }) => position.line).join(':') ?? '';
  return `${file}:${line}:${frames}`;
}

/** An instruction that is gone follows the nearest entry before it that is still there. */
function withRemoved(entries: readonly Entry[], { stage, before, twin }: Edits): Entry[] {
  const present = new Set(entries.map(({ subject }) => subject));
  const goneAfter = new Map<Entry['subject'], Entry[]>();
  let gone: Entry[] = [];
  goneAfter.set(entries[0].subject, gone);
  for (const entry of before) {
    if (present.has(entry.subject)) {
      gone = goneAfter.get(entry.subject) ?? [];
      goneAfter.set(entry.subject, gone);
    } else if (entry.kind === 'instruction') {
      const edit: Edit = entry.edit?.kind === 'removed' ? entry.edit : { kind: 'removed', stage };
      gone.push({ ...entry, edit, shownAt: twin ? undefined : entry.shownAt });
    }
  }
  return entries.flatMap((entry) => [
    entry,
    ...(goneAfter.get(entry.subject) ?? []).map((removed) => ({ ...removed, block: entry.block })),
  ]);
}
