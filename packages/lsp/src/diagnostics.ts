import { resolve } from 'node:path';
import { wholeFile, type Diagnostic, type DiagnosticNote, type Position } from '@gpuc/ir';
import {
  DiagnosticSeverity,
  type Diagnostic as EditorDiagnostic,
  type DiagnosticRelatedInformation,
} from 'vscode-languageserver/node';
import type { Buffers } from './buffers.js';
import type { Checked } from './check.js';
import { isIn, placeOf, rangeOf } from './ranges.js';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  note: DiagnosticSeverity.Information,
} as const;

const MOST_REPEATS = 20;

/** A check's diagnostics, by the path of the file that each stands in. */
export function diagnosticsByFile(
  { path, findings, failure }: Checked,
  buffers: Buffers,
): Map<string, EditorDiagnostic[]> {
  const all = [...findings, ...(failure ? [failure] : [])];
  // With its fault in another file, this one would otherwise look clean.
  if (failure && !isIn(path, positionOf(failure, path))) {
    const notes = [{ message: failure.message, location: failure.location }];
    const message = `this file is not checked: ${failure.message}`;
    all.push({ severity: 'error', rule: failure.rule, message, notes });
  }
  const byFile = new Map<string, EditorDiagnostic[]>([[path, []]]);
  for (const finding of all) {
    const file = resolve(positionOf(finding, path).file);
    if (!byFile.has(file)) byFile.set(file, []);
    byFile.get(file)?.push(editorDiagnostic(finding, path, buffers));
  }
  return byFile;
}

export function positionOf({ location }: Diagnostic, path: string): Position {
  return location ? placeOf(location) : wholeFile(path);
}

export function editorDiagnostic(
  finding: Diagnostic,
  path: string,
  buffers: Buffers,
): EditorDiagnostic {
  const { severity, rule, message, notes = [] } = finding;
  const placeless = notes.filter(({ location }) => location === undefined);
  return {
    range: rangeOf(positionOf(finding, path)),
    severity: SEVERITIES[severity],
    code: rule,
    source: 'gpuc',
    message: [message, ...placeless.map((note) => note.message)].join('\n'),
    relatedInformation: relatedTo(finding).flatMap((note) => related(note, buffers)),
  };
}

function relatedTo({ location, notes = [], repeats = [] }: Diagnostic): DiagnosticNote[] {
  const frames = (location?.macroStack ?? []).map(({ name, position }) => ({
    message: `in ${name}`,
    location: position,
  }));
  const source = location?.source ? [{ message: 'compiled from', location: location.source }] : [];
  // A note tells of the first repeat.
  const others = repeats
    .slice(1, MOST_REPEATS)
    .map((repeat) => ({ message: 'the same cause shows here', location: repeat }));
  return [...frames, ...notes, ...others, ...source];
}

function related(
  { message, location }: DiagnosticNote,
  buffers: Buffers,
): DiagnosticRelatedInformation[] {
  if (location === undefined) return [];
  const place = placeOf(location);
  return [{ message, location: { uri: buffers.uriOf(place.file), range: rangeOf(place) } }];
}
