import { definePass, runPipeline } from '@gpuc/ir';
import uniformity, { finerUniformity, uniformityAnalysis } from '@gpuc/pass-uniformity';
import amdgpu from '@gpuc/target-amdgpu';
import { findDisagreements } from '@gpuc/testkit';

export const plugins = [amdgpu, uniformity];

export async function run(passes, name, content, extra = {}) {
  const input = { name, content };
  const result = await runPipeline({ plugins, passes, input, emit: 'none', ...extra });
  if (result.status !== 0) throw new Error(result.diagnostics.map((d) => d.message).join('\n'));
  return result;
}

/** Each function's analysis, as another pass would get it. */
export async function analyse(
  content,
  { name = 'test.ll', targets = [amdgpu], finer = false, ...extra } = {},
) {
  const found = [];
  const finerOf = finerUniformity();
  const probe = definePass({
    name: 'probe',
    summary: 'Keeps the analysis',
    levels: ['llvm', 'machine-ssa'],
    analyses: [uniformityAnalysis],
    run: (func, context) =>
      void found.push({
        func,
        facts: context.analysis(uniformityAnalysis),
        finer: finer && finerOf(func, context),
      }),
  });
  const withProbe = [...targets, { apiVersion: 1, passes: [probe] }];
  await run('probe', name, content, { ...extra, plugins: withProbe });
  return found;
}

/** What lanes disagreed on in some execution, though `facts` call it uniform. */
export function wronglyUniform(func, facts, executions) {
  const wrong = new Set();
  for (let seed = 0; seed < executions; seed++) {
    const { results, operands } = findDisagreements(func, { seed });
    for (const value of results) if (!facts.isDivergent(value)) wrong.add(value.text);
    for (const [user, indices] of operands) {
      for (const index of indices) {
        if (!facts.isDivergentUse(user, index)) wrong.add(`operand ${index} of ${user.text}`);
      }
    }
  }
  return [...wrong];
}
