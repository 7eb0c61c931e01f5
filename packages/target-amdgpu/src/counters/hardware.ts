import type { CounterEffects, Func } from '@gpuc/ir';
import type { Chip } from '../chips.js';
import type { AmdgpuSubtarget } from '../subtarget.js';
import { kindsOf, type Kinds } from './kinds.js';
import { counterFor, countersOf, type AmdgpuCounter } from './layout.js';
import { WaitSyntax } from './waits.js';

/** What all of a module's functions for one chip share. */
export class Hardware {
  readonly chip: Chip;
  readonly counters: readonly AmdgpuCounter[];
  readonly waits: WaitSyntax;
  readonly isMir: boolean;
  /** Stores have a counter of their own, which calls and returns leave alone. */
  readonly countsStoresApart: boolean;
  readonly countsTranslations: boolean;
  /** False if no opcode in the module is that of an LDS DMA. */
  readonly hasDma: boolean;
  /** By opcode id: the effects that all such instructions share, or null if they vary. */
  readonly sharedEffects: (CounterEffects | null | undefined)[] = [];
  readonly shortOfVgprs = new Map<Func, boolean>();
  private readonly kinds = new Map<boolean, Kinds>();

  constructor(readonly subtarget: AmdgpuSubtarget) {
    this.chip = subtarget.chip;
    this.counters = countersOf(this.chip);
    this.waits = new WaitSyntax(subtarget, this.counters);
    this.isMir = subtarget.module.format === 'mir';
    this.countsStoresApart =
      counterFor(this.counters, 'store') !== counterFor(this.counters, 'load');
    this.hasDma = subtarget.module.opcodes.some((opcode) => /_LDS(_|$)/.test(opcode));
    this.countsTranslations = counterFor(this.counters, 'translation') >= 0;
  }

  kindsFor(samplesInOrder: boolean): Kinds {
    const kinds =
      this.kinds.get(samplesInOrder) ?? kindsOf(this.chip, this.counters, samplesInOrder);
    this.kinds.set(samplesInOrder, kinds);
    return kinds;
  }

  /** An instruction without operands, or with numbers alone, in the module's format. */
  spell(text: string): string {
    return this.isMir ? text.toUpperCase() : text;
  }
}
