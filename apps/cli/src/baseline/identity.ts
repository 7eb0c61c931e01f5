import { relative, sep } from 'node:path';
import type { Diagnostic } from '@gpuc/ir';
import type { ConfiguredFile } from '../config/settings.js';
import { STDIN_NAME } from '../files/inputs.js';

/** What a finding is known by. It holds no line, offset or address, so the code may move. */
export interface Identity {
  /** The file that was checked, from the project's root. */
  readonly file: string;
  readonly rule: string;
  readonly function?: string;
  /** The statement that it stands at, after the macro use that holds it. */
  readonly code: string;
  /** The operation that it collides with, and the wait that was found, where the rule gives them. */
  readonly cause?: string;
  /** A digest of the rest. */
  readonly fingerprint: string;
}

export function nameFromRoot({ name, settings }: ConfiguredFile): string {
  return name === STDIN_NAME ? name : relative(settings.root, name).replaceAll(sep, '/');
}

export function identityOfFinding(finding: Diagnostic, input: ConfiguredFile): Identity {
  const { rule, message, location, data } = finding;
  const lines = [location, location?.macroStack?.at(-1)?.position].flatMap(
    (position) => position?.sourceLine ?? [],
  );
  // A rebuild gives machine code other registers, and a template other instances.
  const binary = location?.binary;
  const stable = binary ? mnemonicOf : statementOf;
  const owner = binary ? templateOf(binary.name) : finding.function;
  const code = lines.map(stable).join(' > ') || message.replace(/\b(0x[\da-f]+|\d+)\b/gi, 'N');
  const operation = typeof data?.operation === 'string' ? stable(data.operation) : undefined;
  const causes = [operation, data?.found].filter((text) => typeof text === 'string');
  const cause = causes.map(statementOf).join('; ') || undefined;
  const fields = { file: nameFromRoot(input), rule, function: owner, code, cause };
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  return { ...fields, fingerprint: hash.update(JSON.stringify(fields)).digest('hex').slice(0, 16) };
}

/**
 * Without comments, which hold a listing's addresses, and without what a rebuild renumbers: a lone
 * operand that is a branch's label or distance, and a reference to debug information.
 */
function statementOf(line: string): string {
  return line
    .replace(/\/\*.*?\*\/|(;|\/\/).*|,? (!dbg|debug-location) !\d+/g, '')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/ ?, ?/g, ', ')
    .replace(/^(\w+) [\w.$+-]+$/, '$1');
}

export function mnemonicOf(instruction: string): string {
  return /\w+/.exec(instruction)?.[0].replace(/_e(32|64)$/, '') ?? '';
}

/** A demangled name without its template's arguments and its parameters. */
export function templateOf(name: string): string {
  let depth = 0;
  let outside = '';
  for (const character of name) {
    if (character === '<' || character === '(') depth++;
    else if (character === '>' || character === ')') depth = Math.max(depth - 1, 0);
    else if (depth === 0) outside += character;
  }
  return outside.replace(/^::/, '') || name;
}
