import { StatementError, type Cursor } from '../syntax/cursor.js';
import type { Value } from '../syntax/expression.js';
import { paddingAt } from './layout.js';
import type { Data, Padding } from './program.js';

export type Bytes = Pick<Data, 'size' | 'pattern'>;
export type Spacing = Pick<Padding, 'size' | 'alignment'>;

/** What a directive may ask about the place where it stands. */
export interface DataScope {
  /** Reads an expression without measuring: a table of distances is not taken for code. */
  number(cursor: Cursor): Value;
  /** Reads an expression, which may be a distance between labels. */
  value(cursor: Cursor): Value;
  /** Reads an expression for a place in the section, and gives the bytes from here to it. */
  distanceTo(cursor: Cursor): Value;
  address(): number | undefined;
  fileBytes(name: string): Uint8Array | undefined;
}

const widths = (...rows: string[]): ReadonlyMap<string, number> =>
  new Map(rows.flatMap((names, power) => names.split(' ').map((name) => [name, 2 ** power])));
const WIDTHS = widths(
  '.byte .1byte .dc.b',
  '.short .hword .2byte .value .dc .dc.w',
  '.long .int .4byte .dc.l .float .single .dc.s',
  '.quad .8byte .dc.a .double .dc.d',
  '.octa',
);
const FLOATS = /^\.(?:float|single|double|dcb?\.[sd])$/;
/** By the suffix of `.ds` and `.dcb`. */
const UNITS: Readonly<Record<string, number>> = { b: 1, w: 2, l: 4, s: 4, d: 8, p: 12, x: 12 };
const BLOCKS = /^\.(?:dcb|ds)(?:\.[bwlsdpx])?$/;
const OTHERS = /^\.(?:fill|zero|space|skip|org|ascii|asciz|string|base64|incbin|[su]leb128)$/;
const ALIGNS = /^\.(?:p2align[wl]?|balign[wl]?|align(?:32)?)$/;
const ESCAPE = /\\(?:[xX]([\da-fA-F]+)|([0-7]{1,3})|([^]))/g;
const ESCAPED: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const S_NOP = [0x00, 0x00, 0x80, 0xbf];
const S_CODE_END = [0x00, 0x00, 0x9f, 0xbf];
const UNKNOWN: Bytes = { size: undefined, pattern: undefined };

/** Whether the directive puts bytes into its section. */
export function isDataDirective(name: string): boolean {
  return WIDTHS.has(name) || ALIGNS.test(name) || OTHERS.test(name) || BLOCKS.test(name);
}

/** The bytes that a directive stands for, as far as they can be told; or the gap that it leaves. */
export function readData(directive: string, cursor: Cursor, scope: DataScope): Bytes | Spacing {
  if (ALIGNS.test(directive)) return readAlignment(directive, cursor, scope);
  const bytes = readBytes(directive, cursor, scope);
  const isNopFill = directive === '.fill' && isPattern(bytes.pattern, S_NOP);
  return isNopFill ? { size: bytes.size, alignment: 1 } : bytes;
}

/** Compilers close their code with a run of `s_code_end`. */
export function isCodeEnd({ pattern }: Bytes): boolean {
  return isPattern(pattern, S_CODE_END);
}

function isPattern(pattern: Bytes['pattern'], word: readonly number[]): boolean {
  return pattern?.length === word.length && word.every((byte, at) => pattern[at] === byte);
}

function readBytes(directive: string, cursor: Cursor, scope: DataScope): Bytes {
  const width = WIDTHS.get(directive);
  const readValue = (size: number): Value =>
    FLOATS.test(directive) ? readFloat(cursor, size) : scope.number(cursor);
  if (width !== undefined) {
    const values = readList(cursor, () => (width > 8 ? readWide(cursor, scope) : readValue(width)));
    return { size: values.length * width, pattern: bytesOf(values, width) };
  }
  const next = (fallback: bigint, size = 1): Value =>
    cursor.take(',') ? readValue(size) : fallback;
  switch (directive) {
    case '.ascii':
    case '.asciz':
    case '.string':
    case '.base64':
      return listed(readList(cursor, () => readText(directive, cursor)).flat());
    case '.sleb128':
    case '.uleb128': {
      const values = readList(cursor, () => scope.value(cursor));
      if (!values.every((value) => value !== undefined)) return UNKNOWN;
      return listed(values.flatMap((value) => leb128(value, directive === '.sleb128')));
    }
    case '.incbin': {
      const bytes = scope.fileBytes(cursor.string());
      if (bytes === undefined) return UNKNOWN;
      const skip = cursor.take(',') && cursor.peek() !== 44 ? scope.value(cursor) : 0n;
      const count = next(BigInt(bytes.length));
      if (skip === undefined || count === undefined) return UNKNOWN;
      return listed(bytes.subarray(Number(skip), Number(skip + count)));
    }
    case '.org':
      return repeated(scope.distanceTo(cursor), 1, next(0n));
    case '.fill': {
      const [count, unit, fill] = [scope.value(cursor), next(1n), next(0n)];
      if (unit === undefined) return UNKNOWN;
      const size = Math.min(Math.max(Number(unit), 0), 8);
      return repeated(count, size, fill === undefined ? fill : BigInt.asUintN(32, fill));
    }
    default: {
      const unit = BLOCKS.test(directive) ? UNITS[directive.split('.').at(2) ?? 'w'] : 1;
      return repeated(scope.value(cursor), unit, next(0n, unit));
    }
  }
}

