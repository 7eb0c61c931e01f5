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

const cases: BenchCase[] = [
  scale('macro uses', (index) => `step ${2 + (index % 8)}`),
  scale(
    'numeric branches',
    () => 's_cbranch_scc1 3\nglobal_load_dword v2, v[0:1], off\nv_add_f32 v3, v2, v2',
  ),
];

export default cases;
