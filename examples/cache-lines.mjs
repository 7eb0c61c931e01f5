// Adds a capability to AMDGPU, and an analysis and a pass that use it.
import { API_VERSION, defineCapability, definePass, instructionsCapability } from '@gpuc/ir';

const cacheCapability = defineCapability('cache', 1);

const cacheOfAmdgpu = {
  target: 'amdgpu',
  capability: cacheCapability,
  create: ({ spec }) => ({ lineBytes: spec.cpu === 'gfx942' ? 128 : 64 }),
};

const loads = {
  name: 'loads',
  compute(func, context) {
    const instructions = context.capability(instructionsCapability);
    const code = func.blocks.flatMap((block) => block.instructions);
    return code.filter((instruction) => instructions.describe(instruction).memory?.loads);
  },
};

const cacheLines = definePass({
  name: 'cache-lines',
  summary: 'Counts the bytes that loads bring in, at one cache line each',
  levels: ['machine'],
  analyses: [loads],
  run(_, context) {
    const { lineBytes } = context.capability(cacheCapability);
    context.count('bytes', context.analysis(loads).length * lineBytes);
  },
});

export default { apiVersion: API_VERSION, passes: [cacheLines], capabilities: [cacheOfAmdgpu] };
