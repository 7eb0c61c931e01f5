import type { ValueTerm } from '../../capabilities/values.js';
import type { Launch } from '../values/launch.js';
import type { Machine } from '../values/machine.js';
import type { Action, Write } from '../values/slice.js';
import {
  applyToWords,
  ballotOf,
  bitsOf,
  firstLane,
  hashOfWords,
  mixHash,
  selectWords,
  wordAt,
  type LaneMask,
  type Words,
} from '../values/words.js';

/** Chooses the value of an argument from a hash of its place. */
export type Arguments = (hash: number) => number;

/** What a register holds, and whether that depends on made-up values. */
interface Content {
  readonly words: Words;
  readonly isMadeUp: boolean;
}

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
  exec: LaneMask;
  /** Whether made-up values have turned some lanes off. */
  isExecMadeUp = false;
  private runsAllLanes = true;
  private readonly registers = new Map<number, Content>();
  private readonly launched: LaneMask;
  /** The instruction and the register that are being computed. */
  private place = 0;

  constructor(
    private readonly machine: Machine,
    private readonly launch: Launch,
    readonly index: number,
    private readonly argumentAt: Arguments,
  ) {
    this.exec = this.launched = launch.exec(index);
    this.storeExec();
  }

  run({ instruction, assignments }: Action): void {
    if (assignments.length === 0) return;
    const contents = assignments.map((write) => this.resultOf(write, instruction.id));
    let writesExec = false;
    for (let at = 0; at < assignments.length; at++) {
      const { register } = assignments[at];
      this.registers.set(register, contents[at]);
      writesExec ||= this.machine.execRegisters.includes(register);
    }
    if (writesExec) this.noteExec();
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
        return selectWords(condition, this.evaluate(term.ifOne), this.evaluate(term.ifZero));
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
      case 'unknown':
        this.sawMadeUp = true;
        return this.noise(mixHash(mixHash(this.place, this.barriers), this.index));
    }
  }

  private resultOf({ register, value, isMasked }: Write, instructionId: number): Content {
    this.place = mixHash(instructionId << 12, register);
    this.sawMadeUp = false;
    let words = this.evaluate(value);
    if (isMasked && !this.runsAllLanes) {
      words = selectWords(bitsOf(this.exec), words, this.read(register));
      this.sawMadeUp = this.isExecMadeUp || this.sawMadeUp;
    } else if (typeof words !== 'number' && !this.machine.instructions.isVectorRegister(register))
      words = words[0];
    return { words, isMadeUp: this.sawMadeUp };
  }

  private noteExec(): void {
    const contents = this.machine.execRegisters.map((register) => this.contentOf(register));
    this.exec = contents.map(({ words }) => wordAt(words, 0));
    this.runsAllLanes = this.exec.every((word, at) => word === -1 || word === this.launched[at]);
    this.isExecMadeUp = !this.runsAllLanes && contents.some(({ isMadeUp }) => isMadeUp);
    if (this.runsAllLanes) this.storeExec();
  }

  private storeExec(): void {
    this.machine.execRegisters.forEach((register, word) =>
      this.registers.set(register, { words: this.exec[word], isMadeUp: false }),
    );
  }

  /** Equal inputs give equal results, so that two writes of one value are seen to agree. */
  private makeUp({ source, name, inputs }: Extract<ValueTerm, { kind: 'opaque' }>): Words {
    let hashes: Words = source === 'memory' ? this.barriers : 0;
    for (let at = 0; at < name.length; at++) hashes = mixHash(hashes, name.charCodeAt(at));
    for (const input of inputs) hashes = mixWords(hashes, this.evaluate(input));
    this.sawMadeUp = true;
    if (source === 'group-id') return 0;
    if (source === 'arithmetic') return hashes;
    if (source === 'lanes') return this.noise(hashOfWords(hashes));
    const valueOf = (hash: number): number =>
      source === 'argument' ? this.argumentAt(hash >>> 0) : (hash >>> 1) % LOADED_RANGE;
    return typeof hashes === 'number' ? valueOf(hashes) : hashes.map(valueOf);
  }

  private noise(seed: number): Words {
    return mixWords(seed, this.launch.id('lane', this.index));
  }

  private read(register: number): Words {
    const { words, isMadeUp } = this.contentOf(register);
    this.sawMadeUp ||= isMadeUp;
    return words;
  }

  private contentOf(register: number): Content {
    let content = this.registers.get(register);
    if (content === undefined) {
      const { sawMadeUp, place } = this;
      const value = this.machine.values.initial(register);
      this.registers.set(
        register,
        (content = this.resultOf({ register, value, isMasked: false }, -1)),
      );
      this.sawMadeUp = sawMadeUp;
      this.place = place;
    }
    return content;
  }
}

function mixWords(hashes: Words, words: Words): Words {
  if (typeof hashes === 'number' && typeof words === 'number') return mixHash(hashes, words);
  const mixed = (typeof hashes === 'number' ? (words as readonly number[]) : hashes).slice();
  for (let lane = 0; lane < mixed.length; lane++)
    mixed[lane] = mixHash(wordAt(hashes, lane), wordAt(words, lane));
  return mixed;
}
