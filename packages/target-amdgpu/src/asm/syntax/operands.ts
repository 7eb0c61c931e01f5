import { fileRange } from '../../isa/registers.js';
import { takesAddressList, takesOff } from '../../isa/spellings.js';
import type { AsmModifier, AsmOperand, AsmOperation, AsmRegister } from '../types.js';
import type { AsmRegisterFile, AsmSpecial } from '../types.js';
import { REGISTER_COUNTS, registersEnd } from './count-symbols.js';
import { Cursor, isDigit, isNamePart, skipName, skipSpaces, StatementError } from './cursor.js';
import { evaluate, evaluateConstant, evaluateTerm, firstUnknown } from './expression.js';
import { isFunctionName, takeFloat, type Lookup } from './expression.js';
import { FLAG } from './flags.js';
import type { Symbols } from './symbols.js';
import { UndefinedSymbols } from './undefined-symbols.js';

export interface Decoded extends AsmOperation {
  readonly dual: AsmOperation | undefined;
  /** An operand is wrapped in `-`, `|..|` or the like, which only the long encodings hold. */
  readonly wrapped: boolean;
  /** An immediate takes a word of its own, whatever its value. */
  readonly literal: boolean;
  /** An operand names a symbol that is set further down. */
  readonly looksAhead?: boolean;
  /** Where `machine/describe` keeps what it makes of it, for all instructions that share it. */
  description?: object;
}

const SPECIAL =
  /^(?:(?:vcc|exec|flat_scratch|xnack_mask|tba|tma)(?:_lo|_hi)?|m0|null|(?:src_)?(?:scc|vccz|execz|lds_direct|(?:shared|private)_(?:base|limit)|pops_exiting_wave_id|flat_scratch_base_(?:lo|hi)))$/;
const WRAPPER = /^(?:neg|abs|sext|lit|lit64)$/;
/** Most immediates are one number, which needs no expression. */
const PLAIN_INTEGER = /(?:-?[1-9]\d{0,11}|0x[\da-f]{1,12}|0)(?=,|$| [a-z])/y;
/** A register or a number that is spelled out, and so means the same wherever it stands. */
const PLAIN_OPERAND =
  /(?:[vsa](?:\d+|\[\d+:\d+\])|0x[\da-f]{1,12}|[1-9]\d{0,11}|0|vcc|exec)(?=,|$| [a-z])/y;
const FILES: readonly AsmRegisterFile[] = ['v', 's', 'a', 'ttmp'];
const NO_MODIFIERS: readonly AsmModifier[] = [];
const MAX_WRAPPERS = 4;

/** Decodes the operands of one module's instructions. Equal operands share one object. */
export class OperandParser extends Cursor {
  readonly undefinedSymbols: UndefinedSymbols;
  /** Whether a register that no chip has becomes a named one, for validation to report. */
  keepsBadRegisters = (): boolean => false;
  private time = 0;
  private opcode = '';
  private wrapped = false;
  private literal = false;
  private readonly registers = new Map<number, AsmRegister>();
  private readonly plainOperands = new Map<string, AsmOperand>();
  private readonly words = new Map<string, AsmOperand | null>();
  /** Statements that name no symbol, and so mean the same wherever they stand. */
  private readonly timeless = new Map<string, Decoded>();
  private namesSymbol = false;
  /** The first `count` are the statement's operands so far, of both halves of a pair. */
  private readonly scratch: AsmOperand[] = [];
  private count = 0;
  private readonly lookup: Lookup = (name) => {
    this.namesSymbol = true;
    const value = this.symbols.valueAt(name, this.time);
    const file = REGISTER_COUNTS.get(name);
    if (file === undefined || value === undefined) return value;
    // LLVM counts a register as soon as it has read it, within the instruction too.
    return BigInt(Math.max(Number(value), registersEnd(this.scratch.slice(0, this.count), file)));
  };

  constructor(
    private readonly symbols: Symbols,
    private readonly isLabel: (name: string) => boolean,
  ) {
    super('');
    this.undefinedSymbols = new UndefinedSymbols(symbols, isLabel);
  }

  /** `text` starts with `opcode`, in any case. */
  decode(opcode: string, text: string, time: number): Decoded {
    const known = this.timeless.get(text);
    if (known !== undefined) return known;
    this.text = text;
    this.at = opcode.length;
    this.time = time;
    this.count = 0;
    this.wrapped = this.literal = this.namesSymbol = this.symbols.lookedAhead = false;
    const decoded = this.operation(opcode, true);
    if (!this.namesSymbol) this.timeless.set(text, decoded);
    return decoded;
  }

