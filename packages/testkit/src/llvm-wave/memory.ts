import { integerOf, type LlvmInstruction, type LlvmType } from '@gpuc/ir';
import type { LaneValue } from '../lanes/evaluate.js';

const CONSTANT_SPACE = 4;
const XE_ACCESS =
  /^llvm\.genx\.GenISA\.(ld|sample|lod|gather4|store|typed(read|write)|\w*atomic|resinfo)/;
const AMDGPU_ACCESS = /^llvm\.amdgcn\.(\w+\.)*(t?buffer|image)\.(?!rsrc|wbinv)/;

/** The operands that every running lane must agree on; undefined if the call is no access. */
export function scalarOperands({
  calleeName = '',
  arguments: given,
}: LlvmInstruction): number[] | undefined {
  const indicesOf = (test: (type: LlvmType) => boolean): number[] =>
    given.flatMap(({ type }, index) => (test(type) ? [index] : []));
  if (XE_ACCESS.test(calleeName)) return indicesOf(({ kind }) => kind === 'pointer');
  if (!AMDGPU_ACCESS.test(calleeName)) return undefined;
  const descriptors = indicesOf(({ text }) => /^(<[48] x i32>|ptr addrspace\(8\))$/.test(text));
  if (calleeName.includes('.image.'))
    return descriptors.slice(/sample|gather|lod/.test(calleeName) ? -2 : -1);
  const descriptor = descriptors[descriptors.length - 1];
  if (calleeName.includes('.s.buffer.')) return [descriptor];
  return [descriptor, descriptor + (calleeName.includes('.struct.') ? 3 : 2)];
}

/** Whether a lane may run the access once too often without harm. */
function isPlainRead({ calleeName = '', arguments: given }: LlvmInstruction): boolean {
  if (/store|write|atomic/.test(calleeName)) return false;
  const last = integerOf(given.at(-1)) ?? 0;
  if (calleeName.includes('ldraw')) return last === 0;
  return !calleeName.includes('amdgcn') || last >> 31 === 0;
}

export function show(value: LaneValue): string {
  return typeof value === 'object' ? `<${value.map(show).join(' ')}>` : String(value);
}

/**
 * Memory as one lane sees it. A read gives a hash of its operands and of all that the lane has
 * written, so a wrong resource, or a read that has changed places with a write, shows in its result.
 * Constant memory does not change.
 */
export class LaneMemory {
  /** Each store, atomic and volatile read, in order. */
  readonly effects: string[] = [];
  private state = 0x811c9dc5;

  access(instruction: LlvmInstruction, values: readonly LaneValue[]): LaneValue {
    const { opcode, calleeName, type, isVolatile, isAtomic } = instruction;
    const event = `${calleeName ?? opcode}(${values.map(show).join(', ')})`;
    const isConstant =
      opcode === 'load' && instruction.operands[0].type.addressSpace === CONSTANT_SPACE;
    const result = hash(event, isConstant ? 0 : this.state);
    const isRead =
      opcode === 'load' ? !isVolatile && !isAtomic : opcode === 'call' && isPlainRead(instruction);
    if (!isRead) {
      this.effects.push(event);
      this.state = result;
    }
    return valueOfType(type, result);
  }
}

function hash(text: string, seed: number): number {
  let state = seed;
  for (let at = 0; at < text.length; at++)
    state = Math.imul(state ^ text.charCodeAt(at), 0x01000193);
  return (state ^ (state >>> 15)) >>> 0;
}

function valueOfType(type: LlvmType, seed: number): LaneValue {
  const { kind, element, members, length, bits } = type;
  const part = (of: LlvmType, at: number): LaneValue => valueOfType(of, hash(`${at}`, seed));
  if (kind === 'struct') return members.map(part);
  if (kind === 'float') return seed % 1024;
  if (kind === 'integer' || kind === 'pointer') return BigInt.asUintN(bits || 32, BigInt(seed));
  return element && Array.from({ length }, (_, at) => part(element, at));
}
