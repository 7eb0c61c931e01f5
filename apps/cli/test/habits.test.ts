import { expect, it } from 'vitest';
import { describeWith } from '../../../test/support/llvm.js';
import { commandLine } from '../src/output/text.js';
import { BIN, PROGRAM, sandbox, TOYS } from './support.js';

it.each(['--help', '-help', '-h'])('gives help with examples, wherever %s stands', (flag) => {
  const { status, stdout } = sandbox().gpuc(['run', 'k.ll', '-mcpu', 'gfx942', flag]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/--in-place[^]*EXAMPLES[^]*\$ gpuc run --passes=/);
});

it('ends its help quietly when the pipe is closed', () => {
  const result = sandbox().shell('set -o pipefail; "$@" | true', ['--help']);
  expect(result).toMatchObject({ status: 0, stderr: '' });
});

it('suggests a command for a mistyped one, and exits 2', () => {
  const result = sandbox().gpuc(['chekc', 'k.s']);
  expect(result).toMatchObject({ status: 2, stdout: '' });
  expect(result.stderr).toContain("unknown command 'chekc'; did you mean 'check'?");
});

it('completes commands and flags in a shell', () => {
  const box = sandbox();
  const script = `"$@" autocomplete bash > /dev/null; eval "$("$@" autocomplete script bash)"
    COMP_WORDS=(gpuc run --in-p); COMP_CWORD=2; _gpuc_autocomplete; echo "\${COMPREPLY[@]}"`;
  expect(box.shell(script, []).stdout).toBe('--in-place\n');
});

it('lists targets with their chips', () => {
  const { stdout } = sandbox().gpuc(['targets', ...TOYS]);
  expect(stdout).toMatch(/^amdgpu {2}@gpuc\/target-amdgpu [^]*gfx942/m);
  expect(stdout).toMatch(/^toy .*\n {2}A toy target\n {2}triples: toy\n {4}toys {2}stuck$/m);
});

it('starts a run without a plugin that the run does not use', () => {
  const spy = `
    const vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(text, options) {
        console.error(options.filename);
        super(text, options);
      }
    };`;
  const box = sandbox({ 'k.ll': PROGRAM, 'spy.cjs': spy });
  const { stderr } = box.gpuc(['run', '--passes=uniformity', '--mtriple=amdgcn', 'k.ll'], {
    env: { NODE_DEBUG: 'esm', NODE_OPTIONS: '--require=./spy.cjs' },
  });
  expect(stderr).toContain('pass-uniformity');
  expect(stderr).not.toMatch(/oclif|pass-waitcnt|target-xe/);
});

describeWith(['script'], 'on a terminal', () => {
  const bad = PROGRAM.replace('add', 'udiv');
  const command = commandLine([process.execPath, BIN, 'check', ...TOYS, '.']);
  const onTerminal = (env) =>
    sandbox({ 'a.ll': bad, 'b.ll': bad }).spawn('script', ['-qc', command, '/dev/null'], { env });

  it('shows colour and a progress bar', () => {
    const { stdout } = onTerminal({});
    expect(stdout).toContain('\x1b[1;31merror:');
    expect(stdout).toContain('] 1/2 files');
  });

  it('shows no colour under NO_COLOR', () => {
    const { stdout } = onTerminal({ NO_COLOR: '1' });
    expect(stdout).toContain('a.ll:2:2: error: found udiv');
    expect(stdout.replaceAll('\x1b[K', '')).not.toContain('\x1b');
  });
});

it.each([[['run', 'k.ll']], [['--help']]])('works without a home or an account: %s', (args) => {
  const noAccount = `const os = require('node:os');
    os.userInfo = () => { throw new Error('no such user'); };
    os.homedir = () => process.env.HOME ?? os.userInfo().homedir;`;
  const box = sandbox({ 'no-account.cjs': noAccount, 'k.ll': 'declare void @f()\n' });
  const env = { HOME: undefined, SHELL: undefined, NODE_OPTIONS: '--require ./no-account.cjs' };
  expect(box.gpuc(args, { env })).toMatchObject({ status: 0, stderr: '' });
});
