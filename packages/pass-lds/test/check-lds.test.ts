import { definePass } from '@gpuc/ir';
import { registerValues } from '@gpuc/ir/machine';
import { describe, expect, it } from 'vitest';
import { analyse, findings, judge, run } from './support.js';

const kernel = (...lines) => ['v_lshlrev_b32 v1, 2, v0', ...lines, 's_endpgm', ''].join('\n');

describe('a race', () => {
  const exchange = ['v_xor_b32 v2, 0x100, v1', 'ds_write_b32 v1, v0', 'ds_read_b32 v3, v2'];
  it.each([
    ['between two waves', exchange, 128, ['4 error lds-race']],
    ['not within one wave', exchange, 64, []],
    ['not with no sign of a second wave', exchange, undefined, []],
    ['assumed after a barrier', ['s_barrier', ...exchange], undefined, ['5 warning lds-race']],
    [
      'behind one unknown base',
      ['v_add_u32 v2, s4, v1', 'ds_write_b32 v2, v0', 'ds_read_b32 v3, v2 offset:4'],
      128,
      ['4 error lds-race'],
    ],
    ['of different values', ['v_mov_b32 v2, 0', 'ds_write_b32 v2, v0'], 128, ['3 error lds-race']],
    [
      'not of one argument',
      ['v_mov_b32 v2, 0', 'v_mov_b32 v3, s4', 'ds_write_b32 v2, v3'],
      128,
      [],
    ],
    [
      'not of one constant',
      ['v_mov_b32 v2, 0', 'v_mov_b32 v3, 4.0', 'ds_write_b32 v2, v3'],
      128,
      [],
    ],
    [
      'not under a mask that comes from a guess',
      [
        ...['v_cvt_f32_u32 v4, 64', 'v_cvt_u32_f32 v4, v4', 'v_cmpx_gt_u32 vcc, v4, v0'],
        ...['v_mov_b32 v2, 0', 'ds_write_b32 v2, v0'],
      ],
      128,
      [],
    ],
    [
      'not after a branch on a guess',
      [
        ...['v_ffbh_u32 v4, v0', 'v_readfirstlane_b32 s8, v4', 's_cmp_eq_u32 s8, 25'],
        ...['s_cbranch_scc1 .Lend', 'v_mov_b32 v2, 0', 'ds_write_b32 v2, v0', '.Lend:'],
      ],
      128,
      [],
    ],
    ...[
      ['a barrier', ['s_waitcnt lgkmcnt(0)', 's_barrier']],
      ['a change of address', ['v_mov_b32 v2, v1']],
    ].flatMap(([what, inside]) =>
      ['gt', 'le'].map((relation) => [
        `not past ${what} that a guess may skip (${relation})`,
        [
          ...['v_xor_b32 v2, 0x100, v1', 'ds_write_b32 v1, v0', 'v_ffbh_u32 v4, 1'],
          ...[`v_cmp_${relation}_u32 vcc, v4, v0`, 's_and_saveexec_b64 s[8:9], vcc'],
          ...['s_cbranch_execz .La', ...inside, '.La:', 's_or_b64 exec, exec, s[8:9]'],
          'ds_read_b32 v3, v2',
        ],
        128,
        [],
      ]),
    ),
    [
      'not after polling a flag',
      [
        ...[
          'v_xor_b32 v2, 0x100, v1',
          'ds_write_b32 v1, v0',
          'v_mov_b32 v4, 0x1000',
          'v_mov_b32 v5, 1',
        ],
        ...['ds_add_u32 v4, v5', '.La:', 'ds_read_b32 v5, v4', 's_waitcnt lgkmcnt(0)'],
        ...['v_cmp_gt_u32 vcc, 128, v5', 's_cbranch_vccnz .La', 'ds_read_b32 v3, v2'],
      ],
      128,
      [],
    ],
    ['not beyond all LDS', ['v_mov_b32 v2, 0x10000', 'ds_write_b32 v2, v0'], 128, []],
    [
      'once for stores that share a faulty index',
      ['v_and_b32 v2, 0xfc, v1', 'ds_write_b32 v2, v0', 'ds_write_b32 v2, v0 offset:256'],
      128,
      ['3 error lds-race'],
    ],
    ['not of atomics', ['v_mov_b32 v2, 0', 'ds_add_u32 v2, v0'], 128, []],
    [
      'not of lanes that are off',
      ['v_mov_b32 v2, 0', 'v_cmpx_eq_u32 vcc, 0, v0', 'ds_write_b32 v2, v0'],
      128,
      [],
    ],
  ])('%s', async (_, lines, size, expected) => {
    expect(await findings(kernel(...lines), { size })).toEqual(expected);
  });

  it('is only counted if an address comes from memory', async () => {
    const text = kernel(
      'global_load_dword v2, v1, s[0:1]',
      's_waitcnt vmcnt(0)',
      'ds_write_b32 v2, v0',
    );
    const { diagnostics, passes } = await run(text, { passes: 'check-lds', size: 128 });
    expect(diagnostics).toEqual([]);
    expect(passes[0].summary).toBe('1 of 1 LDS access undecided');
  });
});

