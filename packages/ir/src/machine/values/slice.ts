/** Finds, by a backward analysis, the instructions on which some wanted values and the branches depend. */
import { firstRegister, registerCount } from '../../capabilities/instructions.js';
import type {
  Assignment,
  BranchCondition,
  LdsAccess,
  ValueTerm,
} from '../../capabilities/values.js';
import { solveDataflow } from '../../graph/dataflow.js';
import type { Block, Instruction } from '../../model/model.js';
import type { Machine } from './machine.js';

/**
 * The registers that matter at some place. Each has the number of its low bits on which a wanted
 * value depends, which is 0 if only branches do, or `LEFTOVER`.
 */
export type Demands = ReadonlyMap<number, number>;

/** An instruction of the slice. */
export interface Action {
  readonly instruction: Instruction;
  readonly assignments: readonly Assignment[];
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

export type Wanted = (
  instruction: Instruction,
  access: LdsAccess | undefined,
) => readonly ValueTerm[];

/**
 * The register matters only in the lanes that a later write leaves alone. Most such values are
 * data that it held earlier, so they are followed through integer arithmetic alone.
 */
const LEFTOVER = -1;
const NOT_DEMANDED = -2;

const UNKNOWN: ValueTerm = { kind: 'unknown' };
const NONE: readonly never[] = [];

/**
 * Gives the segments in the order of the code; the first is the entry. With `followsData` it also
 * holds what decides the addresses of loads, and the inputs of operations across lanes.
 */
export function sliceOf(machine: Machine, wanted: Wanted, followsData = false): Segment[] {
  return new Slicer(machine, wanted, followsData).segments();
}

type DraftSegment = { -readonly [Key in keyof Segment]: Segment[Key] };

class Slicer {
  private readonly assignments = new Map<Instruction, readonly Assignment[]>();
  private readonly conditions: (BranchCondition | undefined)[];
  /** By block, from its last walk. */
  private readonly drafts: DraftSegment[][] = [];

  constructor(
    private readonly machine: Machine,
    private readonly wanted: Wanted,
    private readonly followsData: boolean,
  ) {
    this.conditions = machine.func.blocks.map((block) => machine.values.condition(block));
  }

  segments(): Segment[] {
    const { blocks, graph } = this.machine.func;
    const nothing: Demands = new Map();
    solveDataflow<Demands>(graph, {
      direction: 'backward',
      seeds: new Map(blocks.map(({ index }) => [index, nothing])),
      transfer: (node, after) => this.walk(blocks[node], after),
      join: joinDemands,
    });
    this.drafts.forEach((parts, node) => {
      const taken = this.conditions[node]?.ifOne.index;
      const next = [...graph.successors[node]].sort(
        (a, b) => Number(b === taken) - Number(a === taken),
      );
      parts.forEach((part, at) => {
        part.successors = part.barrier ? [parts[at + 1]] : next.map((to) => this.drafts[to][0]);
      });
    });
    const segments = this.drafts.flat();
    segments.forEach((segment, index) => (segment.index = index));
    return segments;
  }

  private walk(block: Block, after: Demands): Demands {
    const demands = new Map(after);
    const parts: DraftSegment[] = [];
    const branch = this.conditions[block.index]?.condition;
    if (branch !== undefined) this.demand(demands, branch, 0);
    let actions: Action[] = [];
    let barrier: Instruction | undefined;
    const close = (first: Instruction | undefined): void => {
      const condition = barrier ? undefined : branch;
      const fields = { index: 0, block, first, barrier, successors: NONE, condition };
      parts.push({ ...fields, actions: actions.reverse(), demands: new Map(demands) });
    };
    for (let at = block.last; at !== undefined; at = at.previous) {
      const kind = this.machine.values.barrier(at);
      if (kind === 'work-group') {
        close(at.next);
        [actions, barrier] = [[], at];
      }
      const action = this.actionOf(at, demands, kind === 'other');
      if (action !== undefined) actions.push(action);
    }
    close(block.first);
    this.drafts[block.index] = parts.reverse();
    return demands;
  }

