import type { SourceFile } from '../../source/source-file.js';
import { applySplices, type Splice } from '../../source/splice.js';
import type { BlockNode } from '../model/block.js';
import { Details, type DebugUse } from '../model/details.js';
import type { FunctionNode } from '../model/function.js';
import type { InstructionNode } from '../model/instruction.js';
import { parseDebugRecord } from '../syntax/parse-directives.js';
import { sourceParser } from '../syntax/parser.js';
import type { LlvmValue } from '../types.js';
import { indentationAt, insertLines, removeSpan } from './lines.js';
import { Numbering } from './numbering.js';

/** Where LLVM starts the comment that lists a block's predecessors. */
const COMMENT_COLUMN = 50;

/**
 * Finds the changes to an edited function's source. No edit reorders what the source had, so new
 * lines need only be put after the last old thing before them.
 */
export class FunctionPrinter {
  private readonly source: SourceFile;
  private readonly numbering: Numbering;
  private readonly splices: Splice[] = [];
  private newLines: string[] = [];
  /** The end of the last thing so far that the source had. */
  private anchor: number;
  private indentation = '  ';

  constructor(private readonly func: FunctionNode) {
    this.source = func.module.source;
    this.numbering = new Numbering(func);
    this.anchor = func.bodyStart;
  }

  print(): Splice[] {
    const { func, source } = this;
    const first = func.blocks[0].instructions.find(({ end }) => end >= 0);
    if (first !== undefined) this.indentation = indentationAt(source.text, first.start) ?? '  ';
    this.printBlocks();
    this.reach(this.anchor);
    for (const erased of func.erasures) this.splices.push(removeSpan(source.text, erased));
    this.printDebugRecords();
    return this.splices;
  }

  /** The lines of a body that is not in the source. An unnamed entry needs no label. */
  printAdded(): string[] {
    this.printBlocks();
    return this.newLines.slice(typeof this.func.blocks[0].key === 'number' ? 2 : 1);
  }

  private printBlocks(): void {
    for (const block of this.func.blocks) {
      this.printLabel(block);
      for (let at = block.first; at !== undefined; at = at.next) this.printInstruction(at);
    }
  }

  /** Moves on to something that the source had, putting in the new lines that come before it. */
  private reach(end: number): void {
    if (this.newLines.length > 0) {
      this.splices.push(insertLines(this.func.module, this.anchor, this.newLines));
      this.newLines = [];
    }
    this.anchor = end;
  }

  private printLabel(block: BlockNode): void {
    const label = `${this.numbering.refOf(block).slice(1)}:`;
    const sources = block.predecessors.map((source) => this.numbering.refOf(source));
    if (block.isNew) {
      this.newLines.push('', withPredecessors(label, sources));
      return;
    }
    if (block.labelEnd < 0) return;
    this.reach(block.labelEnd);
    const { start, labelEnd } = block;
    const written = this.numbering.has(block) ? label : this.source.text.slice(start, labelEnd);
    const comment = /[ \t]*; preds = (%[^\r\n]*)/y;
    comment.lastIndex = labelEnd;
    const listed = comment.exec(this.source.text)?.[1];
    const current = listed === undefined ? undefined : this.updatePredecessors(block, listed);
    if (current !== undefined && (current.join(', ') !== listed || this.numbering.has(block))) {
      this.splices.push({
        start,
        end: comment.lastIndex,
        text: withPredecessors(written, current),
      });
    } else if (this.numbering.has(block)) this.splices.push({ start, end: labelEnd, text: label });
  }

  /** The comment's blocks that still lead here, in its order, then those that now do. */
  private updatePredecessors(block: BlockNode, listed: string): string[] {
    const byRef = new Map(block.predecessors.map((source) => [source.ref, source]));
    const kept = listed.split(', ').flatMap((ref) => byRef.get(ref) ?? []);
    const known = new Set(kept);
    const added = block.predecessors.filter((source) => !known.has(source));
    return [...kept, ...added].map((source) => this.numbering.refOf(source));
  }

  private printInstruction(instruction: InstructionNode): void {
    const { start, end } = instruction;
    const text = this.needsRespelling(instruction)
      ? this.respell(instruction)
      : instruction.ownText;
    if (end < 0) {
      this.newLines.push(`${this.indentation}${text}`);
      return;
    }
    this.reach(end);
    if (text !== undefined) {
      this.splices.push({ start, end, text: text.replace(/\r?\n/g, this.func.module.newline) });
    }
  }

  private needsRespelling(instruction: InstructionNode): boolean {
    const { numbering } = this;
    const { operands, labels } = instruction;
    if (instruction.isStale || operands.some(({ kind }) => kind === 'metadata')) return true;
    if (numbering.isIdentity) return false;
    const isRenumbered = (item: LlvmValue | BlockNode): boolean => numbering.has(item);
    return isRenumbered(instruction) || operands.some(isRenumbered) || labels.some(isRenumbered);
  }

  private respell(instruction: InstructionNode): string {
    const refOf = (item: LlvmValue | BlockNode): string => this.numbering.refOf(item);
    const details = instruction.decode();
    const { written } = instruction;
    const splices = instruction
      .operandSplices(details, refOf, refOf)
      .filter(({ start, end, text }) => text !== written.slice(start, end));
    const isFree = (use: DebugUse): boolean =>
      !splices.some(({ start, end }) => start <= use.start && use.end <= end);
    const debugSplices = details.debugUses.filter(isFree).map((use) => this.respellDebugUse(use));
    if (details.nameEnd > 0 && this.numbering.has(instruction)) {
      splices.push({ start: 0, end: details.nameEnd, text: refOf(instruction) });
    }
    return applySplices(written, splices.concat(debugSplices.flat()));
  }

  private printDebugRecords(): void {
    const { erasures, module } = this.func;
    const { debugRecords } = this.func.readBody();
    // Records that stood before a terminator would come after the one that replaces it.
    const orphaned = new Set(erasures.filter((erased) => erased.isTerminator).map(({ id }) => id));
    for (const record of debugRecords) {
      if (orphaned.has(record.before)) {
        this.splices.push(removeSpan(this.source.text, record));
        continue;
      }
      const parser = sourceParser(module.tables, record.start);
      const details = (parser.details = new Details());
      parseDebugRecord(parser);
      for (const use of details.debugUses) this.splices.push(...this.respellDebugUse(use));
    }
  }

  /** Debug information follows a value that was replaced, and lets go of one that is gone. */
  private respellDebugUse({ start, end, name }: DebugUse): Splice[] {
    const { scope, replacements } = this.func;
    const named = scope.value(name);
    const seen = new Set<LlvmValue>();
    let value: LlvmValue | undefined = named;
    while (value?.kind === 'instruction' && value.erased) {
      seen.add(value);
      const next = replacements.get(value);
      value = next !== undefined && seen.has(next) ? undefined : next;
    }
    if (named === undefined || (value === named && !this.numbering.has(named))) return [];
    return [{ start, end, text: value === undefined ? 'undef' : this.numbering.refOf(value) }];
  }
}

function withPredecessors(label: string, sources: readonly string[]): string {
  if (sources.length === 0) return label;
  return `${label.padEnd(COMMENT_COLUMN - 1)} ; preds = ${sources.join(', ')}`;
}
