import type { CounterEffects, Func } from '@gpuc/ir';
import { isRelativeMove } from '../../isa/register-facts.js';
import type { Chip } from '../../isa/chips.js';
import { drainsTranslations, hasWaitField, mayBeLdsDma } from '../../isa/counter-facts.js';
import { opcodeInfo, type OpcodeInfo } from '../../isa/opcodes/index.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { plainEffects } from './effects.js';
import { kindsOf, type Kinds } from './kinds.js';
import { counterFor, countersOf, type AmdgpuCounter } from '../../isa/counters.js';
import { WaitSyntax } from './waits.js';

/** In assembly, all that an access's effects depend on besides its operands. Modules share them. */
export interface Basis {
  readonly kinds: Kinds;
  /** In thread-group split mode there is no LDS. */
  readonly hasLds: boolean;
  /** False for a kernel whose descriptor gives it no scratch memory. */
  readonly hasScratch: boolean;
}

const bases = new Map<string, Basis>();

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
  /** By opcode id: the effects that all such instructions share, if they do. */
  readonly sharedEffects: (CounterEffects | undefined)[] = [];
  /** By opcode id: whether its text shows every numbered register that it accesses. */
  readonly spellsRegisters: boolean[] = [];
  /** The effects of waits whose text has no symbols, by that text. */
  readonly plainWaits = new Map<string, CounterEffects>();
  readonly shortOfVgprs = new Map<Func, boolean>();

  constructor(readonly subtarget: AmdgpuSubtarget) {
    this.chip = subtarget.chip;
    this.counters = countersOf(this.chip);
    this.waits = new WaitSyntax(subtarget, this.counters);
    this.isMir = subtarget.module.format === 'mir';
    this.countsStoresApart =
      counterFor(this.counters, 'store') !== counterFor(this.counters, 'load');
    this.hasDma = subtarget.module.opcodes.some(mayBeLdsDma);
    this.countsTranslations = counterFor(this.counters, 'translation') >= 0;
  }

  /** Extends the tables by opcode id to the opcodes that the module now has. */
  learnOpcodes(): void {
    const { opcodes } = this.subtarget.module;
    for (const opcode of opcodes.slice(this.sharedEffects.length)) {
      const info = opcodeInfo(opcode);
      const shared = this.drainsTranslations(info) ? undefined : effectsOfOpcode(info);
      this.sharedEffects.push(shared);
      const isPlain = shared !== undefined || info.operation === 'wait';
      this.spellsRegisters.push(isPlain && !isRelativeMove(info));
    }
  }

  /** LLVM deletes branches after it has placed its waits, so in MIR a branch is not relied on. */
  drainsTranslations(info: OpcodeInfo): boolean {
    return (
      this.countsTranslations && drainsTranslations(info) && (!this.isMir || info.flow === 'next')
    );
  }

  basisFor(samplesInOrder: boolean, hasLds: boolean, hasScratch: boolean): Basis {
    const key = `${this.chip.name} ${samplesInOrder} ${hasLds} ${hasScratch}`;
    const basis = bases.get(key) ?? {
      kinds: kindsOf(this.chip, this.counters, samplesInOrder),
      hasLds,
      hasScratch,
    };
    bases.set(key, basis);
    return basis;
  }

  /** An instruction without operands, or with numbers alone, in the module's format. */
  spell(text: string): string {
    return this.isMir ? text.toUpperCase() : text;
  }
}

function effectsOfOpcode(info: OpcodeInfo): CounterEffects | undefined {
  const { unit, operation, flow } = info;
  if (unit === 'meta') return plainEffects('meta');
  if (flow === 'branch' || flow === 'jump') return plainEffects('terminator');
  const isPlain = (operation === 'alu' && !hasWaitField(info)) || operation === 'hint';
  return isPlain ? plainEffects('code') : undefined;
}
