// Wait states around MFMA and SMFMAC. A, B and C are the sources, and D is the result. Distances
// grow with the passes of the first instruction, which take one wait state each.
import { registerCount, registerRange } from '@gpuc/ir';
import { findChip, type Chip } from '../chips.js';
import { VGPR_BASE } from '../registers.js';
import { instructionTable, type Form } from '../table/index.js';
import {
  accumulator,
  factors,
  reads,
  vectorWrites,
  vgprWrites,
  writes,
  type HazardEnd,
  type Ranges,
} from './ends.js';
import {
  both,
  dgemm,
  dot,
  either,
  except,
  exporting,
  has,
  isCdna3,
  matrix,
  memory,
  named,
  plainValu,
  sgemmOn,
  Trait,
  writesVector,
  xdlOn,
} from './kinds.js';
import { afterExec, LLVM_ONLY, on, Source, type HazardSetting, type Row } from './row.js';

/** The longest distance of any row, and the most passes of any instruction. */
export const LONGEST_DISTANCE = 20;
export const MOST_PASSES = 16;

const AGREED = { rule: 'matrix-hazard', source: Source.guidesAndLlvm } as const;
const FROM_LLVM = { rule: 'matrix-hazard', source: Source.llvm } as const;
const TOLERATED = { rule: 'disputed-hazard', source: 'LLVM; shipped kernels give less' } as const;
const AFTER_MFMA = { first: matrix, distance: LONGEST_DISTANCE } as const;

const valuWrite = both(plainValu, writesVector);
const load = both(memory, writesVector);
const accRead = named(/^v_accvgpr_read/);
const accWrite = named(/^v_accvgpr_write/);

/** The table's form for either format's name of a matrix instruction. */
export function matrixForm(name: string, chip: Chip): Form | undefined {
  const bare = name.replace(/(_(mac|vgprcd|w32|w64|twoaddr|threeaddr|f[468]_f[468]))+$/, '');
  return instructionTable(chip)?.forms(bare).at(0);
}

/** Whether A or B of an f8f6f4 product has 8-bit elements, which shows in its width. */
export function hasByteFactor(end: HazardEnd, width: number): boolean {
  return factors(end).some((range) => registerCount(range) === width);
}

export function passesOf(form: Form, end: HazardEnd): number {
  if (form.passes > 0) return form.passes;
  return (form.mnemonic.includes('32x32') ? 8 : 4) * (hasByteFactor(end, 8) ? 2 : 1);
}

export function mfmaRows({ chip }: HazardSetting): Row[] {
  if (!chip.hasAgprs) return [];
  const isFirstGeneration = chip.family === 'CDNA 1';
  return [
    ...(isFirstGeneration ? gfx908Rows() : [...resultRows(chip), ...inputRows(chip)]),
    ...afterExec(
      'a matrix instruction runs',
      isFirstGeneration ? either(matrix, accWrite) : matrix,
      4,
    ),
    {
      name: 'control leaves for unseen code while an MFMA is still writing %',
      rule: 'call-hazard',
      source: Source.mesa,
      ...AFTER_MFMA,
      second: has(Trait.leavesModule),
      link: [vectorWrites, (): Ranges => [registerRange(VGPR_BASE, 4095)]],
      // The jump is one wait state itself.
      distanceOf: (first) =>
        (isFirstGeneration ? first.passes() + 2 : untilStored(first, chip)) - 1,
    },
    ...(chip.name === 'gfx9-4-generic' ? rowsForGfx950() : []),
  ];
}

/** Generic code runs there too, and its results take longer. */
function rowsForGfx950(): Row[] {
  const chip = findChip('gfx950');
  return (chip ? resultRows(chip) : [])
    .filter(({ source }) => source === Source.guidesAndLlvm)
    .map((row) => ({
      ...row,
      name: `on gfx950, ${row.name}`,
      rule: 'disputed-hazard',
      source: "AMD's ISA guides; LLVM 22 gives generic code the shorter distances of gfx942",
    }));
}

const isSmall = (end: HazardEnd): boolean => end.passes() === 4;

/** Until D may be read by a VALU instruction, or as A or B. */
function untilRead(first: HazardEnd, chip: Chip): number {
  const passes = first.passes(chip);
  if (dgemm(first.kind)) return passes + (isSmall(first) ? 2 : 3);
  if (sgemmOn(chip)(first.kind)) return passes + 2;
  return passes + (chip.family === 'CDNA 4' && passes > 2 ? 4 : 3);
}

function untilStored(first: HazardEnd, chip: Chip): number {
  if (!dgemm(first.kind)) return untilRead(first, chip);
  return isSmall(first) ? 9 : 18;
}

function untilOverwritten(first: HazardEnd, chip: Chip): number {
  if (!dgemm(first.kind)) return untilRead(first, chip);
  return isSmall(first) ? 6 : 11;
}

