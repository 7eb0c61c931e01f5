import { basename } from 'node:path';
import { wholeFile, type Diagnostic, type DiagnosticNote, type Position } from '@gpuc/ir';
import {
  DiagnosticSeverity,
  type Diagnostic as EditorDiagnostic,
  type DiagnosticRelatedInformation,
} from 'vscode-languageserver/node';
import type { Buffers } from './buffers.js';
import type { Checked } from './check.js';
import { placeOf, rangeOf } from './ranges.js';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  note: DiagnosticSeverity.Information,
} as const;

const MOST_REPEATS = 20;
const INCLUDE = /^\s*[.#]\s*include\s*["<]([^">]+)/i;

/** A check's diagnostics, by the path of the file that each stands in. */
export function diagnosticsByFile(
  { path, findings, failure, included, module }: Checked,
  buffers: Buffers,
): Map<string, EditorDiagnostic[]> {
  const found = new Map<string, Diagnostic[]>([[path, []]]);
  const add = (file: string, finding: Diagnostic): void => {
    if (!found.has(file)) found.set(file, []);
    found.get(file)?.push(finding);
  };
  const fileOf = (finding: Diagnostic): string => buffers.pathFor(positionOf(finding, path).file);
  for (const finding of findings) add(fileOf(finding), finding);
  // With a fault in another file, none of these may look clean.
  for (const [file, inside] of [...found]) {
    if (file !== path) add(path, summaryOf(inside, file, includeLineOf(file, path, buffers)));
  }
  if (failure !== undefined) {
    add(fileOf(failure), failure);
    const parts = module === undefined ? [...included].filter((file) => buffers.at(file)) : [];
    for (const file of [path, ...parts]) {
      if (file !== fileOf(failure)) add(file, notChecked(file, failure));
    }
  }
  return new Map(
    [...found].map(([file, all]) => [file, all.map((one) => editorDiagnostic(one, path, buffers))]),
  );
}

function summaryOf(findings: readonly Diagnostic[], file: string, location: Position): Diagnostic {
  const [worst] = findings.toSorted((a, b) => SEVERITIES[a.severity] - SEVERITIES[b.severity]);
  const more = findings.length > 1 ? `, and ${findings.length - 1} more` : '';
  return {
    severity: worst.severity,
    rule: worst.rule,
    message: `in ${basename(file)}: ${worst.message}${more}`,
    location,
    notes: findings.slice(0, MOST_REPEATS).map(({ message, location }) => ({ message, location })),
  };
}

/** The line that names an included file. One that is included from further down has none. */
function includeLineOf(file: string, path: string, buffers: Buffers): Position {
  const lines = buffers.at(path)?.getText().split(/\r?\n/) ?? [];
  const index = lines.findIndex(
    (line) => basename(INCLUDE.exec(line)?.[1] ?? '') === basename(file),
  );
  if (index < 0) return wholeFile(path);
  const sourceLine = lines[index];
  return { file: path, line: index + 1, column: sourceLine.search(/\S/) + 1, sourceLine };
}

function notChecked(file: string, { rule, message, location }: Diagnostic): Diagnostic {
  return {
    severity: 'error',
    rule,
    message: `this file is not checked: ${message}`,
    location: wholeFile(file),
    notes: [{ message, location }],
  };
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
  const uri = buffers.uriOf(buffers.pathFor(place.file));
  return [{ message, location: { uri, range: rangeOf(place) } }];
}
