// Runs one lane through a block of AMDGPU MIR in SSA form. It shares only the reader with the passes.
import {
  createSourceFile,
  messageOf,
  readMir,
  type MirInstruction,
  type MirOperand,
} from '@gpuc/ir';
import { lanesOf, Machine } from './machine.js';
import { MEMORY_SEMANTICS } from './memory.js';

export interface SsaRun {
  /** By name, with the sigil. */
  readonly registers: ReadonlyMap<string, readonly number[]>;
  /** The bytes written before each fence, barrier or ordered access, and before the end. */
  readonly observed: readonly string[];
}

const ORDERS_MEMORY = /^(ATOMIC_FENCE|S_BARRIER\w*|S_ENDPGM|SI_RETURN)$/;

/**
 * Runs the first block of the first function. `inputs` gives the dwords of the physical registers
 * that it reads. Throws on an opcode that it does not know, and on code that could not be encoded.
 */
export function runSsaBlock(
  mir: string,
  generation: number,
  inputs: Readonly<Record<string, readonly number[]>>,
): SsaRun {
  const machine = new Machine(generation, inputs);
  const [func] = readMir(createSourceFile('block.mir', mir)).functions;
  for (const instruction of func.blocks[0].instructions) {
    try {
      step(machine, instruction);
    } catch (cause) {
      throw new Error(`${messageOf(cause)}, in: ${instruction.text}`, { cause });
    }
  }
  return { registers: machine.registers, observed: machine.observed };
}

/** The first difference in memory or in a register of `before`; undefined if there is none. */
export function compareSsaRuns(before: SsaRun, after: SsaRun): string | undefined {
  for (const [name, value] of before.registers) {
    const other = after.registers.get(name);
    if (value.join() !== other?.join())
      return `${name} was ${value.join()} and is ${other?.join()}`;
  }
  const length = Math.max(before.observed.length, after.observed.length);
  for (let point = 0; point < length; point++) {
    if (before.observed[point] !== after.observed[point])
      return `memory differs at ordering point ${point}`;
  }
  return undefined;
}

function step(
  machine: Machine,
  { opcode, operands, resultCount, memoryOperands }: MirInstruction,
): void {
  const uses = operands.filter((operand) => operand.isRegister && !operand.isDef);
  for (const use of uses) if (use.name !== 'flat_scr') machine.read(use);
  const isOrdered = memoryOperands.some((operand) => operand.isVolatile || operand.ordering);
  if (isOrdered || ORDERS_MEMORY.test(opcode)) machine.letOthersRun();
  const sources = operands.slice(resultCount).filter((operand) => !operand.isImplicit);
  const results = ORDERS_MEMORY.test(opcode) ? [] : evaluate(machine, opcode, sources);
  if (isOrdered) machine.letOthersRun();
  for (const use of uses) if (use.isKilled) machine.kill(use);
  operands.slice(0, resultCount).forEach((result, index) => {
    // A carry is one bit of a mask as wide as the wave.
    const isWideMask = index === 1 && result.registerClass?.includes('64') === true;
    machine.write(result, isWideMask ? [...results[index], 0] : results[index]);
  });
}

function evaluate(machine: Machine, opcode: string, sources: MirOperand[]): (readonly number[])[] {
  const dword = (index: number): number => machine.read(sources[index])[0];
  const carrying = (sum: number): number[][] => [[sum], [Number(sum >= 2 ** 32)]];
  switch (opcode) {
    case 'COPY':
    case 'S_MOV_B64':
    case 'S_MOV_B64_IMM_PSEUDO':
      return [machine.read(sources[0])];
    case 'S_MOV_B32':
    case 'V_MOV_B32_e32':
      return [[dword(0)]];
    case 'REG_SEQUENCE':
      return [sequence(machine, sources)];
    case 'V_AND_B32_e32':
      return [[dword(0) & dword(1)]];
    case 'V_XOR_B32_e32':
      return [[dword(0) ^ dword(1)]];
    case 'V_ADD_U32_e64':
    case 'V_ADD_CO_U32_e64':
      return carrying(dword(0) + dword(1));
    case 'V_ADDC_U32_e64':
      return carrying(dword(0) + dword(1) + (dword(2) & 1));
    case 'V_LSHL_ADD_U64_e64': {
      const sum = machine.readWide(sources[0]) * 2 ** dword(1) + machine.readWide(sources[2]);
      return [[sum >>> 0, Math.floor(sum / 2 ** 32)]];
    }
  }
  for (const [pattern, semantics] of MEMORY_SEMANTICS) {
    const match = pattern.exec(opcode);
    if (match !== null) return [semantics(machine, sources, match.slice(1))];
  }
  throw new Error(`the interpreter does not know ${opcode}`);
}

function sequence(machine: Machine, sources: readonly MirOperand[]): number[] {
  const dwords: number[] = [];
  for (let at = 0; at < sources.length; at += 2) {
    const value = machine.read(sources[at]);
    const lanes = lanesOf(sources[at + 1].name);
    if (lanes.length !== value.length) throw new Error(`${sources[at].text} has the wrong width`);
    lanes.forEach((lane, index) => (dwords[lane] = value[index]));
  }
  return dwords;
}
