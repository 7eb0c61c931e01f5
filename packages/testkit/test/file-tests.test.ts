import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { API_VERSION, definePass } from '@gpuc/ir';
import { fileTests } from '@gpuc/testkit';
import { afterEach, beforeEach, expect, it } from 'vitest';

const dropAdds = definePass({
  name: 'drop-adds',
  summary: 'Erases additions',
  levels: ['llvm'],
  options: { warn: { type: 'flag', default: false, summary: 'Only warns' } },
  run(func, context) {
    for (const add of func.blocks[0].instructions.filter(({ opcode }) => opcode === 'add')) {
      const { location } = add;
      if (context.options.warn) {
        context.report({ severity: 'error', rule: 'add', message: 'an add', location });
      } else func.erase(add);
    }
  },
  summarize: () => 'done',
});
const plugins = [{ apiVersion: API_VERSION, passes: [dropAdds] }];
const commands = `; RUN: --passes=drop-adds --quiet\n; RUN: --passes 'drop-adds<warn>'\n`;
const program = `${commands}define void @f() {\n  %x = add i32 1, 2\n  ret void\n}\n`;

let folder;
const runAll = async (update) => {
  for (const { run } of fileTests(folder, { plugins, update })) await run();
};
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'gpuc-'));
  writeFileSync(join(folder, 'a.ll'), program);
});
afterEach(() => rmSync(folder, { recursive: true }));

it('records each command with its diagnostics, status and output', async () => {
  await runAll(true);
  expect(readFileSync(join(folder, 'a.ll.expected'), 'utf8')).toBe(
    `=== RUN: --passes=drop-adds --quiet\nexit status 0\n--- output\n` +
      `${commands}define void @f() {\n  ret void\n}\n\n` +
      `=== RUN: --passes 'drop-adds<warn>'\ndrop-adds: done\n` +
      `a.ll:4:3: error: an add [add]\nexit status 1\n--- output: unchanged\n`,
  );
  await runAll(false);
});

it('fails when the result is missing or differs, and says how to update it', async () => {
  await expect(runAll(false)).rejects.toThrow(/missing; run the tests with GPUC_UPDATE=1/);
  await runAll(true);
  writeFileSync(join(folder, 'a.ll'), program.replace('add i32', 'sub i32'));
  await expect(runAll(false)).rejects.toThrow(/GPUC_UPDATE=1/);
});

it('fails when a test has lost its command', async () => {
  await runAll(true);
  writeFileSync(join(folder, 'a.ll'), program.replace(commands, ''));
  await expect(runAll(false)).rejects.toThrow(/has no 'RUN:' comment/);
});

it('passes over included files, and refuses an unknown flag or an empty folder', async () => {
  writeFileSync(join(folder, 'macros.inc'), '.set x, 1\n');
  expect(fileTests(folder, { plugins }).map(({ name }) => name)).toEqual(['a.ll']);
  writeFileSync(join(folder, 'a.ll'), `; RUN: --pases=drop-adds\n`);
  await expect(runAll(true)).rejects.toThrow(/--pases/);
  rmSync(join(folder, 'a.ll'));
  expect(() => fileTests(folder, { plugins })).toThrow(/no file in/);
});
