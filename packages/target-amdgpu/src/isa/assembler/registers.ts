// Which registers a chip's assembler knows. The table's lists are the disassembler's, which is laxer.
import type { Chip } from '../chips.js';
import { AGPR_COUNT, SGPR_COUNT } from '../registers.js';
import { BANK_SIZE } from '../modes.js';
import type { Operand } from '../table/index.js';

export type FileName = 'v' | 's' | 'a' | 'ttmp';

/** How many registers of the file an operand can name; without a chip, the most of any. */
export function fileSize(file: FileName, chip: Chip | undefined): number {
  const generation = chip?.generation ?? Infinity;
  if (file === 'v') return BANK_SIZE;
  if (file === 'a') return chip?.hasAgprs === false ? 0 : AGPR_COUNT;
  if (file === 'ttmp') return generation < 9 ? 12 : 16;
  return generation < 8 ? 104 : generation < 10 ? 102 : SGPR_COUNT;
}

export function isTupleWidth(count: number): boolean {
  return count <= 12 || count === 16 || count === 32;
}

/** What the first register of a scalar tuple is a multiple of, in any instruction. */
export function scalarAlignment(count: number): number {
  return count > 2 ? 4 : count;
}

const NAMED: readonly (readonly [RegExp, (chip: Chip) => boolean])[] = [
  [/^(?:(?:vcc|exec)(?:_lo|_hi)?|m0|scc|off)$/, () => true],
  [/^null$/, ({ generation }) => generation >= 10],
  [/^flat_scratch_base_/, ({ counters }) => counters === 'gfx1250'],
  [/^flat_scratch/, ({ generation }) => generation >= 7 && generation <= 9],
  [/^xnack_mask/, ({ generation, supportsXnack }) => supportsXnack && generation <= 9],
  [/^t[bm]a/, ({ generation }) => generation <= 8],
  [/^(?:shared|private)_/, ({ generation }) => generation >= 9],
  [/^pops_/, ({ generation }) => generation === 9 || generation === 10],
  [/^(?:vccz|execz)$/, ({ generation }) => generation <= 10],
  [/^lds_direct$/, (chip) => chip.generation <= 10 && !chip.alignsVectorTuples],
];

export function hasNamedRegister(name: string, chip: Chip | undefined): boolean {
  const bare = name.replace(/^src_/, '');
  const row = NAMED.find(([names]) => names.test(bare));
  return row !== undefined && (chip === undefined || row[1](chip));
}

const APERTURE = /^(?:src_)?(?:shared|private)_/;
/** The assembler takes these for inline constants, of any width. */
const INLINE_VALUE = /^(?:src_)?(?:(?:shared|private|pops)_|(?:scc|vccz|execz|null)$)/;

export function takesNamedRegister(
  { registers, constants, isLaneMask }: Operand,
  name: string,
): boolean {
  if (registers === undefined) return false;
  if ((constants !== 'none' || isLaneMask) && INLINE_VALUE.test(name)) return true;
  if (APERTURE.test(name) && registers.width !== 2) return false;
  return registers.names.includes(name) || registers.names.includes(`src_${name}`);
}
