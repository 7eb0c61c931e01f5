// Lays the sections of a relocatable AMDGPU object out in memory, and fills in its relocations.

export interface Image {
  readonly memory: Buffer;
  /** The address of each symbol that the object defines. */
  readonly symbols: ReadonlyMap<string, number>;
  /** The addresses at which sections start, ascending. */
  readonly sections: readonly number[];
}

interface Section {
  readonly type: number;
  readonly content: Buffer;
  readonly link: number;
  readonly info: number;
  /** Zero if it is not loaded. */
  readonly address: number;
}

const SYMBOL_TABLE = 2;
const RELOCATIONS = 4;
const ALLOCATED = 2;
const HEADER_SIZE = 64;
const ROW_SIZE = 24;
const ALIGNMENT = 256;

enum Relocation {
  Absolute64 = 3,
  Relative32 = 4,
  Relative64 = 5,
  RelativeLow = 10,
  RelativeHigh = 11,
  Branch = 14,
}

export function link(object: Buffer): Image {
  const number = (at: number): number => Number(object.readBigInt64LE(at));
  let end = ALIGNMENT;
  const sections = Array.from({ length: object.readUInt16LE(0x3c) }, (_, index): Section => {
    const at = number(0x28) + index * HEADER_SIZE;
    const [offset, size] = [number(at + 24), number(at + 32)];
    const address = number(at + 8) & ALLOCATED ? end : 0;
    // The gap keeps code that runs off its section from finding other code.
    if (address > 0) end += size + 2 * ALIGNMENT - (size % ALIGNMENT);
    return {
      type: object.readUInt32LE(at + 4),
      content: object.subarray(offset, offset + size),
      link: object.readUInt32LE(at + 40),
      info: object.readUInt32LE(at + 44),
      address,
    };
  });
  const loaded = sections.filter(({ address }) => address > 0);
  const memory = Buffer.alloc(end);
  for (const { content, address } of loaded) content.copy(memory, address);
  const symbols = readSymbols(sections);
  for (const { type, content, info } of sections) {
    if (type !== RELOCATIONS) continue;
    for (const row of rowsOf(content)) {
      const place = sections[info].address + Number(row.readBigInt64LE(0));
      const value = symbols[row.readUInt32LE(12)][1] + Number(row.readBigInt64LE(16));
      relocate(memory, row.readUInt32LE(8), place, value);
    }
  }
  return { memory, symbols: new Map(symbols), sections: loaded.map(({ address }) => address) };
}

function rowsOf(table: Buffer): Buffer[] {
  const length = table.length / ROW_SIZE;
  return Array.from({ length }, (_, row) => table.subarray(row * ROW_SIZE, (row + 1) * ROW_SIZE));
}

function readSymbols(sections: readonly Section[]): [string, number][] {
  const table = sections.find(({ type }) => type === SYMBOL_TABLE);
  if (table === undefined) return [];
  const names = sections[table.link].content;
  return rowsOf(table.content).map((row) => {
    const start = row.readUInt32LE(0);
    const base = sections.at(row.readUInt16LE(6))?.address ?? 0;
    const name = names.toString('latin1', start, names.indexOf(0, start));
    return [name, base + Number(row.readBigInt64LE(8))];
  });
}

function relocate(memory: Buffer, type: Relocation, place: number, value: number): number {
  const distance = value - place;
  switch (type) {
    case Relocation.Absolute64:
      return memory.writeBigInt64LE(BigInt(value), place);
    case Relocation.Relative64:
      return memory.writeBigInt64LE(BigInt(distance), place);
    case Relocation.Relative32:
    case Relocation.RelativeLow:
      return memory.writeInt32LE(distance, place);
    case Relocation.RelativeHigh:
      return memory.writeInt32LE(distance < 0 ? -1 : 0, place);
    case Relocation.Branch:
      return memory.writeInt16LE((distance - 4) / 4, place);
    default:
      throw new Error(`relocations of type ${type as number} are not known`);
  }
}
