import type { Instruction, MirBlock, MirFunction, MirInstruction, Shortcut, Skip } from '@gpuc/ir';
import { isDebugInfo } from '../../isa/opcodes/pseudo.js';

const CERTAIN = 2 ** 31;
/** Reserved registers are never listed as live. */
const RESERVED = /^(exec|mode|noreg|sgpr_null|flat_scr|src_)/;

export function mirSkipAt(branch: MirInstruction): Skip | undefined {
  const { block } = branch;
  const func = block.function;
  const target = func.blockNumbered(branch.operands[0]?.value);
  const [previous, next] = [branch.previous, branch.next];
  const jumps = next?.opcode === 'S_BRANCH';
  // With a second conditional branch or a kill beside it, its block has more ways out than two.
  if ((next !== undefined && !jumps) || previous?.operands.some(({ kind }) => kind === 'block')) {
    return undefined;
  }
  const body = jumps
    ? func.blockNumbered(next.operands[0]?.value)
    : func.blocks.at(block.index + 1);
  if (target === undefined || body === undefined) return undefined;
  return { branch, target, body, entryChance: block.probabilityOf(body) };
}

export function removeMirSkip(branch: MirInstruction, { target, body }: Skip): void {
  const { block } = branch;
  block.function.erase(branch);
  if (block.statedSuccessors === undefined || target === body) return;
  const others = block.statedSuccessors.filter((successor) => successor.block !== target);
  const sole = others.length === 1 && others[0].weight !== undefined;
  block.function.setSuccessors(block, sole ? [{ ...others[0], weight: CERTAIN }] : others);
}

export function mirObstacle(after: MirInstruction, before: MirInstruction): string | undefined {
  const inBundle = after.isBundled || after.next?.isBundled === true || before.isBundled;
  return inBundle ? 'it would stand in a bundle' : undefined;
}

export function addMirSkips(func: MirFunction, shortcuts: readonly Shortcut[]): void {
  const starts = new Set<Instruction | undefined>();
  for (const { after, before } of shortcuts) starts.add(after.next).add(before);
  // Within a block from the end, so that each split moves few instructions.
  const splits = func.blocks
    .map((block) => ({ block, successors: block.successors }))
    .flatMap(({ block, successors }) => splitPoints(block, successors, starts));
  for (const { first, liveIns } of splits) func.setLiveIns(func.splitBlock(first), liveIns);
  const { blocks } = func;
  for (const shortcut of shortcuts) {
    const block = shortcut.after.block as MirBlock;
    const target = shortcut.before.block as MirBlock;
    const successors = [blocks[block.index + 1], target];
    func.append(block, `S_CBRANCH_EXECZ ${target.ref}, implicit $exec`);
    func.setSuccessors(
      block,
      successors.map((successor) => ({ block: successor, weight: CERTAIN / 2 })),
    );
  }
}

/** The instructions that must start a block, last first, each with the registers live there. */
function splitPoints(
  block: MirBlock,
  successors: readonly MirBlock[],
  starts: ReadonlySet<Instruction | undefined>,
): { first: MirInstruction; liveIns: string[] }[] {
  if (!block.instructions.some((instruction) => starts.has(instruction))) return [];
  const points = [];
  const live = new Set(successors.flatMap(({ liveIns }) => liveIns));
  for (let at = block.last; at?.previous !== undefined; at = at.previous) {
    const registers = at.operands.filter(({ kind }) => kind === 'physical');
    for (const { isDef, name } of registers) if (isDef) live.delete(name);
    for (const { isDef, isUndef, name } of registers) {
      if (!isDef && !isUndef && !RESERVED.test(name) && !isDebugInfo(at.opcode)) live.add(name);
    }
    if (starts.has(at)) points.push({ first: at, liveIns: [...live] });
  }
  return points;
}
