import type { Chip } from '../isa/chips.js';
import type { MetadataLookup } from './metadata.js';

/** What the decoder needs of a code object. */
export interface MachineCode {
  readonly chip: Chip;
  /** In `--mattr`'s spelling. They give the wave size of code that has no descriptor. */
  readonly features: string;
  /** The executable ones. */
  readonly sections: readonly CodeSection[];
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
  /** By offset, the symbol that the linker will put there. */
  readonly relocations: ReadonlyMap<number, string>;
}

export interface CodeSymbol {
  readonly name: string;
  /** From the start of its section. */
  readonly offset: number;
  /** 0 if it is not stated. */
  readonly size: number;
  readonly kind: 'kernel' | 'function' | 'object' | 'label';
  /** A kernel's fields, named as in `.amdhsa_kernel` without the prefix: `wavefront_size32`. */
  readonly descriptor?: ReadonlyMap<string, number>;
  /** How many bytes at its start are no code: 256 for the header of a version 2 kernel. */
  readonly headerSize?: number;
}
