import { GpucError } from '../diagnostic.js';
import type { FunctionNode } from './function.js';
import type { InstructionNode } from './instruction.js';
import type { MirInstruction, MirOperand, MirProperties, MirVirtualRegister } from './types.js';

const NONE: readonly never[] = [];
/** A definition among the sources, as in inline assembly. */
const LATE_DEFINITION = /def\s+(?:[a-z-]+\s+)*%/;

/** A number where the name is one, which spares making and hashing a string. */
type Key = number | string;

function keyOf({ name, value }: MirOperand): Key {
  return Number.isNaN(value) ? name : value;
}

class VirtualRegister implements MirVirtualRegister {
  readers: Set<MirInstruction> | undefined = undefined;
  writtenClass: string | undefined = undefined;
  writtenType: string | undefined = undefined;

  constructor(
    private readonly table: RegisterTable,
    readonly id: number,
    readonly key: Key,
  ) {}

  get name(): string {
    return String(this.key);
  }

  get ref(): string {
    return `%${this.key}`;
  }

  get registerClass(): string | undefined {
    return (this.writtenClass ??= this.table.findClass(this));
  }

  get type(): string | undefined {
    this.table.readEverything();
    return this.writtenType;
  }

  get definitions(): readonly MirInstruction[] {
    return this.table.definitionsOf(this.key);
  }

  get uses(): readonly MirInstruction[] {
    this.table.readEverything();
    return this.readers === undefined ? NONE : [...this.readers];
  }
}

/**
 * A function's virtual registers. Definitions are found without decoding any operand; all the
 * operands are decoded only once someone asks for uses, types or the list of registers.
 */
export class RegisterTable {
  private readonly created: VirtualRegister[] = [];
  private readonly byKey = new Map<Key, VirtualRegister>();
  private readonly firstDefinitions = new Map<Key, InstructionNode>();
  private readonly laterDefinitions = new Map<Key, Set<InstructionNode>>();
  private declared: Map<unknown, unknown> | undefined = undefined;
  private hasReadEverything = false;
  private highest: number | undefined = undefined;

