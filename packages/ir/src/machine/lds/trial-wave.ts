import type { ValueTerm } from '../../capabilities/values.js';
import type { Launch } from '../values/launch.js';
import type { Machine } from '../values/machine.js';
import type { Action, Write } from '../values/slice.js';
import {
  applyToWords,
  ballotOf,
  bitsOf,
  firstLane,
  gatherWords,
  mixHash,
  selectWords,
  wordAt,
  type LaneMask,
  type Words,
} from '../values/words.js';
import { MADE_UP, Source, sourcesOfArithmetic, type Inventor } from './made-up.js';

/** What a register holds, and what that depends on. */
interface Content {
  readonly words: Words;
  readonly sources: number;
}

/**
 * One wave running with made-up arguments and data. Each register also records whether its value
 * depends on those, since only what does not can be blamed on the kernel.
 */
export class TrialWave {
  /** `evaluate` adds the sources of what it reads; its caller clears them. */
  sources = 0;
  /** The barriers passed so far. */
  barriers = 0;
  exec: LaneMask;
  /** Whether real values might leave other lanes running. */
  isExecMadeUp = false;
  private execSources = 0;
  private runsAllLanes = true;
  private guessPassedAllLanes = false;
  private readonly registers = new Map<number, Content>();
  private readonly launched: LaneMask;
  /** The instruction and the register that are being computed. */
  private place = 0;

  constructor(
    private readonly machine: Machine,
    private readonly launch: Launch,
    readonly index: number,
    private readonly inventor: Inventor,
  ) {
    this.exec = this.launched = launch.exec(index);
    this.trustExec();
  }

  run({ instruction, assignments }: Action): void {
    if (assignments.length === 0) return;
    const contents = assignments.map((write) => this.resultOf(write, instruction.id));
    const toExec = assignments.find(({ register }) =>
      this.machine.execRegisters.includes(register),
    );
    const joinsLanes = toExec !== undefined && this.joinsLanes(toExec.value);
    for (let at = 0; at < assignments.length; at++)
      this.registers.set(assignments[at].register, contents[at]);
    if (toExec !== undefined) this.noteExec(joinsLanes);
  }

  /** The action may or may not have run. */
  distrust({ assignments }: Action): void {
    for (const { register } of assignments) {
      const { words, sources } = this.contentOf(register);
      this.registers.set(register, { words, sources: sources | Source.ids | Source.guess });
      if (this.machine.execRegisters.includes(register)) this.noteExec(false);
    }
  }

  evaluate(term: ValueTerm): Words {
    if (typeof term === 'number') return term | 0;
    switch (term.kind) {
      case 'register':
        return this.read(term.register);
      case 'id':
        this.sources |= Source.ids;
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
        this.sources |= this.execSources;
        return ballotOf(this.evaluate(term.condition), term.word) & this.exec[term.word];
      case 'read-lane': {
        if (term.lane === undefined) this.sources |= this.execSources;
        const lanes = term.lane === undefined ? firstLane(this.exec) : this.evaluate(term.lane);
        return gatherWords(this.evaluate(term.value), lanes);
      }
      case 'opaque':
        return this.makeUp(term);
      case 'unknown':
        this.sources |= Source.loaded;
        return this.inventor.noise(mixHash(mixHash(this.place, this.barriers), this.index));
    }
  }

  private resultOf({ register, value, isMasked }: Write, instructionId: number): Content {
    this.place = mixHash(instructionId << 12, register);
    this.sources = 0;
    let words = this.evaluate(value);
    if (isMasked && (!this.runsAllLanes || this.isExecMadeUp)) {
      words = selectWords(bitsOf(this.exec), words, this.read(register));
      this.sources |= this.execSources;
    } else if (typeof words !== 'number' && !this.machine.instructions.isVectorRegister(register))
      words = words[0];
    return { words, sources: this.sources };
  }

  /** Once a guess has let all lanes through, only a mask from before it shows that they have joined. */
  private joinsLanes(term: ValueTerm): boolean {
    if (typeof term === 'number' || term.kind !== 'binary' || term.operator !== 'or') return false;
    if (!this.guessPassedAllLanes) return true;
    return [term.left, term.right].some((mask) => {
      this.sources = 0;
      this.evaluate(mask);
      return (this.sources & Source.guess) === 0;
    });
  }

  /** Any launch may pass every test of bounds, and lanes that join again are all that there are. */
  private noteExec(joinsLanes: boolean): void {
    const contents = this.machine.execRegisters.map((register) => this.contentOf(register));
    this.exec = contents.map(({ words }) => wordAt(words, 0));
    this.execSources = contents.reduce((all, { sources }) => all | sources, 0);
    this.isExecMadeUp = (this.execSources & MADE_UP) !== 0;
    this.runsAllLanes = this.exec.every((word, at) => word === -1 || word === this.launched[at]);
    const isDoubtful = (this.execSources & (Source.loaded | Source.guess)) !== 0;
    if (!this.runsAllLanes) return;
    if (joinsLanes || !isDoubtful) this.trustExec();
    else this.guessPassedAllLanes ||= (this.execSources & Source.guess) !== 0;
  }

  private trustExec(): void {
    this.execSources = 0;
    this.isExecMadeUp = false;
    this.guessPassedAllLanes = false;
    this.machine.execRegisters.forEach((register, word) =>
      this.registers.set(register, { words: this.exec[word], sources: 0 }),
    );
  }

  private makeUp(term: Extract<ValueTerm, { kind: 'opaque' }>): Words {
    const { source } = term;
    const { sources, inventor } = this;
    const isFollowed = inventor.followsData || (source !== 'memory' && source !== 'lanes');
    this.sources = 0;
    const inputs = isFollowed ? term.inputs.map((input) => this.evaluate(input)) : [];
    if (source === 'arithmetic') this.sources = sourcesOfArithmetic(this.sources);
    else if (source === 'lanes') this.sources |= Source.ids | Source.guess;
    else this.sources = source === 'memory' ? Source.loaded : Source.argument;
    this.sources |= sources;
    return inventor.resultOf(term, inputs, this.barriers);
  }

  private read(register: number): Words {
    const { words, sources } = this.contentOf(register);
    this.sources |= sources;
    return words;
  }

  private contentOf(register: number): Content {
    let content = this.registers.get(register);
    if (content === undefined) {
      const { sources, place } = this;
      const value = this.machine.values.initial(register);
      content = this.resultOf({ register, value, isMasked: false }, -1);
      this.registers.set(register, content);
      this.sources = sources;
      this.place = place;
    }
    return content;
  }
}
