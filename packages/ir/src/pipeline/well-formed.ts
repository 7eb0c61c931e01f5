import type { Diagnostic, DiagnosticNote } from '../diagnostic.js';
import type { Location } from '../source/source-file.js';

// A plugin in plain JavaScript has no type checker. What it hands over is checked while it is still
// running, so that the fault gets its name, and a misspelt severity is not taken for a clean run.

const SEVERITIES: readonly unknown[] = ['error', 'warning', 'note'];

export function requireDiagnostic(diagnostic: Diagnostic | undefined): void {
  if (!SEVERITIES.includes(diagnostic?.severity) || typeof diagnostic?.rule !== 'string') {
    throw new Error("a diagnostic needs a 'rule', and a 'severity' of error, warning or note");
  }
  const { notes = [], path = [], data } = diagnostic;
  [diagnostic, ...notes, ...path].forEach(requireNote);
  requireJson(data, "a diagnostic's 'data'");
}

export function requireJson(value: unknown, subject: string): void {
  if (!isJson(value)) {
    throw new Error(
      `${subject} may hold only strings, numbers, booleans, arrays and plain objects`,
    );
  }
}

function requireNote(note: DiagnosticNote | undefined): void {
  if (typeof note?.message !== 'string') {
    throw new Error("a diagnostic, and each of its notes, needs a 'message'");
  }
  if (note.location !== undefined && !isLocation(note.location)) {
    throw new Error("a 'location' needs a file, a line and a column, as instruction.location has");
  }
}

function isLocation(location: Location | null): boolean {
  return typeof location?.file === 'string' && Number.isInteger(location.line + location.column);
}

function isJson(value: unknown): boolean {
  if (value === null) return true;
  if (typeof value !== 'object') return !['bigint', 'function', 'symbol'].includes(typeof value);
  const prototype: unknown = Object.getPrototypeOf(value);
  const plain = Array.isArray(value) || prototype === null || prototype === Object.prototype;
  return plain && Object.values(value).every(isJson);
}