function listed(pattern: readonly number[] | Uint8Array): Bytes {
  return { size: pattern.length, pattern };
}

function repeated(count: Value, unit: number, fill: Value): Bytes {
  const size = count === undefined ? undefined : Math.max(Number(count), 0) * unit;
  return { size, pattern: bytesOf([fill], unit) };
}

/** Without a fill the assembler pads code with `s_nop`; any other fill is run like any word. */
function readAlignment(directive: string, cursor: Cursor, scope: DataScope): Bytes | Spacing {
  const amount = cursor.peek() === 0 ? 0n : scope.value(cursor);
  if (amount === undefined) return UNKNOWN;
  const alignment = directive.startsWith('.p2') ? 2 ** Number(amount) : Number(amount);
  if (!(alignment >= 0 && alignment <= 2 ** 32)) {
    throw new StatementError(`${amount} is not a possible alignment`);
  }
  const hasFill = cursor.take(',') && cursor.peek() !== 44 && cursor.peek() !== 0;
  const width = /(?:l|32)$/.test(directive) ? 4 : directive.endsWith('w') ? 2 : 1;
  const pattern = hasFill ? bytesOf([scope.value(cursor)], width) : S_NOP;
  const most = cursor.take(',') ? Number(scope.value(cursor) ?? 0) : 0;
  if (alignment <= 1) return { size: 0, alignment: 1 };
  const spacing = { size: most > 0 ? most : alignment, alignment };
  if (isPattern(pattern, S_NOP) || isPattern(pattern, S_CODE_END)) return spacing;
  const address = scope.address();
  return { size: address === undefined ? undefined : paddingAt(address, spacing), pattern };
}

function readList<T>(cursor: Cursor, readOne: () => T): T[] {
  const values: T[] = [];
  while (cursor.peek() !== 0) {
    values.push(readOne());
    if (!cursor.take(',') && cursor.peek() !== 34) cursor.expectEnd();
  }
  return values;
}

function readText(directive: string, cursor: Cursor): number[] {
  const written = cursor.string();
  if (directive === '.base64') return [...Buffer.from(written, 'base64')];
  const text = Buffer.from(written)
    .toString('latin1')
    .replace(ESCAPE, (_, hex?: string, octal?: string, other = '') => {
      if (hex !== undefined) return String.fromCharCode(parseInt(hex.slice(-2), 16));
      if (octal !== undefined) return String.fromCharCode(parseInt(octal, 8));
      return ESCAPED[String(other)] ?? other;
    });
  return [...Buffer.from(directive === '.ascii' ? text : `${text}\0`, 'latin1')];
}

/** The bits of a decimal number. Other spellings have the same size, and their bits go untold. */
function readFloat(cursor: Cursor, width: number): Value {
  const [written] = cursor.rest().split(',', 1);
  cursor.at += written.length;
  if (!/^[-+]?[\d.]+(?:e[-+]?\d+)?\s*$/i.test(written)) return undefined;
  const { buffer } = (width === 4 ? Float32Array : Float64Array).of(Number(written));
  return width === 4 ? BigInt(new Uint32Array(buffer)[0]) : new BigUint64Array(buffer)[0];
}

/** Expressions have only 64 bits. */
function readWide(cursor: Cursor, scope: DataScope): Value {
  const written = /^(?:0x[\da-f]{1,32}|0b[01]{1,128}|[1-9]\d{0,38})\b/i.exec(cursor.rest())?.[0];
  if (written === undefined) return scope.number(cursor);
  cursor.at += written.length;
  return BigInt(written);
}

function leb128(value: bigint, signed: boolean): number[] {
  const bytes: number[] = [];
  for (let rest = signed ? value : BigInt.asUintN(64, value); ; rest >>= 7n) {
    const isLast = signed ? rest >= -64n && rest < 64n : rest < 128n;
    bytes.push(Number(rest & 127n) | (isLast ? 0 : 128));
    if (isLast) return bytes;
  }
}

function bytesOf(values: readonly Value[], width: number): number[] | undefined {
  const bytes: number[] = [];
  for (const value of values) {
    if (value === undefined) return undefined;
    for (let done = 0; done < width; done += 4) {
      const word = Number(BigInt.asUintN(32, value >> BigInt(8 * done)));
      for (let at = 0; at < Math.min(width, 4); at++) bytes.push((word >>> (8 * at)) & 255);
    }
  }
  return bytes;
}
