// Cuts a function into runs of instructions during which each lane stays on or off.
import { rangesOverlap, type Instructions } from '../../capabilities/instructions.js';
import type { RegisterFlow } from '../../capabilities/register-flow.js';
import { createGraph, type Graph } from '../../graph/graph.js';
import type { Block, Func, Instruction } from '../../model/model.js';
import type { MachineFacts } from '../facts.js';

export interface LaneFacts extends MachineFacts {
  readonly flow: RegisterFlow;
}

export interface Segment {
  readonly block: Block;
  /** Only the last may change exec. */
  readonly code: readonly Instruction[];
  /** Whether control may go from here to the block's successors. */
  readonly leavesBlock: boolean;
}

export interface Segments {
  readonly list: readonly Segment[];
  readonly graph: Graph;
  /** By block: its first segment. */
  readonly starts: Int32Array;
  /** By instruction id: its segment, and its place in that segment's `code`. */
  readonly segmentOf: Int32Array;
  readonly placeOf: Int32Array;
  readonly changesExec: boolean;
}

export function cutIntoSegments(func: Func, facts: LaneFacts): Segments {
  const list: Segment[] = [];
  const starts = new Int32Array(func.blocks.length);
  const segmentOf = new Int32Array(func.instructionIdLimit);
  const placeOf = new Int32Array(func.instructionIdLimit);
  let changesExec = false;
  for (const block of func.blocks) {
    starts[block.index] = list.length;
    let code: Instruction[] = [];
    for (let at = block.first; at !== undefined; at = at.next) {
      segmentOf[at.id] = list.length;
      placeOf[at.id] = code.push(at) - 1;
      const leavesBlock = leavesEarly(at, facts.instructions);
      const isMask = mayChangeExec(at, facts);
      changesExec ||= isMask;
      if (at.next === undefined || !(leavesBlock || isMask)) continue;
      list.push({ block, code, leavesBlock });
      code = [];
    }
    list.push({ block, code, leavesBlock: true });
  }
  const edges = list.map(({ block, leavesBlock }, index) => {
    const next = leavesBlock ? func.graph.successors[block.index].map((to) => starts[to]) : [];
    return list.at(index + 1)?.block === block ? [index + 1, ...next] : next;
  });
  return { list, graph: createGraph(edges), starts, segmentOf, placeOf, changesExec };
}

/** MIR may go on after a branch, with more than the jump that ends its block. */
function leavesEarly(instruction: Instruction, instructions: Instructions): boolean {
  const { flow } = instructions.describe(instruction);
  const { next } = instruction;
  if (next === undefined || (flow !== 'branch' && flow !== 'jump')) return false;
  return instructions.describe(next).flow !== 'jump';
}

function mayChangeExec(instruction: Instruction, { instructions, effects }: LaneFacts): boolean {
  if (!instructions.describe(instruction).known) return true;
  const { writes } = effects.registers(instruction);
  for (let at = 0; at < writes.length; at++) {
    if (rangesOverlap(writes[at], instructions.exec)) return true;
  }
  return false;
}
