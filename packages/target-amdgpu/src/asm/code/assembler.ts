import { GpucError, type ReadOptions, type SourceFile } from '@gpuc/ir';
import { DESCRIPTOR_BYTES, KERNEL_HEADER_BYTES } from '../../isa/descriptor.js';
import type { StatementSink } from '../expand/expander.js';
import { placed, type Frame, type Origin, type Place } from '../expand/origin.js';
import { REGISTER_COUNTS } from '../syntax/count-symbols.js';
import { Cursor, isDigit, StatementError } from '../syntax/cursor.js';
import { evaluate, evaluateConstant, type Lookup } from '../syntax/expression.js';
import { Contents, type FileReader } from './contents.js';
import { isDataDirective } from './data.js';
import { declare, descriptorReader, metadataReader, type BlockReader } from './declarations.js';
import { CodeInstruction } from './instruction.js';
import { PlainLines, type PlainSink } from './plain-lines.js';
import { isPredefined, predefinedValue } from './predefined.js';
import { Program, type Item, type Label, type Section } from './program.js';
import { namesRegisterCount, RegisterCounts } from './register-counts.js';
import { Sections } from './sections.js';

const SHORTEST_WITH_COUNT = 's_nop .kernel.sgpr_count'.length - 1;
/** `.`, `1b` and `1f`, whose meaning depends on where they stand; strings are passed over. */
const RELATIVE_NAME = /"[^"]*"|'.'|(?<![\w.$?])(\.|\d+[bf])(?![\w.$?])/g;
/** Starts the name of a label that an assignment made of `.`. No written label has a space. */
const UNNAMED = '.L ';

/** Builds a program from expanded statements. */
export class Assembler implements StatementSink, PlainSink {
  readonly program: Program;
  time = 0;
  section = 0;
  inBlock = false;
  items: Item[] = [];
  private readonly sections: Sections;
  private readonly contents: Contents;
  private readonly counts: RegisterCounts;
  /** Symbols that directives define outside the code. */
  private readonly objects = new Set<string>();
  private block: (BlockReader & { readonly place: Place }) | undefined = undefined;
  /** The sections that have a `.reloc`, each with the time of its last. */
  private readonly relocated = new Map<Section, number>();
  private afterSize = false;
  private unnamedLabels = 0;
  private readonly plainLines: PlainLines;

  readonly lookup: Lookup = (name) =>
    REGISTER_COUNTS.has(name) ? this.counts.get(name) : this.valueOf(name);
  private readonly valueOf: Lookup = (name) => this.program.symbols.valueAt(name, this.time);

  constructor(
    source: SourceFile,
    private readonly options: ReadOptions,
    readFile: FileReader,
  ) {
    const predefined: Lookup = (name) => predefinedValue(this.program, name);
    this.program = new Program(source, options.target ?? {}, predefined);
    this.plainLines = new PlainLines(this.program, this);
    this.contents = new Contents(this.program, readFile);
    this.counts = new RegisterCounts(this.program);
    this.sections = new Sections(this.program, (cursor) => this.constant(cursor));
    this.followSection();
    for (const [name, text] of Object.entries(options.symbols ?? {}))
      this.defineOutside(name, text);
  }

  /** Ends the reading; `program.close()` is still to be called. */
  finish(): Program {
    if (this.block !== undefined) {
      const message = `this has no matching '${this.block.closer}'`;
      throw placed(new StatementError(message), this.block.place);
    }
    this.nameAssignedLabels();
    for (const [{ items }, time] of this.relocated) {
      const code = items.filter((item) => item.kind === 'instruction');
      const nearest = code.find((at) => at.time >= time) ?? code.at(-1);
      if (nearest) nearest.problem = "a '.reloc' has the linker change bytes of this section";
    }
    const { declarations, labels } = this.program;
    // A function or a kernel is code, whatever the flags of its section.
    for (const [name, { type, kernel }] of declarations) {
      const section = labels.get(name)?.section;
      if (section !== undefined && (kernel === true || type === 'function')) section.isCode = true;
    }
    this.sections.shareCodeFlags();
    this.contents.settle();
    this.sections.join();
    return this.program;
  }

