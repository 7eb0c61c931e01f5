import type { Random } from '../../random.js';
import type { Chip } from '../../waits/chip.js';

/** Every name in a program has this in it, so that many programs can be renamed and assembled as one. */
export const NAME_MARK = 'my_';

/** The registers that the program's branches depend on. A run sets each to 0, 1 or 2. */
export const INPUTS: readonly number[] = [6, 7, 8];

/** Alignment fills write this register. How often they run changes with any edit ahead of them. */
export const FILL_REGISTER = 9;

/** Where a piece of code stands. */
export interface Scope {
  /** How many constructs enclose it. */
  readonly depth: number;
  /** 0 in the kernel. A subroutine calls only those of a higher level, so every run ends. */
  readonly level: number;
  /** It is in the kernel's own section and subsection, which a directive can name to come back. */
  readonly isHome: boolean;
}

export interface Subroutine {
  readonly name: string;
  readonly level: number;
  /** The registers that take the return address. */
  readonly link: string;
  readonly isExported: boolean;
}

/** One kind of thing that people write. */
export type Construct = (writer: Writer, scope: Scope) => string[];

/** The state of one program as it is written. */
export class Writer {
  /** Definitions that go ahead of the code, and after it. */
  readonly prologue: string[] = [];
  readonly epilogue: string[] = [];
  readonly subroutines: Subroutine[] = [];
  /** Each writes one more use of a macro that the prologue defines. */
  readonly macroUses: (() => string)[] = [];
  /** The kernel's section. */
  section = '.text';
  private names = 0;

  constructor(
    readonly random: Random,
    readonly chip: Chip,
    /** The constructs that this program is made of. */
    private readonly constructs: readonly Construct[],
    private readonly plain: Construct,
  ) {}

  /** A number that has not been given out before. */
  fresh(): number {
    return ++this.names;
  }

  name(stem: string): string {
    return `${NAME_MARK}${stem}${this.fresh()}`;
  }

  label(): string {
    return (this.random.chance(0.7) ? '.L' : '') + this.name('label');
  }

  /** A few statements inside a construct. Control leaves them at their end. */
  block(outer: Scope, count = this.random.integer(1, 3)): string[] {
    const { random } = this;
    const scope = { ...outer, depth: outer.depth + 1 };
    return Array.from({ length: count }, () => {
      const isPlain = !random.chance([0.55, 0.25, 0.1][outer.depth] ?? 0);
      return (isPlain ? this.plain : random.pick(this.constructs))(this, scope);
    }).flat();
  }
}