  constructor(private readonly func: FunctionNode) {
    const mayDefineLate = func.revision > 0 || LATE_DEFINITION.test(func.propertyText('body'));
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next)
        this.addDefinitions(at, mayDefineLate);
    }
  }

  get all(): readonly MirVirtualRegister[] {
    this.readEverything();
    return this.created;
  }

  get isEmpty(): boolean {
    return this.firstDefinitions.size === 0;
  }

  get redefined(): MirVirtualRegister | undefined {
    for (const key of this.laterDefinitions.keys()) return this.register(key);
    return undefined;
  }

  get(register: MirOperand | string): MirVirtualRegister | undefined {
    const key =
      typeof register !== 'string'
        ? keyOf(register)
        : /^\d+$/.test(register)
          ? Number(register)
          : register;
    if (this.firstDefinitions.has(key)) return this.register(key);
    if (!this.byKey.has(key)) this.readEverything();
    return this.byKey.get(key);
  }

  onlyDefinition(register: MirOperand): MirInstruction | undefined {
    const key = keyOf(register);
    if (this.laterDefinitions.has(key)) return undefined;
    // Looking up a register that nothing defines finds out whether that is an error.
    return this.firstDefinitions.get(key) ?? this.get(register)?.definitions[0];
  }

  definitionsOf(key: Key): readonly MirInstruction[] {
    const first = this.firstDefinitions.get(key);
    return first === undefined ? NONE : [first, ...(this.laterDefinitions.get(key) ?? NONE)];
  }

  create(registerClass: string): MirVirtualRegister {
    this.highest = (this.highest ?? this.findHighest()) + 1;
    const register = this.register(this.highest);
    register.writtenClass = registerClass;
    return register;
  }

  add(instruction: InstructionNode): void {
    this.addDefinitions(instruction, true);
    if (this.hasReadEverything) this.addOperands(instruction);
  }

  remove(instruction: InstructionNode): void {
    for (const operand of instruction.operands) {
      if (operand.kind !== 'virtual') continue;
      if (operand.isDef) this.undefine(keyOf(operand), instruction);
      else this.byKey.get(keyOf(operand))?.readers?.delete(instruction);
    }
  }

  readEverything(): void {
    if (this.hasReadEverything) return;
    for (const block of this.func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) this.addOperands(at);
    }
    this.hasReadEverything = true;
    for (const register of this.created) {
      const [reader] = this.firstDefinitions.has(register.key) ? NONE : register.uses;
      if (reader === undefined || register.registerClass !== undefined) continue;
      const message = `virtual register '${register.ref}' is not defined in '${this.func.name}'`;
      throw new GpucError('syntax', message, reader.location);
    }
  }

  /** From its definition, else the function's `registers:` list, else any use. */
  findClass(register: VirtualRegister): string | undefined {
    const isSame = (operand: MirOperand): boolean =>
      operand.kind === 'virtual' && keyOf(operand) === register.key;
    const written = this.firstDefinitions.get(register.key)?.operands.find(isSame)?.registerClass;
    const found = written ?? this.declaredClass(register.name);
    if (found === undefined) this.readEverything();
    return found ?? register.writtenClass;
  }

  private declaredClass(name: string): string | undefined {
    if (this.declared === undefined) {
      const list = this.func.property('registers');
      const entries = Array.isArray(list) ? (list as MirProperties[]) : [];
      this.declared = new Map(entries.map((entry) => [entry.id, entry.class]));
    }
    const declared = this.declared.get(name);
    return typeof declared === 'string' ? declared : undefined;
  }

  private addDefinitions(instruction: InstructionNode, mayDefineLate: boolean): void {
    const definesLate = mayDefineLate && LATE_DEFINITION.test(instruction.text);
    if (!definesLate && instruction.opcodeOffset === 0) return;
    const number = definesLate ? -1 : instruction.loneResultNumber;
    if (number >= 0) return this.define(number, instruction);
    for (const operand of definesLate ? instruction.operands : instruction.results) {
      if (operand.isDef && operand.kind === 'virtual') this.define(keyOf(operand), instruction);
    }
  }

  private define(key: Key, instruction: InstructionNode): void {
    if (this.highest !== undefined && typeof key === 'number' && key > this.highest)
      this.highest = key;
    const first = this.firstDefinitions.get(key);
    if (first === undefined) this.firstDefinitions.set(key, instruction);
    else if (first !== instruction) {
      this.laterDefinitions.set(
        key,
        (this.laterDefinitions.get(key) ?? new Set()).add(instruction),
      );
    }
  }

  private undefine(key: Key, instruction: InstructionNode): void {
    const later = this.laterDefinitions.get(key);
    let leaving = instruction;
    if (this.firstDefinitions.get(key) === instruction) {
      if (later === undefined) this.firstDefinitions.delete(key);
      else {
        [leaving] = later;
        this.firstDefinitions.set(key, leaving);
      }
    }
    if (later?.delete(leaving) && later.size === 0) this.laterDefinitions.delete(key);
  }

  private addOperands(instruction: InstructionNode): void {
    for (const operand of instruction.operands) {
      if (operand.kind !== 'virtual') continue;
      const register = this.register(keyOf(operand));
      register.writtenClass ??= operand.registerClass;
      register.writtenType ??= operand.type;
      if (!operand.isDef) (register.readers ??= new Set()).add(instruction);
    }
  }

  private register(key: Key): VirtualRegister {
    let register = this.byKey.get(key);
    if (register === undefined) {
      register = new VirtualRegister(this, this.created.length, key);
      this.created.push(register);
      this.byKey.set(key, register);
    }
    return register;
  }

  /** A register may also be only read, as `undef`, or only declared. */
  private findHighest(): number {
    let highest = -1;
    for (const key of this.firstDefinitions.keys()) {
      if (typeof key === 'number' && key > highest) highest = key;
    }
    const text = ['registers', 'liveins', 'body'].map((key) => this.func.propertyText(key));
    const pattern = new RegExp(`(?:%|id: *)(${numbersAbove(highest)})`, 'g');
    for (const part of text) {
      for (const [, number] of part.matchAll(pattern)) highest = Math.max(highest, Number(number));
    }
    return highest;
  }
}

/** A pattern for all greater numbers, so that a native search can pass over the rest. */
function numbersAbove(number: number): string {
  const digits = number < 0 ? '' : String(number);
  const asLong = [...digits].flatMap((digit, at) =>
    digit === '9'
      ? []
      : `${digits.slice(0, at)}[${Number(digit) + 1}-9]\\d{${digits.length - at - 1}}`,
  );
  return [`\\d{${digits.length + 1},}`, ...asLong].join('|');
}
