import { afterEach, expect, it, vi } from 'vitest';
import { ValuePool } from '../../ir/src/machine/values/value.js';
import { analyse, findings } from './support.js';

const kernel = (...lines) => ['v_lshlrev_b32 v1, 2, v0', ...lines, 's_endpgm', ''].join('\n');
const repeated = (count, lines) => Array.from({ length: count }, (_, at) => lines(at)).flat();

afterEach(() => vi.restoreAllMocks());

/** Making unknowns is most of the value analysis's work on compiled code. */
async function measure(text, size) {
  const made = vi.spyOn(ValuePool.prototype, 'unknown').mockClear();
  const said = await analyse(text, size);
  return { ...said, unknowns: made.mock.calls.length };
}

/** Nested loops that each lane leaves when its loaded data says so. */
function loopsOnData(name, depth) {
  if (depth === 0) return ['ds_write_b32 v11, v0'];
  const [index, saved] = [`v${10 + depth}`, `s[${8 + 2 * depth}:${9 + 2 * depth}]`];
  return [
    `global_load_dword v4, v${11 + depth}, s[0:1]`,
    `v_add_u32 ${index}, v4, v1`,
    `s_mov_b64 ${saved}, exec`,
    `${name}:`,
    ...loopsOnData(`${name}_`, depth - 1),
    `v_add_u32 ${index}, 4, ${index}`,
    `v_cmp_lt_u32 vcc, ${index}, v1`,
    's_and_b64 exec, exec, vcc',
    `s_cbranch_execnz ${name}`,
    `s_or_b64 exec, exec, ${saved}`,
  ];
}

it('computes what depends on loaded data once for all waves', async () => {
  const steps = repeated(100, () => ['v_mul_lo_u32 v2, v2, v2']);
  const load = ['global_load_dword v2, v1, s[0:1]', 'v_xor_b32 v2, v2, v1'];
  const { unknowns } = await measure(kernel(...load, ...steps, 'ds_write_b32 v2, v0'), 1024);
  expect(unknowns).toBeGreaterThan(100);
  expect(unknowns).toBeLessThan(200);
});

it('gives up on deep loops on loaded data, and leaves their accesses undecided', async () => {
  const lines = repeated(10, (at) => [...loopsOnData(`.L${at}`, 8), 's_barrier']);
  const { unknowns, undecided, races } = await measure(kernel(...lines), 1024);
  expect(unknowns).toBeLessThan(12 * lines.length);
  expect([undecided.length, races.length]).toEqual([10, 0]);
});

it('computes nothing for the code after the last access', async () => {
  const epilogue = loopsOnData('.L', 4).filter((line) => !line.startsWith('ds_'));
  const { unknowns, undecided } = await measure(kernel('ds_write_b32 v1, v0', ...epilogue), 256);
  expect([unknowns, undecided]).toEqual([0, []]);
});

it('finds a race between the last waves that a maximum size allows', async () => {
  const text = [
    '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"',
    'k:',
    kernel('v_min_u32 v1, 0xefc, v1', 'ds_write_b32 v1, v0'),
    '.amdgpu_metadata',
    'amdhsa.kernels: [{ .name: k, .symbol: k.kd, .max_flat_workgroup_size: 1024 }]',
    '.end_amdgpu_metadata',
  ].join('\n');
  expect(await findings(text)).toEqual(['5 warning lds-race']);
});
