import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { blankCallMasks, hasBlankMask } from '../../src/lowering/call-masks.js';
import {
  early,
  errorOf,
  idlePass,
  late,
  kernel,
  lateCheck,
  llc,
  lower,
  outputOf,
  sample,
  withoutComments,
} from './support.js';

const messagesOf = ({ diagnostics }) => diagnostics.map(({ message }) => message);

describeWithLlvm('registers across calls', () => {
  const { lowered, direct, text } = sample('ipra.ll');

  it.each([
    ['no pause', []],
    ['a pause on each side of allocation', [early, lateCheck]],
    ['a late pause', [lateCheck]],
  ])('are allocated as by llc alone, with %s', async (_, passes) => {
    const result = await lowered(passes);
    expect(messagesOf(result)).toEqual([]);
    expect(outputOf(result)).toBe(direct());
  });

  it('are allocated as by llc alone for tail calls and recursion', async () => {
    const assembly = outputOf(await lower(kernel('calls.ll'), 'gfx90a', [lateCheck]));
    const wanted = llc(kernel('calls.ll'), 'gfx90a', '-enable-ipra');
    expect(withoutComments(assembly)).toBe(withoutComments(wanted));
  });

  it('are not relied on under a pass that may bring in more, and the cost is given', async () => {
    const result = await lowered([late]);
    expect(outputOf(result)).toBe(direct('-enable-ipra=false'));
    expect(messagesOf(result)).toEqual([
      expect.stringMatching(/^'caller' needs 41 VGPRs, not 32 as from llc alone; .* pass 'late'/),
    ]);
  });

  it('have their cost given where an internal callee saves more than with llc alone', async () => {
    const ir = text.replace('  ret i32', '  call void asm "", "~{v40}"()\n  ret i32');
    expect(messagesOf(await lower(ir, 'gfx900', [lateCheck]))).toEqual([
      expect.stringMatching(/needs 8 bytes of stack, not 0 .* still saves registers$/),
    ]);
  });

  it('have their cost given when MIR is finished', async () => {
    const mir = outputOf(await lowered([lateCheck], { emit: undefined }));
    const result = await lower(mir, undefined, [], { name: 'k.mir' });
    expect(messagesOf(result)).toEqual([expect.stringMatching(/41 VGPRs, not 32.*with MIR$/)]);
  });

  it('stop the run if a stand-in for a pass of LLVM takes one that a caller keeps', async () => {
    const greedy = idlePass('greedy', 'machine', {
      placement: { replaces: 'si-insert-waitcnts' },
      run: (func) =>
        func.insertBefore(func.blocks[0].first, '$vgpr7 = V_MOV_B32_e32 0, implicit $exec'),
    });
    expect(errorOf(await lowered([greedy])).message).toMatch(/'bump' came to write \$vgpr7/);
    const llcFlags = ['-enable-ipra=false'];
    expect(messagesOf(await lowered([greedy], { llcFlags }))).toEqual([]);
  });

  it('show a mask that llc has not filled in', () => {
    const mir = direct('-stop-before=si-load-store-opt');
    const masked = blankCallMasks(mir, '$vgpr0');
    expect([mir, masked].map((each) => hasBlankMask(each, '$vgpr0'))).toEqual([false, true]);
    const weak = mir.replace('define internal', 'define weak');
    expect(blankCallMasks(weak, '$vgpr0')).toBe(weak);
  });

  it("make llc's own MIR unsafe to finish where a callee skips its saves", async () => {
    const ir = text.replace('  ret i32', '  call void asm "", "~{v40}"()\n  ret i32');
    const finish = (...flags) => {
      const mir = llc(ir, 'gfx900', '-stop-before=si-insert-waitcnts', ...flags);
      return lower(mir, undefined, [], { name: 'k.mir' });
    };
    expect(errorOf(await finish('-enable-ipra')).message).toMatch(/'bump' does not save/);
    expect(outputOf(await finish())).toMatch(/buffer_store_dword v40/);
  });
});
