/** The values that a trial run makes up, and how far what follows from them can be trusted. */
import type { ValueTerm } from '../../capabilities/values.js';
import { hashOfWords, mixHash, wordAt, type Words } from '../values/words.js';

/** What a value depends on, as a set of these bits. */
export const Source = {
  /** The number of a lane or a wave, which is not made up. */
  ids: 1,
  /** Something that a launch may choose freely, as far as the kernel shows. */
  argument: 2,
  /** What lanes have loaded. Real data obeys rules, such as that only one lane passes a test. */
  loaded: 4,
  /** The result of an operation that is not followed, where no launch need give that result. */
  guess: 8,
} as const;

export const MADE_UP = Source.argument | Source.loaded | Source.guess;

/** The sources of an operation that is not followed. Free inputs that all waves share leave it free. */
export function sourcesOfArithmetic(inputs: number): number {
  const isFree = (inputs & (Source.argument | Source.loaded)) !== 0 && (inputs & Source.ids) === 0;
  return isFree ? inputs & ~Source.guess : inputs | Source.guess;
}

/** Chooses an argument from a hash of its place, and the number of those that were read before it. */
export type Arguments = (hash: number, earlier: number) => number;

/** However long its step, a loop takes a second trip. */
export const ENDLESS: Arguments = () => 1 << 20;

/** Loaded words stay small, so that the loops which they bound end. */
const LOADED_RANGE = 251;

type Opaque = Extract<ValueTerm, { kind: 'opaque' }>;

/** Equal inputs give equal results, so that two writes of one value are seen to agree. */
export class Inventor {
  private readonly arguments = new Map<number, number>();
  private readonly seeds = new Map<string, number>();

  constructor(
    private readonly argumentAt: Arguments,
    /** Otherwise memory holds one word everywhere, and data costs no more than a scalar. */
    readonly followsData: boolean,
    private readonly lanes: Words,
  ) {}

  /** Once such a run repeats itself, it is taken to go on so. */
  get isEndless(): boolean {
    return this.argumentAt === ENDLESS;
  }

  /** Memory may hold something new after each barrier. */
  resultOf({ source, name }: Opaque, inputs: readonly Words[], barriers: number): Words {
    if (source === 'group-id') return 0;
    let hashes: Words = mixHash(this.seedOf(name), source === 'memory' ? barriers : 0);
    for (const input of inputs)
      hashes = mixWords(hashes, this.followsData ? input : wordAt(input, 0));
    if (source === 'arithmetic') return hashes;
    if (source === 'lanes') return this.noise(hashOfWords(hashes));
    const valueOf = (hash: number): number =>
      source === 'argument' ? this.argument(hash) : (hash >>> 1) % LOADED_RANGE;
    return typeof hashes === 'number' ? valueOf(hashes) : hashes.map(valueOf);
  }

  noise(seed: number): Words {
    return this.followsData ? mixWords(seed, this.lanes) : seed;
  }

  private argument(hash: number): number {
    const value = this.arguments.get(hash) ?? this.argumentAt(hash >>> 0, this.arguments.size) | 0;
    this.arguments.set(hash, value);
    return value;
  }

  private seedOf(name: string): number {
    let seed = this.seeds.get(name);
    if (seed === undefined) {
      seed = 0;
      for (let at = 0; at < name.length; at++) seed = mixHash(seed, name.charCodeAt(at));
      this.seeds.set(name, seed);
    }
    return seed;
  }
}

function mixWords(hashes: Words, words: Words): Words {
  if (typeof hashes === 'number' && typeof words === 'number') return mixHash(hashes, words);
  const mixed = (typeof hashes === 'number' ? (words as readonly number[]) : hashes).slice();
  for (let lane = 0; lane < mixed.length; lane++)
    mixed[lane] = mixHash(wordAt(hashes, lane), wordAt(words, lane));
  return mixed;
}