  constant(cursor: Cursor): bigint {
    const start = cursor.at;
    const plain = evaluate(cursor, this.lookup);
    if (plain !== undefined) return plain;
    cursor.at = start;
    const distance = this.contents.valueAtEnd(this.current, cursor, this.time);
    if (distance !== undefined) return distance;
    const written = cursor.text.slice(start, cursor.at).trim();
    if (this.program.parser.undefinedSymbols.firstIn(written, this.time) === undefined) {
      const advice = this.program.chip === undefined ? '; name the chip with --mcpu' : '';
      throw new StatementError(`'${written}' is no distance that is known here${advice}`);
    }
    cursor.at = start;
    return evaluateConstant(cursor, this.lookup);
  }

  /** As for LLVM, a symbol that is set from an undefined one is not defined. */
  isDefined(name: string): boolean {
    const { program, time } = this;
    const triple = program.stated.triple ?? this.options.target?.triple;
    const isPlace = (each: string): boolean =>
      program.labelAt(each, time) !== undefined ||
      this.objects.has(each) ||
      this.sections.has(each);
    if (!program.symbols.has(name) || REGISTER_COUNTS.has(name)) {
      return isPlace(name) || isPredefined(program, name, triple);
    }
    const parts: string[] = [];
    program.symbols.valueAt(name, time, (part) => {
      const value = predefinedValue(program, part);
      if (value === undefined) parts.push(part);
      return value;
    });
    if (parts.every(isPlace)) return true;
    if (parts.length === 1) return false;
    // LLVM's answer turns on the shape of the expression.
    const missing = parts.find((part) => !isPlace(part));
    const message = `can't tell whether '${name}' counts as defined while '${missing}' is not`;
    throw new StatementError(message, 'undefined-symbol');
  }

  instruction(opcode: string, text: string, origin: Origin, frame: Frame | undefined): void {
    if (text.length > SHORTEST_WITH_COUNT && namesRegisterCount(text)) this.recordCounts();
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
    this.current.isCode = true;
  }

  macroDefined(name: string, origin: Origin): void {
    this.program.symbols.definitions.addMacro(name, origin);
    this.plainLines.forgetMnemonics();
  }

  label(name: string, { origin, frame }: Place): void {
    const { labels, numberedLabels } = this.program;
    const { afterSize, current: section } = this;
    const time = this.time++;
    const label: Label = {
      kind: 'label',
      name,
      origin,
      frame,
      afterSize,
      section,
      time,
      index: -1,
    };
    this.items.push(label);
    if (isDigit(name.charCodeAt(0)) && /^(?:\d+|0x[\da-f]+)$/i.test(name)) {
      const key = String(this.constant(new Cursor(name)));
      if (numberedLabels.get(key)?.push(label) === undefined) numberedLabels.set(key, [label]);
    } else if (labels.has(name)) {
      throw new StatementError(`the label '${name}' is already defined`);
    } else {
      labels.set(name, label);
    }
  }

  assign(name: string, cursor: Cursor, place: Place): void {
    const text = cursor.rest();
    if (name === '.') return this.data(`.org ${text}`, place);
    const value = evaluate(cursor, this.lookup);
    cursor.expectEnd();
    if (REGISTER_COUNTS.has(name)) return this.counts.set(name, Number(value ?? 0));
    const meaning = value ?? this.pinned(text, place);
    this.program.symbols.assign(name, meaning, this.time);
    this.program.symbols.definitions.addSymbol(name, place.origin, this.time, value);
  }

  enter(frame: Frame): void {
    this.program.frames.push(frame);
  }

  noteChoice(): void {
    const { choices } = this.program.symbols;
    if (choices.at(-1) !== this.time) choices.push(this.time);
  }

  blockLine(text: string, origin: Origin): void {
    if (this.block === undefined) return;
    if (text.startsWith('.end_') && text.toLowerCase().startsWith(this.block.closer)) {
      this.block = undefined;
      this.inBlock = false;
    } else {
      this.block.read(text, origin);
    }
  }

