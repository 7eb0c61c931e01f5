// llc loses some facts between printing MIR and reading it back, and some of them decide how a
// kernel is launched. So the assembly from a paused run is held against that of an unbroken one:
// known losses are put back, and any other difference stops the run.
import { GpucError, wholeFile } from '@gpuc/ir';
import { descriptorFields, type Field } from './descriptor-fields.js';

export interface Reference {
  /** From a run of llc that was never paused. */
  readonly assembly: string;
  /** Whether it allocated registers for the very same code, so that frames and spills agree. */
  readonly sameAllocation: boolean;
  /** Whether the user's own MIR, where it differs from the reference's source, is right. */
  readonly mirDecides: boolean;
}

/** llc counts these from the final instructions. */
const FOLLOWS_CODE =
  /next_free_[sv]gpr|accum_offset|reserve_(vcc|flat_scratch)|inst_pref_size|named_barrier|^\.[sva]gpr_count|(wavefront_s|workitem_v)gpr_count|PGM_RSRC3/;
const FOLLOWS_ALLOCATION =
  /spill_count|private_seg_size|private_segment_(fixed_size|byte_size|wave)|enable_private_segment$|scratch_(en|memory_size)|stack_(frame_)?size/;
const STATED_IN_MIR = /group_segment|denorm_mode|ieee_mode|dx10_clamp/;
/** The low bits of this register are register counts. */
const RSRC1_COUNT_BITS = 10;
const DYNAMIC_LDS_ARGUMENT = /\n +- \.offset:.*\n.*\n +\.value_kind: +hidden_dynamic_lds_size/;

/** Throws a `GpucError` against `file` rather than return a descriptor that may be wrong. */
export function restoreDescriptors(assembly: string, reference: Reference, file: string): string {
  const keyOf = ({ owner, name }: Field): string => `${owner}\n${name}`;
  const wanted = new Map(descriptorFields(reference.assembly).map((f) => [keyOf(f), f]));
  const fields = descriptorFields(assembly).sort((a, b) => a.offset - b.offset);
  const present = new Set(fields.map(keyOf));
  for (const [key, field] of wanted) {
    if (!present.has(key) && !mayDiffer(field, reference))
      throw lost(file, field, 'nothing', field.value);
  }
  let restored = '';
  let copied = 0;
  for (const field of fields) {
    const value = wanted.get(keyOf(field))?.value;
    if (mayDiffer(field, reference) || (value !== undefined && agrees(field, value))) continue;
    if (value === undefined || !isKnownLoss(field, value)) {
      throw lost(file, field, field.value, value ?? 'nothing');
    }
    restored += assembly.slice(copied, field.offset) + value;
    copied = field.offset + field.value.length;
  }
  return restored + assembly.slice(copied);
}

function mayDiffer({ name }: Field, { sameAllocation, mirDecides }: Reference): boolean {
  return (
    FOLLOWS_CODE.test(name) ||
    (!sameAllocation && FOLLOWS_ALLOCATION.test(name)) ||
    (mirDecides && STATED_IN_MIR.test(name))
  );
}

function agrees({ name, value }: Field, wanted: string): boolean {
  if (value === wanted) return true;
  if (!name.includes('PGM_RSRC1') || Number.isNaN(Number(value) + Number(wanted))) return false;
  return (Number(value) ^ Number(wanted)) >>> RSRC1_COUNT_BITS === 0;
}

/** These change what the loader is told, and nothing in the code. */
function isKnownLoss({ name, value }: Field, wanted: string): boolean {
  switch (name) {
    // Some chips need padding after the user SGPRs, which MIR shows only as a gap.
    case '.amdhsa_user_sgpr_count':
    case 'COMPUTE_PGM_RSRC2:USER_SGPR':
      return Number(value) < Number(wanted);
    // MIR has no place for these.
    case '.sgpr_spill_count':
    case '.vgpr_spill_count':
      return Number(value) < Number(wanted);
    case '.args':
      return value === wanted.replace(DYNAMIC_LDS_ARGUMENT, '');
    default:
      return false;
  }
}

function lost(file: string, { owner, name }: Field, found: string, wanted: string): GpucError {
  const subject = owner === '' ? name : `${name} of '${owner}'`;
  const message = `llc gets ${subject} wrong when it resumes from MIR, so no code is written`;
  return new GpucError('descriptor', message, wholeFile(file), [
    { message: `from MIR it gives ${found}` },
    { message: `from LLVM IR it gives ${wanted}` },
  ]);
}
