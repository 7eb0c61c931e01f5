// The fields of a kernel's descriptor, under the names that assembly gives them.
import type { Chip } from './chips.js';

export const DESCRIPTOR_BYTES = 64;
/** A kernel of code object version 2 has its descriptor, `amd_kernel_code_t`, ahead of its code. */
export const KERNEL_HEADER_BYTES = 256;

/** A name, the byte offset of its word, its lowest bit and its width; then the chips that have it. */
type Field = readonly [string, number, number, number, ((chip: Chip) => boolean)?];

const [RSRC3, RSRC1, RSRC2, PROPERTIES] = [44, 48, 52, 56];

const from =
  (generation: number) =>
  (chip: Chip): boolean =>
    chip.generation >= generation;
const before12 = (chip: Chip): boolean => chip.generation < 12;
export const isGfx125 = (chip: Chip): boolean => chip.counters === 'gfx1250';
export const sharesVgprFile = (chip: Chip): boolean => chip.hasAgprs && chip.alignsVectorTuples;
const hasWaveSizeChoice = (chip: Chip): boolean => chip.waveSizes.length > 1;
/** The hardware sets up the address of scratch memory, so no SGPRs pass it. */
export const setsUpScratch = (chip: Chip): boolean =>
  chip.generation >= 11 || (chip.hasAgprs && chip.hasWideVectorAdd);
const passesScratch = (chip: Chip): boolean => !setsUpScratch(chip);
const preloads = (chip: Chip): boolean => sharesVgprFile(chip) || isGfx125(chip);

const FIELDS: readonly Field[] = [
  ['group_segment_fixed_size', 0, 0, 32],
  ['private_segment_fixed_size', 4, 0, 32],
  ['kernarg_size', 8, 0, 32],
  ['tg_split', RSRC3, 16, 1, sharesVgprFile],
  ['shared_vgpr_count', RSRC3, 0, 4, (chip) => hasWaveSizeChoice(chip) && before12(chip)],
  ['float_round_mode_32', RSRC1, 12, 2],
  ['float_round_mode_16_64', RSRC1, 14, 2],
  ['float_denorm_mode_32', RSRC1, 16, 2],
  ['float_denorm_mode_16_64', RSRC1, 18, 2],
  ['dx10_clamp', RSRC1, 21, 1, before12],
  ['round_robin_scheduling', RSRC1, 21, 1, from(12)],
  ['ieee_mode', RSRC1, 23, 1, before12],
  ['fp16_overflow', RSRC1, 26, 1, from(9)],
  ['workgroup_processor_mode', RSRC1, 29, 1, hasWaveSizeChoice],
  ['memory_ordered', RSRC1, 30, 1, from(10)],
  ['forward_progress', RSRC1, 31, 1, from(10)],
  ['enable_private_segment', RSRC2, 0, 1, setsUpScratch],
  ['system_sgpr_private_segment_wavefront_offset', RSRC2, 0, 1, passesScratch],
  ['user_sgpr_count', RSRC2, 1, 5, (chip) => !isGfx125(chip)],
  ['user_sgpr_count', RSRC2, 1, 6, isGfx125],
  ['system_sgpr_workgroup_id_x', RSRC2, 7, 1],
  ['system_sgpr_workgroup_id_y', RSRC2, 8, 1],
  ['system_sgpr_workgroup_id_z', RSRC2, 9, 1],
  ['system_sgpr_workgroup_info', RSRC2, 10, 1],
  ['system_vgpr_workitem_id', RSRC2, 11, 2],
  ['user_sgpr_private_segment_buffer', PROPERTIES, 0, 1, passesScratch],
  ['user_sgpr_dispatch_ptr', PROPERTIES, 1, 1],
  ['user_sgpr_queue_ptr', PROPERTIES, 2, 1],
  ['user_sgpr_kernarg_segment_ptr', PROPERTIES, 3, 1],
  ['user_sgpr_dispatch_id', PROPERTIES, 4, 1],
  ['user_sgpr_flat_scratch_init', PROPERTIES, 5, 1, passesScratch],
  ['user_sgpr_private_segment_size', PROPERTIES, 6, 1],
  ['wavefront_size32', PROPERTIES, 10, 1, from(10)],
  ['uses_dynamic_stack', PROPERTIES, 11, 1],
  ['user_sgpr_kernarg_preload_length', PROPERTIES, 16, 7, preloads],
  ['user_sgpr_kernarg_preload_offset', PROPERTIES, 23, 9, preloads],
];

