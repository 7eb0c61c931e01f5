/** Machine code, in words of 32 bits. */
export type Words = Int32Array;

/** The value of a field of at most 32 bits, in the instruction that starts at word `at`. */
export function fieldValue(words: Words, at: number, bits: readonly number[]): number {
  let value = 0;
  for (let place = 0; place < bits.length; place++) {
    const bit = bits[place];
    value |= ((words[at + (bit >> 5)] >>> bit) & 1) << place;
  }
  return value >>> 0;
}

export function isSet(words: Words, at: number, bit: number): boolean {
  return bit >= 0 && ((words[at + (bit >> 5)] >>> bit) & 1) === 1;
}

export function countBits(word: number): number {
  let count = 0;
  for (let rest = word | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

export function hex(value: number | bigint): string {
  return value < 0 ? `-0x${(-value).toString(16)}` : `0x${value.toString(16)}`;
}
