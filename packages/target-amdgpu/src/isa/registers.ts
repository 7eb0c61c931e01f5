import { firstRegister, registerCount, registerRange, type RegisterRange } from '@gpuc/ir';

// Registers are numbered in 32-bit units; a 16-bit half stands for its whole register.
export const SGPR_BASE = 0;
export const SGPR_COUNT = 106;
export const VCC_LO = 106;
export const TTMP_BASE = 108;
export const M0 = 124;
export const SCC = 125;
export const EXEC_LO = 126;
export const FLAT_SCRATCH_LO = 128;
export const XNACK_MASK_LO = 130;
const TBA_LO = 132;
const TMA_LO = 134;
export const MODE = 136;
/** Everything from here up holds a value for each lane. */
export const VGPR_BASE = 144;
export const VGPR_COUNT = 1024;
export const AGPR_BASE = VGPR_BASE + VGPR_COUNT;
export const AGPR_COUNT = 256;
export const REGISTER_LIMIT = AGPR_BASE + AGPR_COUNT;

/** An empty range, for operands such as `null` that are spelled as registers but hold no state. */
export const NO_REGISTER: RegisterRange = 0;

export interface RegisterFile {
  readonly assembly: string;
  readonly mir: string;
  readonly base: number;
  readonly count: number;
}

const FILES: readonly RegisterFile[] = [
  { assembly: 'v', mir: 'vgpr', base: VGPR_BASE, count: VGPR_COUNT },
  { assembly: 's', mir: 'sgpr', base: SGPR_BASE, count: SGPR_COUNT },
  { assembly: 'a', mir: 'agpr', base: AGPR_BASE, count: AGPR_COUNT },
  { assembly: 'ttmp', mir: 'ttmp', base: TTMP_BASE, count: 16 },
];

/** Name in assembly, name in MIR, first register, count. A pair also has `_lo` and `_hi`. */
const NAMED: readonly (readonly [string, string, number, number])[] = [
  ['vcc', 'vcc', VCC_LO, 2],
  ['exec', 'exec', EXEC_LO, 2],
  ['m0', 'm0', M0, 1],
  ['scc', 'scc', SCC, 1],
  ['mode', 'mode', MODE, 1],
  ['flat_scratch', 'flat_scr', FLAT_SCRATCH_LO, 2],
  ['xnack_mask', 'xnack_mask', XNACK_MASK_LO, 2],
  ['tba', 'tba', TBA_LO, 2],
  ['tma', 'tma', TMA_LO, 2],
];

/** Operands that read another register's state. */
const VIEWS: Readonly<Record<string, string>> = { vccz: 'vcc', execz: 'exec', lds_direct: 'm0' };

const STATELESS =
  /^(null|sgpr_null(64|_hi)?|noreg|(shared|private)_(base|limit)(_lo|_hi)?|flat_scratch_base(_lo|_hi)?|pops_exiting_wave_id|pc_reg|asynccnt|tensorcnt)$/;

/** Stand-ins that LLVM replaces with the registers that its calling convention gives them. */
const STAND_INS: Readonly<Record<string, RegisterRange>> = {
  private_rsrc_reg: registerRange(SGPR_BASE, 4),
  sp_reg: registerRange(SGPR_BASE + 32, 1),
  fp_reg: registerRange(SGPR_BASE + 33, 1),
};

export function isVectorRegister(register: number): boolean {
  return register >= VGPR_BASE;
}

export function isAgpr(register: number): boolean {
  return register >= AGPR_BASE;
}

export function execRange(waveSize: number): RegisterRange {
  return registerRange(EXEC_LO, waveSize / 32);
}

export function vccRange(waveSize: number): RegisterRange {
  return registerRange(VCC_LO, waveSize / 32);
}

