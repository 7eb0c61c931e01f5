/**
 * Follows the modes that change what an instruction does to registers: gfx1250's banks, indexing by
 * m0, and VSKIP. A state is a set of bits that each say what may be so, and so paths join by OR.
 */
import { solveDataflow, type Func, type Instruction } from '@gpuc/ir';
import { isAsmFunction, isAsmInstruction, type AsmInstruction } from '../../asm/types.js';
import type { Chip } from '../../isa/chips.js';
import {
  BANK_BITS_IN_MODE,
  BANK_COUNT,
  GPR_INDEX_BIT,
  hasGprIndexing,
  hasVgprBanks,
  hasVskip,
  modeChangeOf,
  modeChangeOfOpcode,
  setsBanksWithAnyField,
  VSKIP_BIT,
  type BankField,
} from '../../isa/modes.js';
import type { AmdgpuSubtarget } from '../subtarget.js';
import { hasConstantSource, modeBitWritten, sourceBit, vskipBitWritten } from './mode-writes.js';
import type { ModeBit, WritesOf } from './mode-writes.js';

/** Bits 0 to 15 hold, for each `BankField`, a bit for each bank that it may select. */
export type Modes = number;

const BANKS = 0xffff;
const FIRST_BANKS = 0x1111;
const ANY_BANK = 0xf;
/** Four bits from here say which of src0, src1, src2 and the result have m0 added. */
const INDEXED_SHIFT = 16;
export const INDEXES_RESULT = 8;
const EVERY_OPERAND = 15;
const INDEXING = 1 << 20;
const ALL_INDEXING = INDEXING | (EVERY_OPERAND << INDEXED_SHIFT);
const SKIPPING = 1 << 21;
/** The same bits from here up hold all that has been so, which a saved MODE may bring back. */
const PAST_SHIFT = 6;
const PAST_BANKS = 1 << 28;
/** Assuming indexing after a write of an unknown value would make every register meet every other. */
const UNKNOWN_INDEXING = 1 << 29;

/** Kernels start so, and the calling convention has it so at calls and returns. */
export const DEFAULT_MODES: Modes = FIRST_BANKS;

const OPERAND_NAMES = ['SRC0', 'SRC1', 'SRC2', 'DST'];
const ALL_BANKS = [...Array(BANK_COUNT).keys()];

export function banksOf(modes: Modes, field: BankField): number[] {
  return ALL_BANKS.filter((bank) => (modes >> (BANK_COUNT * field + bank)) & 1);
}

export function usesOtherBanks(modes: Modes): boolean {
  return (modes & BANKS & ~FIRST_BANKS) !== 0;
}

/** Bits 0 to 2 for the inputs, and `INDEXES_RESULT`. */
export function indexedOperands(modes: Modes): number {
  return (modes >> INDEXED_SHIFT) & EVERY_OPERAND;
}

/** Whether an operand may stand for another register than the one that it names. */
export function renamesRegisters(modes: Modes): boolean {
  return usesOtherBanks(modes) || indexedOperands(modes) !== 0;
}

export function isIndexingUnknown(modes: Modes): boolean {
  return (modes & UNKNOWN_INDEXING) !== 0;
}

export function maySkip(modes: Modes): boolean {
  return (modes & SKIPPING) !== 0;
}

/** The modes in which each instruction of a module may run. */
export class ModeTracker {
  /** False for most modules, in which nothing changes these modes. */
  readonly isNeeded: boolean;
  private readonly chip: Chip | undefined;
  /** By function and instruction id; undefined where all have the default. */
  private readonly found = new Map<Func, Int32Array | undefined>();

  constructor(
    private readonly subtarget: AmdgpuSubtarget,
    private readonly writesOf: WritesOf,
  ) {
    const chip = (this.chip = subtarget.namedChip);
    const hasModeBits = hasVskip(chip) || hasVgprBanks(chip);
    this.isNeeded = subtarget.module.opcodes.some((opcode) => {
      const change = modeChangeOfOpcode(opcode);
      return change === 'set-register' ? hasModeBits : change !== undefined;
    });
  }

  before(instruction: Instruction): Modes {
    if (!this.isNeeded) return DEFAULT_MODES;
    const func = instruction.block.function;
    if (!this.found.has(func)) this.found.set(func, this.solve(func));
    const modes = this.found.get(func);
    if (modes === undefined) return DEFAULT_MODES;
    // An inserted instruction runs in the modes of the next older one.
    let at: Instruction | undefined = instruction;
    while (at !== undefined && at.id >= modes.length) at = at.next;
    if (at !== undefined) return modes[at.id];
    this.found.delete(func);
    return this.before(instruction);
  }

  after(instruction: Instruction): Modes {
    return this.step(instruction, this.before(instruction));
  }

  private solve(func: Func): Int32Array | undefined {
    const modes = new Int32Array(func.instructionIdLimit).fill(DEFAULT_MODES);
    // Dead code must not bring its modes to the live code that it falls into.
    const seeds = isAsmFunction(func)
      ? func.entries.map(({ block, isDead }) => [block.index, isDead ? 0 : DEFAULT_MODES] as const)
      : func.blocks.slice(0, 1).map(({ index }) => [index, DEFAULT_MODES] as const);
    // States only rise, so the last walk of each block records the final ones.
    solveDataflow<Modes>(func.graph, {
      direction: 'forward',
      seeds: new Map(seeds),
      transfer: (node, entry) => {
        let state = entry;
        for (let at = func.blocks[node].first; at !== undefined; at = at.next) {
          modes[at.id] = state & BANKS ? state : state | FIRST_BANKS;
          state = this.step(at, state);
        }
        return state;
      },
      join: (current, incoming) => current | incoming,
    });
    return modes.some((state) => state !== DEFAULT_MODES) ? modes : undefined;
  }

