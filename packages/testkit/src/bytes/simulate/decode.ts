// Decodes machine words. LLVM's disassembler would do, but not for gfx6 and gfx7.
import type { Chip } from '../../waits/chip.js';
import { countsOf, type Counts } from '../../waits/wait-counts.js';
import { nameOf } from './opcodes.js';

/** Operands are numbered as in a VOP3 source field: SGPRs from 0, constants from 128, VGPRs from 256. */
export const FIRST_CONSTANT = 128;
export const FIRST_VGPR = 256;
export const LITERAL = 255;
const LITERAL_64 = 254;

export interface Decoded {
  readonly unit: 'scalar' | 'wait' | 'vector' | 'vector-memory' | 'lds' | 'scalar-memory';
  readonly name: string;
  readonly size: number;
  readonly reads: readonly number[];
  readonly writes: readonly number[];
  /** Its literal, its offset in bytes, or the number of its comparison. */
  readonly value: number;
  readonly counts?: Counts;
}

type Words = readonly [number, number, number];

const bits = (word: number, high: number, low: number): number =>
  (word >>> low) & (2 ** (high - low + 1) - 1);
const vgpr = (word: number, low: number): number => FIRST_VGPR + bits(word, low + 7, low);
const pair = (first: number): number[] => [first, first + 1];

/** Undefined for words that no generated program has. */
export function decode(words: Words, chip: Chip): Decoded | undefined {
  const [first] = words;
  if (first >>> 30 === 2) return scalar(words, chip);
  return vector(words, chip) ?? scalarMemory(words, chip) ?? vectorMemory(words, chip);
}

function scalar([word, literal]: Words, chip: Chip): Decoded | undefined {
  const { generation } = chip;
  const [result, a, b] = [bits(word, 22, 16), bits(word, 7, 0), bits(word, 15, 8)];
  const short = (word << 16) >> 16;
  const made = (
    name: string | undefined,
    reads: number[],
    writes: number[],
    value = literal,
  ): Decoded | undefined => {
    const size = reads.includes(LITERAL_64) ? 12 : reads.includes(LITERAL) ? 8 : 4;
    if (name === undefined) return undefined;
    if (!name.startsWith('s_wait')) return { unit: 'scalar', name, size, reads, writes, value };
    const counts = countsOf(name, String(word & 0xffff), chip);
    return { unit: 'wait', name, size, reads: [], writes: [], value, counts };
  };
  switch (word >>> 23) {
    case 0x17f:
      return made(nameOf('sopp', result, generation), [], [], short * 4);
    case 0x17e:
      return made('compare', [a, b], [], result);
    case 0x17d: {
      const name = nameOf('sop1', b, generation);
      if (name === 'move') return made(name, [a], [result]);
      const source = a < FIRST_CONSTANT ? pair(a) : [a];
      const isJump = name === 'set-pc' || name === 'add-pc';
      return made(name, name === 'get-pc' ? [] : source, isJump ? [] : pair(result));
    }
  }
  if (word >>> 28 !== 0xb)
    return made(nameOf('sop2', bits(word, 29, 23), generation), [a, b], [result]);
  const name = nameOf('sopk', bits(word, 27, 23), generation);
  return name === 'call'
    ? made(name, [], pair(result), short * 4)
    : made(name, [], [result], short);
}

/** Arithmetic with one source or two. What it computes does not matter. */
function vector([word, second, third]: Words, { generation }: Chip): Decoded | undefined {
  const isLong = word >>> 26 === (generation < 10 ? 0x34 : 0x35);
  if (!isLong && (word >>> 31 === 1 || word === 0)) return undefined;
  const hasOneSource = word >>> 25 === 0x3f;
  const reads = isLong
    ? [bits(second, 8, 0), bits(second, 17, 9)]
    : [bits(word, 8, 0), ...(hasOneSource ? [] : [vgpr(word, 9)])];
  const hasLiteral = reads.includes(LITERAL);
  const size = (isLong ? 8 : 4) + (hasLiteral ? 4 : 0);
  const value = hasLiteral ? (isLong ? third : second) : 0;
  return {
    unit: 'vector',
    name: 'compute',
    size,
    reads,
    writes: [vgpr(word, isLong ? 0 : 17)],
    value,
  };
}

function scalarMemory([word, second]: Words, { generation }: Chip): Decoded | undefined {
  const load = (
    opcode: number,
    result: number,
    base: number,
    value: number,
    size: number,
  ): Decoded | undefined => {
    const writes = opcode === 0 ? [result] : pair(result);
    if (opcode > 1) return undefined;
    return { unit: 'scalar-memory', name: 'load', size, reads: pair(2 * base), writes, value };
  };
  if (generation < 8) {
    if (word >>> 27 !== 0x18) return undefined;
    return load(bits(word, 26, 22), bits(word, 21, 15), bits(word, 14, 9), 4 * bits(word, 7, 0), 4);
  }
  if (word >>> 26 !== (generation < 10 ? 0x30 : 0x3d)) return undefined;
  const opcode = generation < 12 ? bits(word, 25, 18) : bits(word, 18, 13);
  return load(opcode, bits(word, 12, 6), bits(word, 5, 0), bits(second, 19, 0), 8);
}

function vectorMemory([word, second, third]: Words, { generation }: Chip): Decoded | undefined {
  const access = (
    opcode: number,
    address: number[],
    data: number,
    result: number,
    size = 8,
  ): Decoded | undefined => {
    const unit = word >>> 26 === 0x36 ? 'lds' : 'vector-memory';
    const name = nameOf(unit === 'lds' ? 'ds' : 'memory', opcode, generation);
    if (name === undefined) return undefined;
    const [reads, writes] = name === 'load' ? [address, [result]] : [[...address, data], []];
    return { unit, name, size, reads, writes, value: 0 };
  };
  const [address, data, result] = [vgpr(second, 0), vgpr(second, 8), vgpr(second, 24)];
  switch (word >>> 26) {
    case 0x36: {
      const isShifted = generation === 8 || generation === 9;
      return access(isShifted ? bits(word, 24, 17) : bits(word, 25, 18), [address], data, result);
    }
    case 0x37:
      return access(bits(word, 24, 18), pair(address), data, result);
    case 0x38:
      return access(bits(word, 24, 18), [], data, data);
    case 0x3b:
      return access(bits(word, 21, 14), pair(vgpr(third, 0)), vgpr(second, 23), address, 12);
    default:
      return undefined;
  }
}
