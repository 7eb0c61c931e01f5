import { statSync } from 'node:fs';
import { extname } from 'node:path';

const MOST_ARGUMENTS = 32;

/** A run on files that it names. Runs of one kind call nearly the same functions. */
export interface RunKind {
  /** The command and the input's extension, fit for a file name. */
  readonly name: string;
  /** What else may choose which code runs, such as the pipeline and the input's rough size. */
  readonly variant: string;
  readonly bytes: number;
}

/** A guess, made before any flag is parsed. A wrong one costs only time. */
export function runKindOf([command, ...rest]: readonly string[]): RunKind | undefined {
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
  if (bytes === Infinity || !/^\.[a-z]{1,6}$/.test(extension ?? '')) return undefined;
  const digits = String(bytes).length;
  return { name: command + extension, variant: [...words, digits].join(' '), bytes };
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