  directive(name: string, cursor: Cursor, place: Place): boolean {
    switch (name) {
      case '.set':
      case '.equ':
      case '.equiv':
      case '.weakref': {
        const symbol = cursor.name();
        cursor.expect(',');
        this.assign(symbol, cursor, place);
        return false;
      }
      case '.size':
        this.program.declare(cursor.name()).sized = true;
        this.afterSize = true;
        return false;
      case '.reloc':
        if (!/_NONE\b/.test(cursor.rest())) this.relocated.set(this.current, this.time);
        return false;
      case '.lcomm':
        this.objects.add(cursor.name());
        return false;
      case '.amdgpu_hsa_kernel':
        this.counts.startKernel(this.time);
        return this.otherDirective(name, cursor, place);
      case '.amdhsa_kernel': {
        const kernel = cursor.name();
        this.objects.add(`${kernel}.kd`);
        this.openDescriptor(kernel, name, DESCRIPTOR_BYTES, place);
        return false;
      }
      case '.amd_kernel_code_t': {
        const label = this.items.findLast((item) => item.kind === 'label');
        this.openDescriptor(label?.name ?? '', name, KERNEL_HEADER_BYTES, place);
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
    if (isDataDirective(name)) {
      this.data(`${name} ${cursor.rest()}`, place);
      return this.current.isCode;
    }
    if (this.sections.apply(name, cursor)) {
      this.followSection();
      return false;
    }
    if (declare(program, name, cursor, this.lookup)) return false;
    const reader = metadataReader(program, name);
    if (reader === undefined) {
      const written = /\.[\w.$]*(?=\s*$)/.exec(cursor.text.slice(0, cursor.at))?.[0] ?? name;
      throw new StatementError(`'${written}' is neither a directive nor a macro defined so far`);
    }
    this.openBlock(reader, place);
    return false;
  }

  private data(text: string, place: Place): void {
    if (namesRegisterCount(text)) this.recordCounts();
    this.contents.add(this.current, text, place, this.time++);
  }

  /** An expression that will be evaluated later, reworded to mean there what it means here. */
  private pinned(text: string, place: Place): string {
    if (namesRegisterCount(text)) this.recordCounts();
    return text.replace(RELATIVE_NAME, (whole, name?: string) => {
      if (name === undefined) return whole;
      if (name !== '.') return `"${name} ${this.time}"`;
      const label = `${UNNAMED}${this.unnamedLabels++}`;
      this.label(label, place);
      return `"${label}"`;
    });
  }

  /** After `name = .`, what directives say of the name holds for the place. */
  private nameAssignedLabels(): void {
    const { program } = this;
    for (const name of program.declarations.keys()) {
      const label = program.symbols.isSetOnce(name) ? program.labelAt(name, Infinity) : undefined;
      if (!label?.name.startsWith(UNNAMED)) continue;
      label.name = name;
      program.labels.set(name, label);
    }
  }

  private openDescriptor(kernel: string, directive: string, size: number, place: Place): void {
    const closer = `.end_${directive.slice(1)}`;
    this.openBlock(descriptorReader(this.program, kernel, closer, this.valueOf), place);
    this.items.push({ kind: 'padding', size, alignment: 1, time: this.time++, index: -1 });
  }

  private openBlock(reader: BlockReader, place: Place): void {
    this.block = { ...reader, place };
    this.inBlock = true;
  }

  private get current(): Section {
    return this.program.sections[this.section];
  }

  private followSection(): void {
    this.section = this.sections.id;
    this.items = this.current.items;
    this.counts.enter(this.current);
  }

  /** Operands are decoded later, so an instruction that uses a count needs its value kept. */
  private recordCounts(): void {
    for (const name of REGISTER_COUNTS.keys()) {
      this.program.symbols.assign(name, this.counts.get(name), this.time);
    }
  }

  private defineOutside(name: string, text: string): void {
    const refusal = (): GpucError =>
      new GpucError('usage', `--defsym ${name}=${text}: the value must be an integer`);
    // In an expression, a real number would stand for the bits of a double.
    if (/(?<![\w$.])(?:\d*\.\d|\d+[.e])/i.test(text)) throw refusal();
    try {
      const cursor = new Cursor(text);
      this.program.symbols.assign(name, evaluateConstant(cursor, this.lookup), 0);
      cursor.expectEnd();
    } catch (error) {
      throw error instanceof StatementError ? refusal() : error;
    }
  }
}
