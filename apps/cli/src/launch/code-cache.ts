import { isAscii } from 'node:buffer';
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/**
 * Keeps V8's bytecode for scripts between runs, in the first of its folders that can be written.
 * V8 checks only a script's length, so an entry is the whole source and then the bytecode.
 */
export class CodeCache {
  /** Filling an entry changes a setting that all threads share, so only one thread `mayFill`. */
  constructor(
    private readonly folders: readonly string[],
    private readonly mayFill: boolean,
  ) {}

  /** `name` tells the script from others in the cache. */
  compile(name: string, filename: string, source: Buffer): Script {
    const text = source.toString(isAscii(source) ? 'latin1' : 'utf8');
    // The tag differs for each version of V8, and each set of its flags.
    const entry = `${name}-${cachedDataVersionTag()}`;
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
    const entry = readFileSync(path);
    const isCurrent = entry.length > source.length && source.compare(entry, 0, source.length) === 0;
    return isCurrent ? entry.subarray(source.length) : undefined;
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
    writeFileSync(descriptor, Buffer.concat([source, script.createCachedData()]));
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
  setFlagsFromString('--no-lazy');
  try {
    return new Script(text, { filename });
  } finally {
    setFlagsFromString('--lazy');
  }
}
