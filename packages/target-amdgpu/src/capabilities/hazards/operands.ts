// What the hazard rows need from operands that MIR and assembly spell differently.
import type { MirInstruction, MirOperand, RegisterRange } from '@gpuc/ir';
import type { AsmInstruction, AsmModifier, AsmOperand } from '../../asm/types.js';
import {
  DEPENDENCIES,
  NO_DEPENDENCY_WAIT,
  withDependency,
} from '../../isa/hazards/dependencies.js';
import { isVector } from '../../isa/hazards/ends.js';
import {
  accumulates,
  dot,
  isGfx12LdsLoad,
  isPacked,
  resultSelectOf,
  selectsHighByDefault,
  Trait,
  traitOfName,
  traitOfPart,
  SDWA_PARTS,
  type HazardKind,
  type ResultSelect,
} from '../../isa/hazards/kinds.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import {
  isDppControl,
  isSpelledAsDpp,
  isSpelledAsSdwa,
  mergesIntoResult,
} from '../../isa/register-facts.js';
import { namedRegister, NO_REGISTER, parseMirRegister } from '../../isa/registers.js';
import { rangeOfRegister } from '../../machine/describe/assembly.js';
import { messageOf } from '../../machine/operands.js';

/** What is the same for every use of an opcode. */
export interface Spelling {
  readonly select: ResultSelect;
  readonly isPacked: boolean;
  readonly selectsHigh: boolean;
  readonly isDpp: boolean;
  readonly isSdwa: boolean;
  readonly merges: boolean;
}

export function spellingOf(opcode: string, info: OpcodeInfo): Spelling {
  return {
    select: resultSelectOf(info),
    isPacked: isPacked(info),
    selectsHigh: selectsHighByDefault(info),
    isDpp: isSpelledAsDpp(opcode),
    isSdwa: isSpelledAsSdwa(opcode),
    merges: mergesIntoResult(info),
  };
}

export interface OperandReading<I> {
  /** Those of a VALU or SALU instruction that its list of registers does not show. */
  traits(instruction: I, spelling: Spelling): number;
  source(instruction: I, index: number, kind: HazardKind): RegisterRange;
  shuffled(instruction: I, kind: HazardKind): RegisterRange;
  constant(instruction: I, kind: HazardKind): number | undefined;
  /** The immediate of a dependency wait, or what an LDS load's own fields come to. */
  dependencies(instruction: I, kind: HazardKind): number;
  /** How many separate registers hold an image's address. */
  scatteredAddresses(instruction: I): number;
}

function ldsLoadWaits(results: number, sources: number): number {
  const waits = withDependency(NO_DEPENDENCY_WAIT, 'va_vdst', results);
  return sources === 0 ? withDependency(waits, 'vm_vsrc', 0) : waits;
}

function rangeInAssembly(operand: AsmOperand | undefined): RegisterRange {
  if (operand?.kind === 'register') return rangeOfRegister(operand);
  return (operand?.kind === 'special' ? namedRegister(operand.name) : undefined) ?? NO_REGISTER;
}

/** A bit whose value is not known may be set. Decoded words have only their text. */
function bitsOf({ values, argument }: AsmModifier): boolean[] {
  return values?.map((bit) => bit !== 0) ?? argument.split(',').map((bit) => bit.includes('1'));
}

export const assemblyOperands: OperandReading<AsmInstruction> = {
  traits({ operands, modifiers }, spelling) {
    let traits = spelling.select === 'always' ? Trait.shiftsResult : 0;
    let isHigh = spelling.selectsHigh;
    for (let at = 1; at < operands.length; at++) {
      const operand = operands[at];
      if (operand.kind === 'special') traits |= traitOfName(operand.name);
    }
    for (let at = 0; at < modifiers.length; at++) {
      const { name, value, argument } = modifiers[at];
      if (name === 'dst_sel')
        traits |= traitOfPart(value === undefined ? argument : SDWA_PARTS[value]);
      else if (name === 'op_sel_hi') isHigh = bitsOf(modifiers[at])[0];
      else if (isDppControl(name)) traits |= Trait.dpp;
      else if (name === 'op_sel' && spelling.select !== 'none') {
        // The result's bits follow those of the sources; a byte's number takes the third and fourth.
        const from = spelling.select === 'byte' ? 2 : operands.length - 1;
        if (bitsOf(modifiers[at]).includes(true, from)) traits |= Trait.shiftsResult;
      }
    }
    return spelling.isPacked && isHigh ? traits | Trait.looksShifted : traits;
  },
  source: ({ operands }, index) => rangeInAssembly(operands.at(index + 1)),
  shuffled: ({ operands }, { traits }) =>
    operands
      .slice(traits & Trait.writesVector ? 1 : 0)
      .map(rangeInAssembly)
      .find(isVector) ?? NO_REGISTER,
  constant(instruction, { info }) {
    if (info.unit === 'buffer') return instruction.modifier('offset')?.value;
    if (info.operation === 'message') return messageOf(instruction);
    const last = instruction.operands.at(-1);
    return last?.kind === 'immediate' ? last.value : undefined;
  },
  dependencies(instruction, kind) {
    const field = (name: string): number | undefined => instruction.modifier(name)?.value;
    if (kind.info.unit === 'ldsdir') {
      // gfx11 has no field for the sources.
      const sources = isGfx12LdsLoad(kind.info) ? 0 : 1;
      const results = field('wait_vdst') ?? field('wait_va_vdst') ?? 0;
      return ldsLoadWaits(results, field('wait_vm_vsrc') ?? sources);
    }
    return (
      this.constant(instruction, kind) ??
      DEPENDENCIES.reduce(
        (immediate, name) => withDependency(immediate, name, field(`depctr_${name}`) ?? -1),
        NO_DEPENDENCY_WAIT,
      )
    );
  },
  scatteredAddresses: ({ operands }) =>
    Math.max(
      ...operands.map((operand) => (operand.kind === 'list' ? operand.registers.length : 0)),
    ),
};

