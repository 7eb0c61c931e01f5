/** What particular opcodes mean to the counters. */
import type { OpcodeInfo } from './opcodes/index.js';

const DRAINS_TRANSLATIONS = /^s_(barrier_(wait|signal)|sendmsg|[gs]etreg_|trap$|set_vgpr_msb$)/;

/** On gfx1250, whether the hardware waits for xcnt to reach zero ahead of it. */
export function drainsTranslations({ name, flow, known }: OpcodeInfo): boolean {
  return known && (flow !== 'next' || DRAINS_TRANSLATIONS.test(name));
}

export type ExportTarget = 'position' | 'parameter' | 'primitive' | 'blend' | 'pixel';

/** From a target's number in MIR, or its name in assembly. */
export function exportTargetOf(number: number, name: string): ExportTarget {
  if ((number >= 12 && number <= 16) || name.startsWith('pos')) return 'position';
  if ((number >= 32 && number <= 63) || name.startsWith('param')) return 'parameter';
  if (number === 20 || name === 'prim') return 'primitive';
  return number === 21 || number === 22 || name.startsWith('dual_src_blend') ? 'blend' : 'pixel';
}

/** The interpolations of gfx11 and later, which carry a wait on expcnt. */
export function hasWaitField({ name }: OpcodeInfo): boolean {
  return /^v_interp_p(10|2)_(rtz_)?(f32|f16_f32)/.test(name);
}

/** The samples that some chips may complete as plain loads. */
export function mayBePointSample({ name }: OpcodeInfo): boolean {
  return /^image_sample(_lz?)?(_v\d|$)/.test(name);
}

/** `uncounted` invalidations may overtake loads; whether `buffer_invl2` is counted is not known. */
export type CacheControl = 'uncounted-invalidate' | 'invalidate' | 'not-known' | 'write-back';

export function cacheControlOf({ name }: OpcodeInfo): CacheControl {
  if (/^buffer_(wbinvl1|gl[01]_inv)/.test(name)) return 'uncounted-invalidate';
  if (name.endsWith('_inv')) return 'invalidate';
  return name === 'buffer_invl2' ? 'not-known' : 'write-back';
}

/** Global wave sync, ordered counts and the geometry shader's registers. */
export function isOrderedGds({ unit, name }: OpcodeInfo): boolean {
  return unit === 'ds' && /^ds_(gws_|ordered_count|(add|sub)_gs_reg)/.test(name);
}

/** Whether it tells other waves that this one has reached a barrier. */
export function arrivesAtBarrier({ name }: OpcodeInfo): boolean {
  return /^s_barrier($|_signal)/.test(name);
}

export function asksIfFirstAtBarrier({ name }: OpcodeInfo): boolean {
  return name.includes('isfirst');
}

export function isTailCallPseudo({ name }: OpcodeInfo): boolean {
  return /^si_(tcreturn|cs_chain)/.test(name);
}

export function isEndOfProgram({ name }: OpcodeInfo): boolean {
  return name.startsWith('s_endpgm');
}

export function branchesOnVccz({ name }: OpcodeInfo): boolean {
  return name.startsWith('s_cbranch_vcc');
}

/** ALU instructions whose result depends on when they run, or on LDS. */
export function readsChangingState({ name }: OpcodeInfo): boolean {
  return /^(v_interp|s_getreg|s_get_shader_cycles)/.test(name);
}

/** From an instruction's text. Only comparisons and sums with a carry may write vcc without naming it. */
export function mayWriteVcc(text: string): boolean {
  return /vcc|v_cmp|_co_|v_addc|v_subb/i.test(text);
}

/** From an opcode of MIR, without classifying it. */
export function mayBeLdsDma(opcode: string): boolean {
  return /_LDS(_|$)/.test(opcode);
}

/** Whether it is sure to end a run of memory accesses. In single-group replay, that drains xcnt. */
export function endsReplayGroup({ unit, operation, known }: OpcodeInfo): boolean {
  return known && (unit === 'ds' || ((unit === 'valu' || unit === 'salu') && operation === 'alu'));
}
