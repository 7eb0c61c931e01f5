import { readFileSync } from 'node:fs';
import { runPipeline } from '@gpuc/ir';
import lsopt from '@gpuc/pass-lsopt';
import amdgpu from '@gpuc/target-amdgpu';
import { generateMemoryBlock } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { mendMirForLlc } from '../packages/target-amdgpu/src/lowering/mend-mir.js';
import { runTool } from '../test/support/llvm.js';
import differences from './differences/lsopt.json';
import { corpusSample, full, publicFiles } from './support.js';

const ACCESS = /^ +(?:[^;#\n]*= )?(?:[a-z]+ )*(?:DS|S_LOAD|S_BUFFER|T?BUFFER|GLOBAL|FLAT|IMAGE)_/gm;
const ADDRESS = /^ +(?:[^;#\n]*= )?(?:GLOBAL|FLAT)_\w+ (?:killed )?(%\d+)/gm;

function llc({ triple, cpu, features }, flags, input) {
  const target = [`-mtriple=${triple}`, `-mcpu=${cpu}`, `-mattr=${features ?? ''}`];
  return runTool('llc-22', [...target, ...flags, '-o', '-'], input).stdout;
}

function measure(mir, measureOne) {
  const functions = mir.split(/^name: */m).slice(1);
  return new Map(functions.map((text) => [/\S+/.exec(text)[0], measureOne(text)]));
}

const accessCounts = (mir) => measure(mir, (text) => text.match(ACCESS)?.length ?? 0);
const addressCounts = (mir) =>
  measure(mir, (text) => new Set([...text.matchAll(ADDRESS)].map((match) => match[1])).size);
const total = (counts) => [...counts.values()].reduce((sum, count) => sum + count, 0);

/** Runs both passes, and has LLVM verify our output. */
async function runBoth(text, given) {
  // LLVM 22 merges typed buffer accesses whatever the mode.
  const features = [given.features, '+relaxed-buffer-oob-mode'].filter(Boolean).join();
  const target = { ...given, features };
  const content = mendMirForLlc(text);
  const input = { name: 'input.mir', content };
  const plugins = [amdgpu, lsopt];
  const result = await runPipeline({ plugins, passes: 'lsopt', input, target, verifyEach: true });
  expect(result.diagnostics).toEqual([]);
  const theirs = llc(target, ['-x=mir', '-run-pass=si-load-store-opt'], content);
  return { ours: result.output, theirs };
}

function verify(mir, target) {
  llc(target, ['-x=mir', '-run-pass=none', '-verify-machineinstrs'], mir);
}

function functionsWithMore(count, { ours, theirs }) {
  const limits = count(theirs);
  const counts = count(ours);
  expect([...counts.keys()]).toEqual([...limits.keys()]);
  return [...counts].filter(([name, value]) => value > limits.get(name)).map(([name]) => name);
}

function listedFor(title) {
  return differences.flatMap(({ functions }) => functions[title] ?? []);
}

/** Each distinct target of a test's RUN lines. Without a chip, LLVM generates for the first GCN. */
function targetsOf(text) {
  const targets = [...text.matchAll(/RUN: llc.*/g)].map(([line]) => {
    const flag = (name) => new RegExp(`-m${name}=(\\S+)`).exec(line)?.[1];
    return { triple: flag('triple'), cpu: flag('cpu') ?? 'tahiti', features: flag('attr') };
  });
  return [...new Map(targets.map((target) => [JSON.stringify(target), target])).values()];
}

describe("LLVM's tests", () => {
  const runs = publicFiles('llvm/lsopt', '.mir', '.ll').flatMap(({ path, title }) => {
    const text = readFileSync(path, 'utf8');
    return targetsOf(text).map((target) => ({
      path,
      text,
      target,
      title: `${title} ${target.cpu}`,
    }));
  });

  it('lists differences only for runs that exist', () => {
    const listed = differences.flatMap(({ functions }) => Object.keys(functions));
    expect(listed.filter((name) => !runs.some(({ title }) => title === name))).toEqual([]);
  });

  it.each(runs)('$title', async ({ path, text, target, title }) => {
    const mir = path.endsWith('.ll') ? llc(target, ['-stop-before=si-load-store-opt'], text) : text;
    const outputs = await runBoth(mir, target);
    verify(outputs.ours, target);
    expect(functionsWithMore(accessCounts, outputs)).toEqual(listedFor(title));
    if (title.startsWith('promote')) expect(functionsWithMore(addressCounts, outputs)).toEqual([]);
  });
});

describe('the corpus', () => {
  it.each(corpusSample('.ssa.mir'))('$title', async ({ path, chip, program }) => {
    const target = { triple: 'amdgcn-amd-amdhsa', cpu: chip };
    const outputs = await runBoth(readFileSync(path, 'utf8'), target);
    expect(functionsWithMore(accessCounts, outputs)).toEqual([]);
    verify(outputs.ours, target);
    if (!full && program !== 'tiles') return;
    const flags = ['-x=mir', '-start-after=si-load-store-opt'];
    expect(llc(target, flags, outputs.ours)).toContain('s_endpgm');
  });
});

describe('generated blocks with repeated addresses', () => {
  function joinBlocks(blocks) {
    const split = blocks[0].indexOf('---\n');
    const ir = blocks[0].slice(0, split);
    const renamed = (text, index) => text.replace(/(@|name: )block/, `$1block${index}`);
    const definitions = (one) => blocks.map((_, index) => renamed(one, index)).join('');
    const bodies = blocks.map((text, index) => renamed(text.slice(split), index));
    return ir.replace(/ {2}define[^]*?\n {2}}\n/, definitions) + bodies.join('');
  }

  it.each(['gfx700', 'gfx900', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1201'])('%s', async (chip) => {
    const seeds = Array.from({ length: full ? 1000 : 100 }, (_, seed) => seed);
    const mir = joinBlocks(seeds.map((seed) => generateMemoryBlock(seed, { chip }).mir));
    const target = { triple: 'amdgcn-amd-amdhsa', cpu: chip };
    const { ours, theirs } = await runBoth(mir, target);
    verify(ours, target);
    const [before, left, leftByLlvm] = [mir, ours, theirs].map((text) => total(accessCounts(text)));
    if (full)
      console.log(`${chip}: of ${before} accesses, ${left} left; LLVM leaves ${leftByLlvm}`);
    expect(left).toBeLessThan(leftByLlvm);
  });
});
