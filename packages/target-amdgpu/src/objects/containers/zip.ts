// Wheels and other ZIP files.
import type * as Zip from 'yauzl';
import { Malformed, type Bytes } from '../bytes.js';
import { library } from '../libraries.js';
import type { Entry, Lister, MemberPath } from './entry.js';
import { chunksOf, collect, unpacking } from './unpack.js';

export const ZIP_MAGIC = 'PK\x03\x04';
const END_MAGIC = 'PK\x05\x06';
const END_SIZE = 22;
const MAX_COMMENT_SIZE = 0xffff;
/** Enough of a deflated stream to give the first bytes of its content. */
const HEAD_SIZE = 1024;

/** Tells from its first bytes and its name whether a member is worth unpacking. */
export type Sieve = (head: Buffer, name: string) => boolean;

/** The ZIP file at the end of a script or a program that unpacks it. */
export function zipBehindPrefix(bytes: Bytes): Bytes | undefined {
  const tailStart = Math.max(bytes.size - END_SIZE - MAX_COMMENT_SIZE, 0);
  const tail = bytes.read(tailStart);
  const at = tail.lastIndexOf(END_MAGIC, -END_SIZE, 'latin1');
  if (at < 0 || at + END_SIZE + tail.readUInt16LE(at + 20) !== tail.length) return undefined;
  // Offsets count from the file's start, or from where the ZIP file was joined on.
  const prefix = tailStart + at - tail.readUInt32LE(at + 12) - tail.readUInt32LE(at + 16);
  return bytes.slice(Math.max(prefix, 0));
}

export function listZip(bytes: Bytes, path: MemberPath, list: Lister, isWanted: Sieve): Entry[] {
  const open = async (): Promise<Entry[]> => {
    const zip = await openZip(bytes);
    const entries: Entry[] = [];
    for await (const member of zip.eachEntry()) {
      // As bytes, since the library would refuse a name that is unsafe to extract.
      const name = member.fileNameRaw.toString();
      const inner = [...path, name];
      if (member.isEncrypted() || ![0, 8].includes(member.compressionMethod)) {
        const reason = "it is encrypted, or compressed by a method that gpuc can't unpack";
        entries.push({ kind: 'unchecked', path: inner, reason });
      } else if (isWanted(await headOf(zip, member, bytes), name)) {
        const open = async (): Promise<Entry[]> => list(await unpacked(zip, member), inner) ?? [];
        const size = member.uncompressedSize;
        entries.push({ kind: 'packed', path: inner, size, open: () => unpacking(open, inner) });
      }
    }
    return entries;
  };
  // What the members unpack to is not known yet; code shrinks to about a quarter.
  return [{ kind: 'packed', path, size: bytes.size * 4, open: () => unpacking(open, path) }];
}

function openZip(bytes: Bytes): Promise<Zip.ZipFile> {
  const { RandomAccessReader, fromRandomAccessReaderPromise } = library('yauzl');
  const { Readable } = process.getBuiltinModule('node:stream');
  // The library expects an error from the stream, not from asking for one.
  function* range(start: number, end: number): Generator<Buffer> {
    yield* chunksOf(bytes.slice(start, end - start));
  }
  class Reader extends RandomAccessReader {
    override _readStreamForRange(start: number, end: number): InstanceType<typeof Readable> {
      return Readable.from(range(start, end), { objectMode: false });
    }

    // The library's own makes a stream for each header, and a wheel has thousands.
    override read(
      ...[into, offset, length, at, done]: Parameters<Zip.RandomAccessReader['read']>
    ): void {
      Promise.resolve()
        .then(() => bytes.read(at, length).copy(into, offset))
        .then(() => done(null), done);
    }
  }
  const options = { autoClose: false, decodeStrings: false };
  return fromRandomAccessReaderPromise(new Reader(), bytes.size, options);
}

async function headOf(zip: Zip.ZipFile, member: Zip.Entry, bytes: Bytes): Promise<Buffer> {
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(member, { minimal: true });
  const start = bytes.read(fileDataStart, Math.min(HEAD_SIZE, member.compressedSize));
  if (member.compressionMethod === 0) return start;
  const { inflateRawSync, constants } = process.getBuiltinModule('node:zlib');
  return inflateRawSync(start, { finishFlush: constants.Z_SYNC_FLUSH });
}

function unpacked(zip: Zip.ZipFile, member: Zip.Entry): Promise<Bytes> {
  async function* checked(): AsyncGenerator<Buffer> {
    const { crc32 } = process.getBuiltinModule('node:zlib');
    let sum = 0;
    for await (const chunk of (await zip.openReadStreamPromise(member)) as AsyncIterable<Buffer>) {
      sum = crc32(chunk, sum);
      yield chunk;
    }
    if (sum !== member.crc32) throw new Malformed('its content does not match its checksum');
  }
  return collect(checked(), member.uncompressedSize);
}
