// Decompression, with the unpacked size held to a limit.
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@gpuc/ir';
import { Bytes, Malformed, refuseIfTooLarge } from '../bytes.js';
import { library } from '../libraries.js';
import { inMember, type Entry, type MemberPath } from './entry.js';

export const ZSTD_MAGIC = '\x28\xb5\x2f\xfd';
/** A larger stream is unpacked into a temporary file. */
const MAX_IN_MEMORY = 64 * 2 ** 20;
const MAX_STREAM_SIZE = 16 * 2 ** 30;
const CHUNK_SIZE = 2 ** 18;

export async function unzstd(packed: Buffer, size: number): Promise<Uint8Array> {
  refuseIfTooLarge(size);
  const decoder = new (library('zstddec').ZSTDDecoder)();
  await decoder.init();
  // The decoder takes a size of 0 for none, and would then trust the stream's own.
  return sized(() => decoder.decode(packed, Math.max(size, 1)), size);
}

/** `used` is the length of the stream, which `packed` may go on after. */
export function inflate(packed: Buffer, size: number): { content: Uint8Array; used: number } {
  refuseIfTooLarge(size);
  let used = 0;
  const content = sized(() => {
    const options = { info: true, maxOutputLength: Math.max(size, 1) };
    const result: unknown = process.getBuiltinModule('node:zlib').inflateSync(packed, options);
    const { buffer, engine } = result as { buffer: Buffer; engine: { bytesWritten: number } };
    used = engine.bytesWritten;
    return buffer;
  }, size);
  return { content, used };
}

function sized(unpack: () => Uint8Array, size: number): Uint8Array {
  let content: Uint8Array;
  try {
    content = unpack();
  } catch (error) {
    throw new Malformed(`its compressed data is damaged (${messageOf(error)})`);
  }
  if (content.length === size) return content;
  throw new Malformed(`its compressed data does not unpack to the ${size} bytes that it states`);
}

/** The length of the zstd frame at the start, from the headers of its blocks (RFC 8878). */
export function zstdFrameLength(bytes: Bytes): number {
  const descriptor = bytes.read(4, 1)[0];
  const isOneSegment = (descriptor & 0x20) !== 0;
  const sizeField = [Number(isOneSegment), 2, 4, 8][descriptor >> 6];
  let at = 5 + Number(!isOneSegment) + [0, 1, 2, 4][descriptor & 3] + sizeField;
  for (let isLast = false; !isLast;) {
    const header = bytes.read(at, 3).readUIntLE(0, 3);
    const isRepeatedByte = ((header >> 1) & 3) === 1;
    at += 3 + (isRepeatedByte ? 1 : header >> 3);
    isLast = (header & 1) === 1;
  }
  const hasChecksum = (descriptor & 4) !== 0;
  return at + (hasChecksum ? 4 : 0);
}

/** A finding's place is looked up long after its object was listed, so only the collector can tell. */
const openFiles = new FinalizationRegistry(closeSync);

/** Makes a stream readable by offset. A size that is stated beforehand can be refused at once. */
export async function collect(stream: AsyncIterable<Buffer>, statedSize = 0): Promise<Bytes> {
  refuseIfTooLong(statedSize);
  const chunks: Buffer[] = [];
  let file: TemporaryFile | undefined;
  let size = 0;
  for await (const chunk of stream) {
    refuseIfTooLong((size += chunk.length));
    chunks.push(chunk);
    if (Math.max(size, statedSize) <= MAX_IN_MEMORY) continue;
    file ??= temporaryFile();
    for (const held of chunks.splice(0)) writeFileSync(file.descriptor, held);
  }
  return file ? new Bytes(size, file.reader) : Bytes.of(Buffer.concat(chunks));
}

function refuseIfTooLong(size: number): void {
  if (size <= MAX_STREAM_SIZE) return;
  const limit = `${MAX_STREAM_SIZE / 2 ** 30} GiB`;
  throw new Malformed(`it unpacks to ${size} bytes or more, and the limit is ${limit}`);
}

interface TemporaryFile {
  readonly descriptor: number;
  readonly reader: (offset: number, length: number) => Uint8Array;
}

function temporaryFile(): TemporaryFile {
  const folder = mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'gpuc-'));
  const descriptor = openSync(join(folder, 'member'), 'w+');
  // Without a name, the file goes with the process, however that ends.
  rmSync(folder, { recursive: true });
  const reader = (offset: number, length: number): Uint8Array => {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, offset));
  };
  openFiles.register(reader, descriptor);
  return { descriptor, reader };
}

export function* chunksOf(bytes: Bytes): Generator<Buffer> {
  for (let at = 0; at < bytes.size; at += CHUNK_SIZE) yield bytes.peek(at, CHUNK_SIZE);
}

/** The libraries that unpack throw plain errors for a damaged file. */
export async function unpacking(open: () => Promise<Entry[]>, path: MemberPath): Promise<Entry[]> {
  try {
    return await open();
  } catch (error) {
    throw inMember(error instanceof Malformed ? error : new Malformed(messageOf(error)), path);
  }
}
