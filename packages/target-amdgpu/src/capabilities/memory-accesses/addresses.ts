// Finds the 64-bit additions of constants that feed global and flat addresses.
import {
  printMirInstruction,
  type MirFunction,
  type MirInstruction,
  type MirOperand,
  type SplitAddress,
} from '@gpuc/ir';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { bankOf, define, vectorClass } from './emit.js';

/** An offset on an LDS transfer would move the LDS address too. */
export const HAS_VECTOR_ADDRESS =
  /^(GLOBAL|FLAT)_(LOAD|STORE|ATOMIC)_(?!.*(LDS|SADDR|ADDTID|BLOCK))/;
const MOVE = /^(S_MOV_B(32|64)|V_MOV_B32_e(32|64)|[SV]_MOV_B64(_IMM)?_PSEUDO|COPY)$/;
/** How far to look through copies and chains of additions. */
const MAX_STEPS = 8;

/** One dword of an operand: of an immediate, or of a register, counted from the register's start. */
interface Dword {
  readonly operand: MirOperand;
  readonly index: number;
}

interface Sum {
  readonly low: Dword;
  readonly high: Dword;
  readonly constant: bigint;
}

export function splitAddress(
  subtarget: AmdgpuSubtarget,
  instruction: MirInstruction,
): SplitAddress | undefined {
  const isFlat = instruction.opcode.startsWith('FLAT');
  const [minImmediate, maxImmediate] = isFlat
    ? subtarget.chip.flatOffsets
    : subtarget.chip.globalOffsets;
  const { operands } = instruction;
  const registerIndex = operands.findIndex((operand) => !operand.isDef);
  const offsetIndex = operands.findIndex((operand) => operand.kind === 'immediate');
  const register = operands.at(registerIndex);
  if (maxImmediate === 0 || offsetIndex < 0 || register?.kind !== 'virtual') return undefined;
  if (register.isUndef) return undefined;
  const sum = new Tracer(instruction).sumOf(register);
  const constant = Number(sum.constant);
  if (Math.abs(constant) > 2 ** 52) return undefined;
  return {
    instruction,
    register,
    base: `${isFlat} ${spell(sum.low)} ${spell(sum.high)}`,
    baseRegisters: [sum.low.operand, sum.high.operand],
    constant,
    immediate: operands[offsetIndex].value,
    minImmediate,
    maxImmediate,
    materialize: (at) => materialize(subtarget, sum, at),
    redirect(address, immediate) {
      const { opcode, flags, resultCount, attachments, memoryOperands } = instruction;
      const changed = [...operands];
      changed[registerIndex] = { ...register, kind: 'other', name: address, flags: [] };
      changed[offsetIndex] = { ...operands[offsetIndex], name: String(immediate) };
      const parts = { opcode, flags, resultCount, attachments, memoryOperands, operands: changed };
      instruction.block.function.replace(instruction, printMirInstruction(parts));
    },
  };
}

/** A virtual register's `value` is its number. */
function isZero({ kind, value }: MirOperand): boolean {
  return kind === 'immediate' && value === 0;
}

function dwordOf(operand: MirOperand, index: number): Dword {
  return { operand, index: index + firstDword(operand.subregister) };
}

function firstDword(subregister = 'sub0'): number {
  return subregister.includes('16') ? NaN : parseInt(subregister.slice('sub'.length));
}

function spell({ operand, index }: Dword): string {
  return `%${operand.name}.sub${index}`;
}

class Tracer {
  private readonly func: MirFunction;

  constructor(private readonly at: MirInstruction) {
    this.func = at.block.function;
  }

  sumOf(register: MirOperand): Sum {
    let sum = {
      low: this.origin(dwordOf(register, 0)),
      high: this.origin(dwordOf(register, 1)),
      constant: 0n,
    };
    for (let step = 0; step < MAX_STEPS; step++) {
      const inner = this.carriedSum(sum) ?? this.wideSum(sum);
      if (inner === undefined) break;
      sum = { ...inner, constant: BigInt.asIntN(64, sum.constant + inner.constant) };
    }
    return sum;
  }

  /** `V_ADD_CO_U32` whose carry goes to `V_ADDC_U32`. */
  private carriedSum({ low, high }: Sum): Sum | undefined {
    const add = this.func.definitionOf(low.operand);
    const addCarry = this.func.definitionOf(high.operand);
    if (add?.opcode !== 'V_ADD_CO_U32_e64' || addCarry?.opcode !== 'V_ADDC_U32_e64')
      return undefined;
    const [lowSum, carry, a, b, lowClamp] = add.operands;
    const [highSum, , c, d, carryIn, highClamp] = addCarry.operands;
    if (lowClamp?.value !== 0 || highClamp?.value !== 0) return undefined;
    if (lowSum.name !== low.operand.name || highSum.name !== high.operand.name) return undefined;
    if (carry.kind !== 'virtual' || carryIn.kind !== 'virtual' || carry.name !== carryIn.name) {
      return undefined;
    }
    const lower = this.addend(a, b, 0) ?? this.addend(b, a, 0);
    const upper = this.addend(c, d, 0) ?? this.addend(d, c, 0);
    return lower && upper && joined(lower, upper);
  }

