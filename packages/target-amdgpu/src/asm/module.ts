import { isGpucError, type Diagnostic, type SourceFile, type TargetSpec } from '@gpuc/ir';
import type { Program } from './code/program.js';
import { partition } from './flow/partition.js';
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

  constructor(readonly program: Program) {
    program.close();
    this.source = program.source;
    this.opcodes = program.opcodes;
    this.targetSpec = program.stated;
    this.walk = new FlowWalk(program).run();
    this.functions = partition(this, this.walk);
  }

  print(): string {
    return this.source.text;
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
