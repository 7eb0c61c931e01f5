import type { Instruction } from '../../model/model.js';
import { sideOf, type LaneAccess } from './collisions.js';
import { piecesOf, type Piece } from './pieces.js';
import type { Execution } from './trial-run.js';

export interface Overrun extends LaneAccess {
  /** The last byte that the lane touches. */
  readonly byte: number;
}

/** For each instruction, its first lane that goes past the declared bytes without meaning to. */
export function overrunsIn(
  executions: readonly Execution[],
  declared: number,
  capacity: number,
): Overrun[] {
  const first = new Map<Instruction, Piece>();
  const firstOnChip = new Map<Instruction, Piece>();
  const parking = new Set<Instruction>();
  for (const execution of executions) {
    const { instruction, base } = execution;
    if (base !== undefined || firstOnChip.has(instruction)) continue;
    const pieces = piecesOf(execution);
    const outside = pieces.filter(({ end }) => end > declared);
    if (outside.length === 0) continue;
    const onChip = outside.find(({ start }) => start < capacity);
    if (!first.has(instruction)) first.set(instruction, outside[0]);
    if (onChip !== undefined) firstOnChip.set(instruction, onChip);
    else if (outside.length < pieces.length && isParked(outside)) parking.add(instruction);
  }
  return [...first].flatMap(([instruction, earliest]) => {
    const piece = parking.has(instruction) ? firstOnChip.get(instruction) : earliest;
    return piece ? { ...sideOf(piece), byte: piece.end - 1 } : [];
  });
}

/** Instead of turning lanes off, some kernels give them all one address that no LDS has. */
function isParked(pieces: readonly Piece[]): boolean {
  const own = pieces.filter(({ part }) => part === pieces[0].part);
  return own.length > 1 && own.every(({ start }) => start === own[0].start);
}
