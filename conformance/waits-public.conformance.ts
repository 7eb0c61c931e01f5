import { readFileSync } from 'node:fs';
import { countersCapability, definePass, NO_WAIT } from '@gpuc/ir';
import { simulateWaits } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { plugins, run } from '../packages/pass-waitcnt/test/support.js';
import { findChip } from '../packages/target-amdgpu/src/isa/chips.js';
import { describeWithLlvm, runTool } from '../test/support/llvm.js';
import { publicFiles } from './support.js';

const listed = JSON.parse(readFileSync(new URL('differences/waits.json', import.meta.url), 'utf8'));
const expected = Object.assign({}, ...listed.map(({ functions }) => functions));

/** Gives each block as its opcodes, with adjacent waits merged, so that spelling does not count. */
const listWaits = definePass({
  name: 'list-waits',
  summary: 'Lists opcodes and waits',
  levels: ['machine'],
  run(func, context) {
    const facts = context.capability(countersCapability).of(func);
    const lines = [];
    let counts = new Map();
    const flush = () => {
      const fields = [...counts].sort().map(([name, count]) => `${name}(${count})`);
      if (fields.length > 0) lines.push(fields.join(' '));
      counts = new Map();
    };
    for (const block of func.blocks) {
      lines.push(`bb${block.index}`);
      for (const instruction of block.instructions) {
        const { role, wait } = facts.effects(instruction);
        facts.counters.forEach(({ name }, i) => {
          if ((wait?.[i] ?? NO_WAIT) === NO_WAIT) return;
          counts.set(name, Math.min(counts.get(name) ?? NO_WAIT, wait[i]));
        });
        if (role === 'meta' || role === 'wait') continue;
        flush();
        lines.push(instruction.opcode);
      }
      flush();
    }
    context.result(lines);
  },
});

async function waitsOf(text, target) {
  const options = { ...target, plugins: [...plugins, { apiVersion: 1, passes: [listWaits] }] };
  const { passes } = await run('list-waits', text, { ...options, wants: { results: true } });
  return new Map(passes[0].results.map((entry) => [entry.function, entry.result]));
}

/** What only LLVM has (`-`) and only we have (`+`), each with the line that follows it. */
function difference(theirs, ours) {
  const common = Array.from({ length: theirs.length + 1 }, () =>
    new Array(ours.length + 1).fill(0),
  );
  for (let i = theirs.length - 1; i >= 0; i--) {
    for (let j = ours.length - 1; j >= 0; j--) {
      const weight = theirs[i].includes('(') ? 1 : 1000;
      const matched = theirs[i] === ours[j] ? common[i + 1][j + 1] + weight : 0;
      common[i][j] = Math.max(matched, common[i + 1][j], common[i][j + 1]);
    }
  }
  const hunks = [];
  let hunk = [];
  for (let i = 0, j = 0; i < theirs.length || j < ours.length;) {
    if (i < theirs.length && theirs[i] === ours[j]) {
      if (hunk.length > 0) hunks.push(`${hunk.join(' ')} @${theirs[i]}`);
      [hunk, i, j] = [[], i + 1, j + 1];
    } else if (i < theirs.length && common[i][j] === common[i + 1][j]) hunk.push(`-${theirs[i++]}`);
    else hunk.push(`+${ours[j++]}`);
  }
  return [...hunks, ...(hunk.length > 0 ? [hunk.join(' ')] : [])].join('; ');
}

/** The chips and features of a test's commands. Without a chip, LLVM's default is like gfx600. */
function targetsOf(text) {
  const commands = text.match(/^# RUN: llc.*/gm);
  const targets = commands.map((command) => ({
    cpu: /-mcpu=(\S+)/.exec(command)?.[1] ?? 'gfx600',
    features: /-mattr=(\S+)/.exec(command)?.[1],
    triple: /-mtriple=(\S+)/.exec(command)?.[1] ?? 'amdgcn',
  }));
  return [...new Map(targets.map((target) => [target.cpu, target])).values()];
}

describeWithLlvm("waitcnt beside llc on LLVM's own tests", () => {
  const runs = publicFiles('llvm/waitcnt', '.mir').flatMap(({ path, title }) => {
    const text = readFileSync(path, 'utf8');
    return targetsOf(text).map((target) => ({
      text,
      path,
      target,
      title: `${title} ${target.cpu}`,
    }));
  });

  it.each(runs)('$title', async ({ text, path, target: { cpu, features, triple }, title }) => {
    const flags = [`-mtriple=${triple}`, `-mcpu=${cpu}`, `-mattr=${features ?? ''}`];
    const llvm = runTool('llc-22', [...flags, '-run-pass=si-insert-waitcnts', path, '-o', '-']);
    const target = { name: 'test.mir', cpu, features };
    const { output, status } = await run('waitcnt', text, target);
    const [theirs, ours] = [await waitsOf(llvm.stdout, target), await waitsOf(output, target)];
    const found = [...theirs]
      .map(([name, lines]) => [`${title} ${name}`, difference(lines, ours.get(name))])
      .filter(([, lines]) => lines !== '');
    const wanted = Object.entries(expected).filter(([key]) => key.startsWith(`${title} `));
    expect(status).toBe(0);
    expect((await run('waitcnt', output, target)).output).toBe(output);
    // Wherever we wait less than LLVM, the simulator must agree that this is safe.
    if (found.length > 0) {
      const bodies = output.replace(/^name:/gm, '---\nname:');
      const differs = (hazard) => found.some(([key]) => key === `${title} ${hazard.function}`);
      expect(simulateWaits(bodies, findChip(cpu).name).filter(differs)).toEqual([]);
    }
    expect(Object.fromEntries(found)).toEqual(Object.fromEntries(wanted));
  });

  it('lists only tests that exist', () => {
    const isStale = (key) => !runs.some(({ title }) => key.startsWith(`${title} `));
    expect(Object.keys(expected).filter(isStale)).toEqual([]);
  });
});
