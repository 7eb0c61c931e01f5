import { firstRegister } from '@gpuc/ir';
import type { AsmOperation } from '../../asm/types.js';
import { AGPR_BASE, SGPR_BASE, SGPR_COUNT, VGPR_BASE } from '../../isa/registers.js';
import { rangeOfRegister } from '../../machine/describe/assembly.js';

const [A, C, S, V] = ['a', 'c', 's', 'v'].map((letter) => letter.charCodeAt(0));
const [ZERO, NINE, COLON, OPEN, CLOSE] = [...'09:[]'].map((sign) => sign.charCodeAt(0));
const LOWER_CASE = 32;
/** Numbers stop growing here, so that they stay small integers. */
const BEYOND_REGISTERS = 10_000;

/**
 * False only if assembly text, from `start` on, plainly names none of these ascending registers.
 * Most instructions have nothing to do with what is pending, and this is far cheaper than decoding
 * them. Named registers may be implicit, so with one of those it can't tell.
 */
export function mayMention(text: string, start: number, registers: readonly number[]): boolean {
  if (hasAny(registers, SGPR_BASE + SGPR_COUNT, VGPR_BASE - 1)) return true;
  const { length } = text;
  // One loop with few calls, since most runs end before V8 could inline any.
  let before = 0;
  let isInBrackets = false;
  let first = -1;
  let number = -1;
  for (let at = start; at <= length; at++) {
    const code = at < length ? text.charCodeAt(at) : 0;
    if (code >= ZERO && code <= NINE) {
      // In an expression, a leading zero makes a number octal.
      if (number === 0 && isInBrackets) return true;
      if (number < BEYOND_REGISTERS) number = (number < 0 ? 0 : 10 * number) + code - ZERO;
    } else if (isInBrackets && first < 0) {
      if (code !== COLON || number < 0) return true;
      first = number;
      number = -1;
    } else {
      if (isInBrackets && (code !== CLOSE || number < 0)) return true;
      if (number >= 0) {
        const base = baseOfFile(before | LOWER_CASE);
        const lowest = isInBrackets ? first : number;
        if (base < 0 ? isInBrackets : hasAny(registers, base + lowest, base + number)) return true;
        if (code === OPEN) return true;
        first = number = -1;
      }
      // The brackets of `op_sel:[0,1]` hold no index.
      isInBrackets = code === OPEN && before !== COLON;
      if (!isInBrackets) before = code;
    }
  }
  return false;
}

/** The same for an instruction that has operands but no text: one decoded from machine words. */
export function operandsMayMention(
  { operands }: AsmOperation,
  registers: readonly number[],
): boolean {
  if (hasAny(registers, SGPR_BASE + SGPR_COUNT, VGPR_BASE - 1)) return true;
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at];
    if (operand.kind === 'list') return true;
    if (operand.kind !== 'register') continue;
    const first = firstRegister(rangeOfRegister(operand));
    if (hasAny(registers, first, first + operand.count - 1)) return true;
  }
  return false;
}

/** The same for MIR, which names every register of a tuple, and implicit ones too. */
export function mirMayMention(text: string, registers: readonly number[]): boolean {
  // Names such as `$sp_reg` stand in for numbered registers.
  if (hasAny(registers, SGPR_BASE + SGPR_COUNT, VGPR_BASE - 1) || text.includes('_reg'))
    return true;
  const { length } = text;
  for (let at = text.indexOf('gpr'); at >= 0; at = text.indexOf('gpr', at)) {
    const base = baseOfFile(text.charCodeAt(at - 1));
    let number = 0;
    for (at += 3; at < length && number < BEYOND_REGISTERS; at++) {
      const code = text.charCodeAt(at);
      if (code < ZERO || code > NINE) break;
      number = 10 * number + code - ZERO;
    }
    if (base >= 0 && hasAny(registers, base + number, base + number)) return true;
  }
  return false;
}

/** By the last letter of `v`, `s`, `a` or `acc`; -1 for any other. */
function baseOfFile(letter: number): number {
  if (letter === V) return VGPR_BASE;
  if (letter === S) return SGPR_BASE;
  return letter === A || letter === C ? AGPR_BASE : -1;
}

function hasAny(registers: readonly number[], first: number, last: number): boolean {
  let low = 0;
  for (let high = registers.length; low < high;) {
    const middle = (low + high) >> 1;
    if (registers[middle] < first) low = middle + 1;
    else high = middle;
  }
  return low < registers.length && registers[low] <= last;
}
