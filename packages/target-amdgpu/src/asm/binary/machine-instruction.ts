import { CodeInstruction, type Encoded } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import type { Origin } from '../expand/origin.js';
import type { Decoded } from '../syntax/operands.js';
import type { CodeListing } from './code-listing.js';
import type { Stretch } from './stretches.js';
import type { DecodedWords } from './word-cache.js';

/** A stretch as part of one program. */
export interface Source {
  readonly stretch: Stretch;
  readonly listing: CodeListing;
}

/** An instruction of a code object. It has no text until that is asked for. */
export class WordsInstruction extends CodeInstruction {
  /** `at` is its first word's place in the stretch, and `time` its line in the listing. */
  constructor(
    program: Program,
    time: number,
    readonly from: Source,
    readonly at: number,
    private entry: DecodedWords,
  ) {
    super(program, program.opcodeId(entry.opcode), time, 0, 0);
  }

  override get text(): string {
    const { cache, words } = this.from.stretch;
    return cache.textOf(this.entry, words, this.at);
  }

  override get origin(): Origin {
    return this.from.listing.originOf(this.time);
  }

  override get decoded(): Decoded {
    return this.entry;
  }

  override get encoded(): Encoded {
    return this.entry;
  }

  override set encoded(encoded: Encoded | undefined) {
    this.entry = { ...this.entry, ...encoded };
  }
}

/** Stands for a word that is no instruction. */
export function undecoded(word: number): DecodedWords {
  const text = `.long 0x${(word >>> 0).toString(16).padStart(8, '0')}`;
  const encoded = { size: 4, word: word >>> 0, bytesBefore: 0, bytesAfter: 0 };
  const decoded = { operands: [], modifiers: [], dual: undefined, wrapped: false, literal: false };
  return { opcode: '.long', ...decoded, ...encoded, flow: 'next', text };
}
