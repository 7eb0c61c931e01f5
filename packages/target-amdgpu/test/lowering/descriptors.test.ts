import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { restoreDescriptors } from '../../src/lowering/descriptors.js';
import {
  early,
  kernel,
  late,
  launchFactsOf,
  llc,
  llcObject,
  lower,
  outputOf,
  sample,
} from './support.js';

const shader = (system) => `target triple = "amdgcn-${system}"
define amdgpu_cs void @main(<4 x i32> inreg %buffer, i32 %lane) {
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 1, <4 x i32> %buffer, i32 %lane, i32 0, i32 0)
  ret void
}`;

describeWithLlvm('descriptors after a pause', () => {
  it.each([
    ['calls.ll', 'gfx1100'],
    ['dynamic-lds.ll', 'gfx90a'],
    ['flat.ll', 'gfx1030'],
    ['preload.ll', 'gfx942'],
    ['scratch.ll', 'gfx900'],
    ['spills.ll', 'gfx1201'],
    ['whole-wave.ll', 'gfx950'],
  ])('are those of a direct run for %s on %s', async (name, chip) => {
    const object = outputOf(await lower(kernel(name), chip, [late], { emit: 'obj' }));
    expect(launchFactsOf(object)).toBe(launchFactsOf(llcObject(kernel(name), chip)));
  });

  it('keep their spill counts through two pauses', async () => {
    const counts = (assembly) => assembly.match(/spill_count: [1-9].*/g);
    const assembly = outputOf(await lower(kernel('spills.ll'), 'gfx1100', [early, late]));
    expect(counts(assembly)).toHaveLength(2);
    expect(counts(assembly)).toEqual(counts(llc(kernel('spills.ll'), 'gfx1100')));
  });

  it.each(['dynamic-lds.ll', 'scratch.ll'])(
    "are restored for llc's own MIR of %s",
    async (name) => {
      const mir = llc(kernel(name), 'gfx1100', '-stop-before=si-insert-waitcnts');
      const object = outputOf(await lower(mir, undefined, [], { name: 'k.mir', emit: 'obj' }));
      expect(launchFactsOf(object)).toBe(launchFactsOf(llcObject(kernel(name), 'gfx1100')));
    },
  );

  it('are restored for MIR with Windows line ends', async () => {
    const mir = llc(kernel('flat.ll'), 'gfx1100', '-stop-before=si-insert-waitcnts');
    const result = await lower(mir.replaceAll('\n', '\r\n'), undefined, [], { name: 'k.mir' });
    expect(outputOf(result)).toMatch(/user_sgpr_count 13[^]*USER_SGPR: 13/);
  });

  it('come with a warning where MIR has lost the spill counts for good', async () => {
    const mir = llc(kernel('spills.ll'), 'gfx900', '-stop-before=si-insert-waitcnts');
    const { status, diagnostics } = await lower(mir, undefined, [], { name: 'k.mir' });
    expect(status).toBe(0);
    expect(diagnostics.map(({ message }) => message).join()).toMatch(/spill counts/);
  });

  it('count a register that a pass brings in', async () => {
    const run = (func) =>
      func.insertBefore(func.blocks[0].first, '$vgpr77 = V_MOV_B32_e32 0, implicit $exec');
    const assembly = outputOf(await lower(kernel('flat.ll'), 'gfx1030', [{ ...late, run }]));
    expect(assembly).toMatch(/\.amdhsa_next_free_vgpr 78\n[^]*\.vgpr_count: +78\n/);
  });

  it.each(['amd-amdpal', 'mesa-mesa3d'])('are checked for a shader for %s', async (system) => {
    const assembly = outputOf(await lower(shader(system), 'gfx1030', [late]));
    expect(assembly).toBe(llc(shader(system), 'gfx1030'));
    const changed = assembly.replace(/(RSRC2\)': |47180\n\t\.long\t)\w+/, '$1777');
    const reference = { assembly, sameAllocation: true, mirDecides: false };
    expect(() => restoreDescriptors(changed, reference, 'k')).toThrow(/RSRC2/);
  });

  it('have their user SGPRs restored in the registers of Mesa and PAL', async () => {
    for (const name of ['gfx1100-mesa-kernel.ll', 'pal-callable.ll', 'dynamic-vgprs.ll']) {
      const { lowered, direct } = sample(name);
      expect(outputOf(await lowered([late]))).toBe(direct());
    }
  });

  it('keep their named barriers', async () => {
    const { lowered, direct } = sample('named-barriers.ll');
    const counts = (assembly) => assembly.match(/^\t+\..*named_barrier.*/gm);
    expect(counts(outputOf(await lowered([late])))).toEqual(counts(direct()));
  });

  it('are refused for any difference that is not a known loss', () => {
    const assembly = llc(kernel('preload.ll'), 'gfx942');
    const reference = { assembly, sameAllocation: true, mirDecides: false };
    for (const [from, to, named] of [
      [/preload_length \d+/, 'preload_length 0', /preload_length of 'preload'/],
      [/\t\t\.amdhsa_tg_split.*\n/, '', /tg_split/],
      [/user_sgpr_count \d+/, 'user_sgpr_count 16', /user_sgpr_count/],
      [/hidden_block_count_x/, 'hidden_none', /\.args/],
      [/\.private_segment_fixed_size: 0/, '.private_segment_fixed_size: 8', /fixed_size/],
      [/(?<=private_seg_size, )0/, '4', /private_seg_size/],
      [/gfx942"/, 'gfx942:xnack+"', /amdgcn_target/],
    ]) {
      expect(() => restoreDescriptors(assembly.replace(from, to), reference, 'k')).toThrow(named);
    }
  });
});
