// Finds the device code in a file by its content, through containers inside containers.
import { Malformed, type Bytes } from '../bytes.js';
import { ELF64_START, ELF_MAGIC } from '../elf.js';
import { ARCHIVE_MAGIC, listArchive, THIN_ARCHIVE_MAGIC } from './archive.js';
import { BUNDLE_MAGIC, COMPRESSED_MAGIC, listBundles, OFFLOAD_MAGIC } from './bundles.js';
import { inMember, IS_BITCODE, isBitcode, startsWith } from './entry.js';
import type { Entry, Lister, MemberPath } from './entry.js';
import { GZIP_MAGIC, listGzip } from './gzip.js';
import { listElf, listEmbedded } from './host.js';
import { KPACK_MAGIC, listKpack } from './kpack.js';
import { isTar, listTar, TAR_HEADER_SIZE } from './tar.js';
import { ZSTD_MAGIC } from './unpack.js';
import { listZip, ZIP_MAGIC, zipBehindPrefix } from './zip.js';

export type { Entry, MemberPath } from './entry.js';

/** How many of a file's first bytes tell its kind. */
export const HEAD_SIZE = TAR_HEADER_SIZE;
const MAX_DEPTH = 8;
/** Source has includes and needs a chip, so inside a container it is only named. */
const ASSEMBLY_NAME = /\.(?:s|asm|amdgcn|isa)$/i;
/** xz, zstd, bzip2 at each block size, LZ4, 7z and RPM. */
const OTHER_PACKINGS = [
  '\xfd7zXZ',
  ZSTD_MAGIC,
  ...Array.from({ length: 9 }, (_, size) => `BZh${size + 1}1AY&SY`),
  '\x04\x22\x4d\x18',
  '7z\xbc\xaf',
  '\xed\xab\xee\xdb',
];
const PACKED_CODE_NAME =
  /\.(?:(?:co|hsaco|hipfb|kpack|kdb|so[.\d]*|[oas]|asm|amdgcn|tar|whl)\.\w+|t[xb]z2?|tzst|7z|rpm)$/i;
/** Windows' programs and x86-64 objects. */
const WINDOWS_MAGICS = ['MZ\x90\0', 'MZx\0', '\x64\x86'];

function unchecked(reason: string): Lister {
  return (_, path) => [{ kind: 'unchecked', path, reason }];
}

/** By the first bytes of the file. The first row that fits counts. */
const LISTERS: readonly (readonly [readonly string[], Lister])[] = [
  [[ELF64_START], listElf],
  [[ELF_MAGIC, ...WINDOWS_MAGICS], listEmbedded],
  [[BUNDLE_MAGIC, COMPRESSED_MAGIC, OFFLOAD_MAGIC], listBundles],
  [[ARCHIVE_MAGIC], (bytes, path) => listArchive(bytes, path, listEntries)],
  [[ZIP_MAGIC], (bytes, path) => listZip(bytes, path, listEntries, mayHoldCode)],
  [[KPACK_MAGIC], (bytes, path) => listKpack(bytes, path, listEntries)],
  [[GZIP_MAGIC], (bytes, path) => listGzip(bytes, path, listEntries, mayHoldCode)],
  [[THIN_ARCHIVE_MAGIC], unchecked('a thin archive only names its members; check those files')],
  [OTHER_PACKINGS, (_, path) => [{ kind: 'unopened', path }]],
];

function listerOf(head: Buffer): Lister | undefined {
  // A tar file starts with a member's name, which may spell anything.
  if (isTar(head)) return (bytes, path) => listTar(bytes, path, listEntries);
  return LISTERS.find(([magics]) => magics.some((magic) => startsWith(head, magic)))?.[1];
}

export function isContainer(head: Buffer): boolean {
  return listerOf(head) !== undefined;
}

/** Of a file that gpuc does not open, only the name can tell whether it may hold code. */
export function isPackedCode(name: string): boolean {
  return PACKED_CODE_NAME.test(name);
}

function mayHoldCode(head: Buffer, name = ''): boolean {
  return isContainer(head) || isBitcode(head) || ASSEMBLY_NAME.test(name);
}

/** Undefined if the bytes are no container and no object. Throws a `Malformed`. */
export function listEntries(bytes: Bytes, path: MemberPath = []): Entry[] | undefined {
  try {
    if (path.length > MAX_DEPTH)
      throw new Malformed(`it is more than ${MAX_DEPTH} containers deep`);
    const head = bytes.peek(0, HEAD_SIZE);
    if (isBitcode(head)) return namedIfHolds(bytes, ['amdgcn'], path, `it ${IS_BITCODE}`);
    const list = listerOf(head);
    if (list !== undefined) return list(bytes, path);
    const zip = zipBehindPrefix(bytes);
    if (zip !== undefined) return listZip(zip, path, listEntries, mayHoldCode);
    if (!ASSEMBLY_NAME.test(path.at(-1) ?? '')) return undefined;
    const signs = ['s_endpgm', 's_setpc', 's_set_pc', '.amdgcn', '.amdhsa'];
    return namedIfHolds(bytes, signs, path, 'it is assembly source; unpack it, and check that');
  } catch (error) {
    throw inMember(error, path);
  }
}

function namedIfHolds(bytes: Bytes, signs: string[], path: MemberPath, reason: string): Entry[] {
  return bytes.find(...signs).next().done ? [] : [{ kind: 'unchecked', path, reason }];
}
