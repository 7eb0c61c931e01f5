import type { ReadOptions } from '@gpuc/ir';
import { usageError, type FlagDefinitions, type FlagValues } from './definition.js';

export const pluginFlags = {
  plugin: {
    kind: 'list',
    valueName: 'PATH',
    summary: "Also use the plugin in this file or package's folder.",
  },
} as const satisfies FlagDefinitions;

/** For every command that reads a program. */
export const inputFlags = {
  mtriple: {
    kind: 'value',
    valueName: 'TRIPLE',
    summary: 'The target, if the file names none.',
    group: 'INPUT',
  },
  mcpu: {
    kind: 'value',
    valueName: 'CHIP',
    summary: "The chip, if the file names none. 'gpuc targets' lists them.",
    group: 'INPUT',
  },
  mattr: {
    kind: 'list',
    valueName: '+A,-B',
    summary: "The chip's features.",
    group: 'INPUT',
  },
  include: {
    kind: 'list',
    char: 'I',
    valueName: 'DIR',
    summary: "Where assembly's .include looks.",
    group: 'INPUT',
  },
  defsym: {
    kind: 'list',
    valueName: 'NAME=VALUE',
    summary: 'Define an assembly symbol.',
    group: 'INPUT',
  },
  'llvm-path': {
    kind: 'value',
    valueName: 'DIR',
    summary: "The folder of LLVM's programs, for the jobs that need them.",
    group: 'INPUT',
  },
  verbose: { kind: 'switch', summary: 'Print each external command before it runs.' },
  ...pluginFlags,
} as const satisfies FlagDefinitions;

/** For the commands that run passes over many files. */
export const batchFlags = {
  ...inputFlags,
  jobs: {
    kind: 'value',
    char: 'j',
    valueName: 'N',
    summary: 'Work on N files at once. By default, as many as pay for their threads.',
  },
  'verify-each': {
    kind: 'switch',
    summary: 'Verify the input, and the program after each pass that changes it.',
  },
  format: {
    kind: 'value',
    choices: ['text', 'json', 'sarif'],
    summary: 'Put diagnostics on stdout as JSON or SARIF, in place of text on stderr.',
    group: 'REPORTING',
  },
  report: {
    kind: 'value',
    valueName: 'FILE',
    summary: "Write the run's results as JSON.",
    group: 'REPORTING',
  },
  stats: { kind: 'switch', summary: "Show each pass's statistics.", group: 'REPORTING' },
  remarks: {
    kind: 'switch',
    summary: 'Say why each thing was or was not done.',
    group: 'REPORTING',
  },
  'time-passes': { kind: 'switch', summary: 'Show the time in each pass.', group: 'REPORTING' },
  quiet: { kind: 'switch', char: 'q', summary: 'Leave out summaries.', group: 'REPORTING' },
} as const satisfies FlagDefinitions;

export type InputFlags = FlagValues<typeof inputFlags>;
export type BatchFlags = FlagValues<typeof batchFlags>;

export function readOptionsOf(flags: InputFlags): ReadOptions {
  return {
    target: {
      triple: flags.mtriple || undefined,
      cpu: flags.mcpu || undefined,
      features: parseFeatures(flags.mattr).join(',') || undefined,
    },
    includeDirectories: flags.include,
    symbols: Object.fromEntries(flags.defsym.map(parseSymbol)),
    llvmPath: flags['llvm-path'],
  };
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

/** Refuses more than one of the named flags. */
export function atMostOne<Flags>(flags: Flags, names: readonly (keyof Flags & string)[]): void {
  const given = names.filter((name) => flags[name] !== undefined && flags[name] !== false);
  if (given.length > 1) throw usageError(`--${given[0]} and --${given[1]} can't be used together`);
}
