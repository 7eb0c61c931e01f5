import type { TargetId } from '../isa/chips.js';
import { targetIdOfFlags } from '../isa/target-ids.js';

export const ELF_MAGIC = '\x7fELF';
export const ELF_HEADER_SIZE = 64;
/** The magic, then 64 bits, little-endian, version 1. */
export const ELF64_START = `${ELF_MAGIC}\x02\x01\x01`;

const EM_AMDGPU = 224;
const ELFOSABI_AMDGPU_HSA = 64;
/** The ABI version of code object version 4. */
const ABI_VERSION_4 = 2;

export function isAmdgpuElf(header: Buffer): boolean {
  const isElf64 = header.toString('latin1', 0, ELF64_START.length) === ELF64_START;
  return isElf64 && header.length >= ELF_HEADER_SIZE && header.readUInt16LE(18) === EM_AMDGPU;
}

export function targetIdOfElf(header: Buffer): TargetId {
  const hasTwoBitSettings = header[7] === ELFOSABI_AMDGPU_HSA && header[8] >= ABI_VERSION_4;
  return targetIdOfFlags(header.readUInt32LE(48), hasTwoBitSettings);
}

export function chipOfElf(bytes: Uint8Array): string | undefined {
  return targetIdOfElf(Buffer.from(bytes.subarray(0, ELF_HEADER_SIZE))).chip?.name;
}
