/** Which bits and lanes of which registers matter at a place in the code. */
import type { ValueTerm } from '../../capabilities/values.js';
import type { Machine } from './machine.js';
import type { RegisterMap } from './register-map.js';

/** A width, and whether lanes that are off matter too. */
export type Demand = number;
export type Demands = RegisterMap<Demand>;

/**
 * A width is the number of low bits on which a wanted value depends, or 0 if only branches do, or
 * this: the register matters only in the lanes that a later write leaves alone. Most such values
 * are data that it held earlier, so they are followed through integer arithmetic alone.
 */
export const LEFTOVER = -1;

const OFF_LANES = 1;

export function widthOf(demand: Demand): number {
  return demand >> 1;
}

export function needsOffLanes(demand: Demand): boolean {
  return (demand & OFF_LANES) !== 0;
}

function demandFor(width: number, offLanes: boolean): Demand {
  return (width << 1) | (offLanes ? OFF_LANES : 0);
}

function bothOf(a: Demand, b: Demand | undefined): Demand {
  return b === undefined ? a : Math.max(a, b) | ((a | b) & OFF_LANES);
}

export function joinDemands(current: Demands, incoming: Demands): Demands {
  const { items, slots } = incoming;
  let joined: Demands | undefined;
  for (let slot = 0; slot < items.length; slot++) {
    const demand = items[slot];
    const old = current.at(slot);
    if (demand !== undefined && bothOf(demand, old) !== old)
      (joined ??= current.copy()).set(slots.registers[slot], bothOf(demand, old));
  }
  return joined ?? current;
}

/** The demands at one place, as a walk takes them backward through a block. */
export class DemandTracker {
  readonly demands: Demands;

  constructor(
    private readonly machine: Machine,
    private readonly followsData: boolean,
    after: Demands,
  ) {
    this.demands = after.copy();
  }

  raise(register: number, width: number, offLanes: boolean): void {
    const demand = demandFor(
      width,
      offLanes && this.machine.instructions.isVectorRegister(register),
    );
    this.demands.set(register, bothOf(demand, this.demands.get(register)));
  }

  /** States are not kept apart for exec: masks often depend on a loop's counter. */
  raiseExec(): void {
    for (const register of this.machine.execRegisters) this.raise(register, 0, false);
  }

  /** Lanes that run after this place may be off ahead of it. */
  extendToOffLanes(): void {
    const { items, slots } = this.demands;
    for (let slot = 0; slot < items.length; slot++) {
      const demand = items[slot];
      if (demand === undefined || needsOffLanes(demand)) continue;
      if (this.machine.instructions.isVectorRegister(slots.registers[slot]))
        items[slot] = demand | OFF_LANES;
    }
  }

  add(term: ValueTerm, width: number, offLanes: boolean): void {
    if (typeof term === 'number') return;
    const whole = width <= 0 ? width : 32;
    switch (term.kind) {
      case 'register':
        return this.raise(term.register, width, offLanes);
      case 'binary': {
        const isCount = term.operator.startsWith('shift');
        this.add(term.left, operandWidth(term, term.right, width), offLanes);
        return this.add(
          term.right,
          isCount ? whole : operandWidth(term, term.left, width),
          offLanes,
        );
      }
      case 'select':
        this.add(term.condition, whole, offLanes);
        this.add(term.ifOne, width, offLanes);
        return this.add(term.ifZero, width, offLanes);
      case 'ballot':
        this.raiseExec();
        return this.add(term.condition, whole, false);
      case 'read-lane':
        if (term.lane === undefined) this.raiseExec();
        else this.add(term.lane, whole, true);
        return this.add(term.value, width, true);
      case 'opaque':
        if (!this.followsData && (term.source === 'memory' || term.source === 'lanes')) return;
        for (const input of term.inputs) this.add(input, 0, offLanes || term.source === 'lanes');
        return;
      default:
    }
  }
}

/** How many low bits of an operand reach the low `width` bits of the result. */
function operandWidth(
  { operator }: Extract<ValueTerm, { kind: 'binary' }>,
  other: ValueTerm,
  width: number,
): number {
  if (width <= 0) return width;
  switch (operator) {
    case 'and':
      return typeof other === 'number' ? Math.min(width, 32 - Math.clz32(other)) : width;
    case 'shift-right':
    case 'shift-right-signed':
      return typeof other === 'number' ? Math.min(32, width + (other & 31)) : 32;
    case 'add':
    case 'subtract':
    case 'multiply':
    case 'or':
    case 'xor':
    case 'shift-left':
      return width;
    default:
      return 32;
  }
}
