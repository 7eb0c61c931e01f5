// DWARF's line tables, versions 2 to 5: the source line that each address was compiled from.
import { posix } from 'node:path';
import { Malformed, stringAt, wideNumber } from './bytes.js';
import { inflate } from './containers/unpack.js';
import type { ElfFile, ElfRelocation, ElfSection } from './elf-file.js';

export interface SourceLine {
  readonly file: string;
  readonly line: number;
  /** 0 if it is not stated. */
  readonly column: number;
}

/** Rows in the order of their addresses. The last one only marks the end. */
interface Sequence {
  /** In an unlinked object, the section that its addresses count from. */
  section: number | undefined;
  readonly files: readonly string[];
  /** Address, file, line and column, for each row in turn. */
  readonly rows: number[];
}

const ROW = 4;
const SHF_COMPRESSED = 0x800;
const ELFCOMPRESS_ZLIB = 1;
const [CONTENT_PATH, CONTENT_DIRECTORY] = [1, 2];
const [FORM_STRING, FORM_BLOCK, FORM_STRP, FORM_UDATA, FORM_LINE_STRP] = [
  0x08, 0x09, 0x0e, 0x0f, 0x1f,
];
/** The widths of DW_FORM_data1, 2, 4, 8 and 16. */
const DATA_WIDTHS = new Map([
  [0x0b, 1],
  [0x05, 2],
  [0x06, 4],
  [0x07, 8],
  [0x1e, 16],
]);

/** Finds the line of an offset in a section. The tables are read at the first look-up. */
export function lineLookupOf(
  elf: ElfFile,
): (section: number, offset: number) => SourceLine | undefined {
  let bySection: Map<number | undefined, Sequence[]> | undefined;
  return (section, offset) => {
    bySection ??= readSequences(elf);
    const address = elf.section(section).address + offset;
    const sequences = bySection.get(elf.isLinked ? undefined : section) ?? [];
    const sequence = sequences.at(
      lastUpTo(sequences.length, (at) => sequences[at].rows[0], address),
    );
    if (sequence === undefined) return undefined;
    const { rows, files } = sequence;
    if (address < rows[0] || address >= rows[rows.length - ROW]) return undefined;
    const row = lastUpTo(rows.length / ROW, (at) => rows[at * ROW], address) * ROW;
    const [file, line, column] = [files.at(rows[row + 1]), rows[row + 2], rows[row + 3]];
    return file && line > 0 ? { file, line, column } : undefined;
  };
}

