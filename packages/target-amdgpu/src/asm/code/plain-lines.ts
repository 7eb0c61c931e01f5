import { CodeInstruction } from './instruction.js';
import type { Item, Program } from './program.js';

const [TAB, LINE_FEED] = [9, 10];

/** The rest of a line, lines with only a `;` comment, and the next line's indentation. */
const GAP = /(?:[ \t\r]*(?:;[^\n]*)?\n){0,100}[ \t]*/y;
const MNEMONIC = /[a-z]\w*(?= \w|[ \t\r]*[\n;])/y;
/** Operands with no string, no comment but a `;` one, and no symbol that counts registers. */
const OPERANDS = /[^\n;/"'#.]*(?:\.(?!next_free_)[^\n;/"'#.]*){0,9}(?<=\S)(?=[ \t\r]*[\n;])/y;

/**
 * The short way through the main file, for the lines that compilers write: one instruction each,
 * with no label ahead of it. It makes one object for each, and leaves any other line to the expander.
 */
export class PlainLines {
  /** The opcode ids of words that are known to name no macro. */
  private readonly mnemonics = new Map<string, number>();

  constructor(private readonly program: Program) {}

  forgetMnemonics(): void {
    this.mnemonics.clear();
  }

  /** Adds the instructions from offset `from` on to `items`, and returns where the last ends. */
  read(from: number, time: number, items: Item[], isMacro: (word: string) => boolean): number {
    const { program, mnemonics } = this;
    const { text } = program.source;
    for (let at = from, now = time; ; ) {
      let start = (MNEMONIC.lastIndex = at + 2);
      const isNext = text.charCodeAt(at) === LINE_FEED && text.charCodeAt(at + 1) === TAB;
      if (!isNext || !MNEMONIC.test(text)) {
        GAP.lastIndex = at;
        GAP.test(text);
        start = MNEMONIC.lastIndex = GAP.lastIndex;
        if (!MNEMONIC.test(text)) return start;
      }
      const mnemonic = text.slice(start, (OPERANDS.lastIndex = MNEMONIC.lastIndex));
      if (!OPERANDS.test(text)) return start;
      let opcodeId = mnemonics.get(mnemonic);
      if (opcodeId === undefined) {
        if (isMacro(mnemonic)) return start;
        mnemonics.set(mnemonic, (opcodeId = program.opcodeId(mnemonic.toLowerCase())));
      }
      at = OPERANDS.lastIndex;
      items.push(new CodeInstruction(program, opcodeId, now++, start, at));
    }
  }
}
