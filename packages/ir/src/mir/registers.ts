import { GpucError } from '../diagnostic.js';
import type { FunctionNode } from './function.js';
import type { InstructionNode } from './instruction.js';
import type { MirInstruction, MirOperand, MirProperties, MirVirtualRegister } from './types.js';

const NONE: readonly never[] = [];

class VirtualRegister implements MirVirtualRegister {
  definitions: MirInstruction[] = [];
  readers: Set<MirInstruction> | undefined = undefined;
  writtenClass: string | undefined = undefined;
  type: string | undefined = undefined;

  constructor(
    private readonly table: RegisterTable,
    readonly id: number,
    readonly name: string,
  ) {}

  get ref(): string {
    return `%${this.name}`;
  }

  get registerClass(): string | undefined {
    return (this.writtenClass ??= this.table.declaredClass(this.name));
  }

  get uses(): readonly MirInstruction[] {
    this.table.trackUses();
    return this.readers === undefined ? NONE : [...this.readers];
  }
}

/** A function's virtual registers. Uses are gathered only once someone asks for them. */
export class RegisterTable {
  readonly all: VirtualRegister[] = [];
  private readonly byName = new Map<string, VirtualRegister>();
  private declared: Map<unknown, unknown> | undefined = undefined;
  private tracksUses = false;
  private highest = -1;
  private hasCountedDeclared = false;

  constructor(private readonly func: FunctionNode) {
    this.addAll();
    const unknown = this.all.find(
      (register) => register.definitions.length === 0 && register.registerClass === undefined,
    );
    if (unknown !== undefined) {
      const message = `virtual register '${unknown.ref}' is not defined in '${func.name}'`;
      throw new GpucError('syntax', message, unknown.uses[0].location);
    }
  }

  get(name: string): MirVirtualRegister | undefined {
    return this.byName.get(name);
  }

  create(registerClass: string): MirVirtualRegister {
    if (!this.hasCountedDeclared) this.countDeclared();
    const register = this.register(String(++this.highest));
    register.writtenClass = registerClass;
    return register;
  }

  add(instruction: InstructionNode): void {
    const { operands } = instruction;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (operand.kind !== 'virtual') continue;
      const register = this.byName.get(operand.name) ?? this.register(operand.name);
      if (operand.value > this.highest) this.highest = operand.value;
      register.writtenClass ??= operand.registerClass;
      register.type ??= operand.type;
      const { definitions } = register;
      if (operand.isDef) {
        if (definitions.length === 0) register.definitions = [instruction];
        else if (definitions.at(-1) !== instruction) definitions.push(instruction);
      } else if (this.tracksUses) (register.readers ??= new Set()).add(instruction);
    }
  }

  remove(instruction: InstructionNode): void {
    for (const operand of instruction.operands) {
      const register = operand.kind === 'virtual' ? this.byName.get(operand.name) : undefined;
      if (register === undefined) continue;
      register.readers?.delete(instruction);
      if (operand.isDef)
        register.definitions = register.definitions.filter((d) => d !== instruction);
    }
  }

  trackUses(): void {
    if (this.tracksUses) return;
    this.tracksUses = true;
    const isRead = (operand: MirOperand): boolean => operand.kind === 'virtual' && !operand.isDef;
    for (const block of this.func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        for (const operand of at.operands) {
          const register = isRead(operand) ? this.byName.get(operand.name) : undefined;
          if (register !== undefined) (register.readers ??= new Set()).add(at);
        }
      }
    }
  }

  /** The class that the function's `registers:` list gives. */
  declaredClass(name: string): string | undefined {
    if (this.declared === undefined) {
      const list = this.func.property('registers');
      const entries = Array.isArray(list) ? (list as MirProperties[]) : [];
      this.declared = new Map(entries.map((entry) => [entry.id, entry.class]));
    }
    const declared = this.declared.get(name);
    return typeof declared === 'string' ? declared : undefined;
  }

  private addAll(): void {
    for (const block of this.func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) this.add(at);
    }
  }

  private register(name: string): VirtualRegister {
    const register = new VirtualRegister(this, this.all.length, name);
    this.all.push(register);
    this.byName.set(name, register);
    return register;
  }

  /** The YAML may declare registers that no instruction names any more. */
  private countDeclared(): void {
    this.hasCountedDeclared = true;
    const text = this.func.propertyText('registers') + this.func.propertyText('liveins');
    for (const number of text.match(/(?<=id: *|%)\d+/g) ?? NONE) {
      this.highest = Math.max(this.highest, Number(number));
    }
  }
}
