import { Origin, type Place } from '../expand/origin.js';
import { CodeInstruction } from './instruction.js';
import type { Item, Program } from './program.js';

const [TAB, LINE_FEED] = [9, 10];

/** The rest of a line, lines with only a `;` comment, and the next line's indentation. */
const GAP = /(?:[ \t\r]*(?:;[^\n]*)?\n){0,100}[ \t]*/y;
const MNEMONIC = /[a-z]\w*(?= [\w.]|[ \t\r]*[\n;])/y;
/** Operands with no string, no comment but a `;` one, and no symbol that picks or counts registers. */
const OPERANDS =
  /[^\n;/"'#.[]*(?:(?:\[[\d:,]+\]|\.(?!next_free_|kernel\.))[^\n;/"'#.[]*){0,9}(?<=\S)(?=[ \t\r]*[\n;])/y;
const LABEL = /\.L\w+:(?=[ \t\r]*[\n;])/y;
const NUMBER_SYMBOL = /\.set ([a-zA-Z_][\w.]*), (0|[1-9]\d{0,8})(?=\r?\n)/y;

export interface PlainSink {
  time: number;
  /** Those of the current section. */
  readonly items: Item[];
  noteInstructions(): void;
  label(name: string, place: Place): void;
}

/**
 * The short way through the main file, for the lines that compilers write most: an instruction, a
 * local label, or a symbol set to a number, each alone. Any other line is left to the expander.
 */
export class PlainLines {
  /** The opcode ids of words that are known to name no macro. */
  private readonly mnemonics = new Map<string, number>();

  constructor(
    private readonly program: Program,
    private readonly sink: PlainSink,
  ) {}

  forgetMnemonics(): void {
    this.mnemonics.clear();
  }

  /** Reads on from an offset, and returns that of the first statement that it can't take. */
  read(from: number, isMacro: (word: string) => boolean): number {
    for (let at = from; ;) {
      const { time } = this.sink;
      const start = this.instructions(at, isMacro);
      if (this.sink.time > time) this.sink.noteInstructions();
      at = this.label(start) ?? this.numberSymbol(start, isMacro) ?? start;
      if (at === start) return start;
    }
  }

  private instructions(from: number, isMacro: (word: string) => boolean): number {
    const { program, mnemonics, sink } = this;
    const { items } = sink;
    const { text } = program.source;
    const last = text.length - 2;
    for (let at = from; ;) {
      let start = (MNEMONIC.lastIndex = at + 2);
      const isNext =
        at <= last && text.charCodeAt(at) === LINE_FEED && text.charCodeAt(at + 1) === TAB;
      if (!isNext || !MNEMONIC.test(text)) {
        GAP.lastIndex = at;
        GAP.test(text);
        start = MNEMONIC.lastIndex = GAP.lastIndex;
        if (!MNEMONIC.test(text)) return start;
      }
      const mnemonic = text.slice(start, (OPERANDS.lastIndex = MNEMONIC.lastIndex));
      const opcodeId = OPERANDS.test(text)
        ? (mnemonics.get(mnemonic) ?? this.learn(mnemonic, isMacro))
        : undefined;
      if (opcodeId === undefined) return start;
      at = OPERANDS.lastIndex;
      items.push(new CodeInstruction(program, opcodeId, sink.time++, start, at));
    }
  }

  private learn(word: string, isMacro: (word: string) => boolean): number | undefined {
    if (isMacro(word)) return undefined;
    const opcodeId = this.program.opcodeId(word.toLowerCase());
    this.mnemonics.set(word, opcodeId);
    return opcodeId;
  }

  private label(start: number): number | undefined {
    const { source, labels } = this.program;
    LABEL.lastIndex = start;
    if (!LABEL.test(source.text)) return undefined;
    const end = LABEL.lastIndex;
    const name = source.text.slice(start, end - 1);
    // The expander knows where to put the blame.
    if (labels.has(name)) return undefined;
    const origin = new Origin(source, start, end);
    origin.labels = 1;
    origin.irregular = true;
    this.sink.label(name, { origin, frame: undefined });
    return end;
  }

  private numberSymbol(start: number, isMacro: (word: string) => boolean): number | undefined {
    const { source, symbols } = this.program;
    NUMBER_SYMBOL.lastIndex = start;
    const match = NUMBER_SYMBOL.exec(source.text);
    if (match === null || isMacro('.set')) return undefined;
    symbols.assign(match[1], BigInt(match[2]), this.sink.time);
    return NUMBER_SYMBOL.lastIndex;
  }
}
