import type { Diagnostic } from '../diagnostic.js';
import { readLlvm, type LlvmModule } from '../llvm/index.js';
import { specOf } from '../llvm/model/function.js';
import type { Level } from '../model/model.js';
import type { Target, TargetSpec } from '../plugin/target.js';
import type { SourceFile } from '../source/source-file.js';
import { applySplices, type Splice } from '../source/splice.js';
import type { Span } from './block.js';
import { Decoder } from './decoder.js';
import type { FunctionNode } from './function.js';
import type { ModuleText } from './instruction.js';
import { outlineIr, type FunctionHeader, type IrOutline } from './ir-outline.js';
import { splicesOf } from './printer.js';
import type { MirModule, MirOperand } from './types.js';
import { verifyFunction } from './verifier.js';

export class ModuleNode implements MirModule, ModuleText {
  readonly format = 'mir';
  readonly decoder = new Decoder();
  readonly opcodes: readonly string[] = this.decoder.opcodes;
  readonly operands: readonly MirOperand[] = this.decoder.operands;
  readonly functions: FunctionNode[] = [];
  irSpan: Span | undefined = undefined;
  private embedded: LlvmModule | undefined = undefined;
  private cachedOutline: IrOutline | null | undefined = undefined;
  private target: Target | undefined = undefined;

  constructor(readonly source: SourceFile) {}

  get level(): Level {
    const { functions } = this;
    if (functions.some((func) => func.hasVirtualRegisters)) return 'machine-ssa';
    // A function may need no virtual register, but llc still says that allocation is to come.
    const first = functions.at(0);
    const isEarly = first?.property('noVRegs') === 'false' && first.property('isSSA') === 'true';
    return isEarly ? 'machine-ssa' : 'machine';
  }

  get ir(): LlvmModule | undefined {
    return (this.embedded ??= this.irSpan && readLlvm(this.source, this.irSpan));
  }

  get targetSpec(): TargetSpec {
    const cpus = new Set(this.functions.map((func) => func.attribute('target-cpu')));
    const [cpu, ...others] = [...cpus].filter(Boolean);
    return { ...specOf(this.triple), ...(cpu && others.length === 0 && { cpu }) };
  }

  get triple(): string | undefined {
    return this.outline?.triple ?? this.ir?.targetSpec.triple;
  }

  private get outline(): IrOutline | null {
    const { irSpan } = this;
    if (this.cachedOutline === undefined) {
      this.cachedOutline =
        (irSpan && outlineIr(this.source.text.slice(irSpan.start, irSpan.end))) ?? null;
    }
    return this.cachedOutline;
  }

  headerOf(name: string): FunctionHeader | undefined {
    return this.outline?.headers.get(name) ?? this.ir?.global(name)?.definition;
  }

  bind(target: Target): void {
    this.target = target;
    for (const func of this.functions) func.targetChanged();
  }

  /** Without a target, every instruction may. */
  fallsThrough(opcode: string): boolean {
    return this.target?.fallsThrough?.(opcode) ?? true;
  }

  print(): string {
    return applySplices(this.source.text, this.splices());
  }

  splices(): Splice[] {
    return splicesOf(this.source, this.functions);
  }

  verify(): Diagnostic[] {
    return this.functions.flatMap((func) => verifyFunction(func, this.target !== undefined));
  }
}
