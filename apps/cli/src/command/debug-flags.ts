import { Flags, type Interfaces } from '@oclif/core';
import { didYouMean, type Registry } from '@gpuc/ir';
import { usageError } from '../failure.js';
import { listFlag, textFlag } from './flags.js';

const helpGroup = 'DEBUGGING';

/** The flags that people know from `opt`. */
export const debugFlags = {
  'print-before': listFlag({
    helpValue: 'PASS,...',
    summary: 'Print the program to stderr before these passes.',
    helpGroup,
  }),
  'print-after': listFlag({
    helpValue: 'PASS,...',
    summary: 'Print the program to stderr after these passes.',
    helpGroup,
  }),
  'print-before-all': Flags.boolean({ summary: 'The same, before each pass.', helpGroup }),
  'print-after-all': Flags.boolean({ summary: 'The same, after each pass.', helpGroup }),
  'print-changed': Flags.option({
    options: ['verbose', 'quiet', 'diff', 'diff-quiet'] as const,
    summary: 'Print each function that a pass changes. A value must follow an =.',
    helpGroup,
  })(),
  'filter-print-funcs': listFlag({
    helpValue: 'NAME,...',
    summary: 'Print only these functions.',
    helpGroup,
  }),
  function: listFlag({
    helpValue: 'NAME,...',
    summary: 'Run the passes only on these functions.',
    helpGroup,
  }),
  'opt-bisect-limit': textFlag({
    helpValue: 'N',
    summary:
      'Number each run of a pass on a function, and skip those after the Nth; -1 skips none.',
    helpGroup,
  }),
  'stop-after': textFlag({
    helpValue: 'PASS[,N]',
    summary: 'End the pipeline with this pass; N counts its instances from 0.',
    helpGroup,
  }),
};

export type PassChoice = readonly string[] | 'all';

/** What those flags ask for. Plain data, so that it can cross threads. */
export interface Debugging {
  readonly printBefore: PassChoice;
  readonly printAfter: PassChoice;
  readonly printChanged?: { readonly asDiff: boolean; readonly isQuiet: boolean };
  /** Empty for all. */
  readonly printedFunctions: readonly string[];
  readonly functions: readonly string[];
  readonly bisectLimit?: number;
  readonly stopAfter?: string;
}

export function debuggingOf(
  flags: Interfaces.InferredFlags<typeof debugFlags>,
  registry: Registry,
): Debugging {
  const passesOf = (flag: 'print-before' | 'print-after'): PassChoice => {
    const names = namesIn(flags[flag]);
    for (const name of names) requirePass(name.replace(/^print<(.*)>$/, '$1'), flag, registry);
    return flags[`${flag}-all`] ? 'all' : names;
  };
  const changed = flags['print-changed'];
  return {
    printBefore: passesOf('print-before'),
    printAfter: passesOf('print-after'),
    printChanged: changed && {
      asDiff: changed.startsWith('diff'),
      isQuiet: changed.endsWith('quiet'),
    },
    printedFunctions: namesIn(flags['filter-print-funcs']).map((name) => name.replace(/^@/, '')),
    functions: namesIn(flags.function),
    bisectLimit: limitOf(flags['opt-bisect-limit']),
    stopAfter: flags['stop-after'],
  };
}

function namesIn(lists: readonly string[] = []): string[] {
  return lists.flatMap((list) => list.split(',')).map((name) => name.trim());
}

function requirePass(name: string, flag: string, registry: Registry): void {
  const installed = registry.names('passes');
  if (installed.includes(name)) return;
  throw usageError(`--${flag} names '${name}', which is no pass${didYouMean(name, installed)}`);
}

function limitOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (text === '-1') return Infinity;
  if (/^\d+$/.test(text)) return Number(text);
  throw usageError(`--opt-bisect-limit takes a whole number, or -1, not '${text}'`);
}
