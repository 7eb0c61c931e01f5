import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeWith } from '../../../test/support/llvm.js';
import { BIN, sandbox } from './support.js';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const SOURCES = ['examples/kernels/smooth.cl', 'examples/kernels/saxpy.hip'];

const KERNEL = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(1) %p
  ret void
}
`;

describeWith(['clang-22', 'llc-22', 'ld.lld-22'], 'lowering from the command line', () => {
  it("runs the manual's examples, from OpenCL and HIP to code objects", () => {
    const box = sandbox(Object.fromEntries(SOURCES.map((path) => [path, read(path)])));
    const [inABuild] = read('docs/lowering.md').split("## LLVM's tools");
    const commands = inABuild.match(/(?<=```sh\n)[^]*?(?=```)/g).join('');
    const script = `set -e; gpuc() { "${process.execPath}" "${BIN}" "$@"; }\n${commands}`;
    const { status, stderr } = box.spawn('bash', ['-c', script]);
    expect(status, stderr).toBe(0);
    const listing = box.spawn('llvm-objdump-22', ['-d', '--dynamic-syms', 'smooth.co']).stdout;
    expect(listing).toMatch(/smooth\.kd/);
    expect(listing).toMatch(/s_waitcnt lgkmcnt\(0\).*\s+s_barrier[^]*ds_read2_b32/);
    expect(box.spawn('llvm-objdump-22', ['-d', 'saxpy.co']).stdout).toMatch(
      /<saxpy>:[^]*v_fmac_f32/,
    );
  });

  it('gives llc its flags', () => {
    const flags = ['-O1', '-mcode-object-version=5', '-Xllc', '--function-sections'];
    const args = ['run', '--passes=waitcnt', '--emit=asm', '--verbose', ...flags, 'k.ll'];
    const { stdout, stderr } = sandbox({ 'k.ll': KERNEL }).gpuc(args);
    expect(stdout).toMatch(/amdhsa_code_object_version 5[^]*\.section\t\.text\.k/);
    expect(stderr).toMatch(/ -O1 .*-start-after=si-insert-waitcnts/);
  });

  it("warns where the output's name promises more than MIR", () => {
    const box = sandbox({ 'k.ll': KERNEL });
    const { status, stderr } = box.gpuc(['run', '--passes=waitcnt', 'k.ll', '-o', 'k.o']);
    expect(status).toBe(0);
    expect(stderr).toMatch(/warning: 'k.o' gets MIR; give --emit=obj/);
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