/** Registers `first` to `last` of the file that assembly calls `v`, `s`, `a`, `acc` or `ttmp`. */
export function fileRange(prefix: string, first: number, last: number): RegisterRange | undefined {
  const name = prefix === 'acc' ? 'a' : prefix;
  const file = FILES.find(({ assembly }) => assembly === name);
  return file && rangeIn(file, first, last);
}

function rangeIn(file: RegisterFile, first: number, last: number): RegisterRange | undefined {
  const fits = first >= 0 && first <= last && last < file.count;
  return fits ? registerRange(file.base + first, last - first + 1) : undefined;
}

/** A register that has a name rather than a number, in either spelling: `vcc_lo`, `src_scc`. */
export function namedRegister(spelling: string): RegisterRange | undefined {
  const bare = spelling.startsWith('src_') ? spelling.slice(4) : spelling;
  const name = Object.hasOwn(VIEWS, bare) ? VIEWS[bare] : bare;
  for (const [assembly, mir, first, count] of NAMED) {
    if (name === assembly || name === mir) return registerRange(first, count);
    if (count === 1) continue;
    if (name === `${assembly}_lo` || name === `${mir}_lo`) return registerRange(first, 1);
    if (name === `${assembly}_hi` || name === `${mir}_hi`) return registerRange(first + 1, 1);
  }
  return STATELESS.test(name) ? NO_REGISTER : undefined;
}

/** Decodes `$vgpr0_vgpr1`, `$sgpr4`, `$vgpr2_hi16` or `$exec`, with or without the dollar. */
export function parseMirRegister(spelling: string): RegisterRange | undefined {
  const name = spelling.replace(/^\$|_(lo|hi)16$/g, '');
  const match = /^([a-z]{4})(\d+)(?:_.*?(\d+))?$/.exec(name);
  const file = match && FILES.find(({ mir }) => mir === match[1]);
  if (file) return rangeIn(file, Number(match[2]), Number(match[3] ?? match[2]));
  return Object.hasOwn(STAND_INS, name) ? STAND_INS[name] : namedRegister(name);
}

/** Decodes `v4`, `v4.h`, `s[0:3]`, `a[2]` or `vcc`; indices must be plain numbers. */
export function parseAssemblyRegister(spelling: string): RegisterRange | undefined {
  const match = /^([a-z]+)(?:(\d+)|\[(\d+)(?::(\d+))?\])(?:\.[lh])?$/.exec(spelling);
  if (match === null || spelling === 'm0') return namedRegister(spelling);
  const first = Number(match[2] ?? match[3]);
  return fileRange(match[1], first, Number(match[4] ?? first));
}

function fileOf(register: number): RegisterFile | undefined {
  return FILES.find(({ base, count }) => register >= base && register < base + count);
}

function nameOfNamed(range: RegisterRange, column: 0 | 1): string {
  const first = firstRegister(range);
  const row = NAMED.find(([, , base, count]) => first >= base && first < base + count);
  if (row === undefined) return `register ${first}`;
  if (registerCount(range) >= row[3]) return row[column];
  return `${row[column]}_${first === row[2] ? 'lo' : 'hi'}`;
}

/** As assembly spells it: `v[4:7]`, `vcc`. */
export function registerName(range: RegisterRange): string {
  if (range === NO_REGISTER) return 'null';
  const file = fileOf(firstRegister(range));
  if (file === undefined) return nameOfNamed(range, 0);
  const first = firstRegister(range) - file.base;
  const count = registerCount(range);
  return file.assembly + (count === 1 ? first : `[${first}:${first + count - 1}]`);
}

/** As MIR spells it: `$vgpr4_vgpr5`, `$vcc`. */
export function mirRegisterName(range: RegisterRange): string {
  if (range === NO_REGISTER) return '$sgpr_null';
  const file = fileOf(firstRegister(range));
  if (file === undefined) return `$${nameOfNamed(range, 1)}`;
  const first = firstRegister(range) - file.base;
  const names = Array.from({ length: registerCount(range) }, (_, i) => file.mir + (first + i));
  return `$${names.join('_')}`;
}
