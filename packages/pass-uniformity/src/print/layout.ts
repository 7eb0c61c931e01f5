import { isLlvmFunction, type Block, type Func, type LlvmFunction } from '@gpuc/ir';
import type { Propagation } from '../ssa/propagation.js';
import type { SsaUniformity } from '../ssa/ssa-uniformity.js';
import { Role } from '../ssa/value-graph.js';
import type { Verdict } from '../verdict.js';
import { printCycles } from './cycles.js';
import { labelOf, lineOf } from './line.js';

const DIVERGENT = '  DIVERGENT: ';
const UNIFORM = ' '.repeat(DIVERGENT.length);
const ALL_UNIFORM = 'ALL VALUES UNIFORM\n';

/** The layout of `opt -passes='print<uniformity>'`, and of llc's counterpart for MIR. */
export function printSsa(func: Func, uniformity: SsaUniformity): string {
  const { propagation } = uniformity;
  if (propagation.order.length === 0) return heading(func) + ALL_UNIFORM;
  let text = heading(func);
  if (isLlvmFunction(func)) text += printArguments(func, propagation);
  text += printCycles(uniformity);
  for (const block of func.blocks) text += printBlock(block, uniformity);
  return text;
}

/** The same layout for allocated code, with a line for each register that is written. */
export function printAllocated(func: Func, verdicts: readonly Verdict[]): string {
  if (!verdicts.some(({ cause }) => cause)) return heading(func) + ALL_UNIFORM;
  const bodies = func.blocks.map(() => ['', '']);
  let inputs = '';
  for (const { name, instruction, isBranch, cause } of verdicts) {
    if (instruction !== undefined) {
      const line = `${cause ? DIVERGENT : UNIFORM}${name && `${name}: `}${instruction.text}\n`;
      bodies[instruction.block.index][name === '' && isBranch ? 1 : 0] += line;
    } else if (cause) inputs += `${DIVERGENT}${name}\n`;
  }
  const blocks = bodies.map(([values, ends], index) => frame(func.blocks[index], values, ends));
  return heading(func) + (inputs && `DIVERGENT ARGUMENTS:\n${inputs}`) + blocks.join('');
}

function heading(func: Func): string {
  return isLlvmFunction(func)
    ? `UniformityInfo for function '${func.name}':\n`
    : `MachineUniformityInfo for function: @${func.name}\n`;
}

function printArguments(func: LlvmFunction, propagation: Propagation): string {
  const lines = func.arguments
    .filter(({ index }) => propagation.isDivergent(index))
    .map(({ type, ref }) => `${DIVERGENT}${type.text} ${ref}\n`);
  return lines.length === 0 ? '' : `DIVERGENT ARGUMENTS:\n${lines.join('')}`;
}

function printBlock(block: Block, { view, propagation }: SsaUniformity): string {
  const { firstNode, instructions, isValue, roles, func } = view.graph;
  const isLlvm = isLlvmFunction(func);
  const branchMark = propagation.hasDivergentBranch(block.index) ? DIVERGENT : UNIFORM;
  let [values, ends] = ['', ''];
  for (let node = firstNode[block.index]; node < firstNode[block.index + 1]; node++) {
    const text = lineOf(view, node);
    const mark = propagation.isDivergent(node) ? DIVERGENT : UNIFORM;
    const isEnd = isLlvm ? instructions[node] === block.last : isValue[node] === 0;
    if (isEnd || roles[node] === Role.branch) ends += `${branchMark}${text}\n`;
    else values += `${mark}${text}\n`;
  }
  return frame(block, values, ends);
}

function frame(block: Block, values: string, ends: string): string {
  return `\nBLOCK ${labelOf(block)}\nDEFINITIONS\n${values}TERMINATORS\n${ends}END BLOCK\n`;
}
