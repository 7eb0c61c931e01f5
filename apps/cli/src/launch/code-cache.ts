import { isAscii } from 'node:buffer';
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { ReadBuffer } from './read-buffer.js';

const entries = new ReadBuffer();

/**
 * Keeps V8's bytecode for scripts between runs, in the first of its folders that can be written.
 * V8 checks only a script's length, so an entry holds the whole source. The bytecode comes first,
 * as V8 copies it unless it is aligned.
 */
export class CodeCache {
  /** Set once V8's flags may differ from those of a plain start. Until then `node:v8` need not load. */
  hasOwnFlags = process.execArgv.length > 0 || Boolean(process.env.NODE_OPTIONS);

  /** Filling an entry changes a setting that all threads share, so only one thread `mayFill`. */
  constructor(
    private readonly folders: readonly string[],
    private readonly mayFill: boolean,
  ) {}

  /** `name` tells the script from others in the cache. */
  compile(name: string, filename: string, source: Buffer): Script {
    const text = source.toString(isAscii(source) ? 'latin1' : 'utf8');
    // Bytecode serves one version of V8 with one set of flags, and V8 refuses any other's.
    const tag = this.hasOwnFlags
      ? process.getBuiltinModule('node:v8').cachedDataVersionTag()
      : process.arch;
    const entry = `${name}-${process.version}-${tag}`;
    for (const folder of this.folders) {
      const cachedData = readEntry(`${folder}/${entry}`, source);
      const script = cachedData && new Script(text, { filename, cachedData });
      if (script?.cachedDataRejected === false) return script;
    }
    for (const folder of this.mayFill ? this.folders : []) {
      try {
        return fillEntry(folder, entry, source, () => compileWhole(text, filename));
      } catch {
        // A cache that can't be written costs only time.
      }
    }
    return new Script(text, { filename });
  }
}

function readEntry(path: string, source: Buffer): Buffer | undefined {
  try {
    const entry = entries.read(path);
    const end = entry.length - source.length;
    return end > 0 && source.compare(entry, end) === 0 ? entry.subarray(0, end) : undefined;
  } catch {
    return undefined;
  }
}

/** Whole or not at all, since V8 trusts the bytecode. */
function fillEntry(folder: string, entry: string, source: Buffer, compile: () => Script): Script {
  mkdirSync(folder, { recursive: true });
  const temporary = join(folder, `${entry}.${process.pid}.tmp`);
  const descriptor = openSync(temporary, 'wx', 0o644);
  try {
    const script = compile();
    writeFileSync(descriptor, Buffer.concat([script.createCachedData(), source]));
    fsyncSync(descriptor);
    renameSync(temporary, join(folder, entry));
    return script;
  } finally {
    closeSync(descriptor);
    rmSync(temporary, { force: true });
  }
}

/** V8 would otherwise leave each function until its first call, and out of the cache. */
function compileWhole(text: string, filename: string): Script {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  try {
    return new Script(text, { filename });
  } finally {
    setFlagsFromString('--lazy');
  }
}
