import { EMPTY, FULL, Op, OPAQUE, type Value } from './values.js';

// Sets of the four cases of a truth table.
const LEFT_SET = 0b1010;
const RIGHT_SET = 0b1100;
const ANY_CASE = 0b1111;
const NEITHER_SET = 0b0001;
const ONLY_LEFT = 0b0010;
const ONLY_RIGHT = 0b0100;

/** Compiled code settles in three sweeps. After this many, nothing is assumed of any loop. */
const MAX_SWEEPS = 12;

/**
 * Which lane masks are known to lie within which. Each mask is the same as an earlier one, or has
 * one as its parent, which holds all its lanes; `FULL` is the root.
 *
 * A phi at a loop's header is first taken to stay within what enters the loop. If a back edge
 * breaks that, its bound is widened and the sweep is repeated, so the last sweep is an induction.
 */
export class MaskTree {
  private readonly same: Int32Array;
  private readonly parent: Int32Array;
  private readonly depth: Int32Array;
  /** A further ancestor, chosen so that any ancestor is a logarithmic number of steps away. */
  private readonly jump: Int32Array;
  /** What a loop's phi has been found to need beyond its forward inputs. */
  private readonly widened: Int32Array;

  constructor(values: readonly Value[]) {
    const { length } = values;
    this.same = new Int32Array(length);
    this.parent = new Int32Array(length);
    this.depth = new Int32Array(length);
    this.jump = new Int32Array(length);
    this.widened = new Int32Array(length).fill(EMPTY);
    this.same[EMPTY] = EMPTY;
    this.attach(OPAQUE, FULL);
    const masks = values.filter(({ op }) => op > Op.Entry && op !== Op.VectorPhi);
    const loopPhis = masks.filter(({ loopStart }) => loopStart >= 0);
    for (let sweeps = 1; ; sweeps++) {
      if (sweeps === MAX_SWEEPS) this.widened.fill(FULL);
      for (let at = 0; at < masks.length; at++) this.place(masks[at]);
      if (loopPhis.filter((phi) => this.widen(phi)).length === 0) return;
    }
  }

  /** The earliest value known to equal this one. */
  canonical(mask: number): number {
    return this.same[mask];
  }

  parentOf(mask: number): number {
    return this.parent[this.same[mask]];
  }

  /** Whether every lane of `inner` is known to be in `outer`. */
  within(inner: number, outer: number): boolean {
    const a = this.same[inner];
    const b = this.same[outer];
    if (a === b) return a !== OPAQUE;
    if (a === EMPTY || b === FULL) return true;
    return b !== EMPTY && this.ancestorUpTo(a, b) === b;
  }

  /** Whether a bitwise operation is known to give the same bit to all the lanes that run it. */
  isConstantInLanes({ table, inputs, exec }: Value): boolean {
    const [left, right] = inputs;
    let cases = this.possibleCases(left.value, right.value);
    if (this.within(exec, left.value)) cases &= LEFT_SET;
    if (this.within(exec, right.value)) cases &= RIGHT_SET;
    return (table & cases) === 0 || (table & cases) === cases;
  }

  private place(value: Value): void {
    const { id, op, inputs } = value;
    if (op === Op.Compare) this.attach(id, this.same[value.exec]);
    else if (op === Op.Bitwise) this.placeBitwise(value);
    else if (op === Op.Select) this.placeChoice(value, inputs.length);
    else if (value.isPhi) this.placeChoice(value, value.forwardInputs);
    else this.attach(id, FULL);
  }

  private placeChoice({ id, inputs, loopStart }: Value, count: number): void {
    const first = this.same[inputs[0].value];
    let bound = this.same[this.widened[id]];
    let agreed = loopStart < 0 && first !== OPAQUE;
    for (let at = 0; at < count; at++) {
      const input = this.same[inputs[at].value];
      agreed &&= input === first;
      bound = this.around(bound, input);
    }
    if (agreed) this.same[id] = first;
    else this.attach(id, bound);
  }

  private placeBitwise({ id, table, inputs, exec }: Value): void {
    const left = this.same[inputs[0].value];
    const right = this.same[inputs[1].value];
    const cases = this.possibleCases(left, right);
    const set = table & cases;
    const inLeft = (set & ~LEFT_SET) === 0 && left !== OPAQUE;
    const inRight = (set & ~RIGHT_SET) === 0 && right !== OPAQUE;
    if (set === 0) this.same[id] = EMPTY;
    else if (set === cases) this.same[id] = FULL;
    else if (inLeft && set === (cases & LEFT_SET)) this.same[id] = left;
    else if (inRight && set === (cases & RIGHT_SET)) this.same[id] = right;
    else if (inLeft && inRight) this.attach(id, this.tighter(left, right, exec));
    else if (inLeft || inRight) this.attach(id, inLeft ? left : right);
    else this.attach(id, set & NEITHER_SET ? FULL : this.around(left, right));
  }

  /** The pairs of bits that one lane may have in two masks. */
  private possibleCases(left: number, right: number): number {
    let cases = ANY_CASE;
    if (this.within(left, right)) cases &= ~ONLY_LEFT;
    if (this.within(right, left)) cases &= ~ONLY_RIGHT;
    if (this.same[left] === EMPTY) cases &= ~LEFT_SET;
    if (this.same[left] === FULL) cases &= LEFT_SET;
    if (this.same[right] === EMPTY) cases &= ~RIGHT_SET;
    if (this.same[right] === FULL) cases &= RIGHT_SET;
    return cases;
  }

  /** A mask has one parent, and one that lies within exec says more of what has been written. */
  private tighter(a: number, b: number, exec: number): number {
    const aRuns = this.within(a, exec);
    if (aRuns !== this.within(b, exec)) return aRuns ? a : b;
    return this.depth[a] >= this.depth[b] ? a : b;
  }

  /** True if the phi's bound had to grow. */
  private widen({ id, inputs, forwardInputs, loopStart }: Value): boolean {
    const assumed = this.same[id] === EMPTY ? EMPTY : this.parent[id];
    let bound = assumed;
    for (let at = forwardInputs; at < inputs.length; at++) {
      bound = this.around(bound, this.same[inputs[at].value]);
    }
    if (bound === assumed) return false;
    this.widened[id] = this.ancestorUpTo(bound, loopStart - 1);
    return true;
  }

  private attach(id: number, parent: number): void {
    const { depth, jump } = this;
    this.same[id] = parent === EMPTY ? EMPTY : id;
    if (parent === EMPTY) return;
    const above = jump[parent];
    this.parent[id] = parent;
    depth[id] = depth[parent] + 1;
    jump[id] =
      depth[parent] - depth[above] === depth[above] - depth[jump[above]] ? jump[above] : parent;
  }

  /** The nearest ancestor whose number is at most `limit`; numbers fall towards the root. */
  private ancestorUpTo(mask: number, limit: number): number {
    let at = mask;
    while (at > limit) at = this.jump[at] > limit ? this.jump[at] : this.parent[at];
    return at;
  }

  /** The least mask known to hold both. */
  private around(first: number, second: number): number {
    if (first === OPAQUE || second === OPAQUE) return FULL;
    if (first === EMPTY || second === EMPTY) return first === EMPTY ? second : first;
    let a = first;
    let b = second;
    while (a !== b) {
      if (a > b) a = this.ancestorUpTo(a, b);
      else b = this.ancestorUpTo(b, a);
    }
    return a;
  }
}
