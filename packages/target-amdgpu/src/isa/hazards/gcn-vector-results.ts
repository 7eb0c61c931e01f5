// Wait states after an ordinary instruction writes a VGPR, from gfx6 to gfx950.
import { firstRegister } from '@gpuc/ir';
import {
  dppSource,
  factors,
  includes,
  reads,
  uses,
  vectorWrites,
  writes,
  type HazardEnd,
} from './ends.js';
import {
  both,
  dot,
  dpp,
  either,
  except,
  exporting,
  has,
  interpolation,
  isCdna3,
  laneSwap,
  matrix,
  memory,
  named,
  readLane,
  Trait,
  trans,
  valu,
  valuWritesVector,
  writesVector,
} from './kinds.js';
import { AGREED, LLVM_ONLY, MESA_ONLY, on, Source, type HazardSetting, type Row } from './row.js';

/** Its result goes to the high half whatever its operands say. */
const mixesIntoHighHalf = named(/^v_(fma|mad)_mixhi_/);

export function vectorResultRows({ chip }: HazardSetting): Row[] {
  const forwarded = { rule: 'forwarding-hazard', ...AGREED } as const;
  return [
    ...on(
      chip.generation >= 8,
      {
        name: 'a DPP instruction reads % too soon after a VALU instruction writes it',
        rule: 'shuffle-hazard',
        ...AGREED,
        first: valuWritesVector,
        second: dpp,
        link: [writes, dppSource],
        distance: 2,
      },
      {
        name: 'a DPP instruction uses % too soon after it is written',
        ...LLVM_ONLY,
        first: writesVector,
        second: dpp,
        link: [vectorWrites, uses],
        distance: 2,
      },
    ),
    ...on(chip.generation === 6, {
      name: 'a lane of % is read too soon after an interpolation writes it',
      ...MESA_ONLY,
      first: interpolation,
      second: readLane,
      link: [vectorWrites, reads],
      distance: 1,
    }),
    ...on(
      isCdna3(chip),
      {
        name: '% is read too soon after a transcendental instruction writes it',
        ...forwarded,
        first: trans,
        second: except(valu, trans),
        link: [vectorWrites, reads],
        distance: 1,
      },
      {
        name: 'a part of % is kept too soon after a transcendental instruction writes it',
        rule: 'disputed-hazard',
        source:
          "AMD's ISA guides, if keeping a part is a use; LLVM takes it for one only after a partial write",
        first: trans,
        second: except(has(Trait.shiftsResult | Trait.narrowsResult), trans),
        link: [vectorWrites, writes],
        distance: 1,
      },
      {
        name: '% is used too soon after a write to a part of it',
        ...forwarded,
        first: either(has(Trait.shiftsResult), both(mixesIntoHighHalf, has(Trait.looksShifted))),
        second: valu,
        link: [vectorWrites, uses],
        distance: 1,
      },
      {
        name: '% is used too soon after a write to its high half',
        rule: 'disputed-hazard',
        source: "AMD's ISA guides, which name any shifted result; LLVM waits only with op_sel_hi",
        first: except(mixesIntoHighHalf, has(Trait.looksShifted)),
        second: valu,
        link: [vectorWrites, uses],
        distance: 1,
      },
      {
        name: '% is used too soon after a write to its lowest part',
        rule: 'disputed-hazard',
        source: "LLVM; AMD's ISA guides name only results that are shifted",
        first: has(Trait.narrowsResult),
        second: valu,
        link: [vectorWrites, uses],
        distance: 1,
      },
      {
        name: '% is used too soon after a packed instruction writes it',
        ...LLVM_ONLY,
        first: has(Trait.looksShifted),
        second: valu,
        link: [vectorWrites, uses],
        distance: 1,
      },
      {
        name: 'a lane of % is read too soon after a VALU instruction writes it',
        rule: 'lane-hazard',
        ...AGREED,
        first: valuWritesVector,
        second: readLane,
        link: [vectorWrites, reads],
        distance: 1,
      },
    ),
    ...on(chip.family === 'CDNA 4', {
      name: 'the lanes of % are swapped too soon after a VALU instruction writes it',
      rule: 'shuffle-hazard',
      ...AGREED,
      first: valuWritesVector,
      second: laneSwap,
      link: [vectorWrites, reads],
      distance: 2,
    }),
    ...on(
      chip.family === 'CDNA 2' || isCdna3(chip),
      {
        name: '% is used too soon after a dot product writes it',
        ...forwarded,
        first: dot,
        second: except(either(valu, memory, exporting), matrix),
        link: [vectorWrites, uses],
        distance: 3,
        distanceOf: (first, second) => (chains(first, second) ? 0 : 3),
      },
      {
        name: 'an MFMA reads % too soon after a dot product writes it',
        rule: 'forwarding-hazard',
        source: Source.guides,
        first: dot,
        second: matrix,
        link: [vectorWrites, reads],
        distance: 3,
      },
    ),
  ];
}

/** A dot product may pass its result straight to the accumulator of another of its kind. */
function chains(first: HazardEnd, second: HazardEnd): boolean {
  const isSame = first.kind.info.name === second.kind.info.name;
  return isSame && !includes(factors(second), firstRegister(first.writes[0]));
}
