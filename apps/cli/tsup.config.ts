import { defineConfig } from 'tsup';
import { cheapBuiltins } from '../../tsup.base.js';

export default defineConfig([
  {
    entry: { main: 'src/main.ts', oclif: 'src/oclif.ts', worker: 'src/jobs/worker.ts' },
    format: 'esm',
    target: 'node20',
    // Each further file costs a millisecond of every run. Commands still start only when called.
    splitting: false,
    external: ['./oclif.js'],
    // The two builds run at once, so this one must spare the other's files.
    clean: ['!view-page.*'],
    ...cheapBuiltins,
  },
  {
    entry: { 'view-page': 'src/view/page/main.ts' },
    format: 'iife',
    platform: 'browser',
    target: 'es2022',
    minify: true,
    outExtension: () => ({ js: '.js' }),
  },
]);
