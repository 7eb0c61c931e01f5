import type { Block, CycleForest, Func, Instructions, KernelDeclaration, Kernels } from '@gpuc/ir';

/** A kernel with the target's facts about it. */
export interface Kernel {
  readonly func: Func;
  readonly declaration: KernelDeclaration;
  readonly instructions: Instructions;
  readonly facts: Kernels;
  /** The blocks that the launch can reach, in reverse postorder. */
  readonly blocks: readonly Block[];
  /** With every block as a root, as the dataflow solver takes them. */
  readonly cycles: CycleForest;
}

/** The state at each entry: `launched` at the first block, `unknown` at any other. */
export function seedsOf<State>(
  { func, facts }: Kernel,
  launched: State,
  unknown: State,
): Map<number, State> {
  const others = facts.otherEntries(func).map((index): [number, State] => [index, unknown]);
  return new Map([[0, launched], ...others]);
}
