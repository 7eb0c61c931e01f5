import { opcodeInfo } from '../../isa/opcodes/index.js';
import { SGPR_BASE, TTMP_BASE, VCC_LO } from '../../isa/registers.js';
import { possibleResults } from '../../isa/roles.js';
import { extendConstant } from '../../isa/scalar-operations.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Point } from '../code/layout.js';
import type { Label, Program } from '../code/program.js';
import type { AsmOperand } from '../types.js';
import { labelTermsOf, valueOfExpression, type LabelTerms } from './expressions.js';
import { bytesBetween, LITERAL_OFFSET, relocationOf, type Relocation } from './relocations.js';
import { addressesOf, negate, NOTHING_KNOWN, selection, sumOf } from './tracked.js';
import type { Holder, Registers, Tracked } from './tracked.js';

export interface Span extends Holder {
  readonly from: Point;
  /** `self`: the distance runs to the holder itself, as the `+4` of `f@rel32@lo+4` does. */
  readonly to: Point | 'self';
  /** A second distance in the same operand: from the label that it names to where it leads. */
  readonly beyond?: { readonly from: Point; readonly to: Point };
}

const VCC_PARTS: ReadonlyMap<string, number> = new Map([
  ['vcc', VCC_LO],
  ['vcc_lo', VCC_LO],
  ['vcc_hi', VCC_LO + 1],
]);
/** A base address may point into an instruction, so long as no jump goes there. */
const BYTE = 1 / 32;
/** How many items may lie between the parts of one address. */
const LOOK_BACK = 256;

export function scalarRegister(operand: AsmOperand | undefined): number {
  if (operand?.kind === 'special') return VCC_PARTS.get(operand.name) ?? -1;
  if (operand?.kind !== 'register') return -1;
  if (operand.file === 'ttmp') return TTMP_BASE + operand.first;
  return operand.file === 's' ? SGPR_BASE + operand.first : -1;
}

/** Whether the instruction may write that scalar register. It errs towards yes. */
export function mayWrite({ opcode, operands }: CodeInstruction, register: number): boolean {
  const info = opcodeInfo(opcode);
  const results = possibleResults(info);
  if (results === 'any') return true;
  if (info.writesMask && (register === VCC_LO || register === VCC_LO + 1)) return true;
  const covers = (operand: AsmOperand | undefined): boolean => {
    const first = scalarRegister(operand);
    const count = operand?.kind === 'register' ? operand.count : 2;
    return first >= 0 && register >= first && register < first + count;
  };
  return (results > 0 && covers(operands[0])) || (results > 1 && covers(operands[1]));
}

/** Follows code addresses through scalar arithmetic, and notes each operand that holds a byte distance. */
export class AddressTracker {
  readonly spans: Span[] = [];
  /** Instructions that add to a code address an amount that could not be worked out. */
  readonly unfollowed = new Set<CodeInstruction>();
  /** The last register of unknown value that was added to an address; else -1. */
  variable = -1;
  /** The register that picks a jump's target from a table, whose constants are tracked; else -1. */
  selector = -1;
  private readonly noted = new Set<string>();
  /** By the index of an addition of a relocation: the addresses that its addend counts from. */
  private readonly addendOrigins = new Map<number, number[]>();

  constructor(private readonly program: Program) {}

  /** What is known after an instruction that goes on to the next. */
  step(instruction: CodeInstruction, known: Registers): Registers {
    const selects = this.selector >= 0 && scalarRegister(instruction.operands[0]) === this.selector;
    const result = selects ? this.selected(instruction, known) : this.resultOf(instruction, known);
    let after: Map<number, Tracked> | undefined;
    for (const register of known.keys()) {
      if (mayWrite(instruction, register)) (after ??= new Map(known)).delete(register);
    }
    const register = result === undefined ? -1 : scalarRegister(instruction.operands[0]);
    if (result !== undefined && register >= 0)
      return (after ?? new Map(known)).set(register, result);
    return after?.size === 0 ? NOTHING_KNOWN : (after ?? known);
  }

