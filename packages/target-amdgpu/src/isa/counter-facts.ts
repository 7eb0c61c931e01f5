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
