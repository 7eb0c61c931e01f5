// Wait states between ordinary instructions, from gfx6 to gfx950.
import { firstRegister, registerCount } from '@gpuc/ir';
import { MODE_REGISTER_ID, VSKIP_BIT } from '../modes.js';
import { M0, VCC_LO } from '../registers.js';
import {
  eachRegister,
  includes,
  isSgpr,
  laneMask,
  laneSelect,
  only,
  scalarOperands,
  scalarReads,
  scalarWrites,
  vectorReads,
  wideData,
  writes,
  type HazardEnd,
} from './ends.js';
import { vectorResultRows } from './gcn-vector-results.js';
import {
  both,
  dpp,
  either,
  except,
  getreg,
  has,
  interpolation,
  isCdna3,
  laneAccess,
  laneSwap,
  memory,
  named,
  salu,
  scalarAlu,
  selectsLane,
  setreg,
  smem,
  Trait,
  valu,
  valuWritesVector,
  vmem,
  writesVector,
  type KindTest,
} from './kinds.js';
import {
  afterExec,
  AGREED,
  HardwareRegister,
  LLVM_ONLY,
  mayName,
  MESA_ONLY,
  on,
  Source,
  type DistanceRow,
  type HazardSetting,
  type Row,
} from './row.js';

const valuWritesScalar = both(valu, has(Trait.writesScalar));
const valuWritesExec = both(valu, has(Trait.writesExec));
const valuReadsScalar = both(valu, has(Trait.readsScalar));
const saluWritesM0 = both(salu, has(Trait.writesM0));
const buffer: KindTest = ({ info }) => info.unit === 'buffer';
const image: KindTest = ({ info }) => info.unit === 'image';
const store: KindTest = (kind) => vmem(kind) && kind.info.stores;

export function gcnRows(setting: HazardSetting): Row[] {
  return [
    ...hardwareRegisterRows(setting),
    ...scalarResultRows(setting),
    ...vectorResultRows(setting),
    ...storeRows(setting),
    ...m0Rows(setting),
  ];
}

function writesVskip(end: HazardEnd): boolean {
  const field = end.hardwareRegister();
  if (field === undefined) return true;
  const { id, offset, size } = field;
  return id === MODE_REGISTER_ID && offset <= VSKIP_BIT && VSKIP_BIT < offset + size;
}

function hardwareRegisterRows({ chip }: HazardSetting): Row[] {
  const rule = 'setreg-hazard';
  const ofSameRegister = (distance: number): Pick<DistanceRow, 'distance' | 'distanceOf'> => ({
    distance,
    distanceOf: (first, second) => (mayName(first, second.hardwareRegister()?.id) ? distance : 0),
  });
  return [
    {
      name: 'a hardware register is read too soon after it is set',
      rule,
      ...AGREED,
      first: setreg,
      second: getreg,
      ...ofSameRegister(2),
    },
    {
      name: 'a hardware register is set again too soon',
      rule,
      ...AGREED,
      first: setreg,
      second: setreg,
      ...ofSameRegister(chip.generation < 8 ? 1 : 2),
    },
    ...on(chip.generation >= 8, {
      name: 'a trap handler returns too soon after TRAPSTS is set',
      rule,
      ...AGREED,
      first: setreg,
      second: named(/^s_rfe/),
      distance: 1,
      distanceOf: (first) => Number(mayName(first, HardwareRegister.trapStatus)),
    }),
    {
      name: 'MODE is read too soon after s_setvskip',
      rule,
      source: Source.guides,
      first: named(/^s_setvskip$/),
      second: getreg,
      distance: 2,
      distanceOf: (_, second) => (mayName(second, MODE_REGISTER_ID) ? 2 : 0),
    },
    {
      name: "a vector instruction runs too soon after MODE's vskip bit is set",
      rule: 'disputed-hazard',
      source: "AMD's ISA guides and Mesa, but not LLVM",
      first: setreg,
      second: either(valu, memory),
      distance: 2,
      distanceOf: (first) => (writesVskip(first) ? 2 : 0),
    },
  ];
}

