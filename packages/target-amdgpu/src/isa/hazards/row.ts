// The shape of a row: a pair of instructions that the hardware does not keep apart by itself.
import type { RuleLevel } from '@gpuc/ir';
import type { Chip } from '../chips.js';
import type { Dependency } from './dependencies.js';
import type { HazardEnd, Registers } from './ends.js';
import { both, has, salu, Trait, valu, type KindTest } from './kinds.js';

/** An error if no shipped kernel is known to break it, a warning if some do or the sources differ. */
export const HAZARD_LEVELS = {
  'setreg-hazard': 'error',
  'lane-hazard': 'error',
  'exec-hazard': 'error',
  'scalar-address-hazard': 'error',
  'store-data-hazard': 'error',
  'm0-hazard': 'error',
  'forwarding-hazard': 'error',
  'matrix-hazard': 'error',
  'replay-hazard': 'error',
  'sgpr-hazard': 'error',
  'lds-load-hazard': 'error',
  'sequence-hazard': 'error',
  'expert-mode-hazard': 'error',
  'matrix-result-hazard': 'warning',
  'scalar-operand-hazard': 'warning',
  'shuffle-hazard': 'warning',
  'lds-dma-hazard': 'warning',
  'call-hazard': 'warning',
  'disputed-hazard': 'warning',
  'unknown-hazard': 'warning',
  'possible-replay-hazard': 'warning',
  'llvm-only-hazard': 'off',
  'unconfirmed-hazard': 'off',
} as const satisfies Record<string, RuleLevel>;

export type HazardRuleName = keyof typeof HAZARD_LEVELS;

export const Source = {
  guidesAndLlvm: "AMD's ISA guides and LLVM",
  guides: "AMD's ISA guides, but not LLVM",
  llvm: 'LLVM',
  llvmAlone: "LLVM alone; AMD's ISA guides and Mesa ask for less",
  llvmAndMesa: 'LLVM and Mesa',
  mesa: 'Mesa, but not LLVM',
} as const;

export const AGREED = { source: Source.guidesAndLlvm } as const;
export const SEQUENCE = { rule: 'sequence-hazard', source: Source.llvm } as const;
export const LLVM_ONLY = { rule: 'llvm-only-hazard', source: Source.llvmAlone } as const;
/** For a row that LLVM has only on later chips. */
export const MESA_ONLY = { rule: 'disputed-hazard', source: Source.mesa } as const;

/** What a row may depend on. */
export interface HazardSetting {
  readonly chip: Chip;
  readonly waveSize: number;
  /** Undefined if the code must run with either. */
  readonly xnack: boolean | undefined;
}

export type Cure =
  /** As many as are missing. */
  | { readonly by: 'wait-states' | 'vector-nops'; readonly staysInPlace?: true }
  /** A wait until these fields are 0. */
  | { readonly by: 'dependency-wait'; readonly fields: readonly Dependency[] }
  /** A move of the second's first source to itself. */
  | { readonly by: 'vector-move' }
  | { readonly by: 'scalar-move' | 'store-wait' | 'export-pause' }
  | { readonly by: 'hand'; readonly advice: string };

export function waitFor(...fields: readonly Dependency[]): Cure {
  return { by: 'dependency-wait', fields };
}

interface Pair {
  /** What goes wrong, with `%` for the register. */
  readonly name: string;
  readonly rule: HazardRuleName;
  /** Shipped kernels break this row, though they keep the others of its rule. */
  readonly level?: 'warning';
  readonly source: string;
  readonly first: KindTest;
  readonly second: KindTest;
  /** Registers of the first and of the second, which must overlap. */
  readonly link?: readonly [Registers, Registers];
  /** Wait states, if left out. */
  readonly cure?: Cure;
}

/** A pair that is safe at some distance: so many wait states strictly between, on every path. */
export interface DistanceRow extends Pair {
  /** The longest that it asks for. */
  readonly distance: number;
  /** The distance for one pair, if that varies; 0 if the row does not apply to it. */
  readonly distanceOf?: (first: HazardEnd, second: HazardEnd) => number;
  /** What the distance counts, if not wait states. */
  readonly counts?: { readonly unit: string; readonly of: (between: HazardEnd) => number };
  /** The pair is a hazard only with such an instruction between. */
  readonly through?: KindTest;
  readonly endedBy?: (between: HazardEnd) => boolean;
}

export const IN_VALUS: DistanceRow['counts'] = {
  unit: 'VALU instruction',
  of: ({ kind }) => Number(valu(kind)),
};

export const APART_BY_VALUS = { counts: IN_VALUS, cure: { by: 'vector-nops' } } as const;

/** A pair that no distance makes safe. */
export interface LastingRow extends Pair {
  readonly cure: Cure;
  readonly endedBy: (between: HazardEnd) => boolean;
}

/** A longer pattern, as a state machine that reads backwards from the second; see `HazardRow`. */
export interface PatternRow extends Pair {
  /** Registers, or `[0]` for a search that depends on nothing. */
  readonly subjects?: (second: HazardEnd) => readonly number[];
  readonly isFound: (state: number, at: HazardEnd, second: HazardEnd, subject: number) => boolean;
  readonly next: (state: number, at: HazardEnd, second: HazardEnd, subject: number) => number;
  /** The states from this one up are past the first. */
  readonly pastFirst?: number;
  /**
   * There is no breach unless a linked `first` has fewer than this between it and the second: wait
   * states where the code counts them, else VALU instructions.
   */
  readonly reach?: number;
}

export type Row = DistanceRow | LastingRow | PatternRow;

/** Keeps a table's rows beside the chips that have them. */
export function on(applies: boolean, ...rows: readonly Row[]): readonly Row[] {
  return applies ? rows : [];
}

/** Numbers of hardware registers. */
export const HardwareRegister = {
  status: 2,
  trapStatus: 3,
  privilegedState: 4,
  privilegedExceptions: 17,
  userExceptions: 18,
} as const;

/** One that can't be made out may be any. */
export function mayName(end: HazardEnd, id: number | undefined): boolean {
  const field = end.hardwareRegister();
  return field === undefined || id === undefined || field.id === id;
}

const rewritesExec = both(salu, has(Trait.writesExec));

/** The rows for an instruction that needs exec settled. Sources differ on a scalar write between. */
export function afterExec(what: string, second: KindTest, distance: number): Row[] {
  const pair = { first: both(valu, has(Trait.writesExec)), second, distance };
  const name = `${what} too soon after a VALU instruction writes exec`;
  return [
    {
      name,
      rule: 'exec-hazard',
      source: Source.guidesAndLlvm,
      ...pair,
      endedBy: ({ kind }) => rewritesExec(kind),
    },
    {
      name: `${name}, though exec is written again between`,
      rule: 'llvm-only-hazard',
      source: 'LLVM alone; Mesa and shipped kernels take the second write to end the hazard',
      ...pair,
      through: rewritesExec,
    },
  ];
}
