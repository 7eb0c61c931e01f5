import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { BIN, PROGRAM, sandbox, TOYS } from './support.js';

it('gives the same output for any -j', () => {
  const opcodes = ['add', 'udiv', 'mul', 'xor', '?'];
  const files = Array.from({ length: 40 }, (_, n) => {
    const functions = Array.from({ length: 1 + ((n * 37) % 50) }, (_, f) =>
      PROGRAM.replace('@f', `@f${f}`).replace('add', opcodes[n % opcodes.length]),
    );
    return [`${n}.ll`, functions.join('')];
  });
  const box = sandbox(Object.fromEntries(files));
  const passes = '--passes=meet-worker,subtract,print<subtract>,check-opcodes';
  const run = (jobs, env) => {
    const flags = [passes, '--diff', '--stats', '--remarks', '--report=r.json', '-j', jobs];
    const result = box.gpuc(['run', ...TOYS, ...flags, ...files.map(([name]) => name)], { env });
    return { ...result, bytes: undefined, report: box.read('r.json') };
  };
  const alone = run('1');
  expect(alone.status).toBe(2);
  expect(run('3', { TOY_WORKER: 'wait' })).toEqual(alone);
});

it('fails the file of a thread that dies, and finishes the others', () => {
  const box = sandbox({ 'a.ll': PROGRAM, 'b.ll': PROGRAM, 'c.ll': PROGRAM });
  const args = ['--passes=meet-worker', '-j2', '--out-dir=out', 'a.ll', 'b.ll', 'c.ll'];
  const { status, stderr } = box.gpuc(['run', ...TOYS, ...args], { env: { TOY_WORKER: 'exit' } });
  expect(status).toBe(2);
  expect(stderr.match(/the thread that worked on it stopped/g)).toHaveLength(1);
  expect(box.list('out')).toHaveLength(2);
});

it.each([1, 2])(
  'stops external tools on Ctrl-C, on %i threads, and writes nothing',
  async (jobs) => {
    const names = ['a.ll', 'b.ll', 'c.ll'];
    const box = sandbox(Object.fromEntries(names.map((name) => [name, PROGRAM])));
    const flags = ['--mtriple=toy', '--mcpu=stuck', '--emit=asm', '--out-dir=out', `-j${jobs}`];
    const options = { cwd: box.folder, env: box.env };
    const child = spawn(process.execPath, [BIN, 'run', ...TOYS, ...flags, ...names], options);
    onTestFinished(() => void child.kill('SIGKILL'));
    let stderr = '';
    child.stderr.on('data', (data) => (stderr += data));
    const closed = once(child, 'close');
    while (box.list().length < names.length + jobs && child.exitCode === null) await setTimeout(10);
    child.kill('SIGINT');
    expect(await closed).toEqual([null, 'SIGINT']);
    expect(stderr).toBe('');
    expect(box.list()).toEqual(names);
  },
);
