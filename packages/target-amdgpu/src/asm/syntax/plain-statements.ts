import type { AsmModifier, AsmOperand, AsmRegister } from '../types.js';
import type { Decoded } from './operands.js';
import { registerKey } from './registers.js';

const [SPACE, COMMA, MINUS, ZERO, COLON, OPEN, CLOSE, BAR] = [32, 44, 45, 48, 58, 91, 93, 124];
const [LETTER_A, LETTER_S, LETTER_V] = [97, 115, 118];
const REGISTER_LIMIT = 2048;
const NO_MODIFIERS: readonly AsmModifier[] = [];

/**
 * The short way through the operands that compilers write most: registers and numbers that the
 * parser has met before, with a comma and a space between them. Equal statements share one object.
 */
export class PlainStatements {
  /** By a hash of the opcode and the operands' text. */
  private readonly known = new Map<number, Decoded>();
  private readonly operands: AsmOperand[] = [];

  constructor(
    private readonly registers: ReadonlyMap<number, AsmRegister>,
    private readonly spelled: ReadonlyMap<string, AsmOperand>,
  ) {}

  /** The statement lies in `text` from `start` up to `end`. Undefined if it takes the parser. */
  decode(
    opcode: string,
    opcodeId: number,
    text: string,
    start: number,
    end: number,
  ): Decoded | undefined {
    const { operands } = this;
    let hash = opcodeId;
    let count = 0;
    let wrapped = false;
    for (let at = start + opcode.length; at < end; at++) {
      if (text.charCodeAt(at++) !== SPACE) return undefined;
      const from = at;
      for (; at < end; at++) {
        const code = text.charCodeAt(at);
        if (code === COMMA) break;
        if (code === SPACE) return undefined;
        hash = (Math.imul(hash, 0x01000193) ^ code) & 0x3fffffff;
      }
      let operand = this.registerIn(text, from, at) ?? this.spelled.get(text.slice(from, at));
      wrapped ||= operand === undefined;
      operand ??= this.wrappedRegisterIn(text, from, at);
      if (operand === undefined) return undefined;
      operands[count++] = operand;
    }
    // What a lone float means depends on the opcode.
    if (count === 1 && operands[0].kind === 'immediate' && operands[0].float) return undefined;
    const known = this.known.get(hash);
    if (known?.opcode === opcode && known.wrapped === wrapped && this.hasOperands(known, count))
      return known;
    const decoded: Decoded = {
      opcode,
      operands: operands.slice(0, count),
      modifiers: NO_MODIFIERS,
      dual: undefined,
      wrapped,
      literal: false,
      looksAhead: false,
      isTimeless: true,
      description: undefined,
    };
    this.known.set(hash, decoded);
    return decoded;
  }

  private hasOperands({ operands }: Decoded, count: number): boolean {
    if (operands.length !== count) return false;
    for (let at = 0; at < count; at++) if (operands[at] !== this.operands[at]) return false;
    return true;
  }

  /** `-v4`, `|v4|` or `-|v4|`. */
  private wrappedRegisterIn(text: string, start: number, end: number): AsmRegister | undefined {
    const from = text.charCodeAt(start) === MINUS ? start + 1 : start;
    const bars = Number(text.charCodeAt(from) === BAR && text.charCodeAt(end - 1) === BAR);
    return this.registerIn(text, from + bars, end - bars);
  }

  /** `v4` or `s[0:1]`, found without making a string of it. */
  private registerIn(text: string, start: number, end: number): AsmRegister | undefined {
    const letter = text.charCodeAt(start);
    const file = letter === LETTER_V ? 0 : letter === LETTER_S ? 1 : letter === LETTER_A ? 2 : -1;
    if (file < 0 || end - start < 2) return undefined;
    const isTuple = text.charCodeAt(start + 1) === OPEN && text.charCodeAt(end - 1) === CLOSE;
    let first = -1;
    let last = -1;
    for (let at = isTuple ? start + 2 : start + 1; at < (isTuple ? end - 1 : end); at++) {
      const code = text.charCodeAt(at);
      if (code === COLON && isTuple && first < 0 && last >= 0) {
        first = last;
        last = -1;
        continue;
      }
      // A zero ahead of other digits may make them octal.
      if (code < ZERO || code > ZERO + 9 || last === 0) return undefined;
      last = (last < 0 ? 0 : 10 * last) + code - ZERO;
      if (last >= REGISTER_LIMIT) return undefined;
    }
    if (last < 0) return undefined;
    return this.registers.get(registerKey(file, first < 0 ? last : first, last, 0));
  }
}
