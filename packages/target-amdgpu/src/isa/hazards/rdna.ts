// Workarounds from gfx10 on, where the hardware counts wait states itself. `s_nop` cures only the
// rows that have no other cure.
import { firstRegister, HAZARD_ENDED, registerRange } from '@gpuc/ir';
import type { Chip } from '../chips.js';
import { MODE_REGISTER_ID, modeChangeOf } from '../modes.js';
import { M0, SGPR_BASE } from '../registers.js';
import { DEPENDENCIES } from './dependencies.js';
import {
  execWrites,
  factors,
  isExec,
  isScalar,
  only,
  reads,
  scalarReads,
  scalarWrites,
  vectorReads,
  vectorUses,
  vectorWrites,
  waitsFor,
  writes,
  type HazardEnd,
  type Ranges,
} from './ends.js';
import {
  anything,
  both,
  branch,
  ds,
  either,
  except,
  exporting,
  getreg,
  has,
  matrix,
  memory,
  named,
  plainValu,
  salu,
  scalarAlu,
  setreg,
  smem,
  sparse,
  start,
  Trait,
  trans,
  valu,
  vectorNop,
  vmem,
  wait,
  type KindTest,
} from './kinds.js';
import { hasByteFactor } from './mfma.js';
import {
  HardwareRegister,
  IN_VALUS,
  mayName,
  on,
  Source,
  VECTOR_NOPS,
  waitFor,
  type HazardSetting,
  type Row,
} from './row.js';

const SEQUENCE = { rule: 'sequence-hazard', source: Source.llvm } as const;
const APART_BY_VALUS = { counts: IN_VALUS, cure: VECTOR_NOPS } as const;

const writesScalar = has(Trait.writesScalar);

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

/** gfx1250 runs the others on the vector unit. */
export const onMatrixUnit = except(matrix, named(/^v_wmma_f(32_16x16x4_f32|64_)/));

/** The VALU instructions that can issue while a WMMA runs. */
function slotsOf(first: HazardEnd): number {
  const { name } = first.kind.info;
  const isSlow = /_iu[48]/.test(name) || (name.includes('f8f6f4') && hasByteFactor(first, 16));
  return (sparse(first.kind) ? 2 : 4) * (isSlow ? 2 : 1);
}

const SCRATCH_BASE_SGPRS = registerRange(SGPR_BASE + 102, 2);
const STATE_REGISTERS = [
  HardwareRegister.status,
  HardwareRegister.privilegedState,
  HardwareRegister.privilegedExceptions,
  HardwareRegister.userExceptions,
];

function gfx1250Rows(): Row[] {
  const afterTrans = {
    rule: 'forwarding-hazard',
    source: Source.llvm,
    first: trans,
    second: except(valu, trans),
    distance: 1,
    ...APART_BY_VALUS,
  } as const;
  const afterWmma = {
    rule: 'matrix-hazard',
    source: Source.llvm,
    first: onMatrixUnit,
    distance: 9,
    distanceOf: slotsOf,
    ...APART_BY_VALUS,
  } as const;
  const barrierArrival = named(/^ds_atomic_async_barrier_arrive/);
  const drainsSources = (end: HazardEnd): boolean => waitsFor(end, 'vm_vsrc');
  return [
    {
      name: '% is read straight after a transcendental instruction writes it',
      ...afterTrans,
      link: [vectorWrites, reads],
    },
    {
      name: '% is overwritten straight after a transcendental instruction reads it',
      ...afterTrans,
      link: [vectorReads, writes],
    },
    {
      name: '% is used while a WMMA may still write it',
      ...afterWmma,
      second: plainValu,
      link: [vectorWrites, vectorUses],
    },
    {
      name: '% is overwritten while a WMMA may still read it',
      ...afterWmma,
      second: plainValu,
      link: [factors, writes],
    },
    {
      name: 'a WMMA multiplies % while another may still write it',
      ...afterWmma,
      second: matrix,
      link: [vectorWrites, factors],
      distanceOf: (first) => slotsOf(first) + 1,
    },
    {
      name: 'the flat scratch base is read too soon after a write of %',
      rule: 'sgpr-hazard',
      source: Source.llvm,
      first: both(either(salu, valu), writesScalar),
      second: has(Trait.readsScratchBase),
      link: [writes, (): Ranges => [SCRATCH_BASE_SGPRS]],
      distance: 10,
      counts: {
        unit: 'SGPR write',
        of: (end) =>
          Number(!smem(end.kind) && end.writes.some((range) => firstRegister(range) < M0)),
      },
      cure: waitFor('sa_sdst', 'va_sdst'),
      endedBy: (end) => waitsFor(end, 'sa_sdst') && waitsFor(end, 'va_sdst'),
    },
    {
      name: 'MODE is set without a pause of the vector unit before it',
      rule: 'setreg-hazard',
      source: Source.llvm,
      first: except(anything, vectorNop),
      second: setreg,
      distance: 2,
      distanceOf: (_, second) => (mayName(second, MODE_REGISTER_ID) ? 2 : 0),
      counts: { unit: 'v_nop', of: () => 1 },
      endedBy: ({ kind }) => !vectorNop(kind),
      cure: { by: 'vector-nops', staysInPlace: true },
    },
    {
      name: 'a change of VGPR banks is dropped, since it comes straight after a write of MODE',
      rule: 'setreg-hazard',
      source: Source.llvm,
      first: named(/^s_setreg_imm32_b32/),
      second: ({ info }) => modeChangeOf(info) === 'set-banks',
      distance: 1,
      distanceOf: (first) => Number(mayName(first, MODE_REGISTER_ID)),
    },
    {
      name: "the wave's state is read while earlier instructions may still change it",
      rule: 'setreg-hazard',
      source: Source.llvm,
      first: anything,
      second: getreg,
      cure: waitFor(...DEPENDENCIES),
      isFound: (_, at, second) =>
        !DEPENDENCIES.every((field) => waitsFor(at, field)) &&
        STATE_REGISTERS.some((id) => mayName(second, id)),
      next: () => HAZARD_ENDED,
    },
    {
      name: 'an asynchronous barrier arrival has no wait for memory sources before it',
      ...SEQUENCE,
      first: anything,
      second: barrierArrival,
      cure: waitFor('vm_vsrc'),
      isFound: (_, at) => !drainsSources(at),
      next: () => HAZARD_ENDED,
    },
    {
      name: 'an asynchronous barrier arrival has no wait for memory sources after it',
      ...SEQUENCE,
      first: barrierArrival,
      second: anything,
      cure: waitFor('vm_vsrc'),
      isFound: (_, at, second) => barrierArrival(at.kind) && !drainsSources(second),
      next: () => HAZARD_ENDED,
    },
  ];
}
