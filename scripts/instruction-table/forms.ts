// Turns what was learned of an opcode into a row of the table.
import type * as Packed from '../../packages/target-amdgpu/src/isa/table/packed.js';
import type * as Table from '../../packages/target-amdgpu/src/isa/table/types.js';
import { isSameForm, learnFields, learnSpelling, read, textAt } from './fields.js';
import type { LearnedField, LearnedSpelling, Subject } from './fields.js';
import { hasFlag, mc, pseudoOf, registerClassOf } from './mc.js';
import type { Flag, McOpcode, McRegisterClass } from './mc.js';
import { memoized } from './memoized.js';
import { isSource, literalTypeOf, roleOf } from './roles.js';
import { busyExample, isDual, isImage, type Seed } from './seeds.js';
import { bitsFrom, decode, differingBits, flipped, type Line } from './words.js';

export type Spelled<Field> = Omit<Field, 'spelling' | 'registers'> & {
  readonly spelling: LearnedSpelling;
  readonly registers?: Table.RegisterClass;
};

export interface Parts {
  readonly operands: readonly Spelled<Packed.Operand>[];
  readonly modifiers: readonly Spelled<Packed.Modifier>[];
}

export interface LearnedForm {
  readonly mnemonic: string;
  readonly parts: Parts;
  readonly traits: Omit<Packed.Shape, 'operands' | 'modifiers' | 'waveSize'>;
  readonly match: readonly number[];
}

const SUFFIX = /(_e64_dpp|_e32|_e64|_sdwa|_dpp)?$/;

/** The first that an opcode has names its encoding. */
const ENCODINGS = [
  ...['sdwa', 'dpp', 'vintrp', 'vinterp', 'vop3p', 'vop3', 'vop1', 'vop2', 'vopc'],
  ...['sop1', 'sop2', 'sopc', 'sopk', 'sopp', 'smem'],
  ...['mubuf', 'mtbuf', 'flat', 'ds', 'ldsdir', 'export'],
] as readonly (Flag & Table.Encoding)[];

const CLASSES = [
  ...['salu', 'valu', 'transcendental', 'mai', 'wmma', 'dot', 'global', 'scratch', 'gather4'],
] as readonly (Flag & Table.InstructionClass)[];

const IMPLICIT_NAMES: Readonly<Record<string, string>> = { FLAT_SCR: 'flat_scratch' };

/** The bits that belong to the first and to the second half, in the short and the long encoding. */
const DUAL_BITS = {
  short: ['0-16 22-25 56-63', '17-21 32-55'],
  long: ['0-8 18-23 41-43 48-71', '12-17 32-40 44-46 72-95'],
};

export function subjectsOf(seed: Seed): Subject[] {
  if (!isDual(seed.opcode)) return [{ ...seed, foreignBits: new Set() }];
  const ranges = DUAL_BITS[seed.opcode.name.includes('_e96') ? 'long' : 'short'];
  const texts = seed.text.split(' :: ');
  return ([0, 1] as const)
    .filter((half) => texts[1 - half].startsWith('v_dual_mov_b32'))
    .map((half) => {
      const foreign = ranges[1 - half].split(' ').flatMap((range) => {
        const [first, last] = range.split('-').map(Number);
        return bitsFrom(first, last);
      });
      return { ...seed, half, foreignBits: new Set(foreign) };
    });
}

/** Learns the forms of one chip, sparing the work for those that are alike. */
export class FormLearner {
  private readonly parts = new Map<string, Parts>();
  private readonly spellings = new Map<string, LearnedSpelling>();

  constructor(private readonly generation: number) {}

  learn(subject: Subject): LearnedForm {
    const { opcode, words } = subject;
    const line = read(subject, words);
    if (line === undefined) throw new Error(`LLVM can't print ${opcode.name}`);
    const suffix = SUFFIX.exec(line.mnemonic)?.[0] ?? '';
    const mnemonic = line.mnemonic.slice(0, line.mnemonic.length - suffix.length);
    const key = likeness(subject, line, mnemonic);
    const parts = this.parts.get(key) ?? this.learnParts(subject, line, mnemonic);
    this.parts.set(key, parts);
    const mask = maskOf(subject, parts);
    const view = new Uint32Array(words.buffer);
    const isMatrix = /^v_s?mfma(c|_)(?!ld_scale)/.test(mnemonic) && !mnemonic.includes('f8f6f4');
    const implicit = (names: readonly string[]): string[] =>
      names.map((name) => IMPLICIT_NAMES[name] ?? name.toLowerCase());
    const traits = {
      suffix,
      encoding: encodingOf(subject),
      size: opcode.size,
      implicitReads: implicit(opcode.reads),
      implicitWrites: implicit(opcode.writes),
      classes: classesOf(opcode),
      passes: isMatrix ? mc.latency(opcode.id) : 0,
      mask,
      ...(isImage(opcode) && this.generation >= 10 && { addressWidths: addressWidths(opcode) }),
    };
    return { mnemonic, parts, traits, match: mask.map((bits, at) => (view[at] & bits) >>> 0) };
  }

