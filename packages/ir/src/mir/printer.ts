// A new line has a slot: the offset of the source at which it goes. Slots never fall along a
// function, so one walk in layout order gives the splices in order.
import type { SourceFile } from '../source/source-file.js';
import type { Splice } from '../source/splice.js';
import type { BlockNode, Span } from './block.js';
import type { FunctionNode } from './function.js';
import type { InstructionNode } from './instruction.js';
import { isBlank, lineEndOf, skipBlanks } from './scan.js';
import type { MirSuccessor } from './types.js';

export function slotBefore(text: string, instruction: InstructionNode): number {
  return instruction.slot >= 0 ? instruction.slot : startOfLine(text, instruction.start);
}

export function slotAfter(text: string, { slot, braces, end }: InstructionNode): number {
  return slot >= 0 ? slot : startOfNextLine(text, braces === undefined ? end : braces.open + 1);
}

/** The offset itself, if something stands before it on its line. */
function startOfLine(text: string, offset: number): number {
  let start = offset;
  while (isBlank(text.charCodeAt(start - 1))) start--;
  return text[start - 1] === '\n' ? start : offset;
}

/** The start of whatever follows on the line, if that is more than a comment. */
export function startOfNextLine(text: string, offset: number): number {
  const next = skipBlanks(text, offset);
  if (next < text.length && text[next] !== '\n' && text[next] !== ';') return next;
  return Math.min(lineEndOf(text, next) + 1, text.length);
}

export function splicesOf(source: SourceFile, functions: readonly FunctionNode[]): Splice[] {
  const printer = new Printer(source);
  for (const func of functions) if (func.revision > 0) printer.addFunction(func);
  return printer.splices;
}

class Printer {
  readonly splices: Splice[] = [];

  constructor(private readonly source: SourceFile) {}

  addFunction(func: FunctionNode): void {
    for (const block of func.blocks) this.addBlock(block);
    for (const { start, end, braces } of func.removed) {
      this.remove({ start, end: braces === undefined ? end : braces.open + 1 });
      if (braces !== undefined) this.remove({ start: braces.close, end: braces.close + 1 });
    }
  }

  private addBlock(block: BlockNode): void {
    if (!isEdited(block)) return;
    const labelIndent = this.indentAt(block.header.start);
    let indent = `${labelIndent}  `;
    if (block.isNew)
      this.insert(block.headSlot, `${this.source.newline}${labelIndent}${block.name}:`);
    if (block.hasEditedSuccessors) {
      const successors = (block.statedSuccessors ?? []).map(spellSuccessor);
      this.setList(block, block.successorLines, indent, `successors: ${successors.join(', ')}`);
    }
    if (block.editedLiveIns !== undefined) {
      this.setList(block, block.liveInLines, indent, `liveins: ${spellLiveIns(block).join(', ')}`);
    }
    const { first } = block;
    if (first !== undefined && first.start !== block.header.start)
      indent = this.indentAt(first.start);
    if (indent.length < labelIndent.length) indent = labelIndent;
    for (let at = first; at !== undefined; at = at.next) {
      const { edited, slot, start, end } = at;
      if (edited === undefined) continue;
      if (slot < 0) this.splices.push({ start, end, text: edited });
      else this.insert(slot, (at.isBundled ? `${indent}  ` : indent) + edited);
    }
  }

  private setList(block: BlockNode, lines: readonly Span[], indent: string, text: string): void {
    if (lines.length === 0) this.insert(block.headSlot, indent + text.trimEnd());
    else this.splices.push({ ...lines[0], text: text.trimEnd() });
    for (const line of lines.slice(1)) this.remove(line);
  }

  private insert(slot: number, line: string): void {
    const { text, newline } = this.source;
    const startsLine = text[slot - 1] === '\n';
    const rest = startsLine || slot === text.length ? '' : newline + this.indentAt(slot);
    const added = startsLine ? line + newline : newline + line + rest;
    this.splices.push({ start: slot, end: slot, text: added });
  }

  private remove(span: Span): void {
    const { text } = this.source;
    const start = startOfLine(text, span.start);
    const end = startOfNextLine(text, span.end);
    const ownsLine = text[start - 1] === '\n' && (text[end - 1] === '\n' || end === text.length);
    this.splices.push(ownsLine ? { start, end, text: '' } : { ...span, text: '' });
  }

  /** The indentation of the line that holds `offset`. */
  private indentAt(offset: number): string {
    const { text } = this.source;
    const start = text.lastIndexOf('\n', offset - 1) + 1;
    return text.slice(start, skipBlanks(text, start));
  }
}

function isEdited(block: BlockNode): boolean {
  if (block.isNew || block.hasEditedSuccessors || block.editedLiveIns !== undefined) return true;
  for (let at = block.first; at !== undefined; at = at.next)
    if (at.edited !== undefined) return true;
  return false;
}

function spellSuccessor({ block, weight }: MirSuccessor): string {
  if (weight === undefined) return block.ref;
  return `${block.ref}(0x${Math.round(weight).toString(16).padStart(8, '0')})`;
}

/** A register that stays keeps its lane mask. */
function spellLiveIns(block: BlockNode): string[] {
  const text = block.liveInLines.map((line) => block.textOf(line)).join();
  const written = new Map([...text.matchAll(/\$(\w+)[\w:]*/g)].map(([all, name]) => [name, all]));
  return block.liveIns.map((name) => written.get(name) ?? `$${name}`);
}
