import { firstRegister, registerCount, type RegisterRange } from '@gpuc/ir';

/** A set of registers, with one bit for each. */
export class RegisterBits {
  private constructor(private readonly words: Int32Array) {}

  static empty(registerLimit: number): RegisterBits {
    return new RegisterBits(new Int32Array(Math.ceil(registerLimit / 32)));
  }

  copy(): RegisterBits {
    return new RegisterBits(this.words.slice());
  }

  has(register: number): boolean {
    return (this.words[register >> 5] & (1 << register)) !== 0;
  }

  /** The lowest register of the range that is in the set. */
  firstIn(range: RegisterRange): number | undefined {
    const first = firstRegister(range);
    for (let at = first; at < first + registerCount(range); at++) if (this.has(at)) return at;
    return undefined;
  }

  hasAnyOf(ranges: readonly RegisterRange[]): boolean {
    for (let at = 0; at < ranges.length; at++) {
      if (this.firstIn(ranges[at]) !== undefined) return true;
    }
    return false;
  }

  hasAll(range: RegisterRange): boolean {
    const first = firstRegister(range);
    for (let at = first; at < first + registerCount(range); at++) if (!this.has(at)) return false;
    return true;
  }

  add(range: RegisterRange): void {
    const first = firstRegister(range);
    for (let at = first; at < first + registerCount(range); at++) this.words[at >> 5] |= 1 << at;
  }

  delete(range: RegisterRange): void {
    const first = firstRegister(range);
    for (let at = first; at < first + registerCount(range); at++) this.words[at >> 5] &= ~(1 << at);
  }

  clear(): void {
    this.words.fill(0);
  }

  /** This very set, if the other has all of its registers. */
  intersection(other: RegisterBits): RegisterBits {
    const isSubset = this.words.every((word, at) => (word & ~other.words[at]) === 0);
    return isSubset ? this : new RegisterBits(this.words.map((word, at) => word & other.words[at]));
  }
}
