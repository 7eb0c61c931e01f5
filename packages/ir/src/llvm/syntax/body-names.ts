import { GpucError } from '../../diagnostic.js';
import type { SourceFile } from '../../source/source-file.js';
import type { BlockRecord } from '../model/body-record.js';
import { spell, type Name } from './names.js';

/** Few bodies have names more densely than this. */
const CHARACTERS_PER_NAME = 40;

/** A value that has been used before its definition. */
interface Awaited {
  readonly key: Name;
  readonly start: number;
  /** Its uses' places among the body's operands. */
  readonly places: number[];
  /** -1 until it is defined. */
  row: number;
}

/** A number is a value's row. */
type Entry = number | Awaited | BlockRecord;

/** Resolves and checks local names while a body is read. Values and blocks share one set. */
export class BodyNames {
  private readonly numbered: (Entry | undefined)[];
  private readonly named = new Map<string, Entry>();
  private readonly awaited: Awaited[] = [];
  private readonly awaitedBlocks: BlockRecord[] = [];
  private nextNumber = 0;

  /** `length` is that of the body's text. Growing a list that has gaps is slow. */
  constructor(
    private readonly source: SourceFile,
    length: number,
  ) {
    this.numbered = new Array<Entry | undefined>(Math.ceil(length / CHARACTERS_PER_NAME));
  }

  /** The value's row. If that is not known yet, `complete` writes it to the operand at `place`. */
  useValue(name: Name, start: number, place: number): number {
    const entry = typeof name === 'number' ? this.numbered[name] : this.named.get(name);
    if (typeof entry === 'number') return entry;
    if (entry === undefined) {
      const awaited = { key: name, start, places: [place], row: -1 };
      this.awaited.push(awaited);
      this.set(name, awaited);
    } else if (isBlock(entry)) throw this.error(name, 'is a label, not a value', start);
    else entry.places.push(place);
    return -1;
  }

  useBlock(name: Name, start: number): BlockRecord {
    const entry = this.get(name);
    if (isBlock(entry)) return entry;
    if (entry !== undefined) throw this.error(name, 'is a value, not a label', start);
    const block = this.addBlock(name, start);
    this.awaitedBlocks.push(block);
    return block;
  }

  /** Gives the value's name, which for an unnamed one is the next number. */
  defineValue(name: Name | undefined, start: number, row: number): Name {
    const key = name ?? this.nextNumber;
    const entry = this.get(key);
    if (entry !== undefined) {
      if (typeof entry === 'number' || isBlock(entry)) throw this.clash(key, entry, start);
      entry.row = row;
    }
    this.checkOrder(key, start);
    this.set(key, row);
    return key;
  }

  defineBlock(name: Name | undefined, start: number, index: number): BlockRecord {
    const key = name ?? this.nextNumber;
    const block = this.get(key) ?? this.addBlock(key, start);
    if (!isBlock(block) || block.index >= 0) throw this.clash(key, block, start);
    this.checkOrder(key, start);
    block.index = index;
    block.start = start;
    return block;
  }

  /** Ends the body, in which whatever is used must be defined. */
  complete(operands: Int32Array): void {
    for (const awaited of this.awaited) {
      if (awaited.row < 0) throw this.notDefined('value', awaited);
      for (const place of awaited.places) operands[place] = awaited.row;
    }
    const block = this.awaitedBlocks.find(({ index }) => index < 0);
    if (block !== undefined) throw this.notDefined('label', block);
  }

  private addBlock(key: Name, start: number): BlockRecord {
    const block = { key, index: -1, start, labelEnd: -1, targetsEnd: 0 };
    this.set(key, block);
    return block;
  }

  private checkOrder(name: Name, start: number): void {
    if (typeof name !== 'number') return;
    if (name < this.nextNumber) {
      const complaint = `is out of order: the next unnamed value is '%${this.nextNumber}'`;
      throw this.error(name, complaint, start);
    }
    this.nextNumber = name + 1;
  }

  private clash(name: Name, entry: Entry, start: number): GpucError {
    if (typeof entry === 'number' || (isBlock(entry) && entry.index >= 0)) {
      return this.error(name, 'is defined twice', start, 'duplicate');
    }
    const complaint = isBlock(entry) ? 'is a value, not a label' : 'is a label, not a value';
    return this.error(name, complaint, entry.start);
  }

  private notDefined(what: string, { key, start }: Awaited | BlockRecord): GpucError {
    const message = `the ${what} '%${spell(key)}' is not defined`;
    return new GpucError('undefined', message, this.source.positionAt(start));
  }

  private error(name: Name, complaint: string, offset: number, rule = 'syntax'): GpucError {
    return new GpucError(rule, `'%${spell(name)}' ${complaint}`, this.source.positionAt(offset));
  }

  private get(name: Name): Entry | undefined {
    return typeof name === 'number' ? this.numbered[name] : this.named.get(name);
  }

  private set(name: Name, entry: Entry): void {
    if (typeof name === 'number') this.numbered[name] = entry;
    else this.named.set(name, entry);
  }
}

function isBlock(entry: Entry | undefined): entry is BlockRecord {
  return typeof entry === 'object' && 'index' in entry;
}
