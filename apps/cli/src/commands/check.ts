import { Flags } from '@oclif/core';
import {
  didYouMean,
  ExitStatus,
  GpucError,
  readableExtensions,
  wholeFile,
  type Diagnostic,
  type PipelineStep,
  type Registry,
} from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { listFlag, operand, textFlag } from '../command/flags.js';
import { batchFlags } from '../command/shared-flags.js';
import { usageError } from '../failure.js';
import { findFiles, type InputFile } from '../files/inputs.js';
import { refuseOverwrite, requireWritable } from '../files/write.js';
import { runBatch } from '../jobs/batch.js';
import type { FileResult } from '../jobs/job.js';
import { showDiagnostics } from '../output/diagnostics.js';
import { Reporter, worstOf } from '../output/reporter.js';
import { stderr } from '../output/streams.js';
import { counted } from '../output/text.js';
import { openRegistry } from '../plugins/discover.js';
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
    ...batchFlags,
  };

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(Check);
    if (flags.checks !== undefined && flags.enable.length > 0) {
      throw usageError("with --checks, give options in the pipeline, as in 'CHECK<OPTION>'");
    }
    const plugins = this.pluginSearch(flags.plugin);
    const registry = await openRegistry(plugins);
    const passes = flags.checks ?? (await everyCheck(registry, flags.enable));
    const steps = await checkPipeline(registry, passes, flags.quiet);
    if (steps.length === 0) throw new GpucError('plugin', 'there is no check to run');
    const editor = steps.find(({ pass }) => !pass.check);
    if (editor !== undefined) throw usageError(`pass '${editor.label}' is not a check`);
    showDiagnostics(idlePlugins(registry, steps));

    const files = findFiles(args.PATH, readableExtensions(registry));
    refuseOverwrite(
      '--report',
      flags.report,
      files.map((file) => file.path),
    );
    requireWritable(flags.report);
    const reporter = new Reporter(flags, passes);
    const tally = new Tally();
    const job = { flags, plugins, passes, product: 'nothing', onlyWhereFit: true } as const;
    await runBatch(job, files, registry, (result, file) => {
      const judged = judge(result, file, flags.strict);
      reporter.add(judged);
      tally.add(judged);
    });
    if (!flags.quiet) stderr.write(tally.text());
    return reporter.finish(tally.checked === 0 ? ExitStatus.incomplete : ExitStatus.clean);
  }
}

/** The pipeline of all installed checks, each with those of the options that it has. */
async function everyCheck(registry: Registry, enabled: readonly string[]): Promise<string> {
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

function judge(result: FileResult, file: InputFile, strict: boolean): FileResult {
  if (result.skipped && !file.found) {
    const diagnostic: Diagnostic = {
      severity: 'warning',
      rule: 'level',
      message: 'no check runs on code at this stage; check what it compiles to',
      location: wholeFile(file.name),
      incomplete: true,
    };
    const diagnostics = [...result.diagnostics, diagnostic];
    return { ...result, status: ExitStatus.incomplete, diagnostics };
  }
  if (!strict || !result.diagnostics.some(isWarningAboutCode)) return result;
  return { ...result, status: worstOf([result.status, ExitStatus.findings]) };
}

/** The rule `target` is about the flags, and an incomplete analysis has a status of its own. */
function isWarningAboutCode({ severity, rule, incomplete }: Diagnostic): boolean {
  return severity === 'warning' && !incomplete && rule !== 'target';
}

/** Counts for the closing line. */
class Tally {
  checked = 0;
  private errors = 0;
  private warnings = 0;
  private incomplete = 0;
  private failed = 0;
  private skipped = 0;

  add({ status, diagnostics, skipped }: FileResult): void {
    if (status === ExitStatus.failed) this.failed++;
    else if (skipped) this.skipped++;
    else {
      this.checked++;
      this.errors += diagnostics.filter((d) => d.severity === 'error' && !d.incomplete).length;
      this.warnings += diagnostics.filter(isWarningAboutCode).length;
      if (diagnostics.some((d) => d.incomplete)) this.incomplete++;
    }
  }

  text(): string {
    const { checked, errors, warnings, incomplete, failed, skipped } = this;
    if (checked + skipped === 0) return '';
    const parts = [
      `checked ${counted(checked, 'file')}: ${counted(errors, 'error')}, ${counted(warnings, 'warning')}`,
      incomplete > 0 && `${incomplete} analysed only in part`,
      failed > 0 && `${failed} more could not be checked`,
      skipped > 0 && `skipped ${counted(skipped, 'file')} that no check fits`,
    ];
    return `${parts.filter(Boolean).join('; ')}\n`;
  }
}
