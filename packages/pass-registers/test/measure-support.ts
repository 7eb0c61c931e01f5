import { gatherMeasurements, runPipeline } from '@gpuc/ir';
import hazards from '@gpuc/pass-hazards';
import lds from '@gpuc/pass-lds';
import registers from '@gpuc/pass-registers';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';

export async function runOn(passes, name, content, target = {}, plugins = []) {
  const result = await runPipeline({
    plugins: [amdgpu, registers, waitcnt, hazards, lds, ...plugins],
    input: { name, content },
    passes,
    target,
    emit: 'none',
    wants: { results: true, statistics: true },
  });
  if (result.status === 2) throw result.cause ?? new Error(result.diagnostics.at(-1).message);
  return result;
}

export async function measure(...request: Parameters<typeof runOn>) {
  const { module, passes } = await runOn(...request);
  return gatherMeasurements(module, passes);
}
