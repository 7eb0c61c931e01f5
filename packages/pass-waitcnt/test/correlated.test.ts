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
const LOGIC = {
  and: (a, b) => a & b,
  andn2: (a, b) => a & ~b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

/** Blocks of loads, uses and scalar arithmetic, each ending in a test of s0 or s1 and a branch. */
function generate(seed) {
  const random = createRandom(seed);
  const count = random.integer(3, 9);
  const [scalar, value] = [() => `s${random.integer(0, 1)}`, () => random.pick(VALUES)];
  const operand = () => random.pick([scalar, value, value])();
  const menu = [
    () => `ds_read_b32 v${random.integer(1, 3)} v0`,
    () => `v_mov_b32 v9 v${random.integer(1, 3)}`,
    () => `s_mov_b32 ${scalar()} ${random.pick([scalar, value])()}`,
    () => `s_${random.pick(['add', 'sub'])}_u32 ${scalar()} ${scalar()} ${value()}`,
    () => `s_${random.pick(Object.keys(LOGIC))}_b32 ${scalar()} ${scalar()} ${operand()}`,
    () => `s_bitset${random.integer(0, 1)}_b32 ${scalar()} ${random.integer(0, 1)}`,
  ];
  const compare = (right) =>
    `s_cmp_${random.pick(Object.keys(RELATIONS))}_${random.pick(['i', 'u'])}32 ${scalar()} ${right}`;
  // Few kinds of test in one program, so that they meet each other.
  const tests = random
    .shuffle([
      () => compare(value()),
      () => compare(scalar()),
      () => `s_bitcmp${random.integer(0, 1)}_b32 ${scalar()} ${random.integer(0, 1)}`,
      () => `s_and_b32 ${random.pick(['s9', 's9', 's0'])} ${scalar()} ${operand()}`,
    ])
    .slice(0, random.integer(1, 2));
  const blocks = Array.from({ length: count }, (_, index) => [
    `.L${index}:`,
    ...Array.from({ length: random.integer(0, 3) }, () =>
      random.pick([...menu, ...menu.slice(0, 2), ...menu.slice(0, 2)])(),
    ),
    random.pick(tests)(),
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
    const [, verb = '', relation, type] = opcode.split('_');
    if (opcode === 'ds_read_b32') inFlight.push(a);
    else if (opcode === 'v_mov_b32' && inFlight.includes(b)) return true;
    else if (opcode === 's_mov_b32') scalars[a] = valueOf(b);
    else if (verb === 'add' || verb === 'sub')
      scalars[a] = valueOf(b) + (verb === 'add' ? 1 : -1) * valueOf(c);
    else if (verb in LOGIC) scc = (scalars[a] = LOGIC[verb](valueOf(b), valueOf(c))) !== 0;
    else if (verb === 'bitset0') scalars[a] &= ~(1 << b);
    else if (verb === 'bitset1') scalars[a] |= 1 << b;
    else if (verb.startsWith('bitcmp')) scc = ((scalars[a] >> b) & 1) === Number(verb.at(-1));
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
