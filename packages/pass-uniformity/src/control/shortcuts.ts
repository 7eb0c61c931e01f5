/** Chains of integers from which members drop out; a walk passes them in nearly constant time. */
export class Shortcuts {
  private readonly next: Int32Array;

  /** The members are 0 to `size`; the last one ends every chain and must stay. */
  constructor(size: number) {
    this.next = new Int32Array(size + 1);
    for (let member = 0; member <= size; member++) this.next[member] = member;
  }

  /** From now on, a walk that comes to `member` goes on at `successor`. */
  bypass(member: number, successor: number): void {
    this.next[member] = successor;
  }

  /** The first member from `start` on that has not dropped out. */
  find(start: number): number {
    const { next } = this;
    let at = start;
    while (next[at] !== at) at = next[at] = next[next[at]];
    return at;
  }
}
