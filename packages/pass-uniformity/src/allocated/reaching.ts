import {
  findCycles,
  firstRegister,
  rangesOverlap,
  registerCount,
  type BitwiseOperation,
  type Cycle,
  type CycleForest,
  type Func,
  type Instruction,
  type LaneBehaviour,
  type RegisterRange,
  type RegisterUse,
  type ScalarInput,
} from '@gpuc/ir';
import type { MachineFacts } from '@gpuc/ir/machine';
import { EXEC_SLOT, survey, type RegisterSlots, type Survey } from './slots.js';
import { EMPTY, FULL, Input, Op, OPAQUE, Value } from './values.js';

const COPY_LEFT = 0b1010;

/** The value in each slot. */
type State = Int32Array;

export interface ValueGraph {
  readonly values: readonly Value[];
  /** Those that vector registers hold on entry. */
  readonly entryValues: readonly Value[];
  /** How many registers the instructions define, exec apart. */
  readonly definitions: number;
}

/** Links each read of a register to the writes that reach it, in one walk over the blocks. */
export function findValues(func: Func, machine: MachineFacts): ValueGraph {
  const entries = new Set(machine.effects.entries(func).map(({ index }) => index));
  const cycles = findCycles(func.graph, entries);
  const surveyed = survey(func, cycles, machine);
  const builder = new Builder(func, cycles, surveyed, machine);
  const entryValues = builder.values.filter(({ op }) => op === Op.Entry);
  builder.walk(entries);
  return { values: builder.values, entryValues, definitions: surveyed.definitions };
}

class Builder {
  readonly values: Value[] = [];
  private readonly slots: RegisterSlots;
  private state: State;
  /** Inputs are gathered here, so that each value's list can be made at its exact size. */
  private readonly gathered: Input[] = [];
  private gatheredCount = 0;

  constructor(
    private readonly func: Func,
    private readonly cycles: CycleForest,
    private readonly surveyed: Survey,
    private readonly machine: MachineFacts,
  ) {
    this.slots = surveyed.slots;
    this.state = new Int32Array(this.slots.count).fill(OPAQUE);
    for (let id = FULL; id <= OPAQUE; id++) this.add(Op.Constant, undefined);
    this.state[EXEC_SLOT] = this.add(Op.UnknownExec, undefined).id;
    this.slots.registers.forEach((register, slot) => {
      if (!this.slots.isVector[slot]) return;
      const value = this.add(Op.Entry, undefined);
      value.register = register;
      value.source = 'each lane has its own value in it on entry';
      this.state[slot] = value.id;
    });
  }

  walk(entries: ReadonlySet<number>): void {
    const { order, position } = this.cycles;
    const { successors } = this.func.graph;
    const incoming = new Array<State[] | undefined>(successors.length).fill(undefined);
    const loops = new Map<Cycle, Map<number, Value>>();
    for (const entry of entries) incoming[entry] = [this.state];

    for (const node of order) {
      const cycle = this.cycles.innermost(node);
      const carried = cycle?.header === node ? this.carriedBy(cycle, entries.size) : undefined;
      const phis = this.join(incoming[node] ?? [], carried);
      if (cycle !== undefined && phis !== undefined) loops.set(cycle, phis);
      incoming[node] = undefined;
      for (let at = this.func.blocks[node].first; at !== undefined; at = at.next) this.step(at);
      // A back edge leads to a header, where its state waits for the end of the loop.
      for (const next of successors[node]) (incoming[next] ??= []).push(this.state);
      for (let ended = cycle; ended?.end === position[node] + 1; ended = ended.parent) {
        this.closeLoop(loops.get(ended), incoming[ended.header] ?? []);
        loops.delete(ended);
        incoming[ended.header] = undefined;
      }
    }
  }

  /** Gives a header's phis what comes round the loop. */
  private closeLoop(phis: ReadonlyMap<number, Value> | undefined, latches: readonly State[]): void {
    phis?.forEach((phi, slot) => {
      phi.inputs = phi.inputs.concat(latches.map((from) => this.phiInput(phi, slot, from)));
    });
  }

