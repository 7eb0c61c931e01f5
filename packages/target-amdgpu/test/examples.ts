// Machine words for each form of the instruction table.
import { instructionTable } from '../src/isa/table/index.js';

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
