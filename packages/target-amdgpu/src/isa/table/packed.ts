// The content of a file in `tables/`. Numbers that stand for objects are indices into its lists.
import type * as Unpacked from './types.js';

/** One value's text (null if invalid), or a first text, a count, and a step for its numbers. */
export type Run = string | null | readonly [string | null, number, number];

export type Spelling =
  { readonly runs: readonly Run[] } | { readonly samples: readonly (string | null)[] };

/** What is left out has its default. */
export type Operand = Partial<Omit<Unpacked.Operand, 'spelling' | 'registers'>> &
  Pick<Unpacked.Operand, 'role' | 'access' | 'bits'> & {
    readonly spelling: number;
    readonly registers?: number;
  };

export type Modifier = Omit<Unpacked.Modifier, 'spelling'> & { readonly spelling: number };

/** All that forms of different mnemonics may share. */
export type Shape = Omit<
  Unpacked.Form,
  'mnemonic' | 'opcode' | 'match' | 'operands' | 'modifiers'
> & {
  readonly operands: readonly number[];
  readonly modifiers: readonly number[];
};

/** A form: its shape, then its `match`. */
export type Row = readonly number[];

/** The operands of `s_getreg`, `s_sendmsg`, `s_version` and `s_set_gpr_idx_mode`. */
export type SymbolKind = 'hardwareRegisters' | 'messages' | 'versions' | 'indexModes';

export interface Table {
  /** What it was generated from. */
  readonly source: string;
  readonly spellings: readonly Spelling[];
  readonly registers: readonly Unpacked.RegisterClass[];
  readonly operands: readonly Operand[];
  readonly modifiers: readonly Modifier[];
  readonly shapes: readonly Shape[];
  readonly rows: Readonly<Record<string, readonly Row[]>>;
  readonly aliases: Readonly<Record<string, string>>;
  readonly namedRegisters: readonly string[];
  readonly symbols: Readonly<Record<SymbolKind, readonly Run[]>>;
}