  /** The slots that a back edge may bring another value in. With a second way in, that is all. */
  private carriedBy(cycle: Cycle, functionEntries: number): ReadonlySet<number> {
    const oneWayIn = cycle.entries.length === 1 && functionEntries === 1;
    const written = oneWayIn ? this.surveyed.written.get(cycle) : undefined;
    return new Set(written ?? this.slots.registers.keys());
  }

  /** Starts a block. Exec's phi comes first, so that the others can name it. */
  private join(
    states: readonly State[],
    carried: ReadonlySet<number> | undefined,
  ): Map<number, Value> | undefined {
    const state = (this.state = states[0].slice());
    if (states.length === 1 && carried === undefined) return undefined;
    const phis = carried && new Map<number, Value>();
    const start = this.values.length;
    for (let slot = 0; slot < state.length; slot++) {
      const loops = carried !== undefined && carried.has(slot);
      if (!loops && agree(states, slot)) continue;
      const op =
        slot === EXEC_SLOT ? Op.ExecPhi : this.slots.isVector[slot] ? Op.VectorPhi : Op.MaskPhi;
      const phi = this.add(op, undefined);
      phi.inputs = states.map((from) => this.phiInput(phi, slot, from));
      phi.forwardInputs = states.length;
      state[slot] = phi.id;
      if (!loops) continue;
      phi.loopStart = start;
      phis?.set(slot, phi);
    }
    return phis;
  }

  private phiInput(phi: Value, slot: number, from: State): Input {
    const register = this.slots.registers[slot];
    return new Input(phi, from[slot], from[EXEC_SLOT], register, phi.op !== Op.VectorPhi);
  }

  private step(instruction: Instruction): void {
    const { instructions, effects } = this.machine;
    const description = instructions.describe(instruction);
    if (description.meta) return;
    const registers = effects.registers(instruction);
    const lanes = effects.lanes(instruction);
    const bitwise = lanes.mayBeBitwise ? effects.bitwise(instruction) : undefined;
    if (!description.known) {
      this.clobber(instruction, undefined, 'the instruction is not known');
    } else if (bitwise !== undefined) {
      this.bitwise(instruction, registers, bitwise);
    } else if (lanes.kind === 'lanewise') {
      this.lanewise(instruction, registers, lanes);
    } else {
      this.forget(instruction, registers.writes);
      if (description.clobbers.length === 0) return;
      this.clobber(instruction, description.clobbers, 'a call may have changed it');
    }
  }

  private lanewise(instruction: Instruction, registers: RegisterUse, lanes: LaneBehaviour): void {
    const { state, slots } = this;
    const { instructions } = this.machine;
    const keepsMask = registers.partialWrites.some(
      (range) => !instructions.isVectorRegister(firstRegister(range)),
    );
    const clearsIdleLanes = lanes.clearsIdleLanes && !keepsMask;
    const value = this.add(clearsIdleLanes ? Op.Compare : Op.Lanewise, instruction);
    value.source =
      lanes.divergence ?? (keepsMask ? 'it may leave an older mask in place' : undefined);
    this.gatheredCount = 0;
    this.readVectors(value, registers.reads);
    this.readVectors(value, registers.partialWrites);
    if (lanes.readsMask) {
      for (const mask of this.machine.effects.maskInputs(instruction)) {
        this.gathered[this.gatheredCount++] = this.maskInput(value, mask);
      }
    }
    value.inputs = this.gathered.slice(0, this.gatheredCount);
    const { writes } = registers;
    value.results = writes.length;
    for (let at = 0; at < writes.length; at++) {
      const first = firstRegister(writes[at]);
      if (slots.isVector[slots.find(first)]) {
        const end = first + registerCount(writes[at]);
        for (let register = first; register < end; register++)
          state[slots.find(register)] = value.id;
      } else if (value.source === undefined || clearsIdleLanes) {
        this.writeMask(instruction, writes[at], value.id);
      } else {
        this.forget(instruction, [writes[at]]);
      }
    }
  }

