import { ExitStatus, type Diagnostic } from '@gpuc/ir';
import type { FileResult } from '../jobs/job.js';
import { addCoverage } from '../jobs/gather.js';
import { emptyCoverage } from '../jobs/sweep.js';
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
  private withoutCode = 0;
  private readonly coverage = emptyCoverage();
  private readonly byRule = new Map<
    string,
    { rule: string; kind: string; count: number; files: number }
  >();

  constructor(
    private readonly ignored: number,
    private readonly notEntered: readonly string[],
  ) {}

  add({ status, diagnostics, skipped, coverage }: FileResult): void {
    if (coverage !== undefined) addCoverage(this.coverage, coverage);
    if (status === ExitStatus.failed) this.failed++;
    else if (skipped && coverage === undefined) this.skipped++;
    else if (skipped)
      this.withoutCode += Number(coverage?.unpicked.length === 0 && coverage.unopened === 0);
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
    const { objects, kernels, unchecked, unopened, unpicked } = this.coverage;
    const { withoutCode, notEntered } = this;
    if (checked + skipped + ignored + withoutCode + unopened + unpicked.length === 0) return '';
    const folders =
      notEntered.length > 3 ? counted(notEntered.length, 'hidden folder') : notEntered.join(', ');
    const parts = [
      `checked ${counted(checked, 'file')}: ${counted(errors, 'error')}, ${counted(warnings, 'warning')}`,
      objects > 0 && `read ${counted(objects, 'code object')} with ${counted(kernels, 'kernel')}`,
      unchecked > 0 && `${counted(unchecked, 'piece')} of device code could not be checked`,
      incomplete > 0 && `${incomplete} analysed only in part`,
      failed > 0 && `${failed} more could not be checked`,
      skipped > 0 && `skipped ${counted(skipped, 'file')} that no check fits`,
      withoutCode > 0 && `skipped ${counted(withoutCode, 'file')} without device code`,
      unpicked.length > 0 && `skipped ${counted(unpicked.length, 'object')} for other chips`,
      unopened > 0 && `skipped ${counted(unopened, 'compressed file')} that gpuc does not open`,
      folders !== '' && `did not enter ${printable(folders)}`,
      ignored > 0 && `the configuration ignores ${counted(ignored, 'file')}`,
    ];
    return `${parts.filter(Boolean).join('; ')}\n`;
  }

  /** The commonest first. One file's findings are few enough to see without it. */
  rulesText(): string {
    if (this.checked < 2 && this.coverage.objects < 2) return '';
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
