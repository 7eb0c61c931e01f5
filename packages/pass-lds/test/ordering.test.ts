import { describe, expect, it } from 'vitest';
import { analyse, findings, run } from './support.js';

/** v1 is the lane's own dword, and v2 that of a lane in the other wave. */
const kernel = (...lines) =>
  ['k: v_lshlrev_b32 v1, 2, v0', 'v_xor_b32 v2, 0x100, v1', ...lines, 's_endpgm', ''].join('\n');
const descriptor = (bytes) => `.rodata
  .amdhsa_kernel k
  .amdhsa_user_sgpr_count 8
  .amdhsa_group_segment_fixed_size ${bytes}
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 8
  .end_amdhsa_kernel
`;
const DRAIN = 's_waitcnt lgkmcnt(0)';
const OWN_M0 = ['v_readfirstlane_b32 s8, v1', 's_mov_b32 m0, s8', 's_nop 0'];
const DMA = 'buffer_load_dword v1, s[0:3], 0 offen lds';

describe('what is not proved is counted', () => {
  const flatRead = 'flat_load_dword v4, v[2:3]';
  const inFirstWave = (line) => [
    ...['v_readfirstlane_b32 s8, v0', 's_cmp_eq_u32 s8, 0', 's_cbranch_scc0 .La', line, '.La:'],
  ];
  it.each([
    ['a flat read at a barrier', [flatRead, 's_barrier', 'ds_write_b32 v1, v0'], [3]],
    ['not once it is waited for', [flatRead, DRAIN, 's_barrier', 'ds_write_b32 v1, v0'], []],
    [
      'a flat write at a barrier',
      [...inFirstWave('flat_store_dword v[2:3], v0'), 's_barrier', 'ds_read_b32 v4, v1'],
      [6],
    ],
    ['a read beside an atomic', ['ds_add_u32 v1, v0', DRAIN, 'ds_read_b32 v3, v2'], [3, 5]],
    ['not two atomics', ['ds_add_u32 v1, v0', 'ds_add_u32 v2, v0'], []],
    ["a DMA onto its wave's unfinished read", [...OWN_M0, 'ds_read_b32 v3, v1', DMA], [7]],
    ['not onto a finished one', [...OWN_M0, 'ds_read_b32 v3, v1', DRAIN, DMA], []],
    ['not onto another DMA', [...OWN_M0, DMA, DMA], []],
  ])('%s', async (_, lines, expected) => {
    expect((await analyse(kernel(...lines), 128)).undecided).toEqual(expected);
    expect(await findings(kernel(...lines), { size: 128 })).toEqual([]);
  });

  it('a DMA out of bytes that an unfinished DMA brings in', async () => {
    const text = kernel(
      'global_load_async_to_lds_b32 v1, v1, s[0:1]',
      'global_store_async_from_lds_b32 v1, v1, s[2:3]',
    );
    expect((await analyse(text, 32, 'gfx1250')).undecided).toEqual([4]);
  });

  it.each([
    [1024, '2 of 2 LDS accesses undecided'],
    [0, 'no LDS accesses'],
  ])('flat accesses alone, with %i bytes of LDS', async (bytes, summary) => {
    const text = kernel('flat_store_dword v[2:3], v0', flatRead) + descriptor(bytes);
    expect((await run(text, { passes: 'check-lds', size: 128 })).passes[0].summary).toBe(summary);
  });

  it.each([
    [
      ['s_load_dword s8, s[0:1], 0', DRAIN, 'v_add_u32 v3, s8, v1', 'ds_read_b32 v3, v3'],
      [/the address of the ds_read_b32 depends on s8/, /its address depends on s8/],
    ],
    [
      ['s_cmp_eq_u32 s4, 12345', 's_cbranch_scc0 .La', 'ds_read_b32 v3, v2', '.La:'],
      [/the bytes overlap/, /the bytes overlap/],
    ],
  ])('with its reason (%#)', async (lines, reasons) => {
    const options = { passes: 'check-lds', size: 128, wants: { remarks: true } };
    const { passes } = await run(kernel('ds_write_b32 v1, v0', ...lines), options);
    expect(passes[0].remarks.map(({ message }) => message)).toEqual(
      reasons.map((each) => expect.stringMatching(each)),
    );
  });
});