  private bitwise(
    instruction: Instruction,
    registers: RegisterUse,
    operation: BitwiseOperation,
  ): void {
    const { table, left, right, results, saved } = operation;
    const before = this.maskOf(right);
    let result = OPAQUE;
    const toExec = results.some((range) => this.slots.ofMask(range) === EXEC_SLOT);
    if (table === COPY_LEFT && !toExec) {
      result = this.maskOf(left);
    } else if (toExec || this.maskOf(left) !== OPAQUE || before !== OPAQUE) {
      const value = this.add(table === 'select' ? Op.Select : Op.Bitwise, instruction);
      value.table = table === 'select' ? 0 : table;
      value.inputs = [this.maskInput(value, left), this.maskInput(value, right)];
      result = value.id;
    }
    for (const range of registers.writes) {
      if (results.includes(range)) this.writeMask(instruction, range, result);
      else this.writeMask(instruction, range, range === saved ? before : OPAQUE);
    }
  }

  private readVectors(value: Value, ranges: readonly RegisterRange[]): void {
    const { state, slots } = this;
    for (let at = 0; at < ranges.length; at++) {
      const first = firstRegister(ranges[at]);
      if (!slots.isVector[slots.find(first)]) continue;
      let previous = -1;
      for (let register = first + registerCount(ranges[at]) - 1; register >= first; register--) {
        const reaching = state[slots.find(register)];
        if (reaching === previous) continue;
        this.gathered[this.gatheredCount++] = new Input(
          value,
          reaching,
          value.exec,
          ranges[at],
          false,
        );
        previous = reaching;
      }
    }
  }

  private maskInput(user: Value, mask: ScalarInput): Input {
    return new Input(user, this.maskOf(mask), user.exec, mask.register ?? 0, true);
  }

  private maskOf({ register, constant }: ScalarInput): number {
    if (register === undefined) return constant === 0 ? EMPTY : constant === -1 ? FULL : OPAQUE;
    const slot = this.slots.ofMask(register);
    return slot < 0 ? OPAQUE : this.state[slot];
  }

  private writeMask(instruction: Instruction, range: RegisterRange, id: number): void {
    const slot = this.slots.ofMask(range);
    if (slot < 0 || id === OPAQUE) return this.forget(instruction, [range]);
    if (slot === EXEC_SLOT) this.values[id].writesExec = true;
    this.state[slot] = id;
  }

  /** Scalar registers get values of which nothing is known. */
  private forget(instruction: Instruction, ranges: readonly RegisterRange[]): void {
    for (let at = 0; at < ranges.length; at++) {
      const first = firstRegister(ranges[at]);
      for (let register = first + registerCount(ranges[at]) - 1; register >= first; register--) {
        const slot = this.slots.find(register);
        if (slot === EXEC_SLOT) this.forgetExec(instruction);
        else if (this.slots.isVector[slot])
          this.clobber(instruction, [ranges[at]], 'its value is not known');
        else this.state[slot] = OPAQUE;
      }
    }
  }

  private forgetExec(instruction: Instruction): void {
    const latest = this.values[this.state[EXEC_SLOT]];
    if (latest.op === Op.UnknownExec && latest.instruction === instruction) return;
    const value = this.add(Op.UnknownExec, instruction);
    value.writesExec = true;
    value.source = 'it may turn any lanes on or off';
    this.state[EXEC_SLOT] = value.id;
  }

  /** Without ranges, every register gets a value of which nothing is known. */
  private clobber(
    instruction: Instruction,
    ranges: readonly RegisterRange[] | undefined,
    why: string,
  ): void {
    const value = this.add(Op.Lanewise, instruction);
    value.source = why;
    this.slots.registers.forEach((register, slot) => {
      if (ranges?.some((range) => rangesOverlap(range, register)) === false) return;
      if (slot === EXEC_SLOT) this.forgetExec(instruction);
      else this.state[slot] = this.slots.isVector[slot] ? value.id : OPAQUE;
    });
  }

  private add(op: Op, instruction: Instruction | undefined): Value {
    const value = new Value(this.values.length, op, this.state[EXEC_SLOT], instruction);
    this.values.push(value);
    return value;
  }
}

function agree(states: readonly State[], slot: number): boolean {
  for (let at = 1; at < states.length; at++) if (states[at][slot] !== states[0][slot]) return false;
  return true;
}
