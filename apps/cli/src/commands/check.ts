import { Flags } from '@oclif/core';
import {
  didYouMean,
  ExitStatus,
  GpucError,
  wholeFile,
  type Diagnostic,
  type PipelineStep,
  type Registry,
} from '@gpuc/ir';
import { Baselines } from '../baseline/baselines.js';
import { GpucCommand, helpExamples } from '../command/command.js';
import { listFlag, operand, textFlag } from '../command/flags.js';
import { batchFlags } from '../command/shared-flags.js';
import type { ConfiguredFile } from '../config/settings.js';
import { usageError } from '../failure.js';
import { refuseOverwrite, requireWritable } from '../files/write.js';
import { runBatch } from '../jobs/batch.js';
import { filesToCheck } from '../jobs/files-to-check.js';
import { Gatherer } from '../jobs/gather.js';
import type { FileResult, Job } from '../jobs/job.js';
import { sharesOf } from '../jobs/shares.js';
import { showDiagnostics } from '../output/diagnostics.js';
import { Reporter, worstOf } from '../output/reporter.js';
import { stderr } from '../output/streams.js';
import { isWarningAboutCode, Tally } from '../output/tally.js';
import { checkPipeline } from '../plugins/plan.js';

export class Check extends GpucCommand {
  static override summary = 'Report hazards in files or folders, and change nothing.';
  static override description =
    "Runs every installed check that fits each file. A comment 'gpuc-ignore: RULE' silences one rule on its line. Exit status: 0 clean, 1 hazards found, 2 bad usage or input, 3 some code could not be analysed.";
  static override usage = 'check [FLAGS] PATH...';
  static override examples = helpExamples.check;
  static override args = {
    PATH: operand({
      description: 'A file, a folder, or - for stdin.',
      required: true,
      multiple: true,
    }),
  };
  static override flags = {
    strict: Flags.boolean({ summary: 'Fail on warnings too.' }),
    enable: listFlag({
      helpValue: 'OPTION[=VALUE]',
      summary: "Set this option of each check that has it. 'gpuc passes' lists them.",
    }),
    checks: textFlag({
      helpValue: 'PIPELINE',
      summary: 'Run only these checks, with their options: a,b<option>.',
    }),
    baseline: textFlag({
      helpValue: 'FILE',
      summary: 'Leave out the findings that this file records.',
    }),
    'update-baseline': Flags.boolean({ summary: "Record the run's findings in the baseline." }),
    'skip-unfit': Flags.boolean({
      summary: 'Skip a named file that no check fits, as in a folder.',
    }),
    ...batchFlags,
  };

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(Check);
    if (flags.checks !== undefined && flags.enable.length > 0) {
      throw usageError("with --checks, give options in the pipeline, as in 'CHECK<OPTION>'");
    }
    const updating = Boolean(flags['update-baseline']);
    if (updating && flags.checks !== undefined) {
      throw usageError("a baseline records every check, so --update-baseline can't take --checks");
    }
    const project = this.project(flags);
    const {
      files: found,
      ignored,
      notEntered,
    } = await filesToCheck(args.PATH, project, flags.mcpu);
    const registry = await project.confirmNames();
    const passes = flags.checks ?? (await everyCheck(registry, flags.enable));
    const steps = await checkPipeline(registry, passes, flags.quiet);
    if (steps.length === 0) throw new GpucError('plugin', 'there is no check to run');
    const editor = steps.find(({ pass }) => !pass.check);
    if (editor !== undefined) throw usageError(`pass '${editor.label}' is not a check`);
    showDiagnostics(idlePlugins(registry, steps));

    const paths = found.map((file) => file.path);
    refuseOverwrite('--report', flags.report, paths);
    requireWritable(flags.report);
    const baselines = new Baselines(found, updating);
    const asFound = flags['skip-unfit'] ? ({ found: true } as const) : {};
    const files = found.map((file) => ({
      ...file,
      ...asFound,
      knownFingerprints: baselines.known(file),
    }));
    const reporter = new Reporter(flags, passes, registry);
    const tally = new Tally(ignored, notEntered);
    const job: Job = {
      flags,
      plugins: project.plugins,
      passes,
      product: 'nothing',
      onlyWhereFit: true,
      auditSuppressions: flags.checks === undefined,
    };
    const gatherer = new Gatherer();
    await runBatch(job, files.flatMap(sharesOf), registry, (share, file) => {
      const result = gatherer.add(share, file);
      if (result === undefined) return;
      const judged = strictly(baselines.sift(withSkipTold(result, file), file), flags.strict);
      reporter.add(judged, file);
      tally.add(judged);
    });
    baselines.save();
    if (!flags.quiet) {
      const caveats = reporter.totals.caveatsText(steps);
      stderr.write(caveats + tally.text() + baselines.text() + tally.rulesText());
    }
    const isEmpty = tally.checked === 0 && files.length > 0 && !flags['skip-unfit'];
    return reporter.finish(isEmpty ? ExitStatus.incomplete : ExitStatus.clean, baselines.counts());
  }
}

/** The pipeline of all installed checks, each with those of the options that it has. */
export async function everyCheck(registry: Registry, enabled: readonly string[]): Promise<string> {
  const checks = await Promise.all(registry.names('checks').map((name) => registry.pass(name)));
  const settings = enabled.flatMap((list) => list.split(','));
  const nameOf = (setting: string): string => setting.split('=')[0];
  const known = checks.flatMap(({ pass }) => Object.keys(pass.options ?? {}));
  const unknown = settings.map(nameOf).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const message = `no check has the option '${unknown}'${didYouMean(unknown, known)}`;
    const note = `their options: ${known.join(', ') || 'none'}`;
    throw new GpucError('usage', message, undefined, [{ message: note }]);
  }
  // An override of a check need not be one.
  const elements = checks
    .filter(({ pass }) => pass.check)
    .map(({ pass: { name, options = {} } }) => {
      const own = settings.filter((setting) => Object.hasOwn(options, nameOf(setting)));
      return own.length > 0 ? `${name}<${own.join(';')}>` : name;
    });
  return elements.join(',');
}

/** Without a word, a clean result would seem to cover the plugin that the user asked for. */
function idlePlugins(registry: Registry, steps: readonly PipelineStep[]): Diagnostic[] {
  return registry.sources.flatMap((source): Diagnostic[] => {
    const { checks = [], targets = [], formats = [] } = source.manifest;
    const offers = checks.length + targets.length + formats.length;
    const used = steps.some((step) => step.source === source);
    if (source.origin !== '--plugin' || offers > 0 || used) return [];
    const message = `plugin '${source.name}' offers no check`;
    const hint = "a check has 'check: true', and a package lists it under 'gpuc.checks'";
    return [{ severity: 'warning', rule: 'plugin', message, notes: [{ message: hint }] }];
  });
}

/** A file that the user named, and that no check fits, is not known to be clean. */
function withSkipTold(result: FileResult, { found, name, settings }: ConfiguredFile): FileResult {
  const { level: severity = 'warning' } = settings.rules;
  if (!result.skipped || found || severity === 'off') return result;
  const diagnostic: Diagnostic = {
    severity,
    rule: 'level',
    message: 'no check runs on code at this stage; check what it compiles to',
    location: wholeFile(name),
    incomplete: true,
  };
  const diagnostics = [...result.diagnostics, diagnostic];
  return { ...result, status: ExitStatus.incomplete, diagnostics };
}

function strictly(result: FileResult, strict: boolean): FileResult {
  if (!strict || !result.diagnostics.some(isWarningAboutCode)) return result;
  return { ...result, status: worstOf([result.status, ExitStatus.findings]) };
}
