import { ExitStatus, type Diagnostic } from '@gpuc/ir';
import type { FileResult } from '../jobs/job.js';
import { counted, printable, table } from './text.js';

/** The rule `target` is about the flags, and an incomplete analysis has a status of its own. */
export function isWarningAboutCode({ severity, rule, incomplete }: Diagnostic): boolean {
  return severity === 'warning' && !incomplete && rule !== 'target';
}

/** Counts for the closing lines of `gpuc check`. */
export class Tally {
  checked = 0;
  private errors = 0;
  private warnings = 0;
  private incomplete = 0;
  private failed = 0;
  private skipped = 0;
  private readonly byRule = new Map<
    string,
    { rule: string; kind: string; count: number; files: number }
  >();

  constructor(private readonly ignored: number) {}

  add({ status, diagnostics, skipped }: FileResult): void {
    if (status === ExitStatus.failed) this.failed++;
    else if (skipped) this.skipped++;
    else {
      this.checked++;
      this.errors += diagnostics.filter((d) => d.severity === 'error' && !d.incomplete).length;
      this.warnings += diagnostics.filter(isWarningAboutCode).length;
      if (diagnostics.some((d) => d.incomplete)) this.incomplete++;
      this.countRules(diagnostics);
    }
  }

  text(): string {
    const { checked, errors, warnings, incomplete, failed, skipped, ignored } = this;
    if (checked + skipped + ignored === 0) return '';
    const parts = [
      `checked ${counted(checked, 'file')}: ${counted(errors, 'error')}, ${counted(warnings, 'warning')}`,
      incomplete > 0 && `${incomplete} analysed only in part`,
      failed > 0 && `${failed} more could not be checked`,
      skipped > 0 && `skipped ${counted(skipped, 'file')} that no check fits`,
      ignored > 0 && `the configuration ignores ${counted(ignored, 'file')}`,
    ];
    return `${parts.filter(Boolean).join('; ')}\n`;
  }

  /** The commonest first. One file's findings are few enough to see without it. */
  rulesText(): string {
    if (this.checked < 2) return '';
    const sums = [...this.byRule.values()].sort(
      (a, b) => b.count - a.count || (a.rule < b.rule ? -1 : 1),
    );
    const rows = sums.map(({ rule, kind, count, files }) => [
      String(count).padStart(6),
      printable(rule),
      kind,
      `in ${counted(files, 'file')}`,
    ]);
    return table(rows, '');
  }

  private countRules(diagnostics: readonly Diagnostic[]): void {
    const seen = new Set<string>();
    for (const diagnostic of diagnostics) {
      const { rule, severity, incomplete } = diagnostic;
      if (severity !== 'error' && !incomplete && !isWarningAboutCode(diagnostic)) continue;
      const kind = incomplete ? 'incomplete' : severity;
      const key = `${rule} ${kind}`;
      const sum = this.byRule.get(key) ?? { rule, kind, count: 0, files: 0 };
      this.byRule.set(key, sum);
      sum.count++;
      if (!seen.has(key)) sum.files++;
      seen.add(key);
    }
  }
}
