import type { Func, Instruction, MirInstruction } from '@gpuc/ir';
import { isAsmInstruction } from '../../asm/types.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';

const NONE: readonly Instruction[] = [];

/** Which of a module's functions call which, where a call names its callee. */
export class Calls {
  private readonly callees = new Map<Instruction, Func>();
  private readonly calls = new Map<Func, Instruction[]>();
  private readonly exits = new Map<Func, Instruction[]>();
  private readonly returns = new Map<Func, readonly Instruction[] | undefined>();

  constructor(subtarget: AmdgpuSubtarget) {
    const { functions, opcodes } = subtarget.module;
    const flows = opcodes.map((opcode) => opcodeInfo(opcode).flow);
    if (!flows.some((flow) => flow === 'call' || flow === 'return' || flow === 'indirect')) return;
    const byName = new Map(functions.map((func) => [func.name, func]));
    for (const func of functions) {
      const exits: Instruction[] = [];
      this.exits.set(func, exits);
      for (const block of func.blocks) {
        for (let at = block.first; at !== undefined; at = at.next) {
          if (flows[at.opcodeId] === 'next') continue;
          const flow = isAsmInstruction(at) ? at.flow : flows[at.opcodeId];
          if (flow === 'return') exits.push(at);
          const callee = flow === 'call' || flow === 'return' ? byName.get(nameIn(at)) : undefined;
          if (callee === undefined) continue;
          this.callees.set(at, callee);
          if (this.calls.get(callee)?.push(at) === undefined) this.calls.set(callee, [at]);
        }
      }
    }
  }

  calleeOf(call: Instruction): Func | undefined {
    return this.callees.get(call);
  }

  callsOf(func: Func): readonly Instruction[] {
    return this.calls.get(func) ?? NONE;
  }

  /** Its returns and tail calls. */
  exitsOf(func: Func): readonly Instruction[] {
    return this.exits.get(func) ?? NONE;
  }

  /** Whether a call or a return leads to code in the module. */
  staysInModule(jump: Instruction, isCall: boolean): boolean {
    return this.callees.has(jump) || (!isCall && this.calls.has(jump.block.function));
  }

  /** Follows tail calls. */
  returnsTo(call: Instruction): readonly Instruction[] | undefined {
    const callee = this.callees.get(call);
    if (callee === undefined) return undefined;
    if (!this.returns.has(callee)) {
      const reached = new Set([callee]);
      const returns: Instruction[] = [];
      for (const func of reached) {
        for (const exit of this.exitsOf(func)) {
          const next = this.callees.get(exit);
          if (next === undefined) returns.push(exit);
          else reached.add(next);
        }
      }
      this.returns.set(callee, returns);
    }
    return this.returns.get(callee);
  }
}

function nameIn(call: Instruction): string {
  if (isAsmInstruction(call)) return call.callee ?? '';
  return (call as MirInstruction).operands.find(({ kind }) => kind === 'global')?.name ?? '';
}
