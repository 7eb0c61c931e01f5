import { StatementError, type Cursor } from '../syntax/cursor.js';
import { evaluate, type Lookup, type Value } from '../syntax/expression.js';
import type { Data, Padding } from './program.js';

export type Bytes = Pick<Data, 'size' | 'pattern'>;

const WIDTHS: ReadonlyMap<string, number> = new Map(
  [
    '.byte .1byte .dc.b',
    '.short .hword .2byte .value .dc .dc.w',
    '.long .int .4byte .dc.l',
    '.quad .8byte',
    '.octa',
  ].flatMap((names, power) => names.split(' ').map((name) => [name, 2 ** power] as const)),
);
const OPAQUE =
  /^\.(?:ascii|asciz|string|incbin|[su]leb128|float|single|double|org|dcb\b.*|ds\b.*)$/;
const FILLS = /^\.(?:fill|zero|space|skip)$/;
const ALIGNS = /^\.(?:p2align[wl]?|balign[wl]?|align(?:32)?)$/;
const S_NOP = [0x00, 0x00, 0x80, 0xbf];
const S_CODE_END = [0x00, 0x00, 0x9f, 0xbf];

export function isDataDirective(name: string): boolean {
  return WIDTHS.has(name) || FILLS.test(name) || OPAQUE.test(name);
}

export function isAlignDirective(name: string): boolean {
  return ALIGNS.test(name);
}

/** The bytes that a data directive stands for, as far as they can be told. */
export function readBytes(directive: string, cursor: Cursor, lookup: Lookup): Bytes {
  if (OPAQUE.test(directive)) return { size: undefined, pattern: undefined };
  const values = readList(cursor, lookup);
  const width = WIDTHS.get(directive);
  if (width !== undefined) return { size: values.length * width, pattern: bytesOf(values, width) };
  if (values.length === 0) throw cursor.expected('a size');
  const given = (at: number, fallback: bigint): Value =>
    at < values.length ? values[at] : fallback;
  const [unit, fill] = directive === '.fill' ? [given(1, 1n), given(2, 0n)] : [1n, given(1, 0n)];
  const [count] = values;
  if (count === undefined || unit === undefined) return { size: undefined, pattern: undefined };
  const bytes = Math.min(Math.max(Number(unit), 0), 8);
  const low = fill === undefined ? undefined : BigInt.asUintN(32, fill);
  return { size: Math.max(Number(count), 0) * bytes, pattern: bytesOf([low], bytes) };
}

export function isNopFill(directive: string, { pattern }: Bytes): boolean {
  return directive === '.fill' && pattern?.join() === S_NOP.join();
}

/** Compilers close their code with a run of `s_code_end`. */
export function isCodeEnd({ pattern }: Bytes): boolean {
  return pattern?.join() === S_CODE_END.join();
}

export function readAlignment(
  directive: string,
  cursor: Cursor,
  lookup: Lookup,
): Pick<Padding, 'size' | 'alignment'> {
  const amount = evaluate(cursor, lookup);
  if (amount === undefined) return { size: undefined, alignment: 1 };
  const alignment = directive.startsWith('.p2') ? 2 ** Number(amount) : Number(amount);
  if (!(alignment >= 0 && alignment <= 2 ** 32)) {
    throw new StatementError(`${amount} is not a possible alignment`);
  }
  if (cursor.take(',') && cursor.peek() !== 44) evaluate(cursor, lookup);
  const most = cursor.take(',') ? Number(evaluate(cursor, lookup) ?? 0) : 0;
  return alignment > 1 ? { size: most || alignment, alignment } : { size: 0, alignment: 1 };
}

function readList(cursor: Cursor, lookup: Lookup): Value[] {
  const values: Value[] = [];
  while (cursor.peek() !== 0) {
    values.push(evaluate(cursor, lookup));
    if (!cursor.take(',')) cursor.expectEnd();
  }
  return values;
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
