import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { sandbox } from './support.js';

const WAITCNT = ['run', '--passes=waitcnt', '--mcpu=gfx942', '--quiet'];

const assembly = (wait = '') =>
  `; café\nk:\n\tglobal_load_dword v1, v0, s[0:1]\n${wait}\tv_mov_b32 v2, v1\n\ts_endpgm\n`;

const mir = (wait = '') => `# café
---
name: k
body: |
  bb.0:
    S_WAITCNT 0
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
${wait}    $vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec
    S_ENDPGM 0
...
`;

const FORMS = {
  crlf: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  mark: (text) => Buffer.from(`\uFEFF${text}`),
  utf16: (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  latin1: (text) => Buffer.from(text, 'latin1'),
  'sans fin été': (text) => Buffer.from(text.trimEnd()),
};

it.each([
  ['.s', assembly(), assembly('\ts_waitcnt vmcnt(0)\n')],
  ['.mir', mir(), mir('    S_WAITCNT 3952\n')],
])('mends %s files as people save them, and keeps their form', (extension, before, after) => {
  const saved = (text) =>
    Object.fromEntries(Object.entries(FORMS).map(([name, save]) => [name + extension, save(text)]));
  const box = sandbox(saved(before));
  const names = box.list();
  expect(box.gpuc([...WAITCNT, '--in-place', '-j2', ...names]).status).toBe(0);
  expect(Object.fromEntries(names.map((name) => [name, box.bytes(name)]))).toEqual(saved(after));
});

it('keeps the mode and the link of a file that -o replaces', () => {
  const box = sandbox({ 'k.s': assembly(), 'real.s': '' });
  chmodSync(box.path('real.s'), 0o640);
  symlinkSync('real.s', box.path('link.s'));
  box.gpuc([...WAITCNT, 'k.s', '-o', 'link.s']);
  expect(lstatSync(box.path('link.s')).isSymbolicLink()).toBe(true);
  expect(statSync(box.path('real.s')).mode & 0o777).toBe(0o640);
  expect(box.read('real.s')).toContain('s_waitcnt');
});

/** Each file's text, and the place and cause that its message gives. */
const FAULTY = {
  'cut.s': ['v_nop\nv_mov_b32 v1,', /^:2:.*truncated/],
  'cut.mir': ['--- |\n  define void @k() {\n', /^:\d+:.*truncated/],
  'x86.s': ['main:\n  pushq %rbp\n  ret\n', /^:2:.*not AMDGPU assembly/],
  'chip.s': ['.amdgcn_target "amdgcn-amd-amdhsa--gfx943"\nv_nop\n', /^:1:.*chip 'gfx943'/],
  'label.s': ['v_nop\ns_branch gone\n', /^:2:.*'gone' is not defined/],
  'value.s': ['v_nop\nv_mov_b32 v[gone], 0\n', /^:2:.*'gone' has no value/],
  'include.s': ['v_nop\n.include "gone.inc"\n', /^:2:.*can't find the included file 'gone.inc'/],
  'label.mir': [mir('    S_BRANCH %bb.7\n'), /^:8:.*'%bb.7' is not defined/],
  'value.mir': [mir('    S_NOP 0, implicit %7\n'), /^:8:.*'%7' is not defined/],
} as const;

const PAST_LIMITS = {
  'macro.s': ['.macro m\nm\nm\n.endm\nm\n', /^:5:.*macros nest more than/],
  'self.s': ['.include "self.s"\n', /^:1:.*includes nest more than/],
  'rept.s': ['.rept 1000000000\nv_nop\n.endr\n', /^:1:.*more than the limit/],
  'type.ll': [`@g = external global ${'[1 x '.repeat(100_000)}`, /^:1:.*nest at most/],
} as const;

function expectOneMessageEach(cases: Record<string, readonly [string, RegExp]>, script, ...flags) {
  const names = Object.keys(cases);
  const files = Object.fromEntries(names.map((name) => [name, cases[name][0]]));
  const box = sandbox({ ...files, 'good.s': assembly() });
  const { status, stderr } = box.shell(script, [
    ...WAITCNT,
    ...flags,
    '--out-dir=out',
    ...names,
    'good.s',
  ]);
  const errors = stderr.split('\n').filter((line) => line.includes(': error: '));
  expect(errors.map((line) => line.split(':')[0])).toEqual(names);
  names.forEach((name, at) => expect(errors[at].slice(name.length)).toMatch(cases[name][1]));
  expect(status).toBe(2);
  expect(box.list('out')).toEqual(['good.s']);
}

it('names the cause and the place of each fault once, and goes on to the next file', () => {
  expectOneMessageEach(FAULTY, '"$@"');
});

const CAPPED = 'ulimit -d 1048576 && "$@"';
const nodeFitsCap =
  spawnSync('bash', ['-c', CAPPED, 'bash', process.execPath, '-e', '0']).status === 0;

it.runIf(nodeFitsCap).each(['-j1', '-j2'])(
  'refuses what is past a limit within 1 GB: %s',
  (jobs) => {
    expectOneMessageEach(PAST_LIMITS, CAPPED, jobs);
  },
);

it.each([
  ['4.0', 2],
  ['1e3', 2],
  ['0x1e3', 0],
])('takes only an integer for a symbol: %s', (value, status) => {
  const box = sandbox({ 'k.s': 'k: s_mov_b32 s0, N\ns_endpgm\n' });
  expect(box.gpuc([...WAITCNT, `--defsym=N=${value}`, 'k.s']).status).toBe(status);
});
