// The fields of `s_clause` and `s_delay_alu`. Both count the instructions that follow them, so
// inserting or removing an instruction must change them.

const LENGTH_MASK = 63;
const SKIP_SHIFT = 4;
const SKIP_MASK = 7 << SKIP_SHIFT;
const FIRST_DELAY_MASK = 15;

/** The longest clause that the field can hold. A chip's own limit is `maxClauseLength`. */
export const LONGEST_CLAUSE = LENGTH_MASK + 1;

/** The names of a delay's skip, by its value: how far its second instruction is from its first. */
export const SKIP_NAMES: readonly string[] = [
  'SAME',
  'NEXT',
  'SKIP_1',
  'SKIP_2',
  'SKIP_3',
  'SKIP_4',
];

export function lengthOfClause(immediate: number): number {
  return (immediate & LENGTH_MASK) + 1;
}

export function clauseWithLength(immediate: number, length: number): number {
  return (immediate & ~LENGTH_MASK) | (length - 1);
}

export function skipOfDelay(immediate: number): number {
  return (immediate & SKIP_MASK) >> SKIP_SHIFT;
}

/** Whether a delay's second instruction is still to come once `passed` instructions have gone by. */
export function skipReaches(skip: number, passed: number): boolean {
  return skip > 0 && skip >= passed;
}

export function skipFits(skip: number): boolean {
  return skip < SKIP_NAMES.length;
}

/** If the skip does not fit, the delay loses its second half, which costs only speed. */
export function delayWithSkip(immediate: number, skip: number): number {
  return skipFits(skip)
    ? (immediate & ~SKIP_MASK) | (skip << SKIP_SHIFT)
    : immediate & FIRST_DELAY_MASK;
}