it.each([
  [1, []],
  [2, ['14 error lds-dma']],
])('follows buffers that swap, with vmcnt(%i)', async (count, expected) => {
  const dma = ['s_mov_b32 m0, s8', 's_nop 0', 'buffer_load_dword v1, s[0:3], 0 offen lds'];
  const text = kernel(
    ...['s_mov_b32 s8, 0', ...dma, '.Lnext:', 's_xor_b32 s8, s8, 0x1000', ...dma],
    ...[
      `s_waitcnt vmcnt(${count})`,
      's_sub_u32 s4, s4, 1',
      's_cmp_lg_u32 s4, 0',
      'ds_read_b32 v2, v1',
    ],
    ...['v_xor_b32 v1, 0x1000, v1', 's_waitcnt lgkmcnt(0)', 's_cbranch_scc1 .Lnext'],
  );
  expect(await findings(text, { size: 64 })).toEqual(expected);
});

it.each([
  ['v_permlane16_swap_b32 v1, v2', [0, 1000, 128, 1128], [64, 1064, 192, 1192]],
  ['v_permlane32_swap_b32 v1, v2', [0, 64, 1000, 1064], [128, 192, 1128, 1192]],
])('follows %s', async (swap, ...expected) => {
  const text = kernel('v_add_u32 v2, 1000, v1', swap, 'ds_read_b32 v3, v1', 'ds_read_b32 v4, v2');
  const rows = ([{ values }]) => [0, 16, 32, 48].map((lane) => values[0].lanes[lane]);
  for (const size of [64, undefined]) {
    const { states } = await analyse(text, size, 'gfx950');
    expect([...states.values()].map(rows)).toEqual(expected);
  }
});

it('keeps waves in step that have met again after a branch of their own', async () => {
  const text = kernel(
    ...['.Lspin:', 's_load_dword s8, s[0:1], 0 glc', 's_waitcnt lgkmcnt(0)', 's_cmp_eq_u32 s8, 0'],
    ...['s_cbranch_scc1 .Lspin', 's_mov_b32 s9, s5', 's_cmp_eq_u32 s4, 0', 's_cbranch_scc1 .Lnext'],
    ...['s_mov_b32 s9, s6', '.Lnext:', 'ds_write_b32 v1, v0', 's_waitcnt lgkmcnt(0)', 's_barrier'],
    ...['v_xor_b32 v2, 0x100, v1', 'ds_read_b32 v3, v2', 's_waitcnt lgkmcnt(0)', 's_barrier'],
    ...['s_sub_u32 s9, s9, 1', 's_cmp_lg_u32 s9, 0', 's_cbranch_scc1 .Lnext'],
  );
  expect((await analyse(text, 128)).undecided).toEqual([]);
});

