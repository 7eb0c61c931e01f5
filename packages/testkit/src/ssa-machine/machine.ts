import type { MirOperand } from '@gpuc/ir';

export type Space = 'global' | 'local' | 'region';

/** The upper half of a flat address that points into LDS. */
export const LOCAL_APERTURE = 0x10;

export function mix(...values: readonly number[]): number {
  let hash = 0x9e3779b9;
  for (const value of values) {
    hash = Math.imul(hash ^ value ^ Math.floor(value / 2 ** 32), 0x85ebca6b);
    hash ^= hash >>> 13;
  }
  return hash >>> 0;
}

/** The state of one lane. Values are lists of dwords. */
export class Machine {
  readonly registers = new Map<string, readonly number[]>();
  /** What other threads could have seen at each point that orders memory. */
  readonly observed: string[] = [];
  private readonly killed = new Set<string>();
  private readonly written = new Map<string, number>();

  constructor(
    readonly generation: number,
    inputs: Readonly<Record<string, readonly number[]>>,
  ) {
    this.registers.set('$exec', [1]).set('$m0', [0xffffffff]).set('$sgpr_null', [0]);
    for (const [name, value] of Object.entries(inputs)) this.registers.set(`$${name}`, value);
  }

  get isActive(): boolean {
    return (this.named('$exec')[0] & 1) === 1;
  }

  named(name: string): readonly number[] {
    const value = this.registers.get(name);
    if (value === undefined) throw new Error(`${name} is read before it is defined`);
    if (this.killed.has(name)) throw new Error(`${name} is read after it was killed`);
    return value;
  }

  read(operand: MirOperand): readonly number[] {
    if (operand.kind === 'immediate') {
      return [operand.value >>> 0, Math.floor(operand.value / 2 ** 32) >>> 0];
    }
    const whole = this.named(nameOf(operand));
    return operand.subregister === undefined
      ? whole
      : lanesOf(operand.subregister).map((index) => {
          if (index >= whole.length) throw new Error(`there is no ${operand.text}`);
          return whole[index];
        });
  }

  /** A 64-bit value; exact as long as it is an address that tests use. */
  readWide(operand: MirOperand): number {
    const [low, high] = this.read(operand);
    return (high | 0) * 2 ** 32 + low;
  }

  write(operand: MirOperand, value: readonly number[]): void {
    const name = nameOf(operand);
    const bits = /_(\d+)/.exec(operand.registerClass ?? '')?.[1];
    const isVector = /^(v|a)/.test(operand.registerClass ?? '');
    const length = bits === undefined ? value.length : Number(bits) / 32;
    if (value.length !== length)
      throw new Error(`${operand.text} can't hold ${value.length} dwords`);
    this.killed.delete(name);
    this.registers.set(
      name,
      value.map((dword) => (isVector && !this.isActive ? 0 : dword >>> 0)),
    );
  }

  kill(operand: MirOperand): void {
    this.killed.add(nameOf(operand));
  }

  /** Memory that this lane has not written holds noise, which changes whenever others may run. */
  load(space: Space, address: number, size: number): number {
    let value = 0;
    for (let byte = size - 1; byte >= 0; byte--) {
      const noise = mix(space.length, address + byte, this.observed.length) & 0xff;
      value = value * 256 + (this.written.get(`${space} ${address + byte}`) ?? noise);
    }
    return value;
  }

  store(space: Space, address: number, size: number, value: number): void {
    for (let byte = 0; byte < size; byte++) {
      this.written.set(`${space} ${address + byte}`, (value >>> (8 * byte)) & 0xff);
    }
  }

  letOthersRun(): void {
    this.observed.push(
      [...this.written]
        .map(([place, byte]) => `${place}=${byte}`)
        .sort()
        .join(),
    );
    this.written.clear();
  }
}

function nameOf({ kind, name }: MirOperand): string {
  return kind === 'virtual' ? `%${name}` : `$${name.replace('exec_lo', 'exec')}`;
}

export function lanesOf(subregister: string): number[] {
  return subregister.split('_').map((part) => Number(part.slice('sub'.length)));
}
