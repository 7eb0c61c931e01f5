import { runPipeline } from '@gpuc/ir';
import skipBranches from '@gpuc/pass-skip-branches';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { haveSameEffects, runMachineWaves, simulateWaits } from '@gpuc/testkit';

export const plugins = [amdgpu, skipBranches, waitcnt];

export async function run(passes, name, content, target) {
  const input = { name, content };
  const result = await runPipeline({ plugins, input, passes, target, wants: { remarks: true } });
  if (result.status === 2) throw new Error(result.diagnostics.at(-1).message);
  const { statistics, remarks } = result.passes.at(-1);
  return { output: result.output, statistics, remarks, rules: remarks.map(({ rule }) => rule) };
}

/** The functions in which some wave does something else afterwards. */
export function changedBehaviour(before, after, waveSize, seeds, steps) {
  return seeds.flatMap((seed) => {
    const [old, fresh] = [before, after].map((text) =>
      runMachineWaves(text, { waveSize, seed, steps }),
    );
    return old.filter((run, at) => !haveSameEffects(run, fresh[at])).map((run) => run.function);
  });
}

/** The kinds of hazard, by function, that only the second text has. */
export function newHazards(before, after, chip) {
  const [old, fresh] = [before, after].map((text) =>
    simulateWaits(text, chip).map(
      (hazard) => `${hazard.function}: ${hazard.kind} on ${hazard.counter}`,
    ),
  );
  return fresh.filter((hazard) => !old.includes(hazard));
}
