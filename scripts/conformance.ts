import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildCorpus } from './corpus.js';

const [folder = '', ...rest] = process.argv.slice(2);
if (!existsSync(join(folder, 'corpus/make-corpus'))) {
  console.error('usage: pnpm conformance SHARED_FOLDER [--full] [VITEST_ARGUMENT...]');
  process.exit(2);
}

const shared = resolve(folder);
const vitestArguments = rest.filter((argument) => argument !== '--full');
const env = {
  ...process.env,
  GPUC_SHARED: shared,
  GPUC_CORPUS: buildCorpus(shared),
  GPUC_FULL: rest.includes('--full') ? '1' : '0',
};
const command = ['run', '--config', 'conformance/vitest.config.ts', ...vitestArguments];
process.exit(spawnSync('vitest', command, { env, stdio: 'inherit' }).status ?? 1);
