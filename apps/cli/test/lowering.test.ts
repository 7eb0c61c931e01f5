import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeWith } from '../../../test/support/llvm.js';
import { BIN, sandbox } from './support.js';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const SOURCE = 'examples/kernels/smooth.cl';

const KERNEL = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(1) %p
  ret void
}
`;

describeWith(['clang-22', 'llc-22', 'ld.lld-22'], 'lowering from the command line', () => {
  it("runs the manual's example, from OpenCL to a code object", () => {
    const box = sandbox({ [SOURCE]: read(SOURCE) });
    const [, commands] = /```sh\n([^]*?)```/.exec(read('docs/lowering.md'));
    const script = `set -e; gpuc() { "${process.execPath}" "${BIN}" "$@"; }\n${commands}`;
    const { status, stderr } = box.spawn('bash', ['-c', script]);
    expect(status, stderr).toBe(0);
    const listing = box.spawn('llvm-objdump-22', ['-d', '--dynamic-syms', 'smooth.co']).stdout;
    expect(listing).toMatch(/smooth\.kd/);
    expect(listing).toMatch(/s_waitcnt lgkmcnt\(0\).*\s+s_barrier[^]*ds_read2_b32/);
  });

  it('runs machine passes on LLVM IR, and shows each command', () => {
    const args = ['run', '--passes=uniformity,waitcnt', '--verbose', 'k.ll'];
    const { status, stdout, stderr } = sandbox({ 'k.ll': KERNEL }).gpuc(args);
    expect(status).toBe(0);
    expect(stdout).toMatch(/S_LOAD_DWORDX2_IMM[^]*S_WAITCNT[^]*GLOBAL_STORE_DWORD/);
    expect(stderr).toMatch(/llc-22 .*-stop-before=si-insert-waitcnts/);
  });
});

it('without LLVM, gives one message for a pipeline that needs it, and runs the others', () => {
  const box = sandbox({ 'k.ll': KERNEL });
  const env = { PATH: box.folder, ROCM_PATH: box.folder };
  const { status, stdout, stderr } = box.gpuc(['run', '--passes=waitcnt', 'k.ll'], { env });
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr.match(/error:/g)).toHaveLength(1);
  expect(stderr).toMatch(/needs llc[^]*install LLVM/);
  expect(box.gpuc(['run', '--passes=uniformity', 'k.ll'], { env }).status).toBe(0);
});
