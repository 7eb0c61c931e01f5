// Paused runs of llc beside direct ones, and the whole way from LLVM IR to a code object.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runPipeline } from '@gpuc/ir';
import lsopt from '@gpuc/pass-lsopt';
import resloop from '@gpuc/pass-resloop';
import skipBranches from '@gpuc/pass-skip-branches';
import uniformity from '@gpuc/pass-uniformity';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { simulateWaits } from '@gpuc/testkit';
import { afterAll, describe, expect, it } from 'vitest';
import {
  early,
  interfaceOf,
  kernel,
  kernelNames,
  late,
  launchFactsOf,
  llc,
  llcObject,
  lower,
  outputOf,
} from '../packages/target-amdgpu/test/lowering/support.js';
import { runTool } from '../test/support/llvm.js';
import { differencesBetween } from './lowering/compare.js';
import { compiledModule, moduleNames } from './lowering/modules.js';
import { lowerWithPause, OTHER_PLACES, placeFor } from './lowering/pauses.js';
import { chips, corpusFiles, full, shared } from './support.js';

const PASSES = 'resloop,uniformity,lsopt,waitcnt,skip-branches';
const SAMPLE = ['gfx942/tiles.ll', 'gfx1100/gaussian.ll', 'gfx1201/nlmeans.ll'];

const inputs = [
  ...kernelNames.flatMap((name, index) =>
    chips
      .filter((_, at) => full || at === (index + 5) % chips.length)
      .map((chip) => ({ title: `${chip}/${name}`, chip, read: () => kernel(name) })),
  ),
  ...corpusFiles('.ll')
    .filter(({ title }) => full || SAMPLE.includes(title))
    .map(({ title, chip, path }) => ({ title, chip, read: () => readFileSync(path, 'utf8') })),
];

const plugins = [amdgpu, resloop, uniformity, lsopt, waitcnt, skipBranches];
const run = (passes, name, content, cpu, emit) =>
  runPipeline({ plugins, passes, input: { name, content }, target: { cpu }, emit });

const folder = mkdtempSync(join(tmpdir(), 'gpuc-'));
afterAll(() => rmSync(folder, { recursive: true }));

describe.each(inputs)('$title', ({ chip, read }) => {
  it('keeps its descriptors and metadata over a pause at the waits', async () => {
    const object = outputOf(await lower(read(), chip, [late], { emit: 'obj' }));
    expect(launchFactsOf(object)).toBe(launchFactsOf(llcObject(read(), chip)));
  });

  it('keeps all but its register counts over a pause before merging', async () => {
    const assembly = outputOf(await lower(read(), chip, [early]));
    expect(interfaceOf(assembly)).toEqual(interfaceOf(llc(read(), chip)));
  });

  it('becomes a code object with no hazard', async () => {
    const result = await run(PASSES, 'kernel.ll', read(), chip, 'obj');
    const [object, linked] = [join(folder, 'kernel.o'), join(folder, 'kernel.co')];
    writeFileSync(object, outputOf(result));
    expect(result.status).toBe(0);
    runTool('ld.lld-22', ['-shared', object, '-o', linked]);
    const checked = await run('check-waits', linked, readFileSync(linked), undefined, 'none');
    outputOf(checked);
    expect(checked.status).toBe(0);
  });
});

describe('a pass that changes nothing', () => {
  const modules = join(import.meta.dirname, '../packages/target-amdgpu/test/lowering/modules');
  const pauses = full ? ['merging', 'waits', 'branches'] : ['merging'];

  it.each(moduleNames(modules))("leaves llc's own code of %s", async (name) => {
    const module = compiledModule(modules, name);
    for (const pause of pauses) {
      const result = await lowerWithPause(module, placeFor(pause, module));
      // gpuc warns that this module's fence becomes a stronger one.
      const expected = name === 'fences.ll' && pause === 'merging' ? ['other instructions'] : [];
      expect(differencesBetween(outputOf(result), module.assembly)).toEqual(expected);
    }
  });

  it.each(full ? OTHER_PLACES : [])('leaves a frame as it is after %s', async (place) => {
    const module = compiledModule(modules, 'stack-layout.ll');
    const result = await lowerWithPause(module, place);
    expect(differencesBetween(outputOf(result), module.assembly)).toEqual([]);
  });
});

describe('where LLVM 22 is wrong', () => {
  const waitCase = (name) => join(shared, 'cases/waitcnt', `${name}.ll`);
  const tiles = corpusFiles('.ll').filter(
    ({ program, chip }) => program === 'tiles' && (full ? /^gfx9[^0]|90a/ : /950/).test(chip),
  );

  it.each([
    ['barrier', 'gfx1200', waitCase('barrier-after-back-edge')],
    ['barrier', 'gfx1100', waitCase('barrier-after-back-edge')],
    ['barrier', 'gfx942', waitCase('barrier-after-back-edge')],
    ['register', 'gfx950', waitCase('lds-dma-is-not-lgkm')],
    ['write-back', 'gfx942', waitCase('write-back-counts-on-vmcnt')],
    ...tiles.map(({ chip, path }) => ['register write-back', chip, path]),
  ])('gpuc leaves no %s hazard on %s in %s', async (kinds, chip, path) => {
    const ir = readFileSync(path, 'utf8');
    const found = (assembly) => {
      const seen = new Set(simulateWaits(assembly, chip).map(({ kind }) => kind));
      return kinds.split(' ').filter((kind) => seen.has(kind));
    };
    expect(found(llc(ir, chip, '-mtriple=amdgcn-amd-amdhsa'))).toEqual(kinds.split(' '));
    expect(found(outputOf(await run(PASSES, path, ir, chip, 'asm')))).toEqual([]);
  });

  it('gpuc waits once for a value that two guarded blocks use', async () => {
    const path = waitCase('repeated-wait-in-guards');
    const ir = readFileSync(path, 'utf8');
    const waits = (assembly) => assembly.match(/vmcnt\(/g).length;
    expect(waits(llc(ir, 'gfx942', '-mtriple=amdgcn-amd-amdhsa'))).toBe(2);
    const assembly = outputOf(await run(PASSES, path, ir, 'gfx942', 'asm'));
    expect(waits(assembly)).toBe(1);
    expect(simulateWaits(assembly, 'gfx942')).toEqual([]);
  });
});
