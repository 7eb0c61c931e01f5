// Once the vector unit has read an SGPR, gfx11 and gfx12 may miss a later write of it. Each pattern
// has three instructions: that read, the write, and a read that gets the old value. The write is
// the first end, and the subject of a search is the register.
import { firstRegister, HAZARD_ENDED, registerRange } from '@gpuc/ir';
import { TTMP_BASE, VCC_LO } from '../registers.js';
import type { Dependency } from './dependencies.js';
import {
  eachRegister,
  EXEC,
  includes,
  isSgpr,
  laneMask,
  waitsFor,
  type HazardEnd,
} from './ends.js';
import {
  anything,
  both,
  either,
  has,
  salu,
  scalarAlu,
  smem,
  Trait,
  valu,
  type KindTest,
} from './kinds.js';
import {
  LLVM_ONLY,
  Source,
  waitFor,
  type HazardSetting,
  type PatternRow,
  type Row,
} from './row.js';

/** The states from here up are past the write. */
const WRITTEN = 16;

/** Who writes which registers, and the wait that lets such a write land. */
interface Write {
  readonly unit: string;
  readonly by: KindTest;
  readonly covers: (register: number) => boolean;
  readonly field: Dependency;
}

const isVcc = (register: number): boolean => register >> 1 === VCC_LO >> 1;
const WRITES: readonly Write[] = [
  { unit: 'SALU', by: salu, covers: (register) => register < TTMP_BASE, field: 'sa_sdst' },
  { unit: 'VALU', by: valu, covers: (register) => register < VCC_LO, field: 'va_sdst' },
  { unit: 'vcc-writing', by: valu, covers: isVcc, field: 'va_vcc' },
];

const readsScalar = has(Trait.readsScalar);
const leaves = has(Trait.leavesFunction);
const boundary = has(Trait.leavesFunction | Trait.caller);
const EVERY_SGPR = eachRegister([registerRange(0, TTMP_BASE)]);

export function sgprReuseRows({ chip, waveSize }: HazardSetting): Row[] {
  if (chip.generation === 11 && waveSize === 64) {
    return WRITES.flatMap((write) => [maskRow(write), eagerMaskRow(write)]);
  }
  if (chip.family !== 'RDNA 4') return [];
  const [bySalu, ...byValu] = WRITES;
  // The copy and fill kernels of AMD's runtime have no wait after either unit's writes.
  const broken = (row: Row): Row => ({ ...row, level: 'warning' });
  return [
    broken(pairRow(bySalu, both(valu, readsScalar), 11)),
    broken({
      ...pairRow(bySalu, both(salu, readsScalar), 10),
      name: nameOf(bySalu, 'is read again'),
    }),
    { ...pairRow(bySalu, both(either(salu, valu), readsScalar)), ...LLVM_ONLY },
    ...byValu.map((write) => broken(pairRow(write, both(valu, readsScalar)))),
    ...WRITES.map((write): Row => ({
      ...pairRow(write, leaves),
      name: nameOf(write, 'may be read by another function'),
      rule: 'call-hazard',
      source: Source.llvm,
      subjects: () => EVERY_SGPR.filter(write.covers),
    })),
  ];
}

function nameOf({ unit }: Write, use: string): string {
  return `% ${use} before a ${unit} instruction's write of it has landed`;
}

function common(write: Write, second: KindTest): Omit<PatternRow, 'name' | 'isFound' | 'next'> {
  return {
    rule: 'sgpr-hazard',
    source: Source.llvmAndMesa,
    first: both(write.by, has(Trait.writesScalar)),
    second,
    cure: waitFor(write.field),
    subjects: (end) => eachRegister(end.reads.filter(isSgpr)).filter(write.covers),
    pastFirst: WRITTEN,
  };
}

/** A scalar read of an SGPR waits for the vector unit's writes of any, and one of vcc for those of vcc. */
function waitsForValu(at: HazardEnd, subject: number): boolean {
  const isAlike = (range: number): boolean =>
    isSgpr(range) && isVcc(firstRegister(range)) === isVcc(subject);
  return salu(at.kind) && at.reads.some(isAlike);
}

/** gfx12. Up to the write, a state counts SALU instructions; past it, adjacent `ds_nop`s. */
function pairRow(write: Write, second: KindTest, saluLimit?: number): PatternRow {
  const isWrite = (at: HazardEnd, subject: number): boolean =>
    write.by(at.kind) && includes(at.writes, subject);
  // Another function may have read any pair.
  const marks = (at: HazardEnd, subject: number): boolean =>
    boundary(at.kind) ||
    (valu(at.kind) && (includes(at.reads, subject) || includes(at.reads, subject ^ 1)));
  return {
    name: nameOf(write, 'is read'),
    ...common(write, second),
    isFound: (state, at, _, subject) =>
      (state >= WRITTEN || (isWrite(at, subject) && !boundary(at.kind))) && marks(at, subject),
    next: (state, at, __, subject) => {
      const { kind } = at;
      if (state >= WRITTEN) {
        if (kind.info.name !== 'ds_nop') return WRITTEN;
        return state + 1 - WRITTEN === 4 * (at.reads.some(isWholeExec) ? 2 : 1)
          ? HAZARD_ENDED
          : state + 1;
      }
      if (boundary(kind)) return HAZARD_ENDED;
      if (isWrite(at, subject)) return WRITTEN;
      const { unit } = kind.info;
      if (smem(kind) || unit === 'buffer' || unit === 'image') return HAZARD_ENDED;
      if (waitsFor(at, write.field)) return HAZARD_ENDED;
      if (write.by === valu) return waitsForValu(at, subject) ? HAZARD_ENDED : state;
      if (saluLimit === undefined || !scalarAlu(kind)) return state;
      return state + 1 === saluLimit ? HAZARD_ENDED : state + 1;
    },
  };
}

const isWholeExec = (range: number): boolean => range === EXEC;

/** Past the write: a wait has been passed, which settles any earlier write. */
const WAITED = WRITTEN + 1;

/** gfx11 in wave64, where the read that marks a register is one as a lane mask. */
function maskRow(write: Write, isEndedByScalarRead = true): PatternRow {
  const second = write.by === valu ? valu : either(salu, valu);
  return {
    name: nameOf(write, 'was a lane mask, and is read'),
    ...common(write, both(second, readsScalar)),
    isFound: (state, at, _, subject) => state >= WRITTEN && includes(laneMask(at), subject),
    next: (state, at, _, subject) => {
      if (state < WRITTEN) {
        if (write.by(at.kind) && includes(at.writes, subject)) return WRITTEN;
        const hasLanded =
          waitsFor(at, write.field) || (write.by === valu && waitsForValu(at, subject));
        return hasLanded ? HAZARD_ENDED : state;
      }
      if (WRITES.some(({ field }) => waitsFor(at, field))) return WAITED;
      if (state === WAITED && includes(at.writes, subject)) return HAZARD_ENDED;
      return isEndedByScalarRead && valu(at.kind) && readsScalar(at.kind) ? HAZARD_ENDED : state;
    },
  };
}

/** LLVM waits straight after the write, whether or not the register is read again. */
function eagerMaskRow(write: Write): PatternRow {
  return {
    ...maskRow(write, false),
    name: `% was a lane mask, and a ${write.unit} instruction's write of it is not waited for`,
    ...LLVM_ONLY,
    second: anything,
    subjects: (end) => {
      const previous = end.previous();
      if (previous === undefined || !write.by(previous.kind) || waitsFor(end, write.field))
        return [];
      return eachRegister(previous.writes).filter(write.covers);
    },
  };
}
