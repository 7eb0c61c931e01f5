const STYLES = { bold: '1', dim: '2', red: '1;31', green: '1;32', magenta: '1;35', cyan: '1;36' };

export type Style = keyof typeof STYLES;
export type Paint = (style: Style, text: string) => string;

export function painter(colour: boolean): Paint {
  return colour ? (style, text) => `\x1b[${STYLES[style]}m${text}\x1b[0m` : (_, text) => text;
}

/** Keeps text from an input file from steering the terminal, or turning the rest of its line around. */
export function printable(text: string): string {
  return text.replace(/(?!\r\n)[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Lines of aligned columns. */
export function table(rows: readonly (readonly string[])[], indent: string): string {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  }
  const line = (row: readonly string[]): string =>
    row.map((cell, column) => cell.padEnd(widths[column])).join('  ');
  return printable(rows.map((row) => `${indent}${line(row).trimEnd()}\n`).join(''));
}

/** A command as a line that a shell would accept. */
export function commandLine(command: readonly string[]): string {
  const quote = (word: string): string =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return printable(`${command.map(quote).join(' ')}\n`);
}

export function jsonText(value: unknown): string {
  return `${escapeControls(JSON.stringify(value, undefined, 2))}\n`;
}

/** JSON need not escape these control characters, but a terminal obeys them. */
export function escapeControls(json: string): string {
  const escape = (control: string): string => `\\u00${control.charCodeAt(0).toString(16)}`;
  return json.replace(/[\x7f-\x9f]/g, escape);
}
