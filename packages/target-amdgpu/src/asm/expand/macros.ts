import { isNamePart, skipName, skipSpaces, skipString, StatementError } from '../syntax/cursor.js';
import { isSpace, type Cursor } from '../syntax/cursor.js';
import type { ConditionScope } from './conditions.js';
import type { Line } from './lines.js';

export interface Parameter {
  readonly name: string;
  readonly fallback: string;
  readonly qualifier: string | undefined;
}

export interface Macro {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly body: readonly Line[];
  /** How often it has been used, for `\+`. */
  uses: number;
}

export interface Bindings {
  readonly values: ReadonlyMap<string, string>;
  /** What `\@` and `\+` stand for. */
  readonly serial: number | undefined;
  readonly round: number;
  /** Under `.altmacro`, parameters need no backslash. */
  readonly bare: boolean;
}

export const MAX_LINE_LENGTH = 1_000_000;

/** Spaces around one of these do not end an argument. */
const OPERATOR = /[-+~/*=|^&!<>]+|\.(?![\w.$])/y;
/** Most arguments have no space, quote or parenthesis to think about. */
const UNBROKEN = /[^\s,"'()]+(?=,|$)/y;
const CHARACTER = /'\\?.'/y;
const PARAMETER_NAME = /[\w.$]*/y;
const NAMED = /([\w.$]+)\s*=(?!=)/y;

/** Reads `a, b=1, c:req, rest:vararg`. */
export function parseParameters(cursor: Cursor): Parameter[] {
  const parameters: Parameter[] = [];
  cursor.take(',');
  while (cursor.peek() !== 0) {
    const name = cursor.name();
    const qualifier = cursor.take(':') ? cursor.name() : undefined;
    if (qualifier !== undefined && qualifier !== 'req' && qualifier !== 'vararg') {
      throw new StatementError(`expected 'req' or 'vararg' after '${name}:'`);
    }
    const fallback = cursor.take('=') ? readArgument(cursor) : '';
    parameters.push({ name, fallback, qualifier });
    cursor.take(',');
  }
  return parameters;
}

/** Matches the arguments of a use with the macro's parameters. `alternate` serves `%expr`. */
export function bindArguments(
  macro: Macro,
  cursor: Cursor,
  alternate: ConditionScope | undefined,
): Map<string, string> {
  const values = new Map<string, string>();
  for (let position = 0; cursor.peek() !== 0; position++) {
    NAMED.lastIndex = cursor.at;
    const name = NAMED.exec(cursor.text)?.[1];
    if (name !== undefined) cursor.at = NAMED.lastIndex;
    const parameter =
      name === undefined
        ? macro.parameters.at(position)
        : macro.parameters.find((candidate) => candidate.name === name);
    if (parameter === undefined) {
      const fault =
        name === undefined ? 'is given too many arguments' : `has no parameter '${name}'`;
      throw new StatementError(`macro '${macro.name}' ${fault}`);
    }
    const start = skipSpaces(cursor.text, cursor.at);
    const isSpecial = alternate !== undefined && /[%<]/.test(cursor.text.charAt(start));
    const takesRest = parameter.qualifier === 'vararg' && !isSpecial;
    const value = takesRest ? cursor.rest() : readValue(cursor, alternate);
    if (takesRest) cursor.at = cursor.text.length;
    // `""` is a value, but an argument that is left out is none.
    if (cursor.at > start) values.set(parameter.name, value);
    cursor.take(',');
  }
  for (const { name, fallback, qualifier } of macro.parameters) {
    if (values.has(name)) continue;
    if (qualifier === 'req') {
      throw new StatementError(`macro '${macro.name}' needs a value for '${name}'`);
    }
    values.set(name, fallback);
  }
  return values;
}

/** Reads the values of an `.irp`. Those that are left out at the end make no round. */
export function readValues(cursor: Cursor, alternate: ConditionScope | undefined): string[] {
  const values: string[] = [];
  let written = 0;
  while (cursor.peek() !== 0) {
    const isLeftOut = cursor.peek() === 44;
    values.push(readValue(cursor, alternate));
    if (!isLeftOut) written = values.length;
    cursor.take(',');
  }
  return values.slice(0, written);
}

function readValue(cursor: Cursor, alternate: ConditionScope | undefined): string {
  if (alternate === undefined) return readArgument(cursor);
  if (cursor.take('%')) return String(alternate.constant(cursor));
  const angled = /^<((?:!.|[^!>])*)>/.exec(cursor.rest());
  if (angled === null) return readArgument(cursor);
  cursor.at += angled[0].length;
  return angled[1].replace(/!(.)/g, '$1');
}

/** An argument ends at a comma or a space, unless that is in parentheses or beside an operator. */
function readArgument(cursor: Cursor): string {
  const { text } = cursor;
  let value = '';
  let depth = 0;
  let at = skipSpaces(text, cursor.at);
  UNBROKEN.lastIndex = at;
  if (UNBROKEN.test(text)) return text.slice(at, (cursor.at = UNBROKEN.lastIndex));
  while (at < text.length && (depth > 0 || text[at] !== ',')) {
    if (depth === 0) {
      OPERATOR.lastIndex = skipSpaces(text, at);
      const operator = OPERATOR.exec(text)?.[0];
      if (operator !== undefined) {
        value += operator;
        at = skipSpaces(text, OPERATOR.lastIndex);
        continue;
      }
      if (isSpace(text.charCodeAt(at))) break;
    }
    const quoted = text[at] === '"' ? skipString(text, at) : -1;
    CHARACTER.lastIndex = at;
    const character = CHARACTER.test(text) ? CHARACTER.lastIndex : -1;
    const end = Math.max(quoted, character, skipName(text, at), at + 1);
    if (text[at] === '(') depth++;
    else if (text[at] === ')' && depth > 0) depth--;
    value += quoted < 0 ? text.slice(at, end) : text.slice(at + 1, end - 1);
    at = end;
  }
  if (depth > 0) throw new StatementError('a parenthesis in this argument is never closed');
  cursor.at = at;
  return value;
}

/** Puts the arguments into one line of a body. */
export function substitute(text: string, { values, serial, round, bare }: Bindings): string {
  let result = '';
  let copied = 0;
  for (let at = nextCandidate(text, 0, bare); at >= 0;) {
    const escaped = text[at] === '\\';
    const start = escaped ? at + 1 : at;
    PARAMETER_NAME.lastIndex = start;
    let end = PARAMETER_NAME.test(text) ? PARAMETER_NAME.lastIndex : start;
    let value: string | undefined;
    if (end > start) {
      const name = text.slice(start, end);
      // Older assemblers replaced no bare name, so macros have a `vmcnt` that fills `vmcnt(..)`.
      const isCounter = !escaped && text[end] === '(' && name.endsWith('cnt');
      value = isCounter ? undefined : values.get(name);
      if (bare && value !== undefined && text[end] === '&') end++;
    } else if (text.startsWith('()', start)) {
      [value, end] = ['', start + 2];
    } else if (text[start] === '+' || (text[start] === '@' && serial !== undefined)) {
      [value, end] = [String(text[start] === '+' ? round : serial), start + 1];
    }
    if (value !== undefined) {
      result += text.slice(copied, at) + value;
      copied = end;
      if (result.length > MAX_LINE_LENGTH) {
        const message = `this line expands to more than ${MAX_LINE_LENGTH} characters`;
        throw new StatementError(message, 'limit');
      }
    }
    at = nextCandidate(text, end, bare);
  }
  return copied === 0 ? text : result + text.slice(copied);
}

function nextCandidate(text: string, from: number, bare: boolean): number {
  if (!bare) return text.indexOf('\\', from);
  for (let at = from; at < text.length; at++) {
    if (text[at] === '\\' || (isNamePart(text.charCodeAt(at)) && text[at] !== '?')) return at;
  }
  return -1;
}
