// How MIR spells the instructions that new code is commonly made of. LLVM names an opcode after its
// oldest mnemonic, and lists its modifiers as operands. A test holds each form to llc.
import type { Chip } from './chips.js';
import type { Form, InstructionTable } from './table/index.js';

export type MirSlot =
  /** The written operand at that index. */
  | number
  /** The value of a modifier; `policy` is all of those on caches together. */
  | 'offset'
  | 'offset0'
  | 'offset1'
  | 'clamp'
  | 'policy'
  /** A modifier that is left at its default. */
  | 'zero';

export interface MirForm {
  readonly opcode: string;
  /** The written operands that stand ahead of the `=`. */
  readonly results: readonly number[];
  readonly inputs: readonly MirSlot[];
  /** The results may share no register with the inputs. */
  readonly isEarlyClobber: boolean;
  /** Its immediate of 16 bits is a signed number, whichever way assembly writes it. */
  readonly isSigned: boolean;
  /** As assembly names them. */
  readonly implicitReads: readonly string[];
  readonly implicitWrites: readonly string[];
}

const BITWISE = '(and|or|xor|nand|nor|xnor|andn2|orn2)';
const ATOMIC = '(add|sub|[su]min|[su]max|and|or|xor|inc|dec|swap|cmpswap)';
const SPELLED = new RegExp(
  `^(${[
    `s_(c?mov|cselect|not|wqm|brev|lsh[lr]|bfm|bitset[01]|bitcmp[01]|${BITWISE}(_saveexec)?)_b(32|64)`,
    's_(addc?|subb?|min|max|mul|mul_hi|abs|ashr|bfe|lshl[1-4]_add|cmp_[a-z]{2})_[iu](32|64)',
    's_(bcnt[01]|ff1|flbit)_i32_b(32|64)|s_(mov|add|mul)k_i32|s_[gs]etreg_b32',
    's_(nop|sleep|setprio|barrier|ttracedata(_imm)?|(inc|dec)perflevel|mem(real)?time)',
    's_sendmsg_rtn_b(32|64)|s_waitcnt|s_wait_(load|store|ds|km)cnt|s_load_dword(x\\d+)?',
    'v_(mov|not|bfrev|and|or|xor|lsh[lr]rev|bfi|cndmask|lshl_or|and_or|or3)_b(32|64)',
    'v_((add|sub|subrev)(_co)?|addc|subb|mul_lo|add3|lshl_add|add_lshl)_u32',
    'v_(min|max|mul_hi|bfe|ashrrev)_[iu](32|64)|v_(mul|mad)_u32_u24|v_mad_u64_u32',
    'v_(add|sub|mul|fma|min|max|rcp|sqrt)_f32|v_cvt_(f32_[iu]32|[iu]32_f32)',
    'v_cmp_([lg][te]|eq|ne)_[iu](32|64)|v_cmp_(n?([lg][te]|eq|lg)|o|u)_f32',
    'v_(mbcnt_(lo|hi)|bcnt)_u32_b32|v_(read|write|readfirst)lane_b32|v_accvgpr_(read|write)_b32|v_nop',
    `(global|flat)_((load|store)_(dword(x[234])?|[su]?byte|[su]?short)|atomic_${ATOMIC}(_x2)?)`,
    'ds_(read|write)2?_b(32|64|96|128)|ds_b?permute_b32',
    'ds_(add|sub|min|max|inc|dec|and|or|xor)(_rtn)?_[biu](32|64)',
  ].join('|')})$`,
);

/** The older names that the assembler no longer takes as aliases. */
const OLD_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(v_(?:add|sub|subrev))_nc_u32$/, '$1_u32'],
  [/^v_add_co_ci_u32$/, 'v_addc_u32'],
  [/^v_sub_co_ci_u32$/, 'v_subb_u32'],
];

const POLICY_BITS = new Map([
  ['glc', 1],
  ['sc0', 1],
  ['th:TH_ATOMIC_RETURN', 1],
  ['slc', 2],
  ['nt', 2],
  ['dlc', 4],
  ['scc', 16],
  ['sc1', 16],
  ['scope:SCOPE_CU', 0],
  ['scope:SCOPE_SE', 8],
  ['scope:SCOPE_DEV', 16],
  ['scope:SCOPE_SYS', 24],
]);

/** A modifier's part of the `policy`, if it has one. */
export function policyBitsOf(spelling: string): number | undefined {
  return POLICY_BITS.get(spelling);
}

/** The immediate that `hwreg(id, offset, size)` stands for. */
export function hardwareRegisterField(id: number, offset = 0, size = 32): number {
  return id | (offset << 6) | ((size - 1) << 11);
}

export function mirFormOf(form: Form, table: InstructionTable, chip: Chip): MirForm | undefined {
  const name = isVariant(form) ? undefined : mirNameOf(form, table);
  // gfx12 still takes this mnemonic, but has other counters than its fields.
  const isStale = name === 's_waitcnt' && chip.waitOpcodes === 'single';
  const layout = name && !isStale ? layoutOf(name, form, chip) : undefined;
  if (!layout || form.operands.some(({ registers }) => registers?.halves)) return undefined;
  const results = form.operands.flatMap(({ access, fixed }, at) =>
    access !== 'read' && fixed === undefined ? at : [],
  );
  return {
    opcode: layout.name.toUpperCase() + layout.ending,
    results,
    inputs: layout.inputs,
    isEarlyClobber: layout.isEarlyClobber ?? false,
    isSigned: form.encoding === 'sopk' && layout.name.endsWith('k_i32'),
    implicitReads: [...(layout.readsM0 ? ['m0'] : []), ...form.implicitReads],
    implicitWrites: form.implicitWrites,
  };
}

