import type { ReadOptions } from '@gpuc/ir';
import { usageError } from '../failure.js';
import type { InputFlags, LoweringFlags } from './shared-flags.js';

export function readOptionsOf(flags: Partial<InputFlags & LoweringFlags>): ReadOptions {
  return {
    target: {
      triple: flags.mtriple || undefined,
      cpu: flags.mcpu || undefined,
      features: parseFeatures(flags.mattr ?? []).join(',') || undefined,
      workGroupSize: parseWorkGroupSize(flags['work-group-size']),
    },
    includeDirectories: flags.include,
    symbols: Object.fromEntries((flags.defsym ?? []).map(parseSymbol)),
    defines: flags.define,
    llvmPath: flags['llvm-path'],
    llcFlags: llcFlagsOf(flags),
  };
}

function llcFlagsOf(flags: Partial<LoweringFlags>): string[] {
  const { 'opt-level': level, 'code-object-version': version, Xllc = [] } = flags;
  return [
    ...(level === undefined ? [] : [`-O${level}`]),
    ...(version === undefined ? [] : [`-amdhsa-code-object-version=${version}`]),
    ...Xllc,
  ];
}

/** No GPU runs a larger work-group. */
export const MOST_WORK_ITEMS = 1024;

function parseWorkGroupSize(text: string | undefined): number[] | undefined {
  if (text === undefined) return undefined;
  const size = text.split(',').map((count) => (/^\s*\d+\s*$/.test(count) ? Number(count) : 0));
  const items = size.reduce((product, count) => product * count);
  if (size.length > 3 || items < 1 || items > MOST_WORK_ITEMS)
    throw usageError(
      `--work-group-size takes X[,Y,Z] with 1 to ${MOST_WORK_ITEMS} work-items in all, not '${text}'`,
    );
  return size;
}

function parseFeatures(lists: readonly string[]): string[] {
  const items = lists.flatMap((list) => list.split(',')).map((item) => item.trim());
  const malformed = items.find((item) => item !== '' && !/^[+-]\w[\w.-]*$/.test(item));
  if (malformed !== undefined) throw usageError(`--mattr takes +NAME or -NAME, not '${malformed}'`);
  return items.filter(Boolean);
}

function parseSymbol(definition: string): [string, string] {
  const parts = /^([^=\s]+)\s*=\s*(\S.*)$/.exec(definition);
  if (parts === null) throw usageError(`--defsym takes NAME=VALUE, not '${definition}'`);
  return [parts[1], parts[2]];
}
