import { solveDataflow } from '@gpuc/ir';
import { offsetFieldOf, type OffsetField } from '../../isa/edit-facts.js';
import { isVectorMemory, opcodeInfo } from '../../isa/opcodes/index.js';
import { rolesOf } from '../../isa/roles.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Point } from '../code/layout.js';
import type { Program } from '../code/program.js';
import { AddressTracker, isGetPc, pointOf, scalarRegister, type Span } from '../flow/addresses.js';
import { joinRegisters, NOTHING_KNOWN, type Registers, type Tracked } from '../flow/tracked.js';
import type { CodeBlock, CodeFunction } from '../function.js';
import type { CodeModule } from '../module.js';
import { valueOfExpression } from '../flow/expressions.js';
import type { AsmOperand } from '../types.js';

/** A distance in the offset of a memory access. Its `operand` is -1 for the `offset:` modifier. */
export interface AccessSpan extends Span {
  readonly field: OffsetField;
  /** The offset as it was read, in the field's units. */
  readonly offset: number;
  /** False if some path brings another address, for which the offset must stay. */
  readonly isOnEveryPath: boolean;
}

/** Where one instruction leads with an address that comes from the program counter. */
export interface PcUse {
  readonly isJump: boolean;
  readonly points: Point[];
}

type Join = (current: Registers, incoming: Registers) => Registers;
type Visitor = (at: CodeInstruction, known: Registers) => void;

const STEPS_PER_INSTRUCTION = 200;

/**
 * Finds where addresses from `s_getpc_b64` and from calls end up: in a jump, in a memory access, or
 * somewhere that can't be followed. It must see the code before any edit.
 */
export class PcUses {
  /** By instruction; the copies of a subroutine count as their original. */
  readonly uses = new Map<CodeInstruction, PcUse>();
  readonly spans: AccessSpan[] = [];
  /** Instructions that take an address of code to where any distance might be added to it. */
  readonly unfollowed = new Set<CodeInstruction>();
  private readonly program: Program;
  private readonly tracker: AddressTracker;
  private readonly takesPc: readonly boolean[];
  private budget = 0;

  constructor(private readonly module: CodeModule) {
    const { program, walk } = module;
    this.program = program;
    this.tracker = new AddressTracker(program);
    this.takesPc = program.opcodes.map(isGetPc);
    if (program.readOnly !== undefined) return;
    const sources = [...walk.localCalls.keys()];
    if (this.takesPc.includes(true)) {
      for (const item of program.items) {
        if (item.kind === 'instruction' && this.takesPc[item.opcodeId]) sources.push(item);
      }
    }
    const functions = new Set(sources.flatMap((at) => at.block?.function ?? []));
    for (const func of functions) this.follow(func);
    // The tracker drops an address that points into a table, so the sum stands for its uses.
    for (const { instruction, to } of this.tracker.spans) {
      if (to !== 'self' && to.extra > 0 && program.items[to.index].kind === 'data') {
        this.addUse(instruction, false, to);
      }
    }
  }

  private follow(func: CodeFunction): void {
    const accesses: [CodeInstruction, Registers][] = [];
    this.visit(func, joinPossible, (at, known) => {
      if (this.basesOf(at, known).length > 0) accesses.push([at, known]);
      this.noteOtherUses(at, known);
    });
    if (accesses.length === 0) return;
    const certain = new Set<CodeInstruction>();
    const joinCertain: Join = (current, incoming) => joinRegisters(current, incoming, false);
    this.visit(func, joinCertain, (at, known) => {
      if (this.basesOf(at, known).length > 0) certain.add(at);
    });
    const doubtful = new Set(accesses.flatMap(([at]) => (certain.has(at) ? [] : at.index)));
    for (const [at, known] of accesses) {
      for (const base of this.basesOf(at, known)) this.access(at, base, !doubtful.has(at.index));
    }
  }

