/** Numbers the distinct spans of a text densely, without making a string for one seen before. */
export class SpanInterner {
  readonly strings: string[] = [];
  private readonly hashes: number[] = [];
  /** Open addressing; a slot holds an id plus one. */
  private slots = new Int32Array(256);

  intern(text: string, start = 0, end = text.length): number {
    let hash = 0x811c9dc5 | 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    hash = (hash ^ (hash >>> 15)) & 0x3fffffff;
    const mask = this.slots.length - 1;
    let slot = hash & mask;
    for (; this.slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = this.slots[slot] - 1;
      if (this.hashes[id] === hash && spells(this.strings[id], text, start, end)) return id;
    }
    this.hashes.push(hash);
    this.slots[slot] = this.strings.push(text.slice(start, end));
    if (this.strings.length * 2 > this.slots.length) this.grow();
    return this.strings.length - 1;
  }

  private grow(): void {
    const slots = new Int32Array(this.slots.length * 4);
    const mask = slots.length - 1;
    for (let id = 0; id < this.hashes.length; id++) {
      let slot = this.hashes[id] & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = id + 1;
    }
    this.slots = slots;
  }
}

function spells(word: string, text: string, start: number, end: number): boolean {
  if (word.length !== end - start) return false;
  for (let i = 0; i < word.length; i++) {
    if (word.charCodeAt(i) !== text.charCodeAt(start + i)) return false;
  }
  return true;
}
