import { parseMemoryOperand } from './memory-operand.js';
import { parseOperand } from './operand.js';
import { findOutside, matchEnd, skipBlanks, SyntaxFault, trimEnd } from './scan.js';
import type { MirMemoryOperand, MirOperand } from './types.js';

/** The results, their `=` and the flags: all that stands before an opcode. */
const HEAD =
  /(?:(?:[a-z-]+[ \t]+)*[$%_][^=\n;]*=[ \t]*)?(?:[a-z][a-z-]*[ \t]+)*(?=[A-Z]|[a-z]\w*[A-Z])/y;
const ATTACHMENT =
  /(?:debug-location|debug-instr-number|p(?:re|ost)-instr-symbol|heap-alloc-marker|pcsections|mmra|cfi-type|deactivation-symbol)[ \t]+\S/y;
const WORD = /\w*/y;
const NONE: readonly never[] = [];

/** The offset of the opcode of the instruction at `start`. */
export function findOpcode(text: string, start: number): number {
  const first = text.charCodeAt(start);
  if (first >= 65 && first <= 90) return start;
  const opcode = matchEnd(HEAD, text, start);
  if (opcode < 0) throw new SyntaxFault('expected an instruction', start);
  return opcode;
}

/** An instruction's text, and what has been decoded of it. */
export interface Decodable {
  readonly text: string;
  readonly opcode: string;
  /** Offsets into `text`. */
  readonly opcodeOffset: number;
  /** Of the attachments and memory operands; set with the operands. */
  tailOffset: number;
}

/** Decodes a module's instructions, each distinct opcode, operand and memory operand once. */
export class Decoder {
  readonly operands: MirOperand[] = [];
  readonly opcodes: string[] = [];
  private readonly opcodeIds = new Map<string, number>();
  private readonly results = new Map<string, MirOperand>();
  private readonly sources = new Map<string, MirOperand>();
  private readonly memory = new Map<string, readonly MirMemoryOperand[]>();

  opcodeAt(text: string, start: number): number {
    const opcode = text.slice(start, matchEnd(WORD, text, start));
    let id = this.opcodeIds.get(opcode);
    if (id === undefined) this.opcodeIds.set(opcode, (id = this.opcodes.push(opcode) - 1));
    return id;
  }

  operandsOf(instruction: Decodable): MirOperand[] {
    const { text } = instruction;
    const operands = this.resultsOf(instruction);
    let at = skipBlanks(text, instruction.opcodeOffset + instruction.opcode.length);
    let expectsOperand = false;
    while (at < text.length || expectsOperand) {
      // Most operands have been seen before, and then the next comma surely ends them.
      let end = text.indexOf(',', at);
      if (end < 0) end = text.length;
      let operand = this.sources.get(text.slice(at, end));
      if (operand === undefined) {
        if (matchEnd(ATTACHMENT, text, at) >= 0) break;
        end = findOutside(text, at, text.length, ',:');
        if (end === at && !expectsOperand && text[at] === ':') break;
        operand = this.intern(this.sources, text, at, end);
      }
      operands.push(operand);
      expectsOperand = end < text.length && text.charCodeAt(end) === 44;
      at = expectsOperand ? skipBlanks(text, end + 1) : end;
      if (!expectsOperand) break;
    }
    instruction.tailOffset = at;
    return operands;
  }

  resultsOf({ text, opcodeOffset }: Decodable): MirOperand[] {
    const results: MirOperand[] = [];
    const equals = opcodeOffset === 0 ? -1 : text.indexOf('=');
    for (let at = 0; at <= equals && equals < opcodeOffset;) {
      const comma = text.indexOf(',', at);
      const end = comma < 0 || comma > equals ? equals : comma;
      results.push(this.intern(this.results, text, at, end));
      at = skipBlanks(text, end + 1);
    }
    return results;
  }

  flagsOf({ text, opcodeOffset }: Decodable): readonly string[] {
    const words = text.slice(text.lastIndexOf('=', opcodeOffset) + 1, opcodeOffset).trim();
    return words === '' ? NONE : words.split(/\s+/);
  }

  attachmentsOf({ text, tailOffset }: Decodable): readonly string[] {
    const attachments: string[] = [];
    for (let at = tailOffset; at < text.length && text[at] !== ':';) {
      if (matchEnd(ATTACHMENT, text, at) < 0) {
        throw new SyntaxFault("expected an attachment such as 'debug-location'", at);
      }
      const end = findOutside(text, at, text.length, ',:');
      attachments.push(text.slice(at, end).trimEnd());
      at = text[end] === ',' ? skipBlanks(text, end + 1) : end;
    }
    return attachments;
  }

  memoryOperandsOf({ text, tailOffset }: Decodable): readonly MirMemoryOperand[] {
    const start = findOutside(text, tailOffset, text.length, ':');
    if (start === text.length) return NONE;
    const key = text.slice(start);
    const known = this.memory.get(key);
    if (known !== undefined) return known;
    const operands: MirMemoryOperand[] = [];
    for (let end = start + 1; end < text.length;) {
      const at = skipBlanks(text, end + 1);
      end = findOutside(text, at, text.length, ',');
      operands.push(parseMemoryOperand(text.slice(at, end).trimEnd(), at));
    }
    this.memory.set(key, operands);
    return operands;
  }

  private intern(
    table: Map<string, MirOperand>,
    text: string,
    start: number,
    end: number,
  ): MirOperand {
    const spelling = text.slice(start, trimEnd(text, start, end));
    let operand = table.get(spelling);
    if (operand === undefined) {
      operand = parseOperand(this.operands.length, spelling, table === this.results, start);
      this.operands.push(operand);
      table.set(spelling, operand);
    }
    return operand;
  }
}