  /** Where a distance in bytes from an item leads, or why that can't be told. */
  advance(start: number, bytes: number, holder: Holder): number | string {
    const { program } = this;
    const { layout } = program;
    const { index: from, extra } = pointOf(start);
    const to = layout.pointAt(layout.starts[from] + extra + bytes);
    const inside = bytes > 0 && to.extra > 0 && program.items[to.index].kind !== 'end';
    const last = inside ? to.index + 1 : to.index;
    if (!layout.isExact(from, last)) {
      this.unfollowed.add(holder.instruction);
      const doubt = layout.doubtBetween(from, last);
      if (doubt.kind === 'end') return 'it leads out of the section';
      if (program.chip === undefined) return 'the sizes of instructions depend on the chip';
      return `the size of ${'text' in doubt ? `'${doubt.text}'` : 'padding'} on the way is not known`;
    }
    // Spans serve edits alone, and in a code object every branch would be one.
    const isKept = holder.unit !== 0 && program.readOnly === undefined;
    if (isKept) this.note({ ...holder, from: { index: from, extra }, to });
    const { kind } = program.items[to.index];
    if (to.extra === 0 || (kind === 'padding' && to.extra > 0)) return to.index;
    if (kind === 'end' || to.extra < 0) return 'it leads out of the section';
    return kind === 'data' ? 'it leads into data' : to.index + to.extra * BYTE;
  }

  /** The address after the instruction, plus its operand. */
  relativeTo(instruction: CodeInstruction, known: Registers): Tracked | undefined {
    const here = addressesOf([instruction.index + 1]);
    return this.add(instruction, here, this.valueOf(instruction, 0, known), 1);
  }

  private resultOf(instruction: CodeInstruction, known: Registers): Tracked | undefined {
    const { scalar, name } = opcodeInfo(instruction.opcode);
    if (name === 's_load_dwordx2' || name === 's_load_b64') {
      return this.loaded(instruction, this.valueOf(instruction, 1, known));
    }
    if (scalar === undefined || scalar.short) return undefined;
    const { verb } = scalar;
    if (verb === 'get-pc') return addressesOf([instruction.index + 1]);
    if (verb === 'add') return this.arithmetic(instruction, known, 1);
    if (verb === 'subtract') return this.arithmetic(instruction, known, -1);
    if (verb === 'add-carry') {
      const relocation = relocationOf(instruction);
      if (relocation) this.noteAddend(instruction, relocation, this.originsOfCarry(instruction));
      return undefined;
    }
    if (verb !== 'move' && verb !== 'abs') return undefined;
    const source = this.valueOf(instruction, 1, known);
    if (verb === 'move') return source;
    if (source?.kind !== 'constant') return undefined;
    return source.value < 0 || this.isGuardedNegative(instruction) ? negate(source) : source;
  }

  /** What an instruction leaves in the selector. */
  private selected(at: CodeInstruction, known: Registers): Tracked | undefined {
    let result = this.resultOf(at, known);
    const short = at.operands.at(1);
    const { scalar } = opcodeInfo(at.opcode);
    if (scalar?.short && scalar.verb !== 'compare' && short?.kind === 'immediate') {
      const old = scalar.verb === 'move' ? selection(0) : known.get(this.selector);
      if (old?.kind === 'constant' && old.basis === 'selected')
        result = selection((old.value + extendConstant(scalar, short.value)) | 0);
    }
    return result?.kind === 'constant' && result.basis === 'number'
      ? selection(result.value)
      : result;
  }

  private arithmetic(at: CodeInstruction, known: Registers, sign: number): Tracked | undefined {
    const listed = sign > 0 ? at.encoded?.relocation : undefined;
    if (listed !== undefined) return { kind: 'symbol', name: listed };
    const relocation = sign > 0 ? relocationOf(at) : undefined;
    if (relocation !== undefined) return this.relocated(at, relocation, known);
    const [a, b] = [this.valueOf(at, 1, known), this.valueOf(at, 2, known)];
    if (a?.kind === 'addresses' && b === undefined) this.variable = scalarRegister(at.operands[2]);
    if (a?.kind === 'addresses') return this.add(at, a, b, sign);
    if (b?.kind === 'addresses') return this.add(at, b, sign > 0 ? a : undefined, 1);
    if (a?.kind !== 'constant' || b?.kind !== 'constant') return undefined;
    return sumOf(a, sign > 0 ? b : negate(b));
  }

