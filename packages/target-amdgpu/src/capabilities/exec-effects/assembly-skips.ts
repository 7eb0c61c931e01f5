import {
  rangesOverlap,
  sourceEditsCapability,
  type Instruction,
  type Shortcut,
  type Skip,
} from '@gpuc/ir';
import type { AsmFunction, AsmInstruction } from '../../asm/types.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';

/** The most wait states that any pair of instructions needs before gfx10, and with a matrix one. */
const LONGEST_HAZARD = 5;
const LONGEST_MATRIX_HAZARD = 20;
const LONGEST_NOP = 8;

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
  const hasMatrixCode = subtarget.module.opcodes.some((opcode) => /^v_s?mfma/.test(opcode));
  const reach = hasMatrixCode ? LONGEST_MATRIX_HAZARD : LONGEST_HAZARD;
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

/** Undefined stands for whatever lies beyond the block. */
type Neighbour = AmdgpuDescription | undefined;

function missingStates(
  { after, before }: Shortcut,
  reach: number,
  { instructions }: AmdgpuSubtarget,
): number {
  const neighbours = (start: Instruction, way: 'previous' | 'next'): Neighbour[] => {
    const found: Neighbour[] = [];
    for (let at: Instruction | undefined = start; found.length < reach; at = at[way]) {
      if (at === undefined) return found.at(-1)?.flow === 'end' ? found : [...found, undefined];
      found.push(instructions.describe(at));
    }
    return found;
  };
  const later = neighbours(before, 'next');
  let missing = 0;
  neighbours(after, 'previous').forEach((first, back) => {
    // The branch itself is one wait state.
    const ahead = later.findIndex((second) => mayConflict(first, second, instructions.exec));
    if (ahead >= 0) missing = Math.max(missing, reach - (back + 1 + ahead));
  });
  return missing;
}

/** A hazard needs a shared register or mode; scalar arithmetic on exec is never an end of one. */
function mayConflict(first: Neighbour, second: Neighbour, exec: number): boolean {
  const onlyMasks = (at: Neighbour): boolean =>
    at?.info.unit === 'salu' && at.writes.some((range) => rangesOverlap(range, exec));
  if (onlyMasks(first) || onlyMasks(second) || second?.flow === 'end') return false;
  if (first === undefined || second === undefined || !first.known || !second.known) return true;
  if (first.info.operation === 'state') return true;
  const touches = ({ writes }: AmdgpuDescription, other: AmdgpuDescription): boolean =>
    writes.some((a) => [...other.reads, ...other.writes].some((b) => rangesOverlap(a, b)));
  return touches(first, second) || touches(second, first);
}
