/** The bytes that the lanes of a trial run touch. */
import { hasLane, wordAt } from '../values/words.js';
import type { Execution } from './trial-run.js';

/** The bytes of one lane at one of the access's offsets. */
export interface Piece {
  readonly execution: Execution;
  readonly lane: number;
  readonly part: number;
  readonly start: number;
  readonly end: number;
}

/** More pieces than this on one dword add nothing but time. */
const MOST_PIECES = 24;

export function piecesOf(execution: Execution): Piece[] {
  const pieces: Piece[] = [];
  for (let part = 0; part < execution.access.offsets.length; part++) {
    for (let lane = 0; lane < 32 * execution.exec.length; lane++)
      if (hasLane(execution.exec, lane)) pieces.push(pieceOf(execution, lane, part));
  }
  return pieces;
}

export function shareBytes(a: Piece, b: Piece): boolean {
  return a.start < b.end && b.start < a.end;
}

function pieceOf(execution: Execution, lane: number, part: number): Piece {
  const { addresses, access } = execution;
  const start = (wordAt(addresses, lane) + access.offsets[part]) >>> 0;
  return { execution, lane, part, start, end: start + access.size };
}

/** The fields of an entry of the index. */
const NEXT = 0;
const DEPTH = 1;
const EXECUTION = 2;
const PLACE = 3;
const DWORD = 4;
const FIELDS = 5;

/** The pieces of some executions, by dword. Each dword has a linked list, kept in one typed array. */
export class PieceIndex {
  private executions: readonly Execution[] = [];
  private readonly heads: Int32Array;
  private entries = new Int32Array(1024 * FIELDS);
  /** The first entry is unused, so that 0 can end a list. */
  private end = FIELDS;
  /** By execution: the last meeting that has no more use for it. */
  private settledIn = new Int32Array(0);
  private meetings = 0;

  /** Pieces beyond `capacity` bytes are left out. */
  constructor(private readonly capacity: number) {
    this.heads = new Int32Array(capacity / 4);
  }

  /** Forgets what it held. */
  fill(executions: readonly Execution[]): void {
    for (let at = FIELDS; at < this.end; at += FIELDS) this.heads[this.entries[at + DWORD]] = 0;
    this.end = FIELDS;
    this.executions = executions;
    this.settledIn = new Int32Array(executions.length);
    executions.forEach((execution, number) => this.add(execution, number));
  }

  /**
   * Calls `visit` for each indexed piece that shares a byte with one of the execution's, as long as
   * `isOpen` holds of that piece's execution.
   */
  meet(
    execution: Execution,
    isOpen: (other: Execution) => boolean,
    visit: (indexed: Piece, own: Piece) => void,
  ): void {
    const { heads, entries, settledIn } = this;
    const { exec, addresses, access } = execution;
    const meeting = ++this.meetings;
    for (let part = 0; part < access.offsets.length; part++) {
      for (let lane = 0; lane < 32 * exec.length; lane++) {
        const start = (wordAt(addresses, lane) + access.offsets[part]) | 0;
        if (start < 0 || start > this.capacity - access.size || !hasLane(exec, lane)) continue;
        for (let dword = start >> 2; 4 * dword < start + access.size; dword++) {
          for (let at = heads[dword]; at !== 0; at = entries[at + NEXT]) {
            const number = entries[at + EXECUTION];
            if (settledIn[number] === meeting) continue;
            if (!isOpen(this.executions[number])) settledIn[number] = meeting;
            else {
              const indexed = this.pieceAt(at);
              const own = pieceOf(execution, lane, part);
              if (shareBytes(indexed, own)) visit(indexed, own);
            }
          }
        }
      }
    }
  }

  /** The indexed pieces on the dword that holds this byte. */
  around(byte: number): Piece[] {
    const pieces: Piece[] = [];
    for (let at = this.heads[byte >> 2]; at !== 0; at = this.entries[at + NEXT])
      pieces.push(this.pieceAt(at));
    return pieces;
  }

  private pieceAt(at: number): Piece {
    const place = this.entries[at + PLACE];
    return pieceOf(this.executions[this.entries[at + EXECUTION]], place & 0xff, place >> 8);
  }

  private add({ exec, addresses, access }: Execution, number: number): void {
    for (let part = 0; part < access.offsets.length; part++) {
      let previous = -1;
      for (let lane = 0; lane < 32 * exec.length; lane++) {
        const start = (wordAt(addresses, lane) + access.offsets[part]) | 0;
        if (start < 0 || start > this.capacity - access.size || !hasLane(exec, lane)) continue;
        if (start === previous) continue;
        previous = start;
        for (let dword = start >> 2; 4 * dword < start + access.size; dword++)
          this.link(dword, number, (part << 8) | lane);
      }
    }
  }

  private link(dword: number, number: number, place: number): void {
    const next = this.heads[dword];
    const depth = this.entries[next + DEPTH];
    if (depth === MOST_PIECES) return;
    if (this.end === this.entries.length) {
      const old = this.entries;
      (this.entries = new Int32Array(4 * old.length)).set(old);
    }
    const { entries, end } = this;
    entries[end + NEXT] = next;
    entries[end + DEPTH] = depth + 1;
    entries[end + EXECUTION] = number;
    entries[end + PLACE] = place;
    entries[end + DWORD] = dword;
    this.heads[dword] = end;
    this.end += FIELDS;
  }
}