const HEADER_FIELDS: readonly Field[] = [
  ['granulated_workitem_vgpr_count', RSRC1, 0, 6],
  ['granulated_wavefront_sgpr_count', RSRC1, 6, 4],
  ['float_mode', RSRC1, 12, 8],
  ['enable_dx10_clamp', RSRC1, 21, 1],
  ['enable_ieee_mode', RSRC1, 23, 1],
  ['enable_wgp_mode', RSRC1, 29, 1, from(10)],
  ['enable_mem_ordered', RSRC1, 30, 1, from(10)],
  ['enable_sgpr_private_segment_wave_byte_offset', RSRC2, 0, 1],
  ['user_sgpr_count', RSRC2, 1, 5],
  ['enable_sgpr_workgroup_id_x', RSRC2, 7, 1],
  ['enable_sgpr_workgroup_id_y', RSRC2, 8, 1],
  ['enable_sgpr_workgroup_id_z', RSRC2, 9, 1],
  ['enable_sgpr_workgroup_info', RSRC2, 10, 1],
  ['enable_vgpr_workitem_id', RSRC2, 11, 2],
  ['enable_sgpr_private_segment_buffer', PROPERTIES, 0, 1],
  ['enable_sgpr_dispatch_ptr', PROPERTIES, 1, 1],
  ['enable_sgpr_queue_ptr', PROPERTIES, 2, 1],
  ['enable_sgpr_kernarg_segment_ptr', PROPERTIES, 3, 1],
  ['enable_sgpr_dispatch_id', PROPERTIES, 4, 1],
  ['enable_sgpr_flat_scratch_init', PROPERTIES, 5, 1],
  ['enable_sgpr_private_segment_size', PROPERTIES, 6, 1],
  ['enable_wavefront_size32', PROPERTIES, 10, 1, from(10)],
  ['is_dynamic_callstack', PROPERTIES, 20, 1],
  ['workitem_private_segment_byte_size', 60, 0, 32],
  ['workgroup_group_segment_byte_size', 64, 0, 32],
  ['kernarg_segment_byte_size', 72, 0, 32],
  ['wavefront_sgpr_count', 84, 0, 16],
  ['workitem_vgpr_count', 84, 16, 16],
];

function bitsOf(bytes: Buffer, offset: number, low: number, width: number): number {
  return (bytes.readUInt32LE(offset) << (32 - low - width)) >>> (32 - width);
}

function fieldsOf(bytes: Buffer, fields: readonly Field[], chip: Chip): Map<string, number> {
  const values = new Map<string, number>();
  for (const [name, offset, low, width, isOn] of fields) {
    if (isOn?.(chip) !== false) values.set(name, bitsOf(bytes, offset, low, width));
  }
  return values;
}

/** The unit in which a descriptor counts vector registers. */
export function vgprsPerBlock(chip: Chip, isWave32: boolean): number {
  return isGfx125(chip) ? 16 : sharesVgprFile(chip) || isWave32 ? 8 : 4;
}

/** The unit in which SGPRs are allocated. Undefined from gfx10, where a wave has them all. */
export function sgprsPerBlock({ generation }: Chip): number | undefined {
  return generation >= 10 ? undefined : generation >= 8 ? 16 : 8;
}

/**
 * The fields of `.amdhsa_kernel`. Registers are allocated in blocks, so their counts come back
 * rounded up. That of SGPRs includes vcc and the other reserved ones, and ends with gfx9.
 */
export function decodeDescriptor(bytes: Buffer, chip: Chip): Map<string, number> {
  const fields = fieldsOf(bytes, FIELDS, chip);
  const block = vgprsPerBlock(chip, fields.get('wavefront_size32') === 1);
  fields.set('next_free_vgpr', (bitsOf(bytes, RSRC1, 0, 6) + 1) * block);
  if (sharesVgprFile(chip)) fields.set('accum_offset', (bitsOf(bytes, RSRC3, 0, 6) + 1) * 4);
  if (chip.generation < 10) {
    fields.set('next_free_sgpr', (bitsOf(bytes, RSRC1, 6, 4) + 1) * 8);
    for (const name of ['vcc', 'flat_scratch', 'xnack_mask']) fields.set(`reserve_${name}`, 0);
  }
  return fields;
}

/** The fields of `.amd_kernel_code_t`. */
export function decodeKernelHeader(bytes: Buffer, chip: Chip): Map<string, number> {
  return fieldsOf(bytes, HEADER_FIELDS, chip);
}
