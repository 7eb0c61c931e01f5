import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { PROGRAM, sandbox, TOYS } from './support.js';

const CHECK = ['check', ...TOYS];
const using = (opcode) => PROGRAM.replace('add', opcode);

it.each([
  [['add'], [], 0],
  [['mul'], [], 0],
  [['mul'], ['--strict'], 1],
  [['add'], ['--enable=sums'], 1],
  [['add'], ['--checks=check-opcodes<sums>'], 1],
  [['add', 'xor'], ['--strict'], 3],
  [['xor', 'udiv'], [], 1],
  [['udiv', '?'], [], 2],
  [['add'], ['--enable=sum'], 2],
  [['add'], ['--checks=subtract'], 2],
])('on %j with %j exits %i', (opcodes, flags, status) => {
  const box = sandbox(Object.fromEntries(opcodes.map((opcode, n) => [`${n}.ll`, using(opcode)])));
  const result = box.gpuc([...CHECK, ...flags, '.']);
  const stderr = expect.stringMatching(status === 2 ? / error: / : /^checked \d files?: /m);
  expect(result).toMatchObject({ status, stdout: '', stderr });
});

it('finds each file below a folder once, in order, and passes over what is not a program', () => {
  const bad = using('udiv');
  const box = sandbox({
    'src/b.ll': bad,
    'src/a/deep.ll': bad,
    'src/notes.txt': bad,
    'src/macros.inc': bad,
    'src/host.o': Buffer.from('\x7fELF\x02\x01\x01'.padEnd(64, '\0')),
    'src/.hidden/k.ll': bad,
    'src/node_modules/k.ll': bad,
  });
  symlinkSync('..', box.path('src/a/loop'));
  const { stderr } = box.gpuc([...CHECK, 'src', 'src/b.ll']);
  expect(stderr.match(/^\S+(?= error)/gm)).toEqual(['src/a/deep.ll:2:2:', 'src/b.ll:2:2:']);
  expect(stderr).toContain('checked 2 files: 2 errors, 0 warnings; skipped 1 file');
});

it('never calls clean what it did not check', () => {
  const box = sandbox({ 'k.ll': PROGRAM, 'docs/notes.txt': '' });
  const named = box.gpuc(['check', 'k.ll']);
  expect(named).toMatchObject({ status: 3, stderr: expect.stringContaining('no check runs on') });
  expect(box.gpuc(['check', '.']).status).toBe(3);
  expect(box.gpuc(['check', 'docs']).status).toBe(2);
});

it('puts JSON and SARIF on stdout, and no diagnostic on stderr', () => {
  const box = sandbox({ 'a.ll': using('udiv'), 'b.ll': '' });
  const json = box.gpuc([...CHECK, '--format=json', '--quiet', '.']);
  expect(json.stderr).toBe('');
  expect(JSON.parse(json.stdout)).toMatchObject({
    version: 1,
    status: 2,
    files: [
      { file: 'a.ll', status: 1 },
      { file: 'b.ll', status: 2 },
    ],
    diagnostics: [{ rule: 'division', location: { file: 'a.ll', line: 2 } }, { rule: 'input' }],
  });
  const [run] = JSON.parse(box.gpuc([...CHECK, '--format=sarif', '.']).stdout).runs;
  expect(run.results.map((result) => result.ruleId)).toEqual(['division']);
  expect(run.invocations[0].toolExecutionNotifications).toHaveLength(1);
});

it('says how many LDS accesses a clean check left undecided, over all its files', () => {
  const kernel = (address) =>
    `k: global_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\nv_lshlrev_b32 v2, 2, v0\nds_write_b32 ${address}, v0\ns_endpgm\n`;
  const box = sandbox({ 'a.s': kernel('v1'), 'b.s': kernel('v2') });
  const check = (path) => box.gpuc(['check', '--mcpu=gfx942', '--work-group-size=128', path]);
  expect(check('.')).toMatchObject({
    status: 0,
    stderr: 'check-lds: 1 of 2 LDS accesses undecided\nchecked 2 files: 0 errors, 0 warnings\n',
  });
  expect(check('b.s').stderr).toBe('checked 1 file: 0 errors, 0 warnings\n');
});
