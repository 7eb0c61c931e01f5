import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';
import { check, expectPatch, run } from './support.js';

const read = (name) => readFileSync(new URL(`hardware-rules/${name}`, import.meta.url), 'utf8');
const kernel = (lines) => ['k:', ...lines, 's_endpgm'].join('\n');
const statusOn =
  (cpu) =>
  async (...lines) =>
    (await run('check-waits', kernel(lines), { cpu })).status;

it.each([
  ['barrier-leave.s', ['5 error missing-wait']],
  ['high-vgprs-are-distinct.s', []],
  ['vgpr-bank-straddle.s', ['6 error missing-wait']],
  ['barrier-ends-translation.s', []],
  ['export-kinds.s', ['7 warning disputed-wait']],
  ['sendmsg-rtn.s', ['7 warning disputed-wait']],
  ['unknown-ds-subrev.s', ['5 error missing-wait']],
  ['msb-object.s', [], 'gfx1250'],
])('checks %s', async (name, findings, cpu?) => {
  expect(await check(read(name), { name, cpu })).toEqual(findings);
});

describe('a wait that only Mesa asks for', () => {
  it.each(['export-kinds.s', 'sendmsg-rtn.s'])('is said to be so in %s', async (name) => {
    const { diagnostics, status } = await run('check-waits', read(name), { name });
    expect(diagnostics[0].message).toMatch(/enough for LLVM, but Mesa .*needs \w+cnt\(0\)/);
    expect(status).toBe(0);
    const { output } = await run('waitcnt<strict>', read(name), { name });
    expect(await check(output, { name })).toEqual([]);
  });

  it('stays an error where LLVM asks for it too', async () => {
    const code = ['exp mrtz v0, off, off, off', 'exp prim v1, off, off, off'];
    expect(await statusOn('gfx1100')(...code, 's_waitcnt expcnt(2)', 'v_mov_b32 v0, 0')).toBe(1);
  });
});

describeWithLlvm('code from LLVM', () => {
  it('waits for the scc of s_barrier_leave', async () => {
    const options = { name: 'k.ll', cpu: 'gfx1250', emit: 'asm' };
    const { output } = await run('waitcnt', read('barrier-leave.ll'), options);
    expect(output).toMatch(/s_barrier_leave[^]*s_wait_kmcnt 0x0[^]*s_cmp_eq_u32/);
  });

  it('gets no error for the sources of an asynchronous load', async () => {
    const flags = ['-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx1250'];
    const { stdout } = runTool('llc-22', flags, read('async-xcnt.ll'));
    const { status, diagnostics } = await run('check-waits', stdout, {});
    expect(status).toBe(0);
    expect(diagnostics.map(({ rule }) => rule)).toEqual(['disputed-wait']);
  });
});

describe('xcnt', () => {
  const status = statusOn('gfx1250');
  const [store, overwrite] = ['global_store_b32 v1, v2, s[0:1]', 'v_mov_b32 v1, 0'];

  it.each([
    's_barrier_signal -1',
    's_barrier_wait -1',
    's_sendmsg sendmsg(MSG_INTERRUPT)',
    's_getreg_b32 s0, hwreg(HW_REG_WAVE_MODE)',
    's_set_vgpr_msb 0',
    's_branch 1f\n1:',
    's_cbranch_scc0 1f\n1:',
  ])('is drained by %j', async (drain) => {
    expect(await status(store, drain, overwrite)).toBe(0);
  });

  it.each(['s_nop 0', 's_barrier_join 1', 's_sleep 1'])('is not drained by %s', async (other) => {
    expect(await status(store, other, overwrite)).toBe(1);
  });

  it.each(['global_load_async_to_lds_b32 v3, v4, s[0:1]', 'global_prefetch_b8 v4, s[0:1]'])(
    'may not count %s',
    async (access) => {
      const text = kernel([store, access, 's_wait_xcnt 1', overwrite]);
      expect(await check(text, { cpu: 'gfx1250' })).toEqual(['5 warning disputed-wait']);
    },
  );

  it('is done for a load that has finished, though a younger one has not', async () => {
    const [first, second] = ['global_load_b32 v5, v1, s[0:1]', 'global_load_b32 v6, v2, s[0:1]'];
    expect(await status(first, second, 's_wait_loadcnt 1', overwrite)).toBe(0);
    expect(await status(second, first, 's_wait_loadcnt 1', overwrite)).toBe(1);
    expect(
      await status(first, 'global_store_b32 v2, v2, s[0:1]', 's_wait_loadcnt 1', overwrite),
    ).toBe(1);
  });

  it('is done for an asynchronous load that has finished', async () => {
    const code = ['global_load_async_to_lds_b32 v3, v1, s[0:1]', 's_wait_asynccnt 0', overwrite];
    expect(await check(kernel(code), { cpu: 'gfx1250' })).toEqual([]);
  });
});

