import { describe, expect, it } from 'vitest';
import { PROGRAM, sandbox, TOYS } from './support.js';

const passText = (name, says) =>
  `{ name: '${name}', summary: 'A pass', levels: ['llvm'], run() {}, summarize: () => '${says}' }`;

/** The files of a package whose one pass, when run, says the package's name. */
function plugin(folder, name, pass, { apiVersion = 1, code } = {}) {
  const exports = { '.': { types: './no.d.ts', require: './no.cjs', import: './entry.mjs' } };
  const json = { name, version: '9.0.0', exports, oclif: {}, gpuc: { apiVersion, passes: [pass] } };
  return {
    [`${folder}/package.json`]: JSON.stringify(json),
    [`${folder}/entry.mjs`]:
      code ?? `export default { apiVersion: 1, passes: [${passText(pass, name)}] };`,
  };
}

function project(packages, unlisted = {}) {
  const devDependencies = Object.fromEntries(packages.map(([name]) => [name, '*']));
  const files = packages.map(([name, ...rest]) => plugin(`node_modules/${name}`, name, ...rest));
  const json = JSON.stringify({ devDependencies: { ...devDependencies, 'not-installed': '*' } });
  return sandbox(Object.assign({ 'package.json': json, 'src/k.ll': PROGRAM }, ...files, unlisted));
}

const runIn = (box, passes, ...flags) =>
  box.gpuc(['run', `--passes=${passes}`, ...flags, 'k.ll'], { cwd: box.path('src') });

it('uses the plugins that the project names, from any folder below it, and no others', () => {
  const box = project([['named', 'mine']], plugin('node_modules/stray', 'stray', 'other'));
  expect(runIn(box, 'mine').stderr).toBe('mine: named\n');
  expect(runIn(box, 'other').stderr).toContain("unknown pass 'other'");
});

it("prefers the project's own version of a built-in pass, and lists which is in use", () => {
  const box = project([['@gpuc/pass-lsopt', 'lsopt']]);
  expect(runIn(box, 'lsopt').stderr).toBe('lsopt: @gpuc/pass-lsopt\n');
  expect(box.gpuc(['passes']).stdout).toMatch(
    /^lsopt {2}@gpuc\/pass-lsopt 9.0.0 \(project\)\n {2}used in place of @gpuc\/pass-lsopt \S+ \(built in\)$/m,
  );
});

it("says so when a plugin takes the name of another package's pass", () => {
  const { stderr } = runIn(project([['rival', 'lsopt']]), 'lsopt');
  expect(stderr).toContain("'lsopt' comes from 'rival', in place of the one in '@gpuc/pass-lsopt'");
});

describe('a broken plugin', () => {
  const packages = [
    ['good', 'fine'],
    ['future', 'newer', { apiVersion: 2 }],
    ['twin-a', 'twin'],
    ['twin-b', 'twin'],
    ['crashing', 'crash', { code: 'throw new Error("boom")' }],
  ];

  it('does not stop a run that does not use it', () => {
    expect(runIn(project(packages), 'fine')).toMatchObject({ status: 0, stderr: 'fine: good\n' });
  });

  it('is listed with its problem', () => {
    const { passes } = JSON.parse(project(packages).gpuc(['passes', '--format=json']).stdout);
    expect(passes.flatMap(({ problem }) => problem ?? [])).toEqual([
      "plugin 'crashing' failed to load: boom",
      "plugin 'future' has apiVersion 2, but this gpuc supports version 1",
      "plugins 'twin-a' and 'twin-b' both offer 'twin'; remove one of them",
    ]);
  });

  it('is named if it breaks the program, even without --verify-each', () => {
    const result = runIn(project([]), 'use-undefined', ...TOYS);
    expect(result).toMatchObject({ status: 2, stdout: '' });
    expect(result.stderr).toMatch(/pass 'use-undefined' from '.*toys.mjs'/);
  });

  it('is named if it throws, with a stack trace only under GPUC_DEBUG', () => {
    const box = sandbox({ 'k.ll': PROGRAM });
    const args = ['run', ...TOYS, '--passes=throw', 'k.ll'];
    const { stderr } = box.gpuc(args);
    expect(stderr).toMatch(/pass 'throw' from '.*toys.mjs' failed/);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(box.gpuc(args, { env: { GPUC_DEBUG: '1' } }).stderr).toMatch(/^\s+at .*toys.mjs/m);
  });
});

