import {
  dominators,
  isLlvmFunction,
  type Block,
  type Cycle,
  type Func,
  type Instruction,
  type LlvmFunction,
} from '@gpuc/ir';
import type { Propagation } from './ssa/propagation.js';
import type { SsaUniformity } from './ssa/ssa-uniformity.js';
import { Role } from './ssa/value-graph.js';
import type { Verdict } from './verdict.js';

const DIVERGENT = '  DIVERGENT: ';
const UNIFORM = ' '.repeat(DIVERGENT.length);
const ALL_UNIFORM = 'ALL VALUES UNIFORM\n';

/** The layout of `opt -passes='print<uniformity>'`, and of llc's counterpart for MIR. */
export function printSsa(func: Func, uniformity: SsaUniformity): string {
  const { propagation } = uniformity;
  if (propagation.order.length === 0) return heading(func) + ALL_UNIFORM;
  let text = heading(func);
  if (isLlvmFunction(func)) text += printArguments(func, propagation);
  text += printCycles('CYCLES ASSUMED DIVERGENT', func, outermostOf(propagation.tangled));
  text += printCycles('CYCLES WITH DIVERGENT EXIT', func, [...propagation.left.keys()]);
  text += printTemporalUses(func, uniformity);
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

function outermostOf(cycles: ReadonlyMap<Cycle, number>): Cycle[] {
  return [...cycles.keys()].filter(({ parent }) => {
    while (parent !== undefined && !cycles.has(parent)) parent = parent.parent;
    return parent === undefined;
  });
}

function printCycles(title: string, func: Func, cycles: readonly Cycle[]): string {
  const lines = cycles.map((cycle) => `  ${printCycle(func, cycle)}\n`);
  return lines.length === 0 ? '' : `${title}:\n${lines.join('')}`;
}

function printCycle({ blocks }: Func, cycle: Cycle): string {
  const entries = new Set(cycle.entries);
  const others = cycle.nodes().filter((node) => !entries.has(node));
  const names = cycle.entries.map((node) => blocks[node].name).join(' ');
  const rest = others.map((node) => ` ${blocks[node].name}`).join('');
  return `depth=${cycle.depth}: entries(${names})${rest}`;
}

function printTemporalUses(func: Func, { view, propagation }: SsaUniformity): string {
  if (propagation.left.size === 0) return '';
  const { used, user, blockOf, instructions } = view.graph;
  const tree = dominators(func.graph);
  const cycleTexts = new Map<Cycle, string>();
  const end = isLlvmFunction(func) ? '\n' : '\n\n';
  let text = '';
  for (let use = 0; use < used.length; use++) {
    const [home, block] = [blockOf[used[use]], blockOf[user[use]]];
    const cycle = home === block ? undefined : propagation.cycleLeft(home, block);
    if (cycle === undefined || !tree.dominates(home, block)) continue;
    const cycleText = cycleTexts.get(cycle) ?? printCycle(func, cycle);
    cycleTexts.set(cycle, cycleText);
    text += `Value         :${textOf(func, instructions[used[use]])}${end}`;
    text += `Used by       :${textOf(func, instructions[user[use]])}${end}`;
    text += `Outside cycle :${cycleText}\n\n`;
  }
  return text && `\nTEMPORAL DIVERGENCE LIST:\n${text}`;
}

function textOf(func: Func, instruction: Instruction | undefined): string {
  return `${isLlvmFunction(func) ? '  ' : ''}${instruction?.text ?? ''}`;
}

function printBlock(block: Block, { view, propagation }: SsaUniformity): string {
  const { firstNode, instructions, roles, func } = view.graph;
  const isLlvm = isLlvmFunction(func);
  const branchMark = propagation.hasDivergentBranch(block.index) ? DIVERGENT : UNIFORM;
  let [values, ends] = ['', ''];
  for (let node = firstNode[block.index]; node < firstNode[block.index + 1]; node++) {
    const text = textOf(func, instructions[node]);
    const mark = propagation.isDivergent(node) ? DIVERGENT : UNIFORM;
    const isEnd = isLlvm ? instructions[node] === block.last : !view.isValue(node);
    if (isEnd || roles[node] === Role.branch) ends += `${branchMark}${text}\n`;
    else values += `${mark}${isLlvm ? '' : `${view.nameOf(node)}: `}${text}\n`;
  }
  return frame(block, values, ends);
}

function frame({ name }: Block, values: string, ends: string): string {
  return `\nBLOCK ${name}\nDEFINITIONS\n${values}TERMINATORS\n${ends}END BLOCK\n`;
}
