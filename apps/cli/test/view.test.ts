// The command. view-page.test.ts opens what it writes.
import { Graphviz } from '@hpcc-js/wasm-graphviz';
import { expect, it } from 'vitest';
import { sandbox } from './support.js';
import { LOOP, THREE_FUNCTIONS } from './view-kernels.js';

it('prints the graph alone in a form that Graphviz lays out', async () => {
  const box = sandbox({ 'k.ll': LOOP });
  const { status, stdout } = box.gpuc(['run', '--passes=', '--emit=dot', 'k.ll']);
  const { edges } = JSON.parse((await Graphviz.load()).layout(stdout, 'json'));
  expect([status, edges.length]).toEqual([0, 3]);
});

it('writes no page for a function that is not there', () => {
  const box = sandbox({ 'k.ll': LOOP });
  const { status, stderr } = box.gpuc(['view', '--function=plane', 'k.ll', '-o', 'k.html']);
  expect(stderr).toContain("did you mean 'plain'?");
  expect([status, box.list().includes('k.html')]).toEqual([2, false]);
});

it("prints one function's findings, but exits by the whole file's", () => {
  const box = sandbox({ 'k.s': THREE_FUNCTIONS });
  const flags = ['--passes=check-waits', '--function=long'];
  const { status, stderr } = box.gpuc(['view', ...flags, 'k.s', '-o', 'k.html']);
  expect([status, stderr]).toEqual([1, '2 findings in other functions not shown\n']);
});

it.runIf(process.platform === 'linux')('writes a page within 4 GB of address space', () => {
  const box = sandbox({ 'k.ll': LOOP });
  const { status } = box.shell('ulimit -v 4000000; "$@"', ['view', 'k.ll', '-o', 'k.html']);
  expect([status, box.read('k.html').slice(0, 15)]).toEqual([0, '<!doctype html>']);
});
