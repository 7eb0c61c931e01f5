import { readdirSync, readFileSync, writeFileSync, mkdirSync } from 'node:fs';
import { sep } from 'node:path';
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

/** Changes to oclif's files in the bundle. The build fails if one no longer fits. */
const OCLIF_PATCHES: readonly [file: string, pattern: RegExp, replacement: string][] = [
  // A script from the bytecode cache can't call `import()` itself.
  ['module-loader.js', /await import\(/g, "await require('./loader.js').importModule("],
  ['config/ts-path.js', /await import\(/g, "await require('./loader.js').importModule("],
  // Two small functions, which it imports by way of the whole help system.
  ['main.js', /help_1\.(normalizeArgv|getHelpFlagAdditions)/g, "require('./help/util').$1"],
  // The first `localeCompare` of a process loads ICU's collation tables.
  ['config/plugin.js', /a\.id\.localeCompare\(b\.id\)/, '(a.id < b.id ? -1 : 1)'],
  // It opens Node's stdout stream, which is slow. gpuc's commands handle a closed pipe themselves.
  ['command.js', /^process\.stdout\.on\([^]*?^\}\);/m, ''],
  // Both are quadratic in the number of files. gpuc reads `args`, whose order is right without it.
  ['parser/parse.js', /this\._argTokens\.length/, '(this.lastArg = (this.lastArg ?? -1) + 1)'],
  ['parser/parse.js', /unsortedArgv\.sort\(.*\),$/m, 'unsortedArgv,'],
];

/** What oclif imports at once, but uses only for help, errors and other plugins' commands. */
const RARELY_USED =
  /^(ejs|minimatch|tinyglobby|lilconfig|semver|typescript|clean-stack|cli-spinners|ansi-escapes|ansis|supports-color|wrap-ansi|wordwrap|widest-line|string-width|node:(child_process|readline|perf_hooks)|[./]+\/(screen|ux|help|help\/index))$/;

/** Cheaper stand-ins for what oclif uses on every run. `installed` loads the real module. */
const STAND_INS: Record<string, string> = {
  debug: `module.exports = process.env.DEBUG ? installed() : () => Object.assign(() => {}, { enabled: false });`,
  'wsl-utils': `
    const { release } = process.getBuiltinModule('node:os');
    exports.isWsl = /microsoft/i.test(release()) && installed().isWsl;
    exports.powerShellPath = () => installed().powerShellPath();`,
  'node:fs/promises': `
    const fs = process.getBuiltinModule('node:fs');
    for (const name of ['access', 'readFile', 'readdir', 'stat']) {
      exports[name] = async (...values) => fs[name + 'Sync'](...values);
    }`,
};

const LOADED_ON_USE = `
  module.exports = new Proxy(() => {}, {
    get: (_, key) => (key === '__esModule' ? undefined : installed()[key]),
    apply: (_, self, values) => installed()(...values),
  });`;

/** Keeps what a run does not need out of the bundle; it comes from oclif's installed copy. */
const leanOclif: Plugin = {
  name: 'lean-oclif',
  setup(build): void {
    build.onResolve({ filter: /./ }, ({ path, importer }) => {
      const isReplaced = RARELY_USED.test(path) || Object.hasOwn(STAND_INS, path);
      // The parser has a `./help` of its own.
      if (!isReplaced || !/@oclif.core.lib(?!.parser.index)/.test(importer)) return undefined;
      return { path: path.replace(/^[./]+\//, './'), namespace: 'stand-in' };
    });
    build.onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({
      contents: `
        let loaded;
        const installed = () => (loaded ??= load());
        const load = () => {
          const { createRequire } = process.getBuiltinModule('node:module');
          const { realpathSync } = process.getBuiltinModule('node:fs');
          const oclif = realpathSync(createRequire(__filename).resolve('@oclif/core'));
          return createRequire(oclif)('${path}');
        };
        ${STAND_INS[path] ?? LOADED_ON_USE}`,
    }));
    build.onLoad({ filter: /@oclif.core.lib.*\.js$/ }, ({ path }) => {
      const name = path.replaceAll(sep, '/').replace(/.*\/lib\//, '');
      let contents = readFileSync(path, 'utf8');
      for (const [, pattern, replacement] of OCLIF_PATCHES.filter(([file]) => file === name)) {
        if (contents.search(pattern) < 0) throw new Error(`${path} has changed: see OCLIF_PATCHES`);
        contents = contents.replace(pattern, replacement);
      }
      return { contents };
    });
  },
};

/** Ships the licence of each package whose code the bundle holds. */
const bundledLicences = (output: string): Plugin => ({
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
      writeFileSync(`dist/${output}`, notices.sort().join('\n\n'));
    });
  },
});

export default defineConfig([
  {
    entry: { loader: 'src/launch/loader.ts', main: 'src/main.ts', worker: 'src/jobs/worker.ts' },
    ...scriptBuild,
    noExternal: [/^@oclif\/core/, RARELY_USED, /^node:fs\/promises$/],
    // npm has checked Node's version already.
    define: { ...scriptBuild.define, 'process.env.OCLIF_DISABLE_ENGINE_WARNING': '"true"' },
    esbuildPlugins: [oneLoader, leanOclif, bundledLicences('bundled-licences.txt')],
    // The builds run at once, so this one must spare the other's files.
    clean: ['!view-page.*'],
  },
  {
    entry: { 'view-page': 'src/view/page/main.tsx' },
    format: 'iife',
    platform: 'browser',
    target: 'es2022',
    minify: true,
    esbuildPlugins: [bundledLicences('view-page.licences.txt')],
    outExtension: () => ({ js: '.js' }),
  },
]);
