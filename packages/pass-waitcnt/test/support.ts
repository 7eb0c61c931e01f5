import { runPipeline } from '@gpuc/ir';
import waitPasses from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { expect } from 'vitest';

export const plugins = [amdgpu, waitPasses];

/** Runs a pipeline on text. Bad input is thrown, so that no test passes by it. */
export async function run(passes, content, options) {
  const { name = 'test.s', cpu, features, ...rest } = options;
  const result = await runPipeline({
    plugins,
    passes,
    input: { name, content },
    target: { cpu, features },
    wants: { statistics: true },
    ...rest,
  });
  if (result.status === 2) throw new Error(JSON.stringify(result.diagnostics));
  return {
    ...result,
    output: result.output as string,
    statistics: result.passes.at(-1).statistics,
  };
}

/** Each finding as `line severity rule`. */
export async function check(content, options, passes = 'check-waits') {
  const { diagnostics } = await run(passes, content, options);
  return diagnostics.map(({ location, severity, rule }) => `${location.line} ${severity} ${rule}`);
}

/** Splits a patch into the text before and after it. Lines start with `+` or `-` if they change. */
export function sides(patch) {
  const lines = patch
    .trim()
    .split('\n')
    .map((line) => line.trim());
  const side = (other) =>
    lines
      .filter((line) => !line.startsWith(other))
      .map((line) => line.replace(/^[+-] /, ''))
      .map((line) => (line.endsWith(':') ? `${line}\n` : `    ${line}\n`))
      .join('');
  return { before: side('+'), after: side('-') };
}

/** Checks that the pass makes just this patch, and that a second run changes nothing. */
export async function expectPatch(passes, patch, options, wrap = (text) => text) {
  const { before, after } = sides(patch);
  const words = (text) => text.replace(/[ \t]+/g, ' ');
  const { output, status } = await run(passes, wrap(before), options);
  expect(words(output)).toBe(words(wrap(after)));
  expect(status).toBe(0);
  expect((await run(passes, output, options)).output).toBe(output);
}
