// Which registers a function may take. A kernel may grow, since its descriptor follows. Any other
// function may have only those that it overwrites anyway, since its callers count on the rest.
import { firstRegister, isMirFunction, rangesOverlap, registerCount } from '@gpuc/ir';
import { registerRange, type Func, type MirFunction, type RegisterKind } from '@gpuc/ir';
import type { RegisterPool, RegisterRange } from '@gpuc/ir';
import { followedDescriptor, hasDescriptor } from '../../asm/edit/budgets/index.js';
import type { AsmFunction } from '../../asm/types.js';
import { fileSize, scalarAlignment } from '../../isa/assembler/registers.js';
import { sgprsPerBlock, sharesVgprFile, vgprsPerBlock } from '../../isa/descriptor.js';
import { mostSgprs, mostVgprs, MOST_WORK_ITEMS } from '../../isa/register-limits.js';
import { AGPR_BASE, AGPR_COUNT, parseMirRegister } from '../../isa/registers.js';
import { REGISTER_LIMIT, SGPR_BASE, SGPR_COUNT, VGPR_BASE } from '../../isa/registers.js';
import { extraSgprs } from '../../isa/syntax-facts.js';
import { clobbersOf } from '../../machine/describe/clobbers.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';

type IsUsed = (register: number) => boolean;

const RETURN_ADDRESS = registerRange(SGPR_BASE + 30, 2);
/** The keys of `machineFunctionInfo` that set registers aside for LLVM's later passes. */
const SET_ASIDE = [
  'scratchRSrcReg',
  'frameOffsetReg',
  'stackPtrOffsetReg',
  'vgprForAGPRCopy',
  'longBranchReservedReg',
  'wwmReservedRegs',
  'spillPhysVGPRs',
];

export function poolOf(
  func: Func,
  kind: RegisterKind,
  isUsed: IsUsed,
  reserved: RegisterRange[],
  subtarget: AmdgpuSubtarget,
): RegisterPool {
  const { chip } = subtarget;
  const isScalar = kind === 'scalar';
  const base = isScalar ? SGPR_BASE : VGPR_BASE;
  const size = fileSize(isScalar ? 's' : 'v', chip);
  const used = usedCount(base, size, isUsed);
  const counts = isScalar
    ? scalarCounts(used, subtarget)
    : vectorCounts(func, used, isUsed, subtarget);
  const { isKernel, mayGrow, setAside } = termsOf(func);
  const isWritten = isKernel ? undefined : writtenBy(func, subtarget);
  const declared = declaredCount(func, kind);
  const grown = mayGrow ? Math.max(used, Math.min(counts.most, size)) : used;
  // What a kernel already names past its count is out of range, or another name for an AGPR.
  const length = used > declared ? declared : grown;
  let registers = Array.from({ length }, (_, at) => base + at).filter(
    (register) => isWritten?.has(register) !== false,
  );
  const remove = (range: RegisterRange): void => {
    registers = registers.filter((register) => !rangesOverlap(range, registerRange(register, 1)));
  };
  [...setAside, ...reserved].forEach(remove);
  const alignmentOf = (count: number): number =>
    isScalar ? scalarAlignment(count) : count > 1 && chip.alignsVectorTuples ? 2 : 1;
  return {
    get registers(): readonly number[] {
      return registers;
    },
    reserve(range): void {
      reserved.push(range);
      remove(range);
    },
    costlyFrom: base + counts.costless,
    isTuple: (range) => (firstRegister(range) - base) % alignmentOf(registerCount(range)) === 0,
  };
}

function declaredCount(func: Func, kind: RegisterKind): number {
  if (isMirFunction(func)) return Infinity;
  const descriptor = followedDescriptor(func as AsmFunction);
  const fields = kind === 'scalar' ? ['next_free_sgpr'] : ['next_free_vgpr', 'accum_offset'];
  return Math.min(...fields.map((field) => descriptor.get(field) ?? Infinity));
}

function termsOf(func: Func): { isKernel: boolean; mayGrow: boolean; setAside: RegisterRange[] } {
  if (isMirFunction(func)) {
    const isKernel = func.property('machineFunctionInfo', 'isEntryFunction') === 'true';
    const isDynamic = Number(func.property('machineFunctionInfo', 'dynamicVGPRBlockSize')) > 0;
    // A kernel's prologue, if it is yet to be made, reads what the launch has set up.
    const setAside = isKernel
      ? registersUnder(func, [...SET_ASIDE, 'argumentInfo'])
      : [...registersUnder(func, SET_ASIDE), ...keptForCallers(func)];
    return { isKernel, mayGrow: isKernel && !isDynamic, setAside };
  }
  const { entries, module } = func as AsmFunction;
  const isKernel = entries.every(({ kind }) => kind === 'kernel');
  const isDynamic = module.opcodes.includes('s_alloc_vgpr');
  return {
    isKernel,
    mayGrow: isKernel && hasDescriptor(func as AsmFunction) && !isDynamic,
    setAside: [],
  };
}

