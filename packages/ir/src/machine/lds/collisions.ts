/** Finds the bytes that two accesses of a trial run really share. */
import type { LdsAccess } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import { hasLane, wordAt, type LaneMask, type Words } from '../values/words.js';
import { conflict } from './ownership.js';
import { LDS_LIMIT } from './touches.js';

/** One execution of an LDS access by one wave. */
export interface Execution {
  readonly instruction: Instruction;
  readonly access: LdsAccess;
  readonly wave: number;
  /** How many instructions of the slice its wave had run since the last barrier. */
  readonly order: number;
  readonly exec: LaneMask;
  readonly addresses: Words;
  readonly data: readonly Words[];
  /** The unknown from which its addresses count; only those with the same one are compared. */
  readonly base: object | undefined;
  /** The last barrier, if it was unfinished there. */
  barrier: Instruction | undefined;
}

/** One side of a witness. */
export interface LaneAccess {
  readonly instruction: Instruction;
  readonly kind: LdsAccess['kind'];
  readonly wave: number;
  readonly lane: number;
}

/** Two accesses that reach one byte in some run of the kernel. */
export interface LdsWitness {
  readonly earlier: LaneAccess;
  readonly later: LaneAccess;
  /** The first byte of those that the two lanes share, and their number. */
  readonly byte: number;
  readonly byteCount: number;
  /** The addresses include an unknown that both share, so `byte` is only an example. */
  readonly isRelative: boolean;
}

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
  const { access, exec, addresses } = execution;
  const pieces: Piece[] = [];
  access.offsets.forEach((offset, part) => {
    for (let lane = 0; lane < 32 * exec.length; lane++) {
      const start = (wordAt(addresses, lane) + offset) >>> 0;
      if (hasLane(exec, lane))
        pieces.push({ execution, lane, part, start, end: start + access.size });
    }
  });
  return pieces;
}

export function witnessOf(earlier: Piece, later: Piece): LdsWitness {
  const side = ({ execution: { instruction, access, wave }, lane }: Piece): LaneAccess => ({
    instruction,
    kind: access.kind,
    wave,
    lane,
  });
  const byte = Math.max(earlier.start, later.start);
  const byteCount = Math.min(earlier.end, later.end) - byte;
  const isRelative = earlier.execution.base !== undefined;
  return { earlier: side(earlier), later: side(later), byte, byteCount, isRelative };
}

/** The pieces of some executions, by dword. */
export class PieceIndex {
  private readonly byDword = new Map<number, Piece[]>();

  constructor(executions: readonly Execution[]) {
    for (const execution of executions) {
      for (const piece of piecesOf(execution)) {
        for (
          let dword = piece.start >> 2;
          4 * dword < piece.end && piece.end <= LDS_LIMIT;
          dword++
        ) {
          const pieces = this.byDword.get(dword);
          const last = pieces?.at(-1);
          if (pieces === undefined) this.byDword.set(dword, [piece]);
          else if (
            pieces.length < MOST_PIECES &&
            (last?.execution !== execution || last.start !== piece.start)
          )
            pieces.push(piece);
        }
      }
    }
  }

  /** Calls `visit` for each indexed piece that shares a byte with one of the execution's. */
  meet(
    execution: Execution,
    visit: (indexed: Piece, own: Piece, all: readonly Piece[]) => void,
  ): void {
    if (this.byDword.size === 0) return;
    for (const own of piecesOf(execution)) {
      for (let dword = own.start >> 2; 4 * dword < own.end && own.end <= LDS_LIMIT; dword++) {
        const all = this.byDword.get(dword);
        if (all === undefined) continue;
        for (const indexed of all)
          if (indexed.execution.base === execution.base && shareBytes(indexed, own))
            visit(indexed, own, all);
      }
    }
  }
}

/**
 * Calls `report` for the accesses of different waves that conflict in one phase. `carried` are the
 * operations that were unfinished at its barrier; they come first in a pair.
 */
export function findCollisions(
  executions: readonly Execution[],
  carried: readonly Execution[],
  report: (earlier: Piece, later: Piece) => void,
): void {
  const changes = ({ access }: Execution): boolean => access.kind !== 'read';
  const index = new PieceIndex([...carried, ...executions.filter(changes)]);
  for (const execution of executions) {
    index.meet(execution, (other, own, all) => {
      const { wave, access, barrier, order } = other.execution;
      if (
        wave === execution.wave ||
        !conflict(access.kind, execution.access.kind, barrier !== undefined)
      )
        return;
      if (agree(other, own) || readsOwnWrite(own, other, all) || readsOwnWrite(other, own, all))
        return;
      if (barrier !== undefined || order <= execution.order) report(other, own);
      else report(own, other);
    });
  }
}

/** Whether the reading wave has itself stored the very bytes that the other wave stores. */
function readsOwnWrite(read: Piece, write: Piece, all: readonly Piece[]): boolean {
  const { wave, order, access, barrier } = read.execution;
  if (access.kind !== 'read' || barrier !== undefined) return false;
  return all.some(
    (own) =>
      own.execution.wave === wave &&
      (own.execution.barrier !== undefined || own.execution.order < order) &&
      own.start <= write.start &&
      own.end >= write.end &&
      agree(own, write),
  );
}

/** Whether both are writes, and store the same in the bytes that they share. */
function agree(a: Piece, b: Piece): boolean {
  if (a.execution.data.length === 0 || b.execution.data.length === 0) return false;
  for (let byte = Math.max(a.start, b.start); byte < Math.min(a.end, b.end); byte++)
    if (storedAt(a, byte) !== storedAt(b, byte)) return false;
  return true;
}

function storedAt({ execution: { data, access }, lane, part, start }: Piece, byte: number): number {
  const word = data[part * Math.ceil(access.size / 4) + ((byte - start) >> 2)];
  return (wordAt(word, lane) >>> (8 * (byte - start))) & 0xff;
}

function shareBytes(a: Piece, b: Piece): boolean {
  return a.start < b.end && b.start < a.end;
}
