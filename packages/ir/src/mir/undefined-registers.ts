import { GpucError } from '../diagnostic.js';
import { Finder } from '../source/finder.js';
import type { FunctionNode } from './function.js';
import { isDebugInstruction, type InstructionNode } from './instruction.js';
import type { ModuleNode } from './module.js';
import { NOT_A_REGISTER } from './operand.js';
import { matchEnd } from './scan.js';

const REGISTER = new RegExp(String.raw`%(?!${NOT_A_REGISTER})[-\w$]+`, 'y');
/** Registers with greater numbers are kept by name. */
const DENSE_LIMIT = 2 ** 22;

/** A number where the name is one, which spares making and hashing a string. */
type Key = number | string;

/** Throws at a virtual register that is read but never written. The module must be unedited. */
export function expectDefinedRegisters({ source, functions }: ModuleNode): void {
  const search = new UndefinedRegisters(source.text);
  for (const func of functions) if (func.hasVirtualRegisters) search.check(func);
}

/** Looks only at what follows each `%`, and decodes an instruction only if that leaves a doubt. */
class UndefinedRegisters {
  private readonly percents: Finder;
  /** For each number, the last function that defined it. */
  private stamps = new Int32Array(1024);
  private stamp = 0;
  private readonly named = new Set<string>();
  private early: { readonly key: Key; readonly instruction: InstructionNode }[] = [];

  constructor(private readonly text: string) {
    this.percents = new Finder(text, '%');
  }

  /** Takes functions in the order of the text. */
  check(func: FunctionNode): void {
    this.stamp++;
    this.named.clear();
    this.early = [];
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) this.note(at);
    }
    this.settleDoubts();
  }

  private note(instruction: InstructionNode): void {
    const { start, end, opcodeOffset } = instruction;
    for (let at = this.percents.from(start); at < end; at = this.percents.from(at + 1)) {
      const key = this.keyAt(at);
      if (key === undefined) continue;
      if (at < start + opcodeOffset) this.define(key);
      else if (!this.isDefined(key)) this.early.push({ key, instruction });
    }
  }

  private settleDoubts(): void {
    const doubtful = new Set<InstructionNode>();
    for (const { key, instruction } of this.early) {
      if (!this.isDefined(key) && !isDebugInstruction(instruction)) doubtful.add(instruction);
    }
    // Inline assembly defines registers among its sources.
    for (const { operands } of doubtful) {
      for (const { kind, isDef, name } of operands) {
        if (kind === 'virtual' && isDef) this.define(keyOf(name));
      }
    }
    for (const instruction of doubtful) this.expectDefined(instruction);
  }

  private expectDefined(instruction: InstructionNode): void {
    for (const { kind, isUndef, name } of instruction.operands) {
      if (kind !== 'virtual' || isUndef || this.isDefined(keyOf(name))) continue;
      const func = instruction.block.function;
      // LLVM's own tests read registers that have only a class, where liveness is not tracked.
      const hasClass = func.virtualRegister(name)?.registerClass !== undefined;
      if (hasClass && func.property('tracksRegLiveness') !== 'true') continue;
      const message = `virtual register '%${name}' is not defined in '${func.name}'`;
      throw new GpucError('syntax', message, instruction.location);
    }
  }

  private keyAt(percent: number): Key | undefined {
    const { text } = this;
    let at = percent + 1;
    let number = 0;
    let code = text.charCodeAt(at);
    for (; code >= 48 && code <= 57; code = text.charCodeAt(++at)) number = 10 * number + code - 48;
    if (at > percent + 1) return number < DENSE_LIMIT ? number : String(number);
    const end = matchEnd(REGISTER, text, percent);
    return end < 0 ? undefined : text.slice(at, end);
  }

  private isDefined(key: Key): boolean {
    if (typeof key === 'string') return this.named.has(key);
    return key < this.stamps.length && this.stamps[key] === this.stamp;
  }

  private define(key: Key): void {
    if (typeof key === 'string') return void this.named.add(key);
    if (key >= this.stamps.length) {
      const grown = new Int32Array(2 * key);
      grown.set(this.stamps);
      this.stamps = grown;
    }
    this.stamps[key] = this.stamp;
  }
}

function keyOf(name: string): Key {
  if (!/^\d/.test(name)) return name;
  const number = parseInt(name, 10);
  return number < DENSE_LIMIT ? number : String(number);
}
