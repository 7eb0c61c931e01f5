import { isGpucError, type Diagnostic, type SourceFile, type TargetSpec } from '@gpuc/ir';
import type { CodeInstruction } from './code/instruction.js';
import type { Program } from './code/program.js';
import { Editor } from './edit/editor.js';
import { partition } from './flow/partition.js';
import { copySubroutines } from './flow/subroutines.js';
import { FlowWalk } from './flow/walk.js';
import type { CodeFunction } from './function.js';
import type { AsmModule } from './types.js';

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

  constructor(readonly program: Program) {
    program.close();
    this.source = program.source;
    this.opcodes = program.opcodes;
    this.targetSpec = program.stated;
    this.walk = new FlowWalk(program).run();
    this.functions = partition(this, this.walk);
    this.twins = copySubroutines(this.walk);
  }

  get editor(): Editor {
    return (this.cachedEditor ??= new Editor(this));
  }

  print(): string {
    return this.cachedEditor?.print() ?? this.source.text;
  }

  verify(): Diagnostic[] {
    const diagnostics: Diagnostic[] = [];
    for (const { instructions } of this.functions.flatMap((func) => func.blocks)) {
      for (const instruction of instructions) {
        try {
          void instruction.decoded;
        } catch (error) {
          if (!isGpucError(error)) throw error;
          diagnostics.push(error.diagnostic);
        }
      }
    }
    return diagnostics;
  }
}
