// How an instruction treats the lanes of a wave, and why its result may differ between them.
import type { LaneBehaviour } from '@gpuc/ir';
import type { OpcodeClass, OpcodeInfo } from './opcodes/index.js';

const SCALAR_PSEUDO =
  /^si_(pc_add_rel_offset|init_m0|spill_s\d+_(save|restore)|restore_s32_from_vgpr$)|^get_|^adjcall/;

const LANE_NUMBER = "it depends on the lane's number";
const ONE_LANE = 'it writes one lane alone';
const PER_PIXEL = 'it interpolates for each pixel';

const DIVERGENT_CLASSES: Readonly<Partial<Record<OpcodeClass, string>>> = {
  'lane-number': LANE_NUMBER,
  'write-lane': ONE_LANE,
  interpolation: PER_PIXEL,
  'set-inactive': 'it writes the lanes that are off',
};

const WITH_DERIVATIVES = /^image_(get_lod|(sample|gather4)(?!\w*_(l|lz|d|cd)(_|$)))/;

const DIVERGENT: readonly (readonly [RegExp, string])[] = [
  [/_addtid/, LANE_NUMBER],
  [/^si_spill_s32_to_vgpr/, ONE_LANE],
  [/^l?ds_param_load/, PER_PIXEL],
  [WITH_DERIVATIVES, 'it uses neighbouring lanes'],
];

export const PRIVATE_LOAD = 'it may load from memory that is private to each lane';

function divergenceOf(info: OpcodeInfo): string | undefined {
  const listed =
    DIVERGENT_CLASSES[info.class] ?? DIVERGENT.find(([pattern]) => pattern.test(info.name))?.[1];
  if (listed !== undefined) return listed;
  if (info.operation === 'atomic') return 'an atomic gives each lane its own result';
  if (info.operation === 'inline-asm') return 'it comes from inline assembly';
  if (info.crossLane) return 'it moves data between lanes';
  if (info.loads && info.spaces.includes('private')) return PRIVATE_LOAD;
  const copies = info.name === 'copy' || info.name.startsWith('av_mov_');
  return info.unit === 'pseudo' && !copies ? 'it stands for code not yet written' : undefined;
}

function kindOf(info: OpcodeInfo): LaneBehaviour['kind'] {
  const { name, unit } = info;
  if (name === 'implicit_def') return 'undefine';
  const scalar = unit === 'salu' || unit === 'smem' || unit === 'control' || unit === 'meta';
  const writesScalar = info.class === 'read-lane' || info.class === 'scalar-transcendental';
  return scalar || writesScalar || SCALAR_PSEUDO.test(name) ? 'scalar' : 'lanewise';
}

export function laneBehaviour(info: OpcodeInfo, mayBeBitwise: boolean): LaneBehaviour {
  const kind = kindOf(info);
  return {
    kind,
    divergence: kind === 'lanewise' ? divergenceOf(info) : undefined,
    // In assembly, the opcode of a dual instruction names only its first half.
    readsMask: info.readsMask || isDual(info),
    clearsIdleLanes: info.class === 'compare',
    mayBeBitwise,
  };
}

/** It takes derivatives from the other lanes of its quad. */
export function usesNeighbours({ name }: OpcodeInfo): boolean {
  return WITH_DERIVATIVES.test(name);
}

export function isDual({ name }: OpcodeInfo): boolean {
  return name.startsWith('v_dual_');
}

/** Where assembly writes the mask of an opcode that reads one; undefined if it is always vcc. */
export function maskPosition({ name }: OpcodeInfo): number | undefined {
  if (name.includes('div_fmas')) return undefined;
  return name.includes('cndmask') ? 3 : 4;
}

/** `s_trap`, and LLVM's opcodes that become it. */
export function mayTrap({ unit, name }: OpcodeInfo): boolean {
  return unit !== 'valu' && name.endsWith('trap');
}

/** Whether inline assembly may change exec, judging by its text. */
export function mentionsExec(text: string): boolean {
  return /exec|cmpx/i.test(text);
}
