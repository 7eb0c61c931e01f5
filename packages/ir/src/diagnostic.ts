import type { BinaryInstance, Location } from './source/source-file.js';

export type Severity = 'error' | 'warning' | 'note';

export interface DiagnosticNote {
  readonly message: string;
  readonly location?: Location;
}

/** Plain data, so that it can cross threads and be written as JSON. */
export interface Diagnostic {
  readonly severity: Severity;
  /** A stable name in kebab case, shown in brackets and used to suppress a finding. */
  readonly rule: string;
  readonly message: string;
  readonly location?: Location;
  readonly notes?: readonly DiagnosticNote[];
  /** A path through the program that leads to the finding, first step first. */
  readonly path?: readonly DiagnosticNote[];
  /** Facts for programs, such as the wait found and the wait needed. */
  readonly data?: Readonly<Record<string, JsonValue>>;
  /** The function that it is in. The host fills this in for a pass's `run`. */
  readonly function?: string;
  /** The other places where the same cause shows, which get no diagnostics of their own. */
  readonly repeats?: readonly Location[];
  /** The separate findings that it sums up, its own first. A baseline knows each by itself. */
  readonly folded?: readonly Pick<Diagnostic, 'location' | 'data' | 'repeats'>[];
  /** In machine code: each chip and template instance that has this finding, its own first. */
  readonly instances?: readonly BinaryInstance[];
  /** Set where the diagnostic says that some code could not be analysed. */
  readonly incomplete?: true;
}

export type JsonValue =
  | string
  | number
  | boolean
  | null
  | readonly JsonValue[]
  | { readonly [key: string]: JsonValue | undefined };

/** The first of these findings, standing for them all. `note` says what they have in common. */
export function foldFindings(findings: readonly Diagnostic[], note: DiagnosticNote): Diagnostic {
  const [first] = findings;
  const places = findings.flatMap(({ location, repeats = [] }) => [location ?? [], repeats].flat());
  return {
    ...first,
    notes: [...(first.notes ?? []), note],
    repeats: places.slice(1),
    folded: findings.map(({ location, data, repeats }) => ({ location, data, repeats })),
  };
}

/** Bad input or usage: the run stops, shows the diagnostic, and writes nothing. */
export class GpucError extends Error {
  override readonly name = 'GpucError';
  readonly diagnostic: Diagnostic;

  constructor(
    rule: string,
    message: string,
    location?: Location,
    notes?: readonly DiagnosticNote[],
  ) {
    super(message);
    this.diagnostic = { severity: 'error', rule, message, location, notes };
  }
}

/** Use this rather than `instanceof`: a plugin may carry its own copy of the class. */
export function isGpucError(error: unknown): error is GpucError {
  return error instanceof Error && error.name === 'GpucError' && 'diagnostic' in error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
