import { chips } from '../isa/chips.js';

const HEADER_SIZE = 64;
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