it('takes an lds_direct operand for a read at m0', async () => {
  const text = kernel('ds_write_b32 v1, v0', 's_mov_b32 m0, 8', 'v_mov_b32 v3, src_lds_direct');
  expect(await findings(text, { size: 128, cpu: 'gfx900' })).toEqual(['5 error lds-race']);
});

describe('a split barrier', () => {
  const [SIGNAL, WAIT] = ['s_barrier_signal -1', 's_barrier_wait -1'];
  const WRITE = ['ds_store_b32 v1, v0', 's_wait_dscnt 0'];
  const READ = ['ds_load_b32 v3, v2', 's_wait_dscnt 0'];
  const loop = (...body) => [
    ...[SIGNAL, '.La:', ...body, 's_sub_co_u32 s4, s4, 1', 's_cbranch_scc0 .La', WAIT],
  ];
  it.each([
    [
      'with other bytes inside',
      [...WRITE, SIGNAL, 'ds_store_b32 v1, v0 offset:512', WAIT, ...READ],
      [],
    ],
    ['with the write inside', [SIGNAL, ...WRITE, WAIT, ...READ], ['7 error lds-race']],
    ['with the read inside', [...WRITE, SIGNAL, ...READ, WAIT], ['6 error lds-race']],
    ['with no wait', [...WRITE, SIGNAL, ...READ], ['6 error lds-race']],
    ['twice', [SIGNAL, ...WRITE, WAIT, SIGNAL, WAIT, ...READ], []],
    ['inside two', [SIGNAL, ...WRITE, WAIT, SIGNAL, ...READ, WAIT], ['8 error lds-race']],
    ['around a back edge', loop(WAIT, ...WRITE, SIGNAL, WAIT, ...READ, SIGNAL), []],
    [
      'signalled ahead of the read',
      loop(WAIT, ...WRITE, SIGNAL, WAIT, SIGNAL, ...READ),
      ['6 error lds-race'],
    ],
    [
      'after one that a write outlasts',
      ['ds_store_b32 v1, v0', SIGNAL, WAIT, 's_wait_dscnt 0', SIGNAL, ...READ, WAIT],
      ['4 error barrier-lds'],
    ],
  ])('%s', async (_, lines, expected) => {
    expect(await findings(kernel(...lines), { size: 128, cpu: 'gfx1201' })).toEqual(expected);
    expect((await analyse(kernel(...lines), 128, 'gfx1201')).undecided).toEqual([]);
  });

  it('orders nothing if a path skips one half', async () => {
    const skip = ['s_cmp_eq_u32 s4, 0', 's_cbranch_scc1 .La', WAIT, '.La:'];
    const text = kernel(...WRITE, SIGNAL, ...skip, ...READ);
    expect((await analyse(text, 128, 'gfx1201')).undecided).toEqual([3, 10]);
  });
});

describe('a hand-over through a flag in LDS', () => {
  const handOver = (...waiting) =>
    kernel(
      ...['v_readfirstlane_b32 s8, v0', 's_cmp_eq_u32 s8, 0', 's_cbranch_scc1 .Lgive', '.La:'],
      ...[...waiting, 's_cbranch_vccnz .La', 'ds_read_b32 v5, v2', 's_endpgm', '.Lgive:'],
      ...['ds_write_b32 v1, v0', 'v_mov_b32 v3, 1024', 'ds_write_b32 v3, v3'],
    );
  const test = [DRAIN, 'v_cmp_eq_u32 vcc, 0, v3'];
  it.each([
    ['that is read', ['v_mov_b32 v3, 1024', 'ds_read_b32 v3, v3', ...test]],
    ['that is exchanged', ['v_mov_b32 v3, 1024', 'ds_and_rtn_b32 v3, v3, v3', ...test]],
  ])('%s is undecided', async (_, waiting) => {
    const { races, undecided } = await analyse(handOver(...waiting), 128);
    expect(races).toEqual([]);
    expect(undecided).toContain(12);
  });

  it('is not seen in a loop that searches', async () => {
    const search = ['v_add_u32 v1, 4, v1', 'ds_read_b32 v3, v1 offset:2048', ...test];
    expect((await analyse(handOver(...search), 128)).races.flat()).toContain(12);
  });
});

