// Writes what `gpuc inspect` has found, in the form that the flags ask for.
import { ExitStatus, GpucError, statusOf, type Diagnostic } from '@gpuc/ir';
import { showDiagnostics } from '../output/diagnostics.js';
import { worstOf } from '../output/reporter.js';
import { stderr, stdout } from '../output/streams.js';
import { painter } from '../output/text.js';
import { annotatedText } from './annotate.js';
import { briefText } from './brief.js';
import { compare, comparedOf, comparisonJson, comparisonText, regressions } from './compare.js';
import type { Compared } from './compare.js';
import type { Listener } from './inspector.js';
import { JsonWriter } from './json.js';
import { terminalWidth } from './layout.js';
import { isKernel, type FunctionReport, type Inspection } from './report.js';
import { functionText, type TextStyle } from './text.js';

export interface ShowOptions {
  /** With `none`, only a comparison is shown. */
  readonly form: 'full' | 'brief' | 'annotated' | 'json' | 'none';
  readonly top: number;
  /** As `--function` names them. */
  readonly functions: readonly string[];
  /** The kernels of the build to compare with, and the figures that may not get worse. */
  readonly olds: readonly Compared[] | undefined;
  readonly guarded: readonly string[];
}

export class Presenter implements Listener {
  private readonly style: TextStyle;
  private readonly json: JsonWriter | undefined;
  private readonly diagnostics: Diagnostic[] = [];
  private readonly news: Compared[] = [];
  private readonly unseen: Set<string>;
  /** The current file's functions, for a table of them all. */
  private rows: FunctionReport[] = [];
  private count = 0;
  private hasWritten = false;

  constructor(private readonly options: ShowOptions) {
    this.style = { width: terminalWidth(), paint: painter(stdout.hasColour), top: options.top };
    this.json = options.form === 'json' ? new JsonWriter() : undefined;
    this.unseen = new Set(options.functions);
  }

  inspected(inspection: Inspection): void {
    const { form, functions: names, olds } = this.options;
    for (const report of inspection.functions) {
      this.count++;
      for (const name of [report.name, report.demangled ?? '']) this.unseen.delete(name);
      if (olds !== undefined && isKernel(report)) this.news.push(comparedOf(report));
      this.json?.add(report);
      if (form === 'full') this.write(functionText(report, this.style));
      if (form === 'brief') this.rows.push(report);
    }
    if (form !== 'annotated') return;
    for (const text of annotatedText(inspection, names.length === 0, this.style)) this.write(text);
  }

  finished(diagnostics: readonly Diagnostic[], log: string): void {
    stderr.write(log);
    this.write(briefText(this.rows, this.style));
    this.rows = [];
    this.report(diagnostics);
  }

  /** `status` is that of the files. */
  finish(status: ExitStatus): ExitStatus {
    const { olds, guarded } = this.options;
    const comparison = olds && compare(olds, this.news);
    const found = comparison ? regressions(comparison, guarded) : [];
    if (comparison && !this.json) this.write(comparisonText(comparison, this.style));
    const missing = status === ExitStatus.failed ? [] : [...this.unseen].map(unknownFunction);
    const isEmpty = this.count === 0 && status === ExitStatus.clean && missing.length === 0;
    const closing = [...found, ...missing, ...(isEmpty ? [NOTHING_FOUND] : [])];
    this.report(closing);
    const isBadUsage = missing.length > 0 || found.some(({ rule }) => rule === 'usage');
    const final = isBadUsage ? ExitStatus.failed : worstOf([status, statusOf(closing)]);
    const { diagnostics } = this;
    this.json?.finish({
      comparison: comparison && comparisonJson(comparison),
      diagnostics,
      status: final,
    });
    return final;
  }

  private report(diagnostics: readonly Diagnostic[]): void {
    if (this.json === undefined) showDiagnostics(diagnostics);
    else for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
  }

  private write(text: string): void {
    if (text === '') return;
    stdout.write(this.hasWritten ? `\n${text}` : text);
    this.hasWritten = true;
  }
}

const NOTHING_FOUND: Diagnostic = {
  severity: 'warning',
  rule: 'level',
  message: 'there is no code with allocated registers here to inspect',
  incomplete: true,
};

function unknownFunction(name: string): Diagnostic {
  const notes = [{ message: "'gpuc inspect --brief' lists the kernels" }];
  return new GpucError('unknown-function', `there is no function '${name}'`, undefined, notes)
    .diagnostic;
}
