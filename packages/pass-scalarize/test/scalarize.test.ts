import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { rewrite } from './support.js';

const rows = readFileSync(new URL('../../../examples/kernels/rows.ll', import.meta.url), 'utf8');

it('reads one value for the example, and nothing more on a second run', async () => {
  const output = await rewrite(rows);
  expect(output.match(/= call .*readfirstlane.*/g)).toEqual([
    '= call i32 @llvm.amdgcn.readfirstlane.i32(i32 %item)',
  ]);
  expect(await rewrite(output)).toBe(output);
});

describe('leaves the example alone', () => {
  const inEntry = (line) => rows.replace('entry:\n', `$&  ${line}\n`);
  it.each([
    ['in waves of 64 that end within a run of 32', rows.replace('%item, 6', '%item, 5')],
    ['without a required size', rows.replace(' !reqd_work_group_size !0', '')],
    [
      'in a single wave, whose index LLVM may fold',
      rows.replace('i32 16, i32 16', 'i32 16, i32 4'),
    ],
    ['at optnone', rows.replace('"target-cpu"', 'noinline optnone $&')],
    [
      'beside a convergence token',
      inEntry('%t = call token @llvm.experimental.convergence.anchor()'),
    ],
    ['in whole-wave code', inEntry('%w = call i32 @llvm.amdgcn.strict.wwm.i32(i32 0)')],
  ])('%s', async (_, text) => {
    expect(await rewrite(text)).toBe(text);
  });
});
