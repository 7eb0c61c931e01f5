import type { BenchCase, ScaleCase } from '../case.js';

function kernel(lines: readonly string[]): string {
  const target = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"';
  const addresses = ['v_lshlrev_b32 v1, 2, v0', 'v_xor_b32 v2, 0x100, v1'];
  return [target, 'kernel:', ...addresses, ...lines, 's_endpgm', ''].join('\n');
}

function repeated(count: number, lines: (at: number) => readonly string[]): string[] {
  return Array.from({ length: count }, (_, at) => lines(at)).flat();
}

const SYNC = ['s_waitcnt lgkmcnt(0)', 's_barrier'];
const EXCHANGE = ['ds_write_b32 v1, v0', ...SYNC, 'ds_read_b32 v3, v2', ...SYNC];

function exchanges(count: number): string {
  return kernel(repeated(count, () => EXCHANGE));
}

function swappingLoops(count: number): string {
  return kernel(
    repeated(count, (at) => [
      's_mov_b32 s8, s4',
      `.L${at}:`,
      ...EXCHANGE,
      'v_xor_b32 v1, 0x1000, v1',
      'v_xor_b32 v2, 0x1000, v2',
      's_sub_u32 s8, s8, 1',
      's_cmp_lg_u32 s8, 0',
      `s_cbranch_scc1 .L${at}`,
    ]),
  );
}

/** From each barrier a wave may go on to any later one, so following all phases would be quadratic. */
function optionalBarriers(count: number): string {
  return kernel(
    repeated(count, (at) => [
      `s_cmp_eq_u32 s4, ${at}`,
      `s_cbranch_scc1 .L${at}`,
      'ds_read_b32 v3, v2',
      ...SYNC,
      `.L${at}:`,
    ]),
  );
}

/** No proof is possible, so every trial run is made. */
function scatteredWrites(count: number): string {
  const load = ['global_load_dword v4, v1, s[0:1]', 's_waitcnt vmcnt(0)'];
  const accesses = ['ds_write_b32 v4, v0', 'ds_write_b32 v1, v0', 'ds_read_b32 v3, v1'];
  return kernel([...load, ...repeated(count, () => accesses)]);
}

/** As in sparse kernels: nested loops that each lane leaves when its loaded data says so. */
function loopsOnData(count: number): string {
  const loop = (name: string, depth: number): string[] => {
    if (depth === 0) return ['ds_write_b32 v11, v0'];
    const [index, saved] = [`v${10 + depth}`, `s[${8 + 2 * depth}:${9 + 2 * depth}]`];
    return [
      `global_load_dword v4, v${11 + depth}, s[0:1]`,
      's_waitcnt vmcnt(0)',
      `v_add_u32 ${index}, v4, v1`,
      `s_mov_b64 ${saved}, exec`,
      `${name}:`,
      ...loop(`${name}_`, depth - 1),
      `v_add_u32 ${index}, 4, ${index}`,
      `v_cmp_lt_u32 vcc, ${index}, v2`,
      's_and_b64 exec, exec, vcc',
      `s_cbranch_execnz ${name}`,
      `s_or_b64 exec, exec, ${saved}`,
    ];
  };
  return kernel(repeated(count, (at) => [...loop(`.L${at}`, 5), ...SYNC]));
}

function scale(title: string, size: number, generate: (size: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title: `check-lds, ${title}`,
    size,
    prepare(workspace, count) {
      const input = workspace.write(`lds-${count}.s`, generate(count));
      return ['gpuc', 'check', '--checks=check-lds', '--work-group-size=256', input];
    },
  };
}

const cases: BenchCase[] = [
  scale('exchanges between waves', 1_000, exchanges),
  scale('loops that swap buffers', 300, swappingLoops),
  scale('barriers that an argument may skip', 500, optionalBarriers),
  scale('undecided writes with no barrier', 1_000, scatteredWrites),
  scale('nested loops on loaded data', 100, loopsOnData),
];

export default cases;
