/** What an instruction writes, as terms. */
import type { Assignment, Instruction, ValueTerm } from '@gpuc/ir';
import { isAsmInstruction, type AsmOperation } from '../../asm/types.js';
import { readsChangingState } from '../../isa/counter-facts.js';
import { isSkippedByVskip } from '../../isa/modes.js';
import { opcodeInfo, type OpcodeInfo } from '../../isa/opcodes/index.js';
import { EXEC_LO, isVectorRegister, M0, MODE, SCC, VCC_LO } from '../../isa/registers.js';
import { rolesOf, type Roles } from '../../isa/roles.js';
import { scalarResultOf } from '../../isa/values/scalar-values.js';
import {
  and,
  equal,
  LANE,
  laneBit,
  not,
  registerTerm,
  select,
  UNKNOWN,
} from '../../isa/values/terms.js';
import {
  isSelect,
  rowSwapOf,
  selectedPart,
  vectorMeaningOf,
  widenHalf,
  type VectorResult,
} from '../../isa/values/vector-values.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { indexedOperands, maySkip } from '../../machine/describe/modes.js';
import { asMir } from '../../machine/operands.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { assemblyOperands, mirOperands, registersIn, type Operand } from './operands.js';

/** The modifiers of an SDWA instruction. */
const SDWA_MODIFIERS = ['dst_sel', 'dst_unused', 'src0_sel', 'src1_sel'];
const COHERENT_MODIFIERS = ['glc', 'dlc', 'scope'];
/** The reader drops these from an operand. */
const INPUT_MODIFIER = /\||[\s,]-\s*[a-z]|\b(abs|neg|sext)\s*\(/i;

export class Assignments {
  private readonly roles = new Map<OpcodeInfo, Roles>();
  private readonly maskWords: number[];

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    this.maskWords = subtarget.waveSize === 64 ? [0, 1] : [0];
  }

  of(instruction: Instruction): Assignment[] {
    const description = this.subtarget.instructions.describe(instruction);
    const { info } = description;
    const modes = this.subtarget.instructions.modes.before(instruction);
    if (maySkip(modes) && isSkippedByVskip(info)) return [];
    if (info.unit === 'valu' && indexedOperands(modes) !== 0) return [];
    const exact =
      info.unit === 'salu'
        ? this.scalar(info, this.operandsOf(instruction))
        : info.unit === 'valu'
          ? this.vector(instruction, description)
          : undefined;
    const isCovered =
      exact !== undefined &&
      registersIn(description.writes).every((written) =>
        exact.some(({ register }) => register === written),
      );
    if (isCovered && description.unmarked === undefined) return exact;
    // A later assignment to a register takes the place of an earlier one.
    return this.opaque(instruction, description).concat(exact ?? [], this.untouched(description));
  }

  operandsOf(
    instruction: Instruction,
    operation = instruction as unknown as AsmOperation,
  ): Operand[] {
    const mir = asMir(instruction);
    if (mir !== undefined) return mirOperands(mir);
    const info = opcodeInfo(operation.opcode);
    const modes = this.subtarget.instructions.modes.before(instruction);
    return assemblyOperands(
      operation,
      info,
      modes,
      this.resultCount(info, operation.operands.length),
    );
  }

  /** What a load gives in each of its words, or a DMA stores there. */
  loaded(instruction: Instruction, words: number): ValueTerm[] {
    const { info, reads } = this.subtarget.instructions.describe(instruction);
    const inputs = registersIn(reads)
      .filter((register) => !isStateRegister(register) && register !== M0)
      .map(registerTerm);
    const modifiers = isAsmInstruction(instruction) ? instruction.modifiers : [];
    let name = '';
    for (const operand of this.operandsOf(instruction))
      if (typeof operand.words[0] === 'number') name += ` ${operand.words[0]}`;
    for (const modifier of modifiers) name += ` ${modifier.name}:${modifier.value}`;
    // A scalar load that may be served by the scalar cache is not meant to see stores.
    const isCoherent = modifiers.some(({ name }) => COHERENT_MODIFIERS.includes(name));
    const source = info.unit === 'smem' && !isCoherent ? 'argument' : 'memory';
    const terms: ValueTerm[] = [];
    for (let word = 0; word < words; word++)
      terms.push({ kind: 'opaque', source, name: `${info.name} ${word}${name}`, inputs });
    return terms;
  }

  private resultCount(info: OpcodeInfo, operandCount: number): number {
    const { results, fullLength, impliedMask } = this.rolesOf(info);
    return operandCount < fullLength && impliedMask !== 'input' ? results - 1 : results;
  }

  private rolesOf(info: OpcodeInfo): Roles {
    const roles =
      this.roles.get(info) ?? rolesOf(info, this.subtarget.namedChip, this.subtarget.waveSize);
    this.roles.set(info, roles);
    return roles;
  }

  private scalar(info: OpcodeInfo, operands: readonly Operand[]): Assignment[] | undefined {
    const result = scalarResultOf(
      info,
      operands.map(({ words }) => words),
    );
    if (result === undefined) return undefined;
    return [
      ...toRegisters(operands[0].register, result.words),
      ...toRegisters(EXEC_LO, result.exec ?? []),
      ...toRegisters(SCC, result.scc === undefined ? [] : [result.scc]),
    ];
  }

  private vector(
    instruction: Instruction,
    description: AmdgpuDescription,
  ): Assignment[] | undefined {
    const { info, partialWrites } = description;
    if (info.class === 'write-lane') return this.writeLane(this.operandsOf(instruction));
    if (info.crossLane && info.class !== 'read-lane') return this.rowSwap(instruction, info);
    if (partialWrites.length > 0 && !vectorMeaningOf(info)?.isHalf) return undefined;
    if (!isAsmInstruction(instruction)) return this.mirVector(instruction, info);
    const first = this.assemblyVector(instruction, instruction) ?? [];
    const second = instruction.dual && this.assemblyVector(instruction, instruction.dual);
    return second ? first.concat(second) : first;
  }

  private rowSwap(instruction: Instruction, info: OpcodeInfo): Assignment[] | undefined {
    const swap = rowSwapOf(info);
    if (swap === undefined) return undefined;
    const [{ register: first }, { register: second }] = this.operandsOf(instruction);
    if (first === undefined || second === undefined || first === second) return undefined;
    const exec = this.maskWords.map((word) => registerTerm(EXEC_LO + word));
    // Not as a comparison with -1, which would be the program asking for the group's size.
    const allRun = equal(not(exec.reduce(and)), 0);
    return swap(registerTerm(first), registerTerm(second)).map((value, at) => ({
      register: at === 0 ? first : second,
      value: select(allRun, value, UNKNOWN),
    }));
  }

  private writeLane([{ register }, value, lane]: readonly Operand[]): Assignment[] {
    if (register === undefined) return [];
    const isLane = equal(LANE, and(lane.words[0], this.subtarget.waveSize - 1));
    return [
      {
        register,
        value: select(isLane, value.words[0], registerTerm(register)),
        ignoresExec: true,
      },
    ];
  }

  private assemblyVector(
    instruction: Instruction,
    operation: AsmOperation,
  ): Assignment[] | undefined {
    const info = opcodeInfo(operation.opcode);
    const meaning = vectorMeaningOf(info);
    const { modifiers } = operation;
    if (meaning === undefined || modifiers.some(({ name }) => !SDWA_MODIFIERS.includes(name)))
      return undefined;
    if (modifiers.some(({ name, argument }) => name === 'dst_sel' && argument !== 'DWORD'))
      return undefined;
    if ((isSelect(info) || modifiers.length > 0) && INPUT_MODIFIER.test(instruction.text))
      return undefined;
    const operands = this.operandsOf(instruction, operation);
    const results = operands.slice(0, this.resultCount(info, operands.length));
    const rest = operands.slice(results.length);
    if (rest.length < meaning.arity || rest.length > meaning.arity + Number(info.readsMask))
      return undefined;
    const inputs = rest.slice(0, meaning.arity).map(({ words: [low] }, at) => {
      const selector = modifiers.find(({ name }) => name === `src${at}_sel`)?.argument;
      return selectedPart(low, selector ?? 'DWORD') ?? UNKNOWN;
    });
    return this.toResults(
      instruction,
      info,
      results,
      meaning.result(inputs, this.maskBit(rest.at(meaning.arity))),
    );
  }

  private mirVector(instruction: Instruction, info: OpcodeInfo): Assignment[] | undefined {
    const meaning = vectorMeaningOf(info);
    const operands = this.operandsOf(instruction);
    const results = operands.slice(0, asMir(instruction)?.resultCount);
    let rest = operands.slice(results.length);
    const isZero = ({ words }: Operand): boolean => words[0] === 0;
    // The long form of a select has a word of modifiers ahead of each input.
    if (isSelect(info) && rest.length === 5 && isZero(rest[0]) && isZero(rest[2]))
      rest = [rest[1], rest[3], rest[4]];
    if (meaning === undefined || rest.length < meaning.arity) return undefined;
    const [inputs, extra] = [rest.slice(0, meaning.arity), rest.slice(meaning.arity)];
    const mask = info.readsMask ? extra.shift() : undefined;
    // Only a clamp may be left, and it must be off.
    if (extra.length > 1 || !extra.every(isZero)) return undefined;
    const result = meaning.result(
      inputs.map(({ words }) => words[0]),
      this.maskBit(mask),
    );
    return this.toResults(instruction, info, results, result);
  }

  /** A mask that is not written is vcc. */
  private maskBit(mask: Operand | undefined): ValueTerm {
    return laneBit(this.maskWords.map((word) => mask?.words[word] ?? registerTerm(VCC_LO + word)));
  }

  /** Every scalar register that it writes besides its word is a copy of its mask. */
  private toResults(
    instruction: Instruction,
    info: OpcodeInfo,
    results: readonly Operand[],
    { word, bit }: VectorResult,
  ): Assignment[] {
    const isHalf = vectorMeaningOf(info)?.isHalf;
    const whole = isHalf && word !== undefined ? widenHalf(word, this.subtarget.chip) : word;
    const assignments = whole === undefined ? [] : toRegisters(results.at(0)?.register, [whole]);
    if (bit === undefined || !info.writesMask) return assignments;
    const { writes } = this.subtarget.instructions.describe(instruction);
    return [...assignments, ...writes.flatMap((range) => this.toMask(registersIn([range]), bit))];
  }

  private toMask(registers: readonly number[], condition: ValueTerm): Assignment[] {
    if (registers.length !== this.maskWords.length || isVectorRegister(registers[0])) return [];
    return registers.map((register, word) => ({
      register,
      value: { kind: 'ballot', condition, word },
    }));
  }

  /** For an instruction whose results are not computed, says at least what they depend on. */
  private opaque(instruction: Instruction, description: AmdgpuDescription): Assignment[] {
    const { info, reads, writes, partialWrites, sideEffects } = description;
    const results = registersIn(writes);
    if (
      info.operation === 'load' &&
      !info.crossLane &&
      !info.ldsDma &&
      partialWrites.length === 0
    ) {
      const isPerLane =
        info.unit === 'scratch' || (info.unit === 'ds' && reads.every(isScalarRange));
      if (isPerLane) return [];
      const words = this.loaded(instruction, results.length);
      return results.map((register, word) => ({ register, value: words[word] }));
    }
    const isAlu = info.unit === 'salu' || info.unit === 'valu';
    const isPure = isAlu
      ? !sideEffects && !readsChangingState(info)
      : info.unit === 'ds' && info.crossLane;
    const { indexesInput, indexesResult } = this.rolesOf(info);
    if (
      !isPure ||
      info.class === 'matrix' ||
      info.class === 'interpolation' ||
      indexesInput ||
      indexesResult
    )
      return [];
    const isVector = info.unit !== 'salu';
    const inputs = registersIn([...reads, ...partialWrites])
      .filter((register) => !isVector || !isStateRegister(register) || this.namesExec(instruction))
      .map(registerTerm);
    const isPerLane = info.readsMask || info.class === 'lane-number' || isDual(instruction);
    if (isPerLane) inputs.push(LANE);
    const source = info.crossLane || !isAlu ? 'lanes' : 'arithmetic';
    const valueOf = (word: number): ValueTerm => ({
      kind: 'opaque',
      source,
      name: `${instruction.id} ${word}`,
      inputs,
    });
    if (info.class === 'compare')
      return writes.flatMap((range) => this.toMask(registersIn([range]), and(valueOf(0), 1)));
    return results
      .filter((register) => isVectorRegister(register) === isVector)
      .map((register, word) => ({ register, value: valueOf(word) }));
  }

  private namesExec(instruction: Instruction): boolean {
    return this.operandsOf(instruction).some(
      ({ register }) => register === EXEC_LO || register === EXEC_LO + 1,
    );
  }

  /** MIR may name a whole tuple on a write of one part. */
  private untouched({ writes, unmarked }: AmdgpuDescription): Assignment[] {
    if (unmarked === undefined) return [];
    const written = registersIn(unmarked.writes);
    return registersIn(writes)
      .filter((register) => !written.includes(register))
      .map((register) => ({ register, value: registerTerm(register), ignoresExec: true }));
  }
}

function toRegisters(first: number | undefined, words: readonly ValueTerm[]): Assignment[] {
  return first === undefined ? [] : words.map((value, at) => ({ register: first + at, value }));
}

function isStateRegister(register: number): boolean {
  return register >= EXEC_LO && register <= MODE;
}

function isScalarRange(range: number): boolean {
  return !isVectorRegister(registersIn([range])[0]);
}

function isDual(instruction: Instruction): boolean {
  return isAsmInstruction(instruction) && instruction.dual !== undefined;
}
