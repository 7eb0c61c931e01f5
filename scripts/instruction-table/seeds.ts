// Asks LLVM's encoder for one example of each opcode, and for the bits of each of its operands.
import { hasFlag, mc, opcodes, registerClassOf, type McOpcode } from './mc.js';
import { isSource, isSourceModifiers, literalTypeOf, roleOf } from './roles.js';
import { decode, differingBits, LITERAL, WORDS_LENGTH, type Words } from './words.js';

const DPP8_MARK = 0xe9;
const ROW_SHARE = 0x150;
const MULTIPLY_32 = /^v_(mad_u32|mul_(lo|hi)_[iu]32)\b/;
const NEG_AND_OP_SEL = 0b1101;

/** An opcode of the selected chip, and words that decode to it. */
export interface Seed {
  readonly opcode: McOpcode;
  readonly size: number;
  readonly words: Words;
  readonly text: string;
}

export function isImage(opcode: McOpcode): boolean {
  return opcode.mnemonic.startsWith('image');
}

export function isDual(opcode: McOpcode): boolean {
  return opcode.name.startsWith('V_DUAL');
}

/**
 * LLVM has an opcode for each width of an image's or an `f8f6f4` matrix's operands, and two for a
 * gfx12 buffer instruction, whose format field is ignored. The table has one form.
 */
export function formKey({ name }: McOpcode): string {
  return name.startsWith('IMAGE')
    ? name.replace(/_(V\d+_V\d+|nsa|sa|gfx).*/, '')
    : name.replace(/_f\d_f\d|_format$/, '');
}

const firstMembers = new Map<string, number>();

function plainValue(opcode: McOpcode, index: number): number {
  const registers = registerClassOf(opcode, index);
  if (registers !== undefined) {
    if (!firstMembers.has(registers.name)) {
      const starting = (pattern: RegExp): number | undefined =>
        registers.members.find(([, text]) => pattern.test(text))?.[0];
      const first = starting(/^v\[?0/) ?? starting(/^[as]\[?0/) ?? registers.members[0][0];
      firstMembers.set(registers.name, first);
    }
    return -(firstMembers.get(registers.name) ?? 0);
  }
  const operand = opcode.operands[index];
  const role = roleOf(operand);
  if (role === 'fi' && opcode.operands.some((other) => roleOf(other) === 'dpp8')) return DPP8_MARK;
  if (role === 'enable') return 15;
  if (role === 'dmask') return /CMPSWAP/.test(opcode.name) ? 3 : 1;
  // With an offset of 0, the form that has only a register would be read.
  if (role === 'offset' && hasFlag(opcode, 'smem')) return 4;
  // The only control that 64-bit operands take, and 32-bit multiplies, which run on the same unit.
  const isWide = (_: unknown, at: number): boolean =>
    /^V\w+_64/.test(registerClassOf(opcode, at)?.name ?? '');
  if (role === 'dpp_ctrl' && (opcode.operands.some(isWide) || MULTIPLY_32.test(opcode.mnemonic))) {
    return ROW_SHARE;
  }
  return literalTypeOf(operand)?.startsWith('k') ? LITERAL : 0;
}

function plainValues(opcode: McOpcode): Float64Array {
  return Float64Array.from(opcode.operands, (_, index) => plainValue(opcode, index));
}

const passedWords = new Uint32Array(WORDS_LENGTH / 4);
const passedBytes = new Uint8Array(passedWords.buffer);
/** The encoder ignores those beyond an opcode's own. */
const passedValues = new Float64Array(32);

function encode(opcode: McOpcode, values: Float64Array): Words {
  passedWords.fill(LITERAL);
  passedValues.fill(0).set(values);
  mc.encode(opcode.id, passedValues, passedBytes);
  return passedBytes.slice();
}

/** Each half of a dual instruction is learned beside a plain move. */
const candidates = [...opcodes.values()].filter(
  (opcode) => opcode.size > 0 && (!isDual(opcode) || /_(DUAL|X)_MOV_B32/.test(opcode.name)),
);
const examples = new Map<number, Words[]>();

/** One seed for each form of the selected chip. What the disassembler reads, the chip has. */
export function seedsOfChip(generation: number): Seed[] {
  const encoded =
    examples.get(generation) ?? candidates.map((opcode) => encode(opcode, plainValues(opcode)));
  examples.set(generation, encoded);
  const seeds = new Map<string, Seed>();
  candidates.forEach((opcode, at) => {
    const decoded = decode(encoded[at]);
    if (decoded?.opcode !== opcode) return;
    const [key, { size }] = [formKey(opcode), decoded];
    const isPlainer = size < (seeds.get(key)?.size ?? Infinity);
    if (isPlainer) seeds.set(key, { opcode, size, words: encoded[at], text: mc.print() });
  });
  return [...seeds.values()];
}

const POWERS = [1, 2, 4, 8, 16, 32, 64, 128];
const registerProbes = (suffix: string, others: string[]): number[] =>
  [...POWERS.map((power) => `VGPR${power}${suffix}`), ...others].map(
    (name) => -mc.registerNumber(name),
  );
const WHOLE_PROBES = registerProbes('', ['SGPR0', 'AGPR0', 'VGPR0']);
const HALF_PROBES = registerProbes('_LO16', ['SGPR0', 'VGPR0_HI16']);
const SCALAR_PROBES = POWERS.slice(0, -1).map((power) => -mc.registerNumber(`SGPR${power}`));
const NUMBER_PROBES = Array.from({ length: 32 }, (_, place) => 2 ** place);

function probesOf(opcode: McOpcode, index: number): number[] {
  const registers = registerClassOf(opcode, index);
  if (registers === undefined) return isSource(opcode.operands[index]) ? [] : NUMBER_PROBES;
  if (registers.name.startsWith('S')) return SCALAR_PROBES;
  return registers.name.includes('_16') ? HALF_PROBES : WHOLE_PROBES;
}

/**
 * For each operand, its bits from the least significant up. The encoder checks nothing, so it also
 * shows bits that the disassembler would refuse, such as the lowest of an aligned tuple.
 */
export function operandBits(opcode: McOpcode): number[][] {
  const plain = plainValues(opcode);
  return opcode.operands.map((_, index) => {
    const zero = plain[index] < 0 ? plain : plain.with(index, 0);
    const base = encode(opcode, zero);
    const bits = probesOf(opcode, index).flatMap((probe) =>
      differingBits(base, encode(opcode, plain.with(index, probe)), opcode.size),
    );
    return [...new Set(bits)];
  });
}

/** Words with other registers and every small modifier set, to tell look-alike opcodes apart. */
export function busyExample(opcode: McOpcode): Words {
  const values = plainValues(opcode).map((value, index) => {
    if (value < 0) return probesOf(opcode, index)[3 + (index % 3)];
    return value === 0 ? (isSourceModifiers(opcode.operands[index]) ? NEG_AND_OP_SEL : 1) : value;
  });
  return encode(opcode, values);
}
