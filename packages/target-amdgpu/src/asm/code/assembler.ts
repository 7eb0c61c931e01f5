import { GpucError, type ReadOptions, type SourceFile } from '@gpuc/ir';
import type { StatementSink } from '../expand/expander.js';
import { placed, type Frame, type Origin, type Place } from '../expand/origin.js';
import { Cursor, isDigit, StatementError } from '../syntax/cursor.js';
import { evaluate, evaluateConstant, type Lookup } from '../syntax/expression.js';
import {
  isAlignDirective,
  isCodeEnd,
  isDataDirective,
  isNopFill,
  readAlignment,
  readBytes,
} from './data.js';
import { declare, descriptorReader, metadataReader, type BlockReader } from './declarations.js';
import { CodeInstruction } from './instruction.js';
import { PlainLines, type PlainSink } from './plain-lines.js';
import { isPredefined, predefinedValue, REGISTER_COUNTS } from './predefined.js';
import { Program, type Data, type Item, type Label, type Padding } from './program.js';

const KERNEL_HEADER_SIZE = 256;
const SHORTEST_WITH_COUNT = 's_nop .amdgcn.next_free_sgpr'.length - 1;
const DESCRIPTOR_SIZE = 64;
const SHORT_SECTIONS = /^\.(?:text|data|rodata|bss|hsatext|hsa(?:ro)?data_\w+)$/;

/** Builds a program from expanded statements. */
export class Assembler implements StatementSink, PlainSink {
  readonly program: Program;
  time = 0;
  section = 0;
  inBlock = false;
  items: Item[] = [];
  private previousSection = 0;
  private readonly pushedSections: number[] = [];
  private readonly sectionIds = new Map<string, number>();
  private block: (BlockReader & { readonly place: Place }) | undefined = undefined;
  private afterSize = false;
  private readonly plainLines: PlainLines;
  /** For each symbol that counts registers: its value, and how many items of each section that covers. */
  private readonly counts = new Map<string, { value: number; seen: number[] }>();

  readonly lookup: Lookup = (name) =>
    REGISTER_COUNTS.has(name) ? this.registerCount(name) : this.valueOf(name);
  private readonly valueOf: Lookup = (name) => this.program.symbols.valueAt(name, this.time);

  constructor(
    source: SourceFile,
    private readonly options: ReadOptions,
  ) {
    const predefined: Lookup = (name) => predefinedValue(this.program, name);
    this.program = new Program(source, options.target ?? {}, predefined);
    this.plainLines = new PlainLines(this.program, this);
    this.switchTo('.text', true);
    for (const [name, text] of Object.entries(options.symbols ?? {}))
      this.defineOutside(name, text);
  }

  /** Ends the reading; `program.close()` is still to be called. */
  finish(): Program {
    if (this.block !== undefined) {
      const message = `this has no matching '${this.block.closer}'`;
      throw placed(new StatementError(message), this.block.place);
    }
    return this.program;
  }

  isDefined(name: string): boolean {
    const { symbols, labels, stated } = this.program;
    const triple = stated.triple ?? this.options.target?.triple;
    return symbols.has(name) || labels.has(name) || isPredefined(name, triple);
  }

  instruction(opcode: string, text: string, origin: Origin, frame: Frame | undefined): void {
    if (text.length > SHORTEST_WITH_COUNT && text.includes('.next_free_')) this.recordCounts();
    const instruction = CodeInstruction.from(
      this.program,
      opcode,
      text,
      origin,
      frame,
      this.time++,
    );
    this.items.push(instruction);
    this.program.unusual.push(instruction);
    this.noteInstructions();
  }

  takePlainLines(start: number, isMacro: (word: string) => boolean): number {
    if (this.block === undefined) return this.plainLines.read(start, isMacro);
    return this.block.takePlainLines(this.program.source.text, start);
  }

  noteInstructions(): void {
    this.afterSize = false;
    this.program.sections[this.section].isCode = true;
  }

  macrosChanged(): void {
    this.plainLines.forgetMnemonics();
  }

  label(name: string, { origin, frame }: Place): void {
    const { labels, numberedLabels } = this.program;
    const { afterSize } = this;
    const time = this.time++;
    const label: Label = { kind: 'label', name, origin, frame, afterSize, time, index: -1 };
    this.items.push(label);
    if (isDigit(name.charCodeAt(0)) && /^\d+$/.test(name)) {
      if (numberedLabels.get(name)?.push(label) === undefined) numberedLabels.set(name, [label]);
    } else if (labels.has(name)) {
      throw new StatementError(`the label '${name}' is already defined`);
    } else {
      labels.set(name, label);
    }
  }

  assign(name: string, cursor: Cursor): void {
    if (name === '.') throw new StatementError("gpuc can't follow an assignment to '.'");
    const text = cursor.rest();
    const value = evaluate(cursor, this.lookup);
    cursor.expectEnd();
    if (REGISTER_COUNTS.has(name)) {
      const seen = this.program.sections.map(({ items }) => items.length);
      this.counts.set(name, { value: Number(value ?? 0), seen });
    } else {
      this.program.symbols.assign(name, value ?? text, this.time);
    }
  }

  enter(frame: Frame): void {
    this.program.frames.push(frame);
  }

  blockLine(text: string): void {
    if (this.block === undefined) return;
    if (text.startsWith('.end_') && text.toLowerCase().startsWith(this.block.closer)) {
      this.block = undefined;
      this.inBlock = false;
    } else {
      this.block.read(text);
    }
  }

