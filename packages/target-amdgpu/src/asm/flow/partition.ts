import { GpucError } from '@gpuc/ir';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { isTrapReturn } from '../../isa/opcodes/traps.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Label, Program } from '../code/program.js';
import { CodeFunction, type CodeBlock } from '../function.js';
import type { CodeModule } from '../module.js';
import type { AsmFunctionKind } from '../types.js';
import { isGetPc, mayWrite, scalarRegister } from './addresses.js';
import { subroutineBlocks } from './subroutines.js';
import { LINK_REGISTER, UNKNOWN_TARGET, type FlowWalk } from './walk.js';

/** Cuts the code that the walk reached into functions and blocks. */
export function partition(module: CodeModule, walk: FlowWalk): CodeFunction[] {
  const { program } = module;
  const starts = functionStarts(program, walk);
  const isLeader = walk.isTarget.slice();
  for (const root of walk.roots) isLeader[root.index] = 1;

  const functions = starts.map((start, at) => {
    const end = starts[at + 1]?.index ?? program.items.length;
    const func = new CodeFunction(module, start, nameOf(program, start));
    fillBlocks(func, start.index, end, isLeader, walk);
    if (at === 0) addCodeAhead(func, isLeader, walk);
    return func;
  });
  walk.targets.forEach((targets, { block }) => {
    block.targets = targets.map((target) => target.block);
  });
  const answers = new Map<string, boolean>();
  const inSubroutines = walk.open.size > 0 ? subroutineBlocks(walk) : undefined;
  for (const jump of walk.open)
    settleOpenJump(program, jump, inSubroutines?.has(jump.block) === true, walk, answers);
  const roots = [...walk.roots].sort((a, b) => a.index - b.index);
  let isLost: boolean | undefined;
  const followsAll = (): boolean =>
    !(isLost ??= program.items.some((at) => at.kind === 'instruction' && at.problem !== undefined));
  for (const root of roots) {
    const { block } = root;
    // Code after a label, after padding or data, or at a section's start may be entered from outside.
    const isDead =
      !walk.isLive(root) &&
      program.readOnly === undefined &&
      root.index > 0 &&
      program.items[root.index - 1].kind === 'instruction' &&
      followsAll();
    const kind = kindOf(program, root, walk);
    const mayFollowLostJump = kind !== 'kernel' && program.readOnly === undefined && !followsAll();
    block.function.hasOwnLink ||= walk.calledWithOwnLink.has(root);
    block.function.entries.push({ block, kind, isDead, mayFollowLostJump });
  }
  refuseTruncation(program, functions.at(-1), walk);
  return functions;
}

/** Each named entry starts a function, unless a branch or a fall joins the code on its two sides. */
function functionStarts(program: Program, walk: FlowWalk): CodeInstruction[] {
  const roots = [...walk.roots].sort((a, b) => a.index - b.index);
  const rootOver = new Int32Array(program.items.length);
  roots.forEach(({ index }, at) => rootOver.fill(at, index, roots[at + 1]?.index));
  const crossings = new Int32Array(roots.length + 1);
  walk.targets.forEach((targets, branch) => {
    const from = rootOver[branch.index];
    targets.forEach((target) => {
      const to = rootOver[target.index];
      crossings[Math.min(from, to) + 1]++;
      crossings[Math.max(from, to) + 1]--;
    });
  });
  for (let at = 1; at < crossings.length; at++) crossings[at] += crossings[at - 1];
  return roots.filter((root, at) => {
    if (at === 0) return true;
    if (crossings[at] > 0) return false;
    let before = root.index - 1;
    while (['label', 'padding'].includes(program.items[before].kind)) before--;
    const previous = program.items[before];
    if (previous.kind === 'end') return true;
    if (previous.kind === 'instruction' && walk.reach[before] && goesOn(previous, walk))
      return false;
    const named = program.labelsBefore(root.index).some(({ name }) => !/^(?:\.L|\d)/.test(name));
    return named || walk.called.has(root);
  });
}

function goesOn(instruction: CodeInstruction, walk: FlowWalk): boolean {
  const { flow } = instruction;
  return (
    (flow === 'next' || flow === 'branch' || flow === 'call') && !walk.deadEnds.has(instruction)
  );
}

function fillBlocks(
  func: CodeFunction,
  start: number,
  end: number,
  isLeader: Uint8Array,
  walk: FlowWalk,
): void {
  const { items } = func.module.program;
  let block: CodeBlock | undefined;
  let previous: CodeInstruction | undefined;
  for (let index = start; index < end; index++) {
    const item = items[index];
    if (item.kind !== 'instruction' || walk.reach[index] === 0) continue;
    const ended =
      previous?.flow !== 'next' && (previous?.flow !== 'call' || walk.targets.has(previous));
    if (block === undefined || ended || isLeader[index] === 1) {
      const next = func.addBlock(item, isLeader[index] === 1);
      if (block !== undefined && previous !== undefined && goesOn(previous, walk))
        block.fallsTo = next;
      block = next;
    }
    previous = func.adopt(item, block);
    if (item.flow === 'return' && !isTrapReturn(item.opcode)) func.returns = true;
  }
}

