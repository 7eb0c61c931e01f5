import {
  namesHardwareRegister,
  reservesFlag,
  takesAddressList,
  takesBitsOfFloat,
  takesOff,
} from '../../isa/spellings.js';
import type { AsmModifier, AsmOperand, AsmOperation } from '../types.js';
import { REGISTER_COUNTS, registersEnd } from './count-symbols.js';
import { Cursor, isDigit, isNamePart, skipName, skipSpaces, StatementError } from './cursor.js';
import { evaluate, evaluateConstant, evaluateTerm, firstUnknown } from './expression.js';
import { isFunctionName, takeFloat, type Lookup } from './expression.js';
import { FLAG, isKnownFlag } from './flags.js';
import { PlainStatements } from './plain-statements.js';
import { RegisterParser, SPECIAL } from './registers.js';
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
  /** It names no symbol, and so its text means the same wherever it stands. */
  readonly isTimeless?: boolean;
  /** Where `machine/describe` keeps what it makes of it, for all instructions that share it. */
  description?: object;
}

const WRAPPER = /^(?:neg|abs|sext|lit|lit64)$/;
/** Most immediates are one number, which needs no expression. */
const PLAIN_INTEGER = /(?:-?[1-9]\d{0,11}|0x[\da-f]{1,12}|0)(?=,|$| [a-z])/y;
/** A register or a number that is spelled out, and so means the same wherever it stands. */
const PLAIN_OPERAND =
  /(?:[vsa](?:\d+|\[\d+:\d+\])|0x[\da-f]{1,12}|-?(?:\d\.\d|[1-9]\d{0,11})|0|(?:vcc|exec)(?:_lo)?)(?=,|$| [a-z])/y;
/** A compiler's label, as the only operand. */
const LOCAL_LABEL = /\.L\w+$/y;
const NO_MODIFIERS: readonly AsmModifier[] = [];
const MAX_WRAPPERS = 4;
const HARDWARE_REGISTER_DEFAULTS = Object.entries({ id: 0, offset: 0, size: 32 });

function lowBitsOf(float: number): AsmOperand {
  const [value] = new Uint16Array(Float64Array.of(float).buffer);
  return { kind: 'immediate', value, float: false };
}

/** Decodes the operands of one module's instructions. Equal operands share one object. */
export class OperandParser extends RegisterParser {
  readonly undefinedSymbols: UndefinedSymbols;
  private time = 0;
  private wrapped = false;
  private literal = false;
  private readonly plainOperands = new Map<string, AsmOperand>();
  readonly plain = new PlainStatements(this.registers, this.plainOperands);
  private readonly words = new Map<string, AsmOperand | null>();
  private readonly timeless = new Map<string, Decoded>();
  private namesSymbol = false;
  /** The first `count` are the statement's operands so far, of both halves of a pair. */
  private readonly scratch: AsmOperand[] = [];
  private count = 0;
  protected readonly lookup: Lookup = (name) => {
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

  private operation(opcode: string, mayPair: boolean): Decoded {
    this.opcode = opcode;
    const { scratch } = this;
    const start = this.count;
    let modifiers: AsmModifier[] | undefined;
    let afterComma = true;
    for (let code = this.peek(); code !== 0 && code !== 58; code = this.peek()) {
      let field = this.field(code, afterComma, this.count === start && !modifiers);
      if ('float' in field && field.float && takesBitsOfFloat(opcode))
        field = lowBitsOf(field.value);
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
      isTimeless: !this.namesSymbol,
      description: undefined,
    };
  }

  private field(code: number, afterComma: boolean, first: boolean): AsmOperand | AsmModifier {
    const { text, at } = this;
    // Past an image's data, this is a flag and no accumulation register.
    if (code === 97 && !first && takesAddressList(this.opcode) && skipName(text, at) === at + 3) {
      if (this.take('a16')) return { name: 'a16', value: undefined, argument: '' };
    }
    LOCAL_LABEL.lastIndex = at;
    if (code === 46 && first && LOCAL_LABEL.test(text) && !this.symbols.has(text.slice(at))) {
      const name = text.slice(at);
      this.at = text.length;
      this.namesSymbol = true;
      return { kind: 'symbol', name, text: name };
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

  private other(
    code: number,
    afterComma: boolean,
    first: boolean,
    depth: number,
  ): AsmOperand | AsmModifier {
    if (isDigit(code)) return this.immediate(false);
    if (code === 91) return this.list(!first && takesAddressList(this.opcode));
    if (code === 124) return this.enclosed('|', depth);
    if (code === 123 && namesHardwareRegister(this.opcode)) return this.braced();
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
    if (word.includes('.')) return false;
    if (!isKnownFlag(word)) return !afterComma && !this.isDefined(word);
    if (!afterComma && FLAG.test(word)) return true;
    const last = this.count > 0 ? this.scratch[this.count - 1] : undefined;
    const followsTuple = last?.kind === 'register' && last.count > 1;
    return reservesFlag(this.opcode, word, followsTuple) || !this.isDefined(word);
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
    const inner = this.register(code) ?? this.tupleInBrackets(code);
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
        ? (this.register(code) ??
          this.tupleInBrackets(code) ??
          (SPECIAL.test(word) ? this.inner(depth) : this.immediate(true)))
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
      if (name.startsWith('op_sel')) {
        const argument = this.text.slice(start, this.at);
        return { name, value, argument, values: this.valuesOf(argument.slice(1, -1)) };
      }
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
    if (name !== 'hwreg' && name !== 'sendmsg') return { name, value, argument };
    return { name, value, argument, values: this.valuesOf(argument) };
  }

  /** Reads `{id: 1, size: 4}`, which is another way to write `hwreg(1, 0, 4)`. */
  private braced(): AsmModifier {
    const fields = new Map(HARDWARE_REGISTER_DEFAULTS);
    this.at++;
    if (!this.take('}')) {
      do {
        const name = this.name();
        if (!fields.has(name)) throw new StatementError(`'${name}' is not id, offset or size`);
        this.expect(':');
        fields.set(name, Number(evaluateConstant(this, this.lookup)));
      } while (this.take(','));
      this.expect('}');
    }
    const values = [...fields.values()];
    return { name: 'hwreg', value: undefined, argument: values.join(', '), values };
  }

  /** A name such as `HW_REG_MODE` has a value here only if the source makes it a symbol. */
  private valuesOf(list: string): (number | undefined)[] {
    const cursor = new Cursor(list);
    const values: (number | undefined)[] = [];
    do {
      const value = evaluate(cursor, this.lookup);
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
