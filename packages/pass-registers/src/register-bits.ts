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
    const { words } = this;
    for (let index = 0; index < ranges.length; index++) {
      const first = firstRegister(ranges[index]);
      const end = first + registerCount(ranges[index]);
      for (let at = first; at < end; at++) if ((words[at >> 5] & (1 << at)) !== 0) return true;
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
    const end = first + registerCount(range);
    for (let at = first; at < end; at++) this.words[at >> 5] &= ~(1 << at);
  }

  clear(): void {
    this.words.fill(0);
  }

  /** This very set, if the other has all of its registers. */
  intersection(other: RegisterBits): RegisterBits {
    const { words } = this;
    let at = 0;
    while (at < words.length && (words[at] & ~other.words[at]) === 0) at++;
    if (at === words.length) return this;
    const both = words.slice();
    for (; at < words.length; at++) both[at] &= other.words[at];
    return new RegisterBits(both);
  }
}
