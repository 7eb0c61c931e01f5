import { Cursor, isDigit, StatementError } from '../syntax/cursor.js';
import type { Item, Padding, Program, Section } from './program.js';

const SHORT_SECTIONS = /^\.(?:text|t?data|rodata|t?bss|hsatext|hsa(?:ro)?data_\w+)$/;
const CODE_NAMES = /^\.(?:(?:hsa)?text\b|init$|fini$)/;
const FIELD = /\s*(?:"((?:[^"\\]|\\.)*)"|([^,]*))\s*,?/y;
const EXECUTABLE_FLAG = 4;

/** One section of the object file. Its subsections are laid out by number, whatever their order. */
interface Whole {
  readonly group: string;
  readonly parts: Map<number, Position>;
}

interface Position {
  readonly whole: Whole;
  /** The subsection's place in the program's `sections`. */
  readonly id: number;
}

interface State {
  readonly current: Position;
  readonly previous: Position;
}

/** Follows the directives that choose where code goes. */
export class Sections {
  private readonly wholes = new Map<string, Whole>();
  private readonly names = new Set<string>();
  private readonly stack: State[] = [];
  private state: State;

  constructor(
    private readonly program: Program,
    private readonly constant: (cursor: Cursor) => bigint,
  ) {
    const current = this.part(this.named('.text', true), 0);
    this.state = { current, previous: current };
  }

  get id(): number {
    return this.state.current.id;
  }

  has(name: string): boolean {
    return this.names.has(name);
  }

  /** False if the directive is not about sections. */
  apply(directive: string, cursor: Cursor): boolean {
    if (directive === '.section' || directive === '.pushsection') {
      if (directive === '.pushsection') this.stack.push(this.state);
      this.select(this.described(cursor, directive === '.pushsection'));
    } else if (directive === '.previous') {
      this.select(this.state.previous);
    } else if (directive === '.popsection') {
      this.state = this.stack.pop() ?? this.state;
    } else if (directive === '.subsection' || SHORT_SECTIONS.test(directive)) {
      const number = cursor.peek() === 0 ? 0 : this.subsectionNumber(cursor);
      const { whole } = this.state.current;
      const named = directive === '.subsection' ? whole : this.named(directive, false);
      this.select(this.part(named, number));
    } else {
      return false;
    }
    return true;
  }

  /** If one subsection holds code, so do the others. */
  shareCodeFlags(): void {
    for (const whole of this.wholes.values()) {
      const parts = this.partsOf(whole);
      if (parts.some(({ isCode }) => isCode)) for (const part of parts) part.isCode = true;
    }
  }

  /** Moves the items of later subsections to the end of the first. */
  join(): void {
    for (const whole of this.wholes.values()) {
      if (whole.parts.size === 1) continue;
      const parts = this.partsOf(whole);
      const { isCode } = parts[0];
      const items = parts.flatMap((part): Item[] => {
        part.bounds = [boundary(-Infinity), boundary(Infinity)];
        return [part.bounds[0], ...part.items, part.bounds[1]];
      });
      for (const part of parts) Object.assign(part, { isCode: false, items: [] });
      Object.assign(parts[0], { isCode, items });
    }
  }

  private partsOf({ parts }: Whole): Section[] {
    return [...parts].sort(([a], [b]) => a - b).map(([, { id }]) => this.program.sections[id]);
  }

  private select(current: Position): void {
    this.state = { current, previous: this.state.current };
  }

  /** Reads `name[, subsection][, "flags"[, @type[, size][, link][, group[, comdat]][, unique, N]]]`. */
  private described(cursor: Cursor, mayNumber: boolean): Position {
    const name = takeField(cursor);
    const isNumbered = mayNumber && cursor.peek() !== 0 && cursor.peek() !== 34;
    const number = isNumbered ? this.subsectionNumber(cursor) : 0;
    cursor.take(',');
    const fields: string[] = [];
    while (cursor.peek() !== 0) fields.push(takeField(cursor));
    const [flags = '', , ...others] = fields;
    const letters = /^[#\d]/.test(flags) ? '' : flags;
    if (letters.includes('M')) others.shift();
    const link = letters.includes('o') ? others.shift() : '';
    const inherited = letters.includes('?') ? this.state.current.whole.group : '';
    const group = letters.includes('G') ? others.shift() : inherited;
    const unique = others.at(-2) === 'unique' ? this.constant(new Cursor(others.at(-1) ?? '')) : '';
    const isCode = isDigit(flags.charCodeAt(0))
      ? (Number(this.constant(new Cursor(flags))) & EXECUTABLE_FLAG) !== 0
      : letters.includes('x') || fields.includes('#execinstr');
    return this.part(this.named(name, isCode, group, link, String(unique)), number);
  }

  private subsectionNumber(cursor: Cursor): number {
    const number = this.constant(cursor);
    if (number < 0n) throw new StatementError(`there is no subsection ${number}`);
    return Number(number);
  }

  /** Sections of one name are distinct if their group, link or unique number is. */
  private named(name: string, isCode: boolean, group = '', link = '', unique = ''): Whole {
    const key = [name, group, link, unique].join('\n');
    let whole = this.wholes.get(key);
    if (whole === undefined) {
      const id = this.program.sections.length;
      this.program.sections.push({ isCode: isCode || CODE_NAMES.test(name), items: [] });
      whole = { group, parts: new Map() };
      whole.parts.set(0, { whole, id });
      this.wholes.set(key, whole);
      this.names.add(name);
    }
    return whole;
  }

  private part(whole: Whole, number: number): Position {
    let position = whole.parts.get(number);
    if (position === undefined) {
      const { sections } = this.program;
      const { isCode } = sections[whole.parts.get(0)?.id ?? 0];
      position = { whole, id: sections.push({ isCode, items: [], isSubsection: true }) - 1 };
      whole.parts.set(number, position);
    }
    return position;
  }
}

function takeField(cursor: Cursor): string {
  FIELD.lastIndex = cursor.at;
  const match = FIELD.exec(cursor.text);
  cursor.at = FIELD.lastIndex;
  return match?.[1] ?? match?.[2].trim() ?? '';
}

function boundary(time: number): Padding {
  return { kind: 'padding', size: 0, alignment: 1, time, index: -1 };
}