it('counts a read as undecided if bytes that it may still need are written after a barrier', async () => {
  const load = ['global_load_dword v2, v1, s[0:1]', 's_waitcnt vmcnt(0)'];
  const text = kernel(...load, 'ds_read_b32 v3, v2', 's_barrier', 'ds_write_b32 v1, v0');
  expect((await analyse(text, 128)).undecided).toEqual([4]);
});

it('decides nothing wrongly once its budget is spent', async () => {
  const step = (at) => [
    `s_cmp_eq_u32 s4, ${at}`,
    `s_cbranch_scc1 .L${at}`,
    's_barrier',
    `.L${at}:`,
  ];
  const steps = Array.from({ length: 300 }, (_, at) => step(at)).flat();
  const text = kernel(...steps, 'ds_write_b32 v1, v0', 'ds_read_b32 v3, v1 offset:256');
  const { states, races } = await analyse(text, 128);
  expect([...states.values()].map(([{ values }]) => values[0].kind)).toEqual(['known', 'known']);
  expect(races).toEqual([[1202, 1203]]);
});

it('takes a loop that polls lds_direct for a barrier of the kernel’s own', async () => {
  const poll = ['.La:', 'v_cmp_eq_u32 vcc, src_lds_direct, v0', 's_cbranch_vccz .La'];
  const text = (between) =>
    kernel(
      's_mov_b32 m0, 0x11000',
      'ds_write_b32 v1, v0',
      ...between,
      'ds_read_b32 v3, v1 offset:256',
    );
  expect(await findings(text([]), { size: 128, cpu: 'gfx900' })).toEqual(['4 error lds-race']);
  expect(await findings(text(poll), { size: 128, cpu: 'gfx900' })).toEqual([]);
});

it('leaves out doubts about a DMA that has an error, unless that is silenced', async () => {
  const text = (comment) =>
    kernel(
      ...['global_load_dword v4, v1, s[0:1]', 's_waitcnt vmcnt(0)', 's_mov_b32 m0, 0', 's_nop 0'],
      ...['buffer_load_dword v1, s[0:3], 0 offen lds', 's_cmp_eq_u32 s4, 3', 's_cbranch_scc1 .La'],
      ...['ds_read_b32 v2, v4', 's_endpgm', '.La:', `ds_read_b32 v3, v1 ${comment}`],
    );
  expect(await findings(text(''), { size: 64 })).toEqual(['12 error lds-dma']);
  expect(await findings(text('; gpuc-ignore: lds-dma'), { size: 64 })).toEqual([
    '9 warning lds-dma',
  ]);
});

it('shows a conflict on the second trip of a loop with a long step', async () => {
  const text = kernel(
    ...[
      's_mov_b32 m0, 0',
      's_mov_b32 s8, 0',
      '.Lnext:',
      'ds_read_b32 v2, v1',
      's_waitcnt lgkmcnt(0)',
    ],
    ...[
      'buffer_load_dword v1, s[0:3], 0 offen lds',
      's_addk_i32 s8, 0x4000',
      's_cmp_lt_i32 s8, s4',
    ],
    's_cbranch_scc1 .Lnext',
  );
  expect(await findings(text, { size: 64 })).toEqual(['5 error lds-dma']);
});

