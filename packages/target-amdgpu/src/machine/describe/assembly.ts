import {
  firstRegister,
  registerRange,
  type Func,
  type Instruction,
  type RegisterRange,
} from '@gpuc/ir';
import type { AsmInstruction, AsmOperand, AsmOperation, AsmRegister } from '../../asm/types.js';
import { opcodeInfo, type OpcodeInfo } from '../../isa/opcodes/index.js';
import {
  AGPR_BASE,
  isVectorRegister,
  namedRegister,
  NO_REGISTER,
  SGPR_BASE,
  SGPR_COUNT,
  TTMP_BASE,
  vccRange,
  VGPR_BASE,
} from '../../isa/registers.js';
import type { AmdgpuSubtarget } from '../subtarget.js';
import { EVERYTHING } from './clobbers.js';
import {
  Description,
  gdsKind,
  kindOf,
  NONE,
  RangeList,
  writesPartOfRegister,
  type Describer,
  type Kind,
} from './description.js';
import { findIndexedInstructions, INDEXES_RESULT } from './indexing.js';
import { m0, rolesOf, type Roles } from '../../isa/roles.js';

const ADDRESSABLE_VGPRS = 256;
const DPP = /^(quad_perm|row_\w+|wave_(shl|shr|rol|ror)|dpp8|bank_mask)$/;

/** What modifiers may add to an opcode. */
type Variant = 'lds' | 'gds' | 'returning' | 'dpp' | 'partial' | 'row';

interface Shape extends Kind {
  readonly roles: Roles;
  readonly partial: boolean;
  readonly variants: Partial<Record<Variant, Shape>>;
}

interface Registers {
  readonly reads: RangeList;
  readonly writes: RangeList;
  partialWrites: readonly RegisterRange[];
}

