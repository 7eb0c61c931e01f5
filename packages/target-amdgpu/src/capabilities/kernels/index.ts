import { firstRegister, kernelsCapability, registerCount } from '@gpuc/ir';
import type { Func, KernelAccess, KernelDeclaration, Kernels } from '@gpuc/ir';
import type { ObservedInput, RegisterCopy, RegisterRange } from '@gpuc/ir';
import { isAsmFunction, type AsmInstruction } from '../../asm/types.js';
import { isPlainScalarLoad, narrowLoadBytes } from '../../isa/input-reach.js';
import { BANK_SIZE } from '../../isa/modes.js';
import { isAgpr, isVectorRegister } from '../../isa/registers.js';
import { constantOf, registerOf } from '../../machine/operands.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { observedInputs, operandRanges, spoilers } from './data-flow.js';
import { declarationOf, RESOURCE_SIZE_WORD } from './declaration.js';

const MOVES = new Set(['s_mov_b32', 's_mov_b64']);
const ADDS = new Set(['s_add_u32', 's_add_i32', 's_add_co_u32', 's_add_co_i32', 's_add_nc_u64']);
const NO_COPIES: readonly RegisterCopy[] = [];
const SCRATCH: KernelAccess = { kind: 'scratch' };

/** Only assembly has descriptors, so no other instruction is asked about. */
class AmdgpuKernels implements Kernels {
  constructor(private readonly subtarget: AmdgpuSubtarget) {}

  declarationOf(func: Func): KernelDeclaration | undefined {
    if (!isAsmFunction(func) || func.descriptor.size === 0) return undefined;
    const declaration = declarationOf(func, this.subtarget);
    // Such a kernel asks for its vector registers as it runs.
    if (!func.module.opcodes.includes('s_alloc_vgpr')) return declaration;
    const budgets = declaration.budgets.filter(
      ({ file }) => !isVectorRegister(firstRegister(file)),
    );
    return { ...declaration, budgets };
  }

  otherEntries(func: Func): number[] {
    const entries = isAsmFunction(func) ? func.entries.slice(1) : [];
    return entries.filter(({ isDead }) => !isDead).map(({ block }) => block.index);
  }

  namedRegisters(instruction: AsmInstruction): RegisterRange[] {
    const { instructions } = this.subtarget;
    const { reads, writes } = instructions.describe(instruction);
    const { dual } = instruction;
    const named = [...operandRanges(instruction), ...(dual ? operandRanges(dual) : [])];
    const used = [...writes, ...reads];
    // A mode may move an operand to another bank. It is sure of that if it has just one bank.
    return named.flatMap((range) => {
      const banks = new Set(used.filter((other) => isSameButForBank(range, other)));
      return banks.size === 1 ? [...banks] : [range];
    });
  }

  copies(instruction: AsmInstruction): readonly RegisterCopy[] {
    const { unit, name } = this.subtarget.opcodeInfo(instruction);
    if (unit !== 'salu' || !(MOVES.has(name) || ADDS.has(name))) return NO_COPIES;
    const [result, first, second] = instruction.operands;
    const to = registerOf(result);
    const from = registerOf(first) ?? registerOf(second);
    const addend = MOVES.has(name) ? 0 : (constantOf(second) ?? constantOf(first));
    if (to === undefined || from === undefined || addend === undefined) return NO_COPIES;
    const copy = { to, from, addend: addend | 0 };
    return name === 's_mov_b64' ? [copy, { to: to + 1, from: from + 1, addend: 0 }] : [copy];
  }

  access(instruction: AsmInstruction): KernelAccess | undefined {
    const { info, memory, reads, writes } = this.subtarget.instructions.describe(instruction);
    if (memory === undefined) return undefined;
    if (info.unit === 'scratch' || memory.spaces[0] === 'private') return SCRATCH;
    if (info.unit === 'buffer') {
      const resource = reads.find(
        (range) => registerCount(range) === 4 && !isVectorRegister(firstRegister(range)),
      );
      if (resource === undefined) return undefined;
      return { kind: 'buffer', marker: firstRegister(resource) + RESOURCE_SIZE_WORD };
    }
    if (!isPlainScalarLoad(info) || reads.length !== 1 || writes.length !== 1) return undefined;
    const last = instruction.operands.at(2);
    const operand = last === undefined || last.kind === 'special' ? 0 : constantOf(last);
    const modifier = instruction.modifier('offset');
    const added = modifier === undefined ? 0 : modifier.value;
    if (operand === undefined || added === undefined) return undefined;
    return {
      kind: 'load',
      pointer: firstRegister(reads[0]),
      offset: ((operand + added) | 0) * this.subtarget.chip.scalarOffsetUnit,
      bytes: narrowLoadBytes(info) ?? registerCount(writes[0]) * 4,
    };
  }

  addressOf({ address }: AsmInstruction): number | undefined {
    return address;
  }

  observedInputs(instruction: AsmInstruction): ObservedInput[] {
    return observedInputs(this.subtarget.instructions.describe(instruction));
  }

  spoilers(instruction: AsmInstruction, result: number): (readonly RegisterRange[])[] {
    return spoilers(instruction, this.subtarget.instructions.describe(instruction), result);
  }
}

function isSameButForBank(named: RegisterRange, used: RegisterRange): boolean {
  const [first, other] = [firstRegister(named), firstRegister(used)];
  if (!isVectorRegister(first) || isAgpr(first) || isAgpr(other) || other < first) return false;
  return registerCount(named) === registerCount(used) && (other - first) % BANK_SIZE === 0;
}

export const kernelsProvider: Provider = {
  capability: kernelsCapability,
  create: (subtarget) =>
    subtarget.module.level === 'machine' ? new AmdgpuKernels(subtarget) : undefined,
};
