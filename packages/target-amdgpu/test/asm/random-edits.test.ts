import { createRandom } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { instructionsOf, lines, read } from './support.js';

const SIZES = {
  'v_mov_b32 v0, 1': 1,
  'v_mov_b32 v0, 99': 2,
  'ds_read_b32 v1, v0': 2,
  leaf: 3,
  nest: 8,
};
const MACROS = [
  ...['.macro leaf', 'v_not_b32 v0, v1', 'l\\@: v_mov_b32 v2, 77', '.endm'],
  ...['.macro nest', 's_cbranch_scc0 1', 's_barrier', '.rept 2', 'leaf', '.endr', '.endm'],
];

/** Plain instructions and macro uses, with numeric branches between their starts. */
function generate(random) {
  const items = Array.from({ length: 14 }, () =>
    random.chance(0.25) ? 'branch' : random.pick(Object.keys(SIZES)),
  );
  const starts = [0];
  for (const item of items) starts.push(starts.at(-1) + (SIZES[item] ?? 1));
  const spell = (item, at) =>
    item === 'branch' ? `s_cbranch_vccz ${random.pick(starts) - starts[at + 1]}` : item;
  return lines(...MACROS, ...items.map(spell), 's_endpgm');
}

/** Each instruction with those that may run next. Offsets are left out: only the text has new ones. */
function flowOf(module) {
  const all = instructionsOf(module);
  const firstsOf = (block) => (block.first ? [block.first] : block.successors.flatMap(firstsOf));
  return all.map((at) => {
    const next = at.next ? [at.next] : at.block.successors.flatMap(firstsOf);
    const numbers = [...new Set(next.map((each) => all.indexOf(each)))].sort();
    return `${at.flow === 'next' ? at.text : at.opcode} -> ${numbers}`;
  });
}

it('prints the program that the model holds, after any edits', () => {
  let edits = 0;
  for (let seed = 0; seed < 300; seed++) {
    const random = createRandom(seed);
    const module = read(generate(random));
    const { editor, functions } = module;
    for (let step = 0; step < 6; step++) {
      const at = random.pick(instructionsOf(module));
      const edit = random.pick(['insert-before', 'insert-after', 'replace', 'erase', 'site']);
      const text = `s_mov_b32 s${step}, ${random.pick([1, 999])}`;
      if (edit === 'site') random.pick([...editor.sitesBefore(at), undefined])?.insert(text);
      else if (editor.obstacle(edit, at) !== undefined) continue;
      else if (edit === 'insert-before') functions[0].insertBefore(at, text);
      else if (edit === 'insert-after') functions[0].insertAfter(at, text);
      else if (edit === 'replace') functions[0].replace(at, text);
      else functions[0].erase(at);
      edits++;
    }
    expect(flowOf(read(module.print())), `seed ${seed}`).toEqual(flowOf(module));
  }
  expect(edits).toBeGreaterThan(1000);
}, 60_000);
