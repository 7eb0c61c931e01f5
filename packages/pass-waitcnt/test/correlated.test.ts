import { createRandom } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { run } from './support.js';

const VALUES = [0, 1, 2, 3, -1, -2];
const RELATIONS = {
  eq: (a, b) => a === b,
  lg: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

/** Blocks of loads, uses and scalar arithmetic, each ending in a test of s0 or s1 and a branch. */
function generate(seed) {
  const random = createRandom(seed);
  const count = random.integer(3, 9);
  const [scalar, value] = [() => `s${random.integer(0, 1)}`, () => random.pick(VALUES)];
  const menu = [
    () => `ds_read_b32 v${random.integer(1, 3)} v0`,
    () => `v_mov_b32 v9 v${random.integer(1, 3)}`,
    () => `s_mov_b32 ${scalar()} ${random.pick([scalar, value])()}`,
    () => `s_${random.pick(['add', 'sub'])}_u32 ${scalar()} ${scalar()} ${value()}`,
  ];
  const blocks = Array.from({ length: count }, (_, index) => [
    `.L${index}:`,
    ...Array.from({ length: random.integer(0, 3) }, () =>
      random.pick([...menu, ...menu.slice(0, 2)])(),
    ),
    `s_cmp_${random.pick(Object.keys(RELATIONS))}_${random.pick(['i', 'u'])}32 ${scalar()} ${value()}`,
    `s_cbranch_scc${random.integer(0, 1)} .L${random.integer(Math.max(0, index - 1), count)}`,
  ]);
  const lines = ['f:', ...blocks.flat(), `.L${count}:`, 's_endpgm', ''];
  return lines.map((line) => line.replace(/(?<= \S+) /g, ', ')).join('\n');
}

/** Runs the program with real values, finishing loads as late as it may. True if it reads one early. */
function readsEarly(lines, s0, s1) {
  const scalars = { s0, s1 };
  const valueOf = (word) => scalars[word] ?? Number(word);
  let [inFlight, scc] = [[], false];
  for (let at = 0, steps = 0; lines[at][0] !== 's_endpgm' && steps < 150; at++, steps++) {
    const [opcode, a, b, c] = lines[at];
    const [, verb, relation, type] = opcode.split('_');
    if (opcode === 'ds_read_b32') inFlight.push(a);
    else if (opcode === 'v_mov_b32' && inFlight.includes(b)) return true;
    else if (opcode === 's_mov_b32') scalars[a] = valueOf(b);
    else if (verb === 'add' || verb === 'sub')
      scalars[a] = valueOf(b) + (verb === 'add' ? 1 : -1) * valueOf(c);
    else if (verb === 'waitcnt')
      inFlight = inFlight.slice(Math.max(0, inFlight.length - Number(/\d+/.exec(a)[0])));
    else if (verb === 'cbranch' && scc === (relation === 'scc1'))
      at = lines.findIndex(([label]) => label === `${a}:`);
    else if (verb === 'cmp') {
      const typed = (word) => (type === 'u32' ? valueOf(word) >>> 0 : valueOf(word));
      scc = RELATIONS[relation](typed(a), typed(b));
    }
  }
  return false;
}

const INPUTS = [...VALUES, 4, 100, -3].flatMap((s0, _, all) => all.map((s1) => [s0, s1]));

function fails(text) {
  const lines = text.split('\n').map((line) => line.trim().split(/,? +/));
  return INPUTS.some(([s0, s1]) => readsEarly(lines, s0, s1));
}

it('rules out no path that a run takes', async () => {
  let faulty = 0;
  for (let seed = 0; seed < Number(process.env.GPUC_SEEDS ?? 120); seed++) {
    const text = generate(seed);

    if (!fails(text)) continue;
    faulty++;
    expect((await run('check-waits', text, { cpu: 'gfx90a' })).status, text).toBe(1);
    const { output } = await run('waitcnt', text, { cpu: 'gfx90a' });
    expect(fails(output), output).toBe(false);
    expect((await run('waitcnt', output, { cpu: 'gfx90a' })).output).toBe(output);
  }
  expect(faulty).toBeGreaterThan(20);
}, 600_000);
