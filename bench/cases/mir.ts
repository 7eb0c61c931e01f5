import type { BenchCase, ScaleCase } from '../case.js';

const mergeable = (index: number): string[] =>
  [0, 4].map(
    (offset) =>
      `%v${index}_${offset}:vgpr_32 = DS_READ_B32_gfx9 %0, ${offset}, 0, implicit $exec :: (load (s32), addrspace 3)`,
  );

/** A load, and a use of the one that came four earlier. */
const unwaited = (index: number): string[] => [
  `$vgpr${2 + (index % 8)} = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec`,
  `$vgpr10 = V_MOV_B32_e32 $vgpr${2 + ((index + 4) % 8)}, implicit $exec`,
];

const JOBS = {
  lsopt: { entry: '%0:vgpr_32 = COPY $vgpr0', work: mergeable },
  waitcnt: { entry: 'S_NOP 0', work: unwaited },
};

/** If `isNested`, each block heads a loop that holds all the later ones. */
function scale(pass: keyof typeof JOBS, isNested: boolean): ScaleCase {
  return {
    kind: 'scale',
    title: `\`${pass}\`: ${isNested ? 'nested loops' : 'blocks'} in MIR`,
    size: isNested ? 100 : 10_000,
    prepare(workspace, size) {
      const { entry, work } = JOBS[pass];
      const latches = Array.from({ length: isNested ? size : 0 }, (_, index) => [
        `S_CBRANCH_SCC1 %bb.${size - index}, implicit $scc`,
      ]);
      const heads = Array.from({ length: size }, (_, index) => work(index));
      const body = [[entry], ...heads, ...latches, ['S_ENDPGM 0']]
        .map((lines, index) => `  bb.${index}:\n    ${lines.join('\n    ')}\n`)
        .join('');
      const input = workspace.write('blocks.mir', `---\nname: f\nbody: |\n${body}...\n`);
      const output = workspace.scratch('blocks.out.mir');
      return ['gpuc', 'run', `--passes=${pass}`, '--mcpu=gfx942', input, '-o', output];
    },
  };
}

const cases: BenchCase[] = [
  scale('lsopt', false),
  scale('lsopt', true),
  scale('waitcnt', false),
  scale('waitcnt', true),
];

export default cases;
