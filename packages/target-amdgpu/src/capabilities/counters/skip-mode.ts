/** While VSKIP is set, vector instructions are skipped, and raise no counter. */
import type { CounterEffects, Func, Instruction } from '@gpuc/ir';
import { hasVskip, isSkippedByVskip, modeChangeOf } from '../../isa/modes.js';
import { isIndexingUnknown, maySkip } from '../../machine/describe/modes.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { effectsWith } from './effects.js';

const STAYS_SET =
  'may set VSKIP, which keeps loads from being counted, and it is not undone in its block';
const ANY_MODE = 'writes a value that is not known to the bit of MODE that indexes registers';

export interface Skipping {
  /** The vector instructions that may be skipped. */
  readonly skippable: ReadonlySet<Instruction>;
  /** The changes of mode that can't be followed, each with the reason. */
  readonly unfollowed: ReadonlyMap<Instruction, string>;
}

/** VSKIP is followed only within a block, since what is skipped together can't be told beyond one. */
export function skippingIn(func: Func, subtarget: AmdgpuSubtarget): Skipping | undefined {
  const { modes } = subtarget.instructions;
  if (!modes.isNeeded || !hasVskip(subtarget.chip)) return undefined;
  const skippable = new Set<Instruction>();
  const unfollowed = new Map<Instruction, string>();
  for (const block of func.blocks) {
    let start: Instruction | undefined;
    let stretch: Instruction[] = [];
    for (let at = block.first; at !== undefined; at = at.next) {
      const info = subtarget.opcodeInfo(at);
      if (info.flow === 'call' && start !== undefined) unfollowed.set(start, STAYS_SET);
      if (start !== undefined && isSkippedByVskip(info)) stretch.push(at);
      if (modeChangeOf(info) === undefined && info.flow !== 'end') continue;
      if (isIndexingUnknown(modes.after(at) & ~modes.before(at))) unfollowed.set(at, ANY_MODE);
      if (info.flow !== 'end' && maySkip(modes.after(at))) {
        if (!maySkip(modes.before(at))) start = at;
        continue;
      }
      for (const skipped of stretch) skippable.add(skipped);
      [start, stretch] = [undefined, []];
    }
    if (start !== undefined) unfollowed.set(start, STAYS_SET);
  }
  return skippable.size + unfollowed.size > 0 ? { skippable, unfollowed } : undefined;
}

export function withSkipping(
  { skippable, unfollowed }: Skipping,
  instruction: Instruction,
  effects: CounterEffects,
): CounterEffects {
  const reason = unfollowed.get(instruction);
  if (reason !== undefined)
    return effectsWith({ ...effects, problem: `${instruction.opcode} ${reason}` });
  if (!skippable.has(instruction)) return effects;
  // Its results may be pending as usual, but it proves nothing about older operations.
  const events = effects.events.map((event) => ({
    ...event,
    kind: { ...event.kind, queue: -1, likelyQueue: -1 },
  }));
  return effectsWith({ ...effects, events, finishes: [], clears: undefined });
}
