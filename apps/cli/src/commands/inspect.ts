import { Flags, type Interfaces } from '@oclif/core';
import { ExitStatus } from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { listFlag, operand, textFlag } from '../command/flags.js';
import { atMostOne, batchFlags, inputFlags, type BatchFlags } from '../command/shared-flags.js';
import { usageError } from '../failure.js';
import type { Compared } from '../inspect/compare.js';
import type { ShowOptions } from '../inspect/presenter.js';
import type { InspectionRequest } from '../inspect/report.js';
import { showDiagnostics } from '../output/diagnostics.js';
import { worstOf } from '../output/reporter.js';

const USUAL_TOP = 5;

const ownFlags = {
  format: Flags.option({
    options: ['text', 'json'] as const,
    summary: 'The form of the report.',
  })(),
  annotate: Flags.boolean({ summary: "Print the source, with each line's figures beside it." }),
  brief: Flags.boolean({ summary: 'Give one row for each kernel; in JSON, leave out the lines.' }),
  function: listFlag({ helpValue: 'NAME', summary: 'Show only this function.' }),
  top: textFlag({
    helpValue: 'N',
    summary: `List N loops, and N lines for each cost; ${USUAL_TOP} by default.`,
  }),
  compare: textFlag({
    helpValue: 'OLD',
    summary: 'Show what has changed since this build: a file, a folder, or a saved .json report.',
  }),
  'fail-on': listFlag({
    helpValue: 'FIGURE',
    summary:
      'With --compare, exit with 1 if this gets worse: occupancy, scratchBytes, vgprs.used...',
  }),
  jobs: batchFlags.jobs,
  quiet: Flags.boolean({ char: 'q', summary: 'Leave out notes and the progress bar.' }),
  ...inputFlags,
};

type OwnFlags = Interfaces.InferredFlags<typeof ownFlags>;

/** The lines that each form of the report needs. */
const LINES = {
  full: 'costs',
  annotated: 'source',
  json: 'all',
  brief: 'none',
  none: 'none',
} as const;

export class Inspect extends GpucCommand {
  static override summary = "Show each kernel's resources, occupancy and costs by line.";
  static override description =
    "Takes what 'gpuc check' takes, but looks for no hazards. Cycles come from a model, not from a GPU. Exit status: 0 done, 1 a figure named by --fail-on got worse, 2 bad usage or input, 3 some code could not be analysed.";
  static override usage = 'inspect [FLAGS] PATH...';
  static override examples = helpExamples.inspect;
  static override args = {
    PATH: operand({
      description: 'A file, a folder, or - for stdin.',
      required: true,
      multiple: true,
    }),
  };
  static override flags = ownFlags;

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(Inspect);
    const options = optionsOf(flags);
    const { functions } = options;
    const old =
      flags.compare === undefined
        ? undefined
        : await this.oldBuild(flags.compare, flags, functions);
    if (old?.status === ExitStatus.failed) return old.status;
    const { inspectFiles } = await import('../inspect/inspector.js');
    const { Presenter } = await import('../inspect/presenter.js');
    const presenter = new Presenter({ ...options, olds: old?.kernels });
    const wanted = { lines: flags.brief ? 'none' : LINES[options.form], functions } as const;
    const status = await inspectFiles(
      args.PATH,
      this.project(flags),
      jobFlags(flags),
      wanted,
      presenter,
    );
    return presenter.finish(worstOf([status, old?.status ?? ExitStatus.clean]));
  }

  private async oldBuild(
    path: string,
    flags: OwnFlags,
    functions: readonly string[],
  ): Promise<{ kernels: Compared[]; status: ExitStatus }> {
    const { isSavedReport, readSavedReport } = await import('../inspect/saved.js');
    if (isSavedReport(path)) {
      const isWanted = ({ name, demangled = name }: Compared): boolean =>
        functions.length === 0 || functions.includes(name) || functions.includes(demangled);
      return { kernels: readSavedReport(path).filter(isWanted), status: ExitStatus.clean };
    }
    const { inspectFiles } = await import('../inspect/inspector.js');
    const { comparedOf } = await import('../inspect/compare.js');
    const { isKernel } = await import('../inspect/report.js');
    const kernels: Compared[] = [];
    const wanted: InspectionRequest = { lines: 'none', functions };
    const status = await inspectFiles([path], this.project(flags), jobFlags(flags), wanted, {
      inspected: (each) => kernels.push(...each.functions.filter(isKernel).map(comparedOf)),
      finished: showDiagnostics,
    });
    // What is wrong in the old build is no finding about the new one.
    return { kernels, status: status === ExitStatus.findings ? ExitStatus.incomplete : status };
  }
}

function optionsOf(flags: OwnFlags): Omit<ShowOptions, 'olds'> {
  atMostOne(flags, ['annotate', 'brief']);
  atMostOne(flags, ['annotate', 'compare']);
  if (flags.annotate && flags.format === 'json')
    throw usageError('--annotate gives text; the JSON has every line already');
  const guarded = flags['fail-on'].flatMap((list) => list.split(',')).map((name) => name.trim());
  if (guarded.length > 0 && flags.compare === undefined)
    throw usageError('--fail-on needs --compare');
  const { top = String(USUAL_TOP) } = flags;
  if (!/^\d+$/.test(top)) throw usageError(`--top takes a whole number, not '${top}'`);
  const functions = flags.function.map((name) => name.replace(/^@/, ''));
  return { form: formOf(flags), top: Number(top), functions, guarded };
}

function formOf({ format, compare, annotate, brief }: OwnFlags): ShowOptions['form'] {
  if (format === 'json') return 'json';
  if (compare !== undefined) return 'none';
  return annotate ? 'annotated' : brief ? 'brief' : 'full';
}

/** A job takes the flags of `gpuc check`; those about findings are off. */
function jobFlags(flags: OwnFlags): BatchFlags {
  const off = { 'verify-each': false, stats: false, remarks: false, 'time-passes': false };
  return { ...flags, ...off, format: undefined, report: undefined, rule: [] };
}
