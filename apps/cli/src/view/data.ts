// What the command hands to the page, as JSON.
import type { JsonValue, Severity } from '@gpuc/ir';

/** All that the page needs before it opens a function. */
export interface ViewIndex {
  readonly file: string;
  readonly stages: readonly Stage[];
  readonly functions: readonly FunctionEntry[];
  /** The findings that belong to no function. */
  readonly findings: readonly Finding[];
  /** How many findings are in functions that the page leaves out. */
  readonly omitted: number;
  /** Why passes that were run for the page alone, as for its figures, failed. */
  readonly failures: readonly string[];
}

/** The program as read, as lowered, or as a pass left it. */
export interface Stage {
  readonly name: string;
  /** What happened in this run. */
  readonly summary: string;
  /** What the pass is for. Unset where no pass ran, and the program was read or lowered. */
  readonly purpose?: string;
  /** Whether its pass marks all that is divergent, so that the rest is uniform. */
  readonly findsDivergence?: boolean;
}

export interface FunctionEntry {
  readonly name: string;
  /** By stage. */
  readonly tallies: readonly Tally[];
}

export interface Tally {
  /** The findings that hold at a stage. Notes count as warnings. */
  readonly errors: number;
  readonly warnings: number;
  /** The instructions that its pass added, changed or removed. */
  readonly changes: number;
}

export interface FunctionData {
  readonly listings: readonly Listing[];
  /** By stage: an index into `listings`; -1 where the function does not exist. */
  readonly listingAt: readonly number[];
}

/** One version of a function, and what is said of it until the next edit. */
export interface Listing {
  /** The stage that made it. */
  readonly stage: number;
  readonly signature: string;
  /** The files that its rows come from, the function's own first. */
  readonly files: readonly string[];
  readonly rows: readonly Row[];
  readonly blocks: readonly BlockListing[];
  readonly loops: readonly Loop[];
  readonly notes: readonly Note[];
  readonly findings: readonly Finding[];
  readonly pastFindings: readonly PastFinding[];
  readonly figures?: Figures;
  /** Set if the rows are the function as it prints, rather than as it was read. */
  readonly renumbering?: Renumbering;
}

/** The numbers that printing gives, by those that passes know and put in their messages. */
export interface Renumbering {
  /** Of unnamed values and blocks: `%5` to `%9`. */
  readonly values: Readonly<Record<string, string | undefined>>;
  readonly lines: Readonly<Record<string, number | undefined>>;
}

/**
 * Names a row in the URL, and through all stages. `18` is that line of the input; `18.2` is one of
 * the rows that it expands to, or that were put beside it; `1:18` is a line of another file.
 */
export type RowId = string;

export interface Row {
  readonly id: RowId;
  /** A `fold` holds the deeper rows that follow it. A `file` says where the next rows come from. */
  readonly kind: 'instruction' | 'block' | 'fold' | 'file' | 'text';
  readonly text: string;
  readonly depth: number;
  /** An index into `blocks`. */
  readonly block: number;
  readonly line?: number;
  /** An index into `files`; 0 if unset. */
  readonly file?: number;
  /** In machine code: the bytes from the function's symbol, by which other commands name it. */
  readonly offset?: number;
  /** The source's spelling of an instruction that `text` shows decoded or expanded. */
  readonly written?: string;
  /** For a fold: what it holds. */
  readonly holds?: string;
  /** The registers that an instruction uses, if its text does not give their numbers. */
  readonly registers?: readonly string[];
  /** The latest edit to it. A removed row shows only at that stage. */
  readonly edit?: Edit;
}

export interface Edit {
  readonly kind: 'added' | 'changed' | 'removed';
  readonly stage: number;
  /** For a changed row: its text before. */
  readonly was?: string;
}

export interface BlockListing {
  readonly id: RowId;
  readonly name: string;
  readonly successors: readonly number[];
  readonly size: number;
  /** The innermost loop that holds it, as an index into `loops`. */
  readonly loop?: number;
  /** Set in machine code that branches on whether any lane runs. */
  readonly testsExec?: true;
}

/** Loops are listed each ahead of those nested in it. */
export interface Loop {
  readonly header: number;
  readonly depth: number;
  readonly parent?: number;
}

/** A pass's annotation or remark. It shows from its stage on. */
export interface Note {
  readonly stage: number;
  readonly at: RowId;
  readonly tag: string;
  readonly text: string;
  readonly causes: readonly RowId[];
  /** Set if it was made before an edit, by a pass that can't be asked again. */
  readonly predatesEdit?: true;
}

export const REMARK = 'remark';

export interface Step {
  readonly message: string;
  readonly at?: RowId;
}

export interface Finding extends Step {
  /** The stage whose pass reports it. */
  readonly stage: number;
  readonly severity: Severity;
  readonly rule: string;
  readonly notes: readonly Step[];
  readonly path: readonly Step[];
  /** The other rows where the same cause shows. */
  readonly repeats: readonly RowId[];
  /** For a race: the two accesses, the earlier first. */
  readonly ends?: readonly Step[];
  readonly predatesEdit?: true;
}

/** A finding about an earlier version of the function. */
export interface PastFinding {
  readonly finding: Finding;
  /** The first stage without it: an edit or a lowering. */
  readonly until: number;
  /** Whether its check ran again there, and no longer reported it. */
  readonly isMended: boolean;
}

export interface Figures {
  readonly summary: readonly { readonly label: string; readonly text: string }[];
  readonly columns: readonly Column[];
  readonly loops: readonly LoopFigures[];
}

export interface Column {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly combine: 'max' | 'sum';
  readonly isCost: boolean;
  /** By index in `rows`. */
  readonly values: readonly (number | null)[];
  /** What ranks a cost, where that is not its value. */
  readonly weights: Readonly<Record<RowId, number | undefined>>;
  readonly details: Readonly<Record<RowId, CellDetails | undefined>>;
}

export interface CellDetails {
  readonly note?: string;
  readonly causes?: readonly RowId[];
  readonly data?: Readonly<Record<string, JsonValue | undefined>>;
}

export interface LoopFigures {
  readonly header: number;
  /** Modelled, for one trip. */
  readonly cycles?: number;
  /** Its part of the modelled cycles on the function's slowest path, from 0 to 1. */
  readonly share?: number;
  readonly matrixShare?: number;
  /** How many instructions it has of each kind. */
  readonly mix?: Readonly<Record<string, number>>;
}