  private learnParts(subject: Subject, line: Line, mnemonic: string): Parts {
    const fields = learnFields(subject, line);
    const spelled = (field: LearnedField): LearnedSpelling =>
      learnSpelling(subject, field, this.spellings);
    const operands = fields.slice(0, line.operands.length).map((field) => {
      const text = textAt(line, field.place);
      const spelling = spelled(field);
      return field.bits.length === 0
        ? fixedOperand(subject.opcode, field, text, spelling)
        : this.operand(subject.opcode, mnemonic, field, spelling);
    });
    const modifiers = fields
      .slice(line.operands.length)
      .map((field) => ({ name: `${field.place}`, bits: field.bits, spelling: spelled(field) }));
    return { operands, modifiers };
  }

  private operand(
    opcode: McOpcode,
    mnemonic: string,
    { operand: linked, bits, wrappers, widthVaries, place }: LearnedField,
    spelling: LearnedSpelling,
  ): Spelled<Packed.Operand> {
    if (linked === undefined) return { role: 'src0', access: 'read', bits, spelling };
    const tiedTo = opcode.operands[linked].tiedTo;
    const index = tiedTo >= 0 ? tiedTo : linked;
    const operand = opcode.operands[index];
    const isTied = opcode.operands.some((other) => other.tiedTo === index);
    const members = registerClassOf(opcode, index);
    const named = roleOf(operand);
    const role = named === 'other' ? roleByPlace(opcode, index, Number(place)) : named;
    const isMask =
      hasFlag(opcode, 'valu') &&
      members?.name.startsWith('S') === true &&
      ((role === 'sdst' && !mnemonic.startsWith('v_s_')) ||
        (role === 'src2' && /cndmask|addc|subb|_co_ci/.test(mnemonic)));
    const isShortOnly =
      hasFlag(opcode, 'sdwa') ||
      hasFlag(opcode, 'dpp') ||
      (this.generation < 10 && opcode.size > 4 && hasFlag(opcode, 'vop3'));
    const takesLiteral = spelling.texts.includes('#') && literalTypeOf(operand) && !isShortOnly;
    const takesInline = isSource(operand) && spelling.texts.includes('0');
    const isImageData = isImage(opcode) && Number(place) < 2 && members?.name[0] !== 'S';
    return {
      role,
      access: index >= opcode.definitions ? 'read' : isTied ? 'both' : 'write',
      bits,
      spelling,
      ...(members && { registers: summaries(members)(spelling) }),
      ...(members && takesInline && { constants: takesLiteral ? 'literal' : 'inline' }),
      ...(members === undefined &&
        role !== 'target' &&
        role !== 'attr' && { constants: 'literal' }),
      ...(literalTypeOf(operand) && { literalType: literalTypeOf(operand) }),
      ...(isMask && { isLaneMask: true }),
      ...((widthVaries || isImageData) && { widthVaries: true }),
      ...(wrappers.neg !== undefined && { negBit: wrappers.neg }),
      ...(wrappers.abs !== undefined && { absBit: wrappers.abs }),
      ...(wrappers.sext !== undefined && { sextBit: wrappers.sext }),
    };
  }
}

/** Equal for opcodes whose fields and their texts are the same. */
function likeness(subject: Subject, line: Line, mnemonic: string): string {
  const { opcode, words, half } = subject;
  const busy = busyExample(opcode);
  const texts = [line, read(subject, busy)].map((each) => {
    return each && [each.operands, [...each.modifiers.values()]];
  });
  const classes = opcode.operands.map((_, at) => registerClassOf(opcode, at)?.name);
  const { flags, definitions, loads, stores, operands, writes } = opcode;
  const traits = [`${flags}`, definitions, loads, stores, operands, writes, half];
  // The operand of a program control instruction has a syntax of its own.
  const own = hasFlag(opcode, 'sopp') || isImage(opcode) ? mnemonic : '';
  return JSON.stringify([traits, classes, texts, own, differingBits(words, busy, opcode.size)]);
}

