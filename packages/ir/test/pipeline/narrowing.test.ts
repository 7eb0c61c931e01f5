import { API_VERSION, runPipeline } from '@gpuc/ir';
import { expect, it } from 'vitest';

const content = 'define void @f() {\n  ret void\n}\ndefine void @g() {\n  ret void\n}\n';

it.each([
  [0, []],
  [1, ['f', 'finish']],
  [2, ['f', 'g', 'finish']],
])('lets a pass finish what it began in %i runs', async (limit, expected) => {
  const calls = [];
  const pass = {
    name: 'note',
    levels: ['llvm'],
    run: ({ name }) => void calls.push(name),
    finish: () => void calls.push('finish'),
  };
  let count = 0;
  await runPipeline({
    plugins: [{ apiVersion: API_VERSION, passes: [pass] }],
    input: { name: 'k.ll', content },
    passes: 'note',
    mayRun: () => ++count <= limit,
  });
  expect(calls).toEqual(expected);
});
