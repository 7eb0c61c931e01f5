import { createSourceFile, GpucError, wholeFile, type ReadOptions } from '@gpuc/ir';
import type { Program } from '../code/program.js';
import { chipOfElf, isAmdgpuElf, isElf, isTruncatedElf } from '../../objects/elf.js';
import { readListing } from './listing.js';
import { disassemble } from '../../llvm/objdump.js';

const BUNDLE = '__CLANG_OFFLOAD_BUNDLE__';
const COMPRESSED_BUNDLE = 'CCOB';
/** A key and its value as a code object's metadata has them, in MessagePack. */
const WAVE64 = '.wavefront_size\x40';

export function isCodeObject(bytes: Uint8Array): boolean {
  return isElf(bytes) || startsWith(bytes, BUNDLE) || startsWith(bytes, COMPRESSED_BUNDLE);
}

/** Reads a code object through its listing, whose lines are the places that findings name. */
export function readCodeObject(name: string, content: Uint8Array, options: ReadOptions): Program {
  const refuse = (message: string, rule = 'input'): GpucError =>
    new GpucError(rule, message, wholeFile(name));
  const given = options.target?.cpu?.split(':')[0];
  const object = isElf(content) ? asBuffer(content) : unbundle(asBuffer(content), given, refuse);
  if (isTruncatedElf(object)) throw refuse('this object file is truncated');
  if (!isAmdgpuElf(object)) {
    throw refuse('this is an object file, but not one for AMDGPU', 'architecture');
  }
  const stated = chipOfElf(object);
  const chip = stated ?? given;
  if (chip === undefined) throw refuse('this code object names no known chip; give --mcpu');
  if (/^gfx[67]\d\d$/.test(chip)) throw refuse(`LLVM has no disassembler for ${chip}`);
  const wave64 =
    object.includes(WAVE64, 0, 'latin1') ||
    options.target?.features?.includes('+wavefrontsize64') === true;
  const purpose = 'reading a code object';
  const request = { object, file: name, chip, wave64, purpose, flags: ['-r', '-t'] };
  const text = disassemble(request, options).replace('<stdin>', () => name);
  const whyEmpty = 'this code object holds no code';
  const program = readListing(createSourceFile(name, text), options, whyEmpty);
  program.readOnly = 'a code object';
  program.stated = { cpu: chip, ...(wave64 && { features: '+wavefrontsize64' }) };
  return program;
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
