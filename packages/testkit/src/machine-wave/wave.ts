import { hashText, isVector, mix, type Operand } from './program.js';

const EXEC = ['exec_lo', 'exec_hi'];

/** A wave's registers. One that has not been written holds noise, different in each lane. */
export class Wave {
  readonly exec: readonly string[];
  readonly vcc: readonly string[];
  private readonly scalars = new Map<string, number>();
  private readonly vectors = new Map<string, Int32Array>();

  constructor(
    readonly size: number,
    readonly seed: number,
  ) {
    this.exec = EXEC.slice(0, size / 32);
    this.vcc = ['vcc_lo', 'vcc_hi'].slice(0, size / 32);
    // Few lanes make it likely that a mask turns them all off.
    const lanes = [-1, 0x10001, 0x7, 0x10100101][seed & 3];
    for (const half of this.exec) this.scalars.set(half, lanes);
  }

  scalar(name: string): number {
    return this.scalars.get(name) ?? mix(this.seed, hashText(name));
  }

  setScalar(name: string, value: number): void {
    this.scalars.set(name, value | 0);
  }

  vector(name: string): Int32Array {
    let lanes = this.vectors.get(name);
    if (lanes === undefined) {
      lanes = new Int32Array(this.size).map((_, lane) => mix(this.scalar(name), lane));
      this.vectors.set(name, lanes);
    }
    return lanes;
  }

  /** One 32-bit part of a scalar operand; a constant is extended by its sign. */
  word(operand: Operand, index: number): number {
    if (typeof operand !== 'number') return this.scalar(operand[index] ?? 'none');
    return index === 0 ? operand | 0 : Math.floor(operand / 2 ** 32) | 0;
  }

  bit(mask: Operand, lane: number): number {
    return (this.word(mask, lane >> 5) >>> lane) & 1;
  }

  activeLanes(): number[] {
    const lanes: number[] = [];
    this.exec.forEach((half, index) => {
      const bits = this.scalar(half);
      for (let bit = 0; bit < 32; bit++) if ((bits >>> bit) & 1) lanes.push(index * 32 + bit);
    });
    return lanes;
  }

  /** What each of the lanes reads from an operand, as one number. */
  read(operand: Operand, lanes: readonly number[]): number[] {
    if (typeof operand === 'number') return lanes.map(() => operand | 0);
    if (!isVector(operand)) {
      const value = operand.map((name) => this.scalar(name)).reduce((a, b) => mix(a, b));
      return lanes.map(() => value);
    }
    const parts = operand.map((name) => this.vector(name));
    return lanes.map((lane) => parts.map((part) => part[lane]).reduce((a, b) => mix(a, b)));
  }

  /** Sets these lanes' bits of a mask, and clears the rest. */
  writeMask(mask: Operand, lanes: readonly number[], bits: readonly number[]): void {
    if (typeof mask === 'number') return;
    const words = [0, 0];
    lanes.forEach((lane, at) => (words[lane >> 5] |= (bits[at] & 1) << lane));
    mask.forEach((name, index) => this.setScalar(name, words[index]));
  }
}
