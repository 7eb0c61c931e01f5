import { relative, sep } from 'node:path';
import type { Diagnostic } from '@gpuc/ir';
import { placeOf } from './diagnostics.js';
import { binaryPlaceText, linePlaceOf } from './places.js';
import { printable } from './text.js';

const COMMANDS = { error: 'error', warning: 'warning', note: 'notice' };

/** A workflow command, which GitHub Actions shows as an annotation on the line. */
export function githubAnnotation({
  severity,
  rule,
  message,
  location,
  notes = [],
}: Diagnostic): string {
  const { file, line = 0, column = 0 } = location ? linePlaceOf(location) : {};
  const properties = {
    // GitHub finds a file by its path from the repository's root.
    file: file && relative(process.env.GITHUB_WORKSPACE ?? '', file).replaceAll(sep, '/'),
    line,
    col: line && Math.max(column, 1),
    title: `gpuc (${rule})`,
  };
  const given = Object.entries(properties).flatMap(([name, value]) =>
    value ? `${name}=${escape(String(value), /[%\n:,]/g)}` : [],
  );
  const related = notes.map(
    (note) => (note.location ? `${placeOf(note.location)}: ` : '') + note.message,
  );
  if (location?.binary) related.unshift(`${location.file}: ${binaryPlaceText(location.binary)}`);
  // The log shows only the message, so that holds the place too.
  const text = [`${placeOf(location)}: ${message} [${rule}]`, ...related].join('\n');
  return `::${COMMANDS[severity]} ${given.join(',')}::${escape(text, /[%\n]/g)}\n`;
}

function escape(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}
