import type { ControlFlow, Location } from '@gpuc/ir';
import { BaseInstruction } from '@gpuc/ir/format';
import { locate, placed, type Frame, type Origin } from '../expand/origin.js';
import type { CodeBlock } from '../function.js';
import type { Decoded } from '../syntax/operands.js';
import type { AsmInstruction, AsmModifier, AsmOperand, AsmOperation } from '../types.js';
import type { Program } from './program.js';

/** What is known of an instruction that came from a disassembler. */
export interface Encoded {
  readonly size: number;
  /** How many bytes of its data statement come before it, and how many after. */
  readonly bytesBefore: number;
  readonly bytesAfter: number;
  /** In a listing, its first word. */
  readonly word?: number;
  /** The symbol that a relocation will put into it. */
  readonly relocation?: string;
}

/** The instructions of a local subroutine as one call runs them, by item index. */
export type SubroutineCopy = Map<number, CodeInstruction>;

export class CodeInstruction extends BaseInstruction implements AsmInstruction {
  readonly kind = 'instruction';
  /** Its place among the program's items; for an inserted one, that of the item it precedes. */
  index = -1;
  /** Unset in padding that no path reaches. */
  block = undefined as unknown as CodeBlock;
  opcode: string;
  opcodeId: number;
  flow: ControlFlow;
  callee: string | undefined = undefined;
  problem: string | undefined = undefined;
  encoded: Encoded | undefined = undefined;
  /** Set on an instruction of a subroutine's copy. */
  copy: SubroutineCopy | undefined = undefined;
  private cached: Decoded | undefined = undefined;

  constructor(
    private readonly program: Program,
    opcode: string,
    public text: string,
    readonly origin: Origin,
    readonly frame: Frame | undefined,
    readonly time: number,
  ) {
    super();
    this.opcode = opcode;
    this.opcodeId = program.opcodeId(opcode);
    this.flow = program.flows[this.opcodeId];
  }

  get location(): Location {
    return locate(this);
  }

  get address(): number | undefined {
    return this.addressOf(this.index);
  }

  get nextAddress(): number | undefined {
    return this.addressOf(this.index + 1);
  }

  get decoded(): Decoded {
    return (this.cached ??= this.decode());
  }

  get operands(): readonly AsmOperand[] {
    return this.decoded.operands;
  }

  get modifiers(): readonly AsmModifier[] {
    return this.decoded.modifiers;
  }

  get dual(): AsmOperation | undefined {
    return this.decoded.dual;
  }

  modifier(name: string): AsmModifier | undefined {
    return this.modifiers.find((modifier) => modifier.name === name);
  }

  /** Another instruction for the same bytes. */
  clone(copy: SubroutineCopy): CodeInstruction {
    const { program, opcode, text, origin, frame, time, index, flow, problem, encoded } = this;
    const twin = new CodeInstruction(program, opcode, text, origin, frame, time);
    Object.assign(twin, { index, flow, problem, encoded, copy, cached: this.decoded });
    copy.set(index, twin);
    return twin;
  }

  rewrite(text: string): void {
    const opcode = opcodeOf(text);
    if (opcode !== this.opcode) {
      this.opcode = opcode;
      this.opcodeId = this.program.opcodeId(opcode);
      this.flow = this.program.flows[this.opcodeId];
    }
    this.text = text;
    this.cached = undefined;
  }

  private addressOf(index: number): number | undefined {
    const original = this.copy?.get(this.index) ?? this.program.items[this.index];
    return original === this ? this.program.layout.starts[index] : undefined;
  }

  private decode(): Decoded {
    // Words that could not be decoded keep their directive, which has no operands.
    const text = this.opcode.charCodeAt(0) === 46 ? this.opcode : this.text;
    try {
      return this.program.parser.decode(this.opcode, text, this.time);
    } catch (error) {
      throw placed(error, this);
    }
  }
}

export function opcodeOf(text: string): string {
  return (/^[\w.]*/.exec(text)?.[0] ?? '').toLowerCase();
}
