import type { RegisterRange } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import {
  distanceNeeded,
  LONGEST_DISTANCE,
  waitStatesOfNop,
  type HazardEnd,
} from '../../isa/hazards/margins.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { execRange, fileRange, namedRegister, NO_REGISTER, vccRange } from '../../isa/registers.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { CodeBlock } from '../function.js';
import type { AsmOperand } from '../types.js';

/** An instruction, with the wait states between it and the place in question. */
type Neighbour = readonly [HazardEnd, number];

const MAX_VISITS = 400;
const DPP = /^(?:row_|quad_|wave_|dpp)/;

/**
 * Whether the hardware may need the wait state that this instruction gives: whether, without it,
 * some pair of instructions around it would be too close. It errs towards yes.
 */
export function keepsDistance(instruction: CodeInstruction, chip: Chip | undefined): boolean {
  const earlier = neighbours(instruction, 'previous');
  const later = neighbours(instruction, 'next');
  if (earlier === undefined || later === undefined) return true;
  return earlier.some(([first, a]) =>
    later.some(
      ([second, b]) =>
        a + b < LONGEST_DISTANCE && a + b < distanceNeeded(first, second, 'erase', chip),
    ),
  );
}

/** On every path; undefined if there are too many. */
function neighbours(from: CodeInstruction, way: 'previous' | 'next'): Neighbour[] | undefined {
  const found: Neighbour[] = [];
  const nearest = new Map<CodeBlock, number>();
  const pending: [CodeBlock, CodeInstruction | undefined, number][] = [[from.block, from[way], 0]];
  for (let step = pending.pop(); step !== undefined; step = pending.pop()) {
    const [block] = step;
    let [, at, distance] = step;
    for (; at !== undefined && distance < LONGEST_DISTANCE; at = at[way]) {
      if (at === from) continue;
      found.push([endOf(at), distance]);
      distance += waitStates(at);
    }
    if (found.length + pending.length > MAX_VISITS) return undefined;
    if (distance >= LONGEST_DISTANCE) continue;
    for (const other of block.function.neighboursOf(block, way)) {
      if ((nearest.get(other) ?? Infinity) <= distance) continue;
      nearest.set(other, distance);
      pending.push([other, way === 'next' ? other.first : other.last, distance]);
    }
  }
  return found;
}

function waitStates({ opcode, operands }: CodeInstruction): number {
  const count = opcode === 's_nop' ? operands.at(0) : undefined;
  return count?.kind === 'immediate' ? waitStatesOfNop(count.value) : 1;
}

/** Every register that it names counts as read. Its results are its first operands. */
export function endOf({ opcode, operands, modifiers, dual, problem }: CodeInstruction): HazardEnd {
  const info = opcodeInfo(opcode);
  const results = operands.slice(0, info.writesMask || info.class === 'read-lane' ? 2 : 1);
  const isDpp = modifiers.some(({ name }) => DPP.test(name));
  const reads = [...operands, ...(dual?.operands ?? [])].flatMap(rangesOf);
  const writes = [...results, ...(dual?.operands.slice(0, 1) ?? [])].flatMap(rangesOf);
  if (info.unit !== 'smem') reads.push(execRange(64));
  // A comparison with two operands leaves out its result, which is vcc.
  if (info.class === 'compare' && operands.length < 3 && !info.writesExec)
    writes.push(vccRange(64));
  return {
    info: isDpp ? { ...info, crossLane: true } : info,
    known: info.known && problem === undefined,
    reads,
    writes,
    readsZeroFlag: operands.some((o) => o.kind === 'special' && o.name.endsWith('z')),
  };
}

function rangesOf(operand: AsmOperand): RegisterRange[] {
  if (operand.kind === 'list') return operand.registers.flatMap(rangesOf);
  const range =
    operand.kind === 'register'
      ? fileRange(operand.file, operand.first, operand.first + operand.count - 1)
      : operand.kind === 'special'
        ? namedRegister(operand.name)
        : undefined;
  return range === undefined || range === NO_REGISTER ? [] : [range];
}