  /** One instruction that adds 64 bits. */
  private wideSum({ low, high }: Sum): Sum | undefined {
    if (low.operand.name !== high.operand.name || low.index !== 0 || high.index !== 1)
      return undefined;
    const add = this.func.definitionOf(low.operand);
    const [, a, second, third] = add?.operands ?? [];
    if (third === undefined) return undefined;
    const isShifted = add?.opcode === 'V_LSHL_ADD_U64_e64' && isZero(second);
    const isPlain = add?.opcode === 'V_ADD_U64_e64' && isZero(third);
    if (!isShifted && !isPlain) return undefined;
    const b = isShifted ? third : second;
    const sum = (base: MirOperand, constant: MirOperand): Sum | undefined => {
      const lower = this.addend(base, constant, 0);
      const upper = this.addend(base, constant, 1);
      return lower && upper && joined(lower, upper);
    };
    return sum(a, b) ?? sum(b, a);
  }

  private addend(
    base: MirOperand,
    constant: MirOperand,
    index: number,
  ): [Dword, bigint] | undefined {
    if (!this.isVector(base)) return undefined;
    const value = this.constantOf(dwordOf(constant, index));
    const dword = this.origin(dwordOf(base, index));
    return value === undefined || Number.isNaN(dword.index) ? undefined : [dword, value];
  }

  /** A scalar base is no use: lanes that left a loop early saw other values of it. */
  private isVector(operand: MirOperand): boolean {
    return !operand.isUndef && bankOf(operand, this.at) === 'vreg';
  }

  /** Looks through `REG_SEQUENCE`s of vector registers. */
  private origin(start: Dword): Dword {
    let dword = start;
    for (let step = 0; step < MAX_STEPS; step++) {
      const piece = this.pieceOf(dword);
      if (piece === undefined || !this.isVector(piece.operand)) break;
      dword = piece;
    }
    return dword;
  }

  private pieceOf({ operand, index }: Dword): Dword | undefined {
    const definition = this.func.definitionOf(operand);
    if (definition?.opcode !== 'REG_SEQUENCE') return undefined;
    const { operands } = definition;
    for (let at = 1; at + 1 < operands.length; at += 2) {
      const { name } = operands[at + 1];
      const position = name.includes('16') ? -1 : name.split('_').indexOf(`sub${index}`);
      if (position >= 0) return dwordOf(operands[at], position);
    }
    return undefined;
  }

  private constantOf(start: Dword): bigint | undefined {
    let dword: Dword | undefined = start;
    for (let step = 0; step < MAX_STEPS && dword !== undefined; step++) {
      const { operand, index }: Dword = dword;
      if (Number.isNaN(index) || operand.isUndef) return undefined;
      if (operand.kind === 'immediate') {
        return operand.type
          ? undefined
          : BigInt.asUintN(32, BigInt(operand.name) >> BigInt(32 * index));
      }
      const move = this.func.definitionOf(operand);
      const source = move !== undefined && MOVE.test(move.opcode) ? move.operands.at(1) : undefined;
      dword = source === undefined ? this.pieceOf(dword) : dwordOf(source, index);
    }
    return undefined;
  }
}

function joined([low, lower]: [Dword, bigint], [high, upper]: [Dword, bigint]): Sum {
  return { low, high, constant: (upper << 32n) | lower };
}

function materialize(subtarget: AmdgpuSubtarget, sum: Sum, at: MirInstruction): string {
  const { chip } = subtarget;
  const func = at.block.function;
  const pairClass = vectorClass(chip, 'vreg', 2);
  const pair = (low: string, high: string): string =>
    define(at, pairClass, `REG_SEQUENCE ${low}, %subreg.sub0, ${high}, %subreg.sub1`);
  const [low, high] = [sum.low, sum.high].map((dword) => spellIn(func, dword));
  if (sum.constant === 0n) return pair(low, high);
  if (chip.hasWideVectorAdd) {
    const constant = define(at, 'sreg_64', `S_MOV_B64_IMM_PSEUDO ${sum.constant}`);
    const sources = `${pair(low, high)}, 0, killed ${constant}, implicit $exec`;
    return define(at, pairClass, `V_LSHL_ADD_U64_e64 ${sources}`);
  }
  const lower = define(at, 'sreg_32', `S_MOV_B32 ${BigInt.asIntN(32, sum.constant)}`);
  const upperValue = sum.constant >> 32n;
  const isInline = upperValue >= -16n && upperValue <= 64n;
  const upper = isInline
    ? upperValue
    : define(at, 'vgpr_32', `V_MOV_B32_e32 ${upperValue}, implicit $exec`);
  const mask = subtarget.waveSize === 32 ? 'sreg_32_xm0_xexec' : 'sreg_64_xexec';
  const [lowSum, carry, highSum, unused] = ['vgpr_32', mask, 'vgpr_32', mask].map(
    (registerClass) => func.createVirtualRegister(registerClass).ref,
  );
  const end = '0, implicit $exec';
  func.insertBefore(
    at,
    `${lowSum}:vgpr_32, ${carry}:${mask} = V_ADD_CO_U32_e64 ${low}, killed ${lower}, ${end}`,
  );
  func.insertBefore(
    at,
    `${highSum}:vgpr_32, dead ${unused}:${mask} = V_ADDC_U32_e64 ${high}, ${upper}, killed ${carry}, ${end}`,
  );
  return pair(lowSum, highSum);
}

function spellIn(func: MirFunction, dword: Dword): string {
  const isWhole = func.virtualRegister(dword.operand)?.registerClass?.endsWith('gpr_32');
  return isWhole ? `%${dword.operand.name}` : spell(dword);
}
