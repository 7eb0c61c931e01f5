import type { CodeRelocation } from '../../objects/machine-code.js';
import { CodeInstruction, type Encoded } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import type { Origin } from '../expand/origin.js';
import { lastWhere } from '../search.js';
import type { Decoded } from '../syntax/operands.js';
import type { AsmOperand } from '../types.js';
import type { CodeListing } from './code-listing.js';
import { branchTarget, type Stretch } from './stretches.js';
import type { DecodedWords } from './word-cache.js';

/** A stretch as part of one program. */
export interface Source {
  readonly stretch: Stretch;
  readonly listing: CodeListing;
}

/** An instruction of a code object. It has no text until that is asked for. */
export class WordsInstruction extends CodeInstruction {
  /** Where a branch leads, if that is an instruction of the same stretch. It spares a layout. */
  nearTarget: WordsInstruction | undefined = undefined;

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
    const text = cache.textOf(this.entry, words, this.at);
    const label = this.targetLabel;
    return label === undefined ? text : text.replace(/\d+$/, () => label);
  }

  /** The name of a branch's target, if the object keeps its labels. */
  private get targetLabel(): string | undefined {
    const { flow, operands } = this.entry;
    if (flow === 'next' || flow === 'end' || operands.at(-1)?.kind !== 'immediate')
      return undefined;
    const { section, offset, skipped } = this.from.stretch;
    const { symbols } = section;
    const target = offset + skipped + branchTarget(this.entry, this.at) * 4;
    const before = lastWhere(symbols.length, (at) => symbols[at].offset < target);
    for (let at = before; at < symbols.length && symbols[at].offset <= target; at++) {
      if (symbols[at].offset === target && symbols[at].kind === 'label') return symbols[at].name;
    }
    return undefined;
  }

  override get origin(): Origin {
    return this.from.listing.originOf(this.time);
  }

  override get operands(): readonly AsmOperand[] {
    return this.entry.operands;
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

  /** Its literal becomes the expression that its source had. An equal constant can't be told from it. */
  relocate({ symbol: name, addend, specifier }: CodeRelocation): void {
    const { entry } = this;
    if (specifier === '') {
      this.encoded = { ...entry, relocation: name, addend };
      return;
    }
    const text = `"${name}"${specifier}${addend < 0 ? '' : '+'}${addend}`;
    const isLiteral = (operand: AsmOperand): boolean =>
      operand.kind === 'immediate' && (operand.value === 0 || (operand.value | 0) === addend);
    const operands = entry.operands.map((operand): AsmOperand =>
      isLiteral(operand) ? { kind: 'symbol', name, text } : operand,
    );
    this.entry = { ...entry, operands, description: undefined };
  }
}

/** Stands for a word that is no instruction. */
export function undecoded(word: number): DecodedWords {
  const text = `.long 0x${(word >>> 0).toString(16).padStart(8, '0')}`;
  const encoded = { size: 4, word: word >>> 0, bytesBefore: 0, bytesAfter: 0 };
  const decoded = { operands: [], modifiers: [], dual: undefined, wrapped: false, literal: false };
  return { opcode: '.long', ...decoded, ...encoded, flow: 'next', text };
}
