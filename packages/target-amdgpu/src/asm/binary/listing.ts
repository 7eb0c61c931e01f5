import { GpucError, wholeFile } from '@gpuc/ir';
import type { ReadOptions, SourceFile } from '@gpuc/ir';
import { CodeInstruction, opcodeOf } from '../code/instruction.js';
import { Program, type Item, type Label } from '../code/program.js';
import { Origin } from '../expand/origin.js';

const SECTION = /^Disassembly of section (.*):$/;
const SYMBOL = /^(?:[\da-f]+ )?<(.+)>:$/;
const TABLE_ROW =
  /^[\da-f]{16} (.{7}) \S+\s+[\da-f]{16} (?:\.(?:hidden|protected|internal) )?(.+)$/;
const RELOCATION = /^\s+[\da-f]+:\s+R_AMDGPU_\w+\s+([^\s+]+)/;
/** After `s_set_vgpr_msb`, the register that an operand really names. */
const BANK_REMARK = / ?\/\*v[[\d:\].lh]+\*\//g;
/** With `-l` or `-S`, source lines are comments; `...` stands for zeroes. */
const REMARK = /^\s*(?:;|\/\/|\.\.\.$|$)/;

/** One line of a listing that holds an instruction, or words that are none. */
export interface ListedInstruction {
  readonly text: string;
  /** Where `text` starts in its line. */
  readonly column: number;
  readonly address: number;
  readonly size: number;
  /** Its first word. */
  readonly word: number;
}

const ENCODING = /\/\/ ([\dA-F]{8,16}):((?: [\dA-F]{2,8}\b)*)/i;

export function parseListedInstruction(line: string): ListedInstruction | undefined {
  const match = ENCODING.exec(line);
  if (match === null) return undefined;
  const code = line.slice(0, match.index);
  const text = code.trim();
  const size = match[2].replaceAll(' ', '').length / 2;
  const [address, word] = [parseInt(match[1], 16), parseInt(match[2], 16)];
  return { text, column: code.indexOf(text), address, size, word };
}

/** Whether the disassembler gave up on these words or an operand. A register's bank is no complaint. */
function isUndecoded(text: string): boolean {
  return text === '' || text.startsWith('.') || text.startsWith('<') || /\/\*(?!v[[\d])/.test(text);
}

export function isListing(text: string): boolean {
  const start = text.slice(0, 4000);
  return (
    /\sfile format elf\d+-amdgpu/.test(start) ||
    /^[\da-f]{16} <.+>:\r?\n\s.*\/\/ [\dA-F]{8,16}: /m.test(start)
  );
}

/** Reads the output of `llvm-objdump -d`, with or without `-r`, `-t` and `--symbolize-operands`. */
export function readListing(source: SourceFile, options: ReadOptions): Program {
  const reader = new ListingReader(new Program(source, options.target ?? {}, () => undefined));
  const { text } = source;
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    reader.read(text.slice(start, end).trimEnd(), start);
    start = end;
  }
  reader.program.lacksSymbols = true;
  reader.program.readOnly = 'a listing';
  if (reader.program.opcodes.length === 0) {
    const message = "this listing has no instructions; make it with 'llvm-objdump -d'";
    throw new GpucError('input', message, wholeFile(source.name));
  }
  return reader.program;
}

class ListingReader {
  private items: Item[] = [];
  private time = 0;
  /** Where the last instruction ended. */
  private address: number | undefined = undefined;
  private labels: Label[] = [];

  constructor(readonly program: Program) {
    program.sections.push({ isCode: true, items: this.items });
  }

  read(line: string, offset: number): void {
    const listed = REMARK.test(line) ? undefined : parseListedInstruction(line);
    if (listed !== undefined) return this.instruction(listed, offset);
    const name = SYMBOL.exec(line)?.[1];
    const row = TABLE_ROW.exec(line);
    const relocation = RELOCATION.exec(line)?.[1];
    const last = this.items.at(-1);
    if (name !== undefined) {
      this.label(name, new Origin(this.program.source, offset, offset + line.length));
    } else if (SECTION.test(line)) {
      this.program.sections.push({ isCode: true, items: (this.items = []) });
      this.address = undefined;
    } else if (row !== null) {
      this.declare(row[1], row[2]);
    } else if (relocation !== undefined) {
      if (last?.kind === 'instruction' && last.encoded)
        last.encoded = { ...last.encoded, relocation };
    } else if (last !== undefined && !REMARK.test(line) && !line.includes('file format')) {
      const message =
        'expected an instruction with its address and words, as llvm-objdump prints it';
      throw new GpucError('syntax', message, this.program.source.positionAt(offset));
    }
  }

  private declare(flags: string, name: string): void {
    if (name.endsWith('.kd')) this.program.declare(name.slice(0, -3)).kernel = true;
    else if (flags.endsWith('F')) this.program.declare(name).type = 'function';
  }

  private label(name: string, origin: Origin): void {
    const { program } = this;
    const afterSize = program.isExported(name);
    const time = this.time++;
    this.labels.push(program.addListedLabel({ name, origin, afterSize, time }));
  }

  private instruction(
    { text, column, address, size, word }: ListedInstruction,
    offset: number,
  ): void {
    const { program, items } = this;
    const origin = new Origin(program.source, offset + column, offset + column + text.length);
    const skipped = address - (this.address ?? address);
    if (skipped !== 0) {
      const size = skipped > 0 ? skipped : undefined;
      items.push({ kind: 'padding', size, alignment: 1, time: this.time++, index: -1 });
    }
    items.push(...this.labels);
    this.labels = [];
    const good = !isUndecoded(text) && size > 0;
    const opcode = good ? opcodeOf(text) : '.long';
    const bare = text.includes('/*') ? text.replace(BANK_REMARK, '') : text;
    const instruction = CodeInstruction.from(program, opcode, bare, origin, undefined, this.time++);
    if (!good) instruction.problem = "can't decode these words: the disassembler did not know them";
    instruction.encoded = { size, word, bytesBefore: 0, bytesAfter: 0 };
    items.push(instruction);
    this.address = address + size;
  }
}
