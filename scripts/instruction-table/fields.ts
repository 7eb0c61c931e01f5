// Learns which bits make which part of an instruction's text, by flipping them one at a time.
import { hasFlag, mc, registerClassOf } from './mc.js';
import { isSourceModifiers, roleOf } from './roles.js';
import { formKey, isImage, operandBits, type Seed } from './seeds.js';
import { bitsFrom, decode, flipped, parseLine, withField } from './words.js';
import type { Line, Words } from './words.js';

/** Wider fields are numbers, of which a few samples are kept. */
const MAX_LISTED_BITS = 10;

/** A seed, or one half of a dual instruction's. */
export interface Subject extends Seed {
  readonly half?: 0 | 1;
  /** The bits of the other half, which are no part of this form. */
  readonly foreignBits: ReadonlySet<number>;
}

export interface LearnedField {
  /** An operand's position, or a modifier's name. */
  readonly place: number | string;
  bits: number[];
  /** The index of LLVM's operand that it shows. */
  operand?: number;
  widthVaries?: boolean;
  readonly wrappers: { neg?: number; abs?: number; sext?: number };
}

/** Undefined if the words are of another form. */
export function read(subject: Subject, words: Words): (Line & { size: number }) | undefined {
  const result = decode(words);
  if (result === undefined || !isSameForm(subject, result.opcode)) return undefined;
  const text = mc.print().split(' :: ')[subject.half ?? 0];
  return text ? { ...parseLine(text, result.opcode), size: result.size } : undefined;
}

export function isSameForm({ opcode }: Seed, other: Seed['opcode']): boolean {
  return other === opcode || formKey(other) === formKey(opcode);
}

export function textAt(line: Line, place: number | string): string {
  return (typeof place === 'number' ? line.operands[place] : line.modifiers.get(place)) ?? '';
}

function wrapperOf(plain: string, text: string): keyof LearnedField['wrappers'] | undefined {
  if (text === `-${plain}` || text === `neg(${plain})`) return 'neg';
  if (text === `|${plain}|`) return 'abs';
  return text === `sext(${plain})` ? 'sext' : undefined;
}

