import { Finder } from '../source/finder.js';
import { BlockNode, type Span } from './block.js';
import { findOpcode } from './decoder.js';
import type { FunctionNode } from './function.js';
import { InstructionNode, type Braces } from './instruction.js';
import type { ModuleNode } from './module.js';
import { NOT_A_REGISTER } from './operand.js';
import { startOfNextLine } from './printer.js';
import {
  findOutside,
  lineEndOf,
  matchEnd,
  numberAt,
  skipBlanks,
  SyntaxFault,
  trimEnd,
} from './scan.js';
import type { MirSuccessor } from './types.js';

const LABEL = /bb\.(\d+)(?:\.[-\w$.]*)?[ \t]*(?:\((?:[^"\n;]|"[^"\n]*")*\)[ \t]*)?:/y;
/** llc prints an IR name without quotes, whatever it holds. A colon and then a comment is no name. */
const LABEL_WITH_ANY_NAME = /bb\.(\d+)\.(?![^\n:]*:[^\n;]*;)[^\n]*:(?=[ \t\r]*(?:\n|$))/y;
const SUCCESSOR = /%bb\.(\d+)(?:\.[-\w$.]*)?(?:[ \t]*\([ \t]*(0x[\da-fA-F]+|\d+)[ \t]*\))?[ \t]*/y;
const OTHER_THAN_REGISTER = new RegExp(`%${NOT_A_REGISTER}`, 'y');

/**
 * Reads the bodies of a module's functions, in order. Of an instruction it finds only the extent
 * and the opcode; the rare characters that call for more are found by native searches.
 */
export class BodyReader {
  private readonly text: string;
  private readonly semicolons: Finder;
  private readonly openBraces: Finder;
  private readonly percents: Finder;
  private readonly blockReferences: Finder;
  /** The offset of the next `;`, `{` or `%`. Most instructions have none. */
  private nextSign = -1;
  private block: BlockNode | undefined = undefined;
  private bundle: Braces | undefined = undefined;
  private namingBlocks: InstructionNode[] = [];

  constructor(private readonly module: ModuleNode) {
    this.text = module.source.text;
    this.semicolons = new Finder(this.text, ';');
    this.openBraces = new Finder(this.text, '{');
    this.percents = new Finder(this.text, '%');
    this.blockReferences = new Finder(this.text, '%bb.');
  }

  read(func: FunctionNode, body: Span): void {
    const { text } = this;
    this.block = undefined;
    this.namingBlocks = [];
    for (let line = lineEndOf(text, body.start) + 1; line < body.end;) {
      const lineEnd = lineEndOf(text, line);
      let at = skipBlanks(text, line);
      while (at < lineEnd) at = this.readStatement(func, at, lineEnd);
      line = lineEnd + 1;
    }
    this.expectNoBundle();
    for (const block of func.blocks) this.resolveSuccessors(block);
    for (const instruction of this.namingBlocks) checkBlockReferences(func, instruction);
  }

  /** Returns the offset of the next statement on the line, or the line's end. */
  private readStatement(func: FunctionNode, start: number, lineEnd: number): number {
    const { text, block } = this;
    const first = text[start];
    if (first === ';' || first === '#') return lineEnd;
    if (first === 'b' && text.startsWith('bb.', start)) return this.readLabel(func, start);
    if (block === undefined)
      throw new SyntaxFault("expected a block's label, such as 'bb.0:'", start);
    block.tailSlot = Math.min(lineEnd + 1, text.length);
    if (first === 's' && text.startsWith('successors:', start)) {
      block.successorLines = this.readList(block, block.successorLines, start, lineEnd);
      return lineEnd;
    }
    if (first === 'l' && text.startsWith('liveins:', start)) {
      block.liveInLines = this.readList(block, block.liveInLines, start, lineEnd);
      return lineEnd;
    }
    return first === '}' ? this.closeBundle(start) : this.readInstruction(block, start, lineEnd);
  }

  private readLabel(func: FunctionNode, start: number): number {
    const { text } = this;
    this.expectNoBundle();
    const label = labelAt(text, start);
    if (label === null) throw new SyntaxFault("expected a block's label, such as 'bb.0:'", start);
    const number = Number(label[1]);
    if (func.blockNumbered(number)) throw new SyntaxFault(`'bb.${number}' is defined twice`, start);
    const end = start + label[0].length;
    const slot = startOfNextLine(text, end);
    const block = new BlockNode(func, number, { start, end }, slot, slot);
    func.addBlock(block, this.block);
    this.block = block;
    return skipBlanks(text, end);
  }

  /** Returns the lines with this one added. */
  private readList(
    block: BlockNode,
    lines: readonly Span[],
    start: number,
    lineEnd: number,
  ): Span[] {
    if (block.first !== undefined) {
      throw new SyntaxFault("this list must come before the block's instructions", start);
    }
    const end = Math.min(this.semicolons.from(start), lineEnd);
    const line = { start, end: trimEnd(this.text, start, end) };
    if (lines.length === 0) return [line];
    (lines as Span[]).push(line);
    return lines as Span[];
  }

  private readInstruction(block: BlockNode, start: number, lineEnd: number): number {
    const { text, module } = this;
    if (this.nextSign < start) this.nextSign = this.findSign(start);
    const hasSign = this.nextSign < lineEnd;
    const isPlain =
      !hasSign ||
      (this.semicolons.from(start) >= lineEnd && this.openBraces.from(start) >= lineEnd);
    const stop = isPlain ? lineEnd : findOutside(text, start, lineEnd, ';{');
    const end = trimEnd(text, start, stop);
    const opcode = findOpcode(text, start);
    if (opcode >= end) throw new SyntaxFault('expected an instruction', start);
    const opcodeId = module.decoder.opcodeAt(text, opcode);
    const instruction = new InstructionNode(module, block, start, end, opcode - start, opcodeId);
    const func = block.function;
    func.adopt(instruction, block);
    instruction.isBundled = this.bundle !== undefined;
    if (!hasSign) return lineEnd;
    if (this.blockReferences.from(start) < end) this.namingBlocks.push(instruction);
    func.namesVirtualRegisters ||= this.namesVirtualRegister(instruction);
    if (stop === lineEnd || text[stop] === ';') return lineEnd;
    if (this.bundle !== undefined) throw new SyntaxFault("bundles can't be nested", stop);
    this.bundle = instruction.braces = { open: stop, close: -1 };
    return skipBlanks(text, stop + 1);
  }

  private findSign(from: number): number {
    const { semicolons, openBraces, percents } = this;
    return Math.min(semicolons.from(from), openBraces.from(from), percents.from(from));
  }

  private namesVirtualRegister(instruction: InstructionNode): boolean {
    const { start, end } = instruction;
    for (let at = this.percents.from(start); at < end; at = this.percents.from(at + 1)) {
      if (matchEnd(OTHER_THAN_REGISTER, this.text, at) >= 0) continue;
      return instruction.operands.some((operand) => operand.kind === 'virtual');
    }
    return false;
  }

  private closeBundle(brace: number): number {
    if (this.bundle === undefined) throw new SyntaxFault("this '}' closes no bundle", brace);
    this.bundle.close = brace;
    this.bundle = undefined;
    return skipBlanks(this.text, brace + 1);
  }

  private expectNoBundle(): void {
    if (this.bundle) throw new SyntaxFault('this bundle is never closed', this.bundle.open);
  }

  private resolveSuccessors(block: BlockNode): void {
    if (block.successorLines.length === 0) return;
    const { text } = this;
    const func = block.function;
    const successors: MirSuccessor[] = [];
    for (let line = 0; line < block.successorLines.length; line++) {
      const { start, end } = block.successorLines[line];
      let at = skipBlanks(text, start + 'successors:'.length);
      for (let expectsBlock = at < end; expectsBlock;) {
        SUCCESSOR.lastIndex = at;
        const match = SUCCESSOR.exec(text);
        if (match === null) throw new SyntaxFault("expected a block, such as '%bb.1'", at);
        const successor = func.blockNumbered(Number(match[1]));
        if (successor === undefined) {
          throw new SyntaxFault(`block '%bb.${match[1]}' is not defined in '${func.name}'`, at);
        }
        successors.push({ block: successor, weight: match[2] ? Number(match[2]) : undefined });
        at += match[0].length;
        expectsBlock = at < end;
        if (expectsBlock && text[at] !== ',') throw new SyntaxFault("expected ','", at);
        at = skipBlanks(text, at + 1);
      }
    }
    // A copy has no spare capacity, which matters in so many small lists.
    block.statedSuccessors = successors.slice();
  }
}

function labelAt(text: string, start: number): RegExpExecArray | null {
  LABEL.lastIndex = start;
  const plain = LABEL.exec(text);
  if (plain !== null && text[LABEL.lastIndex] === '\n') return plain;
  LABEL_WITH_ANY_NAME.lastIndex = start;
  return LABEL_WITH_ANY_NAME.exec(text) ?? plain;
}

/** Decodes the instruction only if it seems to name an undefined block. */
function checkBlockReferences(func: FunctionNode, instruction: InstructionNode): void {
  const { text } = instruction;
  for (let at = text.indexOf('%bb.'); at >= 0; at = text.indexOf('%bb.', at + 1)) {
    if (func.blockNumbered(numberAt(text, at + '%bb.'.length)) !== undefined) continue;
    for (const operand of instruction.operands) {
      if (operand.kind === 'block') func.blockNamedBy(operand, instruction);
    }
    return;
  }
}
