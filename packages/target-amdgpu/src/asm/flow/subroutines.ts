import { opcodeInfo } from '../../isa/opcodes/index.js';
import type { CodeInstruction, SubroutineCopy } from '../code/instruction.js';
import type { CodeBlock } from '../function.js';
import { mayWrite, scalarRegister } from './addresses.js';
import type { FlowWalk } from './walk.js';

const MAX_SUBROUTINE_SIZE = 2000;
const MAX_COPIED = 500_000;

/** The blocks that run between entering a subroutine and its return through `link`. */
interface Subroutine {
  readonly entry: CodeBlock;
  /** In the function's order, so that in a copy too a block falls into the one after it. */
  readonly blocks: readonly CodeBlock[];
  readonly returns: ReadonlySet<CodeBlock>;
  readonly size: number;
}

interface Call {
  readonly block: CodeBlock;
  readonly continuation: CodeBlock;
  readonly bodies: readonly Subroutine[];
}

/**
 * Gives each call of a local subroutine its own copy, so that no path enters from one call and
 * returns to another. Calls that can't have one share the original, which adds paths but loses none.
 * Returns the twins of each copied instruction.
 */
export function copySubroutines(walk: FlowWalk): Map<CodeInstruction, CodeInstruction[]> {
  const twins = new Map<CodeInstruction, CodeInstruction[]>();
  const calls = findCalls(walk);
  const used = new Set<Subroutine>();
  const taken = new Set<CodeBlock>();
  let copied = 0;
  for (const { block, continuation, bodies } of calls) {
    const size = bodies.reduce((sum, body) => sum + body.size, 0);
    // A call that is the first to reach a subroutine keeps the original, so none is left unreached.
    if (bodies.some((body) => !used.has(body)) || copied + size > MAX_COPIED) {
      for (const body of bodies) used.add(body);
      continue;
    }
    copied += size;
    taken.add(continuation);
    block.targets = bodies.map((body) => copyOf(body, continuation, twins));
  }
  const ends = new Set(calls.flatMap(({ bodies }) => bodies.flatMap((body) => [...body.returns])));
  for (const end of ends) end.targets = end.targets.filter((target) => !taken.has(target));
  return twins;
}

/** The blocks that may run between a local call and its return. */
export function subroutineBlocks({ localCalls }: FlowWalk): Set<CodeBlock> {
  const after = (block: CodeBlock): CodeBlock | undefined =>
    block.function.blocks.at(block.index + 1);
  const callers = [...localCalls.keys()].map(({ block }) => block);
  const continuations = new Set(callers.map(after));
  const blocks = new Set(callers.flatMap(({ targets }) => targets));
  for (const block of blocks) {
    const { last } = block;
    const mayReturn = last !== undefined && opcodeInfo(last.opcode).scalar?.verb === 'set-pc';
    for (const target of block.targets)
      if (!mayReturn || !continuations.has(target)) blocks.add(target);
    const next = last !== undefined && localCalls.has(last) ? after(block) : block.fallsTo;
    if (next !== undefined) blocks.add(next);
  }
  return blocks;
}

function findCalls(walk: FlowWalk): Call[] {
  const known = new Map<CodeBlock, Map<number, Subroutine | undefined>>();
  const calls: Call[] = [];
  for (const [{ block, problem }, link] of walk.localCalls) {
    const bodies = block.targets.map((entry) => {
      const byLink = known.get(entry) ?? new Map<number, Subroutine | undefined>();
      known.set(entry, byLink);
      if (!byLink.has(link)) byLink.set(link, subroutineAt(entry, link, walk));
      return byLink.get(link);
    });
    const continuation = block.function.blocks.at(block.index + 1);
    if (problem !== undefined || continuation === undefined) continue;
    if (!bodies.every((body) => body !== undefined)) continue;
    const returnsHere = (end: CodeBlock): boolean =>
      end.last !== undefined && walk.goesTo(end.last, continuation.start);
    if (bodies.every((body) => [...body.returns].every(returnsHere))) {
      calls.push({ block, continuation, bodies });
    }
  }
  return calls;
}

function subroutineAt(entry: CodeBlock, link: number, walk: FlowWalk): Subroutine | undefined {
  const blocks = new Set([entry]);
  const returns = new Set<CodeBlock>();
  let size = 0;
  for (const block of blocks) {
    size += block.instructions.length;
    if (size > MAX_SUBROUTINE_SIZE) return undefined;
    for (const at of block.instructions) {
      if (walk.localCalls.has(at) || mayWrite(at, link)) return undefined;
      if (opcodeInfo(at.opcode).scalar?.verb !== 'set-pc') continue;
      if (scalarRegister(at.operands[0]) !== link || at.flow !== 'jump') return undefined;
      returns.add(block);
    }
    if (returns.has(block)) continue;
    for (const target of block.targets) blocks.add(target);
    if (block.fallsTo !== undefined) blocks.add(block.fallsTo);
  }
  return { entry, blocks: [...blocks].sort((a, b) => a.index - b.index), returns, size };
}

function copyOf(
  { entry, blocks, returns }: Subroutine,
  continuation: CodeBlock,
  twins: Map<CodeInstruction, CodeInstruction[]>,
): CodeBlock {
  const func = continuation.function;
  const copy: SubroutineCopy = new Map();
  const copies = new Map<CodeBlock, CodeBlock>();
  for (const block of blocks) {
    const instructions = block.instructions.map((original) => {
      const twin = original.clone(copy);
      if (twins.get(original)?.push(twin) === undefined) twins.set(original, [twin]);
      return twin;
    });
    const made = func.addBlock(instructions[0], block.isTarget);
    for (const twin of instructions) func.adopt(twin, made);
    copies.set(block, made);
  }
  const inCopy = (block: CodeBlock): CodeBlock => copies.get(block) ?? block;
  for (const [block, made] of copies) {
    made.targets = returns.has(block) ? [continuation] : block.targets.map(inCopy);
    made.fallsTo = block.fallsTo && inCopy(block.fallsTo);
  }
  return inCopy(entry);
}
