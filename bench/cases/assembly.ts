import type { BenchCase, ScaleCase } from '../case.js';

const HEADER = `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.macro step r
  global_load_dword v[\\r], v[0:1], off offset:4*\\r
  v_add_f32 v[sum], v[sum], v[\\r]
.endm
sum = 20
`;

function scale(what: string, line: (index: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title: `\`waitcnt\`: ${what}`,
    size: 5_000,
    prepare(workspace, size) {
      const body = Array.from({ length: size }, (_, index) => line(index)).join('\n');
      const input = workspace.write(`source-${size}.s`, `${HEADER}${body}\ns_endpgm\n`);
      return ['gpuc', 'run', '--passes=waitcnt', input, '-o', workspace.scratch('source.out.s')];
    },
  };
}

/** 200 loads that may each be skipped, a long way, and then `N` uses of them on ways out. */
const LONG_PATHS = `.macro skip_over text:vararg
  s_cbranch_vccz 1f
  \\text
1:
.endm
r = 0
.rept 200
  skip_over global_load_dword v[10+r], v[2:3], off
  r = r + 1
.endr
.rept N
  skip_over v_nop
.endr
.rept N
  s_cbranch_vccz 1f
  v_add_f32 v4, v4, v[10+r%200]
  s_endpgm
1:
  r = r + 1
.endr
  s_endpgm
`;

const COUNTED_SECTIONS = `.macro kernel
.section .text.k\\@,"ax"
k\\@:
  v_mov_b32 v1, 0
  s_endpgm
.set used\\@, .amdgcn.next_free_vgpr
.endm
.rept N
  kernel
.endr
`;

/** `N` in the source stands for the size. */
function checked(what: string, size: number, source: (size: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title: `\`check\`: ${what}`,
    size,
    prepare(workspace, count) {
      const input = workspace.write('checked.s', HEADER + source(count));
      return ['gpuc', 'check', '--defsym', `N=${count}`, input];
    },
  };
}

const AWAITED_LOAD = 'global_load_dword v1, v[2:3], off\ns_waitcnt vmcnt(0)\nv_mov_b32 v4, v1\n';

const cases: BenchCase[] = [
  { ...checked('hazards at the end of long paths', 1_000, () => LONG_PATHS), statuses: [1] },
  checked('sections that each ask for `.amdgcn.next_free_vgpr`', 2_500, () => COUNTED_SECTIONS),
  checked('instructions', 60_000, (size) => `k:\n${AWAITED_LOAD.repeat(size / 3)}s_endpgm\n`),
  // At ten times, this is a file of 140 MB, which gets a process of its own.
  checked(
    'instructions in a very large file',
    600_000,
    (size) => `k:\n${AWAITED_LOAD.repeat(size / 3)}s_endpgm\n`,
  ),
  scale('macro uses', (index) => `step ${2 + (index % 8)}`),
  scale(
    'numeric branches',
    () => 's_cbranch_scc1 3\nglobal_load_dword v2, v[0:1], off\nv_add_f32 v3, v2, v2',
  ),
];

export default cases;
