import { readdirSync, readFileSync, writeFileSync, mkdirSync } from 'node:fs';
import { defineConfig, type Options } from 'tsup';
import { scriptBuild } from '../../tsup.base.js';

type Plugin = NonNullable<Options['esbuildPlugins']>[number];

/** A thread must have one loader, so no other file takes in a copy of it. */
const oneLoader: Plugin = {
  name: 'one-loader',
  setup(build): void {
    build.onResolve({ filter: /\/loader\.js$/ }, () => ({ path: './loader.cjs', external: true }));
  },
};

/** oclif imports plugins' modules, which a script from the bytecode cache can't do by itself. */
const importThroughLoader: Plugin = {
  name: 'import-through-loader',
  setup(build): void {
    build.onLoad({ filter: /@oclif.core.lib.*(module-loader|ts-path)\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll(
        'await import(',
        "await require('./loader.js').importModule(",
      ),
    }));
  },
};

/** What oclif imports at once, but uses only for help, errors and other plugins' commands. */
const RARELY_USED =
  /^(ejs|minimatch|tinyglobby|lilconfig|semver|typescript|clean-stack|cli-spinners|ansi-escapes|wrap-ansi|wordwrap|widest-line|string-width|node:(child_process|readline|perf_hooks))$/;

/** Leaves those out of the bundle: each is loaded from oclif's installed copy on its first use. */
const lazyInOclif: Plugin = {
  name: 'lazy-in-oclif',
  setup(build): void {
    build.onResolve({ filter: RARELY_USED }, ({ path, importer }) =>
      /@oclif.core.lib/.test(importer) ? { path, namespace: 'lazy' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `
        const { createRequire } = process.getBuiltinModule('node:module');
        const { realpathSync } = process.getBuiltinModule('node:fs');
        const oclif = () => realpathSync(createRequire(__filename).resolve('@oclif/core'));
        let loaded;
        const load = () => (loaded ??= createRequire(oclif())('${path}'));
        module.exports = new Proxy(() => {}, {
          get: (_, key) => (key === '__esModule' ? undefined : load()[key]),
          apply: (_, self, values) => load()(...values),
        });`,
    }));
  },
};

/** Ships the licence of each package whose code the bundle holds. */
const bundledLicences: Plugin = {
  name: 'bundled-licences',
  setup(build): void {
    build.initialOptions.metafile = true;
    build.onEnd(({ metafile }) => {
      const folders = Object.keys(metafile?.inputs ?? {}).flatMap(
        (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
      );
      const notices = [...new Set(folders)].map((folder) => {
        const { name, version, license } = JSON.parse(
          readFileSync(`${folder}/package.json`, 'utf8'),
        ) as Record<string, string>;
        const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
        const text = file === undefined ? '' : readFileSync(`${folder}/${file}`, 'utf8');
        return `${name} ${version} (${license})\n\n${text}`;
      });
      mkdirSync('dist', { recursive: true });
      writeFileSync('dist/bundled-licences.txt', notices.sort().join('\n\n'));
    });
  },
};

export default defineConfig([
  {
    entry: { loader: 'src/launch/loader.ts', main: 'src/main.ts', worker: 'src/jobs/worker.ts' },
    ...scriptBuild,
    noExternal: [/^@oclif\/core/, RARELY_USED],
    // npm has checked Node's version already.
    define: { ...scriptBuild.define, 'process.env.OCLIF_DISABLE_ENGINE_WARNING': '"true"' },
    esbuildPlugins: [oneLoader, importThroughLoader, lazyInOclif, bundledLicences],
    // The builds run at once, so this one must spare the other's files.
    clean: ['!view-page.*'],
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
