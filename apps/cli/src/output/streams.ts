import { fstatSync, statSync, writeSync } from 'node:fs';
import { errorCode, fileError } from '../failure.js';

/** A standard stream, written without Node's stream machinery, which is slow to load. */
class Stream {
  constructor(
    private readonly descriptor: number,
    private readonly name: string,
  ) {}

  get isTerminal(): boolean {
    // `node:tty` is slow to load, so what is plainly no terminal is ruled out first.
    const file = fstatSync(this.descriptor);
    if (!file.isCharacterDevice()) return false;
    if (file.rdev === statSync('/dev/null', { throwIfNoEntry: false })?.rdev) return false;
    return process.getBuiltinModule('node:tty').isatty(this.descriptor);
  }

  get hasColour(): boolean {
    return !process.env.NO_COLOR && process.env.TERM !== 'dumb' && this.isTerminal;
  }

  /** What a closed pipe can't take is dropped, so that the run still ends with its true status. */
  write(data: string | Uint8Array): void {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    try {
      for (let at = 0; at < bytes.length;) {
        at += whenReady(() => writeSync(this.descriptor, bytes, at));
      }
    } catch (error) {
      // With stderr gone there is nowhere to complain.
      if (errorCode(error) === 'EPIPE' || this === stderr) return;
      throw fileError('write', this.name, error);
    }
  }
}

export const stdout = new Stream(1, '<stdout>');
export const stderr = new Stream(2, '<stderr>');

/** Retries a transfer on a descriptor that the parent process has made non-blocking. */
export function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
