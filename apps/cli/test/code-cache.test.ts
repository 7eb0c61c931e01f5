import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { CodeCache } from '../src/launch/code-cache.js';
import { runKindOf } from '../src/launch/run-kind.js';
import { sandbox } from './support.js';

const source = (value) => Buffer.from(`(function () { return ${value}; })`);

let runs = 0;

/** What the script gives, and whether its bytecode came from the cache. */
function run(folders, value, mayFill = true) {
  // Under a name that it has seen, V8 would use its own copy in memory.
  const script = new CodeCache(folders, mayFill).compile('unit', `${runs++}.cjs`, source(value));
  return { value: script.runInThisContext()(), isCached: script.cachedDataRejected === false };
}

it('fills an entry once, and uses it from then on', () => {
  const box = sandbox();
  expect(run([box.path('cache')], 1)).toEqual({ value: 1, isCached: false });
  const entry = box.path(`cache/${box.list('cache')[0]}`);
  const { ino } = statSync(entry);
  expect(run([box.path('cache')], 1)).toEqual({ value: 1, isCached: true });
  expect(box.list('cache')).toHaveLength(1);
  expect(statSync(entry).ino).toBe(ino);
});

it('never runs the bytecode of another source of the same length', () => {
  const folders = [sandbox().path('cache')];
  run(folders, 1);
  expect(run(folders, 2)).toEqual({ value: 2, isCached: false });
  expect(run(folders, 2)).toEqual({ value: 2, isCached: true });
});

it.each([0, 10, source(3).length, source(3).length + 40])(
  'mends an entry cut to %i bytes',
  (size) => {
    const box = sandbox();
    run([box.path('cache')], 3);
    const entry = box.path(`cache/${box.list('cache')[0]}`);
    const whole = readFileSync(entry);
    writeFileSync(entry, whole.subarray(0, size));
    expect(run([box.path('cache')], 3).value).toBe(3);
    expect(statSync(entry).size).toBeGreaterThan(size);
  },
);

it('goes on to the next folder, or does without, where one can not be written', () => {
  const box = sandbox({ file: '' });
  const blocked = box.path('file/cache');
  expect(run([blocked], 4)).toEqual({ value: 4, isCached: false });
  run([blocked, box.path('cache')], 4);
  expect(run([blocked, box.path('cache')], 4)).toEqual({ value: 4, isCached: true });
});

it('writes nothing from a thread that may not', () => {
  const box = sandbox();
  expect(run([box.path('cache')], 5, false).value).toBe(5);
  expect(box.list()).toEqual([]);
});

it('keeps for a kind of run only the functions that such runs have called', () => {
  const box = sandbox();
  const body = 'let x = 1;' + 'x = x * 3 + 1;'.repeat(500);
  const text = Buffer.from(`({ a() { return 1; }, b() { ${body} return 2; } })`);
  const call = (name) => {
    const cache = new CodeCache([box.path('cache')], true, { name: 'run.s', variant: name });
    const script = cache.compile('unit', `${runs++}.cjs`, text);
    const value = script.runInThisContext()[name]();
    cache.keepCalledFunctions(0);
    const { size, ino } = statSync(box.path(`cache/${box.list('cache')[0]}`));
    return { value, isCached: script.cachedDataRejected === false, size, ino };
  };
  const first = call('a');
  expect(first).toMatchObject({ value: 1, isCached: false });
  expect(call('a')).toEqual({ ...first, isCached: true });
  const grown = call('b');
  expect(grown).toMatchObject({ value: 2, isCached: true });
  expect(grown.size).toBeGreaterThan(first.size + 2000);
  expect(call('a')).toEqual({ ...grown, value: 1 });
});

it('knows the kind of a run only if it names files and no folder', () => {
  const box = sandbox({ 'a.s': 's_endpgm', 'big.s': ' '.repeat(20_000) });
  const kindFor = (...names) => runKindOf(['run', '--passes=waitcnt', ...names.map(box.path)]);
  expect(kindFor('a.s')).toEqual({ name: 'run.s', variant: '--passes=waitcnt 1', bytes: 8 });
  expect(kindFor('a.s', 'big.s')).toMatchObject({ variant: '--passes=waitcnt 5', bytes: 20_008 });
  expect(kindFor('a.s', '.')).toBeUndefined();
  expect(runKindOf(['check', '-'])).toBeUndefined();
  expect(runKindOf([])).toBeUndefined();
});
