/** A container or object that is cut short, or whose tables contradict it. */
export class Malformed extends Error {
  /** The members that lead to it, outermost first. */
  member: readonly string[] | undefined = undefined;
}

type Reader = (offset: number, length: number) => Uint8Array;

/** The most that is held in memory as one piece: a section, a table, an unpacked bundle. */
export const MAX_PIECE_SIZE = 2 ** 30;
const SEARCH_CHUNK = 2 ** 20;

/** A range of a file, which is read by offset and only as far as it is needed. */
export class Bytes {
  constructor(
    readonly size: number,
    private readonly reader: Reader,
    /** Where it starts in what `reader` reads. */
    readonly start = 0,
  ) {}

  static of(content: Uint8Array): Bytes {
    return new Bytes(content.length, (offset, length) => content.subarray(offset, offset + length));
  }

  slice(offset: number, size = this.size - offset): Bytes {
    if (offset < 0 || size < 0 || offset + size > this.size) throw new Malformed('it is truncated');
    return new Bytes(size, this.reader, this.start + offset);
  }

  read(offset = 0, length = this.size - offset): Buffer {
    const { start } = this.slice(offset, length);
    refuseIfTooLarge(length);
    const { buffer, byteOffset, byteLength } = this.reader(start, length);
    if (byteLength < length) throw new Malformed('it is truncated');
    return Buffer.from(buffer, byteOffset, byteLength);
  }

  /** As `read`, but it stops at the end. */
  peek(offset: number, length: number): Buffer {
    return this.read(offset, Math.min(length, this.size - offset));
  }

  /** Each offset at which one of the texts stands, in order. Their characters are bytes. */
  *find(...texts: readonly string[]): Generator<number> {
    const overlap = Math.max(...texts.map(({ length }) => length));
    for (let start = 0; start < this.size; start += SEARCH_CHUNK) {
      const chunk = this.peek(start, SEARCH_CHUNK + overlap);
      const hits: number[] = [];
      for (const text of texts) {
        for (let at = -1; (at = chunk.indexOf(text, at + 1, 'latin1')) >= 0 && at < SEARCH_CHUNK;) {
          hits.push(start + at);
        }
      }
      yield* hits.sort((a, b) => a - b);
    }
  }
}

export function refuseIfTooLarge(size: number): void {
  if (size <= MAX_PIECE_SIZE) return;
  const limit = `${MAX_PIECE_SIZE / 2 ** 30} GiB`;
  throw new Malformed(`one piece of it takes ${size} bytes, and the limit is ${limit}`);
}

/** A 64-bit field. One past 2^53 is rounded, which leaves it far outside any file. */
export function wideNumber(bytes: Buffer, at: number): number {
  return bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;
}

/** The text up to the next zero byte. */
export function stringAt(table: Buffer, start: number): string {
  return table.toString('utf8', start, Math.max(table.indexOf(0, start), start));
}