it('lends its own @gpuc/ir to a lone file', () => {
  const code = `import { definePass } from '@gpuc/ir';
    export default { apiVersion: 1, passes: [definePass(${passText('lone', 'ran')})] };`;
  const box = sandbox({ 'src/lone.mjs': code, 'src/k.ll': PROGRAM });
  expect(runIn(box, 'lone', '--plugin=lone.mjs').stderr).toBe('lone: ran\n');
});

it('uses a linked plugin until it is uninstalled', () => {
  const box = sandbox({ ...plugin('mine', 'linked-pass', 'mine'), 'src/k.ll': PROGRAM });
  expect(box.gpuc(['plugins', 'link', '--no-install', 'mine']).status).toBe(0);
  expect(runIn(box, 'mine').stderr).toBe('mine: linked-pass\n');
  expect(box.gpuc(['plugins', 'uninstall', 'linked-pass']).status).toBe(0);
  expect(runIn(box, 'mine').status).toBe(2);
});

it("fires a linked plugin's oclif hooks around a run, and gives its pass to every thread", () => {
  const files = plugin('mine', 'hooked', 'mine');
  const hooks = { init: './init.mjs', prerun: './prerun.cjs', postrun: './postrun.mjs' };
  const box = sandbox({
    ...files,
    'mine/package.json': JSON.stringify({
      ...JSON.parse(files['mine/package.json']),
      oclif: { hooks },
    }),
    'mine/init.mjs': "export default ({ id }) => console.error('init', id);",
    'mine/prerun.cjs': "module.exports = ({ Command }) => console.error('prerun', Command.id);",
    'mine/postrun.mjs': "export default ({ result }) => console.error('postrun', result);",
    'src/k.ll': PROGRAM,
    'src/l.ll': PROGRAM,
  });
  expect(box.gpuc(['plugins', 'link', '--no-install', 'mine']).status).toBe(0);
  expect(runIn(box, 'mine').stderr).toBe('init run\nprerun run\nmine: hooked\npostrun 0\n');
  expect(runIn(box, 'mine', '-j2', 'l.ll').stderr.match(/mine: hooked/g)).toHaveLength(2);
});

it('reads a folder of plugins as version 0.1.0 left it', () => {
  const plugins = [{ name: 'kept', tag: 'latest', type: 'user' }];
  const box = sandbox({
    ...plugin('.home/.local/share/gpuc/node_modules/kept', 'kept', 'mine'),
    '.home/.local/share/gpuc/package.json': JSON.stringify({
      private: true,
      oclif: { schema: 1, plugins },
      dependencies: { kept: '^9.0.0' },
    }),
    'src/k.ll': PROGRAM,
  });
  expect(runIn(box, 'mine').stderr).toBe('mine: kept\n');
});

it('installs a pass whose peers are on no registry, even after gpuc has moved', () => {
  const code = `import { definePass } from '@gpuc/ir';
    import '@gpuc/pass-uniformity';
    export default { apiVersion: 1, passes: [definePass(${passText('mine', 'ran')})] };`;
  const files = plugin('package', 'packed', 'mine', { code });
  const peerDependencies = { '@gpuc/ir': '>=0.1.0', '@gpuc/pass-uniformity': '>=0.1.0' };
  const json = { ...JSON.parse(files['package/package.json']), oclif: {}, peerDependencies };
  const data = '.home/.local/share/gpuc';
  const overrides = { '@gpuc/ir@0.1.0': 'file:/gone', other: '1.0.0' };
  const box = sandbox({
    ...files,
    'package/package.json': JSON.stringify(json),
    [`${data}/package.json`]: JSON.stringify({ oclif: { schema: 1, plugins: [] }, overrides }),
    'src/k.ll': PROGRAM,
  });
  box.spawn('tar', ['-czf', 'packed.tgz', 'package']);
  const env = { npm_config_offline: 'true' };
  const installed = box.gpuc(['plugins', 'install', `file:${box.path('packed.tgz')}`], { env });
  expect(installed.status, installed.stdout + installed.stderr).toBe(0);
  expect(runIn(box, 'mine').stderr).toBe('mine: ran\n');
  expect(JSON.parse(box.read(`${data}/package.json`)).overrides.other).toBe('1.0.0');
});

