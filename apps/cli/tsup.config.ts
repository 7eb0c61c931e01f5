import { defineConfig, type Options } from 'tsup';
import { scriptBuild } from '../../tsup.base.js';

/** A thread must have one loader, so no other file takes in a copy of it. */
const oneLoader: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'one-loader',
  setup(build): void {
    build.onResolve({ filter: /\/loader\.js$/ }, () => ({ path: './loader.cjs', external: true }));
  },
};

export default defineConfig([
  {
    entry: { loader: 'src/launch/loader.ts', main: 'src/main.ts', worker: 'src/jobs/worker.ts' },
    ...scriptBuild,
    esbuildPlugins: [oneLoader],
    // The builds run at once, so this one must spare the others' files.
    clean: ['!view-page.*', '!oclif.js'],
  },
  {
    entry: { oclif: 'src/oclif.ts' },
    format: 'esm',
    target: 'node20',
    splitting: false,
    esbuildPlugins: [oneLoader],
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
