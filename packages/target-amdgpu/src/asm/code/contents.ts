import type { SourceFile } from '@gpuc/ir';
import { placed, type Place } from '../expand/origin.js';
import { Cursor, skipName } from '../syntax/cursor.js';
import { evaluate, type Lookup, type Value } from '../syntax/expression.js';
import { isCodeEnd, readData, type DataScope } from './data.js';
import { Offsets, type Offset } from './offsets.js';
import type { Data, Item, Label, Program, Section } from './program.js';

export type FileReader = (name: string, from: SourceFile) => Uint8Array | undefined;

/**
 * Gives data directives their bytes. Those outside the code are read only if a distance is measured
 * across them or their section turns out to hold code; those that name later symbols are read again.
 */
export class Contents {
  private offsets: Offsets;
  /** Sections with data whose bytes are not known yet. */
  private readonly unsettled = new Set<Section>();
  private readonly measuring = new Set<Section>();

  constructor(
    private readonly program: Program,
    private readonly readFile: FileReader,
  ) {
    this.offsets = this.newOffsets();
  }

  add(section: Section, text: string, { origin, frame }: Place, time: number): void {
    const [size, pattern] = [undefined, undefined];
    let item: Item = { kind: 'data', text, size, pattern, origin, frame, time, index: -1 };
    if (section.isCode) item = this.read(item, () => this.endOf(section));
    section.items.push(item);
    if (isUnsettled(item)) this.unsettled.add(section);
  }

  /** Reads an expression at the end of a section, with the distances between labels so far. */
  valueAtEnd(section: Section, cursor: Cursor, time: number): Value {
    return this.offsets.evaluate(cursor, time, () => this.endOf(section), this.measure);
  }

  /** Once every symbol is known. The second round has the labels that the first one passed. */
  settle(): void {
    for (const round of ['symbols', 'labels']) {
      const sections = [...this.unsettled].filter(
        ({ isCode, items }) => isCode && items.some(isUnsettled),
      );
      if (sections.length === 0) return;
      if (round === 'symbols') this.offsets = this.newOffsets();
      for (const section of sections) {
        if (round === 'symbols') this.endOf(section);
        else section.items = section.items.map((item) => this.reread(item, this.offsets.nowhere));
      }
    }
  }

  private newOffsets(): Offsets {
    return new Offsets(this.program, ({ items }, index, here) => {
      items[index] = this.reread(items[index], () => here);
    });
  }

  private reread(item: Item, here: () => Offset): Item {
    if (item.kind !== 'data' || !isUnsettled(item)) return item;
    try {
      const again = this.read(item, here);
      return 'size' in again && again.size === undefined ? item : again;
    } catch (error) {
      throw placed(error, item);
    }
  }

  private endOf(section: Section): Offset {
    // Data may name a label that follows it, and sections may name each other's.
    if (this.measuring.has(section) || this.measuring.size > 8) return this.offsets.nowhere();
    this.measuring.add(section);
    const end = this.offsets.endOf(section);
    this.measuring.delete(section);
    return end;
  }

  private readonly measure = ({ section }: Label): void => {
    if (section !== undefined) this.endOf(section);
  };

  private read(data: Data, here: () => Offset): Item {
    const { text, time, origin } = data;
    const lookup: Lookup = (name) => this.program.symbols.valueAt(name, time);
    let isElastic = false;
    const value = (cursor: Cursor): Value => {
      const start = cursor.at;
      const plain = evaluate(cursor, lookup);
      if (plain !== undefined) return plain;
      cursor.at = start;
      isElastic = true;
      return this.offsets.evaluate(cursor, time, here, this.measure);
    };
    const address = (): number | undefined => {
      isElastic = true;
      const { isAddress, bytes } = here();
      return isAddress ? bytes : undefined;
    };
    const scope: DataScope = {
      number: (cursor) => evaluate(cursor, lookup),
      value,
      address,
      distanceTo(cursor: Cursor): Value {
        const start = cursor.at;
        const [target, from] = [value(cursor), address()];
        if (target !== undefined) return from === undefined ? from : target - BigInt(from);
        return value(new Cursor(`(${text.slice(start, cursor.at)}) - .`));
      },
      fileBytes: (name) => this.readFile(name, origin.file),
    };
    const end = skipName(text, 0);
    const found = readData(text.slice(0, end), new Cursor(text, end), scope);
    if ('alignment' in found) {
      if (found.size !== undefined)
        return { kind: 'padding', ...found, isElastic, time, index: -1 };
      this.program.hasData = true;
      return data;
    }
    if (found.size === 0)
      return { kind: 'padding', size: 0, alignment: 1, isElastic, time, index: -1 };
    this.program.hasData ||= !isCodeEnd(found);
    return { ...data, ...found, isElastic };
  }
}

function isUnsettled(item: Item): boolean {
  return item.kind === 'data' && (item.size === undefined || item.pattern === undefined);
}