/** Code ahead of the file's first entry, such as a subroutine, goes last: a function starts with its entry. */
function addCodeAhead(func: CodeFunction, isLeader: Uint8Array, walk: FlowWalk): void {
  const { blocks, start } = func;
  const { length } = blocks;
  fillBlocks(func, 0, start.index, isLeader, walk);
  const block = blocks.at(-1);
  if (blocks.length > length && block?.last !== undefined && goesOn(block.last, walk))
    block.fallsTo = start.block;
}

function nameOf(program: Program, { index }: CodeInstruction): Label | undefined {
  const labels = program.labelsBefore(index);
  return (
    labels.findLast(({ name }) => program.isExported(name)) ??
    labels.find(({ name }) => !name.startsWith('.L')) ??
    labels.at(0)
  );
}

function isKernel(program: Program, root: CodeInstruction): boolean {
  return program.declarations.get(nameOf(program, root)?.name ?? '')?.kernel === true;
}

function kindOf(program: Program, root: CodeInstruction, walk: FlowWalk): AsmFunctionKind {
  if (isKernel(program, root)) return 'kernel';
  if (walk.called.has(root)) return 'callable';
  const func = root.block.function;
  const named = root === func.start || program.isExported(nameOf(program, root)?.name ?? '');
  return named && func.returns ? 'callable' : 'undeclared';
}

/**
 * A jump to an address from outside is a return if the register can only hold what came in. Inside a
 * local subroutine, a register that was ever written may hold the way back to the local call instead.
 */
function settleOpenJump(
  program: Program,
  jump: CodeInstruction,
  isInSubroutine: boolean,
  walk: FlowWalk,
  answers: Map<string, boolean>,
): void {
  const func = jump.block.function;
  // A function may have thousands of these, so it is searched once for each question.
  const hasAny = (question: string, test: (at: CodeInstruction) => boolean): boolean => {
    const key = `${func.start.index} ${question}`;
    const answer = answers.get(key) ?? func.blocks.some((block) => block.instructions.some(test));
    answers.set(key, answer);
    return answer;
  };
  const register = scalarRegister(jump.operands[0]);
  const declared = program.declarations.get(func.name)?.type === 'function';
  const inKernel = isKernel(program, func.start) && walk.isLive(jump);
  const returns =
    register >= 0 &&
    !inKernel &&
    jump.problem === undefined &&
    jump.opcode !== 's_add_pc_i64' &&
    (isInSubroutine
      ? !hasAny(`changes ${register}`, (at) => mayWrite(at, register))
      : (register === LINK_REGISTER && (declared || program.readOnly !== undefined)) ||
        !hasAny(`writes ${register}`, (at) => mayWrite(at, register) && !isRestore(at)));
  jump.flow = returns ? 'return' : 'indirect';
  func.returns ||= returns;
  if (returns) return;
  jump.problem ??= UNKNOWN_TARGET;
  const takesAddress = (at: CodeInstruction): boolean =>
    isGetPc(at.opcode) || walk.localCalls.has(at);
  // Its address may come from distances that were lost sight of, and that an edit would break.
  if (hasAny('takes an address', takesAddress)) walk.tracker.unfollowed.add(jump);
}

/** Whether it may fetch back a return address that was put aside. */
function isRestore({ opcode, operands }: CodeInstruction): boolean {
  const info = opcodeInfo(opcode);
  if (info.flow === 'call') return true;
  if (info.class !== 'read-lane' && info.scalar?.verb !== 'move') return false;
  // A copy or a lane of any other register may hold an address that was loaded or computed.
  return operands[1]?.kind === 'register' && isLink(operands[0]);
}

function isLink(operand: CodeInstruction['operands'][number]): boolean {
  return scalarRegister(operand) >> 1 === LINK_REGISTER >> 1;
}

/** A declared function that just stops, with the file, has lost its end. */
function refuseTruncation(program: Program, func: CodeFunction | undefined, walk: FlowWalk): void {
  const last = func?.blocks.findLast(({ start }) => start.index >= func.start.index)?.last;
  if (func === undefined || last === undefined || program.readOnly !== undefined) return;
  const { type, sized } = program.declarations.get(func.name) ?? {};
  const { file, end } = last.origin;
  if (type !== 'function' || sized === true || !walk.deadEnds.has(last)) return;
  if (last.frame !== undefined || last.problem !== undefined) return;
  if (/\n\s*[^\s;/#]/.test(file.text.slice(end))) return;
  const message = `the file ends in the middle of '${func.name}'; is it truncated?`;
  throw new GpucError('syntax', message, last.location);
}
