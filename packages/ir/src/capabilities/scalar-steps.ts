/** Unsigned 32-bit values, as ascending pairs of an interval's first and last value. */
export type ValueSet = readonly number[];

/** What an instruction does to the scalar registers that branches depend on. */
export type ScalarStep =
  /** Sets `result` to 1 if `register` is in `values`, else to 0. */
  | {
      readonly kind: 'compare';
      readonly result: number;
      readonly register: number;
      readonly values: ValueSet;
    }
  | {
      readonly kind: 'constant';
      readonly register: number;
      readonly value: number;
      readonly isAddress: boolean;
    }
  /** Sets `register` to `source` plus an unsigned `addend`, wrapping round. */
  | {
      readonly kind: 'copy';
      readonly register: number;
      readonly source: number;
      readonly addend: number;
    }
  /** Goes to the address in `register`: for each known one, the indices of the blocks that start there. */
  | {
      readonly kind: 'jump';
      readonly register: number;
      readonly targets: ReadonlyMap<number, readonly number[]>;
    }
  /** Branches if `register` has this value, 0 or 1, and falls through if it has the other. */
  | { readonly kind: 'branch'; readonly register: number; readonly value: number }
  /** May write registers that it does not name. */
  | { readonly kind: 'clobber' };

/** More that can be told of an instruction that is no `ScalarStep`. */
export type ScalarDetail =
  /**
   * Like `compare`, for a quantity that depends on `registers` alone, such as the order of two of
   * them. Tests with one `subject` look at the same quantity.
   */
  | {
      readonly kind: 'test';
      readonly result: number;
      readonly subject: string;
      readonly registers: readonly number[];
      /** If set, the quantity is 1 when the one register has any of these bits, else 0. */
      readonly bits?: number;
      readonly values: ValueSet;
    }
  /** Sets, clears and flips these bits of `register`, and keeps the others. */
  | {
      readonly kind: 'bits';
      readonly register: number;
      readonly set: number;
      readonly clear: number;
      readonly flip: number;
    }
  /** On the way to a jump, sets `register` to `source` plus or minus the register `amount`. */
  | {
      readonly kind: 'displace';
      readonly register: number;
      readonly source: number;
      readonly amount: number;
      readonly sign: 1 | -1;
    };