it.each([
  ['an argument', 's4', []],
  ['a constant', '100', ['5 warning lds-range']],
])('judges the range of a loop that %s bounds', async (_, bound, expected) => {
  const text = kernel(
    ...['s_mov_b32 s9, 0', '.La:', 'ds_read_b32 v3, v1', DRAIN, 'v_add_u32 v1, 256, v1'],
    ...['s_add_u32 s9, s9, 1', `s_cmp_lt_u32 s9, ${bound}`, 's_cbranch_scc1 .La'],
  );
  expect(await findings(text + descriptor(16384), { size: 64 })).toEqual(expected);
});

describe('one cause makes one finding', () => {
  const lines = (locations) => locations.map(({ line }) => line);

  it('in the copies of unrolled code', async () => {
    const copy = ['ds_read_b32 v3, v2', DRAIN, 'ds_write_b32 v1, v3', DRAIN, 's_barrier'];
    const { diagnostics } = await run(kernel(...copy, ...copy, ...copy), { size: 128 });
    expect(diagnostics.map(({ location }) => location.line)).toEqual([5]);
    expect(lines(diagnostics[0].repeats)).toEqual([10, 15]);
    expect(lines(diagnostics[0].folded.map(({ location }) => location))).toEqual([5, 10, 15]);
  });

  it('and names the accesses that one barrier would also order', async () => {
    const reads = ['ds_read_b32 v3, v2', 'ds_read_u8 v4, v2'];
    const { diagnostics } = await run(kernel('ds_write_b32 v1, v0', ...reads), { size: 128 });
    expect(diagnostics.map(({ notes }) => lines(notes.map(({ location }) => location)))).toEqual([
      [3, 5],
    ]);
  });

  it('where a prefetch outlasts its loop by any exit', async () => {
    const trip = (offset) => [
      ...['s_waitcnt vmcnt(0)', `s_add_u32 m0, s8, ${offset}`, 's_nop 0', DMA, 's_barrier'],
      ...['s_sub_u32 s4, s4, 128', 's_cmp_le_i32 s4, 0', 's_cbranch_scc1 .Lend'],
    ];
    const text = kernel(
      ...['v_readfirstlane_b32 s8, v1', '.La:', ...trip(0), ...trip(512), 's_branch .La', '.Lend:'],
      ...['ds_write_b32 v2, v0', 'ds_write_b32 v2, v0 offset:512'],
    );
    const { diagnostics } = await run(text, { size: 128 });
    expect(diagnostics.map(({ location, rule }) => [location.line, rule])).toEqual([
      [9, 'barrier-lds'],
    ]);
    expect(lines(diagnostics[0].repeats)).toEqual([17]);
  });
});

describe('a size that is only assumed proves nothing about', () => {
  const store = 'ds_write_b32 v1, v0';
  it.each([
    ['the count of a mask', ['s_mov_b64 s[4:5], exec', 's_bcnt1_i32_b64 s4, s[4:5]']],
    ['a full mask', ['s_cmp_eq_u64 exec, -1', 's_cselect_b32 s4, 64, 0']],
    ['a row', ['v_bfe_u32 v3, v0, 10, 10', 'v_readfirstlane_b32 s4, v3']],
    ['a masked row', ['v_and_b32 v3, 0xffc00, v0', 'v_readfirstlane_b32 s4, v3']],
  ])('%s', async (_, lines) => {
    const text = kernel(...lines, 'v_lshl_add_u32 v1, s4, 2, v1', store, DRAIN, 's_barrier');
    expect((await analyse(text)).undecided).toHaveLength(1);
    expect((await analyse(text, 128)).undecided).toEqual([]);
  });
});

it.each([
  ['inside', [], []],
  ['after', ['s_or_b64 exec, exec, s[20:21]'], ['lds-race']],
])('shows no race by lanes that a guess lets run: a store %s its mask', async (_, join, rules) => {
  const text = kernel(
    ...['v_ffbh_u32 v6, v1', 'v_cmp_gt_u32 vcc, v6, v0', 's_and_saveexec_b64 s[20:21], vcc'],
    ...['v_cmp_gt_u32 vcc, 32, v0', 's_and_saveexec_b64 s[22:23], vcc'],
    ...['s_or_b64 exec, exec, s[22:23]', ...join, 'ds_write_b32 v1, v0', 'ds_write_b32 v2, v0'],
  );
  const { diagnostics } = await run(text, { passes: 'check-lds', size: 128 });
  expect(diagnostics.map(({ rule }) => rule)).toEqual(rules);
});
