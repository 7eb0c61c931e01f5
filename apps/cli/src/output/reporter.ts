import { ExitStatus, type Diagnostic } from '@gpuc/ir';
import type { BatchFlags } from '../command/shared-flags.js';
import { writeOutput } from '../files/write.js';
import type { FileResult } from '../jobs/job.js';
import { showDiagnostics } from './diagnostics.js';
import { diagnosticsDocument, reportDocument } from './json.js';
import { sarifLog } from './sarif.js';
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
  private readonly totals = new Totals();
  private status: ExitStatus = ExitStatus.clean;
  private readonly asText: boolean;

  constructor(
    private readonly flags: BatchFlags,
    private readonly pipeline: string,
  ) {
    this.asText = (flags.format ?? 'text') === 'text';
  }

  add(result: FileResult): void {
    this.status = worstOf([this.status, result.status]);
    this.totals.add(result);
    stderr.write(result.log);
    if (this.asText) showDiagnostics(this.diagnosticsOf(result));
    if (this.asText && this.flags.report === undefined) return;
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
  finish(floor: ExitStatus = ExitStatus.clean): ExitStatus {
    const { flags, kept } = this;
    const status = worstOf([this.status, floor]);
    if (flags.stats) stderr.write(this.totals.statisticsText());
    if (flags['time-passes']) stderr.write(this.totals.timesText());
    if (!this.asText) stdout.write(jsonText(this.document(status)));
    if (flags.report !== undefined) {
      const report = reportDocument(kept, this.pipeline, status, flags['time-passes']);
      writeOutput(flags.report, jsonText(report));
    }
    return status;
  }

  private document(status: ExitStatus): object {
    const all = this.kept.flatMap((result) => this.diagnosticsOf(result));
    if (this.flags.format === 'json') return diagnosticsDocument(this.kept, all, status);
    // What stopped a file is its last diagnostic.
    const failed = this.kept.filter((result) => result.status === ExitStatus.failed);
    const failures = new Set(failed.flatMap((result) => result.diagnostics.slice(-1)));
    const findings = all.filter((diagnostic) => !failures.has(diagnostic));
    return sarifLog(findings, [...failures], status);
  }

  private diagnosticsOf({ diagnostics, passes }: FileResult): readonly Diagnostic[] {
    if (!this.flags.remarks) return diagnostics;
    return [...passes.flatMap((pass) => pass.remarks), ...diagnostics];
  }
}