describe('register banks', () => {
  const status = statusOn('gfx1250');
  const loadV260 = ['s_set_vgpr_msb 0x40', 'ds_load_b32 v4, v1'];
  const read = 'v_readfirstlane_b32 s0, v4';

  it('finds a high register under its own bank only', async () => {
    expect(await status(...loadV260, 's_set_vgpr_msb 1', read)).toBe(1);
    expect(await status(...loadV260, 's_set_vgpr_msb 2', read)).toBe(0);
    expect(await status(...loadV260, 's_set_vgpr_msb 4', read)).toBe(0);
  });

  it('takes each bank that a path may bring, also round a loop', async () => {
    const start = [...loadV260, 's_set_vgpr_msb 0'];
    expect(await status(...start, 's_cbranch_vccz 1f', 's_set_vgpr_msb 1', '1:', read)).toBe(1);
    expect(await status(...start, '1:', read, 's_set_vgpr_msb 1', 's_cbranch_vccz 1b')).toBe(1);
    expect(await status(...start, '1:', read, 's_set_vgpr_msb 2', 's_cbranch_vccz 1b')).toBe(0);
  });

  it('follows the banks through MODE', async () => {
    const src0 = 'hwreg(HW_REG_WAVE_MODE, 14, 2)';
    expect(await status(...loadV260, `s_setreg_b32 ${src0}, s4`, read)).toBe(1);
    expect(await status(...loadV260, 's_mov_b32 s4, 2', `s_setreg_b32 ${src0}, s4`, read)).toBe(0);
  });

  it('sets them with any constant for MODE on gfx1250 alone', async () => {
    const code = [...loadV260, 's_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0x4000', read];
    expect(await status(...code)).toBe(1);
    expect(await statusOn('gfx1251')(...code)).toBe(0);
  });

  it('mends a hazard on a high register', async () => {
    const patch = `k:\n${loadV260.join('\n')}\ns_set_vgpr_msb 1\n+ s_wait_dscnt 0x0\n${read}\ns_endpgm`;
    await expectPatch('waitcnt', patch, { cpu: 'gfx1250' });
  });
});

describe('a write to MODE', () => {
  const status = statusOn('gfx900');
  /** The wait is enough unless the second load is skipped. */
  const around = (...code) =>
    status(
      'global_load_dword v1, v0, s[0:1]',
      ...code,
      'global_load_dword v2, v0, s[0:1]',
      's_waitcnt vmcnt(1)',
      'v_mov_b32 v3, v1',
    );

  it.each([
    's_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1',
    's_setreg_imm32_b32 hwreg(HW_REG_MODE), 1 << 28',
    's_setreg_imm32_b32 hwreg(1, 26, 4), 4',
    's_setreg_imm32_b32 hwreg(HW_REG_MODE, max(2, 28), (1)), 1',
    's_setreg_imm32_b32 0x701, 1',
    'BIT = 28\ns_setreg_b32 hwreg(HW_REG_MODE, BIT, 1), s4',
    's_getreg_b32 s4, hwreg(HW_REG_MODE)\ns_or_b32 s4, s4, 1 << 28\ns_setreg_b32 hwreg(HW_REG_MODE), s4',
  ])('may set VSKIP: %j', async (code) => {
    expect(await around(code)).toBe(1);
  });

  it.each([
    's_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), -1',
    's_setreg_imm32_b32 hwreg(HW_REG_MODE), 0xf0',
    's_setreg_b32 hwreg(HW_REG_TRAPSTS), s4',
    's_setvskip 1, 0\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0',
    's_getreg_b32 s4, hwreg(HW_REG_MODE)\ns_andn2_b32 s5, s4, 15\ns_setreg_b32 hwreg(HW_REG_MODE), s5',
  ])('leaves VSKIP off: %j', async (code) => {
    expect(await around(code)).toBe(0);
  });

  it('is not clean if its value is not known', async () => {
    expect(await status('s_setreg_b32 hwreg(HW_REG_MODE), s4')).toBe(3);
    expect(
      await status('s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s4', 's_cbranch_scc0 1f\n1:'),
    ).toBe(3);
    expect(await statusOn('gfx1030')('s_setreg_b32 hwreg(HW_REG_MODE), s4')).toBe(0);
  });

  it('may turn indexing on', async () => {
    const code = (bit) => [
      'ds_read_b32 v9, v0',
      `s_setreg_imm32_b32 hwreg(HW_REG_MODE, 27, 1), ${bit}`,
      'v_mov_b32 v20, v8',
    ];
    expect(await status(...code(1))).toBe(1);
    expect(await status(...code(0))).toBe(0);
  });
});

describe('a register that is written to a part of MODE', () => {
  const load = ['s_set_vgpr_msb 0x40', 'global_load_b32 v1, v[2:3], off', 's_set_vgpr_msb 0'];
  const write = ['s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), s0', 'v_mov_b32 v4, v1'];

  it.each([
    ['gfx1250', 's_nop 0', 1],
    ['gfx1250', 's_mov_b32 s0, 0x4000', 1],
    ['gfx1250', 's_and_b32 s0, s0, 15', 0],
    ['gfx1251', 's_nop 0', 0],
  ])('on %s after %s gives status %i', async (cpu, source, status) => {
    expect(await statusOn(cpu)(...load, source, ...write)).toBe(status);
  });
});

describe("overwriting an access's address in a gfx1250 kernel", () => {
  const descriptor = '.rodata\n.amdhsa_kernel k\n.end_amdhsa_kernel';
  const setReplay = 's_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1),';

  it.each([
    ['s_nop 0', descriptor, 0],
    [`${setReplay} 0`, descriptor, 0],
    [`${setReplay} 1`, descriptor, 1],
    ['s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), s0', descriptor, 1],
    ['s_swap_pc_i64 s[30:31], s[0:1]', descriptor, 1],
    ['s_nop 0', '', 1],
  ])('after %s, with %j, gives status %i', async (first, rest, status) => {
    const code = kernel([first, 'global_store_b32 v[2:3], v1, off', 'v_mov_b32 v2, 0']);
    expect((await run('check-waits', `${code}\n${rest}\n`, { cpu: 'gfx1250' })).status).toBe(
      status,
    );
  });
});
