import { isMirInstruction, type Instruction, type LaneBehaviour } from '@gpuc/ir';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';

const SCALAR_RESULT = /^v_(readlane|readfirstlane|s)_|^si_restore_s32_from_vgpr$/;
const SCALAR_PSEUDO = /^si_(pc_add_rel_offset|init_m0|spill_s\d+_(save|restore))|^get_|^adjcall/;
export const READS_MASK =
  /^v_(dual_)?(cndmask|addc|subb|subbrev|\w+_co_ci|div_fmas)_|^v_dual_.*cndmask/;

const DIVERGENT: readonly (readonly [RegExp, string])[] = [
  [/^v_mbcnt_|^v_permlane_idx_gen|_addtid/, "it depends on the lane's number"],
  [/^v_writelane_|^si_spill_s32_to_vgpr/, 'it writes one lane alone'],
  [/^v_interp_|^l?ds_param_load/, 'it interpolates for each pixel'],
  [/^v_set_inactive/, 'it writes the lanes that are off'],
  [/^image_(get_lod|(sample|gather4)(?!\w*_(l|lz|d|cd)(_|$)))/, 'it uses neighbouring lanes'],
];

export const PRIVATE_LOAD = 'it may load from memory that is private to each lane';

function divergenceOf(info: OpcodeInfo): string | undefined {
  const listed = DIVERGENT.find(([pattern]) => pattern.test(info.name))?.[1];
  if (listed !== undefined) return listed;
  if (info.operation === 'atomic') return 'an atomic gives each lane its own result';
  if (info.operation === 'inline-asm') return 'it comes from inline assembly';
  if (info.crossLane) return 'it moves data between lanes';
  if (info.loads && info.spaces.includes('private')) return PRIVATE_LOAD;
  const copies = info.name === 'copy' || info.name.startsWith('av_mov_');
  return info.unit === 'pseudo' && !copies ? 'it stands for code not yet written' : undefined;
}

function kindOf({ name, unit }: OpcodeInfo): LaneBehaviour['kind'] {
  if (name === 'implicit_def') return 'undefine';
  const scalar = unit === 'salu' || unit === 'smem' || unit === 'control' || unit === 'meta';
  return scalar || SCALAR_RESULT.test(name) || SCALAR_PSEUDO.test(name) ? 'scalar' : 'lanewise';
}

export function laneBehaviour(info: OpcodeInfo, mayBeBitwise: boolean): LaneBehaviour {
  const kind = kindOf(info);
  return {
    kind,
    divergence: kind === 'lanewise' ? divergenceOf(info) : undefined,
    // In assembly, the opcode of a dual instruction names only its first half.
    readsMask: READS_MASK.test(info.name) || info.name.startsWith('v_dual_'),
    clearsIdleLanes: /^v_cmps?x?_/.test(info.name),
    mayBeBitwise,
  };
}

/** The buffer spaces are left out, since a descriptor may add the lane's number to an address. */
const SHARED_SPACES: readonly number[] = [1, 3, 4, 6];

/** Whether MIR's memory operands show that a load stays clear of private memory. */
export function loadsSharedMemory(instruction: Instruction): boolean {
  if (!isMirInstruction(instruction)) return false;
  const accesses = instruction.memoryOperands;
  return (
    accesses.length > 0 &&
    accesses.every(({ addressSpace }) => SHARED_SPACES.includes(addressSpace))
  );
}
