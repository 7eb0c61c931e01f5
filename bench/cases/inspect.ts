import type { BenchCase, ScaleCase } from '../case.js';

function kernel(lines: readonly string[]): string {
  return ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', 'kernel:', ...lines, 's_endpgm', ''].join(
    '\n',
  );
}

/** Each ten instructions are a masked loop with a load, a wait and padding. */
function maskedLoops(instructions: number): string {
  const loops = Array.from({ length: instructions / 10 }, (_, at) => [
    's_mov_b64 s[0:1], 0',
    `.L${at}:`,
    `global_load_dword v${1 + (at % 64)}, v0, s[4:5]`,
    's_waitcnt vmcnt(0)',
    `v_cmp_lt_u32 vcc, v0, v${1 + (at % 64)}`,
    's_nop 1',
    's_or_b64 s[0:1], vcc, s[0:1]',
    's_andn2_b64 exec, exec, s[0:1]',
    `s_cbranch_execnz .L${at}`,
    's_or_b64 exec, exec, s[0:1]',
    `v_add_u32 v0, v0, v${1 + (at % 64)}`,
  ]);
  return kernel(loops.flat());
}

/** One block that stores under each of 32 masks in turn, which gives a lane more states than are kept. */
function manyMasks(instructions: number): string {
  const stores = Array.from({ length: instructions / 4 }, (_, at) => [
    `v_mov_b32 v1, ${at % 64}`,
    `s_mov_b64 exec, s[${10 + 2 * (at % 32)}:${11 + 2 * (at % 32)}]`,
    'global_store_dword v0, v1, s[4:5]',
    's_mov_b64 exec, -1',
  ]);
  return kernel(stores.flat());
}

function scale(title: string, generate: (size: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title,
    size: 5_000,
    prepare: (workspace, size) => [
      'gpuc',
      'inspect',
      workspace.write(`inspect-${size}.s`, generate(size)),
    ],
  };
}

const cases: BenchCase[] = [
  scale('inspect, instructions in masked loops', maskedLoops),
  scale('inspect, instructions under many masks', manyMasks),
];

export default cases;