describe('bank conflicts', () => {
  const extraCycles = async (cpu, ...lines) => {
    const options = { passes: 'check-lds', cpu, size: 64, wants: { results: true } };
    const { passes } = await run(kernel(...lines), options);
    return JSON.stringify(passes[0].results)
      .match(/(?<="extraCycles":)\d+/g)
      ?.map(Number);
  };
  const strided = (read) => (stride) => [`v_mul_u32_u24 v2, ${stride}, v0`, `${read}, v2`];

  // AMD's counters for an MI300X: the extra cycles of 64 reads, by the bytes between lanes.
  it.each([
    [
      'ds_read_b32 v4',
      [4, 8, 16, 32, 64, 128, 256, 512],
      [0, 128, 384, 896, 1920, 3968, 3968, 3968],
    ],
    ['ds_read_b64 v[4:5]', [8, 16, 32, 64, 128, 256, 512], [0, 256, 768, 1792, 3840, 3840, 3840]],
    ['ds_read_b128 v[4:7]', [16, 32, 64, 128, 256, 512], [0, 512, 1536, 3584, 3584, 3584]],
  ])('match the counters for %s', async (read, strides, counted) => {
    const cycles = await extraCycles('gfx942', ...strides.flatMap(strided(read)));
    expect(cycles.map((each) => 64 * each)).toEqual(counted);
  });

  it('count only the lanes that run', async () => {
    const lines = ['v_cmpx_gt_u32 vcc, 20, v0', ...strided('ds_read_b32 v4')(128)];
    expect(await extraCycles('gfx90a', ...lines)).toEqual([19]);
  });

  it('are four ways in a tile of 128-byte rows, and none once it is swizzled', async () => {
    const read = [
      'v_lshlrev_b32 v5, 4, v3',
      'v_lshl_add_u32 v5, v2, 7, v5',
      'ds_read_b128 v[8:11], v5',
    ];
    const swizzle = ['v_and_b32 v4, 7, v2', 'v_xor_b32 v3, v3, v4'];
    const lines = ['v_and_b32 v2, 15, v0', 'v_lshrrev_b32 v3, 4, v0', ...read, ...swizzle, ...read];
    expect(await extraCycles('gfx942', ...lines)).toEqual([8 * 3, 0]);
  });

  it('have no count where the groups are disputed', async () => {
    expect(await extraCycles('gfx950', ...strided('ds_read_b32 v4')(128))).toBeUndefined();
  });
});

it('offers register values to plugins', async () => {
  let states;
  const probe = definePass({
    name: 'probe',
    summary: '',
    levels: ['machine'],
    analyses: [registerValues],
    run(func, context) {
      const { last } = func.blocks[0];
      const s5 = 5;
      states = context
        .analysis(registerValues)
        .before(new Map([[last, [s5]]]))
        .get(last);
    },
  });
  await run(kernel('v_readfirstlane_b32 s5, v1'), {
    passes: 'probe',
    size: 128,
    plugins: [{ apiVersion: 1, passes: [probe] }],
  });
  expect(states.map(({ values: [{ kind, lanes }] }) => [kind, lanes[9]])).toEqual([
    ['known', 0],
    ['known', 256],
  ]);
});

it('agrees with the interpreter on generated kernels', { timeout: 120_000 }, async () => {
  const verdicts = [];
  for (let seed = 0; seed < 60; seed++) verdicts.push(await judge(seed));
  expect(verdicts.flatMap(({ faults }) => faults)).toEqual([]);
  expect(verdicts.filter(({ witnesses }) => witnesses > 0).length).toBeGreaterThan(5);
});

const descriptor = (bytes) => `.rodata
    .amdhsa_kernel k
    .amdhsa_group_segment_fixed_size ${bytes}
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .end_amdhsa_kernel
`;

it('only warns of a race on bytes past the declared LDS, where writes are dropped', async () => {
  const declaring = (bytes) => `k:
    v_mov_b32 v2, 0x1000
    ds_write_b32 v2, v0
    s_endpgm
${descriptor(bytes)}`;
  expect(await findings(declaring(8192), { size: 128 })).toEqual(['3 error lds-race']);
  expect(await findings(declaring(1024), { size: 128 })).toEqual([
    '3 warning lds-race',
    '3 warning lds-range',
  ]);
});

it.each([
  ['one address beyond all LDS', 'v_mov_b32 v2, -1', []],
  ['addresses of their own', 'v_add_u32 v2, 0x10000, v1', ['6 warning lds-range']],
])('judges lanes that are sent to %s', async (_, away, expected) => {
  const text = `k:
    v_lshlrev_b32 v1, 2, v0
    ${away}
    v_cmp_gt_u32 vcc, 12, v0
    v_cndmask_b32 v2, v2, v1, vcc
    ds_write_b32 v2, v0
    s_endpgm
${descriptor(1024)}`;
  expect(await findings(text, { size: 128 })).toEqual(expected);
});
