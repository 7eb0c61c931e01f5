import { comparesVectorRegisters } from '../../isa/assembler/limits.js';
import { offsetClass } from '../../isa/assembler/modifiers.js';
import { fileSize } from '../../isa/assembler/registers.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import { MOST_INLINE, MOST_PLAIN_LITERAL } from './form.js';

const [SPACE, COMMA, ZERO, COLON, OPEN, CLOSE] = [32, 44, 48, 58, 91, 93];
const [LETTER_A, LETTER_S, LETTER_V] = [97, 115, 118];
const NUMBER = /(?:0x[\da-f]{1,8}|[1-9]\d{0,9}|0)(?=,|$| [a-z])/y;
const OFFSET = /offset[01]?:-?(?:0x[\da-f]+|[1-9]\d*|0)(?=$| [a-z])/y;
/** Tokens other than characters. */
const [INLINE, LITERAL, SOME_OFFSET, REGISTER] = [1 << 16, 2 << 16, 3 << 16, 1 << 30];

/**
 * The shapes of valid instructions, so that each is validated once and the rest are not decoded. A
 * shape is the text with its registers and numbers reduced to what the assembler's rules turn on.
 * It is kept as two independent hashes, since building a string for each line costs too much.
 */
export class ShapeSet {
  private readonly members = new Map<number, number>();
  private readonly isShapeless: readonly boolean[];
  private readonly sgprs: number;
  /** The hashes of the last instruction; `key` is -1 if it has no shape. */
  private key = -1;
  private check = 0;

  constructor(program: Program) {
    this.isShapeless = program.opcodes.map(comparesVectorRegisters);
    this.sgprs = fileSize('s', program.chip);
  }

  has({ opcodeId, opcode, text }: CodeInstruction): boolean {
    this.key = -1;
    if (this.isShapeless[opcodeId]) return false;
    this.scan(text, opcode.length, opcodeId);
    return this.members.get(this.key) === this.check;
  }

  /** Adds the instruction that `has` was last asked about, unless a symbol's value may change it. */
  addLast({ decoded }: CodeInstruction): void {
    if (this.key >= 0 && decoded.isTimeless) this.members.set(this.key, this.check);
  }

  private scan(text: string, from: number, seed: number): void {
    const { length } = text;
    let key = Math.imul(seed + 1, 0x9e3779b1);
    let check = Math.imul(seed + 1, 0x7feb352d);
    let numbers = 0;
    // The last three scalar operands: reading one twice takes one place on the constant bus.
    let scalar1 = -1;
    let scalar2 = -1;
    let scalar3 = -1;
    for (let at = from, startsField = false; at < length;) {
      const code = text.charCodeAt(at);
      let token = code;
      let end = at + 1;
      if (!startsField) {
        startsField = code === SPACE && at === from;
        if (code === COMMA && end < length && text.charCodeAt(end) === SPACE) {
          startsField = true;
          token = -COMMA;
          end++;
        } else if (code === SPACE && text.startsWith('offset', end)) {
          OFFSET.lastIndex = end;
          if (OFFSET.test(text)) {
            const which = text.charCodeAt(end + 6);
            const digits = text.slice(end + (which === COLON ? 7 : 8), OFFSET.lastIndex);
            const value = digits[0] === '-' ? -Number(digits.slice(1)) : Number(digits);
            token = SOME_OFFSET + (offsetClass(value, which !== COLON) << 8) + which;
            end = OFFSET.lastIndex;
          }
        }
      } else {
        startsField = false;
        if (code === OPEN) return;
        if (code === LETTER_V || code === LETTER_S || code === LETTER_A) {
          const isTuple = end < length && text.charCodeAt(end) === OPEN;
          let next = isTuple ? end + 1 : end;
          let first = 0;
          let last = 0;
          let start = next;
          // A zero ahead of other digits may make them octal.
          let isPlain = true;
          for (; next < length; next++) {
            const digit = text.charCodeAt(next) - ZERO;
            if (digit >= 0 && digit <= 9) {
              if (next > start && last === 0) isPlain = false;
              if (last < 1000) last = last * 10 + digit;
            } else if (digit === COLON - ZERO && isTuple && start === at + 2) {
              first = last;
              last = 0;
              start = next + 1;
            } else break;
          }
          if (!isTuple || start === at + 2) first = last;
          const isClosed = !isTuple || (next < length && text.charCodeAt(next++) === CLOSE);
          const count = last - first;
          const limit = code === LETTER_S ? this.sgprs : 256;
          // `a16` is also a modifier.
          const isRegister = next > start && (code !== LETTER_A || last !== 16);
          if (isRegister && isPlain && isClosed && count >= 0 && count < 32 && last < limit) {
            let place = (count > 0 ? first & 1 : 0) | ((first >> 7) << 1);
            if (code === LETTER_S) {
              const id = (first << 5) | count;
              const twin = id === scalar1 ? 1 : id === scalar2 ? 2 : id === scalar3 ? 3 : 0;
              place = (count === 0 ? 0 : first & 3) | (twin << 2);
              scalar3 = scalar2;
              scalar2 = scalar1;
              scalar1 = id;
            }
            token = REGISTER | (code << 16) | (count << 8) | place;
            end = next;
          }
        } else if (code >= ZERO && code <= ZERO + 9) {
          NUMBER.lastIndex = at;
          const value = NUMBER.test(text) ? Number(text.slice(at, NUMBER.lastIndex)) : Infinity;
          // Whether two literals are the same matters.
          if (value > MOST_INLINE && numbers++ > 0) return;
          if (value <= MOST_PLAIN_LITERAL) {
            token = value <= MOST_INLINE ? INLINE : LITERAL;
            end = NUMBER.lastIndex;
          }
        }
      }
      key = Math.imul(key ^ token, 0x85ebca6b);
      key ^= key >>> 15;
      check = Math.imul(check + token, 0xc2b2ae35);
      check ^= check >>> 13;
      at = end;
    }
    this.key = key >>> 2;
    this.check = check >> 1;
  }
}
