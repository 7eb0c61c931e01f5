import { FIRST_CONSTANT, type Decoded } from './decode.js';

const LAST_POSITIVE = 192;
const LAST_NEGATIVE = 208;
const FIRST_UNSIGNED_COMPARISON = 6;
const FIRST_BIT_TEST = 12;

/** The scalar registers of one wave, which decide where control goes. */
export class ScalarUnit {
  readonly registers = new Uint32Array(FIRST_CONSTANT);
  private scc = false;

  /** The address in a pair of registers. */
  addressIn([low, high]: readonly number[]): number {
    return this.registers[low] + this.registers[high] * 2 ** 32;
  }

  /** Returns the address of the instruction to run after it; `next` is the one that follows it. */
  execute({ name, reads, writes, value }: Decoded, next: number): number {
    const [a = value, b = 0] = reads.map((operand) => this.valueOf(operand, value));
    switch (name) {
      case 'branch':
        return next + value;
      case 'branch-if-clear':
      case 'branch-if-set':
        return this.scc === (name === 'branch-if-set') ? next + value : next;
      case 'add-pc':
        return next + (a | 0);
      case 'get-pc':
      case 'set-pc':
      case 'swap-pc':
      case 'call': {
        const target =
          reads.length > 0 ? this.addressIn(reads) : name === 'call' ? next + value : next;
        this.write(writes, next, 0);
        return target;
      }
      case 'compare':
        this.scc = compare(value, a, b);
        return next;
      case 'move':
      case 'move-pair':
      case 'nothing':
        this.write(writes, a, b);
        return next;
      default:
        this.write(writes, this.compute(name, a, b), 0);
        return next;
    }
  }

  private compute(name: string, a: number, b: number): number {
    const [result, scc] = arithmetic(name, a, b, Number(this.scc));
    this.scc = scc;
    return result;
  }

  private write(registers: readonly number[], low: number, high: number): void {
    registers.forEach((register, half) => (this.registers[register] = half === 0 ? low : high));
  }

  /** Floating-point constants never reach a branch, so any value does for them. */
  private valueOf(operand: number, literal: number): number {
    if (operand < FIRST_CONSTANT) return this.registers[operand];
    if (operand <= LAST_POSITIVE) return operand - FIRST_CONSTANT;
    return (operand <= LAST_NEGATIVE ? LAST_POSITIVE - operand : literal) >>> 0;
  }
}

/** The result, and what it leaves in SCC. */
function arithmetic(name: string, a: number, b: number, carry: number): [number, boolean] {
  switch (name) {
    case 'add':
    case 'add-carry': {
      const sum = a + b + (name === 'add' ? 0 : carry);
      return [sum, sum >= 2 ** 32];
    }
    case 'subtract':
      return [a - b, b > a];
    case 'subtract-signed':
      return [a - b, (a | 0) - (b | 0) !== ((a - b) | 0)];
    case 'and':
      return [a & b, (a & b) !== 0];
    case 'xor':
      return [a ^ b, a !== b];
    default:
      throw new Error(`'${name}' is decoded but not simulated`);
  }
}

/** By the opcode's number, which is the same on every chip. */
function compare(opcode: number, left: number, right: number): boolean {
  if (opcode >= FIRST_BIT_TEST) return ((left >>> right) & 1) === opcode - FIRST_BIT_TEST;
  const [a, b] = opcode < FIRST_UNSIGNED_COMPARISON ? [left | 0, right | 0] : [left, right];
  return [a === b, a !== b, a > b, a >= b, a < b, a <= b][opcode % FIRST_UNSIGNED_COMPARISON];
}
