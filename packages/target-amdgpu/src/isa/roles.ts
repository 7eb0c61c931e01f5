import { registerRange, type RegisterRange } from '@gpuc/ir';
import type { Chip } from './chips.js';
import type { OpcodeInfo } from './opcodes/index.js';
import { execRange, FLAT_SCRATCH_LO, M0, MODE, SCC, vccRange } from './registers.js';

/** What assembly leaves unsaid about an opcode's registers. */
export interface Roles {
  /** How many of its first operands it writes. */
  results: number;
  /** It also reads the operands that it writes, from this one on. */
  accumulatesFrom: number;
  /** With fewer operands than this, a lane mask is left out, and is vcc. */
  fullLength: number;
  /** Whether such a mask is written, read, or both. */
  impliedMask: 'none' | 'result' | 'input' | 'both';
  /** Whether m0 is added to the number of its result, and of its input. */
  indexesResult: boolean;
  indexesInput: boolean;
  readonly reads: RegisterRange[];
  readonly writes: RegisterRange[];
}

export const m0 = registerRange(M0, 1);
const scc = registerRange(SCC, 1);
const mode = registerRange(MODE, 1);
const flatScratch = registerRange(FLAT_SCRATCH_LO, 2);

const FLOAT = /_(b?f(16|32|64)|[bf][fp]8)/;
const KEEPS_SCC =
  /^s_(c?movk?|movrel\w*|cselect|mulk?|bfm|brev|ff[01]|flbit|cl[sz]|ctz|sext|bitset[01]|bitreplicate|pack|get\w*|(add|sub)_nc)_|^s_(add|sub)_u64/;
const READS_SCC = /^s_(addc|subb|(add|sub)_co_ci|cselect|cmovk?)_|^s_cbranch_scc/;
const ACCUMULATES =
  /^s_(addk|mulk|cmovk?|bitset[01]|fmac|subvector_loop)_|^v_(dual_|pk_)?(f?mac|dot\d+(c|acc)|smfmac|swmmac|writelane|cvt_pkaccum|swap(rel)?|permlanex?(16|32))_/;

/** Without a chip, it gives the registers that any chip would read or write. */
export function rolesOf(info: OpcodeInfo, chip: Chip | undefined, waveSize: number): Roles {
  const roles: Roles = {
    results: info.returns ? 1 : 0,
    accumulatesFrom: ACCUMULATES.test(info.name) ? 0 : Infinity,
    fullLength: 0,
    impliedMask: 'none',
    indexesResult: /^[sv]_(movrels?d|swaprel)_/.test(info.name),
    indexesInput: /^[sv]_(movrelsd?|swaprel)_/.test(info.name),
    reads: [],
    writes: [],
  };
  if (roles.indexesResult || roles.indexesInput) roles.reads.push(m0);
  if (info.unit === 'salu') addScalarRoles(roles, info.name, waveSize);
  else if (info.unit === 'control') addControlRoles(roles, info, waveSize);
  else if (info.unit === 'valu') addVectorRoles(roles, info, chip, waveSize);
  else if (info.known) addMemoryRoles(roles, info, chip, waveSize);
  return roles;
}

const resultCounts = new WeakMap<OpcodeInfo, number | 'any'>();

/**
 * How many of its first operands an opcode may write, on any chip and with any modifiers.
 * `any` if m0 selects which SGPR it writes.
 */
export function possibleResults(info: OpcodeInfo): number | 'any' {
  let count = resultCounts.get(info);
  if (count === undefined) {
    const { results, indexesResult } = rolesOf(info, undefined, 64);
    const least = !info.known || info.operation === 'atomic' ? 1 : 0;
    count = indexesResult && info.unit === 'salu' ? 'any' : Math.max(results, least);
    resultCounts.set(info, count);
  }
  return count;
}

function addScalarRoles(roles: Roles, name: string, waveSize: number): void {
  const compares = /^s_(cmpk?|bitcmp[01])_/.test(name);
  const float = FLOAT.test(name);
  roles.results = compares ? 0 : 1;
  if (compares || !(float || KEEPS_SCC.test(name))) roles.writes.push(scc);
  if (READS_SCC.test(name)) roles.reads.push(scc);
  if (float || name.startsWith('s_getreg')) roles.reads.push(mode);
  if (/_(save|wr)exec_/.test(name)) {
    const exec = execRange(name.endsWith('32') ? 32 : waveSize);
    roles.reads.push(exec);
    roles.writes.push(exec);
  }
}

