import { runPipeline } from '@gpuc/ir';
import amdgpu from '@gpuc/target-amdgpu';
import { runMachineWaves } from '@gpuc/testkit';
import { analyseAllocated } from '../src/allocated/index.js';

/** The analysis of each function of some machine code. */
export async function analyseMachineCode(name, content, cpu) {
  const analyses = [];
  const run = (func, context) => void analyses.push(analyseAllocated(func, context));
  const probe = { name: 'probe', summary: 'Keeps the analysis', levels: ['machine'], run };
  const plugins = [amdgpu, { apiVersion: 1, passes: [probe] }];
  const input = { name, content };
  const result = await runPipeline({
    plugins,
    input,
    passes: 'probe',
    target: { cpu },
    emit: 'none',
  });
  if (result.status === 2) throw new Error(result.diagnostics[0].message);
  return analyses;
}

export function divergentLines(analyses) {
  const verdicts = analyses.flatMap((analysis) => analysis.verdicts());
  const divergent = verdicts.filter(({ cause, instruction }) => cause && instruction);
  return new Set(divergent.map(({ instruction }) => instruction.location.line));
}

/** The lines at which some run's lanes disagreed. */
export function observedLines(text, waveSize, seeds, steps) {
  const runs = seeds.flatMap((seed) => runMachineWaves(text, { waveSize, seed, steps }));
  return new Set(runs.flatMap((run) => [...run.divergentLines]));
}