export class AssemblyDescriber implements Describer<AsmInstruction> {
  private readonly shapes = new Map<string, Shape>();
  private readonly specials = new Map<string, RegisterRange>();
  private readonly indexed = new Map<Func, Map<Instruction, number>>();
  private readonly registers: Registers = {
    reads: new RangeList(),
    writes: new RangeList(),
    partialWrites: NONE,
  };
  private readonly usesIndexing: boolean;
  /** `s_set_vgpr_msb` gives one name to several registers, so no write is sure to replace a value. */
  private readonly usesBanks: boolean;

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    this.usesIndexing = subtarget.module.opcodes.includes('s_set_gpr_idx_on');
    this.usesBanks = subtarget.module.opcodes.includes('s_set_vgpr_msb');
  }

  describe(instruction: AsmInstruction): Description {
    const { problem, flow } = instruction;
    if (problem !== undefined) {
      const description = new Description(this.shapeOfOpcode(instruction.opcode), NONE, NONE);
      description.flow = flow;
      return description.unknownBecause(problem);
    }
    const shape = this.shapeOf(instruction);
    const { dual } = instruction;
    const { registers } = this;
    registers.partialWrites = NONE;
    const indexed = this.usesIndexing ? this.indexedOperands(instruction, shape.info) : 0;
    this.addRegisters(instruction, shape, indexed, registers);
    if (dual !== undefined) this.addRegisters(dual, this.shapeOf(dual), 0, registers);
    const description = new Description(shape, registers.reads.take(), registers.writes.take());
    description.partialWrites = registers.partialWrites;
    description.flow = flow;
    if (flow === 'call') description.clobbers = EVERYTHING;
    return description;
  }

  private addRegisters(
    { operands }: AsmOperation,
    shape: Shape,
    indexed: number,
    registers: Registers,
  ): void {
    const { roles } = shape;
    const { reads, writes } = registers;
    const short = operands.length < roles.fullLength;
    const results = short && roles.impliedMask !== 'input' ? roles.results - 1 : roles.results;
    for (let at = 0; at < operands.length; at++) {
      const operand = operands[at];
      if (operand.kind === 'list') {
        this.addList(operand.registers, shape.info, registers);
        continue;
      }
      let range = this.rangeOf(operand);
      if (range === NO_REGISTER) continue;
      const isResult = at < results;
      const bit = isResult ? INDEXES_RESULT : 1 << (at - results);
      const relative =
        (isResult ? roles.indexesResult : roles.indexesInput) ||
        ((indexed & bit) !== 0 && isVectorRegister(firstRegister(range)));
      if (relative) range = toEndOfFile(range);
      if (!isResult || at >= roles.accumulatesFrom) reads.push(range);
      if (!isResult) continue;
      writes.push(range);
      if (relative || this.keepsPart(operand, shape)) {
        registers.partialWrites = [...registers.partialWrites, range];
      }
    }
    if (short) this.addImpliedMask(roles, registers);
    if (indexed !== 0) reads.push(m0);
    for (let at = 0; at < roles.reads.length; at++) reads.push(roles.reads[at]);
    for (let at = 0; at < roles.writes.length; at++) writes.push(roles.writes[at]);
  }

  private keepsPart(operand: AsmOperand, { partial }: Shape): boolean {
    if (operand.kind !== 'register' || operand.file === 's') return false;
    return partial || operand.half !== undefined || this.usesBanks;
  }

  private addList(list: readonly AsmRegister[], info: OpcodeInfo, registers: Registers): void {
    const ranges = list.map(rangeOfRegister);
    for (const range of ranges) registers.reads.push(range);
    // These two also give back the ray's origin and direction, transformed.
    if (!/^image_bvh(8|_dual)_/.test(info.name)) return;
    for (const range of ranges.slice(2, 4)) registers.writes.push(range);
  }

  private addImpliedMask({ impliedMask }: Roles, { reads, writes }: Registers): void {
    const vcc = vccRange(this.subtarget.waveSize);
    if (impliedMask === 'input' || impliedMask === 'both') reads.push(vcc);
    if (impliedMask === 'result' || impliedMask === 'both') writes.push(vcc);
  }

  private rangeOf(operand: AsmOperand): RegisterRange {
    if (operand.kind === 'register') return rangeOfRegister(operand);
    if (operand.kind !== 'special') return NO_REGISTER;
    let range = this.specials.get(operand.name);
    if (range === undefined) {
      this.specials.set(operand.name, (range = namedRegister(operand.name) ?? NO_REGISTER));
    }
    return range;
  }

  private indexedOperands(instruction: AsmInstruction, { unit }: OpcodeInfo): number {
    if (unit !== 'valu') return 0;
    const func = instruction.block.function;
    const indexed = this.indexed.get(func) ?? findIndexedInstructions(func);
    this.indexed.set(func, indexed);
    return indexed.get(instruction) ?? 0;
  }

  private shapeOf({ opcode, modifiers, operands }: AsmOperation): Shape {
    let shape = this.shapeOfOpcode(opcode);
    for (let at = 0; at < modifiers.length; at++) {
      const { name, value, argument } = modifiers[at];
      const variant = variantFor(shape.info, name, value, argument);
      if (variant !== undefined) shape = shape.variants[variant] ??= this.vary(shape, variant);
    }
    if (shape.info.unit === 'valu' && operands.some(isLdsDirect)) {
      return (shape.variants.dpp ??= this.vary(shape, 'dpp'));
    }
    return shape;
  }

  private shapeOfOpcode(opcode: string): Shape {
    let shape = this.shapes.get(opcode);
    if (shape === undefined) {
      const info = opcodeInfo(opcode);
      shape = this.createShape(kindOf(info), writesPartOfRegister(info) || opcode.includes('_dpp'));
      this.shapes.set(opcode, shape);
    }
    return shape;
  }

  private createShape({ info, memory }: Kind, partial: boolean): Shape {
    const { namedChip, waveSize } = this.subtarget;
    return { info, memory, roles: rolesOf(info, namedChip, waveSize), partial, variants: {} };
  }

  private vary(shape: Shape, variant: Variant): Shape {
    const { info, partial } = shape;
    switch (variant) {
      case 'lds': {
        const spaces = [...info.spaces, 'local' as const];
        const dma = { ...info, ldsDma: true, returns: false, loads: true, stores: true, spaces };
        return this.createShape(kindOf(dma), false);
      }
      case 'gds':
        return this.createShape(gdsKind(shape), partial);
      case 'returning':
        return this.createShape(kindOf({ ...info, returns: true }), partial);
      case 'dpp':
        return this.createShape(kindOf({ ...info, crossLane: true }), true);
      case 'partial':
        return this.createShape(shape, true);
      case 'row': {
        const row = this.createShape(shape, partial);
        row.roles.reads.push(m0);
        return row;
      }
    }
  }
}

function variantFor(
  { unit, operation }: OpcodeInfo,
  name: string,
  value: number | undefined,
  argument: string,
): Variant | undefined {
  if (unit === 'valu') {
    if (name === 'dst_sel') return argument === 'DWORD' ? undefined : 'partial';
    return DPP.test(name) ? 'dpp' : undefined;
  }
  if (name === 'lds' || name === 'gds') return name;
  if (name === 'tfe' || name === 'lwe' || name === 'd16') return 'partial';
  if (name === 'row_en') return 'row';
  if (operation !== 'atomic') return undefined;
  const asksForResult = name === 'th' && (argument.includes('RETURN') || (value ?? 0) % 2 === 1);
  return name === 'glc' || name === 'sc0' || asksForResult ? 'returning' : undefined;
}

function isLdsDirect(operand: AsmOperand): boolean {
  return operand.kind === 'special' && operand.name.endsWith('lds_direct');
}

export function rangeOfRegister({ file, first, count }: AsmRegister): RegisterRange {
  const base =
    file === 'v' ? VGPR_BASE : file === 's' ? SGPR_BASE : file === 'a' ? AGPR_BASE : TTMP_BASE;
  return registerRange(base + first, count);
}

/** Everything that an unknown index could reach from a register. */
function toEndOfFile(range: RegisterRange): RegisterRange {
  const first = firstRegister(range);
  const base = first >= AGPR_BASE ? AGPR_BASE : VGPR_BASE;
  const end = isVectorRegister(first) ? base + ADDRESSABLE_VGPRS : SGPR_BASE + SGPR_COUNT;
  return first < end ? registerRange(first, end - first) : range;
}
