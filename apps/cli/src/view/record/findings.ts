import type { Diagnostic, DiagnosticNote, JsonValue, Location } from '@gpuc/ir';
import type { Finding, RowId, Step } from '../data.js';

type RowAt = (location: Location, quote?: string) => RowId | undefined;

/** A diagnostic, with rows in place of locations. */
export function findingOf(diagnostic: Diagnostic, stage: number, rowAt: RowAt): Finding {
  const { severity, rule, notes = [], path = [], repeats = [], data } = diagnostic;
  const stepOf = ({ message, location }: DiagnosticNote, quote: string | undefined): Step => {
    const at = location && rowAt(location, quote);
    const place = at === undefined && location?.line ? `${location.file}:${location.line}: ` : '';
    return { message: place + message, at };
  };
  // A path starts by quoting the operation that the notes speak of, and ends by quoting the finding's.
  const operation = typeof data?.operation === 'string' ? data.operation : path.at(0)?.message;
  const own = stepOf(diagnostic, path.at(-1)?.message);
  const noteSteps = notes.map((note) => stepOf(note, operation));
  const [earlier, later] = [data?.earlier, data?.later].map(laneOf);
  const otherEnd = noteSteps.find(({ at }) => at !== undefined);
  return {
    ...own,
    stage,
    severity,
    rule,
    notes: noteSteps,
    path: path.map((step) => stepOf(step, step.message)),
    repeats: repeats.flatMap((location) => rowAt(location) ?? []),
    ends:
      earlier && later && otherEnd
        ? [
            { at: otherEnd.at, message: earlier },
            { at: own.at, message: later },
          ]
        : undefined,
  };
}

function laneOf(side: JsonValue | undefined): string | undefined {
  const { wave, lane } = Object(side) as Record<string, unknown>;
  const isLane = typeof wave === 'number' && typeof lane === 'number';
  return isLane ? `wave ${wave}, lane ${lane}` : undefined;
}
