// The device code in an ELF file: a code object, or a host's executable, library or object.
import { Malformed, type Bytes } from '../bytes.js';
import { ElfFile, SHT_NOBITS, SHT_PROGBITS } from '../elf-file.js';
import type { ElfSection } from '../elf-file.js';
import { ELF64_START, ELF_HEADER_SIZE, isAmdgpuElf } from '../elf.js';
import { library } from '../libraries.js';
import { listOf, recordOf } from '../metadata.js';
import { BUNDLE_MAGIC, COMPRESSED_MAGIC, compressedBundle, imageEntries } from './bundles.js';
import { isCompressedBundle, listBundles } from './bundles.js';
import type { Entry, MemberPath } from './entry.js';

const BUNDLE_SECTIONS = ['.hip_fatbin', '.llvm.offloading'];
const CUDA_SECTIONS = ['.nv_fatbin', '__nv_relfatbin'];

export function listElf(bytes: Bytes, path: MemberPath): Entry[] {
  if (isAmdgpuElf(bytes.read(0, ELF_HEADER_SIZE))) return listCodeObject(bytes, path);
  const elf = new ElfFile(bytes);
  if (elf.sections.length === 0) return listEmbedded(bytes, path);
  return [...listSections(elf, path), ...listJoinedOn(elf, path)];
}

function listCodeObject(bytes: Bytes, path: MemberPath): Entry[] {
  const own: Entry = { kind: 'object', path, bytes };
  try {
    return [own, ...listJoinedOn(new ElfFile(bytes), path)];
  } catch (error) {
    // The damage is reported when the object is read, so that an archive's other members still are.
    if (error instanceof Malformed) return [own];
    throw error;
  }
}

/** What follows the file's own end, as after `cat`. */
function listJoinedOn(elf: ElfFile, path: MemberPath): Entry[] {
  return listEmbedded(elf.bytes.slice(Math.min(extentOf(elf), elf.bytes.size)), path);
}

function listSections(elf: ElfFile, path: MemberPath): Entry[] {
  // A file of debug information keeps every section's header, and none of the code.
  if (elf.sectionNamed('.text')?.type === SHT_NOBITS) return [];
  return elf.sections.flatMap((section): Entry[] => {
    const { name, type, size } = section;
    if (BUNDLE_SECTIONS.includes(name)) return listFatBinary(elf, section, path);
    if (CUDA_SECTIONS.includes(name)) {
      return [{ kind: 'unchecked', path, reason: `the code in ${name} is not for AMDGPU` }];
    }
    if (name.startsWith(BUNDLE_MAGIC)) {
      return imageEntries(elf.bytesOf(section), name.slice(BUNDLE_MAGIC.length), path);
    }
    // `.incbin` may put an object among the host's code, and objcopy in a section that is not loaded.
    const mayHoldCode = type === SHT_PROGBITS && !/^\.z?debug_/.test(name);
    return mayHoldCode && size > ELF_HEADER_SIZE ? listEmbedded(elf.bytesOf(section), path) : [];
  });
}

function listFatBinary(elf: ElfFile, section: ElfSection, path: MemberPath): Entry[] {
  const entries = section.type === SHT_NOBITS ? [] : listBundles(elf.bytesOf(section), path);
  if (entries.length > 0) return entries;
  const reference = elf.sectionNamed('.rocm_kpack_ref');
  const reason = reference
    ? `its device code was moved to ${kpackPaths(elf.bytesOf(reference).read())}; check that`
    : `its section ${section.name} has been emptied`;
  return [{ kind: 'unchecked', path, reason }];
}

function kpackPaths(reference: Buffer): string {
  try {
    const [fields] = library('@msgpack/msgpack').decodeMulti(reference);
    return listOf(recordOf(fields).kpack_search_paths).join(', ') || 'a kpack archive';
  } catch {
    return 'a kpack archive';
  }
}

/** Programs that load their kernels themselves keep them among their data, with nothing to mark them. */
export function listEmbedded(bytes: Bytes, path: MemberPath): Entry[] {
  const entries: Entry[] = [];
  let end = 0;
  for (const at of bytes.find(ELF64_START, COMPRESSED_MAGIC)) {
    if (at < end) continue;
    const rest = bytes.slice(at);
    const head = rest.peek(0, ELF_HEADER_SIZE);
    try {
      if (isCompressedBundle(head)) {
        const bundle = compressedBundle(rest, path);
        entries.push(...bundle.entries);
        end = at + bundle.size;
      } else if (isAmdgpuElf(head)) {
        const size = extentOf(new ElfFile(rest));
        entries.push({ kind: 'object', path, bytes: rest.slice(0, size) });
        end = at + size;
      }
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      const reason = `the device code at offset ${rest.start} can't be read: ${error.message}`;
      entries.push({ kind: 'unchecked', path, reason });
    }
  }
  return entries;
}

function extentOf({ sections, end }: ElfFile): number {
  return sections.reduce(
    (most, { type, offset, size }) => (type === SHT_NOBITS ? most : Math.max(most, offset + size)),
    Math.max(end, ELF_HEADER_SIZE),
  );
}
