// Runs what the manual shows. In a `sh` block each gpuc command must work as written; in a
// `console` block its output must match too, where a line of `...` stands for any lines.
// A command must exit with 0, or with 1 if its transcript shows an error. Any other status is stated
// after the command, as in `gpuc check k.s # exits with 3`.
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { BIN, sandbox } from '../apps/cli/test/support.js';

const root = join(import.meta.dirname, '..');
const foldersIn = (folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`);
const pages = [
  ...['.', ...['apps', 'packages', 'examples'].flatMap(foldersIn)].map((folder) =>
    join(folder, 'README.md'),
  ),
  ...readdirSync(join(root, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md') && existsSync(join(root, page)));

/** Its commands need LLVM, and apps/cli/test/lowering.test.ts runs them. */
const RUN_ELSEWHERE = 'docs/lowering.md';
/** Those that install or scaffold need a registry, so the release tests run them. */
const COMMAND = /^(npx -y pnpm )?gpuc (?!plugins |new |autocomplete)/;

function blocksOf(text, language) {
  const fence = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm');
  return [...text.matchAll(fence)].map(([, body]) => body.replace(/\\\n\s*/g, ''));
}

/** A stand-in for the repository's root, with `gpuc` on the path and the packages installed. */
function checkout() {
  const box = sandbox({ 'bin/gpuc': `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n` });
  chmodSync(box.path('bin/gpuc'), 0o755);
  cpSync(join(root, 'examples'), box.path('examples'), {
    recursive: true,
    filter: (path) => !path.endsWith('node_modules'),
  });
  mkdirSync(box.path('node_modules/@gpuc'), { recursive: true });
  for (const name of readdirSync(join(root, 'packages'))) {
    symlinkSync(join(root, 'packages', name), box.path(`node_modules/@gpuc/${name}`));
  }
  const env = { PATH: `${box.path('bin')}:${process.env.PATH}` };
  const run = (command) =>
    box.spawn(
      'bash',
      ['-o', 'pipefail', '-c', `exec 2>&1; ${command.replace(/^npx -y pnpm /, '')}`],
      { env },
    );
  return { ...box, run };
}

function statusOf(command, shown = '') {
  return Number(/# exits with (\d)$/.exec(command)?.[1] ?? /\berror: /.test(shown));
}

function patternOf(shown) {
  const lines = shown.trimEnd().split('\n');
  const parts = lines.map((line) =>
    line.trim() === '...'
      ? '(?:.*\\n)*?'
      : `${line
          .trimEnd()
          .replace(/[^\w\s]/g, '\\$&')
          .replace(/\s+/g, '[ \\t]+')}[ \\t]*\\n`,
  );
  return new RegExp(`^${parts.join('')}\\s*$`);
}

describe.each(pages)('%s', (page) => {
  const text = readFileSync(join(root, page), 'utf8');

  const links = [...text.matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(([, target]) => target);
  it('links only to files that exist', () => {
    expect(links.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
  });
  if (/^(apps|packages)\//.test(page)) {
    it('links only to files that its package ships', () => {
      const { files } = JSON.parse(readFileSync(join(root, dirname(page), 'package.json'), 'utf8'));
      const shipped = [...files, 'LICENSE', 'package.json'];
      expect(links.filter((target) => !shipped.includes(join(target).split('/')[0]))).toEqual([]);
    });
  }
  if (page === RUN_ELSEWHERE) return;

  const commands = blocksOf(text, 'sh').flatMap((block) => block.split('\n'));
  it.each(commands.filter((line) => COMMAND.test(line)))('runs %s', (command) => {
    const { status, stdout } = checkout().run(command);
    expect(status, stdout).toBe(statusOf(command));
  });

  it.each(blocksOf(text, 'console'))('gets the output of transcript %$', (transcript) => {
    const box = checkout();
    for (const exchange of transcript.split(/^\$ /m).slice(1)) {
      const [, command, shown] = /^(.*)\n([^]*)$/.exec(exchange);
      const { status, stdout } = box.run(command);
      expect(stdout).toMatch(shown.trim() === '' ? /^$/ : patternOf(shown));
      expect(status, command).toBe(statusOf(command, shown));
    }
  });

  const hasPrograms = page.startsWith('packages/') || page === 'docs/plugins.md';
  const programs = hasPrograms ? blocksOf(text, 'ts') : [];
  it.each(programs)('runs program %$', (program) => {
    const box = checkout();
    box.write('program.mts', program);
    const { status, stdout } = box.run(`"${join(root, 'node_modules/.bin/tsx')}" program.mts`);
    expect(status, stdout).toBe(0);
  });
});

it('shows the single-file plugin as it is', () => {
  const [shown] = blocksOf(readFileSync(join(root, 'docs/plugins.md'), 'utf8'), 'js');
  expect(shown).toBe(readFileSync(join(root, 'examples/drop-sleeps.mjs'), 'utf8'));
});
