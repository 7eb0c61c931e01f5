/** After an `s_setvskip`, vector instructions may be skipped, and then raise no counter. */
import type { CounterEffects, Func, Instruction } from '@gpuc/ir';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { effectsWith } from './effects.js';
import type { MachineInstruction } from '../../machine/operands.js';

/** An `s_setvskip` is followed only to the next one, or to the program's end, in its own block. */
export function skipModeEffects(start: Instruction, subtarget: AmdgpuSubtarget): CounterEffects {
  const isFollowed = turnsOff(start) || stretchAfter(start, subtarget) !== undefined;
  const problem = 's_setvskip may keep loads from being counted, and is not undone in its block';
  return effectsWith(isFollowed ? {} : { problem });
}

/** The vector instructions that may be skipped; undefined for most functions. */
export function skippableIn(func: Func, subtarget: AmdgpuSubtarget): Set<Instruction> | undefined {
  if (!func.module.opcodes.includes('s_setvskip')) return undefined;
  const stretches = func.blocks
    .flatMap(({ instructions }) => instructions)
    .filter((at) => at.opcode === 's_setvskip' && !turnsOff(at))
    .flatMap((start) => stretchAfter(start, subtarget) ?? []);
  return new Set(stretches.filter(({ opcode }) => !opcode.startsWith('s_')));
}

/** Its results may be pending as usual, but it proves nothing about older operations. */
export function whenSkippable(effects: CounterEffects): CounterEffects {
  const events = effects.events.map((event) => ({
    ...event,
    kind: { ...event.kind, queue: -1, likelyQueue: -1 },
  }));
  return effectsWith({ ...effects, events, finishes: [], clears: undefined });
}

function turnsOff(instruction: Instruction): boolean {
  const bits = (instruction as MachineInstruction).operands.at(0);
  return bits?.kind === 'immediate' && bits.value === 0;
}

function stretchAfter(start: Instruction, subtarget: AmdgpuSubtarget): Instruction[] | undefined {
  const stretch: Instruction[] = [];
  for (let at = start.next; at !== undefined; at = at.next) {
    const { flow } = subtarget.opcodeInfo(at);
    if (at.opcode === 's_setvskip' || at.opcode === 's_endpgm') return stretch;
    if (flow !== 'next') return undefined;
    stretch.push(at);
  }
  return undefined;
}
