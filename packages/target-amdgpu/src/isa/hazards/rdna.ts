// Workarounds from gfx10 on, where the hardware counts wait states itself. `s_nop` cures only the
// rows that have no other cure.
import { HAZARD_ENDED } from '@gpuc/ir';
import type { Chip } from '../chips.js';
import { releasesVgprs } from '../messages.js';
import {
  execWrites,
  factors,
  isExec,
  isScalar,
  only,
  reads,
  scalarReads,
  scalarWrites,
  waitsFor,
  writes,
  type HazardEnd,
  type Ranges,
} from './ends.js';
import { gfx1250Rows } from './gfx1250.js';
import {
  anything,
  both,
  branch,
  ds,
  either,
  except,
  exporting,
  has,
  matrix,
  memory,
  named,
  salu,
  scalarAlu,
  smem,
  start,
  Trait,
  valu,
  vectorNop,
  vmem,
  wait,
  writesScalar,
  type KindTest,
} from './kinds.js';
import {
  APART_BY_VALUS,
  on,
  SEQUENCE,
  Source,
  waitFor,
  type HazardSetting,
  type Row,
} from './row.js';

export function rdnaRows({ chip }: HazardSetting): Row[] {
  const { generation, family } = chip;
  return [
    ...(family === 'RDNA 1' ? rdna1Rows() : []),
    ...on(generation === 10, {
      name: 'the denormal mode is set too soon after a float atomic',
      ...SEQUENCE,
      first: both(vmem, named(/_atomic_(f(min|max|cmpswap)|(min|max|add)_f(32|64))/)),
      second: named(/^s_denorm_mode$/),
      distance: 3,
      endedBy: ({ kind }) => valu(kind) || wait(kind),
    }),
    ...on(family !== 'RDNA 2', {
      name: 'lanes are permuted straight after a comparison writes exec',
      rule: 'exec-hazard',
      source: Source.llvmAndMesa,
      first: ({ info, traits }) => info.class === 'compare' && (traits & Trait.writesExec) !== 0,
      second: both(valu, named(/^v_permlane/)),
      cure: { by: 'vector-move' },
      endedBy: ({ kind }) => valu(kind) && !vectorNop(kind),
    }),
    ...on(generation >= 11, {
      name: 'a WMMA multiplies % straight after another writes it',
      rule: 'matrix-hazard',
      source: Source.guidesAndLlvm,
      first: matrix,
      second: matrix,
      link: [writes, factors],
      distance: 1,
      ...APART_BY_VALUS,
    }),
    ...on(generation >= 11 && family !== 'GFX 12.5', releaseRow(chip)),
    ...(needsExportPriority(chip) ? exportRows() : []),
    ...(family === 'GFX 12.5' ? gfx1250Rows() : []),
  ];
}

/** `s_waitcnt 0`. */
export function waitsForAll(end: HazardEnd): boolean {
  if (end.kind.info.name !== 's_waitcnt') return false;
  return ['vmcnt', 'expcnt', 'lgkmcnt'].every((counter) => end.count(counter) === 0);
}

/** Program control has an encoding of its own, but for these. */
const encodedAsAlu = named(/^s_(setreg|setpc|swappc|call|rfe|subvector)/);
const namesExec = except(writesScalar, named(/_(save|wr)exec_/));

