import { runPipeline } from '@gpuc/ir';
import lsopt from '@gpuc/pass-lsopt';
import amdgpu from '@gpuc/target-amdgpu';

export const plugins = [amdgpu, lsopt];

export function run(content, cpu, passes = 'lsopt') {
  const input = { name: 'test.mir', content };
  const target = { cpu, features: '+relaxed-buffer-oob-mode' };
  return runPipeline({ plugins, passes, input, target, wants: { remarks: true } });
}
