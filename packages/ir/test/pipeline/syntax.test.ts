import { createRegistry, definePass, isGpucError, planPipeline } from '@gpuc/ir';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const unroll = definePass({
  name: 'unroll',
  summary: '',
  levels: ['llvm'],
  options: {
    times: { type: 'integer', summary: '', default: 4, minimum: 0, maximum: 64 },
    peel: { type: 'flag', summary: '', default: true },
    mode: { type: 'string', summary: '', choices: ['full', 'part'] },
  },
  run() {},
  print: () => '',
});
const quiet = definePass({ name: 'quiet', summary: '', levels: ['llvm'], run() {} });
const registry = createRegistry([{ apiVersion: 1, passes: [unroll, quiet] }]);

it('reads passes, options and print<>', async () => {
  const steps = await planPipeline(
    registry,
    'quiet, unroll<times=0x10;no-peel;mode=full>,print<unroll>',
  );
  expect(steps.map(({ label, options }) => [label, options])).toEqual([
    ['quiet', {}],
    ['unroll', { times: 16, peel: false, mode: 'full' }],
    ['print<unroll>', { times: 4, peel: true, mode: undefined }],
  ]);
  expect(await planPipeline(registry, ' ')).toEqual([]);
});

it.each([
  ['unrol', "unknown pass 'unrol'; did you mean 'unroll'?"],
  ['unroll,', "expected a pass's name"],
  ['unroll<peel', "this '<' has no matching '>'"],
  ['unroll quiet', "expected ',' between passes"],
  ['unroll<peel,times=2>', "joined by ';'"],
  ['unroll<time=2>', "has no option 'time'; did you mean 'times'?"],
  ['unroll<times=65>', "takes a whole number from 0 up to 64, not '65'"],
  ['unroll<times>', 'takes a whole number'],
  ['unroll<mode=half>', 'takes one of full, part'],
  ['unroll<constructor>', "has no option 'constructor'"],
  ['print', "'print' needs a pass's name"],
  ['print<quiet>', 'has nothing to print'],
])('refuses %s', async (pipeline, message) => {
  await expect(planPipeline(registry, pipeline)).rejects.toThrow(message);
});

it('answers any text with a plan or a diagnostic', async () => {
  const pieces = ['unroll', 'print', 'times', 'no-', 'peel', '__proto__', '9', ...'<>;,= \n-é'];
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...pieces)), async (parts) => {
    const answer = await planPipeline(registry, parts.join('')).catch((error) => error);
    expect(Array.isArray(answer) || isGpucError(answer)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});
