import type { ValueTerm } from '../../capabilities/values.js';
import type { Launch } from '../values/launch.js';
import type { Machine } from '../values/machine.js';
import type { Action } from '../values/slice.js';
import {
  applyToWords,
  ballotOf,
  firstLane,
  hasLane,
  mixHash,
  wordAt,
  type LaneMask,
  type Words,
} from '../values/words.js';

/** Chooses the value of an argument from a hash of its place. */
export type Arguments = (hash: number) => number;

/** Loaded words stay small, so that the loops which they bound end. */
const LOADED_RANGE = 251;

/**
 * One wave running with made-up arguments and data. Each register also records whether its value
 * depends on those, since only what does not can be blamed on the kernel.
 */
export class TrialWave {
  /** Set by `evaluate` when it reads a made-up value; its caller clears it. */
  sawMadeUp = false;
  /** The barriers passed so far. Memory may hold something new after each. */
  barriers = 0;
  private readonly registers = new Map<number, Words>();
  private readonly madeUp = new Set<number>();
  private readonly launched: LaneMask;
  private unknowns = 0;

  constructor(
    private readonly machine: Machine,
    private readonly launch: Launch,
    readonly index: number,
    private readonly argumentAt: Arguments,
  ) {
    this.launched = launch.exec(index);
    machine.execRegisters.forEach((register, word) =>
      this.registers.set(register, this.launched[word]),
    );
  }

  get exec(): LaneMask {
    return this.machine.execRegisters.map((register) =>
      wordAt(this.registers.get(register) ?? 0, 0),
    );
  }

  /** Whether made-up values have turned some lanes off. */
  get isExecMadeUp(): boolean {
    return this.machine.execRegisters.some((register) => this.madeUp.has(register));
  }

  run({ assignments }: Action): void {
    const { exec, isExecMadeUp } = this;
    const isFull = this.runsAllLanes();
    const results = assignments.map(({ register, value, ignoresExec }) => {
      this.sawMadeUp = false;
      const words = this.evaluate(value);
      if (!this.machine.instructions.isVectorRegister(register))
        return { words: wordAt(words, 0), isMadeUp: this.sawMadeUp };
      if (isFull || ignoresExec) return { words, isMadeUp: this.sawMadeUp };
      const old = this.read(register);
      const merged = this.inEachLane((lane) => wordAt(hasLane(exec, lane) ? words : old, lane));
      return { words: merged, isMadeUp: this.sawMadeUp || isExecMadeUp };
    });
    assignments.forEach(({ register }, at) => {
      this.registers.set(register, results[at].words);
      if (results[at].isMadeUp) this.madeUp.add(register);
      else this.madeUp.delete(register);
    });
    if (this.isExecMadeUp && this.runsAllLanes())
      for (const register of this.machine.execRegisters) this.madeUp.delete(register);
  }

  evaluate(term: ValueTerm): Words {
    if (typeof term === 'number') return term | 0;
    switch (term.kind) {
      case 'register':
        return this.read(term.register);
      case 'id':
        return this.launch.id(term.of, this.index);
      case 'binary':
        return applyToWords(term.operator, this.evaluate(term.left), this.evaluate(term.right));
      case 'select': {
        const condition = this.evaluate(term.condition);
        if (typeof condition === 'number')
          return this.evaluate(condition ? term.ifOne : term.ifZero);
        const [ifOne, ifZero] = [this.evaluate(term.ifOne), this.evaluate(term.ifZero)];
        return condition.map((bit, lane) => wordAt(bit ? ifOne : ifZero, lane));
      }
      case 'ballot':
        this.sawMadeUp ||= this.isExecMadeUp;
        return ballotOf(this.evaluate(term.condition), term.word) & this.exec[term.word];
      case 'read-lane': {
        this.sawMadeUp ||= term.lane === undefined && this.isExecMadeUp;
        const lane =
          term.lane === undefined ? firstLane(this.exec) : wordAt(this.evaluate(term.lane), 0);
        return wordAt(this.evaluate(term.value), lane & (this.launch.waveSize - 1));
      }
      case 'opaque':
        return this.makeUp(term);
      case 'unknown': {
        this.sawMadeUp = true;
        const seed = mixHash(this.index, this.unknowns++);
        return this.inEachLane((lane) => mixHash(seed, lane));
      }
    }
  }

  /** Equal inputs give equal results, so that two writes of one value are seen to agree. */
  private makeUp({ source, name, inputs }: Extract<ValueTerm, { kind: 'opaque' }>): Words {
    const words = inputs.map((input) => this.evaluate(input));
    this.sawMadeUp = true;
    if (source === 'group-id') return 0;
    let seed = source === 'memory' ? this.barriers : 0;
    for (let at = 0; at < name.length; at++) seed = mixHash(seed, name.charCodeAt(at));
    const hashAt = (lane: number): number =>
      words.reduce((hash: number, input) => mixHash(hash, wordAt(input, lane)), seed);
    if (source === 'lanes') {
      const all = this.inEachLane(hashAt).reduce(mixHash);
      return this.inEachLane((lane) => mixHash(all, lane));
    }
    const valueAt = (lane: number): number => {
      if (source === 'argument') return this.argumentAt(hashAt(lane) >>> 0);
      return source === 'memory' ? (hashAt(lane) >>> 0) % LOADED_RANGE : hashAt(lane);
    };
    return words.every((input) => typeof input === 'number')
      ? valueAt(0)
      : this.inEachLane(valueAt);
  }

  private read(register: number): Words {
    let words = this.registers.get(register);
    if (words === undefined) {
      const before = this.sawMadeUp;
      this.sawMadeUp = false;
      this.registers.set(register, (words = this.evaluate(this.machine.values.initial(register))));
      if (this.sawMadeUp) this.madeUp.add(register);
      this.sawMadeUp = before;
    }
    this.sawMadeUp ||= this.madeUp.has(register);
    return words;
  }

  private runsAllLanes(): boolean {
    return this.exec.every((word, at) => word === -1 || word === this.launched[at]);
  }

  private inEachLane(word: (lane: number) => number): Int32Array {
    const words = new Int32Array(this.launch.waveSize);
    for (let lane = 0; lane < words.length; lane++) words[lane] = word(lane);
    return words;
  }
}
