// Decodes the gfx942 words that generated programs have. VGPRs are numbered from 256.

export interface Word {
  readonly kind:
    'nop' | 'branch' | 'end' | 'scalar' | 'alu' | 'trans' | 'dpp' | 'lane' | 'store' | 'mfma';
  readonly size: number;
  readonly reads: readonly number[];
  readonly writes: readonly number[];
  /** An MFMA's C, or a wide store's data. Not among `reads` for an MFMA. */
  readonly held: readonly number[];
  /** A nop's wait states, a branch's offset in bytes, or an MFMA's passes. */
  readonly value: number;
}

export const FIRST_VGPR = 256;
const FIRST_CONSTANT = 128;
const DPP = 0xfa;

const bits = (word: number, high: number, low: number): number =>
  (word >>> low) & (2 ** (high - low + 1) - 1);

function span(first: number, count: number): number[] {
  const isConstant = first >= FIRST_CONSTANT && first < FIRST_VGPR;
  return isConstant ? [] : Array.from({ length: count }, (_, step) => first + step);
}

export function decodeWord(low: number, high: number): Word {
  const word = (kind: Word['kind'], rest: Partial<Word> = {}): Word => ({
    kind,
    size: 4,
    reads: [],
    writes: [],
    held: [],
    value: 0,
    ...rest,
  });
  const vgprs = (field: number, count = 1): number[] => span(FIRST_VGPR + field, count);
  if (low >>> 23 === 0x17f) {
    const opcode = bits(low, 22, 16);
    if (opcode === 0) return word('nop', { value: bits(low, 3, 0) + 1 });
    return opcode === 1 ? word('end') : word('branch', { value: ((low << 16) >> 16) * 4 });
  }
  if (low >>> 30 === 2) return word('scalar');
  if (low >>> 26 === 0x37) {
    const data = vgprs(bits(high, 15, 8), bits(low, 24, 18) - 0x1b);
    const reads = [...vgprs(bits(high, 7, 0)), ...data, ...span(bits(high, 22, 16), 2)];
    return word('store', { size: 8, reads, held: data.length > 2 ? data : [] });
  }
  if (low >>> 23 === 0x1a7) {
    const [width, passes] = bits(low, 22, 16) === 0x4c ? [16, 8] : [4, 4];
    const reads = [...span(bits(high, 8, 0), 2), ...span(bits(high, 17, 9), 2)];
    const [writes, held] = [vgprs(bits(low, 7, 0), width), span(bits(high, 26, 18), width)];
    return word('mfma', { size: 8, reads, writes, held, value: passes });
  }
  if (low >>> 31 !== 0) throw new Error(`no generated program has the word ${low.toString(16)}`);
  const [source, writes] = [bits(low, 8, 0), vgprs(bits(low, 24, 17))];
  const reads = span(source, 1);
  if (low >>> 25 !== 0x3f)
    return word('alu', { reads: [...reads, ...vgprs(bits(low, 16, 9))], writes });
  if (source === DPP) return word('dpp', { size: 8, reads: vgprs(bits(high, 7, 0)), writes });
  if (bits(low, 16, 9) === 2) return word('lane', { reads, writes: [bits(low, 24, 17)] });
  return word(bits(low, 16, 9) === 1 ? 'alu' : 'trans', { reads, writes });
}
