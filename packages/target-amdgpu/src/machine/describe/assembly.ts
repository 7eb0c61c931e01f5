import { firstRegister, registerRange, registerCount, type RegisterRange } from '@gpuc/ir';
import type { AsmInstruction, AsmOperand, AsmOperation, AsmRegister } from '../../asm/types.js';
import type { Chip } from '../../isa/chips.js';
import {
  isDppControl,
  isSpelledAsDpp,
  transformsRay,
  writesPartOfRegister,
} from '../../isa/register-facts.js';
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
  VGPR_COUNT,
} from '../../isa/registers.js';
import { EVERYTHING } from './clobbers.js';
import {
  Description,
  gdsKind,
  kindOf,
  NONE,
  RangeList,
  type Describer,
  type Kind,
} from './description.js';
import { ANY_INDEX, describeIndexing, indexAt, type IndexRange } from './indexing.js';
import { banksOf, indexedOperands, INDEXES_RESULT, usesOtherBanks, type Modes } from './modes.js';
import { BANK_SIZE, bankFieldOf, hasVgprBanks } from '../../isa/modes.js';
import { m0, rolesOf, type Roles } from '../../isa/roles.js';

const FIRST_BANK: readonly number[] = [0];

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
  /** What m0 may add to the number of an indexed register. */
  index: IndexRange;
}

const describers = new Map<string, AssemblyDescriber>();

/** Modules share it, as the parts of a library share their decoded words. */
export function assemblyDescriberFor(chip: Chip | undefined, waveSize: 32 | 64): AssemblyDescriber {
  const key = `${chip?.name} ${waveSize}`;
  const describer = describers.get(key) ?? new AssemblyDescriber(chip, waveSize);
  describers.set(key, describer);
  return describer;
}

export class AssemblyDescriber implements Describer<AsmInstruction> {
  private readonly shapes = new Map<string, Shape>();
  private readonly specials = new Map<string, RegisterRange>();
  private readonly registers: Registers = {
    reads: new RangeList(),
    writes: new RangeList(),
    partialWrites: NONE,
    index: ANY_INDEX,
  };
  /** How many vector registers an index may reach. */
  private readonly addressable: number;

  constructor(
    private readonly chip: Chip | undefined,
    private readonly waveSize: 32 | 64,
  ) {
    this.addressable = hasVgprBanks(chip) ? VGPR_COUNT : BANK_SIZE;
  }

  describe(instruction: AsmInstruction, modes: Modes): Description {
    const { problem, flow } = instruction;
    if (problem !== undefined) {
      const description = new Description(this.shapeOfOpcode(instruction.opcode), NONE, NONE);
      description.flow = flow;
      return description.unknownBecause(problem);
    }
    const shape = this.shapeOf(instruction);
    const { dual } = instruction;
    const { registers } = this;
    const { indexesInput, indexesResult } = shape.roles;
    const isByMode = shape.info.unit === 'valu' && indexedOperands(modes) !== 0;
    const isIndexed = isByMode || indexesInput || indexesResult;
    registers.partialWrites = NONE;
    registers.index = isIndexed
      ? indexAt(instruction, (operand) => this.rangeOf(operand))
      : ANY_INDEX;
    // A move with two indices may take each from its own field of m0.
    if (indexesInput && indexesResult) registers.index = { min: 0, max: registers.index.max };
    this.addRegisters(instruction, shape, modes, registers);
    if (dual !== undefined) this.addRegisters(dual, this.shapeOf(dual), modes, registers);
    const description = new Description(shape, registers.reads.take(), registers.writes.take());
    description.partialWrites = registers.partialWrites;
    if (isIndexed) description.indexing = describeIndexing(registers.index, isByMode);
    description.flow = flow;
    if (flow === 'call') description.clobbers = EVERYTHING;
    return description;
  }

