import { chips } from '../isa/chips.js';

const HEADER_SIZE = 64;
const SECTION_HEADER_SIZE = 64;
const MAGIC = [0x7f, 0x45, 0x4c, 0x46];
const EM_AMDGPU = 224;
const MACHINE_OFFSET = 18;
const FLAGS_OFFSET = 48;

export function isElf(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, at) => bytes[at] === byte);
}

export function isTruncatedElf(bytes: Uint8Array): boolean {
  return bytes.length < HEADER_SIZE;
}

export function isAmdgpuElf(bytes: Uint8Array): boolean {
  return bytes[MACHINE_OFFSET] === EM_AMDGPU;
}

export function chipOfElf(bytes: Uint8Array): string | undefined {
  return chips.find(({ elfNumber }) => elfNumber === bytes[FLAGS_OFFSET])?.name;
}

/** The smallest object that holds these bytes as its `.text`. */
export function wrapInElf(code: Uint8Array): Buffer {
  const names = Buffer.from('\0.text\0.shstrtab\0'.padEnd(24, '\0'));
  const tableOffset = HEADER_SIZE;
  const namesOffset = tableOffset + 3 * SECTION_HEADER_SIZE;
  const head = Buffer.alloc(namesOffset);
  // 64 bits, little-endian, version 1, for HSA; a relocatable object.
  head.set([...MAGIC, 2, 1, 1, 64, 3]);
  head.writeUInt16LE(1, 16);
  head.writeUInt16LE(EM_AMDGPU, MACHINE_OFFSET);
  head.writeUInt32LE(1, 20);
  head.writeUInt32LE(tableOffset, 40);
  // Any chip's number selects the architecture; `--mcpu` then selects the chip.
  head.writeUInt32LE(chips[0].elfNumber, FLAGS_OFFSET);
  head.writeUInt16LE(HEADER_SIZE, 52);
  [SECTION_HEADER_SIZE, 3, 2].forEach((field, at) => head.writeUInt16LE(field, 58 + 2 * at));
  const sections = [
    { name: 1, type: 1, flags: 6, offset: namesOffset + names.length, size: code.length },
    { name: 7, type: 3, flags: 0, offset: namesOffset, size: names.length },
  ];
  sections.forEach(({ name, type, flags, offset, size }, index) => {
    const at = tableOffset + (index + 1) * SECTION_HEADER_SIZE;
    [name, type, flags].forEach((field, i) => head.writeUInt32LE(field, at + 4 * i));
    head.writeUInt32LE(offset, at + 24);
    head.writeUInt32LE(size, at + 32);
  });
  return Buffer.concat([head, names, code]);
}
