import type { Random } from '../random.js';
import type { Chip } from './chip.js';

export interface Spelling {
  readonly asm: string;
  readonly mir: string;
}

/** Registers for one instruction: three vector ones and a scalar one, by number. */
type Operands = Readonly<Record<'a' | 'b' | 'c' | 's', number>>;

type Template = (operands: Operands) => Spelling;

const EXEC = 'implicit $exec';
const DESCRIPTOR = '$sgpr0_sgpr1_sgpr2_sgpr3';
const IMAGE = `${DESCRIPTOR}_sgpr4_sgpr5_sgpr6_sgpr7`;

/**
 * Gives random instructions that the chip has. Each program draws on its own few kinds and
 * registers, so that some have long queues of one kind and others mix many.
 */
export function instructionMenu(chip: Chip, random: Random): () => Spelling {
  const loads = vectorLoads(chip);
  const extras = [...stores(chip), ...dataShare(chip), ...scalar(chip), ...flat(chip)]
    .concat(graphics(chip), directToLds(chip))
    .filter(() => random.chance(0.4));
  const memory = [...loads, ...extras];
  const registers = random.pick([4, 12, 30]);
  const useRate = random.pick([0.15, 0.4]);
  return () => {
    const vector = (): number => random.integer(0, registers - 1);
    const operands = { a: vector(), b: vector(), c: vector(), s: random.integer(12, 17) };
    return random.pick(random.chance(useRate) ? ARITHMETIC : memory)(operands);
  };
}

const ARITHMETIC: readonly Template[] = [
  ({ a, b, c }) => ({
    asm: `v_xor_b32_e32 v${a}, v${b}, v${c}`,
    mir: `$vgpr${a} = V_XOR_B32_e32 $vgpr${b}, $vgpr${c}, ${EXEC}`,
  }),
  ({ a, s }) => ({
    asm: `v_mov_b32_e32 v${a}, s${s}`,
    mir: `$vgpr${a} = V_MOV_B32_e32 $sgpr${s}, ${EXEC}`,
  }),
  ({ b }) => ({
    asm: `v_mov_b32_e32 v42, v${b}`,
    mir: `$vgpr42 = V_MOV_B32_e32 $vgpr${b}, ${EXEC}`,
  }),
];

/** The assembly's name for a 32-bit access. */
function dword({ generation }: Chip): string {
  return generation >= 11 ? 'b32' : 'dword';
}

function vectorLoads(chip: Chip): Template[] {
  if (chip.generation < 9) {
    return [
      ({ a }) => ({
        asm: `buffer_load_dword v${a}, off, s[0:3], 0`,
        mir: `$vgpr${a} = BUFFER_LOAD_DWORD_OFFSET ${DESCRIPTOR}, 0, 0, 0, 0, ${EXEC}`,
      }),
    ];
  }
  const pair = chip.generation >= 11 ? 'b64' : 'dwordx2';
  return [
    ({ a }) => ({
      asm: `global_load_${dword(chip)} v${a}, v[40:41], off`,
      mir: `$vgpr${a} = GLOBAL_LOAD_DWORD $vgpr40_vgpr41, 0, 0, ${EXEC}`,
    }),
    ({ a, b }) => ({
      asm: `global_load_${pair} v[${a & ~1}:${a | 1}], v${b}, s[0:1]`,
      mir: `$vgpr${a & ~1}_vgpr${a | 1} = GLOBAL_LOAD_DWORDX2_SADDR $sgpr0_sgpr1, $vgpr${b}, 0, 0, ${EXEC}`,
    }),
  ];
}

function stores(chip: Chip): Template[] {
  if (chip.generation < 9) {
    return [
      ({ a }) => ({
        asm: `buffer_store_dword v${a}, off, s[0:3], 0`,
        mir: `BUFFER_STORE_DWORD_OFFSET $vgpr${a}, ${DESCRIPTOR}, 0, 0, 0, 0, ${EXEC}`,
      }),
    ];
  }
  const add = chip.generation >= 11 ? 'global_atomic_add_u32' : 'global_atomic_add';
  const returning = chip.generation >= 12 ? 'th:TH_ATOMIC_RETURN' : chip.cdna3 ? 'sc0' : 'glc';
  return [
    ({ a }) => ({
      asm: `global_store_${dword(chip)} v[40:41], v${a}, off`,
      mir: `GLOBAL_STORE_DWORD $vgpr40_vgpr41, $vgpr${a}, 0, 0, ${EXEC}`,
    }),
    ({ a }) => ({
      asm: `${add} v[40:41], v${a}, off`,
      mir: `GLOBAL_ATOMIC_ADD $vgpr40_vgpr41, $vgpr${a}, 0, 0, ${EXEC}`,
    }),
    ({ a, b }) => ({
      asm: `${add} v${a}, v[40:41], v${b}, off ${returning}`,
      mir: `$vgpr${a} = GLOBAL_ATOMIC_ADD_RTN $vgpr40_vgpr41, $vgpr${b}, 0, 1, ${EXEC}`,
    }),
  ];
}

