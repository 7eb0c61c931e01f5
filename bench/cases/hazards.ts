import type { BenchCase, ScaleCase } from '../case.js';

const MFMA = 'v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]';
const EXPERT_MODE = 's_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2';

interface Shape {
  readonly chip: string;
  readonly size: number;
  readonly start?: string;
  readonly part: (index: number) => readonly string[];
}

/** The program has `size` parts. What it breaks are warnings, so that a check exits 0. */
function scale(pass: string, what: string, { chip, size, start = '', part }: Shape): ScaleCase {
  return {
    kind: 'scale',
    title: `\`${pass}\`: ${what}`,
    size,
    prepare(workspace, count) {
      const body = Array.from({ length: count }, (_, index) => part(index)).flat();
      const code = ['k:', start, ...body, 's_endpgm\n'];
      const input = [`--mcpu=${chip}`, workspace.write(`hazards-${count}.s`, code.join('\n'))];
      return pass === 'check-hazards'
        ? ['gpuc', 'check', `--checks=${pass}`, ...input]
        : ['gpuc', 'run', `--passes=${pass}`, ...input, '-o', workspace.scratch('hazards.out.s')];
    },
  };
}

const earlyReads: Shape = {
  chip: 'gfx942',
  size: 2_000,
  part: () => [MFMA, 's_nop 3', 'v_add_f32 v20, v8, v20', 's_nop 7'],
};

const cases: BenchCase[] = [
  {
    kind: 'speed',
    title: '`check`, with `check-hazards`',
    peerTitle: 'the other checks alone',
    limit: 1.3,
    prepare(workspace) {
      const check = ['gpuc', 'check', workspace.corpusPath('gfx942/basic.s')];
      return { ours: check, peer: [...check, '--checks=check-kernel,check-lds,check-waits'] };
    },
  },
  scale('check-hazards', 'MFMA results read too soon', earlyReads),
  scale('check-hazards', 'branches between MFMAs', {
    chip: 'gfx942',
    size: 2_000,
    part: (index) => [MFMA, `s_cbranch_scc0 .L${index}`, 'v_exp_f32 v21, v20', `.L${index}:`],
  }),
  scale('check-hazards', 'SGPRs that the vector unit never reads', {
    chip: 'gfx1201',
    size: 5_000,
    part: (index) => [`s_mov_b32 s${index % 90}, 0`, `s_mov_b32 s100, s${index % 90}`],
  }),
  scale('check-hazards', 'one address in expert mode', {
    chip: 'gfx1250',
    size: 5_000,
    start: `${EXPERT_MODE}\nv_mov_b32 v1, 0\n.rept 60\ns_nop 0\n.endr`,
    part: () => ['ds_store_b32 v1, v2', 'v_add_f32 v3, v4, v3'],
  }),
  scale('hazards<strict;trim>', 'padding to raise and to trim', { ...earlyReads, size: 1_000 }),
];

export default cases;
