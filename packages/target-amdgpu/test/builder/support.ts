import { builderCapability, instructionsCapability, runPipeline } from '@gpuc/ir';
import { freeRegisters } from '@gpuc/ir/machine';
import amdgpu from '@gpuc/target-amdgpu';

/** Runs `edit` on each function. Gives the output, or the message that refused it. */
export async function edited(name, content, edit, target = { cpu: 'gfx942' }) {
  const run = (func, context) => {
    const instructions = context.capability(instructionsCapability);
    edit({
      func,
      code: func.blocks.flatMap((block) => block.instructions),
      builder: context.capability(builderCapability),
      free: () => context.analysis(freeRegisters),
      name: (range) => range && instructions.registerName(range),
    });
  };
  const pass = { name: 'edit', levels: ['machine'], analyses: [freeRegisters], run };
  const plugins = [amdgpu, { apiVersion: 1, passes: [pass] }];
  const input = { name, content };
  const result = await runPipeline({ plugins, input, passes: 'edit', target, verifyEach: true });
  return result.output ?? result.diagnostics.at(-1).message;
}

export function mir(body, info = 'isEntryFunction: true') {
  const lines = body
    .trim()
    .split('\n')
    .map((line) => `  ${line}`);
  return `---\nname: k\ntracksRegLiveness: true\nmachineFunctionInfo: { ${info} }\nbody: |\n${lines.join('\n')}\n...\n`;
}
