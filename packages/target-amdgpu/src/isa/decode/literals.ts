// How LLVM prints a literal. One that an inline constant could replace is marked with `lit()`,
// so that the text assembles to the same words.
import { hex } from './bits.js';

const FLOAT_TEXTS = '0.5 -0.5 1.0 -1.0 2.0 -2.0 4.0 -4.0 0.15915494'.split(' ');

// The bits of each of those constants; of a double, the high word.
const F16 = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BF16 = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
const F32 = [...BF16.slice(0, -1).map((bits) => bits * 2 ** 16), 0x3e22f983];
const F64 = [0x3fe0, 0xbfe0, 0x3ff0, 0xbff0, 0x4000, 0xc000, 0x4010, 0xc010].map(
  (bits) => bits * 2 ** 16,
);

function isSmall(value: number): boolean {
  return value >= -16 && value <= 64;
}

/** The inline constant that has the same 32 bits, if one does. */
export function inlineText(word: number): string | undefined {
  return isSmall(word | 0) ? `${word | 0}` : FLOAT_TEXTS[F32.indexOf(word >>> 0)];
}

function couldBeInline(type: string, word: number): boolean {
  const half = word & 0xffff;
  switch (type) {
    case 'f16':
    case 'bf16':
      return isSmall((half << 16) >> 16) || (type === 'f16' ? F16 : BF16).includes(half);
    case 'v2f16':
    case 'v2bf16':
      return isSmall(word | 0) || (type === 'v2f16' ? F16 : BF16).includes(word);
    case 'twin-f16':
      return isSmall(word | 0) || (word >>> 16 === half && F16.includes(half));
    case 'i64':
      return word <= 64;
    default:
      return inlineText(word) !== undefined;
  }
}

export function literalText(type: string, bits: number): string {
  const word = bits >>> 0;
  if (type.startsWith('k')) return hex(word);
  if (type === 'f64') return word === 0 ? '0' : (FLOAT_TEXTS[F64.indexOf(word)] ?? hex(word));
  if (type === 'never-inline') return isSmall(word | 0) ? `${word | 0}` : hex(word);
  if (couldBeInline(type, word)) return `lit(${hex(word)})`;
  return hex(type === 'f16' || type === 'i16' ? word & 0xffff : word);
}

/** Undefined if the operand is too narrow for it. */
export function wideLiteralText(type: string, low: number, high: number): string | undefined {
  if (high === 0) return `lit64(${hex(low >>> 0)})`;
  if (!type.endsWith('64')) return undefined;
  if (type !== 'k64' && high === -1 && low < 0 && isSmall(low)) return `${low}`;
  const inline = low === 0 && type !== 'k64' ? FLOAT_TEXTS[F64.indexOf(high >>> 0)] : undefined;
  if (low === 0 && type !== 'i64') return inline ?? hex(high >>> 0);
  return inline ?? hex((BigInt(high >>> 0) << 32n) | BigInt(low >>> 0));
}
