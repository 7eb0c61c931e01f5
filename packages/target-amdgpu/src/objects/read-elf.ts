// The code, symbols and relocations of an AMDGPU object, linked or not.
import type { CodeSection, CodeSymbol } from './machine-code.js';

/** An object that is cut short, or whose tables point outside it. */
export class MalformedElf extends Error {}

interface Section {
  readonly name: number;
  readonly type: number;
  readonly flags: number;
  readonly address: number;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
}

interface ElfSymbol {
  readonly name: string;
  readonly type: number;
  readonly section: number;
  /** From the start of its section. */
  readonly offset: number;
  readonly size: number;
}

const SECTION_HEADER_SIZE = 64;
/** Of a symbol, and of a relocation with an addend. */
const ENTRY_SIZE = 24;
const [ET_REL, SHF_EXECINSTR] = [1, 4];
const [SHT_PROGBITS, SHT_SYMTAB, SHT_RELA, SHT_REL, SHT_DYNSYM] = [1, 2, 4, 9, 11];
const [STT_OBJECT, STT_FUNC, STT_SECTION, STT_HSA_KERNEL] = [1, 2, 3, 10];
/** A kernel of code object version 2 has its descriptor ahead of its code. */
const HEADER_SIZE = 256;
/** In either kind of descriptor: the field of properties, and its bit for wave32. */
const [PROPERTIES_OFFSET, WAVE32_BIT] = [56, 10];

class ElfFile {
  readonly sections: readonly Section[];

  constructor(private readonly file: Buffer) {
    const header = this.slice(0, 64);
    const start = wideNumber(header, 40);
    // With very many sections, the first one's size is their number.
    const count = header.readUInt16LE(60) || (start && wideNumber(this.slice(start, 64), 32));
    const table = this.slice(start, count * SECTION_HEADER_SIZE);
    this.sections = Array.from({ length: count }, (_, index) => {
      const at = index * SECTION_HEADER_SIZE;
      const [name, type, flags, link, info] = [0, 4, 8, 40, 44].map((field) =>
        table.readUInt32LE(at + field),
      );
      const [address, offset, size] = [16, 24, 32].map((field) => wideNumber(table, at + field));
      return { name, type, flags, address, offset, size, link, info };
    });
  }

  contentOf(index: number): Buffer {
    const section = this.sections.at(index);
    if (section === undefined) throw new MalformedElf(`it has no section ${index}`);
    return this.slice(section.offset, section.size);
  }

  nameOf({ name }: Section): string {
    const index = this.file.readUInt16LE(62);
    return stringAt(this.contentOf(index === 0xffff ? this.sections[0].link : index), name);
  }

  symbolsIn(index: number): ElfSymbol[] {
    const table = this.contentOf(index);
    const names = this.contentOf(this.sections[index].link);
    const isLinked = this.file.readUInt16LE(16) !== ET_REL;
    return Array.from({ length: Math.floor(table.length / ENTRY_SIZE) }, (_, place) => {
      const at = place * ENTRY_SIZE;
      const section = table.readUInt16LE(at + 6);
      const base = isLinked ? (this.sections.at(section)?.address ?? 0) : 0;
      const [offset, size] = [wideNumber(table, at + 8) - base, wideNumber(table, at + 16)];
      const name = stringAt(names, table.readUInt32LE(at));
      return { name, type: table[at + 4] & 15, section, offset, size };
    });
  }

  private slice(offset: number, size: number): Buffer {
    if (offset + size > this.file.length) throw new MalformedElf('it is truncated');
    return this.file.subarray(offset, offset + size);
  }
}

function wideNumber(bytes: Buffer, at: number): number {
  return bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;
}

function stringAt(table: Buffer, start: number): string {
  return table.toString('utf8', start, Math.max(table.indexOf(0, start), start));
}

/** Throws a `MalformedElf`. */
export function codeSectionsOf(bytes: Buffer): CodeSection[] {
  const elf = new ElfFile(bytes);
  const [full, dynamic] = [SHT_SYMTAB, SHT_DYNSYM].map((wanted) =>
    elf.sections.findIndex(({ type }) => type === wanted),
  );
  const table = full >= 0 ? full : dynamic;
  const symbols = table >= 0 ? elf.symbolsIn(table) : [];
  const sections = new Map<number, CodeSection & Filled>();
  elf.sections.forEach((section, index) => {
    if (section.type !== SHT_PROGBITS || (section.flags & SHF_EXECINSTR) === 0) return;
    const head = { name: elf.nameOf(section), address: section.address };
    sections.set(index, {
      ...head,
      bytes: elf.contentOf(index),
      symbols: [],
      relocations: new Map(),
    });
  });
  const byName = new Map(symbols.map((symbol) => [symbol.name, symbol]));
  for (const symbol of symbols.toSorted((a, b) => a.offset - b.offset)) {
    if (symbol.name === '' || symbol.type === STT_SECTION || symbol.offset < 0) continue;
    const section = sections.get(symbol.section);
    section?.symbols.push(codeSymbol(elf, symbol, byName.get(`${symbol.name}.kd`)));
  }
  elf.sections.forEach(({ type, info, link }, index) => {
    const section = sections.get(info);
    if ((type !== SHT_RELA && type !== SHT_REL) || section === undefined || link !== table) return;
    const entries = elf.contentOf(index);
    const size = type === SHT_RELA ? ENTRY_SIZE : 16;
    for (let at = 0; at + size <= entries.length; at += size) {
      const target = symbols.at(entries.readUInt32LE(at + 12));
      const home = target && elf.sections.at(target.section);
      const name = target?.name || (home && elf.nameOf(home));
      if (name) section.relocations.set(wideNumber(entries, at) - section.address, name);
    }
  });
  return [...sections.values()];
}

interface Filled {
  readonly symbols: CodeSymbol[];
  readonly relocations: Map<number, string>;
}

function codeSymbol(elf: ElfFile, symbol: ElfSymbol, separate: ElfSymbol | undefined): CodeSymbol {
  const { name, offset, size, type } = symbol;
  const holder = type === STT_HSA_KERNEL ? symbol : separate;
  if (holder === undefined) {
    const kind = type === STT_FUNC ? 'function' : type === STT_OBJECT ? 'object' : 'label';
    return { name, offset, size, kind };
  }
  const content = elf.contentOf(holder.section);
  const at = holder.offset + PROPERTIES_OFFSET;
  if (holder.offset < 0 || at + 2 > content.length) {
    throw new MalformedElf(`the descriptor of '${name}' lies outside its section`);
  }
  const descriptor = new Map([['wavefront_size32', (content.readUInt16LE(at) >> WAVE32_BIT) & 1]]);
  const headerSize = type === STT_HSA_KERNEL ? HEADER_SIZE : 0;
  return { name, offset, size, kind: 'kernel', descriptor, headerSize };
}