/** The scalar unit waits for the first's result by itself, and the second gets what that unit made of it. */
function passesThroughSalu(first: HazardEnd, second: HazardEnd): boolean {
  const between = second.previous();
  if (between === undefined || !scalarAlu(between.kind)) return false;
  return eachRegister(scalarWrites(first))
    .filter((register) => includes(second.reads, register))
    .every((register) => includes(between.reads, register) && includes(between.writes, register));
}

function scalarResultRows({ chip }: HazardSetting): Row[] {
  const { generation } = chip;
  const asOperand = {
    first: valuWritesScalar,
    second: valuReadsScalar,
    link: [scalarWrites, scalarOperands],
    distance: 2,
  } as const;
  return [
    {
      name: '% selects a lane too soon after a VALU instruction writes it',
      rule: 'lane-hazard',
      ...AGREED,
      first: valuWritesScalar,
      second: selectsLane,
      link: [writes, laneSelect],
      distance: 4,
    },
    {
      name: 'v_div_fmas reads vcc too soon after a VALU instruction writes it',
      rule: 'lane-hazard',
      ...AGREED,
      first: both(valu, has(Trait.writesVcc)),
      second: named(/^v_div_fmas/),
      distance: 4,
    },
    {
      name: 'a vector memory instruction reads % too soon after a VALU instruction writes it',
      ...(generation >= 8 ? { rule: 'scalar-address-hazard', ...AGREED } : MESA_ONLY),
      first: valuWritesScalar,
      second: vmem,
      link: [writes, scalarReads],
      distance: 5,
    },
    ...on(
      generation === 6,
      {
        name: 'a scalar load reads % too soon after a VALU instruction writes it',
        rule: 'scalar-address-hazard',
        source: Source.llvmAndMesa,
        first: valuWritesScalar,
        second: smem,
        link: [writes, scalarReads],
        distance: 4,
      },
      {
        name: 'a scalar buffer load reads % too soon after a SALU instruction writes it',
        rule: 'scalar-address-hazard',
        source: Source.llvmAndMesa,
        first: both(salu, has(Trait.writesScalar)),
        second: named(/^s_buffer_load/),
        link: [writes, scalarReads],
        distance: 4,
      },
    ),
    ...on(generation >= 8, ...afterExec('a DPP instruction runs', dpp, 5), {
      name: 'a vector memory instruction runs too soon after a VALU instruction writes exec',
      ...LLVM_ONLY,
      first: valuWritesExec,
      second: vmem,
      distance: 5,
    }),
    {
      name: 'vccz or execz is read too soon after a VALU instruction writes %',
      rule: 'exec-hazard',
      source: Source.guides,
      first: both(valu, has(Trait.writesVcc | Trait.writesExec)),
      second: both(valu, has(Trait.readsZeroFlag)),
      link: [writes, only(scalarOperands, (range) => firstRegister(range) >= VCC_LO)],
      distance: 5,
    },
    ...on(!isCdna3(chip), {
      name: '% is read as a number too soon after a VALU instruction writes it as a mask',
      rule: 'unconfirmed-hazard',
      source: Source.guides,
      first: both(valu, has(Trait.writesVcc)),
      second: valuReadsScalar,
      link: [only(writes, (range) => includes([range], VCC_LO)), scalarOperands],
      distance: 1,
    }),
    ...on(
      isCdna3(chip),
      {
        name: '% is read too soon after a VALU instruction writes it',
        rule: 'scalar-operand-hazard',
        ...AGREED,
        ...asOperand,
        distanceOf: (first, second) => (passesThroughSalu(first, second) ? 0 : 2),
      },
      {
        name: '% is read soon after a VALU instruction writes it, though a SALU one updates it between',
        ...LLVM_ONLY,
        ...asOperand,
        distanceOf: (first, second) => (passesThroughSalu(first, second) ? 2 : 0),
      },
      {
        name: '% is read as a mask too soon after a VALU instruction writes it',
        ...LLVM_ONLY,
        first: valuWritesScalar,
        second: both(valu, ({ info }) => info.readsMask),
        link: [scalarWrites, laneMask],
        distance: 2,
      },
      ...afterExec('a lane is read or written', laneAccess, 4),
    ),
    ...on(chip.family === 'CDNA 4', ...afterExec('lanes are swapped', laneSwap, 4)),
  ];
}

