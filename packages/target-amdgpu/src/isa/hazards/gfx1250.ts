// The workarounds that only gfx1250 needs.
import { firstRegister, HAZARD_ENDED, registerRange } from '@gpuc/ir';
import { MODE_REGISTER_ID, modeChangeOf } from '../modes.js';
import { M0, SGPR_BASE } from '../registers.js';
import { DEPENDENCIES } from './dependencies.js';
import {
  accumulator,
  factors,
  reads,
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
  either,
  except,
  getreg,
  has,
  matrix,
  named,
  plainValu,
  salu,
  setreg,
  smem,
  sparse,
  Trait,
  trans,
  valu,
  vectorNop,
  writesScalar,
} from './kinds.js';
import { hasByteFactor } from './mfma.js';
import {
  APART_BY_VALUS,
  HardwareRegister,
  mayName,
  SEQUENCE,
  Source,
  waitFor,
  type Row,
} from './row.js';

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

/** It takes two cycles, and the sources differ on what may fill the second. */
function afterTrans(name: string, link: Row['link']): Row[] {
  const pair = {
    name,
    first: trans,
    second: except(valu, trans),
    link,
    distance: 1,
    ...APART_BY_VALUS,
  };
  return [
    { ...pair, rule: 'forwarding-hazard', source: Source.llvm, endedBy: () => true },
    {
      ...pair,
      rule: 'disputed-hazard',
      source: 'LLVM; shipped kernels take any instruction between to be enough',
      through: anything,
    },
  ];
}

export function gfx1250Rows(): Row[] {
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
    ...afterTrans('% is read straight after a transcendental instruction writes it', [
      vectorWrites,
      reads,
    ]),
    ...afterTrans('% is overwritten straight after a transcendental instruction reads it', [
      vectorReads,
      writes,
    ]),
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
      name: '% is overwritten while a WMMA may still add it',
      ...afterWmma,
      rule: 'disputed-hazard',
      source: "a wrong result that LLVM's issue 222932 reports; LLVM 22 does not wait",
      second: plainValu,
      link: [accumulator, writes],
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
      rule: 'disputed-hazard',
      source: 'LLVM; most shipped kernels do not pause',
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
