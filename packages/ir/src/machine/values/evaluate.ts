import type { ValueTerm, WordOperator } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import { Algebra, boundsOfEither } from './algebra.js';
import { blankColumn, compacted, valueIn, type Column, type Registers } from './column.js';
import { Launch, type IdName } from './launch.js';
import type { Machine } from './machine.js';
import { RegisterMap } from './register-map.js';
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
import { ballotOf, bitsOf, firstLane, gatherWords, type LaneMask } from './words.js';

/** How far a chain of masks that lie within each other is followed. */
const MASK_DEPTH = 6;

/** Computes the values of terms: once for all waves, or for each if the term reads where they differ. */
export class Evaluator {
  readonly algebra: Algebra;
  readonly launch: Launch;
  readonly allWaves: readonly number[];
  /** The words of exec at the start. */
  private readonly launched: readonly Column[];
  private readonly ids = new Map<IdName, Column>();
  private registers: Registers;
  private wave = 0;
  /** Whether what has been read of `wave` may be different in another. */
  private isWaveRead = false;
  /** What is being computed, for the origin of an unknown. */
  private instruction: Instruction | undefined;
  private register = -1;

  constructor(private readonly machine: Machine) {
    const { waveSize } = machine.instructions;
    this.registers = new RegisterMap(machine.slots);
    this.algebra = new Algebra(waveSize);
    this.launch = new Launch(machine.workGroup.size, waveSize);
    this.allWaves = [...new Array<number>(this.launch.waves).keys()];
    const masks = this.allWaves.map((wave) => this.launch.exec(wave));
    this.launched = machine.execRegisters.map((_, word) =>
      compacted(
        masks.map((mask) => mask[word]),
        this.allWaves,
      ),
    );
  }

  initialRegisters(wanted: Iterable<number>): Registers {
    const registers: Registers = new RegisterMap(this.machine.slots);
    this.instruction = undefined;
    for (const register of wanted) {
      const word = this.machine.execRegisters.indexOf(register);
      this.register = register;
      const term = this.machine.values.initial(register);
      registers.set(register, word >= 0 ? this.launched[word] : this.column(term, this.allWaves));
    }
    return registers;
  }

  /** The value of a term ahead of an instruction, in the lanes that run. */
  columnOf(
    term: ValueTerm,
    registers: Registers,
    waves: readonly number[],
    at: Instruction | undefined,
  ): Column {
    this.registers = registers;
    this.instruction = at;
    this.register = -1;
    return this.column(term, waves);
  }

  execOf(registers: Registers): Column[] {
    return this.machine.execRegisters.map(
      (register) => registers.get(register) ?? [this.unknown(register)],
    );
  }

  /** Carries the registers of these waves past the instruction. */
  run({ instruction, assignments }: Action, registers: Registers, waves: readonly number[]): void {
    if (assignments.length === 0) return;
    this.registers = registers;
    this.instruction = instruction;
    const columns: Column[] = [];
    for (const { register, value, isMasked } of assignments) {
      this.register = register;
      const column = this.simplified(this.column(value, waves), waves);
      columns.push(isMasked ? this.maskedColumn(column, waves) : column);
    }
    for (let at = 0; at < columns.length; at++)
      registers.set(assignments[at].register, columns[at]);
  }

  private simplified(column: Column, waves: readonly number[]): Column {
    const value = column.length > 1 ? this.algebra.unknownForAll(column, waves) : undefined;
    return value === undefined ? column : [value];
  }

  private column(term: ValueTerm, waves: readonly number[]): Column {
    return this.forEachWave(waves, () => this.evaluate(term));
  }

  private maskedColumn(written: Column, waves: readonly number[]): Column {
    return this.forEachWave(waves, () => this.masked(this.read(written)));
  }

  private forEachWave(waves: readonly number[], compute: () => Value): Column {
    let column: Value[] | undefined;
    this.isWaveRead = false;
    for (let at = 0; at < waves.length; at++) {
      this.wave = waves[at];
      const value = compute();
      if (!this.hasReadWave()) return [value];
      (column ??= blankColumn(waves))[this.wave] = value;
    }
    return compacted(column ?? [], waves);
  }

  private hasReadWave(): boolean {
    return this.isWaveRead;
  }

  /** What the register holds once its running lanes have been given the value. */
  private masked(value: Value): Value {
    const exec = this.exec();
    if (exec.every((word, at) => word === -1 || word === this.read(this.launched[at])))
      return value;
    const old = this.stored(this.register);
    if (old === value || exec.every((word) => word === 0)) return old;
    if (exec.every((word) => typeof word === 'number') && baseOf(old) === baseOf(value))
      return this.algebra.select(this.algebra.known(bitsOf(exec)), value, old);
    return this.algebra.function('masked', [value, old, ...exec], {
      origin: baseOf(value)?.origin,
      isUniform: false,
      bounds: boundsOfEither(value, old),
      written: { exec, value },
    });
  }

