import { AGPR_BASE, SGPR_BASE, SGPR_COUNT, VGPR_BASE } from '../registers.js';

const [A, C, S, V] = ['a', 'c', 's', 'v'].map((letter) => letter.charCodeAt(0));
const [ZERO, NINE, COLON, OPEN, CLOSE] = [...'09:[]'].map((sign) => sign.charCodeAt(0));
const LOWER_CASE = 32;

/**
 * False only if assembly text, from `start` on, plainly names none of these ascending registers.
 * Most instructions have nothing to do with what is pending, and this is far cheaper than decoding
 * them. Named registers may be implicit, so with one of those it can't tell.
 */
export function mayMention(text: string, start: number, registers: readonly number[]): boolean {
  if (hasAny(registers, SGPR_BASE + SGPR_COUNT, VGPR_BASE - 1)) return true;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code !== OPEN && !isDigit(code)) continue;
    const base = baseOfFile(text.charCodeAt(at - 1) | LOWER_CASE);
    if (code !== OPEN) {
      const end = endOfDigits(text, at);
      const register = base < 0 ? -1 : base + numberAt(text, at, end);
      if (hasAny(registers, register, register)) return true;
      at = end - 1;
      continue;
    }
    const middle = endOfDigits(text, at + 1);
    const end = endOfDigits(text, middle + 1);
    const isRange = text.charCodeAt(middle) === COLON && text.charCodeAt(end) === CLOSE;
    if (
      base < 0 ||
      !isRange ||
      !isDecimal(text, at + 1, middle) ||
      !isDecimal(text, middle + 1, end)
    )
      return true;
    if (
      hasAny(
        registers,
        base + numberAt(text, at + 1, middle),
        base + numberAt(text, middle + 1, end),
      )
    )
      return true;
    at = end;
  }
  return false;
}

/** The same for MIR, which names every register of a tuple, and implicit ones too. */
export function mirMayMention(text: string, registers: readonly number[]): boolean {
  // Names such as `$sp_reg` stand in for numbered registers.
  if (hasAny(registers, SGPR_BASE + SGPR_COUNT, VGPR_BASE - 1) || text.includes('_reg'))
    return true;
  for (let at = text.indexOf('gpr'); at >= 0; at = text.indexOf('gpr', at + 3)) {
    const base = baseOfFile(text.charCodeAt(at - 1));
    const register = base + numberAt(text, at + 3, endOfDigits(text, at + 3));
    if (base >= 0 && hasAny(registers, register, register)) return true;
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
  for (let i = 0; i < registers.length && registers[i] <= last; i++) {
    if (registers[i] >= first) return true;
  }
  return false;
}

function isDigit(code: number): boolean {
  return code >= ZERO && code <= NINE;
}

function endOfDigits(text: string, start: number): number {
  let end = start;
  while (end < text.length && isDigit(text.charCodeAt(end))) end++;
  return end;
}

/** In an expression, a leading zero makes a number octal. */
function isDecimal(text: string, start: number, end: number): boolean {
  return end === start + 1 || (end > start && text.charCodeAt(start) !== ZERO);
}

function numberAt(text: string, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) value = 10 * value + text.charCodeAt(at) - ZERO;
  return value;
}
