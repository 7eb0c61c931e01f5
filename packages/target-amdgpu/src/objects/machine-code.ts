import type { Chip } from '../isa/chips.js';
import type { MetadataLookup } from './metadata.js';

/** What the decoder needs of a code object. */
export interface MachineCode {
  readonly chip: Chip;
  /** In `--mattr`'s spelling. They give the wave size of code that has no descriptor. */
  readonly features: string;
  /** The executable ones. */
  readonly sections: readonly CodeSection[];
  /** Set if functions may have lost their symbols. */
  readonly isStripped?: boolean;
  readonly metadataOf?: MetadataLookup;
}

export interface CodeSection {
  readonly name: string;
  /** Its number in the object. */
  readonly index?: number;
  /** Where it is loaded; 0 in an unlinked object. */
  readonly address: number;
  readonly bytes: Uint8Array;
  /** In the order of their offsets. */
  readonly symbols: readonly CodeSymbol[];
  /** By offset, what the linker will put there. */
  readonly relocations: ReadonlyMap<number, CodeRelocation>;
}

export interface CodeRelocation {
  /** A symbol's name, or the `startLabelOf` a section. */
  readonly symbol: string;
  readonly addend: number;
  /** As assembly spells it after the symbol, such as `@rel32@lo`. Empty for a branch's target. */
  readonly specifier: string;
}

/** Local labels leave no symbol, so relocations count from the section's start. Names may repeat. */
export function startLabelOf({ name, index }: Pick<CodeSection, 'name' | 'index'>): string {
  return `${name}#${index}`;
}

export interface CodeSymbol {
  readonly name: string;
  /** From the start of its section. */
  readonly offset: number;
  /** 0 if it is not stated. */
  readonly size: number;
  readonly kind: 'kernel' | 'function' | 'object' | 'label';
  readonly isGlobal?: boolean;
  /** A kernel's fields, named as in `.amdhsa_kernel` without the prefix: `wavefront_size32`. */
  readonly descriptor?: ReadonlyMap<string, number>;
  /** How many bytes at its start are no code: 256 for the header of a version 2 kernel. */
  readonly headerSize?: number;
}
