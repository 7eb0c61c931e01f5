/** Finds, by a backward analysis, the instructions on which some wanted values and the branches depend. */
import { firstRegister, registerCount } from '../../capabilities/instructions.js';
import type { LdsAccess, ValueTerm } from '../../capabilities/values.js';
import { solveDataflow } from '../../graph/dataflow.js';
import type { Block, Instruction } from '../../model/model.js';
import {
  DemandTracker,
  joinDemands,
  LEFTOVER,
  needsOffLanes,
  widthOf,
  type Demands,
} from './demands.js';
import type { Machine, Statement } from './machine.js';
import { RegisterMap } from './register-map.js';

export interface Write {
  readonly register: number;
  readonly value: ValueTerm;
  /** Some lanes may be off, and the old value that they keep matters later. */
  readonly isMasked: boolean;
}

/** An instruction of the slice. */
export interface Action {
  readonly instruction: Instruction;
  readonly assignments: readonly Write[];
  readonly access: LdsAccess | undefined;
  /** The terms that are wanted ahead of it. */
  readonly wanted: readonly ValueTerm[];
  /** A call, unknown code or an unusual barrier: it may reach LDS, and wait for other waves. */
  readonly isOpaque: boolean;
}

/** A block, or the part of one that barriers delimit. */
export interface Segment {
  readonly index: number;
  readonly block: Block;
  readonly first: Instruction | undefined;
  readonly actions: readonly Action[];
  readonly demands: Demands;
  /** The barrier that ends it. Its one successor is then the rest of the block. */
  readonly barrier: Instruction | undefined;
  /** With a `condition`, the first is taken if that is 1. */
  readonly successors: readonly Segment[];
  readonly condition: ValueTerm | undefined;
}

/** The terms that are wanted ahead of an instruction, if any. */
export type Wanted = (statement: Statement) => readonly ValueTerm[] | undefined;

const UNKNOWN: ValueTerm = { kind: 'unknown' };
/** Nothing is known of it either, but it is not free to be anything. */
const LEFT_OUT: ValueTerm = { kind: 'opaque', source: 'lanes', name: 'left out', inputs: [] };
const NONE: readonly never[] = [];

/**
 * Gives the segments in the order of the code; the first is the entry. With `followsData` it also
 * holds what decides the addresses of loads, and the inputs of operations across lanes.
 */
export function sliceOf(machine: Machine, wanted: Wanted, followsData = false): Segment[] {
  return new Slicer(machine, wanted, followsData ? 'data' : 'addresses').segments();
}

/** The same segments with nothing computed: every wanted value and every branch is unknown. */
export function outlineOf(machine: Machine, wanted: Wanted): Segment[] {
  const unknowns: Wanted = (statement) => wanted(statement)?.map(() => UNKNOWN);
  return new Slicer(machine, unknowns, 'nothing').segments();
}

type DraftSegment = { -readonly [Key in keyof Segment]: Segment[Key] };

class Slicer {
  /** By block, from its last walk. */
  private readonly drafts: DraftSegment[][] = [];
  /** By block: it leads to nothing that is wanted, and to no barrier. A wave may as well end there. */
  private readonly isLast: readonly boolean[];

  constructor(
    private readonly machine: Machine,
    private readonly wanted: Wanted,
    private readonly follows: 'nothing' | 'addresses' | 'data',
  ) {
    this.isLast = lastBlocks(machine, wanted);
  }

  segments(): Segment[] {
    const { func, conditions, cycles } = this.machine;
    const { blocks, graph } = func;
    const nothing: Demands = new RegisterMap(this.machine.slots);
    solveDataflow<Demands>(graph, {
      direction: 'backward',
      seeds: new Map(blocks.map(({ index }) => [index, nothing])),
      cycles,
      transfer: (node, after) => this.walk(blocks[node], after),
      join: joinDemands,
    });
    const segments: DraftSegment[] = [];
    this.drafts.forEach((parts, node) => {
      const taken = conditions[node]?.ifOne.index;
      const next = (this.isLast[node] ? NONE : graph.successors[node]).toSorted(
        (a, b) => Number(b === taken) - Number(a === taken),
      );
      parts.forEach((part, at) => {
        part.successors = part.barrier ? [parts[at + 1]] : next.map((to) => this.drafts[to][0]);
        part.index = segments.push(part) - 1;
      });
    });
    return segments;
  }

