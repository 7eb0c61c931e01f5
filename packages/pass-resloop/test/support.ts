import { createSourceFile, readLlvm, runPipeline } from '@gpuc/ir';
import resloop from '@gpuc/pass-resloop';
import uniformity from '@gpuc/pass-uniformity';
import amdgpu from '@gpuc/target-amdgpu';
import xe from '@gpuc/target-xe';
import { runLlvmWave } from '@gpuc/testkit';
import { expect } from 'vitest';

export const plugins = [resloop, uniformity, amdgpu, xe];

export async function rewrite(content, passes = 'resloop', target = {}) {
  const input = { name: 'test.ll', content };
  const result = await runPipeline({ plugins, passes, input, target, verifyEach: true });
  expect(result.diagnostics).toEqual([]);
  return result.output;
}

export const firstFunction = (text) => readLlvm(createSourceFile('test.ll', text)).functions[0];

const lanes = [...Array(32).keys()];

export const runTogether = (text, argument) =>
  runLlvmWave(firstFunction(text), { lanes, argument });

export function effectsAlone(text, argument) {
  const func = firstFunction(text);
  return lanes.map((lane) => runLlvmWave(func, { lanes: [lane], argument }).effects[0]);
}
