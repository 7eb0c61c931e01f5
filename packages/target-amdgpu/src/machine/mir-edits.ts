import type { MirInstruction } from '@gpuc/ir';
import { clauseWithLength, lengthOfClause, LONGEST_CLAUSE } from '../isa/hints.js';
import { keepAddends, keepDelay } from './mir-distances.js';

/** Inserts a four-byte instruction, and updates the clauses, delays and addends that span it. */
export function insertInMir(
  anchor: MirInstruction,
  text: string,
  isMeta: (at: MirInstruction) => boolean,
): MirInstruction {
  // A delay applies to the very next instruction.
  const place = anchor.previous?.opcode === 'S_DELAY_ALU' ? anchor.previous : anchor;
  const inserted = insertOutsideClause(place, text, isMeta);
  keepDelay(inserted, isMeta);
  keepAddends(inserted);
  return inserted;
}

/** Inserts ahead of a bundle rather than as its first member, and splits a clause that it falls in. */
function insertOutsideClause(
  anchor: MirInstruction,
  text: string,
  isMeta: (at: MirInstruction) => boolean,
): MirInstruction {
  const func = anchor.block.function;
  const clause = clauseAround(anchor, isMeta);
  if (clause === undefined || clause.before === 0) {
    const first = clause?.header ?? anchor;
    return func.insertBefore(
      first.isBundled && first.previous?.opcode === 'BUNDLE' ? first.previous : first,
      text,
    );
  }
  const { header, before, length } = clause;
  const clauseOf = (members: number): string =>
    `S_CLAUSE ${clauseWithLength(header.operands[0].value, members)}`;
  const inserted = func.insertBefore(anchor, text);
  // A clause covers two instructions at least.
  if (length - before > 1) func.insertBefore(anchor, clauseOf(length - before));
  if (before > 1) func.replace(header, clauseOf(before));
  else func.erase(header);
  return inserted;
}

/** The clause that covers the instruction, its length, and how many of its members come first. */
function clauseAround(
  member: MirInstruction,
  isMeta: (at: MirInstruction) => boolean,
): { header: MirInstruction; before: number; length: number } | undefined {
  if (!member.block.function.module.opcodes.includes('S_CLAUSE')) return undefined;
  let before = 0;
  for (let at = member.previous; at !== undefined && before < LONGEST_CLAUSE; at = at.previous) {
    if (at.opcode === 'S_CLAUSE') {
      const length = lengthOfClause(at.operands[0].value);
      return before < length ? { header: at, before, length } : undefined;
    }
    if (!isMeta(at)) before++;
  }
  return undefined;
}
