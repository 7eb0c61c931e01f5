import { Flags, type Interfaces } from '@oclif/core';
import { usageError } from '../failure.js';
import { listFlag, textFlag } from './flags.js';

export const pluginFlags = {
  plugin: listFlag({
    helpValue: 'PATH',
    summary: "Also use the plugin in this file or package's folder.",
  }),
};

export const configFlags = {
  config: textFlag({
    helpValue: 'FILE',
    summary: 'Use this configuration, in place of the nearest gpuc.config.json.',
  }),
  'no-config': Flags.boolean({ summary: 'Use no configuration.' }),
};

/** For every command that reads a program. */
export const inputFlags = {
  mtriple: textFlag({
    helpValue: 'TRIPLE',
    summary: 'The target, if the file names none.',
    helpGroup: 'INPUT',
  }),
  mcpu: textFlag({
    helpValue: 'CHIP',
    summary:
      "The chip, if the file names none; in a library, the code to take. 'gpuc targets' lists them.",
    helpGroup: 'INPUT',
  }),
  mattr: listFlag({ helpValue: '+A,-B', summary: "The chip's features.", helpGroup: 'INPUT' }),
  'work-group-size': textFlag({
    helpValue: 'X[,Y,Z]',
    summary: "The work-group's size, for a kernel that requires none.",
    helpGroup: 'INPUT',
  }),
  include: listFlag({
    char: 'I',
    helpValue: 'DIR',
    summary: "Where assembly's .include and #include look.",
    helpGroup: 'INPUT',
  }),
  defsym: listFlag({
    helpValue: 'NAME=VALUE',
    summary: 'Define an assembly symbol.',
    helpGroup: 'INPUT',
  }),
  define: listFlag({
    char: 'D',
    helpValue: 'NAME[=VALUE]',
    summary: 'Define a macro for the C preprocessor, which .S files go through.',
    helpGroup: 'INPUT',
  }),
  'llvm-path': textFlag({
    helpValue: 'DIR',
    summary: "The folder of LLVM's programs, for the jobs that need them.",
    helpGroup: 'INPUT',
  }),
  'stdin-filename': textFlag({
    helpValue: 'PATH',
    summary: 'Take the standard input for the content of this file.',
    helpGroup: 'INPUT',
  }),
  verbose: Flags.boolean({ summary: 'Print each external command before it runs.' }),
  ...pluginFlags,
  ...configFlags,
};

/** For the commands that may lower a program with llc. */
export const loweringFlags = {
  'opt-level': Flags.option({
    char: 'O',
    options: ['0', '1', '2', '3'] as const,
    summary: "llc's optimisation level; 2 by default.",
    helpGroup: 'LOWERING',
  })(),
  'code-object-version': Flags.option({
    options: ['4', '5', '6'] as const,
    summary: 'The code object version, if the file names none.',
    helpGroup: 'LOWERING',
  })(),
  Xllc: listFlag({
    helpValue: 'FLAG',
    summary: 'Give this flag to each run of llc.',
    helpGroup: 'LOWERING',
  }),
};

/** For the commands that run passes over many files. */
export const batchFlags = {
  ...inputFlags,
  jobs: textFlag({
    char: 'j',
    helpValue: 'N',
    summary: 'Use N threads. By default, as many as pay for their threads.',
  }),
  'verify-each': Flags.boolean({
    summary: 'Verify the input, and the program after each pass that changes it.',
  }),
  rule: listFlag({
    helpValue: 'NAME=LEVEL',
    summary: "Set a rule to off, warning or error. 'gpuc rules' lists them.",
    helpGroup: 'REPORTING',
  }),
  format: Flags.option({
    options: ['text', 'json', 'sarif', 'github'] as const,
    summary:
      "Put diagnostics on stdout as JSON, SARIF or GitHub's annotations, in place of text on stderr.",
    helpGroup: 'REPORTING',
  })(),
  report: textFlag({
    helpValue: 'FILE',
    summary: "Write the run's results as JSON.",
    helpGroup: 'REPORTING',
  }),
  stats: Flags.boolean({ summary: "Show each pass's statistics.", helpGroup: 'REPORTING' }),
  remarks: Flags.boolean({
    summary: 'Say why each thing was or was not done.',
    helpGroup: 'REPORTING',
  }),
  'time-passes': Flags.boolean({ summary: 'Show the time in each pass.', helpGroup: 'REPORTING' }),
  quiet: Flags.boolean({ char: 'q', summary: 'Leave out summaries.', helpGroup: 'REPORTING' }),
};

export type InputFlags = Interfaces.InferredFlags<typeof inputFlags>;
export type LoweringFlags = Interfaces.InferredFlags<typeof loweringFlags>;
export type BatchFlags = Interfaces.InferredFlags<typeof batchFlags>;

/** Refuses more than one of the named flags. */
export function atMostOne<Flags>(flags: Flags, names: readonly (keyof Flags & string)[]): void {
  const given = names.filter((name) => flags[name] !== undefined && flags[name] !== false);
  if (given.length > 1) throw usageError(`--${given[0]} and --${given[1]} can't be used together`);
}
