/** Numbers the registers that an analysis meets from 0, so that a short array can hold them all. */
export class Slots {
  readonly registers: number[] = [];
  private readonly byRegister: number[] = [];

  /** -1 for one that has not been met. */
  find(register: number): number {
    return register < this.byRegister.length ? this.byRegister[register] : -1;
  }

  claim(register: number): number {
    const { byRegister } = this;
    while (byRegister.length <= register) byRegister.push(-1);
    if (byRegister[register] < 0) byRegister[register] = this.registers.push(register) - 1;
    return byRegister[register];
  }
}

/** A map from registers that is quick to copy, which the analyses do for every segment that they walk. */
export class RegisterMap<Item> {
  constructor(
    readonly slots: Slots,
    readonly items: (Item | undefined)[] = [],
  ) {}

  get size(): number {
    let size = 0;
    for (let slot = 0; slot < this.items.length; slot++) if (this.items[slot] !== undefined) size++;
    return size;
  }

  at(slot: number): Item | undefined {
    return slot >= 0 && slot < this.items.length ? this.items[slot] : undefined;
  }

  get(register: number): Item | undefined {
    return this.at(this.slots.find(register));
  }

  set(register: number, item: Item | undefined): void {
    const slot = this.slots.claim(register);
    while (this.items.length < slot) this.items.push(undefined);
    this.items[slot] = item;
  }

  keys(): number[] {
    return this.slots.registers.filter((_, slot) => this.at(slot) !== undefined);
  }

  copy(): RegisterMap<Item> {
    return new RegisterMap(this.slots, this.items.slice());
  }

  /** A copy with only the registers that the other has. Both have the same slots. */
  within(other: RegisterMap<unknown>): RegisterMap<Item> {
    const items = this.items.slice(0, other.items.length);
    for (let slot = 0; slot < items.length; slot++)
      if (other.items[slot] === undefined) items[slot] = undefined;
    return new RegisterMap(this.slots, items);
  }
}
