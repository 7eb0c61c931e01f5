/** What an `s_setreg` puts into each bit of MODE. */
import { isMirInstruction, rangesOverlap, type Instruction, type RegisterRange } from '@gpuc/ir';
import { isAsmFunction, type AsmInstruction } from '../../asm/types.js';
import type { Chip } from '../../isa/chips.js';
import { hardwareRegisterId } from '../../isa/hardware-registers.js';
import {
  decodeRegisterField,
  isModeRegisterName,
  MODE_REGISTER_ID,
  readsHardwareRegister,
  type RegisterField,
} from '../../isa/modes.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { fileRange, namedRegister, parseMirRegister } from '../../isa/registers.js';

/** `saved`: what that very bit held at an earlier `s_getreg`. */
export type ModeBit = 0 | 1 | 'unknown' | 'saved';

/** The registers that an instruction writes, results first; undefined if it may write any. */
export type WritesOf = (instruction: Instruction) => readonly RegisterRange[] | undefined;

/** An operand of a scalar instruction: a constant, a register, or neither. */
interface Scalar {
  readonly constant?: number;
  readonly range?: RegisterRange;
}

/** How many instructions back the value of a register is looked for. */
const SEARCH_LIMIT = 256;
const OTHER_REGISTER: RegisterField = { id: -1, offset: 0, size: 32 };

/** Undefined if the instruction leaves that bit alone. */
export function modeBitWritten(
  setreg: Instruction,
  bit: number,
  writesOf: WritesOf,
): ModeBit | undefined {
  const field = fieldOf(setreg);
  if (field === undefined) return 'unknown';
  const place = bit - field.offset;
  if (field.id !== MODE_REGISTER_ID || place < 0 || place >= field.size) return undefined;
  return traceBit(setreg, place, bit, writesOf);
}

/** That bit of its whole source, if it writes to some part of MODE. */
export function sourceBit(
  setreg: Instruction,
  bit: number,
  writesOf: WritesOf,
): ModeBit | undefined {
  const field = fieldOf(setreg);
  if (field === undefined) return 'unknown';
  return field.id === MODE_REGISTER_ID ? traceBit(setreg, bit, bit, writesOf) : undefined;
}

export function hasConstantSource(setreg: Instruction): boolean {
  return sourceOf(setreg).constant !== undefined;
}

/** What is written by `s_setvskip`, which takes one bit of its first operand. */
export function vskipBitWritten(setvskip: Instruction): ModeBit {
  const [bits, place] = [0, 1].map((at) => scalarsOf(setvskip).at(at)?.constant);
  if (bits === 0) return 0;
  return bits === undefined || place === undefined ? 'unknown' : bitOf(bits, place & 31);
}

function bitOf(value: number, place: number): 0 | 1 {
  return (value >>> place) & 1 ? 1 : 0;
}

function sourceOf(setreg: Instruction): Scalar {
  return scalarsOf(setreg).at(isMirInstruction(setreg) ? 0 : -1) ?? {};
}

/** Undefined if it can't be made out. Without a chip, only MODE is known by its name. */
export function fieldOf(instruction: Instruction, chip?: Chip): RegisterField | undefined {
  const isRead = readsHardwareRegister(opcodeInfo(instruction.opcode));
  const isMir = isMirInstruction(instruction);
  const named = isMir ? undefined : (instruction as AsmInstruction).modifier('hwreg');
  if (named === undefined) {
    const { constant } = scalarsOf(instruction).at(isMir || isRead ? 1 : 0) ?? {};
    return constant === undefined ? undefined : decodeRegisterField(constant);
  }
  const [name] = named.argument.split(',').map((part) => part.trim());
  const [number, ...place] = named.values ?? [];
  const id = isModeRegisterName(name)
    ? MODE_REGISTER_ID
    : ((chip && hardwareRegisterId(name, chip)) ?? number);
  if (id === undefined) return name.startsWith('HW_REG_') ? OTHER_REGISTER : undefined;
  const [offset, size] = place.length === 0 ? [0, 32] : place;
  if (offset !== undefined && size !== undefined) return { id, offset, size };
  return id === MODE_REGISTER_ID ? undefined : OTHER_REGISTER;
}

/** Follows one bit of a register back through moves and logic with constants. */
function traceBit(
  setreg: Instruction,
  place: number,
  modeBit: number,
  writesOf: WritesOf,
): ModeBit {
  let source = sourceOf(setreg);
  let at: Instruction | undefined = setreg;
  for (let steps = 0; source.range !== undefined && steps < SEARCH_LIMIT; steps++) {
    const { range } = source;
    if ((at = soleForerunner(at)) === undefined) break;
    const writes = writesOf(at);
    if (writes?.some((written) => rangesOverlap(written, range)) === false) continue;
    if (writes?.[0] !== range) break;
    const info = opcodeInfo(at.opcode);
    if (readsHardwareRegister(info)) {
      const field = fieldOf(at);
      if (field !== undefined && place >= field.size) return 0;
      const isSameBit = field?.id === MODE_REGISTER_ID && field.offset + place === modeBit;
      return isSameBit ? 'saved' : 'unknown';
    }
    const table = info.scalar?.exec === undefined ? info.scalar?.table : undefined;
    source = table === undefined ? {} : inputThatDecides(table, scalarsOf(at), place);
  }
  return source.constant === undefined ? 'unknown' : bitOf(source.constant, place);
}

/** A constant or an input that has, at this place, the bit of a bitwise operation's result. */
function inputThatDecides(table: number, operands: readonly Scalar[], place: number): Scalar {
  // A move has one input, which then stands for both.
  const [, left, right = left] = operands;
  if (left !== right && left.constant === undefined && right.constant === undefined) return {};
  const [ifClear, ifSet] = [0, 1].map((variable) => {
    const [a, b] = [left, right].map(({ constant }) =>
      constant === undefined ? variable : bitOf(constant, place),
    );
    return bitOf(table, a + 2 * b);
  });
  if (ifClear === ifSet) return { constant: -ifSet };
  if (ifSet === 0) return {};
  return left.constant === undefined ? left : right;
}

export function soleForerunner(instruction: Instruction): Instruction | undefined {
  if (instruction.previous !== undefined) return instruction.previous;
  const { index, function: func } = instruction.block;
  const ways = func.graph.predecessors[index];
  const isEntry = isAsmFunction(func)
    ? func.entries.some(({ block }) => block.index === index)
    : index === 0;
  return ways.length === 1 && !isEntry ? func.blocks[ways[0]].last : undefined;
}

function scalarsOf(instruction: Instruction): Scalar[] {
  if (isMirInstruction(instruction)) {
    return instruction.operands
      .filter(({ isImplicit }) => !isImplicit)
      .map(({ kind, name, value }) => {
        if (kind === 'physical') return { range: parseMirRegister(name) };
        return kind === 'immediate' ? { constant: value } : {};
      });
  }
  return (instruction as AsmInstruction).operands.map((operand) => {
    if (operand.kind === 'immediate') return operand.float ? {} : { constant: operand.value };
    if (operand.kind === 'special') return { range: namedRegister(operand.name) };
    if (operand.kind !== 'register') return {};
    return { range: fileRange(operand.file, operand.first, operand.first + operand.count - 1) };
  });
}
