import type { ControlFlow, Location } from '@gpuc/ir';
import type { BaseInstruction } from '@gpuc/ir/format';
import { locate, placed, Origin, type Frame } from '../expand/origin.js';
import type { CodeBlock, Membership } from '../function.js';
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
  /** For a branch in an object, how far beyond that symbol it leads. */
  readonly addend?: number;
}

/** The instructions of a local subroutine as one call runs them, by item index. */
export type SubroutineCopy = Map<number, CodeInstruction>;

/**
 * Fields that a plain line of the main file does not need. Most lines are plain, and leaving these
 * out keeps their objects small, which saves much of the time in garbage collection.
 */
interface Details {
  readonly origin: Origin;
  readonly frame: Frame | undefined;
  text: string;
  erased: boolean;
  problem: string | undefined;
  callee: string | undefined;
  encoded: Encoded | undefined;
  copy: SubroutineCopy | undefined;
  asRead: CodeInstruction | undefined;
}

export class CodeInstruction implements BaseInstruction, AsmInstruction {
  static {
    Object.assign(this.prototype, { kind: 'instruction' });
  }

  declare readonly kind: 'instruction';
  id = -1;
  previous: this | undefined = undefined;
  next: this | undefined = undefined;
  /** Its place among the program's items; for an inserted one, that of the item it precedes. */
  index = -1;
  membership: Membership | undefined = undefined;
  flow: ControlFlow;
  private cached: Decoded | undefined = undefined;
  private details: Details | undefined = undefined;

  /** One that stands in the main file just as it is, from `start` up to `end`. */
  constructor(
    private readonly program: Program,
    public opcodeId: number,
    readonly time: number,
    private readonly start: number,
    private readonly end: number,
  ) {
    this.flow = program.flows[opcodeId];
  }

  /** One from any file, expansion or edit. */
  static from(
    program: Program,
    opcode: string,
    text: string,
    origin: Origin,
    frame: Frame | undefined,
    time: number,
  ): CodeInstruction {
    const instruction = new CodeInstruction(program, program.opcodeId(opcode), time, 0, 0);
    instruction.details = detailsOf(text, origin, frame);
    return instruction;
  }

  /** Unset in padding that no path reaches. */
  get block(): CodeBlock {
    return this.membership?.block as CodeBlock;
  }

  set block(block: CodeBlock) {
    this.membership = block.membership;
  }

  get opcode(): string {
    return this.program.opcodes[this.opcodeId];
  }

  get text(): string {
    return this.details?.text ?? this.program.source.text.slice(this.start, this.end);
  }

  get origin(): Origin {
    return this.withDetails().origin;
  }

  get frame(): Frame | undefined {
    return this.details?.frame;
  }

  get erased(): boolean {
    return this.details?.erased === true;
  }

  set erased(erased: boolean) {
    this.withDetails().erased = erased;
  }

  get problem(): string | undefined {
    return this.details?.problem;
  }

  set problem(problem: string | undefined) {
    this.withDetails().problem = problem;
  }

  get callee(): string | undefined {
    return this.details?.callee;
  }

  set callee(name: string | undefined) {
    this.withDetails().callee = name;
  }

  get encoded(): Encoded | undefined {
    return this.details?.encoded;
  }

  set encoded(encoded: Encoded | undefined) {
    this.withDetails().encoded = encoded;
  }

  /** Set on an instruction of a subroutine's copy. */
  get copy(): SubroutineCopy | undefined {
    return this.details?.copy;
  }

  set copy(copy: SubroutineCopy | undefined) {
    this.withDetails().copy = copy;
  }

  /** Whether it stands as a compiler prints it: alone on a line of the main file, after one tab. */
  get isLaidOutAsCompiled(): boolean {
    const { source } = this.program;
    const origin = this.details?.origin;
    if (origin !== undefined && origin.file !== source) return false;
    const start = origin?.start ?? this.start;
    return source.text.charCodeAt(start - 1) === 9 && source.text.charCodeAt(start - 2) === 10;
  }

  /** Set once it is rewritten: what it was before. */
  get asRead(): CodeInstruction | undefined {
    return this.details?.asRead;
  }

  /** Whether a pass has inserted or rewritten it. */
  get isEdited(): boolean {
    return !this.isOriginal || this.asRead !== undefined;
  }

  private get isOriginal(): boolean {
    return (this.copy?.get(this.index) ?? this.program.items[this.index]) === this;
  }

  get location(): Location {
    return locate(this);
  }

  get address(): number | undefined {
    return this.addressOf(this.index);
  }

  get nextAddress(): number | undefined {
    const next = this.addressOf(this.index + 1);
    return next === undefined ? next : next - this.program.layout.paddingAfter(this.index);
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
    const twin = CodeInstruction.from(program, opcode, text, origin, frame, time);
    Object.assign(twin, { index, flow, problem, encoded, copy, cached: this.decoded });
    copy.set(index, twin);
    return twin;
  }

  /** One to decode while the file is still being read, when later symbols may yet change operands. */
  provisionalCopy(): CodeInstruction {
    const { program, opcode, text, origin, frame, time } = this;
    return CodeInstruction.from(program, opcode, text, origin, frame, time);
  }

  rewrite(text: string): void {
    if (this.isOriginal) this.withDetails().asRead ??= this.provisionalCopy();
    const opcodeId = this.program.opcodeId(opcodeOf(text));
    if (opcodeId !== this.opcodeId) {
      this.opcodeId = opcodeId;
      this.flow = this.program.flows[opcodeId];
    }
    this.withDetails().text = text;
    this.cached = undefined;
  }

  private withDetails(): Details {
    if (this.details !== undefined) return this.details;
    const origin = new Origin(this.program.source, this.start, this.end);
    origin.labels = 0;
    return (this.details = detailsOf(this.text, origin, undefined));
  }

  private addressOf(index: number): number | undefined {
    return this.isOriginal ? this.program.layout.starts[index] : undefined;
  }

  private decode(): Decoded {
    const { program, opcodeId, details } = this;
    const opcode = program.opcodes[opcodeId];
    const { parser } = program;
    try {
      // Words that could not be decoded keep their directive, which has no operands.
      if (opcode.charCodeAt(0) === 46) return parser.decode(opcode, opcode, this.time);
      const plain =
        details === undefined
          ? parser.plain.decode(opcode, opcodeId, program.source.text, this.start, this.end)
          : parser.plain.decode(opcode, opcodeId, details.text, 0, details.text.length);
      return plain ?? parser.decode(opcode, this.text, this.time);
    } catch (error) {
      throw placed(error, this);
    }
  }
}

function detailsOf(text: string, origin: Origin, frame: Frame | undefined): Details {
  return {
    origin,
    frame,
    text,
    erased: false,
    problem: undefined,
    callee: undefined,
    encoded: undefined,
    copy: undefined,
    asRead: undefined,
  };
}

export function opcodeOf(text: string): string {
  return (/^[\w.]*/.exec(text)?.[0] ?? '').toLowerCase();
}
