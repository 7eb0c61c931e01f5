import { isDigit, isNamePart, skipName, StatementError, type Cursor } from './cursor.js';

/** Gives a symbol's value, or undefined if only the linker could. */
export type Lookup = (name: string) => bigint | undefined;

/** A 64-bit integer, or undefined where a symbol has no value. */
export type Value = bigint | undefined;

const MAX_NESTING = 200;
/** From the loosest binding to the tightest. */
const LEVELS = ['||', '&&', '== != <> < <= > >=', '+ -', '| ^ & !', '* / % << >>'];
const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  LEVELS.flatMap((level, at) => level.split(' ').map((operator) => [operator, at + 1] as const)),
);
const FLOAT = /(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d*)?(?![\w.$])/iy;
const HEX_FLOAT = /0x([\da-f]*)(?:\.([\da-f]*))?p([-+]?\d+)/iy;
const INTEGER = /^(0x[\da-f]+|0b[01]+|\d+)u?l{0,2}$/i;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f' };

const FUNCTIONS: ReadonlyMap<string, (values: bigint[]) => Value> = new Map([
  ['max', (values: bigint[]): Value => values.reduce((a, b) => (a > b ? a : b))],
  ['min', (values: bigint[]): Value => values.reduce((a, b) => (a < b ? a : b))],
  ['or', (values: bigint[]): Value => values.reduce((a, b) => a | b)],
  ['alignto', ([n, unit]: bigint[]): Value => (unit ? ((n + unit - 1n) / unit) * unit : undefined)],
]);

/** These are looked up, as `name(1,2)`, since their results are facts of the hardware. */
const CHIP_FUNCTIONS: ReadonlySet<string> = new Set(['extrasgprs', 'totalnumvgprs', 'occupancy']);

export function isFunctionName(name: string): boolean {
  return FUNCTIONS.has(name) || CHIP_FUNCTIONS.has(name);
}

/** Reads an expression as LLVM's assembler does: `|` binds tighter than `+`, and true is -1. */
export function evaluate(cursor: Cursor, lookup: Lookup, lowest = 1, depth = 0): Value {
  let left = evaluateTerm(cursor, lookup, depth);
  for (let next = cursor.peek(); next !== 0 && next !== 44 && next !== 93; next = cursor.peek()) {
    const operator = operatorAt(cursor);
    const precedence = PRECEDENCE.get(operator) ?? 0;
    if (precedence < lowest) break;
    cursor.at += operator.length;
    const right = evaluate(cursor, lookup, precedence + 1, depth);
    if (left === undefined || right === undefined) left = undefined;
    else left = BigInt.asIntN(64, apply(operator, left, right));
  }
  return left;
}

function operatorAt({ text, at }: Cursor): string {
  const mayPair = at + 1 < text.length && '|&=<>'.includes(text[at + 1]);
  return mayPair && PRECEDENCE.has(text.slice(at, at + 2)) ? text.slice(at, at + 2) : text[at];
}

/** Reads an expression whose value must be known now, and names the symbol if it is not. */
export function evaluateConstant(cursor: Cursor, lookup: Lookup): bigint {
  const start = cursor.at;
  const value = evaluate(cursor, lookup);
  if (value !== undefined) return value;
  cursor.at = start;
  throw noValue(firstUnknown(cursor, lookup));
}

export function noValue(name: string): StatementError {
  const advice = `set it earlier, or give --defsym ${name}=VALUE`;
  return new StatementError(`'${name}' has no value here: ${advice}`, 'undefined-symbol');
}

/** Reads an expression, and gives the first symbol in it that has no value. */
export function firstUnknown(cursor: Cursor, lookup: Lookup): string {
  const start = cursor.at;
  let first: string | undefined;
  evaluate(cursor, (name) => {
    const value = lookup(name);
    if (value === undefined) first ??= name;
    return value;
  });
  return first ?? cursor.text.slice(start, cursor.at).trim();
}

/** Reads a floating-point literal, if one stands next. */
export function takeFloat(cursor: Cursor): number | undefined {
  FLOAT.lastIndex = HEX_FLOAT.lastIndex = cursor.at;
  const hex = HEX_FLOAT.exec(cursor.text);
  if (hex !== null) {
    const [, whole, fraction = '', exponent] = hex;
    cursor.at = HEX_FLOAT.lastIndex;
    return parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  }
  const text = FLOAT.exec(cursor.text)?.[0];
  if (text === undefined) return undefined;
  cursor.at += text.length;
  return parseFloat(text);
}