function registersUnder(func: MirFunction, keys: readonly string[]): RegisterRange[] {
  const stated = JSON.stringify(keys.map((key) => func.property('machineFunctionInfo', key)));
  return (stated.match(/\$\w+/g) ?? []).flatMap((name) => parseMirRegister(name) ?? []);
}

/** A return in MIR does not list the registers that the function has restored. */
function keptForCallers({ callingConvention }: MirFunction): RegisterRange[] {
  const scratch = ['ccc', 'fastcc'].includes(callingConvention) ? clobbersOf('csr_amdgpu') : [];
  const ends = [0, ...scratch.map((range) => firstRegister(range) + registerCount(range))];
  const starts = [...scratch.map(firstRegister), REGISTER_LIMIT];
  const kept = ends.map((end, at) => registerRange(end, starts[at] - end));
  return [...kept, RETURN_ADDRESS];
}

function writtenBy(func: Func, { instructions }: AmdgpuSubtarget): Set<number> {
  const written = new Set<number>();
  for (const instruction of func.blocks.flatMap((block) => block.instructions)) {
    const { known, writes, indexing } = instructions.describe(instruction);
    for (const range of known && indexing === undefined ? writes : []) {
      for (let at = 0; at < registerCount(range); at++) written.add(firstRegister(range) + at);
    }
  }
  return written;
}

function usedCount(base: number, size: number, isUsed: IsUsed): number {
  let count = size;
  while (count > 0 && !isUsed(base + count - 1)) count--;
  return count;
}

interface Counts {
  /** How many it can have within the blocks that it is given anyway, and at all. */
  readonly costless: number;
  readonly most: number;
}

function scalarCounts(used: number, { chip }: AmdgpuSubtarget): Counts {
  const block = sgprsPerBlock(chip);
  const extra = extraSgprs(chip, true, true, true);
  const costless = block === undefined ? SGPR_COUNT : roundUp(used + extra, block) - extra;
  return { costless, most: mostSgprs(chip) };
}

function vectorCounts(
  func: Func,
  used: number,
  isUsed: IsUsed,
  subtarget: AmdgpuSubtarget,
): Counts {
  const { chip, waveSize } = subtarget;
  const agprs = sharesVgprFile(chip) ? agprCount(func, isUsed) : 0;
  const block = agprs > 0 ? 4 : vgprsPerBlock(chip, waveSize === 32);
  const isCuMode = subtarget.feature('cumode') === true;
  const total = mostVgprs(chip, waveSize, workItemsOf(func), isCuMode);
  // A callee's AGPRs come on top of the kernel's VGPRs, and LLVM lets it have half of the file.
  const calleeAgprs = sharesVgprFile(chip) && mayCallAgprUser(func) ? total / 2 : 0;
  const most = total - roundUp(Math.max(agprs, calleeAgprs), 4);
  return { costless: roundUp(used, block), most };
}

/** In assembly, the descriptor counts the callees' AGPRs already. */
function mayCallAgprUser(func: Func): boolean {
  if (!isMirFunction(func) || func.attribute('amdgpu-agpr-alloc') === '0') return false;
  return func.property('frameInfo', 'hasCalls') === 'true';
}

function agprCount(func: Func, isUsed: IsUsed): number {
  const descriptor = isMirFunction(func) ? undefined : (func as AsmFunction).descriptor;
  const declared =
    (descriptor?.get('next_free_vgpr') ?? 0) - (descriptor?.get('accum_offset') ?? 0);
  return Math.max(declared, usedCount(AGPR_BASE, AGPR_COUNT, isUsed));
}

function workItemsOf(func: Func): number {
  const stated = isMirFunction(func)
    ? Number(func.attribute('amdgpu-flat-work-group-size')?.split(',')[1])
    : (func as AsmFunction).metadata?.fields.get('max_flat_workgroup_size');
  return stated || MOST_WORK_ITEMS;
}

function roundUp(count: number, block: number): number {
  return Math.ceil(count / block) * block;
}
