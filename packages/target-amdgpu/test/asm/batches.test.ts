import { expect, it } from 'vitest';
import { instructionsOf, lines, read } from './support.js';

function graphOf({ functions: [func] }) {
  return func.blocks.map(({ index, first, successors }) => [
    index,
    first.text,
    successors.map((block) => block.index),
  ]);
}

it.each([
  ['forwards', [0, 3, 6, 9]],
  ['backwards', [9, 6, 3, 0]],
  ['in any order', [3, 9, 0, 6]],
])('splits blocks in a batch, %s', (_, places) => {
  const moves = Array.from({ length: 12 }, (_, at) => `v_mov_b32 v${at}, 0`);
  const module = read(
    lines('f:', 's_cbranch_scc1 .La', ...moves.toSpliced(6, 0, '.La:'), 's_endpgm'),
  );
  const [func] = module.functions;
  const all = instructionsOf(module).slice(1);
  func.inBatch(() => {
    for (const at of places)
      func.insertAfter(all[at], `s_cbranch_execz ${func.labelBefore(all[at + 2])}`);
  });
  expect(func.blocks).toHaveLength(11);
  expect(graphOf(module)).toEqual(graphOf(read(module.print())));
});

it.each([
  ['forwards', (all) => all],
  ['backwards', (all) => all.toReversed()],
])('labels a long block %s without moving or renumbering it each time', (_, order) => {
  const size = 2000;
  const module = read(lines('f:', 'v_nop\n'.repeat(size), 's_endpgm'));
  const [func] = module.functions;
  const all = instructionsOf(module);
  let writes = 0;
  const counting = (object, field) => {
    let value = object[field];
    Object.defineProperty(object, field, {
      get: () => value,
      set: (given) => ((value = given), writes++),
    });
  };
  for (const instruction of all) counting(instruction, 'membership');
  for (const instruction of order(all)) {
    func.labelBefore(instruction);
    counting(instruction.block, 'listedAt');
  }
  expect(all.map(({ block }) => block.index)).toEqual([...all.keys()]);
  expect(writes).toBeLessThan(4 * size);
});
