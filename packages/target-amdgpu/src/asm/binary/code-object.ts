import { GpucError, wholeFile, type ReadOptions } from '@gpuc/ir';
import { findChip } from '../../isa/chips.js';
import { chipOfElf, isAmdgpuElf, isElf, isTruncatedElf } from '../../objects/elf.js';
import type { MachineCode } from '../../objects/machine-code.js';
import { Bytes, Malformed } from '../../objects/bytes.js';
import { ElfFile } from '../../objects/elf-file.js';
import { metadataOfObject } from '../../objects/metadata.js';
import { codeSectionsOf } from '../../objects/read-elf.js';
import type { Program } from '../code/program.js';
import { readMachineCode } from './machine-program.js';

const BUNDLE = '__CLANG_OFFLOAD_BUNDLE__';
const COMPRESSED_BUNDLE = 'CCOB';

export function isCodeObject(bytes: Uint8Array): boolean {
  return isElf(bytes) || startsWith(bytes, BUNDLE) || startsWith(bytes, COMPRESSED_BUNDLE);
}

export function readCodeObject(name: string, content: Uint8Array, options: ReadOptions): Program {
  const program = readMachineCode(name, machineCodeOf(name, content, options), options);
  if (program.opcodes.length > 0) return program;
  throw new GpucError('input', 'this code object holds no code', wholeFile(name));
}

export function machineCodeOf(
  name: string,
  content: Uint8Array,
  options: ReadOptions,
): MachineCode {
  const refuse = (message: string, rule = 'input'): GpucError =>
    new GpucError(rule, message, wholeFile(name));
  const given = options.target?.cpu?.split(':')[0];
  const object = isElf(content) ? asBuffer(content) : unbundle(asBuffer(content), given, refuse);
  if (isTruncatedElf(object)) throw refuse('this object file is truncated');
  if (!isAmdgpuElf(object)) {
    throw refuse('this is an object file, but not one for AMDGPU', 'architecture');
  }
  const chip = findChip(chipOfElf(object) ?? given ?? '');
  if (chip === undefined) throw refuse('this code object names no known chip; give --mcpu');
  const waveSize = /.*(\+wavefrontsize(?:32|64))/.exec(options.target?.features ?? '')?.[1];
  try {
    const elf = new ElfFile(Bytes.of(object));
    const sections = codeSectionsOf(elf, chip);
    return { chip, features: waveSize ?? '', sections, metadataOf: metadataOfObject(elf) };
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    throw refuse(`can't read this object file: ${error.message}`);
  }
}

/** Takes one chip's object out of what `hipcc --genco` writes. */
function unbundle(
  bundle: Buffer,
  chip: string | undefined,
  refuse: (message: string) => GpucError,
): Buffer {
  if (!startsWith(bundle, BUNDLE)) {
    throw refuse("this bundle is compressed; unpack it with 'clang-offload-bundler --unbundle'");
  }
  let at = BUNDLE.length;
  const next = (): number => {
    if (at + 8 > bundle.length) throw refuse('this bundle of code objects is truncated');
    return Number(bundle.readBigUInt64LE((at += 8) - 8));
  };
  const objects: Buffer[] = [];
  for (let left = next(); left > 0; left--) {
    const [offset, size, nameLength] = [next(), next(), next()];
    at += nameLength;
    const object = bundle.subarray(offset, offset + size);
    if (isElf(object) && isAmdgpuElf(object)) objects.push(object);
  }
  if (objects.length === 0) throw refuse('this bundle holds no code object for AMDGPU');
  const chosen = objects.length === 1 ? objects[0] : objects.find((o) => chipOfElf(o) === chip);
  if (chosen !== undefined) return chosen;
  const chips = objects.map(chipOfElf).join(', ');
  throw refuse(`this bundle holds code for ${chips}; choose one with --mcpu`);
}

function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

function startsWith(bytes: Uint8Array, magic: string): boolean {
  return asBuffer(bytes).toString('latin1', 0, magic.length) === magic;
}
