import { GpucError } from '../diagnostic.js';
import type { BaseInstruction } from '../model/base.js';
import type { Location, SourceFile } from '../source/source-file.js';
import type { BlockNode } from './block.js';
import { findOpcode, type Decodable, type Decoder } from './decoder.js';
import { excerpt, findOutside, lineEndOf, matchEnd, numberAt, SyntaxFault } from './scan.js';
import type { MirInstruction, MirMemoryOperand, MirOperand } from './types.js';

const LONE_RESULT = /%\d+(?::\w+)? =/y;

/** What a module's instructions share. */
export interface ModuleText {
  readonly source: SourceFile;
  readonly decoder: Decoder;
}

/** Where a bundle's braces stand in the source. */
export interface Braces {
  readonly open: number;
  close: number;
}

/** It repeats the base's fields, since calling its constructor for each instruction is slow. */
export class InstructionNode implements BaseInstruction, MirInstruction, Decodable {
  id = -1;
  previous: this | undefined = undefined;
  next: this | undefined = undefined;
  erased = false;
  isBundled = false;
  /** Set on a bundle's header. */
  braces: Braces | undefined = undefined;
  /** For an inserted instruction, the offset of the source at which its line goes; else -1. */
  slot = -1;
  tailOffset = 0;
  /** The text that an edit gave it. */
  edited: string | undefined = undefined;
  private decodedOperands: readonly MirOperand[] | undefined = undefined;
  private decodedMemory: readonly MirMemoryOperand[] | undefined = undefined;

  /** `start` and `end` bound its source; an inserted instruction has its neighbour's. */
  constructor(
    private readonly shared: ModuleText,
    public block: BlockNode,
    readonly start: number,
    readonly end: number,
    public opcodeOffset: number,
    public opcodeId: number,
  ) {}

  get opcode(): string {
    return this.shared.decoder.opcodes[this.opcodeId];
  }

  get text(): string {
    return this.edited ?? this.shared.source.text.slice(this.start, this.end);
  }

  get location(): Location {
    return this.shared.source.positionAt(this.start);
  }

  get comment(): string | undefined {
    if (this.slot >= 0) return undefined;
    const { text } = this.shared.source;
    return /^[\s{]*;(.*)/.exec(text.slice(this.end, lineEndOf(text, this.end)))?.[1].trim();
  }

  get operands(): readonly MirOperand[] {
    return this.decodedOperands ?? this.decodeOperands();
  }

  /** The operands before the `=`, without decoding the rest. */
  get results(): readonly MirOperand[] {
    return this.placeFaults(() => this.shared.decoder.resultsOf(this));
  }

  /** The 12 of `%12:vgpr_32 = ...`, the commonest form of results; -1 for any other. */
  get loneResultNumber(): number {
    const text = this.edited ?? this.shared.source.text;
    const start = this.edited === undefined ? this.start : 0;
    return matchEnd(LONE_RESULT, text, start) < 0 ? -1 : numberAt(text, start + 1);
  }

  get resultCount(): number {
    return this.results.length;
  }

  get flags(): readonly string[] {
    return this.shared.decoder.flagsOf(this);
  }

  get attachments(): readonly string[] {
    if (this.decodedOperands === undefined) this.decodeOperands();
    return this.placeFaults(() => this.shared.decoder.attachmentsOf(this));
  }

  get memoryOperands(): readonly MirMemoryOperand[] {
    if (this.decodedMemory !== undefined) return this.decodedMemory;
    if (this.decodedOperands === undefined) this.decodeOperands();
    return (this.decodedMemory = this.placeFaults(() =>
      this.shared.decoder.memoryOperandsOf(this),
    ));
  }

  /** Throws the first syntax error that its text has. */
  decodeAll(): void {
    void this.attachments;
    void this.memoryOperands;
  }

  /** Bad text is refused before anything changes. */
  setText(given: string): void {
    const text = given.trim();
    const { decoder } = this.shared;
    try {
      const stop = text.includes('\n')
        ? 0
        : /[;{]/.test(text)
          ? findOutside(text, 0, text.length, ';{')
          : text.length;
      if (stop < text.length) throw new SyntaxFault('expected one bare instruction', stop);
      const opcodeOffset = findOpcode(text, 0);
      const opcodeId = decoder.opcodeAt(text, opcodeOffset);
      this.opcodeOffset = opcodeOffset;
      this.opcodeId = opcodeId;
    } catch (error) {
      throw this.placed(error, text);
    }
    this.edited = text;
    this.decodedOperands = undefined;
    this.decodedMemory = undefined;
  }

  private decodeOperands(): readonly MirOperand[] {
    try {
      return (this.decodedOperands = this.shared.decoder.operandsOf(this));
    } catch (error) {
      throw this.placed(error, this.edited);
    }
  }

  private placeFaults<Result>(decode: () => Result): Result {
    try {
      return decode();
    } catch (error) {
      throw this.placed(error, this.edited);
    }
  }

  private placed(error: unknown, edited: string | undefined): unknown {
    if (!(error instanceof SyntaxFault)) return error;
    if (edited !== undefined) {
      const message = `${error.message} in the new instruction '${excerpt(edited)}'`;
      return new GpucError('syntax', message, this.location);
    }
    const position = this.shared.source.positionAt(this.start + error.offset);
    return new GpucError('syntax', error.message, position);
  }
}

export function isDebugInstruction({ opcode }: MirInstruction): boolean {
  return opcode.startsWith('DBG_');
}

export function isPhi({ opcode }: MirInstruction): boolean {
  return opcode === 'PHI' || opcode === 'G_PHI';
}
