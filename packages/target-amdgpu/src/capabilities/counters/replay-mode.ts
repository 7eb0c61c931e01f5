/**
 * A gfx1250 wave starts in single-group replay, in which the hardware drains xcnt after each run of
 * memory accesses. Only code that sets multi-group replay, as LLVM's does, must wait for itself.
 */
import type { Func, Instruction } from '@gpuc/ir';
import { isAsmFunction } from '../../asm/types.js';
import { endsReplayGroup } from '../../isa/counter-facts.js';
import { modeChangeOf, MULTI_GROUP_REPLAY_BIT } from '../../isa/modes.js';
import { modeBitWritten } from '../../machine/describe/mode-writes.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';

/** True only for a kernel in which nothing, not even a callee, may set the bit. */
export function staysInSingleGroupReplay(func: Func, subtarget: AmdgpuSubtarget): boolean {
  if (!isAsmFunction(func) || func.entries.some(({ kind, isDead }) => !isDead && kind !== 'kernel'))
    return false;
  const maySetBit = (at: Instruction): boolean => {
    const info = subtarget.opcodeInfo(at);
    if (modeChangeOf(info) !== 'set-register') return !info.known;
    return (modeBitWritten(at, MULTI_GROUP_REPLAY_BIT, () => undefined) ?? 0) !== 0;
  };
  return !func.blocks.some(({ instructions }) =>
    instructions.some((at) => at.flow === 'call' || maySetBit(at)),
  );
}

/** Of a row of instructions that end a group, only the first has anything to drain. */
export function drainsReplayGroup(at: Instruction, subtarget: AmdgpuSubtarget): boolean {
  const { previous } = at;
  return (
    endsReplayGroup(subtarget.opcodeInfo(at)) &&
    (previous === undefined || !endsReplayGroup(subtarget.opcodeInfo(previous)))
  );
}
