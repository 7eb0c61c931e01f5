import { runPipeline } from '@gpuc/ir';
import hazards from '@gpuc/pass-hazards';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';

export const plugins = [amdgpu, hazards, waitcnt];

/** Every rule that is off by default, turned on. */
export const OPT_IN = { 'llvm-only-hazard': 'warning', 'unconfirmed-hazard': 'warning' };

export const lines = (...code) => `${code.flat().join('\n')}\n`;

export async function run(passes, content, { cpu, features, name = 'test.s', ...rest } = {}) {
  const input = { name, content };
  const result = await runPipeline({ plugins, input, passes, target: { cpu, features }, ...rest });
  if (result.status === 2) throw new Error(result.diagnostics.at(-1).message);
  return result;
}

/** Each finding as its line and rule. */
export async function findings(content, options) {
  const { diagnostics } = await run('check-hazards', content, options);
  return diagnostics.map(({ location, rule }) => `${location.line} ${rule}`);
}