  /** What a load through that address gives. Only the global offset table's content is known. */
  private loaded(at: CodeInstruction, address: Tracked | undefined): Tracked | undefined {
    const offset = at.operands.at(2);
    if (offset !== undefined && (offset.kind !== 'immediate' || offset.value !== 0))
      return undefined;
    if (address?.kind === 'table-entry') return { kind: 'symbol', name: address.name };
    // Of a listing's relocations only the name is kept, and a function is not loaded from.
    const isListed = address?.kind === 'symbol' && this.program.readOnly !== undefined;
    return isListed ? address : undefined;
  }

  /** The sum is the symbol's address only if the addend makes up for the way from `s_getpc_b64`. */
  private relocated(
    at: CodeInstruction,
    relocation: Relocation,
    known: Registers,
  ): Tracked | undefined {
    const base = known.get(scalarRegister(at.operands[3 - relocation.operand]));
    const origins = base?.kind === 'addresses' ? [...base.indices] : undefined;
    const isFollowed = origins?.length === 1 && !relocation.isHighHalf;
    const result = isFollowed ? this.targetOf(at, relocation, origins[0]) : undefined;
    const countsFrom = origins ?? this.lastGetPc(at);
    this.addendOrigins.set(at.index, countsFrom);
    this.noteAddend(at, relocation, countsFrom);
    return result;
  }

  private targetOf(
    at: CodeInstruction,
    relocation: Relocation,
    origin: number,
  ): Tracked | undefined {
    const { operand, name, isTableEntry } = relocation;
    const { index, extra } = pointOf(origin);
    const way = bytesBetween(this.program, index, at.index);
    const addend = valueOfExpression(this.program, at, relocation.addend);
    if (way === undefined || addend === undefined) return undefined;
    const offset = addend + extra - way - LITERAL_OFFSET;
    const label = this.program.labelAt(name, at.time);
    if (offset === 0 && isTableEntry) return { kind: 'table-entry', name: label?.name ?? name };
    if (label === undefined) {
      // A symbol that is set to an expression may stand anywhere in this file.
      const isOutside = offset === 0 && !this.program.symbols.has(name);
      return isOutside ? { kind: 'symbol', name } : undefined;
    }
    if (offset === 0) return label.index < 0 ? undefined : this.addressOfLabel(label);
    if (isTableEntry || label.index < 0) return undefined;
    const to = this.advance(label.index, offset, { instruction: at, operand, unit: 0 });
    if (typeof to !== 'number') return undefined;
    const beyond = { from: this.pointOfLabel(label.index), to: pointOf(to) };
    this.note({ instruction: at, operand, unit: 1, from: { index, extra }, to: 'self', beyond });
    return addressesOf([to]);
  }

  /** A numbered label has no name of its own to be looked up by. */
  private addressOfLabel({ name, index }: Label): Tracked {
    return this.program.labels.has(name) ? { kind: 'symbol', name } : addressesOf([index]);
  }

  private noteAddend(at: CodeInstruction, { operand }: Relocation, origins: number[]): void {
    for (const index of origins) {
      this.note({ instruction: at, operand, unit: 1, from: pointOf(index), to: 'self' });
    }
  }

  /** The high half is not tracked, so its addend counts from where that of the low half does. */
  private originsOfCarry(at: CodeInstruction): number[] {
    for (let index = at.index - 1; index >= Math.max(at.index - LOOK_BACK, 0); index--) {
      const origins = this.addendOrigins.get(index);
      if (origins?.length) return origins;
      const item = this.program.items[index];
      if (item.kind === 'instruction' && isGetPc(item.opcode)) break;
    }
    return this.lastGetPc(at);
  }

  /** The last `s_getpc` whose high half is an input. */
  private lastGetPc(at: CodeInstruction): number[] {
    const highs = at.operands.slice(1).map(scalarRegister);
    for (let index = at.index - 1; index >= Math.max(at.index - LOOK_BACK, 0); index--) {
      const item = this.program.items[index];
      if (item.kind !== 'instruction' || !isGetPc(item.opcode)) continue;
      if (highs.includes(scalarRegister(item.operands[0]) + 1)) return [index + 1];
    }
    return [];
  }

