// V8 aborts the whole process when memory runs out, whichever thread it was. So a large input gets
// a process of its own, whose death this one can report as a fault of that file.
import type { Serializable } from 'node:child_process';
import { join } from 'node:path';
import { GpucError, wholeFile } from '@gpuc/ir';
import { cliRoot } from '../installation.js';
import { stderr } from '../output/streams.js';

/** The densest text of this size can be read in 1 GiB. */
const MOST_BYTES = 32 * 2 ** 20;
/** For a module that has just been read. The passes may need eight times as much. */
const MOST_HEAP = 192 * 2 ** 20;
/** Set for the child, which must not start another. */
const MARK = 'GPUC_OWN_PROCESS';
/** How V8, and the C++ runtime under it, say why they abort. */
const LAST_WORDS = /out of memory|\bOOM\b|bad_alloc|invalid (?:size|array length)/i;

export function needsOwnProcess(content: Uint8Array): boolean {
  return content.length > MOST_BYTES && !process.env[MARK];
}

/** Macros and includes can make a large module of a small file. Gives a test for after the reading. */
export function watchHeap(): () => boolean {
  const before = process.memoryUsage().heapUsed;
  return () => process.memoryUsage().heapUsed - before > MOST_HEAP && !process.env[MARK];
}

interface Task {
  /** The input's name. */
  readonly name: string;
  /** One of the scripts in `bin`, and its arguments. */
  readonly command: readonly [script: string, ...string[]];
  readonly stdin: Uint8Array | undefined;
  readonly message?: Serializable;
  readonly signal?: AbortSignal;
}

/** Gives the child's exit status and its message, if it sent one. Throws if it was killed. */
export async function runInOwnProcess(task: Task): Promise<{ status: number; reply: unknown }> {
  const [script, ...args] = task.command;
  const { fork } = process.getBuiltinModule('node:child_process');
  const child = fork(join(cliRoot, 'bin', script), args, {
    env: { ...process.env, [MARK]: '1' },
    stdio: ['pipe', 'inherit', 'pipe', 'ipc'],
    serialization: 'advanced',
  });
  const stop = (): void => void child.kill();
  task.signal?.addEventListener('abort', stop);
  const said: Buffer[] = [];
  let reply: unknown;
  child.stderr?.on('data', (chunk: Buffer) => said.push(chunk));
  child.on('message', (message) => (reply = message));
  // A child that dies stops reading, and its death says more than the broken pipe.
  child.stdin?.on('error', () => undefined).end(task.stdin);
  if (task.message !== undefined) child.send(task.message, () => undefined);
  const ending = await new Promise<number | string>((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => resolve(status ?? String(signal)));
  }).finally(() => task.signal?.removeEventListener('abort', stop));
  const words = Buffer.concat(said);
  // The system kills without a word when the machine's memory is used up.
  if (ending === 'SIGKILL' || (hasAborted(ending) && LAST_WORDS.test(words.toString()))) {
    throw outOfMemory(task.name);
  }
  stderr.write(words);
  if (typeof ending === 'number') return { status: ending, reply };
  const message = `the process that worked on it was stopped by ${ending}`;
  throw new GpucError('internal', message, wholeFile(task.name));
}

/** Windows has no signals, and gives the status that a shell would. */
function hasAborted(ending: number | string): boolean {
  return typeof ending === 'string' || ending === 134;
}

function outOfMemory(name: string): GpucError {
  const advice =
    "split it, or allow more: 'ulimit -v' may bound the process, and NODE_OPTIONS=--max-old-space-size=MIB sets the heap's limit";
  return new GpucError('input', 'there is not enough memory for this file', wholeFile(name), [
    { message: advice },
  ]);
}