  private step(instruction: Instruction, modes: Modes): Modes {
    const next = this.change(instruction, modes);
    const past = (next & (ALL_INDEXING | SKIPPING)) << PAST_SHIFT;
    return next | past | (usesOtherBanks(next) ? PAST_BANKS : 0);
  }

  private change(instruction: Instruction, modes: Modes): Modes {
    const change = modeChangeOf(this.subtarget.opcodeInfo(instruction));
    if (change === 'set-register') return this.setRegister(instruction, modes);
    if (change === 'set-vskip')
      return vskipBitWritten(instruction) === 0 ? modes & ~SKIPPING : modes | SKIPPING;
    // MIR names registers in full, and lists those that an index may reach.
    if (!isAsmInstruction(instruction)) return modes;
    if (instruction.flow === 'call') return modes | FIRST_BANKS;
    if (change === 'set-banks') return withBanks(modes, lastConstant(instruction));
    if (change === 'indexing-off') return modes & ~(ALL_INDEXING | UNKNOWN_INDEXING);
    const isIndexing = (modes & INDEXING) !== 0;
    if (change === 'indexing-on' || (change === 'indexing-operands' && isIndexing))
      return (modes & ~ALL_INDEXING) | INDEXING | (requestedOperands(instruction) << INDEXED_SHIFT);
    // The choice of operands lives in m0.
    const first = isIndexing ? instruction.operands.at(0) : undefined;
    return first?.kind === 'special' && first.name === 'm0' ? modes | ALL_INDEXING : modes;
  }

  private setRegister(setreg: Instruction, before: Modes): Modes {
    const { chip, writesOf } = this;
    const withBit = (modes: Modes, bit: number, flags: number): Modes => {
      const value = modeBitWritten(setreg, bit, writesOf);
      if (value === undefined) return modes;
      const isOff = value === 0 || (value === 'saved' && ((modes >> PAST_SHIFT) & flags) === 0);
      return isOff ? modes & ~flags : modes | flags;
    };
    const modes = hasVskip(chip) ? withBit(before, VSKIP_BIT, SKIPPING) : before;
    if (!isAsmInstruction(setreg)) return modes;
    if (hasGprIndexing(chip)) {
      const value = modeBitWritten(setreg, GPR_INDEX_BIT, writesOf);
      if (value === 'unknown') return modes | UNKNOWN_INDEXING;
      return withBit(value === 0 ? modes & ~UNKNOWN_INDEXING : modes, GPR_INDEX_BIT, ALL_INDEXING);
    }
    return hasVgprBanks(chip) ? this.setBanksInMode(setreg, modes) : modes;
  }

  private setBanksInMode(setreg: Instruction, modes: Modes): Modes {
    const inField = banksAfter(modes, (bit) => modeBitWritten(setreg, bit, this.writesOf));
    if (!setsBanksWithAnyField(this.chip)) return inField;
    const whole = banksAfter(modes, (bit) => sourceBit(setreg, bit, this.writesOf));
    // The sources agree only on a constant, so for a register either may be so.
    return hasConstantSource(setreg) ? whole : whole | inField;
  }
}

/** `written` gives what a bit of MODE is set to, or undefined if it stays. */
function banksAfter(modes: Modes, written: (bit: number) => ModeBit | undefined): Modes {
  const valuesOf = (bit: number, old: number): number[] => {
    const value = written(bit) ?? old;
    if (typeof value === 'number') return [value];
    return value === 'saved' && (modes & PAST_BANKS) === 0 ? [0] : [0, 1];
  };
  let banks = 0;
  BANK_BITS_IN_MODE.forEach((bit, field) => {
    for (const old of banksOf(modes, field as BankField))
      for (const low of valuesOf(bit, old & 1))
        for (const high of valuesOf(bit + 1, old >> 1))
          banks |= 1 << (BANK_COUNT * field + low + 2 * high);
  });
  return (modes & ~BANKS) | banks;
}

/** The immediate's upper byte only records the previous banks. */
function withBanks(modes: Modes, immediate: number | undefined): Modes {
  let banks = 0;
  for (let field = 0; field < BANK_BITS_IN_MODE.length; field++) {
    const selected = immediate === undefined ? ANY_BANK : 1 << ((immediate >> (2 * field)) & 3);
    banks |= selected << (BANK_COUNT * field);
  }
  return (modes & ~BANKS) | banks;
}

function lastConstant({ operands }: AsmInstruction): number | undefined {
  const last = operands.at(-1);
  return last?.kind === 'immediate' ? last.value : undefined;
}

function requestedOperands(instruction: AsmInstruction): number {
  const names = instruction.modifier('gpr_idx')?.argument;
  if (names === undefined) return (lastConstant(instruction) ?? EVERY_OPERAND) & EVERY_OPERAND;
  return OPERAND_NAMES.reduce((bits, name, bit) => bits | (Number(names.includes(name)) << bit), 0);
}
