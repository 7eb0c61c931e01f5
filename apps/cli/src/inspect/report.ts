// What `gpuc inspect` knows of one function. Plain data, so that it can cross threads.
import type { Figures, JsonValue, Position, SummaryRow } from '@gpuc/ir';

/** In machine code `line` is 0, and `binary` gives the place. */
export type Place = {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly binary?: { readonly offset: number; readonly address: number };
  readonly source?: Pick<Position, 'file' | 'line' | 'column'>;
};

export type PlacedText = { readonly location: Place; readonly text: string };

/** Why a line has its value in one column. */
export type Detail = {
  /** How many instructions the value is the sum of, if several. The rest is of the costliest. */
  readonly sumOf?: number;
  readonly note?: string;
  readonly causes?: readonly PlacedText[];
  readonly data?: Figures;
};

export type LineReport = PlacedText & {
  /** By the column's name. */
  readonly values: Record<string, number>;
  /** How many loops hold it; the most, if it gives several instructions. */
  loopDepth: number;
  /** By the name of each cost that it has: what ranks it. */
  weights?: Record<string, number>;
  details?: Record<string, Detail>;
};

export type ColumnHead = {
  readonly name: string;
  readonly title: string;
  readonly description?: string;
  readonly isCost: boolean;
};

export type LoopReport = {
  readonly location: Place;
  readonly label: string;
  readonly depth: number;
  readonly figures: Figures;
};

/** What tells a function from all others of a run. */
export type Identity = {
  readonly name: string;
  /** In machine code: the name demangled, if that differs; the archive's member; the target id. */
  readonly demangled?: string;
  readonly member?: string;
  readonly target?: string;
  /** The configuration's chip and symbols, if it has several. */
  readonly variant?: string;
  readonly location: Place;
};

export type FunctionReport = Identity & {
  readonly figures: Figures;
  readonly summary: readonly SummaryRow[];
  readonly columns: readonly ColumnHead[];
  readonly loops: readonly LoopReport[];
  readonly lines: readonly LineReport[];
};

/** One reading of a file, or one part of a container. */
export type Inspection = {
  readonly functions: readonly FunctionReport[];
  /** The lines of each file that the code stands in, if they are wanted and at hand. */
  readonly sources: readonly { readonly file: string; readonly lines: readonly string[] }[];
};

/** What a job is to keep. */
export interface InspectionRequest {
  /** `costs`: only the lines that cost something. `source`: all, with the files' text. */
  readonly lines: 'none' | 'costs' | 'all' | 'source';
  /** Only the functions of these names; all if there are none. */
  readonly functions: readonly string[];
}

/** A target that does not tell kernels from the functions that they call has only kernels. */
export function isKernel({ figures }: Pick<FunctionReport, 'figures'>): boolean {
  return figures.isKernel !== false;
}

/** The figure at a path such as `vgprs.peak`. */
export function figureAt(figures: Figures, path: string): JsonValue | undefined {
  return path.split('.').reduce<JsonValue | undefined>((value, key) => {
    const isHeld = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
    return isHeld ? (value as Figures)[key] : undefined;
  }, figures);
}
