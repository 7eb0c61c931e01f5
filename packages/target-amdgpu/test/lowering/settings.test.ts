import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import {
  early,
  errorOf,
  idlePass,
  kernel,
  late,
  llc,
  lower,
  outputOf,
  sample,
  withoutComments,
} from './support.js';

const copy = (attributes = '') => `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) ${attributes} {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %v = load i32, ptr addrspace(1) %a
  store i32 %v, ptr addrspace(1) %q
  ret void
}`;

const replacing = (name, level) => idlePass(`my-${name}`, level, { placement: { replaces: name } });
const noMerging = replacing('si-load-store-opt', 'machine-ssa');
const noWaits = replacing('si-insert-waitcnts', 'machine');
const noRemoval = replacing('si-pre-emit-peephole', 'machine');
const messagesOf = ({ diagnostics }) => diagnostics.map(({ message }) => message);

describeWithLlvm('what a replaced pass would have honoured', () => {
  it('is honoured for precise-memory, given in either way', async () => {
    const afterStore = /global_store_dword.*\n\ts_waitcnt vmcnt\(0\)/;
    const target = { cpu: 'gfx90a', features: '+precise-memory' };
    expect(outputOf(await lower(copy(), '', [noWaits], { target }))).toMatch(afterStore);
    const stated = copy('"target-features"="+precise-memory"');
    expect(outputOf(await lower(stated, 'gfx90a', [noWaits]))).toMatch(afterStore);
  });

  it('is honoured for expert scheduling', async () => {
    const ir = copy('"amdgpu-expert-scheduling-mode"="true"');
    const assembly = outputOf(await lower(ir, 'gfx1200', [noWaits]));
    expect(assembly).toMatch(/HW_REG_WAVE_SCHED_MODE[^]*s_wait_alu/);
    const off = outputOf(await lower(ir.replace('true', 'false'), 'gfx1200', [noWaits]));
    expect(off).not.toMatch(/s_wait_loadcnt/);
  });

  it('is warned of where llc does not run', async () => {
    const mir = llc(copy(), 'gfx90a', '-mattr=+precise-memory', '-stop-before=si-insert-waitcnts');
    const result = await lower(mir, undefined, [noWaits], { name: 'k.mir', emit: undefined });
    expect(messagesOf(result)).toEqual([
      expect.stringMatching(/does not act on the feature 'precise-memory'/),
    ]);
  });

  it("is warned of for a fence's address spaces", async () => {
    const result = await sample('fences.ll').lowered([early]);
    expect(messagesOf(result)).toEqual([expect.stringMatching(/orders every address space/)]);
  });
});

describeWithLlvm("llc's flags", () => {
  it.each(['-O0', '-O1', '-global-isel'])('reach every run: %s', async (flag) => {
    const result = await lower(kernel('scratch.ll'), 'gfx942', [early, late], { llcFlags: [flag] });
    const direct = llc(kernel('scratch.ll'), 'gfx942', flag);
    expect(withoutComments(outputOf(result))).toBe(withoutComments(direct));
  });

  it('leave a place at -O0 for passes that stand in for absent ones', async () => {
    const result = await lower(copy(), 'gfx900', [noMerging, noRemoval], { llcFlags: ['-O0'] });
    expect(outputOf(result)).toBe(llc(copy(), 'gfx900', '-O0'));
  });

  it('set the code object version, unless the file has its own', async () => {
    const llcFlags = ['-amdhsa-code-object-version=4'];
    const given = await lower(copy(), 'gfx900', [late], { llcFlags });
    expect(outputOf(given)).toMatch(/amdhsa_code_object_version 4/);
    const flag =
      '\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}';
    const stated = await lower(copy() + flag, 'gfx900', [], { llcFlags });
    expect(messagesOf(stated)).toEqual([
      expect.stringMatching(/version 5, so version 4 is ignored/),
    ]);
  });

  it.each(['-stop-after=greedy', '--run-pass', '-filetype=obj', '-mcpu=gfx900', '@flags.txt'])(
    'are refused where they would defeat a pause: %s',
    async (flag) => {
      const { message } = errorOf(await lower(copy(), 'gfx900', [late], { llcFlags: [flag] }));
      expect(message).toContain(`llc can't be given ${flag}: `);
    },
  );
});

describeWithLlvm('gpuc compiles', () => {
  it("for the file's triple, and says so if the flag names another system", async () => {
    const given = (triple) => lower(copy(), '', [late], { target: { triple, cpu: 'gfx942' } });
    expect(messagesOf(await given('amdgcn-amd-amdpal'))).toEqual([
      'the file is for amdgcn-amd-amdhsa, so --mtriple=amdgcn-amd-amdpal is ignored',
    ]);
    expect(messagesOf(await given('amdgcn'))).toEqual([]);
  });

  it("with the file's features, and says so if the flag gives others", async () => {
    const ir = copy('"target-features"="+wavefrontsize64"');
    const given = (features) => lower(ir, '', [], { target: { cpu: 'gfx1100', features } });
    expect(messagesOf(await given('+wavefrontsize32'))).toEqual([
      'the file has its own setting, so the feature +wavefrontsize32 is ignored',
    ]);
    expect(messagesOf(await given('-wavefrontsize32,+wavefrontsize64'))).toEqual([]);
  });

  it.each([
    ['amdgpu9.42', undefined, 'gfx942'],
    ['amdgpu9.0a', 'gfx90a', 'gfx90a'],
    ['amdgpu10.3', undefined, 'gfx10-3-generic'],
    ['amdgpu11', 'gfx1101', 'gfx1101'],
    ['amdgpu', 'gfx900', 'gfx900'],
  ])('for the architecture %s', async (architecture, cpu, chip) => {
    const ir = copy().replace('amdgcn', architecture);
    expect(outputOf(await lower(ir, cpu, [late]))).toBe(llc(copy(), chip));
  });

  it('nothing where the triple and the chip disagree', async () => {
    const result = await lower(copy().replace('amdgcn', 'amdgpu9.42'), 'gfx90a', []);
    expect(errorOf(result).message).toMatch(/is for gfx942, not gfx90a/);
  });

  it('a function without virtual registers', async () => {
    const { lowered, direct } = sample('no-virtual-registers.ll');
    expect(outputOf(await lowered([noMerging, late]))).toBe(direct());
  });

  it('a function that has a number for a name', async () => {
    const ir = copy().replace('@k', '@0');
    expect(outputOf(await lower(ir, 'gfx900', [late]))).toMatch(/^__unnamed_1:[^]*global_store/m);
  });

  it('a function that is not to be optimised', async () => {
    const ir = 'define <2 x i32> @twice(i32 %x) noinline optnone { ret <2 x i32> splat (i32 1) }';
    const triple = '-mtriple=amdgcn-amd-amdhsa';
    expect(outputOf(await lower(ir, 'gfx950', [early]))).toBe(llc(ir, 'gfx950', triple));
  });

  it('functions for different chips, but not into one object', async () => {
    const ir = `${copy('"target-cpu"="gfx900"')}\ndefine void @f() "target-cpu"="gfx906" { ret void }`;
    expect(outputOf(await lower(ir, 'gfx900', [late]))).toBe(llc(ir, 'gfx900'));
    const { message } = errorOf(await lower(ir, 'gfx900', [late], { emit: 'obj' }));
    expect(message).toMatch(/different chips \(gfx900, gfx906\)/);
  });
});