/** Reads one operand of an expression, with its unary operators. */
export function evaluateTerm(cursor: Cursor, lookup: Lookup, depth = 0): Value {
  if (depth > MAX_NESTING) {
    throw new StatementError(`an expression may nest at most ${MAX_NESTING} deep`, 'limit');
  }
  const code = cursor.peek();
  const small = isDigit(code) ? takeDecimal(cursor) : undefined;
  if (small !== undefined) return small;
  if (isDigit(code) || code === 46) {
    const float = takeFloat(cursor);
    if (float !== undefined) return new BigInt64Array(Float64Array.of(float).buffer)[0];
    if (code !== 46) return readInteger(cursor, lookup);
  }
  if (isNamePart(code) || code === 34) return readSymbol(cursor, lookup, depth);
  const sign = cursor.text[cursor.at];
  if (sign === "'") return readCharacter(cursor);
  if (code === 0 || !'([-+~!'.includes(sign)) throw cursor.expected('an expression');
  cursor.at++;
  if (sign === '(' || sign === '[') {
    const inner = evaluate(cursor, lookup, 1, depth + 1);
    cursor.expect(sign === '(' ? ')' : ']');
    return inner;
  }
  const value = evaluateTerm(cursor, lookup, depth + 1);
  if (value === undefined || sign === '+') return value;
  if (sign === '!') return value === 0n ? 1n : 0n;
  return sign === '-' ? BigInt.asIntN(64, -value) : ~value;
}

/** The commonest term, read without a regular expression. */
function takeDecimal(cursor: Cursor): bigint | undefined {
  const { text, at: start } = cursor;
  let at = start;
  let value = 0;
  for (; at < text.length && isDigit(text.charCodeAt(at)); at++) {
    value = value * 10 + text.charCodeAt(at) - 48;
  }
  const unusual = at - start > 15 || (text[start] === '0' && at > start + 1);
  if (unusual || (at < text.length && isNamePart(text.charCodeAt(at)))) return undefined;
  cursor.at = at;
  return BigInt(value);
}

function readInteger(cursor: Cursor, lookup: Lookup): Value {
  const start = cursor.at;
  cursor.at = skipName(cursor.text, start);
  const word = cursor.text.slice(start, cursor.at);
  const digits = INTEGER.exec(word)?.[1];
  if (digits === undefined && /^\d+[bf]$/.test(word)) return lookup(word);
  if (digits === undefined || digits.length > 80 || /^0\d*[89]/.test(digits)) {
    throw new StatementError(`'${word.slice(0, 80)}' is not a number`);
  }
  const octal = digits[0] === '0' && isDigit(digits.charCodeAt(1));
  return BigInt.asIntN(64, BigInt(octal ? `0o${digits}` : digits));
}

function readCharacter(cursor: Cursor): bigint {
  const match = /^'(\\?)(.)'/.exec(cursor.text.slice(cursor.at, cursor.at + 4));
  if (match === null) throw cursor.expected('one character in single quotes');
  cursor.at += match[0].length;
  return BigInt((match[1] ? (ESCAPES[match[2]] ?? match[2]) : match[2]).charCodeAt(0));
}

function readSymbol(cursor: Cursor, lookup: Lookup, depth: number): Value {
  let name = cursor.name();
  while (cursor.text[cursor.at] === '@') {
    const start = cursor.at;
    cursor.at = skipName(cursor.text, start + 1);
    name += cursor.text.slice(start, cursor.at);
  }
  const follower = isFunctionName(name) ? cursor.peek() : cursor.text.charCodeAt(cursor.at);
  if (follower !== 40) return lookup(name);
  cursor.at++;
  const values: Value[] = [];
  do values.push(evaluate(cursor, lookup, 1, depth + 1));
  while (cursor.take(','));
  cursor.expect(')');
  if (!values.every((value) => value !== undefined)) return undefined;
  return CHIP_FUNCTIONS.has(name)
    ? lookup(`${name}(${values.join()})`)
    : FUNCTIONS.get(name)?.(values);
}

function apply(operator: string, a: bigint, b: bigint): bigint {
  if (b === 0n && (operator === '/' || operator === '%')) {
    throw new StatementError('division by zero');
  }
  // prettier-ignore
  switch (operator) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    case '%': return a % b;
    case '<<': return a << (b & 63n);
    case '>>': return BigInt.asUintN(64, a) >> (b & 63n);
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '!': return a | ~b;
    case '&&': return a !== 0n && b !== 0n ? 1n : 0n;
    case '||': return a !== 0n || b !== 0n ? 1n : 0n;
    case '==': return a === b ? -1n : 0n;
    case '<': return a < b ? -1n : 0n;
    case '<=': return a <= b ? -1n : 0n;
    case '>': return a > b ? -1n : 0n;
    case '>=': return a >= b ? -1n : 0n;
    default: return a !== b ? -1n : 0n;
  }
}
