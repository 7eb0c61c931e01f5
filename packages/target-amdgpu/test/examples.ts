// Machine words for each form of the instruction table.
import { chips } from '../src/isa/chips.js';
import { instructionTable } from '../src/isa/table/index.js';

/** One chip for each table. */
export function instructionSets() {
  return chips.filter((chip) => instructionTable(chip)?.name === chip.name);
}

export function formsOf(chip, waveSize) {
  const table = instructionTable(chip);
  const forms = table.mnemonics().flatMap((mnemonic) => table.formsOf(mnemonic));
  return forms.filter((form) => (form.waveSize ?? waveSize) === waveSize);
}

/** A dual instruction's other half: a move, in the same encoding. */
export function partnerOf(form, chip) {
  if (!form.encoding.startsWith('vopd')) return undefined;
  const isLong = ({ match }) => match[0] >>> 24 === 0xcf;
  return instructionTable(chip)
    .formsOf('v_dual_mov_b32')
    .find((move) => move.encoding !== form.encoding && isLong(move) === isLong(form));
}

export function setField(words, bits, value) {
  bits.forEach((bit, place) => {
    if (place < 32 && (value >>> place) & 1) words[bit >> 5] |= 1 << bit;
    else words[bit >> 5] &= ~(1 << bit);
  });
}

/** Writes a form into `words`, with the value that `choose` gives each operand and modifier. */
export function encode(words, form, choose) {
  form.match.forEach((match, at) => (words[at] = (words[at] & ~form.mask[at]) | match));
  for (const field of [...form.modifiers, ...form.operands]) {
    if (field.bits.length > 0) setField(words, field.bits, choose(field));
  }
  return words;
}

/** Whole numbers of 32 bits, by xorshift. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
}

const LITERALS = [0, 64, 65, -1, -17, 0x3c00, 0x3f80, 0x3f800000, 0x3ff00000, 0x12345678];

/** Words of a form, with a valid value in each field, and then a literal. */
export function randomExample(form, chip, random) {
  const words = Int32Array.from({ length: 7 }, (_, at) =>
    at < form.size / 4 ? 0 : LITERALS[random() % LITERALS.length],
  );
  const choose = ({ spelling: { texts, samples }, bits, name, widthVaries, constants }) => {
    // A matrix has five formats, and no width is defined for the field's other values.
    if (form.mnemonic.includes('f8f6f4') && /^(?:cbsz|blgp|matrix_[ab]_fmt)$/.test(name)) {
      return random() % 5;
    }
    if (texts === undefined) {
      const value = bits.length < 32 ? random() >>> (32 - bits.length) : random();
      return (samples[3] === null ? value >>> 1 : value) || 1;
    }
    // Room for the widest tuple, at the strictest alignment.
    if (widthVaries)
      return (texts.findIndex((text) => /^[va]\[?\d/.test(text)) & ~255) + (random() % 56) * 4;
    if (name === 'dmask') return form.mnemonic.includes('cmpswap') ? 3 : 1;
    // LLVM lacks an opcode for many an image with a status register or of several samples.
    if (form.encoding === 'image' && name === 'tfe') return 0;
    if (name === 'dim') return random() % 6;
    if (constants === 'literal' && texts.includes('#') && random() % 4 === 0) {
      return texts.indexOf('#');
    }
    for (;;) {
      const value = random() % texts.length;
      if (texts[value]?.startsWith('#') === false) return value;
    }
  };
  for (const half of [partnerOf(form, chip), form].filter(Boolean)) {
    encode(words, half, choose);
    for (const { negBit, absBit, sextBit } of half.operands) {
      for (const bit of [negBit, absBit, sextBit]) if (bit >= 0) setField(words, [bit], random());
    }
  }
  return words;
}