/** The operands in order, then the modifiers in order. */
export function learnFields(subject: Subject, base: Line): LearnedField[] {
  const { opcode, words, foreignBits } = subject;
  const owned = operandBits(opcode).map((bits) => bits.filter((bit) => !foreignBits.has(bit)));
  const fields = new Map<number | string, LearnedField>();
  const fieldAt = (place: number | string): LearnedField => {
    const field = fields.get(place) ?? { place, bits: [], wrappers: {} };
    fields.set(place, field);
    return field;
  };
  for (const place of [...base.operands.keys(), ...base.modifiers.keys()]) fieldAt(place);
  const widthsMayVary = formKey(opcode) !== opcode.name;
  const registerBits = new Set(owned.filter((_, at) => registerClassOf(opcode, at)).flat());
  const unread = new Set<number>();
  for (const bit of bitsFrom(0, opcode.size * 8 - 1)) {
    const line = read(subject, flipped(words, bit));
    if (line === undefined) {
      unread.add(bit);
      continue;
    }
    const names = new Set([...base.modifiers.keys(), ...line.modifiers.keys()]);
    for (const place of [...base.operands.keys(), ...names]) {
      const [before, after] = [textAt(base, place), textAt(line, place)];
      if (before === after) continue;
      const field = fieldAt(place);
      const wrapper = typeof place === 'number' ? wrapperOf(before, after) : undefined;
      const resizes = widthsMayVary && /^\[?[va][[\d]/.test(before) && !registerBits.has(bit);
      if (wrapper !== undefined) field.wrappers[wrapper] = bit;
      else if (resizes && widthOf(before) !== widthOf(after)) field.widthVaries = true;
      else field.bits.push(bit);
    }
  }
  const roles = opcode.operands.map(roleOf);
  // DPP8 has two marks, with and without `fi`, which no single flip leads between.
  if (roles.includes('dpp8')) fieldAt('fi').bits = owned[roles.indexOf('fi')].slice(0, 2);
  const all = [...fields.values()];
  linkOperands(subject, all, owned, unread);
  const modifiers = all.slice(base.operands.length);
  return [...all.slice(0, base.operands.length), ...inPrintedOrder(subject, modifiers)];
}

function widthOf(text: string): number {
  const range = /^[vsa]\[(\d+):(\d+)\]/.exec(text);
  return range === null ? text.split(',').length : Number(range[2]) - Number(range[1]) + 1;
}

/** Finds each field's operand, and takes from that the order of the bits and those not seen. */
function linkOperands(
  { opcode }: Subject,
  fields: readonly LearnedField[],
  owned: readonly number[][],
  unread: ReadonlySet<number>,
): void {
  for (const field of fields) {
    const shared = owned.map((bits, at) =>
      isSourceModifiers(opcode.operands[at])
        ? 0
        : bits.filter((bit) => field.bits.includes(bit)).length,
    );
    const most = Math.max(0, ...shared);
    if (most > 0) field.operand = shared.indexOf(most);
  }
  for (const field of fields) {
    if (field.operand === undefined || field.place === 'fi') continue;
    const isAlone = fields.every((other) => other === field || other.operand !== field.operand);
    // Some single bits of these leave the text as it was.
    const isWhole =
      hasFlag(opcode, 'sopp') ||
      roleOf(opcode.operands[field.operand]).startsWith('dpp') ||
      registerClassOf(opcode, field.operand) !== undefined;
    const isTaken = (bit: number): boolean =>
      field.bits.includes(bit) || (isAlone && (unread.has(bit) || isWhole));
    const ordered = owned[field.operand].filter(isTaken);
    const isAddressList = isImage(opcode) && field.place === 1;
    field.bits = isAddressList ? ordered : [...new Set([...ordered, ...field.bits])];
  }
}

/** Sets modifiers two at a time, to see which of them comes first. */
function inPrintedOrder(subject: Subject, modifiers: readonly LearnedField[]): LearnedField[] {
  const show = (words: Words, { place, bits }: LearnedField): Words => {
    const choices = [words, ...bits.map((bit) => flipped(words, bit))];
    return choices.find((choice) => read(subject, choice)?.modifiers.has(`${place}`)) ?? words;
  };
  const precedes = (a: LearnedField, b: LearnedField): boolean => {
    const names = [...(read(subject, show(show(subject.words, a), b))?.modifiers.keys() ?? [])];
    const at = names.indexOf(`${a.place}`);
    return at >= 0 && at < names.indexOf(`${b.place}`);
  };
  const before = new Map(modifiers.map((b) => [b, modifiers.filter((a) => precedes(a, b))]));
  const ordered = new Set<LearnedField>();
  const visit = (field: LearnedField): void => {
    if (!ordered.has(field)) before.get(field)?.forEach(visit);
    ordered.add(field);
  };
  modifiers.forEach(visit);
  return [...ordered];
}

/** A listed field's texts, or a wider one's samples; null for an invalid value. */
export interface LearnedSpelling {
  readonly isListed: boolean;
  readonly texts: readonly (string | null)[];
}

/** Values at which fields that are otherwise alike differ: `null`, `off`, 0.5, 1/2π, a literal. */
const TELLTALE_VALUES = [0, 1, 2, 3, 5, 6, 0x7c, 0x7d, 0x7f, 0xf0, 0xf8, 0xfe, 0xff, 0x101, 0x150];

/** `known` spares listing the same field again for each form of a chip. */
export function learnSpelling(
  subject: Subject,
  { place, bits, operand }: LearnedField,
  known: Map<string, LearnedSpelling>,
): LearnedSpelling {
  const { opcode, words } = subject;
  const takesRegister = operand !== undefined && registerClassOf(opcode, operand) !== undefined;
  const textOf = (value: number): string | null => {
    const line = read(subject, withField(words, bits, value));
    const text = line && textAt(line, place);
    if (line === undefined || text === undefined || text.includes('/*')) return null;
    const isLiteral = takesRegister && /^(0x|lit)/.test(text) && /5678/.test(text);
    if (!isLiteral) return text;
    return line.size - opcode.size === 8 || value % 256 === 254 ? '##' : '#';
  };
  const count = 2 ** bits.length;
  if (bits.length > MAX_LISTED_BITS) {
    return { isListed: false, texts: [0, 1, 100, count - 1].map(textOf) };
  }
  const telltales = [...TELLTALE_VALUES.filter((value) => value < count), count / 2, count - 1];
  const traits = operand === undefined ? [] : [opcode.operands[operand].type];
  const registers = operand === undefined ? '' : registerClassOf(opcode, operand)?.name;
  const key = [bits.length, registers, ...traits, ...telltales.map(textOf)].join('\n');
  const spelling = (bits.length > 5 ? known.get(key) : undefined) ?? {
    isListed: true,
    texts: bitsFrom(0, count - 1).map(textOf),
  };
  known.set(key, spelling);
  return spelling;
}
