// A table as the build stores it. Decompressing and parsing a whole table takes longer than checking
// a small kernel, so this form is plain text of which each piece is parsed when it is asked for.
import type * as Packed from './packed.js';

/** Each part is one line of JSON. In a list, a tab separates the items in place of a comma. */
const PARTS = [
  'namedRegisters',
  'aliases',
  'registers',
  'operands',
  'modifiers',
  'shapes',
  'spellings',
  'rows',
  'symbols',
] as const;

type Part = (typeof PARTS)[number];
type List = 'registers' | 'operands' | 'modifiers' | 'shapes' | 'spellings';

/** After this many searches of the rows' text, parsing all of it is cheaper. */
const MOST_SEARCHES = 30;

/** From a generated file, `NAME.json.br`. */
export function storedFormOf(path: string): Buffer {
  const compressed = process.getBuiltinModule('node:fs').readFileSync(path);
  const json = process.getBuiltinModule('node:zlib').brotliDecompressSync(compressed);
  const table = JSON.parse(json.toString('latin1')) as Packed.Table;
  const lines = PARTS.map((name) => {
    const part: unknown = table[name];
    const isList = Array.isArray(part) && name !== 'namedRegisters';
    return isList ? part.map((item) => JSON.stringify(item)).join('\t') : JSON.stringify(part);
  });
  return Buffer.from(`${lines.join('\n')}\n`, 'latin1');
}

export class StoredTable {
  private readonly lines = {} as Record<Part, Buffer>;
  private readonly wholes: Partial<Pick<Packed.Table, Part>> = {};
  /** An item is a string until it has been parsed. */
  private readonly lists: Partial<Record<List, unknown[]>> = {};
  private searches = 0;

  constructor(bytes: Buffer) {
    let start = 0;
    for (const name of PARTS) {
      const end = bytes.indexOf(10, start);
      this.lines[name] = bytes.subarray(start, end);
      start = end + 1;
    }
  }

  whole<Name extends Exclude<Part, List>>(name: Name): Packed.Table[Name] {
    this.wholes[name] ??= JSON.parse(this.lines[name].toString('latin1')) as Packed.Table[Name];
    return this.wholes[name] as Packed.Table[Name];
  }

  item<Name extends List>(name: Name, id: number): Packed.Table[Name][number] {
    const items: unknown[] = (this.lists[name] ??= this.lines[name].toString('latin1').split('\t'));
    const item = items[id];
    if (typeof item === 'string') items[id] = JSON.parse(item);
    return items[id] as Packed.Table[Name][number];
  }

  /** Empty if there is no such mnemonic. */
  rowsOf(mnemonic: string): readonly Packed.Row[] {
    if (this.wholes.rows !== undefined || this.searches++ >= MOST_SEARCHES) {
      const rows = this.whole('rows');
      return Object.hasOwn(rows, mnemonic) ? rows[mnemonic] : [];
    }
    const line = this.lines.rows;
    const key = `${JSON.stringify(mnemonic)}:`;
    const at = line.indexOf(key);
    if (at < 0) return [];
    const text = line.toString('latin1', at + key.length, line.indexOf(']]', at) + 2);
    return JSON.parse(text) as Packed.Row[];
  }
}
