import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeWith } from '../../../test/support/llvm.js';
import { AT_BARRIER, check, FAULTY, json, MENDED } from './kernels.js';
import { sandbox } from './support.js';

const CONFIG = { 'gpuc.config.json': json({ mcpu: 'gfx942', baseline: 'known.json' }) };

function recorded(files) {
  const box = sandbox({ ...CONFIG, ...files });
  expect(check(box, ['--update-baseline', '.'])).toMatchObject({ status: 0, found: [] });
  return box;
}

it('records findings without their lines, and knows them once they have moved', () => {
  const box = recorded({ 'src/a.s': FAULTY, 'src/b.s': AT_BARRIER });
  const text = box.read('known.json');
  expect(JSON.parse(text)).toMatchObject({
    version: 1,
    findings: [
      {
        file: 'src/a.s',
        rule: 'missing-wait',
        function: 'k',
        code: 'v_add_f32 v3, v2, v2',
        count: 1,
      },
      { file: 'src/b.s', rule: 'barrier-lds' },
    ],
  });
  box.write(
    'src/a.s',
    `; Moved\n\n${FAULTY.replace('  v_add_f32 v3, v2, v2', '  s_nop 0\n\tv_add_f32  v3,v2,v2 // sum')}`,
  );
  expect(check(box, ['--strict', '.'], { cwd: box.path('src') })).toMatchObject({
    status: 0,
    baselines: [{ file: '../known.json', known: 2, stale: 0 }],
  });
  check(box, ['--update-baseline', 'src/b.s', 'src/a.s']);
  expect(box.read('known.json')).toBe(text);
});

it('fails on a copy of a known fault, and on a new one that is folded into a known finding', () => {
  const box = recorded({ 'a.s': FAULTY, 'b.s': FAULTY });
  box.write('a.s', FAULTY.replace(/ {2}global[^]*v2\n/, '$&$&'));
  const [, load, use] = FAULTY.split('\n');
  const second = (line) => line.replaceAll('v2', 'v4');
  box.write('b.s', ['k:', load, second(load), use, second(use), 's_endpgm'].join('\n'));
  expect(check(box, ['.'])).toMatchObject({
    status: 1,
    found: ['a.s:5 error missing-wait', 'b.s:4 error missing-wait'],
  });
});

it('counts stale entries, and drops only those of files that it checked or that are gone', () => {
  const box = recorded({
    'fixed.s': FAULTY,
    'gone.s': FAULTY,
    'other.s': FAULTY,
    'broken.s': FAULTY,
  });
  box.write('fixed.s', MENDED);
  box.write('broken.s', '.macro m\n');
  rmSync(box.path('gone.s'));
  expect(check(box, ['fixed.s']).stderr).toContain('known.json: 0 known findings, 2 stale entries');
  expect(check(box, ['--update-baseline', 'fixed.s', 'broken.s']).status).toBe(2);
  expect(JSON.parse(box.read('known.json')).findings.map(({ file }) => file)).toEqual([
    'broken.s',
    'other.s',
  ]);
});

it.each([
  [undefined, [], 'there is no such baseline'],
  ['<<<<<<< HEAD', [], 'this baseline is not JSON'],
  ['{"version": 2, "findings": []}', ['--update-baseline'], 'this baseline has version 2'],
  [FAULTY, ['--update-baseline'], 'this baseline is not JSON'],
])('refuses the baseline %j, and leaves it as it is', (text, flags, message) => {
  const box = sandbox({ ...CONFIG, 'k.s': FAULTY, ...(text && { 'known.json': text }) });
  expect(check(box, [...flags, 'k.s'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  if (text) expect(box.read('known.json')).toBe(text);
});

describeWith(['llvm-mc-22', 'llvm-objdump-22'], 'on a code object', () => {
  it('survives a rebuild that moves the code, but not a loosened wait', () => {
    const box = sandbox(CONFIG);
    const build = (padding, count) => {
      const code = `.globl k\n.type k, @function\nk:\n${padding}ds_read_b32 v9, v8\ns_waitcnt lgkmcnt(${count})\nv_mov_b32 v8, v9\n`;
      const flags = ['-triple=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-filetype=obj', '-o', 'k.o'];
      expect(box.spawn('llvm-mc-22', flags, { input: FAULTY.replace('k:\n', code) }).status).toBe(
        0,
      );
    };
    build('', 0);
    expect(check(box, ['--update-baseline', 'k.o']).baselines[0].known).toBe(1);
    build('s_nop 0\ns_mov_b32 s0, 0x12345\n', 0);
    expect(check(box, ['k.o']).status).toBe(0);
    build('', 1);
    expect(check(box, ['k.o'])).toMatchObject({ status: 1, baselines: [{ known: 1 }] });
  });
});

it('knows the parts of a folded finding, whether or not they were folded when recorded', () => {
  const pair = (index) => `v_exp_f32 v${index}, v0\nv_mov_b32 v20, v${index}\n`;
  const kernel = (...pairs) => `k:\n${pairs.map(pair).join('')}s_endpgm\n`;
  const box = recorded({ 'a.s': kernel(1, 2, 3, 4, 5, 6, 7, 8, 9) });
  expect(JSON.parse(box.read('known.json')).findings).toHaveLength(9);
  box.write('a.s', kernel(9, 8, 7, 6, 5, 4, 3, 2, 1));
  expect(check(box, ['.'])).toMatchObject({ status: 0 });
  box.write('a.s', kernel(1, 2, 3, 4, 5, 6, 7, 8, 10));
  expect(check(box, ['.'])).toMatchObject({ status: 1, found: ['a.s:3 error forwarding-hazard'] });
});
