import type { Instruction } from '@gpuc/ir';

/** What is known of one value or branch. Reports and explanations at every level are made of these. */
export interface Verdict {
  /** As a person would name it: `%x`, `%5`, `v[4:5]`. Empty for a branch, a store and the like. */
  readonly name: string;
  /** Undefined for an argument, or a register that holds a value on entry. */
  readonly instruction: Instruction | undefined;
  /** Set where the verdict is on whether lanes go different ways here. */
  readonly isBranch?: boolean;
  /** Why it is divergent; undefined if it is uniform. */
  readonly cause: Cause | undefined;
}

/** The last step of a shortest chain from a source of divergence. */
export interface Cause {
  /**
   * `data`: it uses `from`. `join`: it merges what lanes got on the different ways out of the branch
   * `from`. `exit`: it uses a value of a loop that the branch `from` lets lanes leave on different
   * trips. `cycle`: it is in an irreducible cycle in which `from` puts lanes out of step.
   * `control`: it is written only in the lanes that `from` lets through.
   */
  readonly kind: 'source' | 'data' | 'join' | 'exit' | 'cycle' | 'control';
  /** Completes "%x is divergent: ...". */
  readonly reason: string;
  /** Undefined for a source. */
  readonly from?: Verdict;
}