  /** Whether the text has been decoded, and means the same wherever it stands. */
  isTimeless(text: string): boolean {
    return this.timeless.has(text);
  }

  private operation(opcode: string, mayPair: boolean): Decoded {
    this.opcode = opcode;
    const { scratch } = this;
    const start = this.count;
    let modifiers: AsmModifier[] | undefined;
    let afterComma = true;
    for (let code = this.peek(); code !== 0 && code !== 58; code = this.peek()) {
      const field = this.field(code, afterComma, this.count === start && !modifiers);
      if ('kind' in field) scratch[this.count++] = field;
      else (modifiers ??= []).push(field);
      if ('kind' in field && field.kind === 'symbol')
        this.undefinedSymbols.checkOperand(opcode, field.text, this.count === start + 1, this.time);
      afterComma = this.peek() === 44;
      if (afterComma) this.at++;
    }
    // A copy has no spare capacity, which matters in so many small lists.
    const operands = scratch.slice(start, this.count);
    const paired = this.at < this.text.length && mayPair && this.take('::');
    const dual = paired ? this.operation(this.name().toLowerCase(), false) : undefined;
    this.expectEnd();
    const { wrapped } = this;
    const looksAhead = this.symbols.lookedAhead;
    const literal = this.literal || looksAhead;
    return {
      opcode,
      operands,
      modifiers: modifiers ?? NO_MODIFIERS,
      dual,
      wrapped,
      literal,
      looksAhead,
      description: undefined,
    };
  }

  private field(code: number, afterComma: boolean, first: boolean): AsmOperand | AsmModifier {
    const { text, at } = this;
    // After an image's operands, this is a flag and no accumulation register.
    if (
      code === 97 &&
      !afterComma &&
      takesAddressList(this.opcode) &&
      skipName(text, at) === at + 3
    ) {
      if (this.take('a16')) return { name: 'a16', value: undefined, argument: '' };
    }
    PLAIN_OPERAND.lastIndex = at;
    const spelling = PLAIN_OPERAND.test(text) ? text.slice(at, PLAIN_OPERAND.lastIndex) : '';
    const known = this.plainOperands.get(spelling);
    if (known !== undefined) {
      this.at += spelling.length;
      return known;
    }
    const field = this.register(code) ?? this.other(code, afterComma, first, 0);
    if (spelling !== '' && 'kind' in field) this.plainOperands.set(spelling, field);
    return field;
  }

  /** Reads a numbered register, if one stands next. */
  private register(code: number): AsmRegister | AsmSpecial | undefined {
    const { text } = this;
    let at = this.at + 1;
    let file: number;
    if (code === 118) file = 0;
    else if (code === 115) file = 1;
    else if (code === 97) file = 2;
    else if (code === 116 && text.startsWith('tmp', at)) file = 3;
    else return undefined;
    if (file === 3) at += 3;
    else if (file === 2 && text.startsWith('cc', at)) at += 2;

    const digits = at;
    let first = 0;
    for (; at < text.length && isDigit(text.charCodeAt(at)); at++) {
      first = first * 10 + text.charCodeAt(at) - 48;
    }
    let last = first;
    if (at === digits) {
      at = skipSpaces(text, at);
      if (text[at] !== '[') return undefined;
      this.at = at + 1;
      first = this.index();
      last = this.take(':') ? this.index() : first;
      this.expect(']');
      at = this.at;
    }
    let half = 0;
    if (at < text.length && (isNamePart(text.charCodeAt(at)) || text[at] === '@')) {
      half = text[at] === '.' && skipName(text, at) === at + 2 ? ' lh'.indexOf(text[at + 1]) : 0;
      if (half <= 0) return undefined;
      at += 2;
    }
    this.at = at;
    return this.sharedRegister(file, first, last, half);
  }

  private index(): number {
    const { text } = this;
    let at = this.at;
    let value = 0;
    for (; at < text.length && isDigit(text.charCodeAt(at)); at++) {
      value = value * 10 + text.charCodeAt(at) - 48;
    }
    const plain = at === this.at + 1 || (at > this.at && text[this.at] !== '0');
    if (!plain || (text[at] !== ':' && text[at] !== ']')) {
      return Number(evaluateConstant(this, this.lookup));
    }
    this.at = at;
    return value;
  }

