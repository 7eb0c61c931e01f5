import { runPipeline } from '@gpuc/ir';
import waitPasses from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';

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