function lastUpTo(count: number, valueAt: (index: number) => number, limit: number): number {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (valueAt(middle) <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A finding stands without its source line, so a damaged table gives the rows ahead of the damage. */
function readSequences(elf: ElfFile): Map<number | undefined, Sequence[]> {
  const sequences: Sequence[] = [];
  const section = elf.sectionNamed('.debug_line');
  try {
    if (section !== undefined) new TableReader(elf, section, sequences).readUnits();
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
  }
  const bySection = new Map<number | undefined, Sequence[]>();
  for (const sequence of sequences.sort((a, b) => a.rows[0] - b.rows[0])) {
    // A linker leaves the rows of the functions that it drops at address 0.
    if (elf.isLinked && sequence.rows[0] === 0) continue;
    const key = elf.isLinked ? undefined : sequence.section;
    if (bySection.get(key)?.push(sequence) === undefined) bySection.set(key, [sequence]);
  }
  return bySection;
}

function contentOf(elf: ElfFile, section: ElfSection): Buffer {
  const bytes = elf.bytesOf(section);
  if ((section.flags & SHF_COMPRESSED) === 0) return bytes.read();
  const header = bytes.read(0, 24);
  if (header.readUInt32LE(0) !== ELFCOMPRESS_ZLIB) throw new Malformed('it is not packed by zlib');
  return Buffer.from(inflate(bytes.read(24), wideNumber(header, 8)).content);
}

interface UnitHeader {
  readonly instructionLength: number;
  readonly lineBase: number;
  readonly lineRange: number;
  /** By standard opcode, from 1 on. */
  readonly operandCounts: readonly number[];
  readonly files: readonly string[];
}

class TableReader {
  private readonly data: Buffer;
  private readonly relocations: ReadonlyMap<number, ElfRelocation>;
  private readonly stringTables = new Map<string, Buffer>();
  private at = 0;
  /** Of an offset: 4, or 8 in the 64-bit format. */
  private offsetWidth = 4;

  constructor(
    private readonly elf: ElfFile,
    section: ElfSection,
    private readonly sequences: Sequence[],
  ) {
    this.data = contentOf(elf, section);
    const relocations = elf.isLinked ? [] : elf.relocationsOf(section);
    this.relocations = new Map(relocations.map((relocation) => [relocation.offset, relocation]));
  }

  readUnits(): void {
    while (this.at < this.data.length) {
      const stated = this.fixed(4);
      this.offsetWidth = stated === 0xffffffff ? 8 : 4;
      const end = (this.offsetWidth === 8 ? this.fixed(8) : stated) + this.at;
      this.runProgram(this.readHeader(), end);
      this.at = end;
    }
  }

  private readHeader(): UnitHeader {
    const version = this.fixed(2);
    if (version < 2 || version > 5) throw new Malformed(`it has version ${version}`);
    if (version === 5) this.at += 2;
    const programAt = this.fixed(this.offsetWidth) + this.at;
    const instructionLength = this.byte();
    this.at += version >= 4 ? 2 : 1;
    const [lineBase, lineRange] = [(this.byte() << 24) >> 24, this.byte() || 1];
    const operandCounts = Array.from({ length: this.byte() - 1 }, () => this.byte());
    const files = version === 5 ? this.describedFiles() : this.plainFiles();
    if (programAt < this.at) throw new Malformed('its header is longer than it says');
    this.at = programAt;
    return { instructionLength, lineBase, lineRange, operandCounts, files };
  }

  /** Files and folders count from 1. Folder 0 is where the compiler ran, which is not stated here. */
  private plainFiles(): string[] {
    const [folders, files] = [[''], ['']];
    for (let folder; (folder = this.string()) !== '';) folders.push(folder);
    for (let name; (name = this.string()) !== '';) {
      const [folder] = [this.unsigned(), this.unsigned(), this.unsigned()];
      files.push(joinPath(folders.at(folder), name));
    }
    return files;
  }

  private describedFiles(): string[] {
    const folders = this.describedList().map(({ name }) => name);
    return this.describedList().map(({ name, folder }) =>
      joinPath(
        folder === 0 ? folders.at(0) : joinPath(folders.at(0), folders.at(folder) ?? ''),
        name,
      ),
    );
  }

  private describedList(): { name: string; folder: number }[] {
    const formats = Array.from({ length: this.byte() }, () => [this.unsigned(), this.unsigned()]);
    const list: { name: string; folder: number }[] = [];
    for (let left = this.unsigned(); left > 0 && formats.length > 0; left--) {
      const values = new Map(formats.map(([content, form]) => [content, this.value(form)]));
      const folder = Number(values.get(CONTENT_DIRECTORY) ?? 0);
      list.push({ name: String(values.get(CONTENT_PATH) ?? ''), folder });
    }
    return list;
  }

  private value(form: number): string | number {
    if (form === FORM_STRING) return this.string();
    if (form === FORM_UDATA) return this.unsigned();
    if (form === FORM_STRP) return this.stringIn('.debug_str');
    if (form === FORM_LINE_STRP) return this.stringIn('.debug_line_str');
    const width = form === FORM_BLOCK ? this.unsigned() : DATA_WIDTHS.get(form);
    if (width === undefined) throw new Malformed(`it has the unknown form ${form}`);
    return this.fixed(width);
  }

  private runProgram(header: UnitHeader, end: number): void {
    const { instructionLength, lineBase, lineRange, operandCounts, files } = header;
    const firstSpecial = operandCounts.length + 1;
    const advanceOf = (opcode: number): number =>
      Math.floor((opcode - firstSpecial) / lineRange) * instructionLength;
    let sequence: Sequence = { section: undefined, files, rows: [] };
    let [address, file, line, column] = [0, 1, 1, 0];
    while (this.at < end) {
      const opcode = this.byte();
      if (opcode >= firstSpecial) {
        address += advanceOf(opcode);
        line += lineBase + ((opcode - firstSpecial) % lineRange);
        sequence.rows.push(address, file, line, column);
      } else if (opcode === 0) {
        const next = this.unsigned() + this.at;
        const extended = this.byte();
        if (extended === /* end_sequence */ 1) {
          if (sequence.rows.push(address, file, line, column) > ROW) this.sequences.push(sequence);
          sequence = { section: undefined, files, rows: [] };
          [address, file, line, column] = [0, 1, 1, 0];
        } else if (extended === /* set_address */ 2) {
          sequence.section = this.relocations.get(this.at)?.symbol?.section;
          address = this.relocated(next - this.at);
        }
        this.at = Math.max(next, this.at);
      } else if (opcode === /* copy */ 1) sequence.rows.push(address, file, line, column);
      else if (opcode === /* advance_pc */ 2) address += this.unsigned() * instructionLength;
      else if (opcode === /* advance_line */ 3) line += this.signed();
      else if (opcode === /* set_file */ 4) file = this.unsigned();
      else if (opcode === /* set_column */ 5) column = this.unsigned();
      else if (opcode === /* const_add_pc */ 8) address += advanceOf(255);
      else if (opcode === /* fixed_advance_pc */ 9) address += this.fixed(2);
      else for (let left = operandCounts[opcode - 1]; left > 0; left--) this.unsigned();
    }
  }

  private byte(): number {
    if (this.at >= this.data.length) throw new Malformed('it is truncated');
    return this.data[this.at++];
  }

  private fixed(width: number): number {
    let value = 0;
    for (let at = 0; at < width; at++) value += this.byte() * 2 ** (8 * Math.min(at, 8));
    return value;
  }

  private relocated(width: number): number {
    const relocation = this.relocations.get(this.at);
    const stored = this.fixed(width);
    return (relocation?.symbol?.offset ?? 0) + (relocation?.addend ?? stored);
  }

  /** LEB128. */
  private unsigned(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new Malformed('a number in it does not end');
  }

  private signed(): number {
    const start = this.at;
    const value = this.unsigned();
    return this.data[this.at - 1] & 64 ? value - 128 ** (this.at - start) : value;
  }

  private string(): string {
    const start = this.at;
    while (this.byte() !== 0);
    return stringAt(this.data, start);
  }

  private stringIn(name: string): string {
    let table = this.stringTables.get(name);
    if (table === undefined) {
      const section = this.elf.sectionNamed(name);
      this.stringTables.set(
        name,
        (table = section ? contentOf(this.elf, section) : Buffer.alloc(0)),
      );
    }
    return stringAt(table, this.relocated(this.offsetWidth));
  }
}

/** As debug information joins a folder and a name, either of which may come from Windows. */
export function joinPath(folder: string | undefined, name: string): string {
  return /^(?:[\\/]|\w:)/.test(name) ? name : posix.join(folder ?? '', name);
}
