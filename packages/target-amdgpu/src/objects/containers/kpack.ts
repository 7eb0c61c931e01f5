// ROCm's kpack archives, which hold the device code that was taken out of host libraries.
import { messageOf } from '@gpuc/ir';
import { Bytes, Malformed, refuseIfTooLarge, wideNumber } from '../bytes.js';
import { library } from '../libraries.js';
import { listOf, recordOf } from '../metadata.js';
import { IS_BITCODE, isBitcode, type Entry, type Lister, type MemberPath } from './entry.js';
import { unzstd } from './unpack.js';

export const KPACK_MAGIC = 'KPAK';
const DAMAGED = 'its index does not match its contents';

export function listKpack(bytes: Bytes, path: MemberPath, list: Lister): Entry[] {
  const header = bytes.read(0, 16);
  const version = header.readUInt32LE(4);
  const index = version === 1 ? readIndex(bytes.read(wideNumber(header, 8))) : {};
  const scheme = index.compression_scheme;
  if (scheme !== 'none' && scheme !== 'zstd-per-kernel') {
    const reason = "this kpack archive has a version or a compression that gpuc can't read";
    return [{ kind: 'unchecked', path, reason }];
  }
  const blobs =
    scheme === 'none'
      ? listOf(index.blobs)
          .map(recordOf)
          .map(({ offset, size }) => bytes.slice(countOf(offset), countOf(size)))
      : framesOf(bytes.slice(countOf(index.zstd_offset)));
  const unlisted = new Set(blobs);
  const entries = Object.entries(recordOf(index.toc)).flatMap(([binary, byTarget]) =>
    Object.entries(recordOf(byTarget)).flatMap(([target, stated]): Entry[] => {
      const { ordinal, original_size: originalSize } = recordOf(stated);
      const blob = blobs.at(countOf(ordinal));
      if (blob === undefined) throw new Malformed(DAMAGED);
      unlisted.delete(blob);
      const inner = [...path, binary];
      const listed = (content: Bytes): Entry[] => {
        const what = isBitcode(content.peek(0, 4)) ? IS_BITCODE : 'is no code object';
        const found = list(content, inner);
        const reason = `the code for ${target} ${what}`;
        return found?.length ? found : [{ kind: 'unchecked', path: inner, target, reason }];
      };
      if (scheme === 'none') return listed(blob);
      const size = countOf(originalSize);
      refuseIfTooLarge(size);
      const open = async (): Promise<Entry[]> => listed(Bytes.of(await unzstd(blob.read(), size)));
      return [{ kind: 'packed', path: inner, size, target, open }];
    }),
  );
  if (unlisted.size > 0) throw new Malformed(DAMAGED);
  return entries;
}

function readIndex(packed: Buffer): Readonly<Record<string, unknown>> {
  try {
    // No list can be longer than the index, whatever length it states.
    const [index] = library('@msgpack/msgpack').decodeMulti(packed, {
      maxArrayLength: packed.length,
    });
    if (index === undefined) throw new Error('it is empty');
    return recordOf(index);
  } catch (error) {
    throw new Malformed(`its index is damaged (${messageOf(error)})`);
  }
}

/** A count, then each frame after its length. */
function framesOf(bytes: Bytes): Bytes[] {
  const frames: Bytes[] = [];
  for (let left = bytes.read(0, 4).readUInt32LE(), at = 4; left > 0; left--) {
    const frame = bytes.slice(at + 4, bytes.read(at, 4).readUInt32LE());
    frames.push(frame);
    at += 4 + frame.size;
  }
  return frames;
}

function countOf(value: unknown): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0) return value;
  throw new Malformed(DAMAGED);
}
