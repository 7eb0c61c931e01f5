// Results that gfx11 and gfx12 forward wrongly, and LDS loads that overtake other instructions.
import { HAZARD_ENDED, registerRange } from '@gpuc/ir';
import { NO_REGISTER } from '../registers.js';
import { dependencyCount } from './dependencies.js';
import {
  eachRegister,
  overlapOf,
  reads,
  vectorReads,
  vectorUses,
  vectorWrites,
  waitsFor,
  writes,
  type HazardEnd,
  type Registers,
} from './ends.js';
import { both, exporting, has, ldsLoad, memory, salu, Trait, trans, valu } from './kinds.js';
import { waitsForAll } from './rdna.js';
import { on, Source, waitFor, type HazardSetting, type Row } from './row.js';

export function forwardingRows({ chip, waveSize }: HazardSetting): Row[] {
  return [
    ...on(chip.family === 'RDNA 3', TRANS_USE),
    ...on(
      chip.generation === 11 && waveSize === 64,
      partialForwarding('% and another source', eachOperand),
      {
        ...partialForwarding('% and another register', eachWord),
        rule: 'disputed-hazard',
        source: Source.mesa,
      },
    ),
    ...on(chip.generation >= 11, LOAD_AFTER_VALU, LOAD_AFTER_MEMORY),
  ];
}

/** Memory instructions and exports wait for every VALU result. */
function drainsValu(end: HazardEnd): boolean {
  return memory(end.kind) || exporting(end.kind) || waitsFor(end, 'va_vdst');
}

const FORWARDED = {
  rule: 'forwarding-hazard',
  source: Source.llvmAndMesa,
  second: valu,
  cure: waitFor('va_vdst'),
} as const;

/** A state counts the VALU instructions passed, plus this once one of them was transcendental. */
const TRANS_PASSED = 16;
/** A transcendental result has landed after so many VALU instructions. */
const TRANS_LATENCY = 6;

const TRANS_USE: Row = {
  name: '% is read too soon after a transcendental instruction writes it',
  ...FORWARDED,
  first: trans,
  reach: TRANS_LATENCY,
  link: [vectorWrites, reads],
  isFound: (_, at, second) =>
    trans(at.kind) && overlapOf(vectorWrites(at), second.reads) !== NO_REGISTER,
  next: (state, at) => {
    if (drainsValu(at)) return HAZARD_ENDED;
    if (!valu(at.kind)) return state;
    const isOver =
      state % TRANS_PASSED === TRANS_LATENCY - 1 || (trans(at.kind) && state >= TRANS_PASSED);
    return isOver ? HAZARD_ENDED : state + 1 + (trans(at.kind) ? TRANS_PASSED : 0);
  },
};

// The pattern is: a write of X, a scalar write of exec, a write of Y, and a read of both. A state
// holds a count of VALU instructions, the stage, and a bit for each source whose write it has passed.
const COUNT = 7;
const PAST_Y = 8;
const PAST_EXEC = 16;
const SOURCE_SHIFT = 5;
const MOST_SOURCES = 24;

const saluWritesExec = both(salu, has(Trait.writesExec));

/** LLVM takes each operand as one source, and Mesa each of its registers. */
const eachOperand: Registers = (end) => [...new Set(vectorReads(end))];
const eachWord: Registers = (end) =>
  eachRegister(vectorReads(end)).map((register) => registerRange(register, 1));

function partialForwarding(name: string, sourcesOf: Registers): Row {
  const sourcesWritten = (at: HazardEnd, second: HazardEnd): number =>
    (valu(at.kind) ? sourcesOf(second).slice(0, MOST_SOURCES) : []).reduce(
      (bits, source, index) =>
        bits | (Number(overlapOf(at.writes, [source]) !== NO_REGISTER) << index),
      0,
    );
  return {
    name: `${name} are forwarded from either side of a change of exec`,
    ...FORWARDED,
    first: valu,
    link: [vectorWrites, reads],
    isFound: (state, at, second) =>
      (state & PAST_EXEC) !== 0 && (sourcesWritten(at, second) & ~(state >> SOURCE_SHIFT)) !== 0,
    next: (state, at, second) => {
      if (drainsValu(at)) return HAZARD_ENDED;
      if (saluWritesExec(at.kind)) return state & PAST_Y ? state | PAST_EXEC : state;
      if (!valu(at.kind)) return state;
      const written = sourcesWritten(at, second) << SOURCE_SHIFT;
      if (written !== 0 && (state & PAST_Y) === 0) return PAST_Y | written;
      return (state & COUNT) === (state & PAST_Y ? 2 : 4) ? HAZARD_ENDED : (state | written) + 1;
    },
  };
}

const LOAD_AFTER_VALU: Row = {
  name: 'an LDS load overwrites % while a VALU instruction may still use it',
  rule: 'lds-load-hazard',
  source: Source.llvmAndMesa,
  first: valu,
  second: ldsLoad,
  link: [vectorUses, writes],
  cure: waitFor('va_vdst'),
  isFound: (state, at, second) => {
    if (!valu(at.kind) || overlapOf(vectorUses(at), second.writes) === NO_REGISTER) return false;
    // A transcendental instruction finishes out of order, so no count above 0 proves anything.
    const safe = trans(at.kind) || state >= TRANS_PASSED ? 0 : state;
    return dependencyCount(second.dependencies, 'va_vdst') > safe;
  },
  next: (state, at) => {
    if (drainsValu(at)) return HAZARD_ENDED;
    if (!valu(at.kind)) return state;
    if (state % TRANS_PASSED === 14) return HAZARD_ENDED;
    return (state + 1) | (trans(at.kind) ? TRANS_PASSED : 0);
  },
};

const LOAD_AFTER_MEMORY: Row = {
  name: 'an LDS load overwrites % while a memory instruction may still use it',
  rule: 'lds-load-hazard',
  source: Source.llvmAndMesa,
  first: memory,
  second: ldsLoad,
  link: [vectorUses, (end): readonly number[] => (waitsFor(end, 'vm_vsrc') ? [] : end.writes)],
  cure: waitFor('vm_vsrc'),
  endedBy: (end) =>
    valu(end.kind) || exporting(end.kind) || waitsFor(end, 'vm_vsrc') || waitsForAll(end),
};