/** Until another MFMA may take as its C registers that overlap D. */
function untilAccumulated(first: HazardEnd, second: HazardEnd, chip: Chip): number {
  const passes = first.passes(chip);
  const xdl = xdlOn(chip);
  if (!xdl(first.kind)) {
    if (xdl(second.kind)) return 0;
    return dgemm(first.kind) && !isSmall(first) ? passes + 1 : passes;
  }
  if (chip.family === 'CDNA 2') return xdl(second.kind) ? passes : passes + 1;
  return chip.family === 'CDNA 4' && (passes > 2 || xdl(second.kind)) ? passes + 2 : passes + 1;
}

function chains(first: HazardEnd, second: HazardEnd): boolean {
  return first.writes[0] === accumulator(second)[0];
}

function untilChained(first: HazardEnd, second: HazardEnd, chip: Chip): number {
  if (!dgemm(first.kind)) return isCdna3(chip) && first.passes() === 2 ? 2 : 0;
  return isSmall(first) && dgemm(second.kind) && isSmall(second) ? 4 : 0;
}

function resultRows(chip: Chip): Row[] {
  const result = { ...AFTER_MFMA, rule: 'matrix-result-hazard', source: AGREED.source } as const;
  const asAccumulator = { ...AFTER_MFMA, second: matrix, link: [writes, accumulator] } as const;
  return [
    {
      name: 'an MFMA accumulates in % too soon after another writes it',
      ...AGREED,
      ...asAccumulator,
      distanceOf: (first, second) =>
        (chains(first, second) ? untilChained : untilAccumulated)(first, second, chip),
    },
    {
      name: 'an MFMA accumulates in % too soon after one of another kind',
      rule: 'disputed-hazard',
      source: "AMD's ISA guides where the passes differ, else LLVM's open pull request 218363",
      ...asAccumulator,
      distanceOf: (first, second) =>
        chains(first, second) && first.mnemonic() !== second.mnemonic()
          ? Math.min(untilAccumulated(first, second, chip), first.passes() + 1)
          : 0,
    },
    ...on(chip.family === 'CDNA 3', {
      name: 'an MFMA accumulates in % too soon after one with f32 inputs writes it',
      rule: 'disputed-hazard',
      source: "AMD's CDNA 3 guide, but neither its CDNA 4 guide nor LLVM",
      ...asAccumulator,
      first: sgemmOn(chip),
      second: xdlOn(chip),
      distanceOf: (first, second) => (chains(first, second) ? 0 : first.passes()),
    }),
    {
      name: 'an MFMA multiplies % too soon after another writes it',
      ...AGREED,
      ...AFTER_MFMA,
      second: matrix,
      link: [writes, factors],
      distanceOf: (first) => untilRead(first, chip),
    },
    {
      name: 'a memory instruction reads % too soon after an MFMA writes it',
      ...AGREED,
      ...AFTER_MFMA,
      second: either(memory, exporting),
      link: [writes, reads],
      distanceOf: (first) => untilStored(first, chip),
    },
    {
      name: '% is read too soon after an MFMA writes it',
      ...result,
      second: plainValu,
      link: [writes, reads],
      distanceOf: (first) => untilRead(first, chip),
    },
    {
      name: '% is overwritten too soon after an MFMA writes it',
      ...result,
      second: valuWrite,
      link: [writes, writes],
      distanceOf: (first) => untilOverwritten(first, chip),
    },
    ...on(chip.family === 'CDNA 4', {
      name: '% is overwritten too soon after an f64 MFMA writes it',
      rule: 'disputed-hazard',
      source: Source.guides,
      ...AFTER_MFMA,
      first: dgemm,
      second: valuWrite,
      link: [writes, writes],
      distanceOf: (first) => untilRead(first, chip),
    }),
    {
      name: 'a load overwrites % too soon after an MFMA writes it',
      ...LLVM_ONLY,
      ...AFTER_MFMA,
      second: load,
      link: [writes, writes],
      distanceOf: (first) => untilOverwritten(first, chip),
    },
    {
      name: 'an f64 FMA runs too soon after an f64 MFMA',
      ...LLVM_ONLY,
      first: dgemm,
      second: named(/^v_fmac?_f64/),
      distance: 2,
    },
  ];
}

/** Whether an earlier MFMA holds this one back until the first's result is ready anyway. */
function isStalled(first: HazardEnd, second: HazardEnd, needed: number): boolean {
  let passed = 0;
  let sinceFirst: number | undefined;
  for (let at = second.previous(); at !== undefined && passed < MOST_PASSES; at = at.previous()) {
    if (at === first) sinceFirst = passed;
    if (matrix(at.kind)) return (sinceFirst ?? passed + 1) + at.passes() - 1 - passed >= needed;
    passed += at.waitStates;
  }
  return false;
}