  /** Shows each instruction that some address reaches, with what holds there at the fixed point. */
  private visit(func: CodeFunction, join: Join, visitor: Visitor): void {
    this.budget = func.instructionIdLimit * STEPS_PER_INSTRUCTION;
    const states = solveDataflow<Registers>(func.graph, {
      direction: 'forward',
      seeds: new Map(func.entries.map(({ block }) => [block.index, NOTHING_KNOWN])),
      join: (current, incoming) => (this.budget > 0 ? join(current, incoming) : current),
      transfer: (node, known) => this.through(func.blocks[node], known),
    });
    if (this.budget <= 0) this.unfollowed.add(func.start);
    states.forEach((known, node) => known && this.through(func.blocks[node], known, visitor));
  }

  private through(block: CodeBlock, entry: Registers, visitor?: Visitor): Registers {
    let known = entry;
    for (let at = block.first; at !== undefined; at = at.next) {
      if (known.size === 0 && at.flow === 'next' && !this.takesPc[at.opcodeId]) continue;
      if (known.size > 0) visitor?.(at, known);
      this.budget--;
      known = at.flow === 'next' ? this.step(at, known) : this.pastTransfer(at, known);
    }
    return known;
  }

  /** Forgets the addresses of symbols outside the code, which no edit moves. */
  private step(at: CodeInstruction, known: Registers): Registers {
    const after = this.tracker.step(at, known);
    const register = scalarRegister(at.operands[0]);
    const result = after.get(register);
    const isOutside = result && result.kind !== 'constant' && this.indicesOf(result).length === 0;
    return isOutside ? new Map([...after].filter(([other]) => other !== register)) : after;
  }

  private pastTransfer(at: CodeInstruction, known: Registers): Registers {
    const link = this.module.walk.localCalls.get(this.originalOf(at));
    if (at.flow === 'branch' || (link === undefined && known.size === 0)) return known;
    const after = new Map(known);
    // An address that has been jumped to lingers in its register, as a return address does.
    const register = scalarRegister(at.operands.at(-1));
    const target = known.get(register);
    if (target?.kind === 'addresses') after.set(register, { ...target, link: true });
    else after.delete(register);
    if (at.flow === 'call') after.delete(scalarRegister(at.operands[0]));
    if (link !== undefined) {
      after.set(link, { kind: 'addresses', indices: new Set([at.index + 1]), link: true });
    }
    return after;
  }

  private noteOtherUses(at: CodeInstruction, known: Registers): void {
    const info = opcodeInfo(at.opcode);
    if (at.flow !== 'next') {
      const target = this.indicesOf(known.get(scalarRegister(at.operands.at(-1))));
      for (const index of target) this.addUse(at, true, pointOf(index));
      return;
    }
    const { verb, short } = info.scalar ?? {};
    const isSum = (verb === 'add' || verb === 'subtract') && !short;
    if (isSum || verb === 'compare') return;
    if (verb === 'move' && scalarRegister(at.operands[0]) >= 0) return;
    const base = addressOperand(at);
    for (const [place, operand] of at.operands.entries()) {
      const first = scalarRegister(operand);
      const count = operand.kind === 'register' ? operand.count : 1;
      for (let register = first; first >= 0 && register < first + count; register++) {
        const value = known.get(register);
        if (value?.kind !== 'addresses' || value.link) continue;
        if (place === base && register === first) continue;
        const { results, accumulatesFrom } = rolesOf(info, this.program.chip, 64);
        if (place < results && place < accumulatesFrom) continue;
        for (const point of [...value.indices].map(pointOf)) {
          if (this.isTable(point)) this.addUse(at, false, point);
          else this.unfollowed.add(this.originalOf(at));
        }
      }
    }
  }

  private basesOf(at: CodeInstruction, known: Registers): Point[] {
    const operand = addressOperand(at);
    if (operand < 0) return [];
    return this.indicesOf(known.get(scalarRegister(at.operands[operand]))).map(pointOf);
  }

