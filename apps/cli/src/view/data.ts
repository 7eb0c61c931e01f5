/** What the command hands to the page, as JSON. */
export interface ViewData {
  readonly file: string;
  readonly stages: readonly Stage[];
  readonly functions: readonly FunctionView[];
  /** Laid-out graphs as SVG. Node `i` has the id `node-i`, and an edge `edge-i-j`. */
  readonly drawings: readonly string[];
  /** Findings that belong to no instruction. */
  readonly findings: readonly Finding[];
}

/** The program as read, as lowered, or as a pass left it. */
export interface Stage {
  readonly name: string;
  readonly summary: string;
  /** Whether it is the stage before with edits, so that the two can be compared. */
  readonly edited: boolean;
}

/** Names an instruction or a block through all stages, whatever its text becomes. */
export type Key = number;

export interface FunctionView {
  readonly name: string;
  readonly listings: readonly Listing[];
  /** For each stage, an index into `listings`; -1 where the function does not exist. */
  readonly listingAt: readonly number[];
  readonly notes: readonly Note[];
  readonly findings: readonly Finding[];
}

export interface Listing {
  readonly blocks: readonly BlockListing[];
  /** An index into `drawings`; -1 if the graph is too large to lay out. */
  readonly drawing: number;
}

export interface BlockListing {
  readonly key: Key;
  readonly name: string;
  readonly successors: readonly number[];
  readonly lines: readonly Line[];
}

export type Line = readonly [key: Key, sourceLine: number, text: string];

/** A pass's annotation. It shows from its stage on. */
export interface Note {
  readonly stage: number;
  readonly at: Key;
  readonly tag: string;
  readonly text: string;
  readonly causes: readonly Key[];
}

export interface FindingStep {
  readonly message: string;
  readonly at: Key | undefined;
}

export interface Finding extends FindingStep {
  /** The stage whose pass reported it. */
  readonly stage: number;
  readonly severity: string;
  readonly rule: string;
  readonly notes: readonly FindingStep[];
  readonly path: readonly FindingStep[];
}
