// The sections, symbols, relocations and notes of a 64-bit little-endian ELF file.
import { Malformed, stringAt, wideNumber, type Bytes } from './bytes.js';
import { ELF_HEADER_SIZE } from './elf.js';

export interface ElfSection {
  readonly index: number;
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly address: number;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
}

export interface ElfSymbol {
  readonly name: string;
  readonly type: number;
  /** Global or weak. */
  readonly isGlobal: boolean;
  readonly section: number;
  /** From the start of its section. */
  readonly offset: number;
  readonly size: number;
}

export interface ElfRelocation {
  /** From the start of the section that it changes. */
  readonly offset: number;
  readonly type: number;
  readonly symbol: ElfSymbol | undefined;
  /** Undefined if the bytes that it changes hold it. */
  readonly addend: number | undefined;
}

export interface ElfNote {
  readonly owner: string;
  readonly type: number;
  readonly content: Buffer;
}

export const [SHT_PROGBITS, SHT_NOBITS] = [1, 8];
export const [SHF_ALLOC, SHF_EXECINSTR] = [2, 4];
const [SHT_SYMTAB, SHT_RELA, SHT_NOTE, SHT_REL, SHT_DYNSYM, SHT_SYMTAB_SHNDX] = [
  2, 4, 7, 9, 11, 18,
];
const ET_REL = 1;
/** Section numbers from the first on are special. The last says that the real one is elsewhere. */
const [SHN_LORESERVE, SHN_XINDEX] = [0xff00, 0xffff];
const SECTION_HEADER_SIZE = 64;
/** Of a symbol, and of a relocation with an addend. */
const ENTRY_SIZE = 24;

/** Throws a `Malformed`, as do its methods. */
export class ElfFile {
  readonly header: Buffer;
  readonly sections: readonly ElfSection[];
  /** Where the table of sections ends, which linkers put last. */
  readonly end: number;
  private readonly symbolTable: ElfSection | undefined;
  private readonly relocationTables = new Map<number, ElfSection[]>();
  private cachedSymbols: ElfSymbol[] | undefined = undefined;

  constructor(readonly bytes: Bytes) {
    const header = (this.header = bytes.read(0, ELF_HEADER_SIZE));
    const start = wideNumber(header, 40);
    // With very many sections, the first one's size is their number.
    const count = start && (header.readUInt16LE(60) || wideNumber(bytes.read(start, 64), 32));
    const table = bytes.read(start, count * SECTION_HEADER_SIZE);
    const unnamed = Array.from({ length: count }, (_, index) => {
      const at = index * SECTION_HEADER_SIZE;
      const [name, type, flags, link, info] = [0, 4, 8, 40, 44].map((field) =>
        table.readUInt32LE(at + field),
      );
      const [address, offset, size] = [16, 24, 32].map((field) => wideNumber(table, at + field));
      return { index, name, type, flags, address, offset, size, link, info };
    });
    const stated = header.readUInt16LE(62);
    const holder = unnamed.at(stated === SHN_XINDEX ? (unnamed.at(0)?.link ?? 0) : stated);
    if (holder === undefined && count > 0) throw new Malformed('its sections have no names');
    const names = bytes.read(holder?.offset ?? 0, holder?.size ?? 0);
    this.sections = unnamed.map((section) => ({ ...section, name: stringAt(names, section.name) }));
    this.end = start + table.length;
    this.symbolTable = this.sectionOfType(SHT_SYMTAB) ?? this.sectionOfType(SHT_DYNSYM);
    for (const section of this.sections) {
      const { type, info, link } = section;
      if ((type !== SHT_RELA && type !== SHT_REL) || link !== this.symbolTable?.index) continue;
      if (this.relocationTables.get(info)?.push(section) === undefined) {
        this.relocationTables.set(info, [section]);
      }
    }
  }

  get isLinked(): boolean {
    return this.header.readUInt16LE(16) !== ET_REL;
  }

  /** Only the symbols that the loader needs are left. */
  get isStripped(): boolean {
    return this.symbolTable?.type !== SHT_SYMTAB;
  }

  get symbols(): readonly ElfSymbol[] {
    return (this.cachedSymbols ??= this.symbolTable ? this.readSymbols(this.symbolTable) : []);
  }

  section(index: number): ElfSection {
    const section = this.sections.at(index);
    if (section === undefined) throw new Malformed(`it has no section ${index}`);
    return section;
  }

  sectionNamed(wanted: string): ElfSection | undefined {
    return this.sections.find(({ name }) => name === wanted);
  }

  bytesOf({ offset, size }: ElfSection): Bytes {
    return this.bytes.slice(offset, size);
  }

  relocationsOf({ index, address }: ElfSection): ElfRelocation[] {
    return (this.relocationTables.get(index) ?? []).flatMap((table) => {
      const entries = this.bytesOf(table).read();
      const size = table.type === SHT_RELA ? ENTRY_SIZE : 16;
      return Array.from({ length: Math.floor(entries.length / size) }, (_, place) => ({
        offset: wideNumber(entries, place * size) - address,
        type: entries.readUInt32LE(place * size + 8),
        symbol: this.symbols.at(entries.readUInt32LE(place * size + 12)),
        addend: table.type === SHT_RELA ? entries.readInt32LE(place * size + 16) : undefined,
      }));
    });
  }

  *notes(): Generator<ElfNote> {
    const aligned = (offset: number): number => Math.ceil(offset / 4) * 4;
    for (const section of this.sections.filter(({ type }) => type === SHT_NOTE)) {
      const notes = this.bytesOf(section).read();
      for (let at = 0; at + 12 <= notes.length;) {
        const [ownerSize, size, type] = [0, 4, 8].map((field) => notes.readUInt32LE(at + field));
        const start = aligned(at + 12 + ownerSize);
        yield {
          owner: stringAt(notes, at + 12),
          type,
          content: notes.subarray(start, start + size),
        };
        at = aligned(start + size);
      }
    }
  }

  private sectionOfType(wanted: number): ElfSection | undefined {
    return this.sections.find(({ type }) => type === wanted);
  }

  private readSymbols(section: ElfSection): ElfSymbol[] {
    const table = this.bytesOf(section).read();
    const names = this.bytesOf(this.section(section.link)).read();
    const extension = this.sectionOfType(SHT_SYMTAB_SHNDX);
    const largeNumbers = extension ? this.bytesOf(extension).read() : Buffer.alloc(0);
    const homeOf = (stated: number, place: number): number => {
      if (stated < SHN_LORESERVE) return stated;
      const isListed = stated === SHN_XINDEX && place * 4 + 4 <= largeNumbers.length;
      return isListed ? largeNumbers.readUInt32LE(place * 4) : 0;
    };
    const { isLinked } = this;
    return Array.from({ length: Math.floor(table.length / ENTRY_SIZE) }, (_, place) => {
      const at = place * ENTRY_SIZE;
      const home = homeOf(table.readUInt16LE(at + 6), place);
      const base = isLinked ? (this.sections.at(home)?.address ?? 0) : 0;
      const [offset, size] = [wideNumber(table, at + 8) - base, wideNumber(table, at + 16)];
      const name = stringAt(names, table.readUInt32LE(at));
      return {
        name,
        type: table[at + 4] & 15,
        isGlobal: table[at + 4] >> 4 !== 0,
        section: home,
        offset,
        size,
      };
    });
  }
}
