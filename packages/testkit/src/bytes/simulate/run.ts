// Runs machine code on every input, with each load finishing as late as the hardware may let it.
// It knows one hazard: a register is read or written while a load into it is in flight.
import type { Chip, Counter } from '../../waits/chip.js';
import { FILL_REGISTER, INPUTS } from '../generate/writer.js';
import { decode, FIRST_VGPR, type Decoded } from './decode.js';
import type { Image } from './link.js';
import { ScalarUnit } from './scalar-unit.js';

export interface Hazard {
  /** Indices into the run's `path`: of the load, and of the instruction that comes too early. */
  readonly load: number;
  readonly use: number;
  /** How many effects came before the use. Waits and jumps that an edit adds do not change it. */
  readonly moment: number;
}

export interface Run {
  readonly inputs: readonly number[];
  /** The address of each instruction that ran. */
  readonly path: readonly number[];
  /** A digest of each vector instruction and memory access, and each value loaded from the program. */
  readonly effects: readonly number[];
  readonly hazards: readonly Hazard[];
  /** Why it did not reach `s_endpgm`. */
  readonly crash: string | undefined;
}

export interface Simulation {
  readonly runs: readonly Run[];
  /** Every instruction that ran, by address. */
  readonly code: ReadonlyMap<number, Decoded>;
}

interface Queue {
  readonly counter: Counter;
  readonly isOrdered: boolean;
  /** Oldest first. */
  readonly operations: { readonly step: number; readonly writes: readonly number[] }[];
}

const VALUES_PER_INPUT = 3;
const MAX_STEPS = 200_000;
const LONGEST_INSTRUCTION = 12;

export function simulate(image: Image, entry: number, chip: Chip): Simulation {
  const { memory } = image;
  const code = new Map<number, Decoded>();
  const fetch = (address: number): Decoded | undefined => {
    const known = code.get(address);
    if (known !== undefined || address + LONGEST_INSTRUCTION > memory.length) return known;
    const word = (index: number): number => memory.readUInt32LE(address + 4 * index);
    const decoded = decode([word(0), word(1), word(2)], chip);
    if (decoded !== undefined) code.set(address, decoded);
    return decoded;
  };
  const runs = Array.from({ length: VALUES_PER_INPUT ** INPUTS.length }, (_, number) => {
    const digit = (place: number): number =>
      Math.floor(number / VALUES_PER_INPUT ** place) % VALUES_PER_INPUT;
    return new Wave(
      memory,
      chip,
      INPUTS.map((_, place) => digit(place)),
    ).run(entry, fetch);
  });
  return { runs, code };
}

class Wave implements Run {
  readonly path: number[] = [];
  readonly effects: number[] = [];
  readonly hazards: Hazard[] = [];
  crash: string | undefined = undefined;
  private readonly scalar = new ScalarUnit();
  private readonly queues: readonly [vector: Queue, lds: Queue, scalar: Queue];

  constructor(
    private readonly memory: Buffer,
    private readonly chip: Chip,
    readonly inputs: readonly number[],
  ) {
    INPUTS.forEach((register, at) => (this.scalar.registers[register] = inputs[at]));
    this.queues = [
      { counter: 'load', isOrdered: true, operations: [] },
      { counter: 'ds', isOrdered: true, operations: [] },
      { counter: chip.generation < 12 ? 'ds' : 'km', isOrdered: false, operations: [] },
    ];
  }

  run(entry: number, fetch: (address: number) => Decoded | undefined): Run {
    for (let address = entry; this.path.length < MAX_STEPS;) {
      const instruction = fetch(address);
      if (instruction === undefined) return this.fail('it reaches words that are not its code');
      this.path.push(address);
      if (instruction.name === 'end') return this;
      address = this.step(instruction, address);
    }
    return this.fail('it never ends');
  }

  private fail(crash: string): Run {
    this.crash = crash;
    return this;
  }

  private step(instruction: Decoded, address: number): number {
    const { unit, counts, writes, size } = instruction;
    if (counts !== undefined) {
      for (const { counter, isOrdered, operations } of this.queues) {
        const count = counts.get(counter) ?? Infinity;
        if (isOrdered || count === 0) operations.splice(0, operations.length - count);
      }
      return address + size;
    }
    const queue = this.queueOf(instruction);
    this.checkRegisters(instruction, queue);
    if (unit === 'scalar') return this.scalar.execute(instruction, address + size);
    queue?.operations.push({ step: this.path.length - 1, writes });
    if (unit === 'scalar-memory') this.loadScalar(instruction);
    else if (writes[0] !== FIRST_VGPR + FILL_REGISTER)
      this.effects.push(this.digest(address, size));
    return address + size;
  }

  private queueOf({ unit, name }: Decoded): Queue | undefined {
    const [vector, lds, scalar] = this.queues;
    // From gfx10, stores have a counter of their own.
    if (unit === 'vector-memory')
      return name === 'load' || this.chip.generation < 10 ? vector : undefined;
    return unit === 'lds' ? lds : unit === 'scalar-memory' ? scalar : undefined;
  }

  private checkRegisters({ reads, writes }: Decoded, own: Queue | undefined): void {
    for (const queue of this.queues) {
      const writesAfter = queue === own && queue.isOrdered;
      for (const operation of queue.operations) {
        for (const register of operation.writes) {
          if (!reads.includes(register) && (writesAfter || !writes.includes(register))) continue;
          const use = this.path.length - 1;
          this.hazards.push({ load: operation.step, use, moment: this.effects.length });
        }
      }
    }
  }

  /** An address outside the program reads as zero. */
  private loadScalar({ reads, writes, value }: Decoded): void {
    const address = this.scalar.addressIn(reads) + value;
    const isInside = address + 4 * writes.length <= this.memory.length;
    writes.forEach((register, at) => {
      this.scalar.registers[register] = isInside ? this.memory.readUInt32LE(address + 4 * at) : 0;
    });
    // A pair is an address, which moves with the code.
    this.effects.push(
      writes.length === 1 ? this.scalar.registers[writes[0]] * 256 + writes[0] : -1,
    );
  }

  private digest(address: number, size: number): number {
    let digest = 0;
    for (let at = 0; at < size; at += 4)
      digest = Math.imul(digest, 0x01000193) ^ this.memory.readInt32LE(address + at);
    return digest;
  }
}