/** MIR has other opcodes for a load into LDS, and for an access whose data must all be in AGPRs. */
function isVariant({ encoding, modifiers, operands }: Form): boolean {
  if (modifiers.some(({ name, bits }) => name === 'lds' && bits.length === 0)) return true;
  const files = operands.map(({ registers }) => Object.keys(registers?.alignment ?? {}).join());
  return (encoding === 'ds' || encoding === 'flat') && files.includes('a');
}

function mirNameOf(
  { mnemonic, operands }: Form,
  { aliases }: InstructionTable,
): string | undefined {
  const renamed = OLD_NAMES.reduce((name, [newer, old]) => name.replace(newer, old), mnemonic);
  const name = SPELLED.test(renamed)
    ? renamed
    : Object.keys(aliases).find((alias) => aliases[alias] === mnemonic && SPELLED.test(alias));
  // Before gfx9 these have a carry, though their names don't say so.
  const carries = operands.filter(({ access }) => access === 'write').length > 1;
  return carries ? name?.replace(/^(v_(?:add|sub|subrev))_u32$/, '$1_co_u32') : name;
}

interface Layout {
  readonly name: string;
  /** The part of the opcode that is in lower case. */
  readonly ending: string;
  readonly inputs: readonly MirSlot[];
  readonly isEarlyClobber?: boolean;
  readonly readsM0?: boolean;
}

function layoutOf(name: string, form: Form, chip: Chip): Layout | undefined {
  const { operands, encoding } = form;
  const read = operands.flatMap(({ access, fixed }, at) =>
    access === 'read' && fixed === undefined ? at : [],
  );
  const isTied = operands.at(0)?.access === 'both' && !name.startsWith('s_cmov');
  const tied = isTied ? [0] : [];
  if (/^v_\w+lane_/.test(name)) return { name, ending: '', inputs: [...read, ...tied] };
  switch (encoding) {
    case 'sop1':
    case 'sop2':
    case 'sopc':
    case 'sopp':
      return { name, ending: '', inputs: [...read, ...tied] };
    case 'sopk':
      // The register comes ahead of the immediate, even where assembly has it after.
      return { name, ending: '', inputs: [...tied, ...read.toReversed()] };
    case 'vop1':
    case 'vop2':
    case 'vopc':
      return { name, ending: endingOf(name, '_e32', chip), inputs: read };
    case 'vop3':
      return longLayout(name, form, read, chip);
    case 'smem':
      return scalarMemoryLayout(name, form, read);
    case 'flat':
      return flatLayout(name, form, read);
    case 'ds':
      return dsLayout(name, read, chip);
    default:
      return undefined;
  }
}

function endingOf(name: string, ending: string, chip: Chip): string {
  if (name === 'v_lshlrev_b64' && chip.generation >= 12) return `_pseudo${ending}`;
  return name === 'v_mad_u64_u32' && chip.generation === 11 ? `_gfx11${ending}` : ending;
}

function longLayout(name: string, form: Form, read: readonly number[], chip: Chip): Layout {
  const sources = read.flatMap((at): MirSlot[] =>
    form.operands[at].negBit >= 0 ? ['zero', at] : [at],
  );
  const modifiers = form.modifiers.map(({ name }): MirSlot => (name === 'clamp' ? name : 'zero'));
  const ending = endingOf(name, '_e64', chip);
  const isEarlyClobber = ending.startsWith('_gfx11');
  return { name, ending, inputs: [...sources, ...modifiers], isEarlyClobber };
}

function scalarMemoryLayout(name: string, form: Form, read: readonly number[]): Layout | undefined {
  if (read.length === 0) return { name, ending: '', inputs: [] };
  const hasRegisterOffset = form.operands.some(({ role }) => role === 'soffset');
  return hasRegisterOffset
    ? undefined
    : { name: `${name}_imm`, ending: '', inputs: [...read, 'policy'] };
}

function flatLayout(name: string, { operands, classes }: Form, read: readonly number[]): Layout {
  const base = read.filter((at) => operands[at].role === 'saddr');
  const rest = read.filter((at) => !base.includes(at));
  const returns = classes.includes('atomic') && operands[0].access === 'write';
  const addresses = classes.includes('stores') ? [...rest, ...base] : [...base, ...rest];
  return {
    name: name + (base.length > 0 ? '_saddr' : '') + (returns ? '_rtn' : ''),
    ending: '',
    inputs: [...addresses, 'offset', 'policy'],
  };
}

function dsLayout(name: string, read: readonly number[], chip: Chip): Layout {
  if (name.includes('permute')) return { name, ending: '', inputs: [...read, 'offset'] };
  const offsets: MirSlot[] = /^ds_(read|write)2/.test(name) ? ['offset0', 'offset1'] : ['offset'];
  const readsM0 = chip.dsReadsM0;
  return { name, ending: readsM0 ? '' : '_gfx9', inputs: [...read, ...offsets, 'zero'], readsM0 };
}