/** LLVM has no names for the operands of SOP1 and VINTRP instructions. */
function roleByPlace(opcode: McOpcode, index: number, place: number): string {
  if (hasFlag(opcode, 'vintrp')) return ['vdst', 'src0', 'attr'][place];
  return index < opcode.definitions ? 'sdst' : 'src0';
}

function fixedOperand(
  opcode: McOpcode,
  { place }: LearnedField,
  text: string,
  spelling: LearnedSpelling,
): Spelled<Packed.Operand> {
  const isLaneMask = text.startsWith('vcc');
  const isResult = isLaneMask && opcode.writes.includes('VCC') && Number(place) < 2;
  const operand = { role: 'fixed', fixed: text, bits: [], spelling };
  return { ...operand, access: isResult ? 'write' : 'read', ...(isLaneMask && { isLaneMask }) };
}

const summaries = memoized((registers: McRegisterClass) =>
  memoized((spelling: LearnedSpelling) => summarize(registers, spelling)),
);

/** A class, less the files that the field has no bits to name. */
function summarize(registers: McRegisterClass, spelling: LearnedSpelling): Table.RegisterClass {
  const alignment: Record<string, number> = {};
  const texts = registers.members.map(([, text]) => text);
  const startsIn = (list: readonly (string | null)[], file: string): number[] =>
    list.flatMap((text) => {
      const match = /^\[?([a-z]+)\[?(\d+)/.exec(text ?? '');
      return match?.[1] === file ? [Number(match[2])] : [];
    });
  for (const file of ['v', 'a', 's', 'ttmp']) {
    const starts = startsIn(texts, file);
    if (starts.length === 0 || startsIn(spelling.texts, file).length === 0) continue;
    alignment[file] = [4, 2].find((step) => starts.every((start) => start % step === 0)) ?? 1;
  }
  const hasNames = 's' in alignment || !/^(VS|AV)/.test(registers.name);
  return {
    width: Math.ceil(registers.bits / 32),
    alignment,
    vgprs: 'v' in alignment ? (registers.name.includes('Lo128') ? 128 : 256) : 0,
    halves: texts.includes('v0.h'),
    names: hasNames ? texts.filter((text) => !/^([vsa]|ttmp)\[?\d/.test(text)).sort() : [],
  };
}

/** Leaves out the bits of fields, and those that the disassembler ignores. */
function maskOf(subject: Subject, { operands, modifiers }: Parts): number[] {
  const wrappers = operands.flatMap(({ negBit, absBit, sextBit }) => [negBit, absBit, sextBit]);
  const fieldBits = [...operands, ...modifiers].flatMap(({ bits }) => bits);
  const free = new Set([...fieldBits, ...wrappers, ...subject.foreignBits]);
  const mask = new Uint32Array(subject.opcode.size / 4);
  for (const bit of bitsFrom(0, subject.opcode.size * 8 - 1)) {
    if (free.has(bit)) continue;
    const other = decode(flipped(subject.words, bit))?.opcode;
    if (other === undefined || !isSameForm(subject, other)) mask[bit >> 5] |= 1 << (bit & 31);
  }
  return [...mask];
}

function encodingOf({ opcode, half }: Subject): Table.Encoding {
  if (half !== undefined) return half === 0 ? 'vopd-x' : 'vopd-y';
  if (/^(image|tensor)/.test(opcode.mnemonic)) return 'image';
  // All its bits are zero, as those of a VOP2 instruction with opcode 0.
  if (opcode.name === 'V_ILLEGAL') return 'vop2';
  const encoding = ENCODINGS.find((flag) => hasFlag(opcode, flag));
  if (encoding === undefined) throw new Error(`${opcode.name} has no known encoding`);
  return encoding;
}

function classesOf(opcode: McOpcode): Table.InstructionClass[] {
  const classes: Table.InstructionClass[] = CLASSES.filter((flag) => hasFlag(opcode, flag));
  const kind = mc.matrixKind(pseudoOf(opcode) ?? opcode.id);
  if (hasFlag(opcode, 'swmmac') && !classes.includes('wmma')) classes.push('wmma');
  if (kind !== '') classes.push(kind);
  const isAtomic = hasFlag(opcode, 'atomicWithResult') || hasFlag(opcode, 'atomicWithoutResult');
  if (isAtomic) classes.push('atomic');
  if (opcode.loads) classes.push('loads');
  if (opcode.stores) classes.push('stores');
  return classes;
}

function addressWidths({ id }: McOpcode): number[] {
  return bitsFrom(0, 15).map((at) => mc.imageAddressWidth(id, at & 7, at < 8 ? 0 : 1));
}
