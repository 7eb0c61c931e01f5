import { isAscii } from 'node:buffer';
import {
  accessSync,
  closeSync,
  constants,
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
import type { RunKind } from './run-kind.js';

const entries = new ReadBuffer();

/** An entry ends in a byte for each hash of a variant, which is set once it has seen such a run. */
const VARIANT_SLOTS = 64;

interface Compiled {
  readonly script: Script;
  readonly seen: Buffer;
}

/**
 * Keeps V8's bytecode for scripts between runs, in the first of its folders that can be written.
 * V8 checks only a script's length, so an entry holds the whole source. The bytecode comes first,
 * as V8 copies it unless it is aligned.
 *
 * Each kind of run has its own entry, with only the functions that such runs have called; V8
 * compiles any other when it is called. Runs of no kind share one with every function compiled.
 */
export class CodeCache {
  /** Set once V8's flags may differ from those of a plain start. Until then `node:v8` need not load. */
  hasOwnFlags = process.execArgv.length > 0 || Boolean(process.env.NODE_OPTIONS);
  private readonly partial: (Compiled & { name: string; entry: string; text: string })[] = [];

  /** Filling an entry changes a setting that all threads share, so only one thread `mayFill`. */
  constructor(
    private readonly folders: readonly string[],
    private readonly mayFill: boolean,
    private readonly kind?: Pick<RunKind, 'name' | 'variant'>,
  ) {}

  /** `name` tells the script from others in the cache. */
  compile(name: string, filename: string, source: Buffer): Script {
    const text = source.toString(isAscii(source) ? 'latin1' : 'utf8');
    const find = (entry: string): Compiled | undefined => {
      for (const folder of this.folders) {
        const found = readEntry(`${folder}/${entry}`, source);
        const script = found && new Script(text, { filename, cachedData: found.bytecode });
        if (found && script?.cachedDataRejected === false) return { script, seen: found.seen };
      }
      return undefined;
    };
    if (this.kind !== undefined) {
      const ownName = `${name}-${this.kind.name}`;
      const entry = this.entryName(ownName);
      let compiled = find(entry);
      if (compiled === undefined && this.folders.some(isWritable)) {
        compiled = { script: new Script(text, { filename }), seen: Buffer.alloc(VARIANT_SLOTS) };
      }
      if (compiled !== undefined) {
        this.partial.push({ ...compiled, name: ownName, entry, text });
        return compiled.script;
      }
    }
    const entry = this.entryName(name);
    return (
      find(entry)?.script ??
      this.fill(entry, source, Buffer.alloc(VARIANT_SLOTS), () => compileWhole(text, filename)) ??
      new Script(text, { filename })
    );
  }

  /** Ends a run of a known kind. The first of each variant and exit status adds the functions that it called. */
  keepCalledFunctions(status: number): void {
    let slot = 0;
    for (const byte of Buffer.from(`${this.kind?.variant} ${status}`)) {
      slot = (slot * 31 + byte) % VARIANT_SLOTS;
    }
    for (const { script, seen, name, entry, text } of this.partial) {
      // The name differs if V8's flags have changed since.
      if (seen[slot] === 1 || entry !== this.entryName(name)) continue;
      seen[slot] = 1;
      this.fill(entry, Buffer.from(text), seen, () => script);
    }
  }

  /** Bytecode serves one version of V8 with one set of flags, and V8 refuses any other's. */
  private entryName(name: string): string {
    const tag = this.hasOwnFlags
      ? process.getBuiltinModule('node:v8').cachedDataVersionTag()
      : process.arch;
    return `${name}-${process.version}-${tag}`;
  }

  private fill(
    entry: string,
    source: Buffer,
    seen: Buffer,
    compile: () => Script,
  ): Script | undefined {
    const folder = this.mayFill ? this.folders.find(isWritable) : undefined;
    try {
      return folder === undefined ? undefined : fillEntry(folder, entry, [source, seen], compile);
    } catch {
      // A cache that can't be written costs only time.
      return undefined;
    }
  }
}

function isWritable(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function readEntry(path: string, source: Buffer): { bytecode: Buffer; seen: Buffer } | undefined {
  try {
    const entry = entries.read(path);
    const end = entry.length - VARIANT_SLOTS;
    const start = end - source.length;
    if (start <= 0 || source.compare(entry, start, end) !== 0) return undefined;
    return { bytecode: entry.subarray(0, start), seen: Buffer.from(entry.subarray(end)) };
  } catch {
    return undefined;
  }
}

/** Whole or not at all, since V8 trusts the bytecode. */
function fillEntry(folder: string, entry: string, rest: Buffer[], compile: () => Script): Script {
  const temporary = join(folder, `${entry}.${process.pid}.tmp`);
  const descriptor = openSync(temporary, 'wx', 0o644);
  try {
    const script = compile();
    writeFileSync(descriptor, Buffer.concat([script.createCachedData(), ...rest]));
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