/** A VALU instruction writes what an MFMA reads. */
function feedingRows(row: Pick<Row, 'first' | 'second' | 'link'>): Row[] {
  const name = 'a matrix instruction reads % too soon after a VALU instruction writes it';
  const unless = (stalled: boolean) => (first: HazardEnd, second: HazardEnd) =>
    (matrix(second.kind) && isStalled(first, second, 2)) === stalled ? 0 : 2;
  return [
    { name, ...AGREED, ...row, distance: 2, distanceOf: unless(true) },
    {
      name: `${name}, unless an earlier MFMA stalls it`,
      rule: 'disputed-hazard',
      source: `${Source.guidesAndLlvm}; shipped kernels count on the stall`,
      ...row,
      distance: 2,
      distanceOf: unless(false),
    },
  ];
}

function inputRows(chip: Chip): Row[] {
  const overwritesC = { ...AFTER_MFMA, first: xdlOn(chip), link: [accumulator, writes] } as const;
  const untilDone = (first: HazardEnd): number => first.passes() - 1;
  return [
    {
      name: '% is overwritten while an MFMA may still read it',
      ...AGREED,
      ...overwritesC,
      second: valuWrite,
      distanceOf: untilDone,
    },
    {
      name: 'a load overwrites % while an MFMA may still read it',
      ...LLVM_ONLY,
      ...overwritesC,
      second: load,
      distanceOf: untilDone,
    },
    ...feedingRows({ first: except(valuWrite, dot), second: matrix, link: [vectorWrites, reads] }),
    ...on(
      chip.family === 'CDNA 2',
      {
        name: '% is overwritten soon after an MFMA reads it',
        rule: 'unconfirmed-hazard',
        source: "AMD's CDNA 2 guide, but neither its CDNA 4 guide nor LLVM",
        ...overwritesC,
        second: valuWrite,
        distanceOf: (first) => (first.passes() > 2 ? first.passes() + 3 : 0),
      },
      {
        name: 'a memory instruction reads % too soon after a VALU write and an f64 MFMA',
        ...FROM_LLVM,
        first: valuWrite,
        through: dgemm,
        second: memory,
        link: [vectorWrites, reads],
        distance: 2,
      },
    ),
  ];
}

function gfx908Rows(): Row[] {
  const afterMfma = { ...FROM_LLVM, ...AFTER_MFMA } as const;
  const afterAccWrite = { ...FROM_LLVM, first: accWrite } as const;
  const stored = { second: memory, link: [vgprWrites, reads], distance: 2 } as const;
  return [
    ...feedingRows({
      first: valuWrite,
      second: either(matrix, accWrite),
      link: [vgprWrites, reads],
    }),
    {
      name: 'an MFMA accumulates in % too soon after another writes it',
      ...afterMfma,
      second: matrix,
      link: [writes, accumulator],
      distanceOf: (first, second) => (chains(first, second) ? 0 : 2),
    },
    {
      name: 'an MFMA multiplies % too soon after another writes it',
      ...afterMfma,
      second: matrix,
      link: [writes, factors],
      distance: 4,
    },
    {
      name: '% is read too soon after an MFMA writes it',
      ...afterMfma,
      second: accRead,
      link: [writes, reads],
      distanceOf: (first) => first.passes() + 2,
    },
    {
      name: '% is overwritten too soon after an MFMA writes it',
      ...afterMfma,
      second: accWrite,
      link: [writes, writes],
      distanceOf: (first) => first.passes() - 1,
    },
    {
      name: '% is overwritten while an MFMA may still read it',
      ...afterMfma,
      second: accWrite,
      link: [accumulator, writes],
      distanceOf: (first) => first.passes() - 3,
    },
    {
      name: 'an MFMA accumulates in % too soon after it is written',
      ...afterAccWrite,
      second: matrix,
      link: [writes, accumulator],
      distance: 1,
    },
    {
      name: '% is read too soon after v_accvgpr_write',
      ...afterAccWrite,
      second: either(matrix, accRead),
      link: [writes, (end): Ranges => (matrix(end.kind) ? factors(end) : end.reads)],
      distance: 3,
    },
    {
      name: '% is written again too soon after v_accvgpr_write',
      ...afterAccWrite,
      ...LLVM_ONLY,
      second: accWrite,
      link: [writes, writes],
      distance: 3,
    },
    {
      name: 'a memory instruction reads % too soon after v_accvgpr_read',
      ...stored,
      ...TOLERATED,
      first: accRead,
    },
    {
      name: 'a memory instruction reads % too soon after a VALU write and an AGPR move',
      ...stored,
      ...TOLERATED,
      first: valuWrite,
      through: either(accRead, accWrite),
    },
  ];
}
