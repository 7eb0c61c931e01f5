import amdgpu from '@gpuc/target-amdgpu';
import { expect, it } from 'vitest';
import { analyse } from './support.js';

const KERNEL = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(i32 %n) {
  %sum = add i32 %n, 1
  ret void
}
`;

/** The AMDGPU target, with each function's rules of divergence passed through `wrap`. */
function wrapped(wrap) {
  const [target] = amdgpu.targets;
  const configure = (...args) => {
    const subtarget = target.configure(...args);
    const capability = (wanted) => {
      const facts = subtarget.capability(wanted);
      if (wanted.name !== 'divergence') return facts;
      return { rulesFor: (func) => wrap(facts.rulesFor(func)) };
    };
    return { spec: subtarget.spec, capability };
  };
  return { apiVersion: 1, targets: [{ ...target, configure }] };
}

const instruction = ({ opcode }) =>
  opcode === 'add' ? { kind: 'source', reason: 'the plugin says so' } : { kind: 'uniform' };

it.each([
  ['left alone', (rules) => rules, false],
  ['assigned to', (rules) => Object.assign(rules, { instruction }), true],
  ['inherited from', (rules) => Object.assign(Object.create(rules), { instruction }), true],
  [
    'behind a proxy',
    (rules) =>
      new Proxy(rules, { get: (own, key) => (key === 'instruction' ? instruction : own[key]) }),
    true,
  ],
])("follows a target's rules that are %s", async (_, wrap, isDivergent) => {
  const [{ func, facts }] = await analyse(KERNEL, { targets: [wrapped(wrap)] });
  expect(facts.isDivergent(func.blocks[0].first)).toBe(isDivergent);
});
