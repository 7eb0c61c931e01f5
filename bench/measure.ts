import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command, Workspace } from './case.js';

export interface Measurement {
  readonly milliseconds: number;
  /** Undefined without GNU time. */
  readonly peakMegabytes: number | undefined;
}

export const CLI = join(import.meta.dirname, '../apps/cli/bin/run.js');
const GNU_TIME = '/usr/bin/time';

export interface Trial {
  readonly runs: number;
  readonly warmUps?: number;
  /** Those that gpuc may give. */
  readonly statuses?: readonly number[];
}

/** Runs the commands in turn, `runs` times after the warm-up, and gives each one's medians. */
export function measureSideBySide(
  commands: readonly Command[],
  { runs, warmUps = 1, statuses = [0] }: Trial,
  workspace: Workspace,
): Measurement[] {
  const rounds = Array.from({ length: warmUps + runs }, () =>
    commands.map((command) =>
      measureOnce(command, command[0] === 'gpuc' ? statuses : [0], workspace),
    ),
  ).slice(warmUps);
  return commands.map((_, index) => {
    const samples = rounds.map((round) => round[index]);
    const peaks = samples.flatMap((sample) => sample.peakMegabytes ?? []);
    return {
      milliseconds: median(samples.map((sample) => sample.milliseconds)),
      peakMegabytes: peaks.length > 0 ? median(peaks) : undefined,
    };
  });
}

function measureOnce(
  command: Command,
  statuses: readonly number[],
  workspace: Workspace,
): Measurement {
  const memoryFile = workspace.scratch('peak-memory');
  const logFile = workspace.scratch('output');
  const timed = process.platform === 'linux' && existsSync(GNU_TIME);
  const [program, ...args] = [
    ...(timed ? [GNU_TIME, '--quiet', '-f', '%M', '-o', memoryFile] : []),
    ...(command[0] === 'gpuc' ? [process.execPath, CLI, ...command.slice(1)] : command),
  ];
  // Extra certificates add a fixed 0.1 s to any Node process, and would flatter the start-up ratio.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const log = openSync(logFile, 'w');
  const started = performance.now();
  const { status, error } = spawnSync(program, args, { env, stdio: ['ignore', log, log] });
  const milliseconds = performance.now() - started;
  closeSync(log);
  if (status === null || !statuses.includes(status)) {
    const detail = error?.message ?? readFileSync(logFile, 'utf8').slice(-2000);
    throw new Error(`'${command.join(' ')}' exited with ${status}\n${detail}`);
  }
  const peakMegabytes = timed ? Number(readFileSync(memoryFile, 'utf8')) / 1024 : undefined;
  return { milliseconds, peakMegabytes };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