function rdna1Rows(): Row[] {
  const agreed = { rule: 'sgpr-hazard', source: Source.llvmAndMesa } as const;
  const overwrittenSource = {
    first: memory,
    cure: waitFor('vm_vsrc'),
    endedBy: (end: HazardEnd): boolean =>
      valu(end.kind) || waitsFor(end, 'vm_vsrc') || waitsForAll(end),
  };
  const scalarWrite = both(either(salu, smem), writesScalar);
  return [
    {
      name: '% is overwritten while a memory instruction may still read it',
      ...agreed,
      ...overwrittenSource,
      second: scalarWrite,
      link: [
        reads,
        (end): Ranges => (namesExec(end.kind) ? scalarWrites(end) : end.writes.slice(0, 1)),
      ],
    },
    {
      name: '% is saved and overwritten while a memory instruction may still read it',
      rule: 'unconfirmed-hazard',
      source: Source.mesa,
      ...overwrittenSource,
      second: except(scalarWrite, namesExec),
      link: [reads, execWrites],
    },
    {
      name: 'a VALU instruction overwrites % while a scalar load may still read it',
      ...agreed,
      first: smem,
      second: both(valu, writesScalar),
      link: [scalarReads, scalarWrites],
      cure: { by: 'scalar-move' },
      endedBy: (end) => scalarAlu(end.kind) || encodedAsAlu(end.kind) || end.count('lgkmcnt') === 0,
    },
    {
      name: 'a VALU instruction overwrites % while another unit may still read it',
      ...agreed,
      rule: 'exec-hazard',
      first: except(anything, valu),
      second: both(valu, has(Trait.writesExec)),
      link: [only(reads, isExec), execWrites],
      cure: waitFor('sa_sdst'),
      endedBy: (end) =>
        waitsFor(end, 'sa_sdst') || (valu(end.kind) && end.writes.some((range) => isScalar(range))),
    },
    acrossBranch(ds, vmem, 'a vector memory access follows an LDS access across a branch'),
    acrossBranch(vmem, ds, 'an LDS access follows a vector memory access across a branch'),
    {
      name: 'a buffer access with an unaligned offset follows a long image instruction',
      ...SEQUENCE,
      first: ({ info }) => info.unit === 'image',
      second: ({ info }) => info.unit === 'buffer',
      distance: 1,
      distanceOf: (first, second) =>
        Number(((second.constant() ?? 0) & 6) !== 0 && first.hasLongAddress()),
    },
    {
      name: 'the hardware mishandles a branch over exactly 0x3f words',
      ...SEQUENCE,
      first: anything,
      second: both(branch, named(/^s_c?branch/)),
      cure: { by: 'hand', advice: 'branch to a label, which the assembler pads' },
      isFound: (_, __, second) => second.constant() === 0x3f,
      next: () => HAZARD_ENDED,
    },
  ];
}

function acrossBranch(first: KindTest, second: KindTest, name: string): Row {
  const BEFORE_BRANCH = 1;
  return {
    name,
    ...SEQUENCE,
    source: Source.llvmAndMesa,
    first,
    second,
    cure: { by: 'store-wait' },
    subjects: () => [0],
    isFound: (state, at) => state === BEFORE_BRANCH && first(at.kind),
    next: (state, at) => {
      if (memory(at.kind) || at.count('vscnt') === 0) return HAZARD_ENDED;
      return branch(at.kind) ? BEFORE_BRANCH : state;
    },
  };
}

/** A wait may stand between, since one that the message needs is put straight ahead of it. */
function releaseRow(chip: Chip): Row {
  const isPassed = ({ kind }: HazardEnd): boolean => wait(kind);
  return {
    name: 'the VGPRs are given back with no s_nop ahead of the message',
    rule: 'disputed-hazard',
    source: `${Source.llvmAndMesa}; code from LLVM's first releases for gfx11 has none`,
    first: anything,
    second: named(/^s_sendmsg$/),
    cure: { by: 'wait-states', staysInPlace: true },
    isFound: (_, at, second) =>
      at.kind.info.name !== 's_nop' && !isPassed(at) && releasesVgprs(second.constant(), chip),
    next: (state, at) => (isPassed(at) ? state : HAZARD_ENDED),
  };
}

function needsExportPriority({ family, name }: Chip): boolean {
  return family === 'RDNA 3.5' || name === 'gfx11-generic';
}

const setsPriority = (end: HazardEnd): boolean => end.kind.info.name === 's_setprio';

function exportRows(): Row[] {
  return [
    {
      name: 'the wave keeps its priority after its last export of a run',
      ...SEQUENCE,
      first: exporting,
      second: except(anything, exporting),
      cure: { by: 'export-pause' },
      isFound: (_, at, second) =>
        exporting(at.kind) && !(setsPriority(second) && second.constant() === 0),
      next: () => HAZARD_ENDED,
    },
    {
      name: 'a shader exports without having raised its priority',
      ...SEQUENCE,
      first: start,
      second: exporting,
      cure: { by: 'hand', advice: "begin the shader with 's_setprio 2'" },
      subjects: () => [0],
      isFound: (_, at) => (at.kind.traits & Trait.kernelStart) !== 0,
      next: (state, at) => (setsPriority(at) || exporting(at.kind) ? HAZARD_ENDED : state),
    },
  ];
}
