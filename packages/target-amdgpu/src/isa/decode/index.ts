// Decodes machine words by the generated table, and spells them as LLVM's disassembler does.
import type { Chip } from '../chips.js';
import { instructionTable, type Form, type Operand } from '../table/index.js';
import type { UnpackedTable } from '../table/unpack.js';
import { fieldValue, isSet, type Words } from './bits.js';
import { FormIndex } from './form-index.js';
import { literalText, wideLiteralText } from './literals.js';
import { modifierNumberText, operandNumberText } from './numbers.js';
import { imageAddressWords, varyingOperandText } from './widths.js';

export type { Words } from './bits.js';

/** An instruction, or half of a dual one, as the pieces of its text. */
export interface MachineOperation {
  readonly form: Form;
  readonly operands: readonly string[];
  /** One piece may be several words. */
  readonly modifiers: readonly string[];
}

export interface MachineInstruction extends MachineOperation {
  /** In bytes. */
  readonly size: number;
  readonly dual: MachineOperation | undefined;
}

const HASH = 35;

export class Decoder {
  private readonly index: FormIndex;
  private words: Words = new Int32Array(0);
  private at = 0;
  private end = 0;
  /** Where a literal would stand, and how many words the instruction is known to have. */
  private literalAt = 0;
  private length = 0;

  constructor(
    private readonly chip: Chip,
    private readonly table: UnpackedTable,
    waveSize: number,
  ) {
    this.index = new FormIndex(table, waveSize);
  }

  /** The instruction at word `at`; undefined if there is none that ends by word `end`. */
  decode(words: Words, at: number, end: number): MachineInstruction | undefined {
    this.words = words;
    this.at = at;
    this.end = end;
    const forms = this.index.matching(words, at, end);
    for (const form of forms) {
      if (form.encoding === 'vopd-y') continue;
      const isDual = form.encoding === 'vopd-x';
      const second = isDual ? forms.find(({ encoding }) => encoding === 'vopd-y') : undefined;
      if (isDual && second === undefined) continue;
      this.length = Math.max(form.size, second?.size ?? 0) / 4;
      this.length += imageAddressWords(form, this.chip, words[at]);
      if (at + this.length > end) continue;
      this.literalAt = Math.min(
        constantWord(form),
        second ? constantWord(second) : Infinity,
        this.length,
      );
      const first = this.operation(form);
      const dual = second && this.operation(second);
      if (first === undefined || (isDual && dual === undefined)) continue;
      const { operands, modifiers } = first;
      return { form, operands, modifiers, size: this.length * 4, dual };
    }
    return undefined;
  }

  private operation(form: Form): MachineOperation | undefined {
    const { words, at } = this;
    const modifiers: string[] = [];
    for (const modifier of form.modifiers) {
      const value = fieldValue(words, at, modifier.bits);
      const { spelling } = modifier;
      const text =
        spelling.kind === 'listed'
          ? spelling.texts[value]
          : modifierNumberText(modifier, spelling.samples, value, this.chip);
      if (text === undefined) return undefined;
      if (text !== '') modifiers.push(text);
    }
    const operands: string[] = [];
    for (const operand of form.operands) {
      const text = this.operandText(form, operand, modifiers);
      if (text === undefined) return undefined;
      if (text !== '') operands.push(this.wrapped(operand, text));
    }
    if (form.encoding === 'export' && modifiers.includes('compr')) this.compress(form, operands);
    return { form, operands, modifiers };
  }

  private operandText(form: Form, operand: Operand, modifiers: string[]): string | undefined {
    const { words, at, chip } = this;
    const { spelling, literalType } = operand;
    if (isConstant(operand)) return this.literal(operand, literalType === 'k64' ? 2 : 1);
    if (operand.widthVaries) return varyingOperandText(form, operand, modifiers, chip, words, at);
    const value = fieldValue(words, at, operand.bits);
    if (spelling.kind === 'number') {
      return operandNumberText(form, operand, spelling.samples, value, chip, this.table);
    }
    const text = spelling.texts[value];
    if (text?.charCodeAt(0) === HASH) return this.literal(operand, text.length);
    // Where no literal fits, LLVM may show the DPP word as one.
    return form.encoding === 'dpp' && /^(lit|0x)/.test(text ?? '') ? undefined : text;
  }

  private literal({ literalType, constants }: Operand, length: number): string | undefined {
    const { words } = this;
    const first = this.at + this.literalAt;
    if (first + length > this.end || constants !== 'literal' || !literalType) return undefined;
    this.length = Math.max(this.length, this.literalAt + length);
    if (length === 1) return literalText(literalType, words[first]);
    return wideLiteralText(literalType, words[first], words[first + 1]);
  }

  private wrapped({ negBit, absBit, sextBit }: Operand, text: string): string {
    const { words, at } = this;
    if (isSet(words, at, sextBit)) return `sext(${text})`;
    const isNegated = isSet(words, at, negBit);
    if (isSet(words, at, absBit)) return isNegated ? `-|${text}|` : `|${text}|`;
    // A minus before a constant would be read as part of it.
    return !isNegated ? text : /^[-\d]/.test(text) ? `neg(${text})` : `-${text}`;
  }

  /** A compressed export takes two channels from each of its first two registers. */
  private compress({ operands: fields }: Form, operands: string[]): void {
    for (let channel = 1; channel < 4; channel++) {
      const register = fieldValue(this.words, this.at, fields[1 + (channel >> 1)].bits) & 255;
      if (operands[1 + channel] !== 'off') operands[1 + channel] = `v${register}`;
    }
  }
}

/** The constant of `v_fmaak` and its like. */
function isConstant({ role, literalType }: Operand): boolean {
  return role === 'imm' && literalType !== undefined;
}

/** Any literal of the instruction is the same word as its constant. */
function constantWord({ operands }: Form): number {
  const constant = operands.find(isConstant);
  return constant === undefined ? Infinity : constant.bits[0] >> 5;
}

/** It stands alone, or is the first two words of a scaled matrix instruction. */
export function isPrefix({ mnemonic }: Form): boolean {
  return mnemonic.includes('_ld_scale');
}

/** From a first word alone: branches, calls and jumps are all in SOPP, SOP1 or SOPK. */
export function mayTransferControl(word: number): boolean {
  return word >>> 28 === 0b1011;
}

const decoders = new Map<string, Decoder>();

/** Undefined for a chip that has no table. */
export function decoderFor(chip: Chip, waveSize: number): Decoder | undefined {
  const table = instructionTable(chip);
  if (table === undefined) return undefined;
  const key = `${chip.name} ${waveSize}`;
  if (!decoders.has(key)) decoders.set(key, new Decoder(chip, table, waveSize));
  return decoders.get(key);
}

function operationText({ form, operands, modifiers }: MachineOperation): string {
  const list =
    form.encoding === 'export'
      ? `${operands[0]} ${operands.slice(1).join(', ')}`
      : operands.join(', ');
  return [form.opcode, list, ...modifiers].filter(Boolean).join(' ');
}

export function instructionText(instruction: MachineInstruction): string {
  const { dual } = instruction;
  return operationText(instruction) + (dual === undefined ? '' : ` :: ${operationText(dual)}`);
}
