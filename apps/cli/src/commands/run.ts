import { existsSync } from 'node:fs';
import { Flags, type Interfaces } from '@oclif/core';
import { GpucError, wholeFile, type ExitStatus } from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { debugFlags, debuggingOf } from '../command/debug-flags.js';
import { operand, textFlag } from '../command/flags.js';
import { atMostOne, batchFlags, loweringFlags } from '../command/shared-flags.js';
import type { ConfiguredFile } from '../config/settings.js';
import { usageError } from '../failure.js';
import {
  distinctFiles,
  identityOf,
  inputFileOf,
  isStream,
  type InputFile,
} from '../files/inputs.js';
import { OutputFolder } from '../files/output-folder.js';
import { isStdout, refuseOverwrite, requireWritable, writeOutput } from '../files/write.js';
import { runBatch } from '../jobs/batch.js';
import { failedResult, type FileResult, type Job } from '../jobs/job.js';
import { misnamedOutput } from '../output/misnamed.js';
import { Reporter } from '../output/reporter.js';
import { stdout } from '../output/streams.js';
import type { PluginSearch } from '../plugins/discover.js';
import { checkPipeline } from '../plugins/plan.js';

const runFlags = {
  passes: textFlag({
    helpValue: 'PIPELINE',
    summary: "As in LLVM: a,b<option=value;flag>,print<c>. 'gpuc passes' lists them.",
  }),
  output: textFlag({
    char: 'o',
    helpValue: 'FILE',
    summary: 'Write the program to this file.',
    helpGroup: 'OUTPUT',
  }),
  'out-dir': textFlag({
    helpValue: 'DIR',
    summary: "Write each program to this folder, under its input's name.",
    helpGroup: 'OUTPUT',
  }),
  'in-place': Flags.boolean({ summary: 'Replace each input that changes.', helpGroup: 'OUTPUT' }),
  diff: Flags.boolean({ summary: 'Print the changes as a patch.', helpGroup: 'OUTPUT' }),
  'disable-output': Flags.boolean({ summary: 'Drop the program.', helpGroup: 'OUTPUT' }),
  emit: Flags.option({
    options: ['mir', 'asm', 'obj', 'dot'] as const,
    summary: 'Lower the result to this form, or give its control-flow graph.',
    helpGroup: 'OUTPUT',
  })(),
  textual: Flags.boolean({
    char: 'S',
    summary: 'Write text, as gpuc does anyway; for those who come from opt.',
    helpGroup: 'OUTPUT',
  }),
  ...debugFlags,
  ...loweringFlags,
  ...batchFlags,
};

type RunFlags = Interfaces.InferredFlags<typeof runFlags>;

export class Run extends GpucCommand {
  static override summary = 'Run passes on LLVM IR, MIR or assembly.';
  static override description =
    "The program goes to stdout, and diagnostics and each pass's summary to stderr. Exit status: 0 done, 1 hazards left, 2 bad usage or input, 3 some code could not be analysed.";
  static override usage = 'run --passes=PIPELINE [FLAGS] FILE...';
  static override examples = helpExamples.run;
  static override args = {
    FILE: operand({
      description: 'A .ll, .mir or .s file, or - for stdin.',
      required: true,
      multiple: true,
    }),
  };
  static override flags = runFlags;

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(Run);
    const project = this.project(flags);
    const files = await project.withSettings(distinctFiles(args.FILE.map(inputFileOf)));
    checkUsage(flags, files);
    const registry = await project.confirmNames();
    const job = { ...jobOf(flags, project.plugins), debugging: debuggingOf(flags, registry) };
    await checkPipeline(registry, job.passes, flags.quiet);

