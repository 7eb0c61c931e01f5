// Operands whose width is set by modifiers: an image's data and address, an `f8f6f4` matrix.
import type { Chip } from '../chips.js';
import type { Form, Operand } from '../table/index.js';
import { countBits, fieldValue, type Words } from './bits.js';

/** Registers that a matrix takes for each of its formats: FP8, BF8, FP6, BF6, FP4. */
const EIGHTHS_BY_FORMAT = [8, 8, 6, 6, 4];

function tuple(file: string, first: number, width: number): string | undefined {
  if (first + width > 256) return undefined;
  return width === 1 ? `${file}${first}` : `${file}[${first}:${first + width - 1}]`;
}

/** How many words of scattered addresses follow an image instruction's own. */
export function imageAddressWords({ encoding }: Form, { generation }: Chip, word: number): number {
  if (encoding !== 'image') return 0;
  return generation === 10 ? (word >> 1) & 3 : generation === 11 ? word & 1 : 0;
}

export function varyingOperandText(
  form: Form,
  operand: Operand,
  modifiers: readonly string[],
  chip: Chip,
  words: Words,
  at: number,
): string | undefined {
  const { spelling, registers, role } = operand;
  const value = fieldValue(words, at, operand.bits);
  const valueOf = (...names: string[]): number => {
    const modifier = form.modifiers.find(({ name }) => names.includes(name));
    return fieldValue(words, at, modifier?.bits ?? []);
  };
  // The bits above a register's number choose its file.
  const file = spelling.kind === 'listed' ? spelling.texts[value & ~255]?.[0] : undefined;
  const width = registers?.width ?? 1;
  if (form.encoding !== 'image') {
    if (file !== 'v' && file !== 'a') return undefined;
    const format =
      role === 'src0' ? valueOf('cbsz', 'matrix_a_fmt') : valueOf('blgp', 'matrix_b_fmt');
    return tuple(file, value & 255, matrixWidth(width, format));
  }
  if (role !== 'vaddr') {
    const data = tracesRays(form) ? width : dataWidth(form, valueOf('dmask'), modifiers, chip);
    return tuple(file ?? 'v', value & 255, data);
  }
  if (form.addressWidths === undefined) return tuple('v', value, width);
  const isShort = modifiers.includes('a16');
  const starts = addressStarts(form, value, chip, words, at);
  const parts = tracesRays(form) ? rayParts(form.mnemonic, isShort) : undefined;
  const total =
    parts?.reduce((sum, part) => sum + part) ??
    form.addressWidths[valueOf('dim') + (isShort ? 8 : 0)];
  // There are no tuples of 13 to 15 registers.
  if (starts.length === 1 || total === 1) return tuple('v', value, total > 12 ? 16 : total);
  if (chip.generation === 10 && total > starts.length) return undefined;
  const count = Math.min(total, starts.length);
  const widths =
    (chip.generation > 10 ? parts : undefined) ??
    Array.from({ length: count }, (_, place) => (place < count - 1 ? 1 : total - place));
  const texts = widths.map((each, place) => tuple('v', starts[place], each));
  return texts.includes(undefined) ? undefined : `[${texts.join(', ')}]`;
}

/** `widest` is the matrix's width in a format of eight bits. */
export function matrixWidth(widest: number, format: number): number {
  return (widest / 8) * (EIGHTHS_BY_FORMAT[format] ?? 8);
}

export function tracesRays({ mnemonic }: Form): boolean {
  return mnemonic.includes('bvh');
}

export function dataWidth(
  form: Form,
  dmask: number,
  modifiers: readonly string[],
  chip: Chip,
): number {
  const isGather = form.classes.includes('gather4') || /gather4|msaa_load/.test(form.mnemonic);
  const channels = isGather ? 4 : Math.max(countBits(dmask), 1);
  const isPacked = modifiers.includes('d16') && (chip.generation > 8 || chip.name === 'gfx810');
  return (isPacked ? Math.ceil(channels / 2) : channels) + Number(modifiers.includes('tfe'));
}

/** The first register of each part of the address that the encoding has room for. */
function addressStarts(form: Form, first: number, chip: Chip, words: Words, at: number): number[] {
  const bytesOf = (word: number): number[] => [0, 8, 16, 24].map((low) => (word >> low) & 255);
  if (chip.generation < 12) {
    const extra = words.subarray(at + 2, at + 2 + imageAddressWords(form, chip, words[at]));
    return [first, ...[...extra].flatMap(bytesOf)];
  }
  // The fifth stands where the sampler's encoding has its sampler.
  const usesSampler = words[at] >>> 26 === 0b111001;
  return [...bytesOf(words[at + 2]), ...(usesSampler ? [] : [words[at + 1] >>> 24])];
}

/** A node, an extent, an origin and a direction; then the inverse direction, or more nodes. */
export function rayParts(mnemonic: string, isShort: boolean): number[] {
  if (mnemonic.includes('bvh8')) return [2, 2, 3, 3, 1];
  if (mnemonic.includes('dual')) return [2, 2, 3, 3, 2];
  return [mnemonic.includes('bvh64') ? 2 : 1, 1, 3, 3, ...(isShort ? [] : [3])];
}
