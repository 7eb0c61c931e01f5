import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const NOTHING = Buffer.alloc(0);
/** More than any script or its bytecode needs today. Pages that are never touched cost nothing. */
const USUAL_SIZE = 4 * 2 ** 20;

/** Reads file after file into the same memory, since fresh pages cost more than the reading. */
export class ReadBuffer {
  private memory = NOTHING;

  /** The file's bytes between `before` and `after`, valid until the next call. */
  read(path: string, before: Buffer = NOTHING, after: Buffer = NOTHING): Buffer {
    const descriptor = openSync(path, 'r');
    try {
      const end = before.length + fstatSync(descriptor).size;
      if (this.memory.length < end + after.length) {
        this.memory = Buffer.allocUnsafeSlow(Math.max(USUAL_SIZE, end + after.length));
      }
      let at = before.copy(this.memory);
      for (let count = -1; at < end && count !== 0; at += count) {
        count = readSync(descriptor, this.memory, at, end - at, null);
      }
      return this.memory.subarray(0, at + after.copy(this.memory, at));
    } finally {
      closeSync(descriptor);
    }
  }
}
