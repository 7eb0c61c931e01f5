/** One memory operand of a MIR instruction. */
export interface MemoryOperand {
  readonly addressSpace: number;
  /** The alias scopes that it is in and is apart from, each as `domain/scope`. */
  readonly scopes: readonly string[];
  readonly apartFrom: readonly string[];
}

/** An instruction of either format. Registers are single dwords: `v3`, `s0`, `a1`, `vcc_lo`. */
export interface Statement {
  readonly line: number;
  /** In lower case. */
  readonly opcode: string;
  /** The text after the opcode. */
  readonly operands: string;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** Whether a DS instruction goes to the global data share. */
  readonly gds: boolean;
  /** Whether it is a load whose destination is LDS. */
  readonly dma: boolean;
  /** Empty where nothing is known. */
  readonly memory: readonly MemoryOperand[];
  readonly transfer?: 'call' | 'return';
}

export interface ProgramBlock {
  readonly statements: Statement[];
  /** A conditional branch's target comes last in assembly. */
  readonly successors: number[];
}

export interface ProgramFunction {
  readonly name: string;
  readonly format: 'asm' | 'mir';
  /** A callable function starts with its caller's operations in flight; a kernel starts clean. */
  readonly callable: boolean;
  readonly blocks: readonly ProgramBlock[];
}

export function isMir(text: string): boolean {
  return /^body:/m.test(text);
}

/** The dwords of `vcc`, `exec` and the like. */
export function specialRegister(name: string): string[] {
  return name === 'vcc' || name === 'exec' ? [`${name}_lo`, `${name}_hi`] : [name];
}
