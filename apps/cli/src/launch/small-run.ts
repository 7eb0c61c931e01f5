import { statSync } from 'node:fs';
import { extname } from 'node:path';

/** Up to this much input, loading the bytecode of functions that are never called dominates a run. */
const MOST_BYTES = 16 * 2 ** 10;
const MOST_ARGUMENTS = 32;

/** A run on a few small files. Runs of one kind call nearly the same functions. */
export interface SmallRun {
  /** The command and the input's extension, fit for a file name. */
  readonly kind: string;
  /** The other arguments that may choose which code runs, such as the pipeline. */
  readonly variant: string;
}

/** A guess, made before any flag is parsed. A wrong one costs only time. */
export function smallRunOf([command, ...rest]: readonly string[]): SmallRun | undefined {
  if (!/^(run|check|explain|inspect)$/.test(command) || rest.length > MOST_ARGUMENTS) return;
  let extension: string | undefined;
  let bytes = 0;
  const words: string[] = [];
  for (const argument of rest) {
    const size = sizeOf(argument);
    if (size !== undefined) extension ??= extname(argument);
    else if (!/[./\\]/.test(argument)) words.push(argument);
    bytes += size ?? 0;
  }
  if (bytes > MOST_BYTES || !/^\.[a-z]{1,6}$/.test(extension ?? '')) return undefined;
  return { kind: command + extension, variant: words.join(' ') };
}

/** Undefined if the argument names nothing. A folder or a stream may hold any amount. */
function sizeOf(argument: string): number | undefined {
  if (argument.startsWith('-')) return undefined;
  try {
    const stats = statSync(argument, { throwIfNoEntry: false });
    return stats && (stats.isFile() ? stats.size : Infinity);
  } catch {
    return undefined;
  }
}
