/** Finds the bytes that two accesses of a trial run really share. */
import type { LdsAccess } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import { wordAt } from '../values/words.js';
import { pairKey, type PairKey } from './doubts.js';
import { conflict } from './ownership.js';
import { PieceIndex, piecesOf, shareBytes, type Piece } from './pieces.js';
import type { Execution, TracedPhase } from './trial-run.js';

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

/** Gathers one witness for each pair of instructions. */
export class Collisions {
  readonly witnesses = new Map<PairKey, LdsWitness>();
  /** Writes whose data must be known to tell whether a collision does harm. */
  readonly lackData = new Set<Instruction>();
  /** How often a collision was left open for lack of data. */
  postponed = 0;
  private readonly index: PieceIndex;

  /** Nothing collides beyond `capacity` bytes. */
  constructor(private readonly capacity: number) {
    this.index = new PieceIndex(capacity);
  }

  /** Between two of these accesses, both started in the phase. */
  findRaces({ executions, carried }: TracedPhase, accesses: ReadonlySet<Instruction>): void {
    const asked = distinct(
      executions.filter(({ instruction, hasPolled }) => !hasPolled && accesses.has(instruction)),
    );
    if (!asked.some(isWrite)) return;
    this.index.fill([...asked, ...carried].filter(isWrite));
    for (const execution of asked) {
      const comesFirst = ({ order }: Execution): boolean => order <= execution.order;
      const keyOf = (other: Execution): PairKey =>
        comesFirst(other)
          ? pairKey(other.instruction, execution.instruction)
          : pairKey(execution.instruction, other.instruction);
      this.meet(
        execution,
        (other) => other.barrier === undefined && !this.witnesses.has(keyOf(other)),
        (other, own) =>
          this.witnesses.set(
            keyOf(other.execution),
            comesFirst(other.execution) ? witnessOf(other, own) : witnessOf(own, other),
          ),
      );
    }
  }

  /** Between an access and an operation that was unfinished at the barrier, if that pair is asked for. */
  findAcrossBarrier({ executions, carried }: TracedPhase, pairs: ReadonlySet<PairKey>): void {
    const keyOf = ({ instruction, barrier }: Execution): PairKey =>
      barrier === undefined ? -1 : pairKey(instruction, barrier);
    const isOpen = (other: Execution): boolean => this.isOpen(keyOf(other), pairs);
    const asked = carried.filter(isOpen);
    if (asked.length === 0) return;
    // Only a write conflicts with a read, and a reader's own writes may excuse it.
    const onlyReads = asked.every(({ access }) => access.kind === 'read');
    const started = distinct(
      executions.filter(
        ({ access, hasPolled }) => !hasPolled && (!onlyReads || access.kind !== 'read'),
      ),
    );
    const excuses = onlyReads ? [] : [...carried.filter((each) => !isOpen(each)), ...started];
    this.index.fill([...asked, ...excuses.filter(isWrite)]);
    for (const execution of started)
      this.meet(execution, isOpen, (other, own) =>
        this.witnesses.set(keyOf(other.execution), witnessOf(other, own)),
      );
  }

  /** Between an access and an unfinished DMA of its own wave, if that pair is asked for. */
  findOvertaking(execution: Execution, pairs: ReadonlySet<PairKey>): void {
    for (const dma of execution.overtakes) {
      const key = pairKey(dma.instruction, execution.instruction);
      if (dma.base !== execution.base || !this.isOpen(key, pairs)) continue;
      const stored = piecesOf(dma).filter(({ end }) => end <= this.capacity);
      const start = stored.reduce((least, piece) => Math.min(least, piece.start), Infinity);
      const end = stored.reduce((most, piece) => Math.max(most, piece.end), 0);
      for (const own of piecesOf(execution)) {
        const other =
          own.start < end && own.end > start && stored.find((each) => shareBytes(each, own));
        if (!other) continue;
        this.witnesses.set(key, witnessOf(other, own));
        break;
      }
    }
  }

  private isOpen(key: PairKey, pairs: ReadonlySet<PairKey>): boolean {
    return pairs.has(key) && !this.witnesses.has(key);
  }

  /** Reports the harmful collisions of the execution with indexed ones of other waves. */
  private meet(
    execution: Execution,
    isOpen: (other: Execution) => boolean,
    report: (other: Piece, own: Piece) => void,
  ): void {
    const { wave, base, access } = execution;
    this.index.meet(
      execution,
      (other) =>
        other.wave !== wave &&
        other.base === base &&
        conflict(other.access.kind, access.kind, other.barrier !== undefined) &&
        isOpen(other) &&
        !this.awaitsData(other, execution),
      (other, own) => {
        if (!this.agree(other, own) && !this.readsOwnWrite(own, other)) report(other, own);
      },
    );
  }

  /** Whether the reading wave has itself stored the very bytes that the other wave stores. */
  private readsOwnWrite(read: Piece, write: Piece): boolean {
    const { wave, order, access } = read.execution;
    if (access.kind !== 'read') return false;
    return this.index
      .around(Math.max(read.start, write.start))
      .some(
        (own) =>
          own.execution.wave === wave &&
          (own.execution.barrier !== undefined || own.execution.order < order) &&
          own.start <= write.start &&
          own.end >= write.end &&
          this.agree(own, write),
      );
  }

  /** Whether both are writes that store the same in the bytes that they share, or may do so. */
  private agree(a: Piece, b: Piece): boolean {
    if (!mayAgree(a.execution, b.execution)) return false;
    if (a.execution.data.length === 0 || b.execution.data.length === 0) {
      this.lackData.add(a.execution.instruction).add(b.execution.instruction);
      this.postponed++;
      return true;
    }
    for (let byte = Math.max(a.start, b.start); byte < Math.min(a.end, b.end); byte++)
      if (storedAt(a, byte) !== storedAt(b, byte)) return false;
    return true;
  }

  private awaitsData(a: Execution, b: Execution): boolean {
    const isAwaited = ({ instruction, data }: Execution): boolean =>
      data.length === 0 && this.lackData.has(instruction);
    if (!mayAgree(a, b) || !isAwaited(a) || !isAwaited(b)) return false;
    this.postponed++;
    return true;
  }
}

function isWrite({ access }: Execution): boolean {
  return access.kind === 'write';
}

/** What a DMA brings can't be shown to equal what a register holds. */
function mayAgree(a: Execution, b: Execution): boolean {
  if (!isWrite(a) || !isWrite(b) || a.access.isDma !== b.access.isDma) return false;
  return a.access.data.length > 0 && b.access.data.length > 0;
}

/** Without those that repeat an earlier one, as in a loop with no barrier. */
export function distinct(executions: readonly Execution[]): Execution[] {
  const seen = new Set<number>();
  return executions.filter(({ hash }) => !seen.has(hash) && seen.add(hash));
}

function witnessOf(earlier: Piece, later: Piece): LdsWitness {
  const byte = Math.max(earlier.start, later.start);
  const byteCount = Math.min(earlier.end, later.end) - byte;
  const isRelative = earlier.execution.base !== undefined;
  return { earlier: sideOf(earlier), later: sideOf(later), byte, byteCount, isRelative };
}

export function sideOf({ execution: { instruction, access, wave }, lane }: Piece): LaneAccess {
  return { instruction, kind: access.kind, wave, lane };
}

function storedAt({ execution: { data, access }, lane, part, start }: Piece, byte: number): number {
  const word = data[part * Math.ceil(access.size / 4) + ((byte - start) >> 2)];
  return (wordAt(word, lane) >>> (8 * (byte - start))) & 0xff;
}