  private add(
    at: CodeInstruction,
    base: Tracked & { kind: 'addresses' },
    amount: Tracked | undefined,
    sign: number,
  ): Tracked | undefined {
    if (amount?.kind !== 'constant') {
      this.unfollowed.add(at);
      return undefined;
    }
    const { value, basis, labels, holder: written } = sign > 0 ? amount : negate(amount);
    const holder = basis === 'selected' ? { instruction: at, operand: 2, unit: 0 } : written;
    if (basis === 'selected') this.unfollowed.add(at);
    const indices: number[] = [];
    for (const from of base.indices) {
      if ((basis === 'number' || basis === 'selected') && holder !== undefined) {
        const to = this.advance(from, value, holder);
        if (typeof to === 'number') indices.push(to);
        continue;
      }
      const { layout } = this.program;
      const start = pointOf(from);
      const to = layout.pointAt(layout.starts[start.index] + start.extra + value);
      if (to.extra === 0 || this.program.items[to.index].kind === 'padding') indices.push(to.index);
      if (holder !== undefined && labels !== undefined) this.noteNumber(holder, labels, start, to);
      else this.unfollowed.add(at);
    }
    return indices.length === base.indices.size ? addressesOf(indices) : undefined;
  }

  /** The assembler keeps the labels of a distance right, but not what a number beside them makes up for. */
  private noteNumber(holder: Holder, { plus, minus }: LabelTerms, from: Point, to: Point): void {
    const { starts } = this.program.layout;
    const isAt = (index: number, point: Point): boolean =>
      starts[index] === starts[point.index] + point.extra;
    const countsFromSelf = minus === undefined || minus === holder.instruction.index;
    const beyond =
      plus === undefined || isAt(plus, to) ? undefined : { from: this.pointOfLabel(plus), to };
    if (countsFromSelf) this.note({ ...holder, from, to: 'self', beyond });
    else if (beyond !== undefined || !isAt(minus, from))
      this.note({ ...holder, from, to: this.pointOfLabel(minus), beyond });
  }

  /** Code may be inserted ahead of a label, so its place is the start of the item after it. */
  private pointOfLabel(index: number): Point {
    return pointOf(this.program.items[index].kind === 'label' ? index + 1 : index);
  }

  private valueOf(at: CodeInstruction, operand: number, known: Registers): Tracked | undefined {
    const source = at.operands.at(operand);
    const holder = { instruction: at, operand, unit: 1 };
    if (source?.kind === 'immediate' && !source.float) {
      return { kind: 'constant', value: source.value | 0, basis: 'number', holder };
    }
    if (source?.kind !== 'symbol') return known.get(scalarRegister(source));
    if (source.text.includes('@')) return undefined;
    const value = valueOfExpression(this.program, at, source.text);
    const labels = value === undefined ? undefined : labelTermsOf(this.program, at, source.text);
    if (value === undefined || labels === undefined) return undefined;
    if (labels.plus === undefined) return { kind: 'constant', value, basis: 'number', holder };
    if (labels.minus !== undefined)
      return { kind: 'constant', value, basis: 'difference', holder, labels };
    const literal = this.program.layout.starts[at.index] + LITERAL_OFFSET;
    return { kind: 'constant', value: value - literal, basis: 'relative', holder, labels };
  }

  /** Whether `s_cmp_ge_i32 x, 0` and a branch directly precede it, so that `x` is negative here. */
  private isGuardedNegative({ index, operands }: CodeInstruction): boolean {
    const [compare, branch] = [this.program.items[index - 2], this.program.items[index - 1]];
    if (compare?.kind !== 'instruction' || branch.kind !== 'instruction') return false;
    if (compare.opcode !== 's_cmp_ge_i32' || branch.opcode !== 's_cbranch_scc1') return false;
    const [tested, bound] = compare.operands;
    return tested === operands[1] && bound?.kind === 'immediate' && bound.value === 0;
  }

  private note(span: Span): void {
    const key = `${span.instruction.index} ${span.operand} ${span.from.index}`;
    if (!this.noted.has(key)) this.spans.push(span);
    this.noted.add(key);
  }
}

export function isGetPc(opcode: string): boolean {
  return opcodeInfo(opcode).scalar?.verb === 'get-pc';
}

export function addsCarry(opcode: string): boolean {
  return opcodeInfo(opcode).scalar?.verb === 'add-carry';
}

export function pointOf(index: number): Point {
  return { index: Math.floor(index), extra: (index % 1) / BYTE };
}
