import type { Block, Instruction, MirInstruction } from '@gpuc/ir';
import type { CodeInstruction } from '../../asm/code/instruction.js';
import type { CodeFunction } from '../../asm/function.js';
import { KERNEL_HEADER_BYTES, sharesVgprFile } from '../../isa/descriptor.js';
import { insertInMir } from '../../machine/mir-edits.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { keepInputsAlive } from './mir-liveness.js';

/** A gap in a block: ahead of an instruction, or at the end. */
export interface Gap<I extends Instruction = Instruction> {
  readonly block: Block<I>;
  readonly next: I | undefined;
}

/** How one format takes new instructions. */
export interface Placer<I extends Instruction = Instruction> {
  obstacle(gap: Gap<I>): string | undefined;
  insert(gap: Gap<I>, text: string): I;
}

export class AssemblyPlacer implements Placer<CodeInstruction> {
  constructor(private readonly subtarget: AmdgpuSubtarget) {}

  obstacle({ block, next }: Gap<CodeInstruction>): string | undefined {
    const near = next ?? block.last;
    if (near === undefined) return 'the block is empty';
    const func = near.block.function;
    const { editor } = func.module;
    const obstacle = editor.obstacle(next ? 'insert-before' : 'insert-after', near);
    if (obstacle !== undefined) return obstacle;
    const site = next && editor.sitesBefore(next).find(({ before }) => before === next);
    if ((site?.copies ?? editor.copiesOf(near).length) > 1) {
      return 'its line is expanded, or called as a subroutine, in more than one place';
    }
    return this.isPreloadHeader(func, near)
      ? 'firmware that preloads arguments skips this code'
      : undefined;
  }

  insert({ block, next }: Gap<CodeInstruction>, text: string): CodeInstruction {
    const func = block.function as CodeFunction;
    return next ? func.insertBefore(next, text) : func.append(func.blocks[block.index], text);
  }

  private isPreloadHeader(func: CodeFunction, { block }: CodeInstruction): boolean {
    const preloads = func.descriptor.get('user_sgpr_kernarg_preload_length');
    if (!preloads || !sharesVgprFile(this.subtarget.chip)) return false;
    return (block.address ?? 0) - (func.start.address ?? 0) < KERNEL_HEADER_BYTES;
  }
}

export class MirPlacer implements Placer<MirInstruction> {
  constructor(private readonly subtarget: AmdgpuSubtarget) {}

  obstacle({ block, next }: Gap<MirInstruction>): string | undefined {
    let previous = next ? next.previous : block.last;
    while (previous !== undefined && this.isMeta(previous)) previous = previous.previous;
    const flow = previous && this.subtarget.opcodeInfo(previous).flow;
    if (flow !== undefined && flow !== 'next' && flow !== 'call') {
      return "in MIR only a branch may follow a block's first branch";
    }
    const isPart =
      bundleAround(next)?.some((member) => !this.mayLeaveBundle(member)) === true ||
      next?.operands.some(({ targetFlags }) => targetFlags?.includes('rel')) === true;
    return isPart ? 'it would part instructions that must stay together' : undefined;
  }

  insert({ block, next }: Gap<MirInstruction>, text: string): MirInstruction {
    const func = (block as MirInstruction['block']).function;
    const [header, ...members] = bundleAround(next) ?? [];
    if (header !== undefined) func.erase(header);
    for (const member of members.filter(({ text }) => text.includes('internal '))) {
      func.replace(member, member.text.replaceAll(/\binternal /g, ''));
    }
    const inserted = next
      ? insertInMir(next, text, (at) => this.isMeta(at))
      : func.append(func.blocks[block.index], text);
    keepInputsAlive(inserted);
    return inserted;
  }

  private isMeta(instruction: MirInstruction): boolean {
    return this.subtarget.opcodeInfo(instruction).unit === 'meta';
  }

  /** LLVM bundles accesses only to keep them close. Any other bundle is for correctness. */
  private mayLeaveBundle(member: MirInstruction): boolean {
    const { unit, loads, stores, operation } = this.subtarget.opcodeInfo(member);
    if (operation === 'gws') return false;
    return unit === 'meta' || loads || stores || operation === 'hint' || operation === 'wait';
  }
}

/** The header and members of the bundle that would be parted by code ahead of the instruction. */
function bundleAround(next: MirInstruction | undefined): MirInstruction[] | undefined {
  if (next?.isBundled !== true || next.previous?.isBundled !== true) return undefined;
  let header = next;
  while (header.isBundled && header.previous !== undefined) header = header.previous;
  const bundle = [header];
  for (let at = header.next; at?.isBundled; at = at.next) bundle.push(at);
  return bundle;
}
