import { hex } from './bits.js';

const FLOAT_TEXTS = '0.5 -0.5 1.0 -1.0 2.0 -2.0 4.0 -4.0 0.15915494'.split(' ');

/** The bits of each of those constants. */
const FLOAT_BITS: Readonly<Record<string, readonly number[]>> = {
  f16: [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118],
  bf16: [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22],
  f32: [
    0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000,
    0x3e22f983,
  ],
};

function isSmall(value: number): boolean {
  return value >= -16 && value <= 64;
}

/** The inline constant that has the same value, if one does. */
export function inlineText(floats: string, word: number): string | undefined {
  return isSmall(word | 0) ? `${word | 0}` : FLOAT_TEXTS[FLOAT_BITS[floats].indexOf(word >>> 0)];
}

/** `high` is the second word of a 64-bit literal. */
export function literalText(type: string, word: number, high: number | undefined): string {
  if (high !== undefined) return hex((BigInt(high >>> 0) << 32n) | BigInt(word >>> 0));
  if (type.startsWith('k')) return hex(word >>> 0);
  return inlineText('f32', word) ?? hex(word >>> 0);
}
