import type { ReadOptions } from '@gpuc/ir';
import { usageError } from '../failure.js';
import type { InputFlags, LoweringFlags } from './shared-flags.js';

export function readOptionsOf(flags: Partial<InputFlags & LoweringFlags>): ReadOptions {
  return {
    target: {
      triple: flags.mtriple || undefined,
      cpu: flags.mcpu || undefined,
      features: parseFeatures(flags.mattr ?? []).join(',') || undefined,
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