it('scaffolds a pass with nothing left to fill in, and never over existing files', () => {
  const box = sandbox();
  expect(box.gpuc(['new', 'pass', 'my-pass']).status).toBe(0);
  const json = JSON.parse(box.read('gpuc-pass-my-pass/package.json'));
  expect(json).toMatchObject({ name: 'gpuc-pass-my-pass', gpuc: { passes: ['my-pass'] } });
  expect(json.peerDependencies['@gpuc/ir']).toMatch(/^\^\d/);
  expect(box.spawn('grep', ['-rE', '__[A-Z_]+__|undefined|workspace:', '.']).stdout).toBe('');
  box.write('gpuc-pass-my-pass/src/index.ts', 'mine');
  expect(box.gpuc(['new', 'pass', 'my-pass']).status).toBe(2);
  expect(box.read('gpuc-pass-my-pass/src/index.ts')).toBe('mine');
});

it('lends its own @gpuc/ir to the files that a lone file imports', () => {
  const box = sandbox({
    'src/lone.mjs': `import { pass } from './pass.mjs';
      export default { apiVersion: 1, passes: [pass] };`,
    'src/pass.mjs': `import { definePass } from '@gpuc/ir';
      export const pass = definePass(${passText('lone', 'ran')});`,
    'src/k.ll': PROGRAM,
  });
  expect(runIn(box, 'lone', '--plugin=lone.mjs').stderr).toBe('lone: ran\n');
});

it("says so when 'gpuc check' won't run a check that its package does not list as one", () => {
  const code = `export default { apiVersion: 1, passes: [{ ...${passText('mine', '')}, check: true }] };`;
  const box = sandbox({ ...plugin('mine', 'unlisted', 'mine', { code }), 'k.ll': PROGRAM });
  expect(box.gpuc(['check', '--plugin=mine', 'k.ll']).stderr).toContain(
    "'unlisted' offers no check",
  );
  const { passes } = JSON.parse(box.gpuc(['passes', '--plugin=mine', '--format=json']).stdout);
  expect(passes.find(({ name }) => name === 'mine').check).toBe(false);
});

/** A lone plugin with the pass `mine`, after some code of its own. */
const lonePass = (members, prelude = '') => `${prelude}
  export default { apiVersion: 1, passes: [
    { name: 'mine', summary: '', levels: ['llvm', 'machine'], run() {}, ${members} },
  ] };`;
const MINE = ['run', '--plugin=mine.mjs', '--passes=mine', '--quiet'];

it('lets a plugin finish what it starts just before the exit', () => {
  const prelude = "process.once('beforeExit', () => setTimeout(() => console.log('saved')));";
  const box = sandbox({ 'mine.mjs': lonePass('', prelude), 'k.ll': PROGRAM });
  expect(box.gpuc([...MINE, '--disable-output', 'k.ll']).stdout).toBe('saved\n');
});

it("writes MIR with the `print` that a plugin has put over the module's", () => {
  const finish = `finish(module) {
    const print = module.print.bind(module);
    module.print = () => '# Generated\\n' + print();
  }`;
  const mir = '---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n';
  const box = sandbox({ 'mine.mjs': lonePass(finish), 'k.mir': mir });
  expect(box.gpuc([...MINE, 'k.mir']).stdout).toBe(`# Generated\n${mir}`);
});

it('loses nothing that a plugin prints from any thread into a slow pipe', () => {
  const finish =
    "finish() { for (let line = 0; line < 5000; line++) console.log('x'.repeat(50)); }";
  const names = ['a.ll', 'b.ll', 'c.ll'];
  const files = Object.fromEntries(names.map((name) => [name, PROGRAM]));
  const box = sandbox({ 'mine.mjs': lonePass(finish), ...files });
  const flags = [...TOYS, '--passes=meet-worker,mine', '--disable-output', '-j2', ...names];
  const script = 'TOY_WORKER=wait "$@" | (sleep 0.5; wc -l)';
  expect(Number(box.shell(script, ['run', '--plugin=mine.mjs', ...flags]).stdout)).toBe(15_000);
});
