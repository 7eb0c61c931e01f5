// The words that may follow an instruction's operands, or stand for its immediate.
import type { Chip } from '../chips.js';
import { countersOf } from '../counters.js';
import type { Form } from '../table/index.js';

const ROW_CONTROLS = 'quad_perm row_shl row_shr row_ror row_mirror row_half_mirror'.split(' ');
const WAVE_CONTROLS = 'wave_shl wave_shr wave_rol wave_ror row_bcast'.split(' ');

/** How a modifier of the table is written. */
function spellingsOf(name: string, chip: Chip): readonly string[] {
  switch (name) {
    case 'omod':
      return ['mul', 'div'];
    case 'th':
      return ['th', 'scope'];
    case 'format':
      return chip.generation < 10 ? ['format', 'dfmt', 'nfmt'] : ['format'];
    case 'dpp_ctrl':
      if (chip.generation >= 10) return [...ROW_CONTROLS, 'row_share', 'row_xmask'];
      return [
        ...ROW_CONTROLS,
        ...WAVE_CONTROLS,
        ...(chip.alignsVectorTuples ? ['row_newbcast'] : []),
      ];
    default:
      return name.startsWith('UC_') ? [] : [name];
  }
}

/** Every modifier that the form takes, as written. */
export function modifierNamesOf({ modifiers, classes, encoding }: Form, chip: Chip): string[] {
  const names = modifiers.flatMap(({ name }) => spellingsOf(name, chip));
  // The assembler takes `dlc` also where the encoding has no use for it.
  if (chip.generation >= 10 && names.includes('slc')) names.push('dlc');
  // An atomic without a result has no such bit, but may say that it is off.
  const hasPolicyBits = chip.generation < 12;
  if (classes.includes('atomic') && hasPolicyBits)
    names.push(names.includes('sc1') ? 'nosc0' : 'noglc');
  const isBufferStore = encoding === 'mubuf' && classes.includes('stores');
  return isBufferStore ? names.filter((name) => name !== 'tfe') : names;
}

const ALWAYS_WRITTEN = ['dpp_ctrl', 'dpp8', 'dim'];

/** The text means this form only if it has one modifier of each list. */
export function requiredModifiers(
  { modifiers, operands }: Form,
  chip: Chip,
): (readonly string[])[] {
  // DPP on 64 bits can only broadcast within a row.
  const isWide = operands.some(({ registers }) => registers?.alignment.v && registers.width > 1);
  const broadcast = chip.generation < 10 ? 'row_newbcast' : 'row_share';
  return modifiers
    .filter(({ name, bits }) => bits.length === 0 || ALWAYS_WRITTEN.includes(name))
    .map(({ name }) =>
      name === 'dpp_ctrl' && isWide && chip.alignsVectorTuples
        ? [broadcast]
        : spellingsOf(name, chip),
    );
}

/** The least and the most that the assembler takes for an offset; undefined for other modifiers. */
export function offsetRange(
  { encoding, classes }: Form,
  name: string,
  { generation }: Chip,
): readonly [number, number] | undefined {
  if (encoding === 'ds' && (name === 'offset0' || name === 'offset1')) return [0, 0xff];
  if (name !== 'offset') return undefined;
  if (encoding === 'ds') return [0, 0xffff];
  // Before gfx12 the assembler takes 16 bits, though the field has 12.
  if (encoding === 'mubuf' || encoding === 'mtbuf') return [0, generation < 12 ? 0xffff : 0x7fffff];
  if (encoding !== 'flat') return undefined;
  if (generation < 9) return [0, 0];
  const limit = 2 ** (generation >= 12 ? 23 : generation === 10 ? 11 : 12);
  const isSigned = generation >= 12 || classes.includes('global') || classes.includes('scratch');
  return [isSigned ? -limit : 0, limit - 1];
}

/** Equal for two offsets that every range above takes or refuses alike. */
export function offsetClass(value: number, isOneOfTwo: boolean): number {
  if (value === 0) return 0;
  const bits = Math.ceil(Math.log2(value < 0 ? -value : value + 1));
  const size = Math.min(Math.max(bits, isOneOfTwo ? 8 : 11), 24);
  return (size > 12 && size < 16 ? 16 : size) * 2 + (value < 0 ? 1 : 0);
}

/** The counters of `s_waitcnt`, with the most that each may be. gfx12 assembles it as gfx11 does. */
export function waitFields(chip: Chip): Map<string, number> {
  const counters = countersOf(chip.generation >= 12 ? { ...chip, counters: 'gfx11' } : chip);
  return new Map(
    counters.filter(({ bits }) => bits.length > 0).map(({ name, capacity }) => [name, capacity]),
  );
}

/** The names that spell the form's last immediate: `vmcnt(0)`, `hwreg(...)`. */
export function immediateSpellings({ mnemonic, operands }: Form, chip: Chip): readonly string[] {
  if (mnemonic === 's_waitcnt') return [...waitFields(chip).keys()].flatMap((n) => [n, `${n}_sat`]);
  if (mnemonic === 's_delay_alu') return ['instid0', 'instskip', 'instid1'];
  if (mnemonic.startsWith('s_sendmsg')) return ['sendmsg'];
  if (mnemonic.startsWith('s_set_gpr_idx')) return ['gpr_idx'];
  return operands.flatMap(({ spelling }) =>
    spelling.kind === 'number' ? (spelling.samples[0]?.match(/\w+(?=\()/g) ?? []) : [],
  );
}
