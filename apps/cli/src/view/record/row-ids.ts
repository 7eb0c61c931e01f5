import type { Block, Func, Instruction, Position } from '@gpuc/ir';
import type { RowId } from '../data.js';

/** What a row shows: a part of the program, or a key for a row that has no object. */
export type Subject = Instruction | Block | Func | string;

/** Gives the rows of one function ids that read like line numbers, and last through all stages. */
export class RowIds {
  private readonly ids = new Map<Subject, RowId>();
  private readonly files = new Map<string, number>();
  private readonly ownedLines = new Set<string>();
  /** By line: how many rows are numbered after it. */
  private readonly suffixes = new Map<string, number>();

  constructor(input: string) {
    this.files.set(input, 0);
  }

  /** `isLine`: the row is that line of the source, rather than a part or a neighbour of it. */
  assign(subject: Subject, position: Position, isLine: boolean): RowId {
    let id = this.ids.get(subject);
    if (id === undefined) this.ids.set(subject, (id = this.create(position, isLine)));
    return id;
  }

  find(subject: Subject): RowId | undefined {
    return this.ids.get(subject);
  }

  private create({ file, line }: Position, isLine: boolean): RowId {
    const fileNumber = this.files.get(file) ?? this.files.size;
    this.files.set(file, fileNumber);
    const base = fileNumber === 0 ? String(line) : `${fileNumber}:${line}`;
    if (isLine && !this.ownedLines.has(base)) {
      this.ownedLines.add(base);
      return base;
    }
    const suffix = (this.suffixes.get(base) ?? 0) + 1;
    this.suffixes.set(base, suffix);
    return `${base}.${suffix}`;
  }
}
