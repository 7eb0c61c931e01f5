import { isVector, mix, type Statement } from './program.js';
import { Wave } from './wave.js';

/** Overwrites the registers that are said to be dead, so that a read of one shows in the effects. */
export class Spoiler {
  private readonly launched: Wave;
  private spoiled = new Set<string>();

  constructor(
    private readonly wave: Wave,
    private readonly deadAt: (line: number) => readonly string[],
  ) {
    this.launched = new Wave(wave.size, wave.seed);
  }

  before({ line, operations }: Statement): void {
    const dead = this.deadAt(line);
    for (const name of dead) if (!this.spoiled.has(name)) this.spoil(name, line);
    this.spoiled = new Set(dead);
    for (const result of operations.flatMap(({ results }) => results)) {
      if (typeof result !== 'number') for (const name of result) this.spoiled.delete(name);
    }
  }

  private spoil(name: string, line: number): void {
    const { wave, launched } = this;
    if (!isVector([name])) return wave.setScalar(name, ~wave.scalar(name));
    const [lanes, noise] = [wave.vector(name), launched.vector(name)];
    lanes.forEach((value, lane) => {
      // A lane that was off at the launch, and still is, holds no value until it is written.
      const hasRun = wave.bit(wave.exec, lane) === 1 || launched.bit(wave.exec, lane) === 1;
      if (hasRun || value !== noise[lane]) lanes[lane] = mix(value, line);
    });
  }
}
