import type { JsonValue } from '../diagnostic.js';

/** Values by name. Each becomes a key in the JSON of `gpuc inspect`. */
export type Figures = Readonly<Record<string, JsonValue | undefined>>;

/** One instruction's entry in a column. An instruction is named by its `id`. */
export type Cell<At = number> = {
  readonly at: At;
  readonly value: number;
  /**
   * What ranks it among the costliest, if not its value: best the cycles of one run. Cells in loops
   * go ahead of others, but for those that weigh 0.
   */
  readonly weight?: number;
  /** A few words on why. */
  readonly note?: string;
  /** The instructions that lead to it, the weightiest first. */
  readonly causes?: readonly At[];
  /** Facts for programs. */
  readonly data?: Figures;
};

/** A figure that instructions have. One that has no cell has no value: it is unknown, or does not apply. */
export type Column<At = number> = {
  /** Its key in a line's JSON, such as `liveVgprs`. */
  readonly name: string;
  /** Its heading in a table; a word or two. */
  readonly title: string;
  /** What it counts, to follow "lines with": `modelled stall cycles`. By default, the title. */
  readonly description?: string;
  /** What a line gets if it has several instructions, as a macro's use does. */
  readonly combine: 'max' | 'sum';
  /** Set if the lines with the highest values are worth listing. */
  readonly isCost?: boolean;
  readonly cells: readonly Cell<At>[];
};

/** A labelled sentence about a function. */
export type SummaryRow = { readonly label: string; readonly text: string };

/** What a pass with `measures: true` says of a function, through `context.result({ measurements })`. */
export type Measurements = {
  /** Rows and columns of a lower rank come first. Without one they come last. */
  readonly rank?: number;
  readonly figures?: Figures;
  readonly summary?: readonly SummaryRow[];
  readonly columns?: readonly Column[];
  /** A loop is named by the index of its header, as `findCycles` gives it with every block as a root. */
  readonly loops?: readonly { readonly header: number; readonly figures: Figures }[];
};
