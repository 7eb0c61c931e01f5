// A gzip stream around a container or an object.
import type { Bytes } from '../bytes.js';
import type { Entry, Lister, MemberPath } from './entry.js';
import { chunksOf, collect, unpacking } from './unpack.js';

export const GZIP_MAGIC = '\x1f\x8b\x08';
/** Enough for the stream's header, with a file name, and the first bytes of its content. */
const HEAD_SIZE = 2 ** 13;

/** Any other content is only counted: it has no name here that could mark it as assembly. */
export function listGzip(
  bytes: Bytes,
  path: MemberPath,
  list: Lister,
  isWanted: (head: Buffer) => boolean,
): Entry[] {
  if (!isWanted(headOf(bytes))) return [{ kind: 'unopened', path }];
  const inner = [...path, '(gzip)'];
  const open = async (): Promise<Entry[]> => {
    const { pipeline, Readable } = process.getBuiltinModule('node:stream');
    const { createGunzip } = process.getBuiltinModule('node:zlib');
    // An error at either end reaches whoever reads the content.
    const content = pipeline(Readable.from(chunksOf(bytes)), createGunzip(), () => undefined);
    return list(await collect(content), inner) ?? [];
  };
  // The stream states its size only modulo 4 GiB; code shrinks to about a quarter.
  return [{ kind: 'packed', path, size: bytes.size * 4, open: () => unpacking(open, path) }];
}

/** Empty if the stream is damaged from its start. */
function headOf(bytes: Bytes): Buffer {
  const { gunzipSync, constants } = process.getBuiltinModule('node:zlib');
  try {
    return gunzipSync(bytes.peek(0, HEAD_SIZE), { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return Buffer.alloc(0);
  }
}