  private access(at: CodeInstruction, from: Point, isOnEveryPath: boolean): void {
    const { layout, items, chip } = this.program;
    const instruction = this.originalOf(at);
    const field = offsetFieldOf(opcodeInfo(at.opcode), chip);
    const { operand, offset, isNumber, isIndexed } = this.offsetOf(at);
    const to = layout.pointAt(layout.starts[from.index] + from.extra + (offset ?? 0) * field.unit);
    const isKnown =
      offset !== undefined &&
      to.extra >= 0 &&
      items[to.index].kind !== 'end' &&
      layout.isExact(from.index, to.index);
    // An index is taken to stay inside the table that it is added to.
    if (!isKnown || (isIndexed && !this.isTable(to))) {
      if (this.isTable(from)) this.addUse(at, false, from);
      else this.unfollowed.add(instruction);
      return;
    }
    this.addUse(at, false, to);
    if (!isNumber) return;
    this.spans.push({
      instruction,
      operand,
      unit: field.unit,
      from,
      to,
      field,
      offset,
      isOnEveryPath,
    });
  }

  /** The constant part of an access's address, where it is written, and whether a register adds to it. */
  private offsetOf(at: CodeInstruction): {
    operand: number;
    offset: number | undefined;
    isNumber: boolean;
    isIndexed: boolean;
  } {
    const base = addressOperand(at);
    const isScalar = opcodeInfo(at.opcode).unit === 'smem';
    const last = at.operands.at(base + 1);
    const isIndexed = isScalar
      ? last !== undefined && isVariable(last)
      : at.operands.length === base + 1 ||
        (last !== undefined && isVariable(last)) ||
        at.modifiers.some(({ name }) => name === 'offen' || name === 'idxen' || name === 'addr64');
    const constant =
      last?.kind === 'symbol'
        ? valueOfExpression(this.program, at, last.text)
        : last?.kind === 'immediate'
          ? last.value
          : 0;
    const modifier = at.modifier('offset');
    const modified = modifier
      ? (modifier.value ?? valueOfExpression(this.program, at, modifier.argument))
      : 0;
    return {
      operand: modifier === undefined && isScalar && last?.kind === 'immediate' ? base + 1 : -1,
      offset: constant === undefined || modified === undefined ? undefined : constant + modified,
      isNumber: last?.kind !== 'symbol' && (modifier === undefined || modifier.value !== undefined),
      isIndexed,
    };
  }

  /** Data, or words that were decoded but that nothing runs. */
  private isTable({ index }: Point): boolean {
    const item = this.program.codeFrom(index);
    if (item.kind !== 'instruction') return item.kind === 'data';
    return item.encoded !== undefined && !this.module.walk.isLive(item);
  }

  private indicesOf(value: Tracked | undefined): number[] {
    if (value?.kind === 'addresses') return [...value.indices];
    const index = value?.kind === 'symbol' ? this.program.labels.get(value.name)?.index : undefined;
    if (index === undefined || index < 0) return [];
    // New code may go ahead of a label, so its address is that of the item after it.
    return [index + 1];
  }

  private addUse(at: CodeInstruction, isJump: boolean, point: Point): void {
    const original = this.originalOf(at);
    const use = this.uses.get(original) ?? { isJump, points: [] };
    this.uses.set(original, use);
    use.points.push(point);
  }

  private originalOf({ index }: CodeInstruction): CodeInstruction {
    return this.program.items[index] as CodeInstruction;
  }
}

export function isAccessSpan(span: Span): span is AccessSpan {
  return 'field' in span;
}

/** The operand that holds a memory access's base address or descriptor in SGPRs; else -1. */
function addressOperand({ opcode, operands }: CodeInstruction): number {
  const info = opcodeInfo(opcode);
  if (info.unit === 'smem') return info.loads || info.stores ? 1 : 0;
  if (!isVectorMemory(info)) return -1;
  return operands.findIndex((operand) => scalarRegister(operand) >= 0);
}

function isVariable(operand: AsmOperand): boolean {
  if (operand.kind === 'special') return operand.name !== 'off' && operand.name !== 'null';
  return operand.kind === 'register';
}

/** Keeps an address that only one of the paths brings. */
function joinPossible(current: Registers, incoming: Registers): Registers {
  const both = joinRegisters(current, incoming, false);
  if (current === incoming) return both;
  const joined = new Map(both);
  for (const [register, value] of [...current, ...incoming]) {
    if (value.kind !== 'constant' && !joined.has(register)) joined.set(register, value);
  }
  const isSame =
    joined.size === current.size && [...joined].every(([at, value]) => current.get(at) === value);
  return isSame ? current : joined;
}
