const HEADER_SIZE = 64;
const SECTION_HEADER_SIZE = 64;
const MAGIC = [0x7f, 0x45, 0x4c, 0x46];
const EM_AMDGPU = 224;
const MACHINE_OFFSET = 18;
const FLAGS_OFFSET = 48;
const FIRST_MACHINE = 0x20;

/** Chips by their number in an object's flags, from the first on; `-` is a number not in use. */
const MACHINES = `gfx600 gfx601 gfx700 gfx701 gfx702 gfx703 gfx704 - gfx801 gfx802 gfx803 gfx810
  gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 gfx1032
  gfx1033 gfx602 gfx705 gfx805 gfx1035 gfx1034 gfx90a gfx940 gfx1100 gfx1013 gfx1150 gfx1103 gfx1036
  gfx1101 gfx1102 gfx1200 gfx1250 gfx1151 gfx941 gfx942 - gfx1201 gfx950 - gfx9-generic
  gfx10-1-generic gfx10-3-generic gfx11-generic gfx1152 - - gfx1153 gfx12-generic gfx1251 - - - -
  gfx9-4-generic`;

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
  const name: string | undefined = MACHINES.split(/\s+/)[bytes[FLAGS_OFFSET] - FIRST_MACHINE];
  return name === '-' ? undefined : name;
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
  head.writeUInt32LE(FIRST_MACHINE, FLAGS_OFFSET);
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