  /** Also takes the demands from after the instruction to ahead of it. */
  private actionOf(
    instruction: Instruction,
    demands: Map<number, number>,
    isOtherBarrier: boolean,
  ): Action | undefined {
    const { instructions, values } = this.machine;
    const { known, flow, writes } = instructions.describe(instruction);
    const clobbersAll = !known || flow === 'call' || flow === 'indirect' || flow === 'return';
    let written: number[] | undefined = clobbersAll ? [...demands.keys()] : undefined;
    for (let i = 0; i < writes.length && !clobbersAll; i++) {
      const first = firstRegister(writes[i]);
      for (let register = first; register < first + registerCount(writes[i]); register++)
        if (demands.has(register)) (written ??= []).push(register);
    }
    const access = clobbersAll ? undefined : values.ldsAccess(instruction);
    const wanted = this.wanted(instruction, access);
    const isOpaque = clobbersAll || isOtherBarrier;
    if (written === undefined && wanted.length === 0 && !isOpaque) return undefined;

    const all = clobbersAll || written === undefined ? NONE : this.assignmentsOf(instruction);
    const assignments = (written ?? NONE).map((register): Assignment => {
      const found = all.findLast((one) => one.register === register);
      const isData = found && demands.get(register) === LEFTOVER && !isInteger(found.value);
      return found && (this.followsData || !isData) ? found : { register, value: UNKNOWN };
    });
    const widths = assignments.map(({ register }) => demands.get(register) ?? 0);
    for (const { register } of assignments) demands.delete(register);
    assignments.forEach(({ register, value, ignoresExec }, at) => {
      this.demand(demands, value, widths[at]);
      if (instructions.isVectorRegister(register) && !ignoresExec && !isUnpredictable(value)) {
        // Lanes that are off keep the old value.
        if (this.machine.mayBeMasked(instruction)) raise(demands, register, LEFTOVER);
        this.demandExec(demands);
      }
    });
    for (const term of wanted) this.demand(demands, term, 32);
    if (wanted.length > 0) this.demandExec(demands);
    return { instruction, assignments, access, wanted, isOpaque };
  }

  private assignmentsOf(instruction: Instruction): readonly Assignment[] {
    let all = this.assignments.get(instruction);
    if (all === undefined)
      this.assignments.set(instruction, (all = this.machine.values.assignments(instruction)));
    return all;
  }

  /** States are not kept apart for exec: masks often depend on a loop's counter. */
  private demandExec(demands: Map<number, number>): void {
    for (const register of this.machine.execRegisters) raise(demands, register, 0);
  }

  private demand(demands: Map<number, number>, term: ValueTerm, width: number): void {
    if (typeof term === 'number') return;
    const whole = wholeWord(width);
    switch (term.kind) {
      case 'register':
        return raise(demands, term.register, width);
      case 'binary':
        this.demand(demands, term.left, operandWidth(term, term.right, width));
        return this.demand(
          demands,
          term.right,
          term.operator.startsWith('shift') ? whole : operandWidth(term, term.left, width),
        );
      case 'select':
        this.demand(demands, term.condition, whole);
        this.demand(demands, term.ifOne, width);
        return this.demand(demands, term.ifZero, width);
      case 'ballot':
        this.demandExec(demands);
        return this.demand(demands, term.condition, whole);
      case 'read-lane':
        if (term.lane === undefined) this.demandExec(demands);
        else this.demand(demands, term.lane, whole);
        return this.demand(demands, term.value, width);
      case 'opaque':
        if (!this.followsData && (term.source === 'memory' || term.source === 'lanes')) return;
        for (const input of term.inputs) this.demand(demands, input, 0);
        return;
      default:
    }
  }
}

function isUnpredictable(term: ValueTerm): boolean {
  return typeof term !== 'number' && term.kind === 'unknown';
}

function isInteger(term: ValueTerm): boolean {
  if (typeof term === 'number') return true;
  if (term.kind === 'ballot') return isInteger(term.condition);
  return term.kind === 'binary' ? isInteger(term.left) : term.kind !== 'opaque';
}

function wholeWord(width: number): number {
  return width <= 0 ? width : 32;
}

/** How many low bits of an operand reach the low `width` bits of the result. */
function operandWidth(
  { operator }: Extract<ValueTerm, { kind: 'binary' }>,
  other: ValueTerm,
  width: number,
): number {
  if (width <= 0) return width;
  switch (operator) {
    case 'and':
      return typeof other === 'number' ? Math.min(width, 32 - Math.clz32(other)) : width;
    case 'shift-right':
    case 'shift-right-signed':
      return typeof other === 'number' ? Math.min(32, width + (other & 31)) : 32;
    case 'add':
    case 'subtract':
    case 'multiply':
    case 'or':
    case 'xor':
    case 'shift-left':
      return width;
    default:
      return 32;
  }
}

function raise(demands: Map<number, number>, register: number, width: number): void {
  if (width > (demands.get(register) ?? NOT_DEMANDED)) demands.set(register, width);
}

function joinDemands(current: Demands, incoming: Demands): Demands {
  let joined: Map<number, number> | undefined;
  for (const [register, width] of incoming) {
    if (width > (current.get(register) ?? NOT_DEMANDED))
      (joined ??= new Map(current)).set(register, width);
  }
  return joined ?? current;
}