  private sharedRegister(
    file: number,
    first: number,
    last: number,
    half: number,
  ): AsmRegister | AsmSpecial {
    const fits = first >= 0 && last >= first && last < 2048;
    const key = fits ? (first << 15) | (last << 4) | (half << 2) | file : -1;
    let register = this.registers.get(key);
    if (register === undefined) {
      if (fileRange(FILES[file], first, last) === undefined) {
        const range = first === last ? first : `[${first}:${last}]`;
        const name = `${FILES[file]}${range}`;
        if (this.keepsBadRegisters()) return { kind: 'special', name };
        throw new StatementError(`there is no register ${name}`);
      }
      register = {
        kind: 'register',
        file: FILES[file],
        first,
        count: last - first + 1,
        half: ([undefined, 'l', 'h'] as const)[half],
      };
      this.registers.set(key, register);
    }
    return register;
  }

  private other(
    code: number,
    afterComma: boolean,
    first: boolean,
    depth: number,
  ): AsmOperand | AsmModifier {
    if (isDigit(code)) return this.immediate(false);
    if (code === 91) return this.list();
    if (code === 124) return this.enclosed('|', depth);
    if (code === 45) return this.negated(depth);
    if (!isNamePart(code)) return this.immediate(false);

    const start = this.at;
    this.at = skipName(this.text, start);
    const word = this.text.slice(start, this.at);
    const next = this.peek();
    if (next === 58 && this.text[this.at + 1] !== ':') return this.keyed(word);
    const special = this.special(word);
    if (special !== undefined) return special;
    if (next === 40 && WRAPPER.test(word)) return this.enclosed(word, depth);
    if (next === 40 && !isFunctionName(word)) return this.called(word);
    if (!first && next !== 64 && this.isFlag(word, afterComma)) {
      return { name: word, value: undefined, argument: '' };
    }
    this.at = start;
    return this.immediate(false);
  }

  private special(word: string): AsmOperand | undefined {
    let operand = this.words.get(word);
    if (operand === undefined) {
      const name = word.replace(/^src_(?=scc|vccz|execz)/, '');
      operand = SPECIAL.test(word) || word === 'off' ? { kind: 'special', name } : null;
      this.words.set(word, operand);
    }
    if (word === 'off' && !takesOff(this.opcode) && this.isDefined(word)) return undefined;
    return operand ?? undefined;
  }

  /** Commas are optional, and a symbol may be called `lds`: it takes both clues to tell. */
  private isFlag(word: string, afterComma: boolean): boolean {
    if (!FLAG.test(word)) return !afterComma && !this.isDefined(word) && !word.includes('.');
    return !afterComma || !this.isDefined(word);
  }

  private isDefined(word: string): boolean {
    this.namesSymbol = true;
    return this.symbols.has(word) || this.isLabel(word);
  }

  private negated(depth: number): AsmOperand {
    if (isDigit(this.text.charCodeAt(this.at + 1))) return this.immediate(false);
    const start = this.at++;
    const code = this.peek();
    const word = this.text.slice(this.at, skipName(this.text, this.at));
    const inner = this.register(code);
    if (inner !== undefined || code === 124 || SPECIAL.test(word) || word === 'abs') {
      this.wrapped = true;
      return inner ?? this.inner(depth);
    }
    this.at = start;
    return this.immediate(false);
  }

  /** Reads `|x|`, or the parentheses of `abs(x)` and its like. */
  private enclosed(wrapper: string, depth: number): AsmOperand {
    if (wrapper.startsWith('lit')) this.literal = true;
    else this.wrapped = true;
    this.at++;
    const code = this.peek();
    const word = this.text.slice(this.at, skipName(this.text, this.at));
    // Between bars, an expression would take the closing bar for an operator.
    const operand =
      wrapper === '|'
        ? (this.register(code) ?? (SPECIAL.test(word) ? this.inner(depth) : this.immediate(true)))
        : this.inner(depth);
    this.expect(wrapper === '|' ? '|' : ')');
    return operand;
  }

  private inner(depth: number): AsmOperand {
    const code = this.peek();
    if (depth > MAX_WRAPPERS) throw this.expected('a register or a number');
    const operand = this.register(code) ?? this.other(code, true, true, depth + 1);
    if (!('kind' in operand)) throw new StatementError(`'${operand.name}' is not an operand`);
    return operand;
  }

