import { expect, it } from 'vitest';
import { sandbox } from './support.js';

const KERNEL = `.include "load.inc"
kernel:
\tload DATA
\tv_add_f32 v2, v1, v1
\ts_endpgm
`;
const FILES = {
  'k.s': KERNEL,
  'include/load.inc': '.macro load reg\n\tglobal_load_dword v[\\reg], v0, s[0:1]\n.endm\n',
};
const INPUT = ['-Iinclude', '--defsym', 'DATA=1', 'k.s'];

const DIVERGENT = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %next = add i32 %id, 1
  store i32 %next, ptr addrspace(1) %out
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
`;

it('finds a missing wait in assembly, mends it in place, and then finds nothing', () => {
  const box = sandbox(FILES);
  const found = box.gpuc(['check', '-mcpu=gfx942', ...INPUT]);
  expect(found.status).toBe(1);
  expect(found.stderr).toMatch(/^k\.s:4:2: error: .* \[[\w-]+\]\n\tv_add_f32 v2, v1, v1\n\t\^\n/);
  const mend = ['run', '--passes=uniformity,waitcnt', '-mcpu=gfx942', '--in-place', ...INPUT];
  expect(box.gpuc(mend).status).toBe(0);
  expect(box.read('k.s')).toBe(KERNEL.replace('\tv_add', '\ts_waitcnt vmcnt(0)\n\tv_add'));
  expect(box.gpuc(['check', '-mcpu=gfx942', ...INPUT]).status).toBe(0);
});

it('guesses no chip, and suggests one for a mistyped name', () => {
  const box = sandbox(FILES);
  const unnamed = box.gpuc(['check', ...INPUT]);
  expect(unnamed).toMatchObject({ status: 2, stderr: expect.stringContaining('--mcpu') });
  const mistyped = box.gpuc(['check', '--mcpu=gxf942', ...INPUT]);
  expect(mistyped).toMatchObject({ status: 2, stderr: expect.stringContaining("mean 'gfx942'") });
});

it('explains a value as text and as JSON', () => {
  const box = sandbox({ 'k.ll': DIVERGENT });
  expect(box.gpuc(['explain', 'k.ll', '%next']).stdout).toMatch(
    /^k: .*\nk\.ll:3:3: source: .*\n {4}%id = call.*\nk\.ll:4:3: data: /,
  );
  const json = box.gpuc(['explain', '--function=k', '--format=json', 'k.ll', '%next']);
  expect(JSON.parse(json.stdout)).toMatchObject({
    version: 1,
    explanations: [{ function: 'k', steps: [{ kind: 'source' }, { kind: 'data' }] }],
  });
  expect(box.gpuc(['explain', 'k.ll', '%nothing']).status).toBe(2);
});
