import { describe, expect, it } from 'vitest';
import { findings, lines, run } from './support.js';

const USE = 'v_add_f32 v4, v0, v0';

describe('an op_sel that is not spelled in digits', () => {
  const write = (bit) => `v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,${bit}]`;

  it.each([
    ['HIGH', 1],
    ['part1', 0],
    ['1-HIGH', 0],
    ['max(part1, HIGH)', 1],
  ])('takes %s for %i', async (bit, value) => {
    const code = lines('HIGH = 1', 'part1 = 0', write(bit), USE, 's_endpgm');
    expect(await findings(code, { cpu: 'gfx942' })).toEqual(value ? ['4 forwarding-hazard'] : []);
  });

  it('follows a symbol that is set anew, and keeps the wait state that it needs', async () => {
    const program = (...first) =>
      lines('H = 0', write('H'), first, USE, 'H = 1', write('H'), 's_nop 0', USE, 's_endpgm');
    const { output } = await run('hazards<trim>', program('s_nop 0'), { cpu: 'gfx942' });
    expect(output).toBe(program());
  });
});

describe('the wave size of code that does not state it', () => {
  const REUSE = ['s_mov_b32 s2, 0', 's_mov_b32 s5, s2', 's_endpgm'];

  it.each([
    ['v_nop', 's[2:3]', 1],
    ['v_nop', 's[1+1:3]', 1],
    ['v_cmp_eq_u32\tvcc, v0, v1', 's2', 1],
    ['v_add_co_u32 v0, s[8:9], v0, v1', 's2', 1],
    ['v_nop', 's2', 0],
    ['v_div_fmas_f64 v[0:1], v[2:3], v[4:5], s[8:9]', 's2', 0],
    ['v_cmpx_eq_u64 s[8:9], v[0:1]', 's2', 0],
  ])('shows in %s and a select by %s', async (first, mask, isWide) => {
    const code = lines(first, `v_cndmask_b32 v0, v1, v2, ${mask}`, REUSE);
    expect(await findings(code, { cpu: 'gfx1100' })).toEqual(isWide ? ['4 sgpr-hazard'] : []);
  });
});

describe('waits', () => {
  const rulesOf = async (cpu, ...code) => {
    const options = { cpu, validate: true };
    const { diagnostics } = await run('check-waits', lines(code, 's_endpgm'), options);
    return diagnostics.map(({ rule }) => rule);
  };

  it.each(['-[v0]', '|[v0]|', '-|[ v[0] ]|', 'neg([v0])'])(
    'see the register in %s',
    async (source) => {
      const code = ['global_load_dword v0, v[2:3], off', `v_add_f32_e64 v1, ${source}, v2`];
      expect(await rulesOf('gfx1030', ...code)).toEqual(['missing-wait']);
    },
  );

  it("see an image's result in brackets", async () => {
    const load = 'image_load [v0, v1], [v2, v3], s[0:7] dmask:3 dim:2D';
    expect(await rulesOf('gfx1030', load, USE)).toEqual(['missing-wait']);
  });

  it('know a message by a symbol', async () => {
    const send = (message) =>
      rulesOf(
        'gfx900',
        'DONE = 3',
        'global_store_dword v[0:1], v2, off',
        `s_sendmsg sendmsg(${message}, 0)`,
      );
    expect(await send('DONE')).toEqual(await send('MSG_GS_DONE'));
    expect(await send('DONE')).toHaveLength(1);
  });
});

describe('a count that is written as a float', () => {
  // The first line makes the reader meet the number as an ordinary operand.
  const program = (count) =>
    lines(
      'v_mov_b32 v1, 4.0',
      'v_readfirstlane_b32 s4, v0',
      `s_nop ${count}`,
      'buffer_load_dword v2, v1, s[0:3], s4 offen',
      's_endpgm',
    );

  it('is the 0 that the assembler makes of it', async () => {
    expect(await findings(program('4.0'), { cpu: 'gfx900' })).toEqual(['4 scalar-address-hazard']);
  });

  it('is raised to a whole number', async () => {
    const { output } = await run('hazards', program('4.0'), { cpu: 'gfx900' });
    expect(output).toBe(program('4'));
  });
});

it.each([
  ['{id: 1}', ['2 setreg-hazard']],
  ['{size: 4, id: 2-1, offset: 0}', ['2 setreg-hazard']],
  ['{id: 3}', []],
])('reads the hardware register %s', async (register, found) => {
  const code = lines(`s_setreg_imm32_b32 ${register}, 0`, 's_getreg_b32 s1, hwreg(1)', 's_endpgm');
  expect(await findings(code, { cpu: 'gfx942' })).toEqual(found);
});

it.each([
  ['gds', 'ds_add_u32 v0, v1, gds', ['3 m0-hazard']],
  ['lds', 'global_load_dword v[0:1], off, lds', ['3 lds-dma-hazard']],
  ['lds', 's_load_dword s0, s[2:3], lds', []],
  ['lds', 'buffer_store_dword v0, off, s[0:3], lds', []],
])('tells the flag %s from a symbol of its name in %s', async (name, access, found) => {
  const code = lines(`${name} = 4`, 's_mov_b32 m0, 0', access, 's_endpgm');
  expect(await findings(code, { cpu: 'gfx900' })).toEqual(found);
});

it.each([
  ['gfx900', 'v_mov_b32 v3, 0; v_mov_b32 v2, v3, row_mirror', ['2 shuffle-hazard']],
  ['gfx900', 'row_mirror = 1; v_mov_b32 v3, 0; v_mov_b32 v2, v3 row_mirror', ['3 shuffle-hazard']],
  [
    'gfx900',
    'HW_REG_MINE = 1; s_setreg_imm32_b32 hwreg(HW_REG_MINE), 0; s_getreg_b32 s1, hwreg(1)',
    ['3 setreg-hazard'],
  ],
  [
    'gfx900',
    'HW_REG_TRAPSTS = 1; s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS), 0; s_getreg_b32 s1, hwreg(1)',
    [],
  ],
  ['gfx1100', 'MSG_FREE = 3; v_mov_b32 v0, 0; s_sendmsg sendmsg(MSG_FREE)', ['3 disputed-hazard']],
])('tells keywords from symbols on %s: %s', async (cpu, code, found) => {
  expect(await findings(lines(code.split('; '), 's_endpgm'), { cpu })).toEqual(found);
});
