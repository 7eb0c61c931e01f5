import { definePass, hazardsCapability } from '@gpuc/ir';
import { createRandom } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { Sweep } from '../src/sweep.js';
import { lines, plugins, run } from './support.js';

const EXPERT = 's_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2';

async function withFunctions(code, options, use) {
  const probe = definePass({
    name: 'probe',
    summary: 'Hands over each function',
    levels: ['machine'],
    capabilities: [hazardsCapability],
    run: (func, context) => use(func, context.capability(hazardsCapability)),
  });
  await run('probe', code, {
    ...options,
    plugins: [...plugins, { apiVersion: 1, passes: [probe] }],
  });
}

const COMMON = [
  'v_mov_b32 v0, v1',
  'v_mov_b32 v1, s0',
  'v_mov_b32 v20, 0',
  'v_exp_f32 v1, v0',
  'v_readfirstlane_b32 s0, v0',
  'v_mov_b32_dpp v0, v1 row_shr:1',
  'v_mov_b32 v0, v1 row_shr:1',
  'v_mov_b32 v1, src_vccz',
  'v_cmp_eq_u32 vcc, -1, v1',
  'v_cmp_eq_u32 exec, -1, v1',
  'v_cmp_eq_u32 s[0:1], -1, v1',
  's_mov_b32 s0, 0',
  's_mov_b32 m0, 0',
  's_nop 1',
  's_setreg_b32 hwreg(1), s0',
  's_load_dword s0, s[0:1], 0',
  'global_store_dwordx4 v4, v[0:3], s[0:1]',
  'global_load_dword v0, v1, s[0:1]',
  's_swappc_b64 s[30:31], s[4:5]',
  's_getpc_b64 s[8:9]\ns_add_u32 s8, s8, f@rel32@lo+4\ns_addc_u32 s9, s9, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[8:9]',
];
const CDNA = [
  'v_cmpx_eq_u32 vcc, v0, v1',
  'v_accvgpr_read_b32 v0, a0',
  'v_accvgpr_write_b32 a0, v0',
];
const MENUS = {
  gfx908: [...CDNA, 'v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[0:15]'],
  gfx90a: [
    ...CDNA,
    'v_mfma_f64_16x16x4f64 v[0:7], v[0:1], v[2:3], 0',
    'v_dot2c_f32_f16 v0, v1, v2',
  ],
  gfx950: [...CDNA, 'v_mfma_f32_32x32x8_f16 v[0:15], v[0:1], v[2:3], v[16:31]'],
  gfx1010: ['v_cmpx_eq_u32 v0, v1', 'ds_write_b32 v0, v1'],
  gfx1100: ['v_wmma_f32_16x16x16_f16 v[0:7], v[0:7], v[8:15], v[0:7]', 'v_nop'],
  gfx1250: ['v_wmma_f32_16x16x32_bf16 v[0:7], v[0:7], v[8:15], v[16:23]', 'v_nop'],
};

it.each(Object.keys(MENUS))('the first look on %s passes over no breach', async (cpu) => {
  let [found, spared] = [0, 0];
  for (let seed = 0; seed < (process.env.GPUC_FULL === '1' ? 500 : 15); seed++) {
    const random = createRandom(seed);
    const func = (name, end) => [
      `.type ${name},@function`,
      `${name}:`,
      ...[0, 1, 2, 3].flatMap((block) => [
        `.L${name}${block}:`,
        ...Array.from({ length: random.integer(0, 8) }, () =>
          random.pick([...COMMON, ...MENUS[cpu]]),
        ),
        ...(random.chance(0.6) ? [`s_cbranch_scc0 .L${name}${random.integer(0, 3)}`] : []),
      ]),
      end,
    ];
    const code = lines(func('k', 's_endpgm'), func('f', 's_setpc_b64 s[30:31]'));
    await withFunctions(code, { cpu }, (func, hazards) => {
      const all = func.blocks.flatMap(({ instructions }) => instructions);
      for (const isWanted of [() => true, ({ level }) => level === 'error']) {
        const sweep = new Sweep(func, hazards, isWanted);
        const suspects = sweep.suspects().map(({ id }) => id);
        expect(suspects).toEqual(all.filter((at) => sweep.breachesAt(at)).map(({ id }) => id));
        found += suspects.length;
        spared += all.length - hazards.candidatesIn(func, isWanted).length;
      }
    });
  }
  expect(Math.min(found, spared)).toBeGreaterThan(20);
});

// Such searches once took minutes on shipped attention kernels. The steps are counted, not timed.
it.each([
  ['an address that was written long ago', 'v_mov_b32 v1, 0', () => 'ds_store_b32 v1, v2'],
  [
    'waits with every kind of count',
    's_nop 0',
    (index) => [
      `ds_load_b128 v[${8 + 4 * (index % 50)}:${11 + 4 * (index % 50)}], v1`,
      `global_load_b32 v${210 + (index % 40)}, v2, s[0:1]`,
      `v_exp_f32 v3, v${8 + ((index + 100) % 200)}`,
      `s_wait_alu depctr_va_vdst(${1 + (index % 14)}) depctr_vm_vsrc(${1 + (index % 6)})`,
      `s_wait_dscnt ${20 + (index % 30)}`,
      `s_cbranch_scc0 .L${index}`,
      `v_mov_b32 v${210 + ((index + 20) % 40)}, 0`,
      `.L${index}:`,
    ],
  ],
])('searches in expert mode grow with the code, around %s', async (_, start, part) => {
  const stepsFor = async (count) => {
    const body = Array.from({ length: count }, (_, index) => part(index)).flat();
    const code = lines(EXPERT, start, '.Ltop:', body, 's_cbranch_scc1 .Ltop', 's_endpgm');
    let steps = 0;
    await withFunctions(code, { cpu: 'gfx1250' }, (func, hazards) => {
      const counting = Object.create(hazards);
      counting.stepOf = (at) => (steps++, hazards.stepOf(at));
      new Sweep(func, counting, () => true).suspects();
    });
    return steps;
  };
  const [few, many] = [await stepsFor(200), await stepsFor(800)];
  expect(many / few).toBeLessThan(5);
  expect(many / 800).toBeLessThan(2000);
});
