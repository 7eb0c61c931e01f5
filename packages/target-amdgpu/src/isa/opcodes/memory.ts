import type { MemorySpace } from '@gpuc/ir';
import type { OpcodeRule, OpcodeTraits, Unit } from './info.js';

const load: OpcodeTraits = { operation: 'load', loads: true, returns: true };
const store: OpcodeTraits = { operation: 'store', stores: true };
const atomic: OpcodeTraits = { operation: 'atomic', loads: true, stores: true };
const returningAtomic: OpcodeTraits = { ...atomic, returns: true };
const cache: OpcodeTraits = { operation: 'cache', sideEffects: true };
const prefetch: OpcodeTraits = { operation: 'prefetch' };
const query: OpcodeTraits = { operation: 'query', returns: true };
const dma: OpcodeTraits = { loads: true, stores: true, ldsDma: true };

const SCALAR: readonly OpcodeRule[] = [
  [/^s_(buffer_)?load_/, load],
  [/^s_(buffer_)?store_/, store],
  [/^s_scratch_load_/, { ...load, spaces: ['private'] }],
  [/^s_scratch_store_/, { ...store, spaces: ['private'] }],
  [/^s_(buffer_)?atomic_.*_rtn/, returningAtomic],
  [/^s_(buffer_)?atomic_/, atomic],
  [/^s_(dcache_(inv|wb|discard)|gl1_inv)/, cache],
  [/^s_(buffer_)?prefetch_|^s_atc_probe/, prefetch],
  [/^s_(memtime|memrealtime|get_waveid_in_workgroup)$/, { ...query, sideEffects: true }],
];

const DS_ATOMIC =
  '(add|sub|subrev|rsub|inc|dec|min|max|and|or|xor|mskor|cmpst|cmpstore|pk_add|cond_sub|wrap|condxchg32|wrxchg\\w*|storexchg)';
const gdsOnly: OpcodeTraits = { gds: true, spaces: ['region'], sideEffects: true };

const DS: readonly OpcodeRule[] = [
  [/^ds_gws_/, { ...gdsOnly, operation: 'gws' }],
  [/^ds_(ordered_count|(add|sub)_gs_reg_rtn)/, { ...returningAtomic, ...gdsOnly }],
  [/^ds_(swizzle|b?permute)_/, { ...query, crossLane: true }],
  [/^ds_nop/, { operation: 'none' }],
  [/^ds_(append|consume|bvh_stack_|atomic_barrier_arrive_rtn)/, returningAtomic],
  [/^ds_atomic_async_barrier_arrive/, { ...atomic, async: true, sideEffects: true }],
  [/^ds_write_src2/, atomic],
  [new RegExp(`^ds_${DS_ATOMIC}_(\\w+_)?rtn`), returningAtomic],
  [new RegExp(`^ds_${DS_ATOMIC}_`), atomic],
  [/^ds_(read|load)_(b\d+_)?tr/, { ...load, crossLane: true }],
  [/^ds_(read(2|2st64)?|load)_/, load],
  [/^ds_(write(2|2st64)?|store)_/, store],
];

/** Matched against the name after its first word. */
const VECTOR: readonly OpcodeRule[] = [
  [/^load_async_to_lds/, { ...dma, operation: 'load', async: true }],
  [/^store_async_from_lds/, { ...dma, operation: 'store', async: true }],
  [/^load_(\w+_)?lds(_|$)/, { ...dma, operation: 'load' }],
  [/^store_lds_/, { ...dma, operation: 'store' }],
  [/^load_tr/, { ...load, crossLane: true }],
  [/^load_/, load],
  [/^store_/, store],
  [/^atomic_.*_rtn/, returningAtomic],
  [/^atomic_/, atomic],
  [/^prefetch_/, prefetch],
  [/^(wbinvl1(_sc|_vol)?|wbl2|invl2|inv|gl[01]_inv|wb|wbinv)$/, cache],
];

const IMAGE: readonly OpcodeRule[] = [
  [/^image_(sample|gather4).*_nortn/, { ...load, returns: false, path: 'sampler' }],
  [/^image_(sample|gather4|msaa_load)/, { ...load, path: 'sampler' }],
  [/^image_get_lod/, { ...query, path: 'sampler' }],
  [/^image_get_resinfo/, query],
  [/^image_bvh/, { ...load, path: 'bvh' }],
  [/^image_load/, load],
  [/^image_store/, store],
  // LLVM's image atomics return unless their name says otherwise; they alone end in `_vN_vN`.
  [/^image_atomic_(?!.*nortn).*_v\d+_v\d+/, returningAtomic],
  [/^image_atomic_/, atomic],
];

const TENSOR: readonly OpcodeRule[] = [
  [/^tensor_load_to_lds/, { ...dma, operation: 'load' }],
  [/^tensor_store_from_lds/, { ...dma, operation: 'store' }],
  [/^tensor_(save|stop)$/, { operation: 'state', stores: true, sideEffects: true }],
];

const GLOBAL: readonly MemorySpace[] = ['global', 'constant'];
const BUFFER: readonly MemorySpace[] = [...GLOBAL, 'private'];

interface Family {
  readonly unit: Unit;
  readonly spaces: readonly MemorySpace[];
  readonly rules: readonly OpcodeRule[];
}

const FAMILIES: Readonly<Record<string, Family>> = {
  s: { unit: 'smem', spaces: GLOBAL, rules: SCALAR },
  ds: { unit: 'ds', spaces: ['local'], rules: DS },
  buffer: { unit: 'buffer', spaces: BUFFER, rules: VECTOR },
  tbuffer: { unit: 'buffer', spaces: BUFFER, rules: VECTOR },
  global: { unit: 'global', spaces: GLOBAL, rules: VECTOR },
  cluster: { unit: 'global', spaces: GLOBAL, rules: VECTOR },
  scratch: { unit: 'scratch', spaces: ['private'], rules: VECTOR },
  flat: { unit: 'flat', spaces: [...BUFFER, 'local'], rules: VECTOR },
  image: { unit: 'image', spaces: GLOBAL, rules: IMAGE },
  tensor: { unit: 'tensor', spaces: GLOBAL, rules: TENSOR },
};

/** Undefined unless the name is that of a known kind of memory instruction. */
export function memoryTraits(name: string): OpcodeTraits | undefined {
  if (/^l?ds_(param|direct)_load$/.test(name)) {
    return { ...load, unit: 'ldsdir', spaces: ['local'], crossLane: true };
  }
  const prefix = name.slice(0, name.indexOf('_'));
  if (!Object.hasOwn(FAMILIES, prefix)) return undefined;
  const { unit, spaces, rules } = FAMILIES[prefix];
  const subject = rules === VECTOR ? name.slice(prefix.length + 1) : name;
  const traits = rules.find(([pattern]) => pattern.test(subject))?.[1];
  if (traits === undefined) return undefined;
  const d16 = traits.operation === 'load' && name.includes('_d16');
  return { unit, spaces: traits.ldsDma ? [...spaces, 'local'] : spaces, d16, ...traits };
}
