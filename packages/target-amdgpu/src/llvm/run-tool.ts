import { GpucError, wholeFile } from '@gpuc/ir';
import { childProcess } from './child-process.js';
import type { LlvmTool } from './find-tool.js';

export interface ToolRun {
  readonly args: readonly string[];
  /** Sent to standard input. LLVM's tools read `-`, so no temporary file is needed. */
  readonly input: string | Uint8Array;
  /** The user's file, which a failure is reported against. */
  readonly file: string;
}

export interface ToolOutput {
  readonly stdout: Buffer;
  /** The tool's warnings. */
  readonly stderr: string;
}

interface Ending extends ToolOutput {
  readonly status: number | null;
  readonly signal: string | null;
}

const MAX_OUTPUT = 2 ** 31 - 1;
const MAX_SHOWN_LINES = 20;

/** Runs a tool to its end. If it fails, throws a `GpucError` with the tool's own messages. */
export function runLlvmToolSync(tool: LlvmTool, run: ToolRun): ToolOutput {
  tool.onCommand?.([tool.path, ...run.args]);
  const result = childProcess().spawnSync(tool.path, run.args, {
    input: run.input,
    maxBuffer: MAX_OUTPUT,
  });
  const { error, status, signal } = result;
  if (error && status === null && signal === null) throw notStarted(tool, run, error);
  return checked(tool, run, { ...result, stderr: result.stderr.toString() });
}

/** As `runLlvmToolSync`. If `signal` aborts, the tool is killed and the signal's reason thrown. */
export async function runLlvmTool(
  tool: LlvmTool,
  run: ToolRun,
  signal?: AbortSignal,
): Promise<ToolOutput> {
  signal?.throwIfAborted();
  tool.onCommand?.([tool.path, ...run.args]);
  const child = childProcess().spawn(tool.path, run.args, { signal, killSignal: 'SIGKILL' });
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let failure: Error | undefined;
  child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
  child.on('error', (error) => (failure = error));
  // A tool that stops reading early says why through its exit status.
  child.stdin.on('error', () => undefined).end(run.input);
  await new Promise((resolve) => child.on('close', resolve));
  signal?.throwIfAborted();
  if (failure !== undefined) throw notStarted(tool, run, failure);
  return checked(tool, run, {
    status: child.exitCode,
    signal: child.signalCode,
    stdout: Buffer.concat(stdout),
    stderr: Buffer.concat(stderr).toString(),
  });
}

function notStarted(tool: LlvmTool, { file }: ToolRun, error: Error): GpucError {
  return new GpucError('llvm', `can't run ${tool.path}: ${error.message}`, wholeFile(file));
}

function checked(tool: LlvmTool, { file }: ToolRun, ending: Ending): ToolOutput {
  const { status, signal, stdout, stderr } = ending;
  // LLVM only mentions this, and then encodes for the oldest chips or crashes.
  const chip = /^'(.*)' is not a recognized processor for this target/m.exec(stderr)?.[1];
  if (chip !== undefined) {
    const message = `${tool.name} from LLVM ${tool.version} does not know the chip '${chip}'`;
    const hint = 'give the folder of an LLVM that does with --llvm-path or GPUC_LLVM_PATH';
    throw new GpucError('target', message, wholeFile(file), [{ message: hint }]);
  }
  if (status === 0) return { stdout, stderr };
  // A crash's backtrace and its request for a bug report say nothing about the input.
  const [said] = stderr.split(/^(?: *#0 0x|Stack dump without symbol names)/m);
  const lines = said
    .split(/\r?\n/)
    .filter((line) => !/^(?:\s*$|PLEASE submit|Stack dump)/.test(line));
  const cause = lines.findIndex((line) => /\berror\b|Bad machine code/i.test(line));
  const shown = lines.slice(Math.max(cause, 0)).slice(0, MAX_SHOWN_LINES);
  const how = signal === null ? `failed with exit status ${status}` : `was ended by ${signal}`;
  const notes = shown.length === 0 ? [] : [{ message: shown.join('\n') }];
  throw new GpucError('llvm', `${tool.name} ${how}`, wholeFile(file), notes);
}
