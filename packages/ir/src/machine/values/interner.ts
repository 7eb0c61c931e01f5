import { mixHash } from './words.js';

/** A slot holds three words and their number plus one. */
const SLOT = 4;

/** Numbers triples of words from 0, in the order in which they are first seen. It makes no garbage. */
export class Interner {
  private count = 0;
  private slots = new Int32Array(128 * SLOT);

  numberOf(a: number, b: number, c: number): number {
    const at = this.find(a, b, c);
    if (this.slots[at + 3] !== 0) return this.slots[at + 3] - 1;
    this.store(at, a, b, c, ++this.count);
    if (2 * SLOT * this.count > this.slots.length) this.grow();
    return this.count - 1;
  }

  private find(a: number, b: number, c: number): number {
    const { slots } = this;
    const last = slots.length - SLOT;
    let at = mixHash(mixHash(Math.imul(a, 0x2545f491), b), c) & last;
    while (slots[at + 3] !== 0 && (slots[at] !== a || slots[at + 1] !== b || slots[at + 2] !== c))
      at = (at + SLOT) & last;
    return at;
  }

  private store(at: number, a: number, b: number, c: number, count: number): void {
    const { slots } = this;
    slots[at] = a;
    slots[at + 1] = b;
    slots[at + 2] = c;
    slots[at + 3] = count;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(4 * old.length);
    for (let at = 0; at < old.length; at += SLOT) {
      if (old[at + 3] === 0) continue;
      const to = this.find(old[at], old[at + 1], old[at + 2]);
      this.store(to, old[at], old[at + 1], old[at + 2], old[at + 3]);
    }
  }
}
