// The code, symbols and relocations of an AMDGPU object, linked or not.
import type { Chip } from '../isa/chips.js';
import { decodeDescriptor, decodeKernelHeader } from '../isa/descriptor.js';
import { DESCRIPTOR_BYTES, KERNEL_HEADER_BYTES } from '../isa/descriptor.js';
import { Malformed } from './bytes.js';
import { SHF_EXECINSTR, SHT_PROGBITS } from './elf-file.js';
import type { ElfFile, ElfSection, ElfSymbol } from './elf-file.js';
import type { CodeSection, CodeSymbol } from './machine-code.js';

const [STT_OBJECT, STT_FUNC, STT_SECTION, STT_HSA_KERNEL] = [1, 2, 3, 10];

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
    relocations: relocatedNames(elf, section),
  }));
}

function relocatedNames(elf: ElfFile, section: ElfSection): Map<number, string> {
  const names = new Map<number, string>();
  for (const { offset, symbol } of elf.relocationsOf(section)) {
    const name = symbol && (symbol.name || elf.sections.at(symbol.section)?.name);
    if (name) names.set(offset, name);
  }
  return names;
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
    return { name, offset, size, kind };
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
