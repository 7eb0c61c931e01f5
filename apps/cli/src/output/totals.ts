import type { PipelineStep } from '@gpuc/ir';
import type { FileResult } from '../jobs/job.js';
import { printable, table } from './text.js';

/** Sums over a run's files, for `--stats`, `--time-passes` and the checks' caveats. */
export class Totals {
  private readonly statistics = new Map<string, Map<string, number>>();
  private readonly milliseconds = new Map<string, number>();
  private elsewhere = 0;

  add(result: FileResult): void {
    this.elsewhere += result.milliseconds;
    for (const { name, statistics, milliseconds } of result.passes) {
      const sums = this.statistics.get(name) ?? new Map<string, number>();
      this.statistics.set(name, sums);
      for (const [statistic, value] of Object.entries(statistics)) addTo(sums, statistic, value);
      addTo(this.milliseconds, name, milliseconds);
      this.elsewhere -= milliseconds;
    }
  }

  /** A line from each check that left something undecided. */
  caveatsText(steps: readonly PipelineStep[]): string {
    const lines = steps.flatMap(({ label, pass }) => {
      const sums = this.statistics.get(label);
      const caveat = sums && pass.caveat?.(Object.fromEntries(sums));
      return caveat ? [`${label}: ${caveat}\n`] : [];
    });
    return printable(lines.join(''));
  }

  statisticsText(): string {
    const rows = [...this.statistics].flatMap(([pass, sums]) =>
      [...sums].map(([statistic, value]) => [String(value).padStart(10), pass, statistic]),
    );
    return `Statistics:\n${table(rows, '')}`;
  }

  timesText(): string {
    const times = [
      ...this.milliseconds,
      ['(reading, lowering, printing)', this.elsewhere] as const,
    ];
    const rows = times.map(([name, time]) => [`${time.toFixed(1)} ms`.padStart(13), name]);
    return `Time:\n${table(rows, '')}`;
  }
}

function addTo(sums: Map<string, number>, key: string, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}
