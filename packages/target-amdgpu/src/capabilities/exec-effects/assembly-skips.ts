import { sourceEditsCapability, type Instruction, type Shortcut, type Skip } from '@gpuc/ir';
import type { AsmFunction, AsmInstruction } from '../../asm/types.js';
import {
  distanceNeeded,
  LONGEST_DISTANCE,
  LONGEST_NOP,
  LONGEST_PLAIN_DISTANCE,
  type HazardEnd,
} from '../../isa/hazards/margins.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';

/** Stands for whatever lies beyond the block. */
const UNSEEN: HazardEnd = { info: opcodeInfo(''), known: false, reads: [], writes: [] };

export function assemblySkipAt(branch: Instruction): Skip | undefined {
  const { successors, index } = branch.block;
  const body = successors.find((block) => block.index === index + 1);
  if (body === undefined || successors.length > 2) return undefined;
  const target = successors.find((block) => block !== body) ?? body;
  return { branch, target, body, entryChance: 0.5 };
}

export function assemblyObstacle(
  { after, before }: Shortcut,
  subtarget: AmdgpuSubtarget,
): string | undefined {
  if (subtarget.chip.shortcutSpacing === 'unsafe') {
    return `on ${subtarget.chip.name}, a new branch may itself be a hazard`;
  }
  const edits = subtarget.capability(sourceEditsCapability);
  const repeated = [after, before].some((at) => (edits?.copiesOf(at).length ?? 1) > 1);
  if (repeated) return 'its lines are expanded more than once';
  return edits?.obstacle('insert-after', after) ?? edits?.obstacle('insert-before', before);
}

export function addAssemblySkips(
  func: AsmFunction,
  shortcuts: readonly Shortcut[],
  subtarget: AmdgpuSubtarget,
): void {
  const hasMatrixCode = subtarget.module.opcodes.some(
    (opcode) => opcodeInfo(opcode).class === 'matrix',
  );
  const reach = hasMatrixCode ? LONGEST_DISTANCE : LONGEST_PLAIN_DISTANCE;
  const spacings = shortcuts.map((shortcut) => spacingFor(shortcut, reach, subtarget));
  func.inBatch(() => {
    // From the end, so that each split of a block moves few instructions.
    for (let index = shortcuts.length - 1; index >= 0; index--) {
      const { after, before } = shortcuts[index];
      const branch = `s_cbranch_execz ${func.labelBefore(before as AsmInstruction)}`;
      let anchor = after as AsmInstruction;
      for (const text of [...spacings[index], branch]) anchor = func.insertAfter(anchor, text);
    }
  });
}

/** What must precede the branch, since the skipped code may have kept a hazard's two ends apart. */
function spacingFor(shortcut: Shortcut, reach: number, subtarget: AmdgpuSubtarget): string[] {
  const { shortcutSpacing } = subtarget.chip;
  if (shortcutSpacing === 'dependency-wait') return ['s_waitcnt_depctr 0'];
  const nops: string[] = [];
  let missing = shortcutSpacing === 'nops' ? missingStates(shortcut, reach, subtarget) : 0;
  for (; missing > 0; missing -= LONGEST_NOP) {
    nops.push(`s_nop ${Math.min(missing, LONGEST_NOP) - 1}`);
  }
  return nops;
}

/** The wait states that some pair of instructions would lack if the branch were taken. */
function missingStates(
  { after, before }: Shortcut,
  reach: number,
  { instructions, chip }: AmdgpuSubtarget,
): number {
  const neighbours = (start: Instruction, way: 'previous' | 'next'): HazardEnd[] => {
    const found: HazardEnd[] = [];
    for (let at: Instruction | undefined = start; found.length < reach; at = at[way]) {
      if (at === undefined) return found.at(-1)?.info.flow === 'end' ? found : [...found, UNSEEN];
      found.push(instructions.describe(at));
    }
    return found;
  };
  const later = neighbours(before, 'next');
  let missing = 0;
  neighbours(after, 'previous').forEach((first, back) => {
    later.forEach((second, ahead) => {
      // The branch itself is one wait state.
      const given = back + 1 + ahead;
      if (given + missing >= reach) return;
      const needed = Math.min(reach, distanceNeeded(first, second, 'bypass', chip));
      missing = Math.max(missing, needed - given);
    });
  });
  return missing;
}