function dataShare({ generation, graphics }: Chip): Template[] {
  const [read, write] = generation >= 11 ? ['ds_load', 'ds_store'] : ['ds_read', 'ds_write'];
  const [suffix, implicit] = generation >= 9 ? ['_gfx9', EXEC] : ['', `implicit $m0, ${EXEC}`];
  const load: Template = ({ a }) => ({
    asm: `${read}_b32 v${a}, v43`,
    mir: `$vgpr${a} = DS_READ_B32${suffix} $vgpr43, 0, 0, ${implicit} :: (load (s32), addrspace 3)`,
  });
  const store: Template = ({ a }) => ({
    asm: `${write}_b32 v43, v${a}`,
    mir: `DS_WRITE_B32${suffix} $vgpr43, $vgpr${a}, 0, 0, ${implicit}`,
  });
  const global: Template = ({ a, b }) => ({
    asm: `ds_add_rtn_u32 v${a}, v43, v${b} gds`,
    mir: `$vgpr${a} = DS_ADD_RTN_U32 $vgpr43, $vgpr${b}, 0, 1, implicit $m0, ${EXEC}`,
  });
  return graphics && generation < 12 ? [load, load, store, global] : [load, load, store];
}

function scalar(chip: Chip): Template[] {
  return [
    ({ s }) => ({
      asm: `s_load_${dword(chip)} s${s}, s[0:1], 0x0`,
      mir: `$sgpr${s} = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (invariant load (s32), addrspace 4)`,
    }),
  ];
}

function flat(chip: Chip): Template[] {
  const load: Template = ({ a }) => ({
    asm: `flat_load_${dword(chip)} v${a}, v[40:41]`,
    mir: `$vgpr${a} = FLAT_LOAD_DWORD $vgpr40_vgpr41, 0, 0, ${EXEC}, implicit $flat_scr`,
  });
  return chip.generation >= 7 ? [load] : [];
}

function graphics({ generation, graphics }: Chip): Template[] {
  if (!graphics) return [];
  const name = generation >= 12 ? 'export' : 'exp';
  const exportTo =
    (target: string, number: number): Template =>
    ({ a, b }) => ({
      asm: `${name} ${target} v${a}, v${b}, v${a}, v${b}`,
      mir: `EXP ${number}, $vgpr${a}, $vgpr${b}, $vgpr${a}, $vgpr${b}, 0, 0, 15, ${EXEC}`,
    });
  const [suffix, dimension, flags] =
    generation >= 10
      ? [`_gfx${generation}`, ' dim:SQ_RSRC_IMG_1D', '0, 0, 0, 0, 0, 0, 0, 0']
      : ['', '', '0, 0, 0, 0, 0, 0, 0'];
  const sample: Template = ({ a, b }) => ({
    asm: `image_sample_lz v${a}, v${b}, s[0:7], s[8:11] dmask:0x1${dimension}`,
    mir:
      `$vgpr${a} = IMAGE_SAMPLE_LZ_V1_V1${suffix} $vgpr${b}, ${IMAGE}, $sgpr8_sgpr9_sgpr10_sgpr11, ` +
      `1, ${flags}, ${EXEC} :: (load (s32), addrspace 8)`,
  });
  return [exportTo('mrt0', 0), exportTo('pos0', 12), sample];
}

function directToLds({ generation, cdna3 }: Chip): Template[] {
  const load: Template = () => ({
    asm: cdna3 ? 'global_load_lds_dword v[40:41], off' : 'global_load_dword v[40:41], off lds',
    mir:
      `GLOBAL_LOAD_LDS_DWORD $vgpr40_vgpr41, 0, 0, implicit $m0, ${EXEC} ` +
      ':: (load (s32), addrspace 1), (store (s32), addrspace 3)',
  });
  return generation === 9 || generation === 10 ? [load] : [];
}
