// Wheels and other ZIP files.
import { messageOf } from '@gpuc/ir';
import type * as Zip from 'yauzl';
import { Malformed, type Bytes } from '../bytes.js';
import { library } from '../libraries.js';
import { inMember, type Entry, type Lister, type MemberPath } from './entry.js';
import { collect } from './unpack.js';

export const ZIP_MAGIC = 'PK\x03\x04';
const CHUNK_SIZE = 2 ** 18;
/** Enough of a deflated stream to give the first bytes of its content. */
const HEAD_SIZE = 1024;

/** Tells from its first bytes and its name whether a member is worth unpacking. */
export type Sieve = (head: Buffer, name: string) => boolean;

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
        entries.push({ kind: 'packed', path: inner, size, open: () => worded(open, inner) });
      }
    }
    return entries;
  };
  // What the members unpack to is not known yet; code shrinks to about a quarter.
  return [{ kind: 'packed', path, size: bytes.size * 4, open: () => worded(open, path) }];
}

/** The library throws plain errors for a damaged file. */
async function worded(open: () => Promise<Entry[]>, path: MemberPath): Promise<Entry[]> {
  try {
    return await open();
  } catch (error) {
    throw inMember(error instanceof Malformed ? error : new Malformed(messageOf(error)), path);
  }
}

function openZip(bytes: Bytes): Promise<Zip.ZipFile> {
  const { RandomAccessReader, fromRandomAccessReaderPromise } = library('yauzl');
  const { Readable } = process.getBuiltinModule('node:stream');
  function* chunks(start: number, end: number): Generator<Buffer> {
    for (let at = start; at < end; at += CHUNK_SIZE)
      yield bytes.read(at, Math.min(CHUNK_SIZE, end - at));
  }
  class Reader extends RandomAccessReader {
    override _readStreamForRange(start: number, end: number): InstanceType<typeof Readable> {
      return Readable.from(chunks(start, end), { objectMode: false });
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
