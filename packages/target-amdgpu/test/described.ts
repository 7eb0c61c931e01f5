import { instructionsCapability, runPipeline } from '@gpuc/ir';
import amdgpu from '@gpuc/target-amdgpu';

/** Each instruction of a module with its description, and its registers by name, sorted. */
export async function describeAll(name, content, target) {
  const found = [];
  const probe = {
    name: 'probe',
    summary: 'Describes every instruction',
    levels: ['machine'],
    run(func, context) {
      const instructions = context.capability(instructionsCapability);
      const names = (ranges) =>
        [...new Set(ranges.map(instructions.registerName))].sort().join(' ');
      for (const instruction of func.blocks.flatMap((block) => block.instructions)) {
        const description = instructions.describe(instruction);
        const { reads, writes, partialWrites } = description.unmarked ?? description;
        const registers = {
          reads: names(reads),
          writes: names(writes),
          partial: names(partialWrites),
        };
        found.push({ instruction, description, ...registers });
      }
    },
  };
  const plugins = [amdgpu, { apiVersion: 1, passes: [probe] }];
  const input = { name, content };
  const result = await runPipeline({ plugins, input, passes: 'probe', target, emit: 'none' });
  if (result.status === 2)
    throw new Error(
      result.diagnostics.map((d) => `${d.message} ${d.location?.sourceLine ?? ''}`).join('\n'),
    );
  return found;
}