/** In a source's modifiers. The second is a result's `op_sel` in the first source's. */
const OP_SEL = 4;
const OP_SEL_HI = 8;

function explicit({ operands }: MirInstruction): readonly MirOperand[] {
  return operands.filter(({ isImplicit }) => !isImplicit);
}

function rangeInMir(operand: MirOperand | undefined): RegisterRange {
  return (operand?.kind === 'physical' ? parseMirRegister(operand.name) : undefined) ?? NO_REGISTER;
}

function immediates(instruction: MirInstruction): number[] {
  return explicit(instruction).flatMap(({ kind, value }) => (kind === 'immediate' ? [value] : []));
}

function shiftsInMir(instruction: MirInstruction, { select }: Spelling): boolean {
  const operands = explicit(instruction);
  if (select === 'always') return true;
  // An opcode with op_sel has modifiers ahead of each source, of which it has two or more.
  const [first, second, third] = [1, 3, 5].map((at) => operands.at(at)?.value ?? NaN);
  if (operands.length < 6 || Number.isNaN(first + second)) return false;
  return (first & OP_SEL_HI) !== 0 || (select === 'byte' && (third & OP_SEL) !== 0);
}

export const mirOperands: OperandReading<MirInstruction> = {
  traits(instruction, spelling) {
    const { operands } = instruction;
    let traits = spelling.isDpp ? Trait.dpp : 0;
    for (const { kind, name } of operands) if (kind === 'physical') traits |= traitOfName(name);
    if (spelling.isPacked)
      return operands[1].value & OP_SEL_HI ? traits | Trait.looksShifted : traits;
    if (spelling.isSdwa) {
      // dst_sel, dst_unused and a selection for each source end the list.
      const all = explicit(instruction);
      return traits | traitOfPart(SDWA_PARTS[all[all.length - (all.length <= 8 ? 3 : 4)].value]);
    }
    const maySelect = spelling.select !== 'none' && !spelling.isDpp;
    return maySelect && shiftsInMir(instruction, spelling) ? traits | Trait.shiftsResult : traits;
  },
  source: ({ operands }, index, kind) =>
    rangeInMir(operands.at(dot(kind) ? 2 * index + 2 : index + 1)),
  shuffled(instruction, kind) {
    const inputs = explicit(instruction).slice(instruction.resultCount).map(rangeInMir);
    const hasOldValue = (kind.traits & Trait.writesVector) !== 0 && !accumulates(kind);
    return inputs.filter(isVector).at(hasOldValue ? 1 : 0) ?? NO_REGISTER;
  },
  constant(instruction, { info }) {
    if (info.unit !== 'buffer') return immediates(instruction).at(0);
    // The offset follows the descriptor and the scalar offset.
    const { operands } = instruction;
    return operands.at(operands.findIndex((operand) => isDescriptor(operand)) + 2)?.value;
  },
  dependencies(instruction, { info }) {
    const values = immediates(instruction);
    if (info.unit !== 'ldsdir') return values.at(0) ?? NO_DEPENDENCY_WAIT;
    const [results, sources = 1] = values.slice(isGfx12LdsLoad(info) ? -2 : -1);
    return ldsLoadWaits(results, sources);
  },
  scatteredAddresses: (instruction) =>
    explicit(instruction).slice(1).map(rangeInMir).filter(isVector).length,
};

function isDescriptor(operand: MirOperand): boolean {
  const range = rangeInMir(operand);
  return range !== NO_REGISTER && !isVector(range);
}
