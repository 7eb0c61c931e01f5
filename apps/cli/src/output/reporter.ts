import { ExitStatus, ruleCatalog, type Diagnostic, type Registry } from '@gpuc/ir';
import type { BaselineCounts } from '../baseline/baselines.js';
import type { BatchFlags } from '../command/shared-flags.js';
import type { ConfiguredFile } from '../config/settings.js';
import { writeOutput } from '../files/write.js';
import type { FileResult } from '../jobs/job.js';
import { showDiagnostics } from './diagnostics.js';
import { githubAnnotation } from './github.js';
import { diagnosticsDocument, reportDocument } from './json.js';
import { stderr, stdout } from './streams.js';
import { jsonText, printable } from './text.js';
import { Totals } from './totals.js';

const WORST_FIRST = [ExitStatus.failed, ExitStatus.findings, ExitStatus.incomplete];

export function worstOf(statuses: readonly ExitStatus[]): ExitStatus {
  return WORST_FIRST.find((status) => statuses.includes(status)) ?? ExitStatus.clean;
}

/** Tells of each file's result in the forms that the flags ask for. */
export class Reporter {
  private readonly kept: FileResult[] = [];
  /** The file of each result that is kept. */
  private readonly files: ConfiguredFile[] = [];
  readonly totals = new Totals();
  private status: ExitStatus = ExitStatus.clean;
  private readonly isDocument: boolean;

  constructor(
    private readonly flags: BatchFlags,
    private readonly pipeline: string,
    private readonly registry: Registry,
  ) {
    this.isDocument = flags.format === 'json' || flags.format === 'sarif';
  }

  add(result: FileResult, file: ConfiguredFile): void {
    this.status = worstOf([this.status, result.status]);
    this.totals.add(result);
    stderr.write(result.log);
    const diagnostics = this.diagnosticsOf(result);
    if (this.flags.format === 'github') stdout.write(diagnostics.map(githubAnnotation).join(''));
    else if (!this.isDocument) showDiagnostics(diagnostics);
    if (!this.isDocument && this.flags.report === undefined) return;
    this.files.push(file);
    // A copy, since a source line is a slice that keeps its whole file in memory.
    this.kept.push(structuredClone({ ...result, log: '', output: undefined }));
  }

  /** Each pass's line about a file, unless it failed and so what they did was not kept. */
  summarize({ name, status, passes }: FileResult, withFileName: boolean): void {
    if (this.flags.quiet || status === ExitStatus.failed) return;
    const prefix = withFileName ? `${name}: ` : '';
    const spoken = passes.filter((pass) => pass.summary !== '');
    stderr.write(
      printable(spoken.map((pass) => `${prefix}${pass.name}: ${pass.summary}\n`).join('')),
    );
  }

  /** Writes what covers the whole run, whose status is at least as bad as `floor`. */
  async finish(
    floor: ExitStatus = ExitStatus.clean,
    baselines?: readonly BaselineCounts[],
  ): Promise<ExitStatus> {
    const { flags, kept } = this;
    const status = worstOf([this.status, floor]);
    if (flags.stats) stderr.write(this.totals.statisticsText());
    if (flags['time-passes']) stderr.write(this.totals.timesText());
    if (this.isDocument) stdout.write(jsonText(await this.document(status, baselines)));
    if (flags.report !== undefined) {
      const report = reportDocument(kept, this.pipeline, status, flags['time-passes']);
      writeOutput(flags.report, jsonText(report));
    }
    return status;
  }

  private async document(
    status: ExitStatus,
    baselines?: readonly BaselineCounts[],
  ): Promise<object> {
    const files = this.kept.map((result, index) => ({
      file: this.files[index],
      diagnostics: this.diagnosticsOf(result),
      failed: result.status === ExitStatus.failed,
    }));
    const all = files.flatMap(({ diagnostics }) => diagnostics);
    if (this.flags.format === 'json')
      return { ...diagnosticsDocument(this.kept, all, status), baselines };
    const { sarifLog } = await import('./sarif.js');
    const { rules } = await ruleCatalog(this.registry, [...new Set(all.map(({ rule }) => rule))]);
    return sarifLog(files, rules, status);
  }

  private diagnosticsOf({ diagnostics, passes }: FileResult): readonly Diagnostic[] {
    if (!this.flags.remarks) return diagnostics;
    return [...passes.flatMap((pass) => pass.remarks), ...diagnostics];
  }
}
