import {
  isGpucError,
  type Diagnostic,
  type Position,
  type Rereading,
  type SourceFile,
  type TargetSpec,
  type Term,
} from '@gpuc/ir';
import type { CodeInstruction } from './code/instruction.js';
import type { Program } from './code/program.js';
import { withBudgets } from './edit/budgets/index.js';
import { Editor } from './edit/editor.js';
import { proveEdits, Reach } from './edit/proof/index.js';
import { partition } from './flow/partition.js';
import { copySubroutines } from './flow/subroutines.js';
import { FlowWalk } from './flow/walk.js';
import type { CodeFunction } from './function.js';
import { termAt } from './terms.js';
import type { AsmModule } from './types.js';
import { invalidEdits, invalidInstructions } from './validate/index.js';

export class CodeModule implements AsmModule {
  readonly format = 'asm';
  readonly level = 'machine';
  readonly source: SourceFile;
  readonly opcodes: readonly string[];
  readonly targetSpec: TargetSpec;
  readonly functions: readonly CodeFunction[];
  readonly walk: FlowWalk;
  /** For an instruction of a local subroutine, its twins in the copies made for other calls. */
  readonly twins: ReadonlyMap<CodeInstruction, readonly CodeInstruction[]>;
  private cachedEditor: Editor | undefined = undefined;
  private cachedReach: Reach | undefined = undefined;
  /** The text that `print` gave last, with its reading, which the host asks for next. */
  private proven: { text: string; rereading: Rereading | undefined } | undefined = undefined;

  /** `readAgain` reads another text in the file's place. Only source has it. */
  constructor(
    readonly program: Program,
    private readonly readAgain?: (text: string) => CodeModule,
  ) {
    program.close();
    this.source = program.source;
    this.opcodes = program.opcodes;
    this.targetSpec = program.stated;
    this.walk = new FlowWalk(program).run();
    this.functions = partition(this, this.walk);
    this.twins = copySubroutines(this.walk);
  }

  get editor(): Editor {
    return (this.cachedEditor ??= new Editor(this, this.reach));
  }

  /** The editor asks for it first, so it is always taken before any edit. */
  private get reach(): Reach {
    return (this.cachedReach ??= new Reach(this));
  }

  print(): string {
    const edited = this.cachedEditor?.print() ?? this.source.text;
    const text = this.readAgain ? withBudgets(this, edited, this.readAgain) : edited;
    this.proven = { text, rereading: this.reread(text) };
    return text;
  }

  reread(text: string): Rereading | undefined {
    const { proven, readAgain } = this;
    this.proven = undefined;
    if (proven?.text === text) return proven.rereading;
    const isAsRead = text === this.source.text && this.cachedEditor?.hasEdits !== true;
    if (isAsRead || readAgain === undefined) return undefined;
    return proveEdits(this.reach, this.editor, text, readAgain);
  }

  termAt(position: Position): Term | undefined {
    return termAt(this.program, position);
  }

  validate(isThorough = false): Diagnostic[] {
    return invalidInstructions(this.program, isThorough);
  }

  verify(): Diagnostic[] {
    const diagnostics: Diagnostic[] = [];
    const edited: CodeInstruction[] = [];
    for (const { instructions } of this.functions.flatMap((func) => func.blocks)) {
      for (const instruction of instructions) {
        try {
          void instruction.decoded;
          if (instruction.isEdited) edited.push(instruction);
        } catch (error) {
          if (!isGpucError(error)) throw error;
          diagnostics.push(error.diagnostic);
        }
      }
    }
    return [...diagnostics, ...invalidEdits(this.program, edited)];
  }
}
