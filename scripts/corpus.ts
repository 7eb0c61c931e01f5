import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';

/** Builds whatever the corpus lacks, for the chips given or for all, and returns its folder. */
export function buildCorpus(shared: string, chips: readonly string[] = []): string {
  const corpus = resolve(process.env.GPUC_CORPUS ?? join(import.meta.dirname, '../.cache/corpus'));
  const script = join(shared, 'corpus/make-corpus');
  execFileSync('bash', [script, corpus, ...chips], { stdio: 'inherit' });
  return corpus;
}
