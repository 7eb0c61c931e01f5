import { relative } from 'node:path';
import { ExitStatus, statusOf } from '@gpuc/ir';
import type { ConfiguredFile } from '../config/settings.js';
import { usageError } from '../failure.js';
import type { FileResult } from '../jobs/job.js';
import { counted, printable } from '../output/text.js';
import { Baseline } from './baseline.js';

export interface BaselineCounts {
  readonly file: string;
  readonly known: number;
  readonly stale: number;
}

/** The baselines of a run's files. Most runs have one or none, but each configuration may name its own. */
export class Baselines {
  private readonly byPath = new Map<string | undefined, Baseline>();

  constructor(
    files: readonly ConfiguredFile[],
    private readonly updating: boolean,
  ) {
    for (const { name, settings } of files) {
      const { baseline: path } = settings;
      if (path === undefined && updating) {
        throw usageError(
          `'${name}' has no baseline to update; give --baseline FILE, or 'baseline' in the configuration`,
        );
      }
      if (path === undefined || this.byPath.has(path)) continue;
      this.byPath.set(path, new Baseline(relative('', path) || '.', updating));
    }
  }

  known(file: ConfiguredFile): string[] | undefined {
    return this.byPath.get(file.settings.baseline)?.fingerprintsOf(file);
  }

  /** The result without the known findings. A file that failed keeps its entries as they are. */
  sift(result: FileResult, file: ConfiguredFile): FileResult {
    const baseline = this.byPath.get(file.settings.baseline);
    if (baseline === undefined || result.status === ExitStatus.failed) return result;
    const diagnostics = baseline.sift(result.diagnostics, file);
    return { ...result, diagnostics, status: statusOf(diagnostics) };
  }

  save(): void {
    if (this.updating) for (const baseline of this.byPath.values()) baseline.save();
  }

  counts(): BaselineCounts[] | undefined {
    if (this.byPath.size === 0) return undefined;
    return [...this.byPath.values()].map(({ path, known, stale }) => ({
      file: path,
      known,
      stale,
    }));
  }

  text(): string {
    const lines = (this.counts() ?? []).map(({ file, known, stale }) => {
      if (this.updating) return `${file}: recorded ${counted(known, 'finding')}\n`;
      const entries = stale === 1 ? '1 stale entry' : `${stale} stale entries`;
      const hint = stale > 0 ? `, ${entries} that --update-baseline would drop` : '';
      return `${file}: ${counted(known, 'known finding')}${hint}\n`;
    });
    return printable(lines.join(''));
  }
}
