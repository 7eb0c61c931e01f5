import type * as ChildProcess from 'node:child_process';

/** Loaded on first use: it brings in Node's networking, which a run without LLVM never needs. */
export function childProcess(): typeof ChildProcess {
  return process.getBuiltinModule('node:child_process');
}
