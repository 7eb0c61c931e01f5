import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { restoreDescriptors } from '../../src/lowering/descriptors.js';
import { LocalBlocks } from '../../src/lowering/frames.js';
import { mendMirForLlc } from '../../src/lowering/mend-mir.js';
import {
  early,
  errorOf,
  idlePass,
  late,
  lateCheck,
  llc,
  lower,
  outputOf,
  sample,
  withoutComments,
} from './support.js';

describeWithLlvm("a frame after a pause is llc's own", () => {
  it.each([
    ['stack-layout.ll', [early]],
    ['stack-argument-frame.ll', [early]],
    ['dynamic-alloca.ll', [lateCheck]],
    ['whole-wave-function.ll', [lateCheck]],
  ])('in %s', async (name, passes) => {
    const { lowered, direct } = sample(name);
    expect(withoutComments(outputOf(await lowered(passes)))).toBe(withoutComments(direct()));
  });

  it('when llc resumes in its usual way, or from a file', async () => {
    const { lowered, direct } = sample('stack-layout.ll');
    const later = idlePass('later', 'machine-ssa', { placement: { follows: 'si-peephole-sdwa' } });
    expect(outputOf(await lowered([later]))).toBe(direct());
    const mir = direct('-stop-before=si-load-store-opt');
    expect(outputOf(await lower(mir, undefined, [], { name: 'k.mir' }))).toBe(direct());
  });

  it('where llc did not lay out the variables as a block', async () => {
    const ir = sample('stack-layout.ll').text.replace('2048', '1');
    expect(outputOf(await lower(ir, 'gfx942', [early]))).toBe(llc(ir, 'gfx942'));
  });

  it('where a long branch spills to the emergency slot', async () => {
    const { lowered, direct } = sample('far-branch.ll');
    const llcFlags = ['-amdgpu-long-branch-factor=0'];
    const assembly = withoutComments(outputOf(await lowered([late], { llcFlags })));
    expect(assembly).toMatch(/buffer_store_dword[^]{0,200}s_getpc_b64/);
    expect(assembly).toBe(withoutComments(direct(...llcFlags)));
  });

  it('however often its MIR is mended', () => {
    const mir = mendMirForLlc(sample('far-branch.ll').direct('-stop-before=si-insert-waitcnts'));
    expect(mendMirForLlc(mir)).toBe(mir);
  });
});

describeWithLlvm('a limit below the SGPRs that a kernel starts with', () => {
  it('leaves as many to allocate after a pause', async () => {
    const { lowered, direct } = sample('sgpr-limit.ll');
    expect(withoutComments(outputOf(await lowered([early])))).toBe(withoutComments(direct()));
  });

  it('is raised once, and moves no line', () => {
    const mir = sample('sgpr-limit.ll').direct('-stop-before=si-load-store-opt');
    const mended = mendMirForLlc(mir);
    expect(mended).toContain('"amdgpu-num-sgpr"="16"');
    expect(mended.split('\n')).toHaveLength(mir.split('\n').length);
    expect(mendMirForLlc(mended)).toBe(mended);
  });
});

describeWithLlvm('a frame is refused', () => {
  it('if the objects of a block have come apart', async () => {
    const mir = sample('stack-layout.ll').direct('-stop-before=si-load-store-opt');
    const blocks = await LocalBlocks.hold(mir, () => Promise.resolve(new Map()));
    const at = (...offsets) =>
      new Map([['two_arrays', [8192, 4, 16].map((size, n) => ({ size, offset: offsets[n] }))]]);
    expect(() => blocks.confirm(() => at(16, 8208, 8224), 'k')).not.toThrow();
    expect(() => blocks.confirm(() => at(4, 8196, 8208), 'k')).toThrow(/frame of 'two_arrays'/);
  });

  it('if it has the same objects, and yet a smaller size', () => {
    const assembly = sample('dynamic-alloca.ll').direct();
    const shrunk = assembly.replace('grows.private_seg_size, 128', 'grows.private_seg_size, 64');
    const reference = { assembly, sameAllocation: false, mirDecides: false };
    const restore = (same) =>
      restoreDescriptors(shrunk, { ...reference, hasSameFrame: () => same }, 'k');
    expect(restore(false)).toBe(shrunk);
    expect(() => restore(true)).toThrow(/private_seg_size of 'grows'/);
  });
});

describeWithLlvm('a pause is refused', () => {
  it('after long branches have been made', async () => {
    const last = idlePass('last', 'machine', { placement: { follows: 'branch-relaxation' } });
    const { message } = errorOf(await sample('far-branch.ll').lowered([last]));
    expect(message).toMatch(/can't hold this module's long branches/);
  });
});
