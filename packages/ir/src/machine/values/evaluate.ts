import type { Assignment, ValueTerm } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import { Algebra } from './algebra.js';
import { Launch, type IdName } from './launch.js';
import type { Machine } from './machine.js';
import type { Action } from './slice.js';
import {
  baseOf,
  boundsFrom,
  boundsOf,
  isKnown,
  isUniform,
  offsetOf,
  wordsOf,
  type Origin,
  type Value,
} from './value.js';
import { ballotOf, firstLane, hasLane, wordAt, type LaneMask } from './words.js';

/** By register, a value for each wave of the work-group. A list is never changed once it is stored. */
export type Registers = Map<number, readonly Value[]>;

/** How far a chain of masks that lie within each other is followed. */
const MASK_DEPTH = 6;

/** Computes the values of terms, one wave at a time. */
export class Evaluator {
  readonly algebra: Algebra;
  readonly launch: Launch;
  private readonly launchMasks: readonly LaneMask[];
  private readonly ids = new Map<string, Value>();
  private registers: Registers = new Map();
  private wave = 0;
  /** What is being computed, for the origin of an unknown. */
  private instruction: Instruction | undefined;
  private register = -1;

  constructor(private readonly machine: Machine) {
    const { waveSize } = machine.instructions;
    this.algebra = new Algebra(waveSize);
    this.launch = new Launch(machine.workGroup.size, waveSize);
    this.launchMasks = Array.from({ length: this.launch.waves }, (_, wave) =>
      this.launch.exec(wave),
    );
  }

  initialRegisters(wanted: Iterable<number>): Registers {
    const registers: Registers = new Map();
    this.instruction = undefined;
    for (const register of wanted) {
      const word = this.machine.execRegisters.indexOf(register);
      const term = this.machine.values.initial(register);
      this.register = register;
      const column = this.launchMasks.map((mask, wave) => {
        this.wave = wave;
        return word >= 0 ? mask[word] : this.evaluate(term);
      });
      registers.set(register, column);
    }
    return registers;
  }

  /** The value of a term ahead of an instruction, in the lanes that run. */
  valueOf(term: ValueTerm, registers: Registers, wave: number, at: Instruction | undefined): Value {
    [this.registers, this.wave, this.instruction, this.register] = [registers, wave, at, -1];
    return this.evaluate(term);
  }

  execOf(registers: Registers, wave: number): Value[] {
    [this.registers, this.wave] = [registers, wave];
    return this.exec();
  }

  /** Carries the registers of these waves past the instruction. */
  run({ instruction, assignments }: Action, registers: Registers, waves: readonly number[]): void {
    if (assignments.length === 0) return;
    this.registers = registers;
    this.instruction = instruction;
    const columns = assignments.map((assignment) => {
      const column = new Array<Value>(this.launch.waves).fill(0);
      this.register = assignment.register;
      for (const wave of waves) {
        this.wave = wave;
        column[wave] = this.assigned(assignment);
      }
      return column;
    });
    assignments.forEach(({ register }, at) => registers.set(register, columns[at]));
  }

  private assigned({ register, value: term, ignoresExec }: Assignment): Value {
    const value = this.evaluate(term);
    if (ignoresExec || !this.machine.instructions.isVectorRegister(register)) return value;
    if (typeof term !== 'number' && term.kind === 'unknown') return value;
    const exec = this.exec();
    const launched = this.launchMasks[this.wave];
    if (exec.every((word, at) => word === -1 || word === launched[at])) return value;
    const old = this.stored(register);
    if (old === value || exec.every((word) => word === 0)) return old;
    if (exec.every((word) => typeof word === 'number') && baseOf(old) === baseOf(value)) {
      const bits = Int32Array.from({ length: this.algebra.waveSize }, (_, lane) =>
        Number(hasLane(exec, lane)),
      );
      return this.algebra.select(this.algebra.known(bits), value, old);
    }
    const [a, b] = [boundsOf(value), boundsOf(old)];
    return this.algebra.function('masked', [value, old, ...exec], {
      origin: baseOf(value)?.origin,
      isUniform: false,
      bounds: boundsFrom(Math.min(a.min, b.min), Math.max(a.max, b.max), a.bits | b.bits),
      written: { exec, value },
    });
  }

  private exec(): Value[] {
    return this.machine.execRegisters.map((register) => this.stored(register));
  }

  private stored(register: number): Value {
    return this.registers.get(register)?.[this.wave] ?? this.unknown(register);
  }