  directive(name: string, cursor: Cursor, place: Place): boolean {
    switch (name) {
      case '.set':
      case '.equ':
      case '.equiv': {
        const symbol = cursor.name();
        cursor.expect(',');
        this.assign(symbol, cursor);
        return false;
      }
      case '.size':
        this.program.declare(cursor.name()).sized = true;
        this.afterSize = true;
        return false;
      case '.amdhsa_kernel':
        this.openDescriptor(cursor.name(), name, DESCRIPTOR_SIZE, place);
        return false;
      case '.amd_kernel_code_t': {
        const label = this.items.findLast((item) => item.kind === 'label');
        this.openDescriptor(label?.name ?? '', name, KERNEL_HEADER_SIZE, place);
        return false;
      }
      case '.error':
      case '.err':
      case '.abort': {
        const reason = cursor.peek() === 34 ? `: ${cursor.string()}` : '';
        throw new StatementError(`the file stops itself with '${name}'${reason}`, 'input');
      }
      default:
        return this.otherDirective(name, cursor, place);
    }
  }

  private otherDirective(name: string, cursor: Cursor, place: Place): boolean {
    const { program } = this;
    const inCode = program.sections[this.section].isCode;
    if (isDataDirective(name)) {
      if (inCode) this.data(name, cursor, place);
      return inCode;
    }
    if (isAlignDirective(name)) {
      if (inCode) this.pad(readAlignment(name, cursor, this.lookup));
      return inCode;
    }
    if (this.changeSection(name, cursor) || declare(program, name, cursor, this.lookup))
      return false;
    const reader = metadataReader(program, name);
    if (reader === undefined) {
      const written = /\.[\w.$]*(?=\s*$)/.exec(cursor.text.slice(0, cursor.at))?.[0] ?? name;
      throw new StatementError(`'${written}' is neither a directive nor a macro defined so far`);
    }
    this.openBlock(reader, place);
    return false;
  }

  private data(directive: string, cursor: Cursor, { origin, frame }: Place): void {
    const text = `${directive} ${cursor.rest()}`;
    const bytes = readBytes(directive, cursor, this.lookup);
    if (isNopFill(directive, bytes)) return this.pad({ size: bytes.size, alignment: 1 });
    if (bytes.size === 0) return;
    const { size, pattern } = bytes;
    const time = this.time++;
    const data: Data = { kind: 'data', text, size, pattern, origin, frame, time, index: -1 };
    this.items.push(data);
    this.program.hasData ||= !isCodeEnd(data);
  }

  private pad({ size, alignment }: Pick<Padding, 'size' | 'alignment'>): void {
    this.items.push({ kind: 'padding', size, alignment, time: this.time++, index: -1 });
  }

  private openDescriptor(kernel: string, directive: string, size: number, place: Place): void {
    const closer = `.end_${directive.slice(1)}`;
    this.openBlock(descriptorReader(this.program, kernel, closer, this.valueOf), place);
    this.pad({ size, alignment: 1 });
  }

  private openBlock(reader: BlockReader, place: Place): void {
    this.block = { ...reader, place };
    this.inBlock = true;
  }

  private changeSection(directive: string, cursor: Cursor): boolean {
    if (directive === '.section' || directive === '.pushsection') {
      if (directive === '.pushsection') this.pushedSections.push(this.section);
      const [name, flags = ''] = cursor.rest().replace(/["\s]/g, '').split(',');
      this.switchTo(name, /^\.(hsa)?text\b/.test(name) || /^\w*x|#execinstr/.test(flags));
    } else if (SHORT_SECTIONS.test(directive)) {
      this.switchTo(directive, directive.endsWith('text'));
    } else if (directive === '.previous') {
      this.select(this.previousSection);
    } else if (directive === '.popsection') {
      this.select(this.pushedSections.pop() ?? this.section);
    } else {
      return false;
    }
    return true;
  }

  private switchTo(name: string, isCode: boolean): void {
    const id = this.sectionIds.get(name) ?? this.program.sections.push({ isCode, items: [] }) - 1;
    this.sectionIds.set(name, id);
    this.select(id);
  }

  private select(id: number): void {
    this.previousSection = this.section;
    this.section = id;
    this.items = this.program.sections[id].items;
  }

  /** Operands are decoded later, so an instruction that uses a count needs its value kept. */
  private recordCounts(): void {
    for (const name of REGISTER_COUNTS.keys()) {
      this.program.symbols.assign(name, this.registerCount(name), this.time);
    }
  }

  private registerCount(name: string): bigint {
    const count = this.counts.get(name) ?? { value: 0, seen: [] };
    this.counts.set(name, count);
    const unseen = this.program.sections.flatMap(({ items }, id) => items.slice(count.seen[id]));
    count.seen = this.program.sections.map(({ items }) => items.length);
    for (const item of unseen) {
      if (item.kind !== 'instruction') continue;
      // Not through the instruction, which would keep operands that labels may yet change.
      const { operands, dual } = this.program.parser.decode(item.opcode, item.text, item.time);
      for (const operand of [...operands, ...(dual?.operands ?? [])]) {
        if (operand.kind !== 'register' || operand.file !== REGISTER_COUNTS.get(name)) continue;
        count.value = Math.max(count.value, operand.first + operand.count);
      }
    }
    return BigInt(count.value);
  }

  private defineOutside(name: string, text: string): void {
    try {
      const cursor = new Cursor(text);
      this.program.symbols.assign(name, evaluateConstant(cursor, this.lookup), 0);
      cursor.expectEnd();
    } catch (error) {
      if (!(error instanceof StatementError)) throw error;
      throw new GpucError('usage', `--defsym ${name}=${text}: the value must be an integer`);
    }
  }
}
