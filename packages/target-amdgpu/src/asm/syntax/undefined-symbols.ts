import { mayBeLinked } from '../../isa/spellings.js';
import { Cursor } from './cursor.js';
import { evaluate, noValue, type Lookup } from './expression.js';
import { FLAG, KEYWORD } from './flags.js';
import type { Symbols } from './symbols.js';

const NUMERIC_KEY =
  /^(?:offset[01]?|dmask|(?:row|wave|wait)_\w+|bank_mask|cbsz|abid|blgp|mul|div)$/;

/** Refuses a symbol without a value where the linker could not supply one. */
export class UndefinedSymbols {
  constructor(
    private readonly symbols: Symbols,
    private readonly isLabel: (name: string) => boolean,
  ) {}

  /** The first name in the expression that is neither a label nor set, nor left to the linker. */
  firstIn(expression: string, time: number): string | undefined {
    let missing: string | undefined;
    const note: Lookup = (name) => {
      const isPlace = this.isLabel(name) || /^(?:\.$|\d)|@/.test(name) || KEYWORD.test(name);
      if (!isPlace && this.symbols.valueAt(name, time) === undefined) missing ??= name;
      return undefined;
    };
    evaluate(new Cursor(expression), (name) => this.symbols.valueAt(name, time, note));
    return missing;
  }

  checkOperand(opcode: string, text: string, isFirst: boolean, time: number): void {
    // A flag with no operand ahead of it, as in `buffer_inv sc1`, reads as a symbol.
    if (isFirst && FLAG.test(text)) return;
    if (!mayBeLinked(opcode, isFirst)) this.requireDefined(text, time);
  }

  checkModifier(name: string, text: string, time: number): void {
    if (NUMERIC_KEY.test(name)) this.requireDefined(text, time);
  }

  private requireDefined(expression: string, time: number): void {
    const missing = this.firstIn(expression, time);
    if (missing !== undefined) throw noValue(missing);
  }
}