  private addRegisters(
    { operands }: AsmOperation,
    shape: Shape,
    modes: Modes,
    registers: Registers,
  ): void {
    const { roles } = shape;
    const { reads, writes } = registers;
    const indexed = shape.info.unit === 'valu' ? indexedOperands(modes) : 0;
    const isBanked = usesOtherBanks(modes);
    const short = operands.length < roles.fullLength;
    const results = short && roles.impliedMask !== 'input' ? roles.results - 1 : roles.results;
    for (let at = 0; at < operands.length; at++) {
      const operand = operands[at];
      if (operand.kind === 'list') {
        this.addList(operand.registers, shape.info, registers);
        continue;
      }
      const range = this.rangeOf(operand);
      if (range === NO_REGISTER) continue;
      const isResult = at < results;
      const bit = isResult ? INDEXES_RESULT : 1 << (at - results);
      const relative =
        (isResult ? roles.indexesResult : roles.indexesInput) ||
        ((indexed & bit) !== 0 && isVectorRegister(firstRegister(range)));
      const field =
        isBanked && isVectorRegister(firstRegister(range))
          ? bankFieldOf(shape.info, at, results)
          : undefined;
      const banks = field === undefined ? FIRST_BANK : banksOf(modes, field);
      // Where paths disagree on the bank, no one of the registers is sure to be written.
      const isPartial =
        isResult && (relative || banks.length > 1 || this.keepsPart(operand, shape));
      for (let i = 0; i < banks.length; i++) {
        const named = banks[i] === 0 ? range : inBank(range, banks[i]);
        const reached = relative ? reachedFrom(named, registers.index, this.addressable) : named;
        if (!isResult || at >= roles.accumulatesFrom) reads.push(reached);
        if (isResult) writes.push(reached);
        if (isPartial) registers.partialWrites = [...registers.partialWrites, reached];
      }
    }
    if (short) this.addImpliedMask(roles, registers);
    if (indexed !== 0) reads.push(m0);
    for (let at = 0; at < roles.reads.length; at++) reads.push(roles.reads[at]);
    for (let at = 0; at < roles.writes.length; at++) writes.push(roles.writes[at]);
  }

  private keepsPart(operand: AsmOperand, { partial }: Shape): boolean {
    if (operand.kind !== 'register' || operand.file === 's') return false;
    return partial || operand.half !== undefined;
  }

  private addList(list: readonly AsmRegister[], info: OpcodeInfo, registers: Registers): void {
    const ranges = list.map(rangeOfRegister);
    for (const range of ranges) registers.reads.push(range);
    if (!transformsRay(info)) return;
    for (const range of ranges.slice(2, 4)) registers.writes.push(range);
  }

  private addImpliedMask({ impliedMask }: Roles, { reads, writes }: Registers): void {
    const vcc = vccRange(this.waveSize);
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
      shape = this.createShape(kindOf(info), writesPartOfRegister(info) || isSpelledAsDpp(opcode));
      this.shapes.set(opcode, shape);
    }
    return shape;
  }

  private createShape({ info, memory }: Kind, partial: boolean): Shape {
    return { info, memory, roles: rolesOf(info, this.chip, this.waveSize), partial, variants: {} };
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
    return isDppControl(name) ? 'dpp' : undefined;
  }
  if (name === 'lds' || name === 'gds') return name;
  if (name === 'tfe' || name === 'lwe' || name === 'd16') return 'partial';
  if (name === 'row_en') return 'row';
  if (operation !== 'atomic') return undefined;
  const asksForResult = name === 'th' && (argument.includes('RETURN') || (value ?? 0) % 2 === 1);
  return name === 'glc' || name === 'sc0' || asksForResult ? 'returning' : undefined;
}

export function isLdsDirect(operand: AsmOperand): boolean {
  return operand.kind === 'special' && operand.name.endsWith('lds_direct');
}

export function rangeOfRegister({ file, first, count }: AsmRegister): RegisterRange {
  const base =
    file === 'v' ? VGPR_BASE : file === 's' ? SGPR_BASE : file === 'a' ? AGPR_BASE : TTMP_BASE;
  return registerRange(base + first, count);
}

/** A tuple that passes the end of its bank goes on in the next. */
function inBank(range: RegisterRange, bank: number): RegisterRange {
  const first = ((firstRegister(range) - VGPR_BASE) % BANK_SIZE) + bank * BANK_SIZE;
  return registerRange(VGPR_BASE + first, Math.min(registerCount(range), VGPR_COUNT - first));
}

/** Everything that the index could reach from a register. */
function reachedFrom(range: RegisterRange, index: IndexRange, addressable: number): RegisterRange {
  const first = firstRegister(range);
  const base = first >= AGPR_BASE ? AGPR_BASE : VGPR_BASE;
  const end = isVectorRegister(first) ? base + addressable : SGPR_BASE + SGPR_COUNT;
  const count = registerCount(range);
  if (first + index.max + count <= end)
    return registerRange(first + index.min, index.max - index.min + count);
  return first < end ? registerRange(first, end - first) : range;
}