  private evaluate(term: ValueTerm, inAllLanes = false): Value {
    if (typeof term === 'number') return term | 0;
    const { algebra } = this;
    switch (term.kind) {
      case 'register': {
        const value = this.stored(term.register);
        const written = inAllLanes || offsetOf(value) !== 0 ? undefined : baseOf(value)?.written;
        if (written === undefined) return value;
        const isCovered = this.exec().every((word, at) =>
          isWithin(word, written.exec[at], MASK_DEPTH),
        );
        return isCovered ? written.value : value;
      }
      case 'id':
        return this.id(term.of);
      case 'binary': {
        const left = this.evaluate(term.left, inAllLanes);
        return algebra.binary(term.operator, left, this.evaluate(term.right, inAllLanes));
      }
      case 'select':
        return algebra.select(
          this.evaluate(term.condition, inAllLanes),
          this.evaluate(term.ifOne, inAllLanes),
          this.evaluate(term.ifZero, inAllLanes),
        );
      case 'ballot':
        return this.ballot(this.evaluate(term.condition), term.word);
      case 'read-lane':
        return this.readLane(term.value, term.lane);
      case 'opaque': {
        if (term.source === 'memory' || term.source === 'lanes') return this.unknown(this.register);
        const inputs = term.inputs.map((input) => this.evaluate(input));
        const inherited =
          term.source === 'arithmetic' ? inputs.map(baseOf).find(Boolean) : undefined;
        return algebra.function(term.name, inputs, {
          origin: inherited?.origin ?? this.origin(this.register),
        });
      }
      case 'unknown':
        return this.unknown(this.register);
    }
  }

  private ballot(condition: Value, word: number): Value {
    const bits = isKnown(condition)
      ? ballotOf(wordsOf(condition), word)
      : isUniform(condition)
        ? this.algebra.binary('subtract', 0, condition)
        : this.algebra.function(`ballot ${word}`, [condition], { isUniform: true });
    return this.algebra.binary('and', bits, this.exec()[word]);
  }

  private readLane(source: ValueTerm, laneTerm: ValueTerm | undefined): Value {
    const { algebra } = this;
    const exec = laneTerm === undefined ? this.exec() : [];
    const someLaneRuns = exec.some((word) => boundsOf(word).min > 0);
    const value = this.evaluate(source, !someLaneRuns);
    if (isUniform(value)) return value;
    const picks = laneTerm === undefined ? exec : [this.evaluate(laneTerm)];
    const base = baseOf(value);
    if (picks.every((pick) => typeof pick === 'number') && (base?.isUniform ?? true)) {
      const lane = laneTerm === undefined ? firstLane(picks) : picks[0] & (algebra.waveSize - 1);
      const word = wordAt(wordsOf(offsetOf(value)), lane);
      return base === undefined ? word : algebra.sum(base, word);
    }
    const name = laneTerm === undefined ? 'first-lane' : 'lane';
    return algebra.function(name, [value, ...picks], { isUniform: true, bounds: boundsOf(value) });
  }

  private id(name: IdName): Value {
    const key = `${name} ${this.wave}`;
    let value = this.ids.get(key);
    if (value === undefined) {
      value =
        this.machine.workGroup.isShapeKnown || name === 'lane' || name === 'wave'
          ? this.algebra.known(this.launch.id(name, this.wave))
          : this.algebra.unknown({
              origin: this.origin(this.register),
              isUniform: false,
              isFixed: true,
              bounds: boundsFrom(0, this.launch.items - 1, -1),
            });
      this.ids.set(key, value);
    }
    return value;
  }

  private unknown(register: number): Value {
    const isScalar = register >= 0 && !this.machine.instructions.isVectorRegister(register);
    return this.algebra.unknown({
      origin: this.origin(register),
      isUniform: isScalar,
      isFixed: false,
    });
  }

  private origin(register: number): Origin {
    return { instruction: this.instruction, register, isMerge: false };
  }
}

/** Whether every bit of one mask is sure to be in the other. */
function isWithin(inner: Value, outer: Value, depth: number): boolean {
  if (inner === outer) return true;
  if (typeof outer === 'number') return (boundsOf(inner).bits & ~outer) === 0;
  const wider = depth > 0 && offsetOf(inner) === 0 ? baseOf(inner)?.within : undefined;
  return wider?.some((mask) => isWithin(mask, outer, depth - 1)) ?? false;
}