  private list(): AsmOperand {
    const registers: AsmRegister[] = [];
    const names: string[] = [];
    let missing: AsmSpecial | undefined;
    this.at++;
    do {
      const bracketed = this.take('[');
      do {
        const register = this.register(this.peek());
        if (register === undefined) names.push(this.name());
        else if (register.kind === 'register') registers.push(register);
        else missing ??= register;
      } while (bracketed && this.take(','));
      if (bracketed) this.expect(']');
    } while (this.take(','));
    this.expect(']');
    if (missing !== undefined) return missing;
    const stray = names.find((name) => !SPECIAL.test(name) && name !== 'off');
    if (stray !== undefined) throw new StatementError(`'${stray}' is not a register`);
    if (registers.length === 0) {
      return { kind: 'special', name: names.length > 1 ? names[0].replace(/_lo$/, '') : names[0] };
    }
    const [{ file, first }] = registers;
    const run = registers.every(
      (r, i) => r.file === file && r.count === 1 && r.first === first + i,
    );
    if (!run || (file === 'v' && takesAddressList(this.opcode))) return { kind: 'list', registers };
    return this.sharedRegister(FILES.indexOf(file), first, first + registers.length - 1, 0);
  }

  private immediate(oneTerm: boolean): AsmOperand {
    const { text } = this;
    const start = this.at;
    PLAIN_INTEGER.lastIndex = start;
    if (PLAIN_INTEGER.test(text)) {
      this.at = PLAIN_INTEGER.lastIndex;
      return { kind: 'immediate', value: Number(text.slice(start, this.at)), float: false };
    }
    const negative = this.take('-') && this.peek() !== 0;
    const float = takeFloat(this);
    if (float !== undefined)
      return { kind: 'immediate', value: negative ? -float : float, float: true };
    this.at = start;
    const value = oneTerm ? evaluateTerm(this, this.lookup) : evaluate(this, this.lookup);
    if (value !== undefined) return { kind: 'immediate', value: Number(value), float: false };
    const written = text.slice(start, this.at).trim();
    const [name] = firstUnknown(new Cursor(written), this.lookup).split('@');
    return { kind: 'symbol', name, text: written };
  }

  /** Reads what follows the name in `offset:4`, `op_sel:[0,1]` or `offset:swizzle(SWAP,1)`. */
  private keyed(name: string): AsmModifier {
    this.at++;
    const code = this.peek();
    const start = this.at;
    const wordEnd = skipName(this.text, start);
    let value: number | undefined;
    if (code === 91) {
      this.skipGroup('[', ']');
    } else if (name === 'dim') {
      this.at = wordEnd;
    } else if (
      this.text.startsWith('swizzle', start) &&
      this.text[skipSpaces(this.text, wordEnd)] === '('
    ) {
      this.at = skipSpaces(this.text, wordEnd);
      this.skipGroup('(', ')');
    } else {
      const operand = this.immediate(false);
      if (operand.kind === 'immediate') value = operand.value;
      else if (operand.kind === 'symbol')
        this.undefinedSymbols.checkModifier(name, operand.text, this.time);
    }
    return { name, value, argument: this.text.slice(start, this.at).trim() };
  }

  /** Reads the parentheses of `vmcnt(1)` or `hwreg(HW_REG_MODE, 0, 4)`, and a joining `&` or `|`. */
  private called(name: string): AsmModifier {
    const start = this.at + 1;
    let value: number | undefined;
    if (/cnt(_sat)?$|^depctr_/.test(name)) {
      this.at++;
      value = Number(evaluateConstant(this, this.lookup));
      this.expect(')');
    } else {
      this.skipGroup('(', ')');
    }
    const argument = this.text.slice(start, this.at - 1).trim();
    if (!this.take('&') && this.opcode === 's_delay_alu') this.take('|');
    if (name !== 'hwreg') return { name, value, argument };
    return { name, value, argument, values: this.valuesOf(argument) };
  }

  /** A name such as `HW_REG_MODE` is no symbol, and has no value here. */
  private valuesOf(list: string): (number | undefined)[] {
    const cursor = new Cursor(list);
    const lookup: Lookup = (name) => (name.startsWith('HW_REG_') ? undefined : this.lookup(name));
    const values: (number | undefined)[] = [];
    do {
      const value = evaluate(cursor, lookup);
      values.push(value === undefined ? undefined : Number(value));
    } while (cursor.take(','));
    return values;
  }

  private skipGroup(open: string, close: string): void {
    let depth = 0;
    do {
      if (this.at >= this.text.length) throw this.expected(`'${close}'`);
      const character = this.text[this.at++];
      if (character === open) depth++;
      else if (character === close) depth--;
    } while (depth > 0);
  }
}
