// Machine words as bytes, and the text that LLVM's disassembler makes of them.
import { hasFlag, mc, opcodes, type McOpcode } from './mc.js';

export type Words = Uint8Array;

/** The longest instruction and a 64-bit literal fit. */
export const WORDS_LENGTH = 28;
/** Stands after every instruction, so that a literal can be told from other numbers. */
export const LITERAL = 0x12345678;

export function flipped(words: Words, bit: number): Words {
  const copy = words.slice();
  copy[bit >> 3] ^= 1 << (bit & 7);
  return copy;
}

export function withField(words: Words, bits: readonly number[], value: number): Words {
  const copy = words.slice();
  bits.forEach((bit, place) => {
    if (Math.floor(value / 2 ** place) % 2 === 1) copy[bit >> 3] |= 1 << (bit & 7);
    else copy[bit >> 3] &= ~(1 << (bit & 7));
  });
  return copy;
}

export function differingBits(a: Words, b: Words, size: number): number[] {
  const bits: number[] = [];
  for (let at = 0; at < size; at++) {
    const difference = a[at] ^ b[at];
    for (let bit = 0; difference >> bit !== 0; bit++) {
      if ((difference >> bit) & 1) bits.push(at * 8 + bit);
    }
  }
  return bits;
}

export function bitsFrom(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** Passing one buffer to the addon is much cheaper than passing a new one each time. */
const passed = new Uint8Array(new ArrayBuffer(WORDS_LENGTH));

/** After this, `mc.print` gives the text. */
export function decode(words: Words): { opcode: McOpcode; size: number } | undefined {
  passed.set(words);
  const result = mc.decode(passed);
  const opcode = result < 0 ? undefined : opcodes.get(result >> 5);
  return opcode && { opcode, size: result & 31 };
}

export interface Line {
  /** With its suffix. */
  readonly mnemonic: string;
  readonly operands: readonly string[];
  /** By name, in the order printed. */
  readonly modifiers: ReadonlyMap<string, string>;
}

/** A word, with all that brackets or a comment enclose, and the comma after it. */
const TOKEN = /(?:\/\*.*?\*\/|\[(?:\[.*?\]|[^\]])*\]|\(.*?\)+|[^\s,])+,?/g;
/** LLVM prints `|v1, vcc|` for `|v1|, vcc`. */
const MISPLACED_VCC = /(, vcc(?:_lo)?)([|)])/;
const DPP_CONTROL = /^(quad_perm|row_(?!mask|en)|wave_|\/\*)/;
const NOT_A_MODIFIER =
  /^(-?\d|[vsa][\d[]|ttmp|m0|vcc|exec|null|off$|src_|flat_scr|xnack|t[bm]a|\/\*)/;

/** Modifiers that are values of one field, or that change each other's text, share a name. */
function modifierName(token: string): string {
  if (DPP_CONTROL.test(token)) return 'dpp_ctrl';
  const [name] = token.split(':');
  if (name === 'mul' || name === 'div') return 'omod';
  return name === 'scope' ? 'th' : name;
}

export function parseLine(text: string, opcode: McOpcode): Line {
  const [mnemonic] = text.split(/\s/, 1);
  const rest = text.slice(mnemonic.length).trim().replace(MISPLACED_VCC, '$2$1');
  const modifiers = new Map<string, string>();
  // The one operand of these may be many words, or none: `vmcnt(0) lgkmcnt(0)`.
  if (hasFlag(opcode, 'sopp') || mnemonic === 's_version') {
    return { mnemonic, operands: opcode.operands.length > 0 ? [rest] : [], modifiers };
  }
  const tokens = rest.match(TOKEN) ?? [];
  const lastComma = tokens.findLastIndex((token) => token.endsWith(','));
  const count = lastComma >= 0 ? lastComma + 2 : Number(NOT_A_MODIFIER.test(rest));
  for (const token of tokens.slice(count)) {
    const name = modifierName(token);
    modifiers.set(name, modifiers.has(name) ? `${modifiers.get(name)} ${token}` : token);
  }
  const operands = tokens.slice(0, count).map((token) => token.replace(/,$/, ''));
  return { mnemonic, operands, modifiers };
}
