// llc loses some facts between printing MIR and reading it back, and some of them decide how a
// kernel is launched. So the assembly from a paused run is held against that of an unbroken one:
// known losses are put back, and any other difference stops the run.
import { GpucError, wholeFile } from '@gpuc/ir';
import { descriptorFields, type Field } from './descriptor-fields.js';
import { fromYaml } from './mir-text.js';
import type { SpillCounts } from './spill-counts.js';

export interface Reference {
  /** From a run of llc that was never paused. */
  readonly assembly: string;
  /** Whether it allocated registers for the very same code, so that frames and spills agree. */
  readonly sameAllocation: boolean;
  /** Whether the user's own MIR, where it differs from the reference's source, is right. */
  readonly mirDecides: boolean;
  /** Whether a function's stack objects lie where the reference has them. */
  readonly hasSameFrame?: (name: string) => boolean;
  /** For each function, if the reference's own do not hold. */
  readonly spills?: ReadonlyMap<string, SpillCounts>;
}

/** llc counts these from the final instructions. */
const FOLLOWS_CODE =
  /next_free_[sv]gpr|accum_offset|reserve_(vcc|flat_scratch)|inst_pref_size|^\.[sva]gpr_count|(wavefront_s|workitem_v)gpr_count|PGM_RSRC3/;
const FOLLOWS_ALLOCATION =
  /spill_count|private_seg_size|private_segment_(fixed_size|byte_size|wave)|enable_private_segment$|scratch_(en|memory_size)|stack_(frame_)?size/;
const STATED_IN_MIR = /group_segment|denorm_mode|ieee_mode|dx10_clamp/;
/** The low bits of this register are register counts. */
const RSRC1_COUNT_BITS = 10;
/** This register has a bit for scratch, and then the count of user SGPRs, whose top bit lies apart. */
const RSRC2_SCRATCH = 1;
const RSRC2_USER_SGPRS = (0b11111 << 1) | (1 << 27);
const DYNAMIC_LDS_ARGUMENT = /\n +- \.offset:.*\n.*\n +\.value_kind: +hidden_dynamic_lds_size/;

/** Throws a `GpucError` against `file` rather than return a descriptor that may be wrong. */
export function restoreDescriptors(resumed: string, reference: Reference, file: string): string {
  const keyOf = ({ owner, name }: Field): string => `${owner}\n${name}`;
  const wanted = new Map(descriptorFields(reference.assembly).map((f) => [keyOf(f), f]));
  const assembly = withSavedVgprCount(resumed, reference.assembly);
  const fields = descriptorFields(assembly).sort((a, b) => a.offset - b.offset);
  const present = new Set(fields.map(keyOf));
  for (const [key, field] of wanted) {
    if (!present.has(key) && !mayDiffer(field, reference))
      throw lost(file, field, 'nothing', field.value);
  }
  let restored = '';
  let copied = 0;
  for (const field of fields) {
    const unbroken = wanted.get(keyOf(field))?.value;
    const value = rightValue(field, unbroken, reference);
    if (value === undefined) throw lost(file, field, field.value, unbroken ?? 'nothing');
    restored += assembly.slice(copied, field.offset) + value;
    copied = field.offset + field.value.length;
  }
  return restored + assembly.slice(copied);
}

/** The parser drops the scratch that is kept for dynamic VGPRs, and so PAL's key for it is missing. */
function withSavedVgprCount(assembly: string, unbroken: string): string {
  const key = '.dynamic_vgpr_saved_count:';
  if (!unbroken.includes(key) || assembly.includes(key)) return assembly;
  const [, line = '', next = ''] =
    /^( +\.dynamic_vgpr_saved_count:.*\n)(.*\n)/m.exec(unbroken) ?? [];
  const stage = assembly.indexOf(' .cs:\n');
  const at = stage < 0 ? -1 : assembly.indexOf(next, stage);
  return at < 0 ? assembly : assembly.slice(0, at) + line + assembly.slice(at);
}

/** Undefined if the field differs from the unbroken run's in a way that is not understood. */
function rightValue(
  field: Field,
  wanted: string | undefined,
  reference: Reference,
): string | undefined {
  const { owner, name, value } = field;
  if (name === '.sgpr_spill_count' || name === '.vgpr_spill_count') {
    const counted = reference.spills?.get(fromYaml(owner))?.[name];
    if (counted !== undefined) return String(counted);
  }
  if (name === 'private_seg_size' && reference.hasSameFrame?.(fromYaml(owner)) === true) {
    // What follows the number is for callees.
    if (parseInt(value) < parseInt(wanted ?? '')) return undefined;
  }
  if (value === wanted || mayDiffer(field, reference)) return value;
  if (wanted === undefined) return undefined;
  if (name.includes('PGM_RSRC1')) return differsInCountsAlone(value, wanted) ? value : undefined;
  if (/PGM_RSRC2\b(?!:)/.test(name)) return withUserSgprs(value, wanted, reference);
  return isKnownLoss(field, wanted) ? wanted : undefined;
}

function mayDiffer({ name }: Field, { sameAllocation, mirDecides }: Reference): boolean {
  return (
    FOLLOWS_CODE.test(name) ||
    (!sameAllocation && FOLLOWS_ALLOCATION.test(name)) ||
    (mirDecides && STATED_IN_MIR.test(name))
  );
}

function differsInCountsAlone(value: string, wanted: string): boolean {
  if (Number.isNaN(Number(value) + Number(wanted))) return false;
  return (Number(value) ^ Number(wanted)) >>> RSRC1_COUNT_BITS === 0;
}

/** Instruction selection settles the user SGPRs, so the unbroken run's count is the right one. */
function withUserSgprs(value: string, wanted: string, reference: Reference): string | undefined {
  const [ours, theirs] = [Number(value), Number(wanted)];
  const free = RSRC2_USER_SGPRS | (reference.sameAllocation ? 0 : RSRC2_SCRATCH);
  if (Number.isNaN(ours + theirs) || ((ours ^ theirs) & ~free) !== 0) return undefined;
  const bits = ((theirs & ~RSRC2_SCRATCH) | (ours & RSRC2_SCRATCH)) >>> 0;
  return wanted.startsWith('0x') ? `0x${bits.toString(16)}` : String(bits);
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
    case '.amdhsa_named_barrier_count':
    case 'num_named_barrier':
    case 'max_num_named_barrier':
      return true;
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
