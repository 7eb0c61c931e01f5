import { isGpucError, type Diagnostic } from '../diagnostic.js';
import { dominators } from '../graph/index.js';
import type { Location } from '../source/source-file.js';
import type { BlockNode } from './block.js';
import type { FunctionNode } from './function.js';
import { isDebugInstruction, isPhi, type InstructionNode } from './instruction.js';
import type { MirMemoryOperand, MirOperand } from './types.js';

const LIVE_IN = /^\s*\$\w+(?:\s*:\s*\w+)?\s*$/;

/**
 * Checks what holds for every target. Without a bound target, implied edges are only a guess, so
 * nothing that rests on them is checked.
 */
export function verifyFunction(func: FunctionNode, isBound: boolean): Diagnostic[] {
  return new Verifier(func).run(isBound);
}

class Verifier {
  private readonly diagnostics: Diagnostic[] = [];

  constructor(private readonly func: FunctionNode) {}

  run(isBound: boolean): Diagnostic[] {
    const { func } = this;
    for (const key of func.keys.keys()) if (key !== 'body') this.attempt(() => func.property(key));
    for (const block of func.blocks) this.checkBlock(block);
    if (this.diagnostics.length > 0) return this.diagnostics;
    this.attempt(() => {
      if (func.module.ir !== undefined && func.irFunction === undefined) {
        this.fail(func, `function '${func.name}' is not defined in the embedded IR`);
      }
      this.eachInstruction((instruction) => this.checkOperands(instruction));
      if (func.property('isSSA') !== 'true') return;
      this.checkSingleDefinitions();
      const knowsEdges = isBound || func.blocks.slice(0, -1).every((b) => b.statedSuccessors);
      if (knowsEdges) this.checkDominance();
    });
    return this.diagnostics;
  }

  private checkBlock(block: BlockNode): void {
    for (const line of block.liveInLines) {
      const list = block.textOf(line).slice('liveins:'.length);
      if (list === '' || list.split(',').every((entry) => LIVE_IN.test(entry))) continue;
      const location = this.func.module.source.positionAt(line.start);
      this.fail({ location }, "expected physical registers, such as '$vgpr0', after 'liveins:'");
    }
    const stated = block.statedSuccessors && new Set(block.statedSuccessors.map((s) => s.block));
    for (const instruction of block.instructions) {
      this.attempt(() => {
        instruction.decodeAll();
        for (const operand of instruction.operands) {
          if (operand.kind !== 'block') continue;
          const target = this.func.blockNamedBy(operand, instruction);
          if (stated === undefined || stated.has(target) || isPhi(instruction)) continue;
          this.fail(instruction, `'${target.ref}' is not among the successors of '${block.name}'`);
        }
      });
    }
  }

  private checkOperands(instruction: InstructionNode): void {
    const { operands, previous } = instruction;
    if (isPhi(instruction) && previous !== undefined && !isPhi(previous)) {
      this.fail(instruction, 'a phi must come before the other instructions of its block');
    }
    for (const operand of operands) {
      if (operand.tiedTo !== undefined && !operands.at(operand.tiedTo)?.isDef) {
        this.fail(instruction, `'${operand.text}' is tied to an operand that defines nothing`);
      }
      if (operand.kind === 'virtual') this.checkRegister(instruction, operand);
    }
    for (const access of instruction.memoryOperands) this.checkPointer(instruction, access);
  }

  private checkRegister(instruction: InstructionNode, operand: MirOperand): void {
    const register = this.func.virtualRegister(operand);
    if (register === undefined) return;
    const { ref, registerClass, type, definitions } = register;
    if (registerClass === undefined && type === undefined) {
      this.fail(instruction, `'${ref}' has no register class`);
    } else if ((operand.registerClass ?? registerClass) !== registerClass) {
      this.fail(instruction, `'${ref}' has the class '${registerClass}' elsewhere`);
    }
    const needsValue = !operand.isUndef && !isDebugInstruction(instruction);
    if (needsValue && definitions.length === 0 && this.func.property('isSSA') === 'true') {
      this.fail(instruction, `'${ref}' is read but never defined`);
    }
  }

  private checkPointer(instruction: InstructionNode, { pointer }: MirMemoryOperand): void {
    const { irFunction, module } = this.func;
    const isMissing =
      (pointer?.kind === 'local' && irFunction?.value(pointer.name) === undefined) ||
      (pointer?.kind === 'global' && module.ir?.global(pointer.name) === undefined);
    if (isMissing) this.fail(instruction, `'${pointer.text}' is not defined in the embedded IR`);
  }

  private checkSingleDefinitions(): void {
    for (const { ref, definitions } of this.func.virtualRegisters) {
      if (definitions.length > 1) this.fail(definitions[1], `'${ref}' is defined more than once`);
    }
  }

  private checkDominance(): void {
    const { func } = this;
    const tree = dominators(func.graph);
    const position = new Int32Array(func.instructionIdLimit);
    let count = 0;
    this.eachInstruction(({ id }) => (position[id] = count++));
    this.eachInstruction((instruction) => {
      if (isDebugInstruction(instruction) || !tree.isReachable(instruction.block.index)) return;
      if (isPhi(instruction)) this.checkPhi(instruction);
      instruction.operands.forEach((operand, index) => {
        const definition =
          operand.isDef || operand.isUndef ? undefined : func.definitionOf(operand);
        if (definition === undefined) return;
        const edge = isPhi(instruction) ? instruction.operands.at(index + 1) : undefined;
        const user = func.blockNumbered(edge?.value ?? NaN) ?? instruction.block;
        const isAvailable =
          definition.block === user
            ? edge !== undefined || position[definition.id] < position[instruction.id]
            : tree.dominates(definition.block.index, user.index) || !tree.isReachable(user.index);
        if (!isAvailable)
          this.fail(instruction, `'%${operand.name}' may be read before it is defined`);
      });
    });
  }

  private checkPhi(phi: InstructionNode): void {
    const named = new Set(phi.operands.filter((o) => o.kind === 'block').map((o) => o.value));
    for (const predecessor of phi.block.predecessors) {
      if (named.delete(predecessor.number)) continue;
      this.fail(phi, `this phi has no value for the predecessor '${predecessor.ref}'`);
    }
    for (const number of named) this.fail(phi, `'%bb.${number}' is not a predecessor of this phi`);
  }

  private eachInstruction(visit: (instruction: InstructionNode) => unknown): void {
    for (const block of this.func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) visit(at);
    }
  }

  private attempt(check: () => unknown): void {
    try {
      check();
    } catch (error) {
      if (!isGpucError(error)) throw error;
      this.diagnostics.push(error.diagnostic);
    }
  }

  private fail({ location }: { readonly location: Location }, message: string): void {
    this.diagnostics.push({ severity: 'error', rule: 'verify', message, location });
  }
}
