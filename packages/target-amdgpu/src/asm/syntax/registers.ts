import { fileRange } from '../../isa/registers.js';
import type { AsmOperand, AsmRegister, AsmRegisterFile, AsmSpecial } from '../types.js';
import { Cursor, isDigit, isNamePart, skipName, skipSpaces, StatementError } from './cursor.js';
import { evaluateConstant, type Lookup } from './expression.js';

export const SPECIAL =
  /^(?:(?:vcc|exec|flat_scratch|xnack_mask|tba|tma)(?:_lo|_hi)?|m0|null|(?:src_)?(?:scc|vccz|execz|lds_direct|(?:shared|private)_(?:base|limit)|pops_exiting_wave_id|flat_scratch_base_(?:lo|hi)))$/;
const FILES: readonly AsmRegisterFile[] = ['v', 's', 'a', 'ttmp'];

/** `file` is 0 for `v`, 1 for `s` and 2 for `a`. The numbers must be below 2048. */
export function registerKey(file: number, first: number, last: number, half: number): number {
  return (first << 15) | (last << 4) | (half << 2) | file;
}

/** Reads registers and lists of them. Equal registers share one object. */
export abstract class RegisterParser extends Cursor {
  /** Whether a register that no chip has becomes a named one, for validation to report. */
  keepsBadRegisters = (): boolean => false;
  protected opcode = '';
  /** By `registerKey`. */
  protected readonly registers = new Map<number, AsmRegister>();
  protected abstract readonly lookup: Lookup;

  /** Reads a numbered register, if one stands next. */
  protected register(code: number): AsmRegister | AsmSpecial | undefined {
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
    const key = fits ? registerKey(file, first, last, half) : -1;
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

  /** Reads `[v4]` or `[s0, s1]`, if one stands next. Brackets may also hold an expression. */
  protected tupleInBrackets(code: number): AsmOperand | undefined {
    if (code !== 91) return undefined;
    const start = this.at++;
    const next = this.peek();
    const word = this.text.slice(this.at, skipName(this.text, this.at));
    const isTuple = SPECIAL.test(word) || this.register(next) !== undefined;
    this.at = start;
    return isTuple ? this.list(false) : undefined;
  }

  /** An image's address stays a list even if its VGPRs are adjacent, since it is encoded as one. */
  protected list(isAddress: boolean): AsmOperand {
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
    if (!run || (file === 'v' && isAddress)) return { kind: 'list', registers };
    return this.sharedRegister(FILES.indexOf(file), first, first + registers.length - 1, 0);
  }
}