function addControlRoles(roles: Roles, info: OpcodeInfo, waveSize: number): void {
  const { name } = info;
  const { reads, writes } = roles;
  const loops = name.startsWith('s_subvector_loop');
  if (info.flow === 'call' || loops) roles.results = 1;
  if (/isfirst|^s_barrier_leave/.test(name)) roles.results = 0;
  // Outside a work-group it leaves scc as it was.
  if (name.includes('isfirst')) reads.push(scc);
  if (/isfirst|^s_(alloc_vgpr|barrier_leave)/.test(name)) writes.push(scc);
  if (READS_SCC.test(name)) reads.push(scc);
  if (name.startsWith('s_cbranch_vcc')) reads.push(vccRange(waveSize));
  if (/^s_(cbranch_exec|sendmsg(halt)?$)/.test(name) || loops) reads.push(execRange(waveSize));
  if (loops) writes.push(execRange(waveSize));
  if (/^s_(sendmsg(halt)?$|ttracedata$|barrier_init|set_gpr_idx_(on|idx|mode))/.test(name))
    reads.push(m0);
  if (/^s_set_gpr_idx_(on|idx|mode)/.test(name)) writes.push(m0);
  if (/^s_(setreg|(round|denorm)_mode|setvskip|set_gpr_idx|set_vgpr_msb)/.test(name)) {
    reads.push(mode);
    writes.push(mode);
  }
}

function addVectorRoles(
  roles: Roles,
  info: OpcodeInfo,
  chip: Chip | undefined,
  waveSize: number,
): void {
  const { name, writesExec } = info;
  const exec = execRange(waveSize);
  const imply = (mask: Roles['impliedMask'], results: number, fullLength: number): void => {
    Object.assign(roles, { impliedMask: mask, results, fullLength });
  };
  roles.results = /^v_(nop|illegal|pipeflush|clrexcp|\w+_ld_scale)/.test(name) ? 0 : 1;
  if (info.class === 'compare') {
    const onlyExec = writesExec && chip?.cmpxWritesScalar === false;
    imply(onlyExec ? 'none' : 'result', 1, 3);
    if (writesExec) roles.writes.push(exec);
  } else if (/^v_((add|sub|subrev)_co_ci|addc|subb|subbrev)_/.test(name)) imply('both', 2, 5);
  else if (/^v_(add|sub|subrev)_co_/.test(name)) imply('result', 2, 4);
  // Before gfx9 these have a carry-out, which shows as a fourth operand.
  else if (/^v_(add|sub|subrev)_[iu]32$/.test(name)) imply('none', 2, 4);
  else if (/^v_(dual_)?cndmask_/.test(name)) imply('input', 1, 4);
  else if (/^v_(div_scale|mad_(co_)?[iu]64|swap(rel)?|permlane\d+_swap)_/.test(name)) {
    roles.results = 2;
  }
  if (name.startsWith('v_div_fmas')) roles.reads.push(vccRange(waveSize));
  if (info.class === 'interpolation') roles.reads.push(m0);
  if (name === 'v_interp_p2_f32' && (chip?.generation ?? 0) < 11) {
    roles.accumulatesFrom = 0;
  }
  if (FLOAT.test(name)) roles.reads.push(mode);
  if (!/^v_(read|write)lane_/.test(name)) roles.reads.push(exec);
}

function addMemoryRoles(
  roles: Roles,
  info: OpcodeInfo,
  chip: Chip | undefined,
  waveSize: number,
): void {
  const { name, unit } = info;
  if (unit !== 'smem' && unit !== 'tensor') roles.reads.push(execRange(waveSize));
  if (unit === 'flat' || unit === 'scratch' || name.startsWith('s_scratch')) {
    roles.reads.push(flatScratch);
  }
  const limitedByM0 = unit === 'ds' && !info.crossLane && chip?.dsReadsM0 !== false;
  const addressedByM0 = /^ds_(append|consume|\w+_addtid)|_block$|^cluster_/.test(name);
  const intoLds = info.ldsDma && !info.async && unit !== 'tensor';
  if (limitedByM0 || addressedByM0 || intoLds || info.gds || unit === 'ldsdir') {
    roles.reads.push(m0);
  }
  if (name.startsWith('ds_bvh_stack')) Object.assign(roles, { results: 2, accumulatesFrom: 1 });
  // These atomics return into the registers that held their data.
  if (info.operation === 'atomic' && (unit === 'buffer' || unit === 'image' || unit === 'smem')) {
    roles.accumulatesFrom = 0;
  }
}