  private walk(block: Block, after: Demands): Demands {
    const tracker = new DemandTracker(this.machine, this.follows === 'data', after);
    const statements = this.machine.statements[block.index];
    const parts: DraftSegment[] = [];
    const branch =
      this.follows === 'nothing' || this.isLast[block.index]
        ? undefined
        : this.machine.conditions[block.index]?.condition;
    if (branch !== undefined) tracker.add(branch, 0, true);
    let actions: Action[] = [];
    let barrier: Instruction | undefined;
    const close = (first: Instruction | undefined, demands: Demands): void => {
      const condition = barrier ? undefined : branch;
      actions.reverse();
      parts.push({
        index: 0,
        block,
        first,
        actions,
        demands,
        barrier,
        successors: NONE,
        condition,
      });
    };
    for (let at = statements.length - 1; at >= 0; at--) {
      const statement = statements[at];
      if (statement.barrier === 'work-group') {
        close(statement.instruction.next, tracker.demands.copy());
        actions = [];
        barrier = statement.instruction;
      }
      const action = this.actionOf(statement, tracker);
      if (action !== undefined) actions.push(action);
    }
    close(block.first, tracker.demands);
    this.drafts[block.index] = parts.reverse();
    return tracker.demands;
  }

  /** Also takes the demands from after the instruction to ahead of it. */
  private actionOf(statement: Statement, tracker: DemandTracker): Action | undefined {
    const { instruction, access, clobbersAll } = statement;
    if (this.machine.mayEnableLanes(statement)) tracker.extendToOffLanes();
    const written = demandedWrites(statement, tracker.demands);
    const wanted = this.wanted(statement) ?? NONE;
    const isOpaque = clobbersAll || statement.barrier === 'other';
    if (written === undefined && wanted.length === 0 && !isOpaque) return undefined;

    const assignments = written === undefined ? NONE : this.writesOf(statement, written, tracker);
    for (const term of wanted) tracker.add(term, 32, false);
    if (wanted.length > 0 && this.follows !== 'nothing') tracker.raiseExec();
    return { instruction, assignments, access, wanted, isOpaque };
  }

  private writesOf(
    statement: Statement,
    registers: readonly number[],
    tracker: DemandTracker,
  ): Write[] {
    const { machine } = this;
    const all = statement.clobbersAll ? NONE : machine.assignmentsOf(statement);
    const demands = registers.map((register) => tracker.demands.get(register) ?? 0);
    for (const register of registers) tracker.demands.set(register, undefined);
    return registers.map((register, at) => {
      const width = widthOf(demands[at]);
      const found = all.findLast((one) => one.register === register);
      if (found === undefined || isUnpredictable(found.value))
        return { register, value: UNKNOWN, isMasked: false };
      if (width === LEFTOVER && this.follows !== 'data' && !isInteger(found.value))
        return { register, value: LEFT_OUT, isMasked: false };
      const obeysExec = machine.instructions.isVectorRegister(register) && !found.ignoresExec;
      const isMasked = obeysExec && statement.mayBeMasked && needsOffLanes(demands[at]);
      tracker.add(found.value, width, !obeysExec);
      if (isMasked) {
        tracker.raise(register, LEFTOVER, true);
        tracker.raiseExec();
      }
      return { register, value: found.value, isMasked };
    });
  }
}

/** For each block, whether no block after it has a statement that matters to the slice. */
function lastBlocks({ func, statements }: Machine, wanted: Wanted): boolean[] {
  const matters = (statement: Statement): boolean =>
    statement.clobbersAll || statement.barrier !== undefined || wanted(statement) !== undefined;
  const isLast = statements.map(() => true);
  const reached = new Set([...statements.keys()].filter((node) => statements[node].some(matters)));
  for (const node of reached) {
    for (const earlier of func.graph.predecessors[node]) {
      isLast[earlier] = false;
      reached.add(earlier);
    }
  }
  return isLast;
}

function demandedWrites(
  { writes, clobbersAll }: Statement,
  demands: Demands,
): number[] | undefined {
  if (clobbersAll) return demands.keys();
  let written: number[] | undefined;
  for (let i = 0; i < writes.length; i++) {
    const first = firstRegister(writes[i]);
    for (let register = first + registerCount(writes[i]) - 1; register >= first; register--)
      if (demands.get(register) !== undefined) (written ??= []).push(register);
  }
  return written;
}

function isUnpredictable(term: ValueTerm): boolean {
  return typeof term !== 'number' && term.kind === 'unknown';
}

function isInteger(term: ValueTerm): boolean {
  if (typeof term === 'number') return true;
  if (term.kind === 'ballot') return isInteger(term.condition);
  return term.kind === 'binary' ? isInteger(term.left) : term.kind !== 'opaque';
}