  private exec(): Value[] {
    return this.machine.execRegisters.map((register) => this.stored(register));
  }

  private stored(register: number): Value {
    const column = this.registers.get(register);
    return column === undefined ? this.unknown(register) : this.read(column);
  }

  private read(column: Column): Value {
    this.isWaveRead ||= column.length > 1;
    return valueIn(column, this.wave);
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
        return this.read(this.idColumn(term.of));
      case 'binary': {
        const left = this.evaluate(term.left, inAllLanes);
        const right = this.evaluate(term.right, inAllLanes);
        return this.asksForSize(term.operator, left, right)
          ? this.unknown(this.register)
          : algebra.binary(term.operator, left, right);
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
        if (term.source === 'arithmetic' && this.mayCountLanes(inputs))
          return this.unknown(this.register);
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

  /** Where the size is assumed, whole waves in one row, so is any answer to a question about it. */
  private asksForSize(operator: WordOperator, left: Value, right: Value): boolean {
    const { source } = this.machine.workGroup;
    if (source === 'exact') return false;
    if (operator === 'count-ones') return this.mayCountLanes([left, right]);
    // Whether a mask has all lanes.
    if (operator === 'equal') return left === -1 && right === -1;
    // Bits that no x id has are where the other ids would be packed.
    if (operator === 'and' && typeof left === 'number' && typeof right !== 'number')
      return this.asksForSize(operator, right, left);
    const picksBits = operator === 'and' || operator.startsWith('shift-right');
    if (!picksBits || source !== 'default' || typeof right !== 'number' || right === 0)
      return false;
    const isX = left === this.ids.get('x')?.[this.wave];
    return isX && this.algebra.binary(operator, this.launch.items - 1, right) === 0;
  }

  /** A known mask is a constant like any other, but the last wave may lack some of its lanes. */
  private mayCountLanes(inputs: readonly Value[]): boolean {
    const isAssumed = this.machine.workGroup.source !== 'exact';
    return isAssumed && inputs.length > 0 && inputs.every((input) => typeof input === 'number');
  }

  private ballot(condition: Value, word: number): Value {
    const bits = isKnown(condition)
      ? ballotOf(wordsOf(condition), word)
      : isUniform(condition)
        ? this.algebra.binary('subtract', 0, condition)
        : this.algebra.function(`ballot ${word}`, [condition], { isUniform: true });
    return this.algebra.binary('and', bits, this.stored(this.machine.execRegisters[word]));
  }

  private readLane(source: ValueTerm, laneTerm: ValueTerm | undefined): Value {
    const { algebra } = this;
    const exec = laneTerm === undefined ? this.exec() : [];
    const someLaneRuns = exec.some((word) => boundsOf(word).min > 0);
    const value = this.evaluate(source, !someLaneRuns);
    if (isUniform(value)) return value;
    const picks = laneTerm === undefined ? exec : [this.evaluate(laneTerm, true)];
    const base = baseOf(value);
    if (picks.every(isKnown) && (base?.isUniform ?? true)) {
      const lanes = laneTerm === undefined ? firstLane(picks as LaneMask) : wordsOf(picks[0]);
      const offset = algebra.known(gatherWords(wordsOf(offsetOf(value)), lanes));
      return base === undefined ? offset : algebra.sum(base, offset);
    }
    return algebra.function(laneTerm === undefined ? 'first-lane' : 'lane', [value, ...picks], {
      isUniform: picks.every(isUniform),
      bounds: boundsOf(value),
    });
  }

  private idColumn(name: IdName): Column {
    let column = this.ids.get(name);
    if (column === undefined) {
      const { algebra, launch, allWaves } = this;
      const isPlaced = this.machine.workGroup.isShapeKnown || name === 'lane' || name === 'wave';
      column = isPlaced
        ? allWaves.map((wave) => algebra.known(launch.id(name, wave)))
        : [
            algebra.unknown({
              origin: this.origin(this.register),
              isUniform: false,
              isShared: false,
              isFixed: true,
              bounds: boundsFrom(0, launch.items - 1, -1),
            }),
          ];
      this.ids.set(name, (column = compacted(column, allWaves)));
    }
    return column;
  }

  private unknown(register: number): Value {
    const isScalar = register >= 0 && !this.machine.instructions.isVectorRegister(register);
    return this.algebra.unknown({
      origin: this.origin(register),
      isUniform: isScalar,
      isShared: false,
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
