import { expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';
import { mendAssemblyForMc } from '../../src/lowering/mend-assembly.js';
import { early, late, launchFactsOf, llc, llcObject, lower, outputOf } from './support.js';

const TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n';

const WRITE_BACK = `${TRIPLE}
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  store atomic i32 1, ptr addrspace(1) %p release, align 4
  call void asm sideeffect "buffer_wbl2", ""()
  ret void
}`;

const callerFirst = (kernel, callee) => `${TRIPLE}
define amdgpu_kernel void @"${kernel}"(i32 %n) {
  call void @"${callee}"(i32 %n)
  ret void
}

define void @"${callee}"(i32 %n) noinline {
  %slot = alloca i32, addrspace(5)
  br label %next

next:
  store volatile i32 %n, ptr addrspace(5) %slot
  ret void
}`;

const contentsOf = (object) =>
  runTool('llvm-readelf-22', ['--hex-dump=.text', '-'], object).stdout + launchFactsOf(object);

it("assembles from llc's own bytes, but for an instruction with a fixup", () => {
  const branch = '\ts_branch .L1 ; encoding: [A,A,0x82,0xbf]\n';
  const fixed = '\ts_call x ; encoding: [0x00,0x01]\n    ;   fixup A - offset: 0\n';
  const spill = '\tscratch_store v1 ; Folded Spill\n    ; encoding: [0x0c,0x00]\n';
  expect(mendAssemblyForMc(branch + fixed + spill)).toBe(`${branch}${fixed}\t.byte 0x0c,0x00\n`);
});

describeWithLlvm("an object is llc's own", () => {
  it.each([
    ['with bits that assembly has no syntax for', WRITE_BACK],
    ['with a kernel ahead of its callee', callerFirst('kernel', 'callee')],
    ['with names that need quotes', callerFirst('my kernel #1', "it's größer")],
  ])('%s', async (_, ir) => {
    const direct = contentsOf(llcObject(ir, 'gfx90a'));
    for (const passes of [[], [late]]) {
      expect(contentsOf(outputOf(await lower(ir, 'gfx90a', passes, { emit: 'obj' })))).toBe(direct);
    }
  });

  it('from MIR with a kernel ahead of its callee', async () => {
    const ir = callerFirst('kernel', 'callee');
    const mir = llc(ir, 'gfx942', '-stop-before=si-insert-waitcnts');
    const object = outputOf(await lower(mir, undefined, [], { name: 'k.mir', emit: 'obj' }));
    expect(contentsOf(object)).toBe(contentsOf(llcObject(ir, 'gfx942')));
  });

  it('for a module without functions', async () => {
    const ir = `${TRIPLE}@g = addrspace(1) global i32 1`;
    const object = outputOf(await lower(ir, 'gfx900', [early, late], { emit: 'obj' }));
    expect(contentsOf(object)).toBe(contentsOf(llcObject(ir, 'gfx900')));
  });
});
