// The code, symbols and relocations of an AMDGPU object, linked or not.
import type { Chip } from '../isa/chips.js';
import { decodeDescriptor, decodeKernelHeader } from '../isa/descriptor.js';
import { DESCRIPTOR_BYTES, KERNEL_HEADER_BYTES } from '../isa/descriptor.js';
import { Malformed } from './bytes.js';
import { SHF_EXECINSTR, SHT_PROGBITS } from './elf-file.js';
import type { ElfFile, ElfSection, ElfSymbol } from './elf-file.js';
import { startLabelOf } from './machine-code.js';
import type { CodeRelocation, CodeSection, CodeSymbol } from './machine-code.js';

const [STT_OBJECT, STT_FUNC, STT_SECTION, STT_HSA_KERNEL] = [1, 2, 3, 10];

/** By the type of a relocation that counts from its own place. */
const SPECIFIERS = new Map([
  [4, '@rel32'],
  [5, '@rel64'],
  [7, '@gotpcrel'],
  [8, '@gotpcrel32@lo'],
  [9, '@gotpcrel32@hi'],
  [10, '@rel32@lo'],
  [11, '@rel32@hi'],
  [14, ''],
]);

/** Throws a `Malformed`. */
export function codeSectionsOf(elf: ElfFile, chip: Chip): CodeSection[] {
  const code = elf.sections.filter(
    ({ type, flags }) => type === SHT_PROGBITS && (flags & SHF_EXECINSTR) !== 0,
  );
  if (code.reduce((sum, { size }) => sum + size, 0) > elf.bytes.size) {
    throw new Malformed('its sections of code are larger than the file');
  }
  const symbols = new Map(code.map(({ index }): [number, CodeSymbol[]] => [index, []]));
  const byName = new Map(elf.symbols.map((symbol) => [symbol.name, symbol]));
  for (const symbol of elf.symbols.toSorted((a, b) => a.offset - b.offset)) {
    if (symbol.name === '' || symbol.type === STT_SECTION || symbol.offset < 0) continue;
    symbols
      .get(symbol.section)
      ?.push(codeSymbol(elf, chip, symbol, byName.get(`${symbol.name}.kd`)));
  }
  return code.map((section) => ({
    name: section.name,
    index: section.index,
    address: section.address,
    bytes: elf.bytesOf(section).read(),
    symbols: symbols.get(section.index) ?? [],
    relocations: relocationsIn(elf, section),
  }));
}

function relocationsIn(elf: ElfFile, section: ElfSection): Map<number, CodeRelocation> {
  const relocations = new Map<number, CodeRelocation>();
  // A linker that is told to keep them has applied them all the same.
  for (const { offset, type, symbol, addend } of elf.isLinked ? [] : elf.relocationsOf(section)) {
    const home = symbol && elf.sections.at(symbol.section);
    const name = symbol?.type === STT_SECTION ? home && startLabelOf(home) : symbol?.name;
    if (!name) continue;
    const specifier = SPECIFIERS.get(type) ?? '@abs32';
    // A branch's word has no room for an addend, and only a literal can hold its own.
    const stored = (): number =>
      specifier ? elf.bytesOf(section).read(offset, 4).readInt32LE() : NaN;
    relocations.set(offset, { symbol: name, addend: addend ?? stored(), specifier });
  }
  return relocations;
}

function codeSymbol(
  elf: ElfFile,
  chip: Chip,
  symbol: ElfSymbol,
  separate: ElfSymbol | undefined,
): CodeSymbol {
  const { name, offset, size, type } = symbol;
  const headerSize = type === STT_HSA_KERNEL ? KERNEL_HEADER_BYTES : 0;
  const holder = headerSize > 0 ? symbol : separate;
  if (holder === undefined) {
    const kind = type === STT_FUNC ? 'function' : type === STT_OBJECT ? 'object' : 'label';
    return { name, offset, size, kind, isGlobal: symbol.isGlobal };
  }
  const home = elf.bytesOf(elf.section(holder.section));
  const length = headerSize || DESCRIPTOR_BYTES;
  if (holder.offset < 0 || holder.offset + length > home.size) {
    throw new Malformed(`the descriptor of '${name}' lies outside its section`);
  }
  const decode = headerSize > 0 ? decodeKernelHeader : decodeDescriptor;
  const descriptor = decode(home.read(holder.offset, length), chip);
  return { name, offset, size, kind: 'kernel', descriptor, headerSize };
}
