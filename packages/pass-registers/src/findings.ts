import type { Diagnostic, Location, ModuleContext } from '@gpuc/ir';

interface Place {
  readonly location: Location;
}

export interface Finding {
  readonly severity: 'error' | 'warning';
  readonly rule: string;
  readonly message: string;
  readonly at: Place;
  /** Findings of one rule and cause have one remedy. */
  readonly cause: string;
  readonly note?: { readonly message: string; readonly at: Place };
}

/**
 * One diagnostic for each cause, in the order of the file. A silenced place stands alone, so that
 * its comment counts as used and hides no other.
 */
export function fold(
  findings: readonly Finding[],
  context: Pick<ModuleContext<unknown>, 'isSilenced'>,
): Diagnostic[] {
  const placed = findings.map((finding) => ({ ...finding, location: finding.at.location }));
  placed.sort((a, b) => a.location.line - b.location.line);
  const repeatsOf = new Map<string, Location[]>();
  const diagnostics: Diagnostic[] = [];
  for (const { severity, rule, message, location, cause, note } of placed) {
    const key = `${rule} ${cause}`;
    const isSilenced = context.isSilenced?.(rule, location);
    const earlier = isSilenced ? undefined : repeatsOf.get(key);
    if (earlier !== undefined) {
      earlier.push(location);
      continue;
    }
    const repeats: Location[] = [];
    if (!isSilenced) repeatsOf.set(key, repeats);
    const notes = note && [{ message: note.message, location: note.at.location }];
    diagnostics.push({ severity, rule, message, location, notes, repeats });
  }
  return diagnostics.map(({ repeats, ...rest }) => (repeats?.length ? { ...rest, repeats } : rest));
}
