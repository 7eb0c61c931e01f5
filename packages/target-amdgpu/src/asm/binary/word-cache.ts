import type { ControlFlow } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { decoderFor, instructionText, isPrefix, type Decoder } from '../../isa/decode/index.js';
import type { MachineInstruction, MachineOperation, Words } from '../../isa/decode/index.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import type { Encoded } from '../code/instruction.js';
import { StatementError } from '../syntax/cursor.js';
import { OperandParser, type Decoded } from '../syntax/operands.js';
import { Symbols } from '../syntax/symbols.js';
import type { AsmModifier, AsmOperand, AsmOperation } from '../types.js';

/** All that the model needs of an instruction's words. Equal words share one. */
export interface DecodedWords extends Decoded, Encoded {
  readonly word: number;
  readonly flow: ControlFlow;
  /** Made when it is first shown. */
  text: string | undefined;
}

const SLOT_BITS = 18;
const SLOTS = 2 ** SLOT_BITS;
/** At this many words the cache starts again, which bounds its memory and its probes. */
const CAPACITY = SLOTS / 2;
const EMPTY = 0;
/** The instruction has a further word. */
const CONTINUES = -1;
const NO_MODIFIERS: readonly AsmModifier[] = [];

/** Decodes each distinct instruction once. Libraries repeat most of theirs many times. */
export class WordCache {
  /** A trie of words in a hash table. A slot has the slot of the word before, a word, and a value. */
  private readonly slots = new Int32Array(SLOTS * 3);
  private used = 0;
  private entries: DecodedWords[] = [];
  /** What the assembly parser makes of each operand's and each modifier's text. */
  private pieces = new Map<string, AsmOperation>();
  private parser = newParser();

  constructor(private readonly decoder: Decoder) {}

  /** The instruction at word `at`; undefined if there is none. */
  read(words: Words, at: number): DecodedWords | undefined {
    for (let next = at, slot = -1; next < words.length; next++) {
      slot = this.find(slot, words[next]);
      const value = this.slots[slot + 2];
      if (value > 0) return this.entries[value - 1];
      if (value === EMPTY) break;
    }
    const instruction = this.decoder.decode(words, at, words.length);
    try {
      return instruction && this.add(instruction, words, at);
    } catch (error) {
      // LLVM has a text for some values that mean nothing, such as `invalid_param_26`.
      if (error instanceof StatementError) return undefined;
      throw error;
    }
  }

  textOf(entry: DecodedWords, words: Words, at: number): string {
    if (entry.text !== undefined) return entry.text;
    const instruction = this.decoder.decode(words, at, at + entry.size / 4);
    return (entry.text = instruction === undefined ? entry.opcode : instructionText(instruction));
  }

  /** The slot that has this word, or else the empty one that it would take. */
  private find(before: number, word: number): number {
    const { slots } = this;
    const hash = Math.imul(word ^ Math.imul(before, 0x85ebca6b), 0x9e3779b1) >>> (32 - SLOT_BITS);
    for (let place = hash; ; place = (place + 1) % SLOTS) {
      const slot = place * 3;
      if (slots[slot + 2] === EMPTY || (slots[slot + 1] === word && slots[slot] === before)) {
        return slot;
      }
    }
  }

  private add(instruction: MachineInstruction, words: Words, at: number): DecodedWords {
    if (this.used >= CAPACITY) this.clear();
    const { size, dual } = instruction;
    const { opcode, operands, modifiers } = this.operation(instruction);
    const entry: DecodedWords = {
      opcode,
      operands,
      modifiers,
      dual: dual && this.operation(dual),
      // Both only help to guess a size, which is known here.
      wrapped: false,
      literal: false,
      size,
      word: words[at] >>> 0,
      bytesBefore: 0,
      bytesAfter: 0,
      flow: opcodeInfo(opcode).flow,
      text: undefined,
      description: undefined,
    };
    if (isPrefix(instruction.form)) return entry;
    const { slots } = this;
    for (let next = at, before = -1, last = at + size / 4 - 1; next <= last; next++) {
      const slot = this.find(before, words[next]);
      if (slots[slot + 2] === EMPTY) this.used++;
      slots[slot] = before;
      slots[slot + 1] = words[next];
      slots[slot + 2] = next < last ? CONTINUES : this.entries.push(entry);
      before = slot;
    }
    return entry;
  }

  private operation({ form, operands, modifiers }: MachineOperation): AsmOperation {
    const { opcode } = form;
    const parsedOperands: AsmOperand[] = [];
    const parsedModifiers: AsmModifier[] = [];
    // An operand's text may parse as modifiers, as `vmcnt(0) lgkmcnt(0)` does.
    for (const text of operands) {
      const piece = this.pieces.get(text) ?? this.parse(opcode, text, '');
      for (const operand of piece.operands) parsedOperands.push(operand);
      for (const modifier of piece.modifiers) parsedModifiers.push(modifier);
    }
    for (const text of modifiers) {
      const piece = this.pieces.get(text) ?? this.parse(opcode, text, 'v0 ');
      for (const modifier of piece.modifiers) parsedModifiers.push(modifier);
    }
    // A copy has no spare capacity.
    const kept = parsedModifiers.length === 0 ? NO_MODIFIERS : parsedModifiers.slice();
    return { opcode, operands: parsedOperands.slice(), modifiers: kept };
  }

  private parse(opcode: string, text: string, before: string): AsmOperation {
    const piece = this.parser.decode(opcode, `${opcode} ${before}${text}`, 0);
    this.pieces.set(text, piece);
    return piece;
  }

  private clear(): void {
    this.slots.fill(EMPTY);
    this.used = 0;
    this.entries = [];
    this.pieces = new Map();
    this.parser = newParser();
  }
}

function newParser(): OperandParser {
  return new OperandParser(new Symbols(() => undefined), () => false);
}

/** A sweep goes through many chips, so only the latest few are kept. */
const MAX_CACHES = 4;
const caches = new Map<Decoder, WordCache>();

/** Undefined for a chip whose words can't be decoded. */
export function wordCacheFor(chip: Chip, waveSize: number): WordCache | undefined {
  const decoder = decoderFor(chip, waveSize);
  if (decoder === undefined) return undefined;
  const cache = caches.get(decoder) ?? new WordCache(decoder);
  caches.delete(decoder);
  caches.set(decoder, cache);
  if (caches.size > MAX_CACHES) caches.delete([...caches.keys()][0]);
  return cache;
}

/** A view of whole words, or a copy where the bytes are not aligned. */
export function wordsOf(bytes: Uint8Array): Words {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length >> 2);
}
