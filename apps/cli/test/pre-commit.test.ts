import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { FAULTY } from './kernels.js';
import { sandbox } from './support.js';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const hooks = read('.pre-commit-hooks.yaml');
const valuesOf = (key) =>
  [...hooks.matchAll(new RegExp(`^ +${key}: '?(.*?)'?$`, 'gm'))].map(([, value]) => value);

it('covers each extension that a check fits', () => {
  const { extensions } = JSON.parse(read('packages/target-amdgpu/package.json')).gpuc;
  const checked = [...extensions, '.mir', '.S'].filter((each) => !['.inc', '.bc'].includes(each));
  expect(valuesOf('files')).toHaveLength(2);
  for (const files of valuesOf('files')) {
    const pattern = new RegExp(files.replace('(?i)', ''), 'i');
    expect(checked.filter((extension) => !pattern.test(`k${extension}`))).toEqual([]);
  }
});

it('passes the files that a check of their folder skips, and no others', () => {
  const box = sandbox({
    'gpuc.config.json': '{ "mcpu": "gfx942" }',
    'host.s': 'main:\n  movq %rax, %rbx\n  ret\n',
    'early.mir': read('examples/kernels/blur-row.mir'),
    'k.isa': FAULTY,
    'broken.s': `${FAULTY}  v_mov_b32 v[\n`,
  });
  const [entry, ...others] = new Set(valuesOf('entry'));
  expect(others).toEqual([]);
  const statusFor = (...files) => box.gpuc([...entry.split(' ').slice(1), ...files]).status;
  expect(statusFor('host.s', 'early.mir')).toBe(0);
  expect(statusFor('host.s', 'k.isa')).toBe(1);
  expect(statusFor('broken.s')).toBe(2);
});