    const reporter = new Reporter(flags, job.passes, registry);
    const store = storerOf(flags, files);
    const finish = (result: FileResult, file: ConfiguredFile): void => {
      const stored = store(result, file);
      reporter.add(stored, file);
      reporter.summarize(stored, files.length > 1);
    };
    // One input may include another, or a file in the output folder, so nothing is replaced
    // until all have been read.
    const outDir = flags['out-dir'];
    const mayReplace =
      flags['in-place'] || (outDir !== undefined && files.length > 1 && existsSync(outDir));
    const deferred: [FileResult, ConfiguredFile][] = [];
    await runBatch(job, files, registry, (result, file) => {
      if (mayReplace) deferred.push([structuredClone(result), file]);
      else finish(result, file);
    });
    for (const [result, file] of deferred) finish(result, file);
    return reporter.finish();
  }
}

function checkUsage(flags: RunFlags, files: readonly InputFile[]): void {
  atMostOne(flags, ['output', 'out-dir', 'in-place', 'diff', 'disable-output']);
  const { output, emit, format = 'text', report } = flags;
  const elsewhere = flags['out-dir'] !== undefined || flags['in-place'] || flags['disable-output'];
  const toStdout = !elsewhere && isStdout(output ?? '-');
  if (output === '' || flags['out-dir'] === '') throw usageError("the output's name is empty");
  if (files.length > 1 && (output !== undefined || (toStdout && emit === 'obj'))) {
    throw usageError('several inputs need --out-dir, not one output file');
  }
  if (files.some((file) => file.path === undefined) && elsewhere && !flags['disable-output']) {
    throw usageError('the standard input has no name for --in-place or --out-dir; use -o');
  }
  const stream = flags['in-place'] ? files.find(isStream) : undefined;
  if (stream) throw usageError(`--in-place can't replace '${stream.name}', which is not a file`);
  if (emit === 'dot' && (flags['in-place'] || flags.diff)) {
    throw usageError('--emit=dot gives no edit of the input; use -o or --out-dir');
  }
  if (flags.textual && emit === 'obj')
    throw usageError('-S asks for text, but --emit=obj does not');
  if (toStdout && emit === 'obj' && stdout.isTerminal) {
    throw usageError('an object file is not for a terminal; use -o');
  }
  if (toStdout && (format !== 'text' || (report !== undefined && isStdout(report)))) {
    const flag = format === 'text' ? '--report' : `--format=${format}`;
    throw usageError(`${flag} takes stdout; add -o, --out-dir, --in-place or --disable-output`);
  }
  refuseOverwrite('--report', report, [output, ...files.map((file) => file.path)]);
  // With --out-dir, its folder may be one that the run makes.
  if (flags['out-dir'] === undefined) requireWritable(report);
}

function jobOf(flags: RunFlags, plugins: PluginSearch): Job {
  let product: Job['product'] = 'program';
  if (flags['in-place']) product = 'edit';
  if (flags.diff) product = 'patch';
  if (flags['disable-output']) product = 'nothing';
  const { passes = '', emit } = flags;
  return { flags, plugins, passes, product, emit };
}

/** Puts a file's output where the flags say. A failure to do so is that file's alone. */
function storerOf(
  flags: RunFlags,
  files: readonly InputFile[],
): (result: FileResult, file: InputFile) => FileResult {
  const { 'out-dir': outDir, output = '-' } = flags;
  const folder = outDir === undefined ? undefined : new OutputFolder(outDir, files, flags.report);
  return (result, file) => {
    if (result.output === undefined) return result;
    try {
      if (result.converted && !folder) refuseToReplace(file, output, result.format);
      if (folder) folder.write(file, result.converted ? result.format : undefined, result.output);
      else writeOutput(flags['in-place'] ? file.name : output, result.output, file.path);
      const misnamed = flags.emit ? [] : misnamedOutput(output, result.format, file.name);
      return { ...result, diagnostics: [...result.diagnostics, ...misnamed] };
    } catch (error) {
      return failedResult(result, error);
    }
  };
}

/** What is made from a file is no edit of it, so writing it there would lose the source. */
function refuseToReplace({ path }: InputFile, output: string, format = 'output'): void {
  if (path === undefined || isStdout(output) || identityOf(path) !== identityOf(output)) return;
  const message = `the result is ${format}, not an edit of this file; give -o another name`;
  throw new GpucError('output', message, wholeFile(path));
}