function hasRegisterOffset(end: HazardEnd): boolean {
  const isOffset = (range: number): boolean =>
    registerCount(range) === 1 && (isSgpr(range) || firstRegister(range) === M0);
  return buffer(end.kind) && end.reads.some(isOffset);
}

function storeRows({ chip }: HazardSetting): Row[] {
  const distance = isCdna3(chip) ? 2 : 1;
  const wideStore = { first: except(store, image), link: [wideData, writes] } as const;
  return [
    {
      name: '% is overwritten while a store may still read it',
      ...(chip.generation >= 7 ? { rule: 'store-data-hazard', ...AGREED } : MESA_ONLY),
      ...wideStore,
      second: valuWritesVector,
      distance,
      distanceOf: (first) => (hasRegisterOffset(first) ? 0 : distance),
    },
    ...on(isCdna3(chip), {
      name: '% is overwritten while a store with a scalar offset may still read it',
      rule: 'disputed-hazard',
      source: "a fault measured on gfx950 (LLVM's pull request 197267); AMD's guides exempt it",
      ...wideStore,
      second: valuWritesVector,
      distance: 1,
      distanceOf: (first) => Number(hasRegisterOffset(first)),
    }),
    {
      name: 'a load overwrites % while a store may still read it',
      rule: 'unconfirmed-hazard',
      source: Source.guides,
      ...wideStore,
      second: except(writesVector, valu),
      distance: 1,
      distanceOf: (first) => Number(!hasRegisterOffset(first)),
    },
    {
      name: '% is overwritten while an image store may still read it',
      rule: 'disputed-hazard',
      source: "AMD's CDNA 2 guide and Mesa, but not LLVM",
      first: both(store, image),
      second: writesVector,
      link: [(end): readonly number[] => vectorReads(end).slice(0, 1), writes],
      distance: 1,
      distanceOf: (first) =>
        Number(
          registerCount(vectorReads(first)[0]) > 2 && registerCount(scalarReads(first)[0]) === 4,
        ),
    },
  ];
}

function m0Rows({ chip }: HazardSetting): Row[] {
  const afterM0 = { first: saluWritesM0, distance: 1 } as const;
  const intoLds = has(Trait.loadsIntoLds);
  const bufferLoad: KindTest = (kind) => buffer(kind) && kind.info.operation === 'load';
  return [
    {
      name: 'a message or a GDS access reads m0 too soon after it is written',
      ...(chip.generation >= 8 ? { rule: 'm0-hazard', ...AGREED } : MESA_ONLY),
      ...afterM0,
      second: either(named(/^s_(sendmsg(halt)?|ttracedata)$/), has(Trait.gds)),
    },
    ...on(
      chip.generation === 9,
      {
        name: 'm0 is used as an index or an address too soon after it is written',
        rule: 'm0-hazard',
        ...AGREED,
        ...afterM0,
        second: either(named(/^s_movrel|^ds_\w+_addtid/), interpolation, has(Trait.readsLdsDirect)),
      },
      {
        name: 'a transfer between memory and LDS reads m0 too soon after it is written',
        rule: 'lds-dma-hazard',
        ...AGREED,
        ...afterM0,
        second: except(intoLds, bufferLoad),
      },
      {
        name: 'a buffer load into LDS reads m0 too soon after it is written',
        ...LLVM_ONLY,
        ...afterM0,
        second: both(intoLds, bufferLoad),
      },
    ),
  ];
}
