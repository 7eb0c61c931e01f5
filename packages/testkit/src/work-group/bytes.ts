/** The bytes that one wave touches with one access. */
export class ByteRecord {
  private byLane: Map<number, number> | undefined;
  private byByte: Map<number, number> | undefined;

  constructor(
    private readonly lanes: readonly number[],
    private readonly starts: readonly number[],
    private readonly offsets: readonly number[],
    private readonly size: number,
    private readonly stored: (lane: number, part: number, word: number) => number,
  ) {}

  addresses(): ReadonlyMap<number, number> {
    return (this.byLane ??= new Map(this.lanes.map((lane) => [lane, this.starts[lane]])));
  }

  /** The first byte and the last. If there are none, the first is the greater. */
  span(): [number, number] {
    let [first, last] = [Infinity, -Infinity];
    for (const lane of this.lanes) {
      for (const offset of this.offsets) {
        first = Math.min(first, this.starts[lane] + offset);
        last = Math.max(last, this.starts[lane] + offset + this.size - 1);
      }
    }
    // Addresses wrap round at 32 bits.
    return [last < 2 ** 32 ? first : 0, last];
  }

  bytes(): ReadonlyMap<number, number> {
    if (this.byByte !== undefined) return this.byByte;
    const bytes = (this.byByte = new Map<number, number>());
    for (const lane of this.lanes) {
      this.offsets.forEach((offset, part) => {
        for (let byte = 0; byte < this.size; byte++) {
          const place = (this.starts[lane] + offset + byte) >>> 0;
          const value = (this.stored(lane, part, byte >> 2) >>> (8 * byte)) & 0xff;
          // Which of two lanes wins is not defined, so such a byte equals no other.
          bytes.set(place, (bytes.get(place) ?? value) === value ? value : NaN);
        }
      });
    }
    return bytes;
  }
}
