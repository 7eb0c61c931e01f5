import type { BenchCase, ScaleCase } from '../case.js';

function kernel(lines: readonly string[]): string {
  const target = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"';
  return [target, 'kernel:', 'v_mov_b32 v1, 0', ...lines, 's_endpgm', ''].join('\n');
}

/** Each `if` has two blocks, and merges a lane mask that the next one reads. */
function chainOfIfs(blocks: number): string {
  const ifs = Array.from({ length: blocks / 2 }, (_, at) => [
    'v_cmp_lt_u32 vcc, v1, v0',
    's_and_saveexec_b64 s[0:1], vcc',
    `s_cbranch_execz .L${at}`,
    'v_add_u32 v1, 1, v1',
    's_andn2_b64 s[2:3], s[2:3], exec',
    `.L${at}:`,
    's_or_b64 exec, exec, s[0:1]',
  ]);
  return kernel(ifs.flat());
}

function chainOfLoops(blocks: number): string {
  const loops = Array.from({ length: blocks / 2 }, (_, at) => [
    's_mov_b64 s[0:1], 0',
    `.L${at}:`,
    'v_add_u32 v1, 1, v1',
    'v_cmp_lt_u32 vcc, v0, v1',
    's_or_b64 s[0:1], vcc, s[0:1]',
    's_andn2_b64 exec, exec, s[0:1]',
    `s_cbranch_execnz .L${at}`,
    's_or_b64 exec, exec, s[0:1]',
  ]);
  return kernel(loops.flat());
}

/** One block, with a masked store that lacks its branch in every five instructions. */
function unguardedStores(instructions: number): string {
  const stores = Array.from({ length: instructions / 5 }, () => [
    'v_cmp_lt_u32 vcc, v1, v0',
    's_and_saveexec_b64 s[0:1], vcc',
    'global_store_dword v0, v1, s[4:5]',
    's_or_b64 exec, exec, s[0:1]',
    'v_add_u32 v1, 1, v1',
  ]);
  return kernel(stores.flat());
}

function scale(title: string, passes: string, generate: (size: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title,
    size: 10_000,
    prepare(workspace, size) {
      const input = workspace.write(`masked-${size}.s`, generate(size));
      return ['gpuc', 'run', `--passes=${passes}`, input, '-o', workspace.scratch('masked-out.s')];
    },
  };
}

const cases: BenchCase[] = [
  scale('uniformity, assembly, blocks of masked ifs', 'uniformity', chainOfIfs),
  scale('uniformity, assembly, blocks of masked loops', 'uniformity', chainOfLoops),
  scale('skip-branches, blocks of masked ifs', 'skip-branches', chainOfIfs),
  scale('skip-branches<insert>, instructions in a block', 'skip-branches<insert>', unguardedStores),
  {
    ...scale(
      'skip-branches<insert>, new labels and branches',
      'skip-branches<insert>',
      (branches) => unguardedStores(5 * branches),
    ),
    size: 4_000,
  },
];

export default cases;
