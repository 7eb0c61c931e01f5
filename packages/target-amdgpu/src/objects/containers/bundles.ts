// Clang's offload bundles, plain and compressed, and its offload binaries.
import { Bytes, Malformed, refuseIfTooLarge, stringAt, wideNumber } from '../bytes.js';
import { ELF_HEADER_SIZE, ELF_MAGIC, isAmdgpuElf } from '../elf.js';
import { IS_BITCODE, isBitcode, startsWith, type Entry, type MemberPath } from './entry.js';
import { inflate, unzstd, ZSTD_MAGIC, zstdFrameLength } from './unpack.js';

export const BUNDLE_MAGIC = '__CLANG_OFFLOAD_BUNDLE__';
export const COMPRESSED_MAGIC = 'CCOB';
export const OFFLOAD_MAGIC = '\x10\xff\x10\xad';

/** By version. The unpacked size and an 8-byte hash end each. */
const COMPRESSED_HEADER_SIZES = new Map([
  [1, 20],
  [2, 24],
  [3, 32],
]);
const [ZLIB, ZSTD] = [0, 1];
const MAX_ID_LENGTH = 4096;

interface Listed {
  readonly entries: Entry[];
  /** How many bytes it takes. */
  readonly size: number;
}

/** One for each translation unit, with zeros between them, as a linker joins their sections. */
export function listBundles(bytes: Bytes, path: MemberPath): Entry[] {
  const lists: Entry[][] = [];
  for (let at = skipZeros(bytes, 0); at < bytes.size;) {
    const rest = bytes.slice(at);
    const head = rest.peek(0, BUNDLE_MAGIC.length);
    const list = startsWith(head, COMPRESSED_MAGIC)
      ? compressedBundle
      : startsWith(head, OFFLOAD_MAGIC)
        ? offloadBinary
        : plainBundle;
    const { entries, size } = list(rest, path);
    lists.push(entries);
    at = skipZeros(bytes, at + size);
  }
  return lists.flat();
}

function skipZeros(bytes: Bytes, start: number): number {
  const zeros = Buffer.alloc(2 ** 13);
  for (let at = start; at < bytes.size; at += zeros.length) {
    const chunk = bytes.peek(at, zeros.length);
    if (!chunk.equals(zeros.subarray(0, chunk.length))) return at + chunk.findIndex(Boolean);
  }
  return bytes.size;
}

function plainBundle(bytes: Bytes, path: MemberPath): Listed {
  if (!startsWith(bytes.peek(0, BUNDLE_MAGIC.length), BUNDLE_MAGIC)) {
    throw new Malformed(`there is no bundle at offset ${bytes.start}, where one should start`);
  }
  const entries: Entry[] = [];
  let at = BUNDLE_MAGIC.length + 8;
  let [end, taken] = [0, 0];
  for (let left = wideNumber(bytes.read(at - 8, 8), 0); left > 0; left--) {
    const fields = bytes.read(at, 24);
    const [offset, size, idLength] = [0, 8, 16].map((field) => wideNumber(fields, field));
    if (idLength > MAX_ID_LENGTH) throw new Malformed("a bundle's table of entries is damaged");
    const id = bytes.read(at + 24, idLength).toString();
    at += 24 + idLength;
    if (size === 0) continue;
    entries.push(...imageEntries(bytes.slice(offset, size), id, path));
    end = Math.max(end, offset + size);
    if ((taken += size) > end) throw new Malformed("a bundle's entries overlap");
  }
  return { entries, size: Math.max(at, end) };
}

/** `id` is like `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`. */
export function imageEntries(bytes: Bytes, id: string, path: MemberPath): Entry[] {
  const head = bytes.peek(0, ELF_HEADER_SIZE);
  if (isAmdgpuElf(head)) return [{ kind: 'object', path, bytes }];
  if (id.startsWith('host-')) return [];
  const target = /amdgcn.*?-(gfx.*)$/.exec(id)?.[1];
  const isForeign = !id.includes('amdgcn-') || startsWith(head, ELF_MAGIC);
  const what = isForeign ? 'is not for AMDGPU' : isBitcode(head) ? IS_BITCODE : 'is no code object';
  return [{ kind: 'unchecked', path, target, reason: `the code for ${target ?? id} ${what}` }];
}

/** Whether these bytes start a compressed bundle, and don't just spell its magic. */
export function isCompressedBundle(head: Buffer): boolean {
  const headerSize = head.length >= 40 && COMPRESSED_HEADER_SIZES.get(head.readUInt16LE(4));
  if (!headerSize || !startsWith(head, COMPRESSED_MAGIC)) return false;
  const method = head.readUInt16LE(6);
  return (
    method <= ZSTD && startsWith(head.subarray(headerSize), method === ZLIB ? 'x' : ZSTD_MAGIC)
  );
}

export function compressedBundle(bytes: Bytes, path: MemberPath): Listed {
  const start = bytes.read(0, 8);
  const [version, method] = [start.readUInt16LE(4), start.readUInt16LE(6)];
  const headerSize = COMPRESSED_HEADER_SIZES.get(version);
  if (headerSize === undefined || method > ZSTD) {
    const reason = `a compressed bundle has version ${version} and method ${method}, which gpuc can't unpack`;
    return { entries: [{ kind: 'unchecked', path, reason }], size: bytes.size };
  }
  const header = bytes.read(0, headerSize);
  const size = version === 3 ? wideNumber(header, 16) : header.readUInt32LE(headerSize - 12);
  refuseIfTooLarge(size);
  const rest = bytes.slice(headerSize);
  const total = version === 3 ? wideNumber(header, 8) : header.readUInt32LE(8);
  const stream = rest.slice(
    0,
    version === 1 ? streamLength(rest, method, size) : total - headerSize,
  );
  const open = async (): Promise<Entry[]> => {
    const packed = stream.read();
    const content = method === ZSTD ? await unzstd(packed, size) : inflate(packed, size).content;
    const hash = process.getBuiltinModule('node:crypto').createHash('md5').update(content).digest();
    if (!hash.subarray(0, 8).equals(header.subarray(-8))) {
      throw new Malformed("a compressed bundle's content does not match its hash");
    }
    return plainBundle(Bytes.of(content), path).entries;
  };
  return { entries: [{ kind: 'packed', path, size, open }], size: headerSize + stream.size };
}

/** Version 1 does not say where a bundle ends. No zlib stream is twice as long as its content. */
function streamLength(rest: Bytes, method: number, size: number): number {
  return method === ZSTD ? zstdFrameLength(rest) : inflate(rest.peek(0, size * 2 + 64), size).used;
}

function offloadBinary(bytes: Bytes, path: MemberPath): Listed {
  const header = bytes.read(0, 32);
  const version = header.readUInt32LE(4);
  if (version !== 1) {
    const reason = `an offload binary has version ${version}, which gpuc can't read`;
    return { entries: [{ kind: 'unchecked', path, reason }], size: bytes.size };
  }
  const whole = bytes.slice(0, wideNumber(header, 8));
  const entry = whole.read(wideNumber(header, 16), 40);
  const [tableAt, count, offset, size] = [8, 16, 24, 32].map((field) => wideNumber(entry, field));
  const table = whole.read(tableAt, count * 16);
  const textAt = (at: number): string => stringAt(whole.peek(wideNumber(table, at), 256), 0);
  const strings = new Map<string, string>();
  for (let at = 0; at < table.length; at += 16) strings.set(textAt(at), textAt(at + 8));
  const id = `${strings.get('triple') ?? ''}-${strings.get('arch') ?? ''}`;
  return { entries: imageEntries(whole.slice(offset, size), id, path), size: whole.size };
}
