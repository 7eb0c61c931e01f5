// The text that merged instructions share: data registers, copies and memory operands.
import {
  printMemoryOperand,
  printMirOperand,
  type MirInstruction,
  type MirMemoryOperand,
  type MirOperand,
} from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { dwordsOf, type ShapedAccess } from './shape.js';

/** `av` may become either of the others when registers are allocated. */
export type Bank = 'vreg' | 'areg' | 'av';

/** Attachments that hold for a wider access if they hold for each part. */
const KEPT_METADATA = ['tbaa', 'alias.scope', 'noalias', 'noalias.addrspace'];

export function bankOf(register: MirOperand, at: MirInstruction): Bank | undefined {
  const name = at.block.function.virtualRegister(register)?.registerClass ?? '';
  if (name.startsWith('vgpr_') || name.startsWith('vreg_')) return 'vreg';
  if (name.startsWith('agpr_') || name.startsWith('areg_')) return 'areg';
  return name.startsWith('av_') ? 'av' : undefined;
}

/** Parts of different banks meet in vector registers, by way of their copies. */
export function commonBank(parts: readonly ShapedAccess[]): Bank {
  const banks = parts.map((part) => bankOf(part.data, part.instruction));
  return banks.every((bank) => bank === banks[0]) ? (banks[0] ?? 'vreg') : 'vreg';
}

export function vectorClass(chip: Chip, bank: Bank, dwords: number): string {
  if (dwords === 1) return bank === 'av' ? 'av_32' : `${bank[0]}gpr_32`;
  return `${bank}_${32 * dwords}${chip.alignsVectorTuples ? '_align2' : ''}`;
}

/** An operand's text for use at another place, where it may not be the last use. */
export function reuse(operand: MirOperand): string {
  return operand.isKilled ? withoutFlag(operand, 'killed') : operand.text;
}

function withoutFlag(operand: MirOperand, dropped: string): string {
  return printMirOperand({ ...operand, flags: operand.flags.filter((flag) => flag !== dropped) });
}

/** Inserts `%new:class = rest` ahead of `at`, and returns `%new`. */
export function define(at: MirInstruction, registerClass: string, rest: string): string {
  const func = at.block.function;
  const { ref } = func.createVirtualRegister(registerClass);
  func.insertBefore(at, `${ref}:${registerClass} = ${rest}`);
  return ref;
}

export interface Merged {
  readonly opcode: string;
  readonly sources: readonly string[];
  /** Gives the implicit operands. */
  readonly model: MirInstruction;
  readonly memory: readonly MirMemoryOperand[];
}

export function spellMerged(
  { opcode, sources, model, memory }: Merged,
  at: MirInstruction,
): string {
  const implicit = model.operands.filter((operand) => operand.isImplicit).map(reuse);
  const operands = [...sources, ...implicit, ...at.attachments].join(', ');
  return `${opcode} ${operands} :: ${memory.map(printMemoryOperand).join(', ')}`;
}

/** Emits a load into a new register, and copies its pieces to the parts' results. */
export function emitLoad(
  parts: readonly ShapedAccess[],
  at: MirInstruction,
  registerClass: string,
  merged: Merged,
): void {
  const func = at.block.function;
  const { ref } = func.createVirtualRegister(registerClass);
  const flag = merged.opcode.endsWith('_ec') ? 'early-clobber ' : '';
  func.insertBefore(at, `${flag}${ref}:${registerClass} = ${spellMerged(merged, at)}`);
  subregistersOf(parts).forEach((subregister, index) => {
    const { data } = parts[index];
    const result = data.isEarlyClobber ? withoutFlag(data, 'early-clobber') : data.text;
    func.insertBefore(at, `${result} = COPY ${ref}.${subregister}`);
  });
}

/** Emits the parts as one vector access that has the first one's operands, but for `changes`. */
export function emitWider(
  chip: Chip,
  parts: readonly ShapedAccess[],
  at: MirInstruction,
  changes: { opcode: string; sources?: string[]; model?: MirInstruction },
): void {
  const [first] = parts;
  const { opcode, sources = first.sources.map(reuse), model = first.instruction } = changes;
  const merged = { opcode, sources, model, memory: [widenedMemory(parts)] };
  const registerClass = vectorClass(chip, commonBank(parts), dwordsOf(parts));
  if (first.loads) return emitLoad(parts, at, registerClass, merged);
  const pieces = subregistersOf(parts).map((name, i) => `${reuse(parts[i].data)}, %subreg.${name}`);
  const data = define(at, registerClass, `REG_SEQUENCE ${pieces.join(', ')}`);
  sources[first.shape.dataIndex] = `killed ${data}`;
  at.block.function.insertBefore(at, spellMerged(merged, at));
}

function subregistersOf(parts: readonly ShapedAccess[]): string[] {
  let next = 0;
  return parts.map(({ shape }) => {
    let name = `sub${next++}`;
    for (let count = 1; count < shape.dwords; count++) name += `_sub${next++}`;
    return name;
  });
}

/** Starts where the first part's does, and claims only what every part's claims. */
export function widenedMemory(parts: readonly ShapedAccess[]): MirMemoryOperand {
  const all = parts.map((part) => part.instruction.memoryOperands[0]);
  const [first] = all;
  const size = parts.reduce((sum, part) => sum + bytesMoved(part), 0);
  const alignment = first.alignment ?? Math.min(4, 2 ** Math.floor(Math.log2(parts[0].size)));
  const isOneSpace = all.every((other) => other.addressSpace === first.addressSpace);
  const pointer = isOneSpace ? first.pointer : undefined;
  const isCommon = ([name, node]: [string, string]): boolean =>
    KEPT_METADATA.includes(name) && all.every((other) => other.metadata.get(name) === node);
  return {
    ...first,
    flags: first.flags.filter((flag) => all.every((other) => other.flags.includes(flag))),
    type: `s${8 * size}`,
    size,
    pointer,
    alignment,
    baseAlignment: pointer === undefined ? alignment : (first.baseAlignment ?? alignment),
    addressSpace: isOneSpace ? first.addressSpace : 0,
    metadata: new Map([...first.metadata].filter(isCommon)),
  };
}

function bytesMoved({ candidate, shape, size }: ShapedAccess): number {
  return candidate?.class === 'image' ? 4 * shape.dwords : size;
}
