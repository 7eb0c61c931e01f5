import type { Scene } from './scene.js';

export type Span = readonly [start: number, end: number];

/** Gives the parts of a text that match. */
export type Matcher = (text: string) => Span[];

export interface Hits {
  readonly matcher: Matcher;
  /** The rows that match, in order. */
  readonly rows: readonly number[];
  /** Those rows, and the folds around them. */
  readonly marked: ReadonlySet<number>;
}

interface Registers {
  readonly file: string;
  readonly first: number;
  readonly last: number;
}

/** `v4`, `v[4:7]` and `acc[0]` in assembly; `$vgpr4` and `$vgpr4_vgpr5` in MIR. */
const REGISTER =
  /(?<![\w.%])\$?(v|s|a|acc|ttmp)(?:gpr)?(?:\[\s*(\d+)\s*(?::\s*(\d+)\s*)?\]|(\d+)(?:_[a-z]+(\d+))*(?![a-z\d]))/gi;

/** A register matches each range that overlaps it, and `%5` does not match `%50`. Case is ignored. */
export function matcherOf(search: string): Matcher {
  const query = search.trim();
  if (query === '') return () => [];
  const whole = [...query.matchAll(REGISTER)].find(([text]) => text === query);
  if (whole !== undefined) {
    const wanted = registersOf(whole);
    return (text) =>
      [...text.matchAll(REGISTER)]
        .filter((match) => overlap(wanted, registersOf(match)))
        .map(spanOf);
  }
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');
  const pattern = new RegExp(/^%\d+$/.test(query) ? `${literal}(?!\\d)` : literal, 'gi');
  return (text) => [...text.matchAll(pattern)].map(spanOf);
}

export function findHits(scene: Scene, search: string): Hits {
  const matcher = matcherOf(search);
  const rows: number[] = [];
  if (search.trim() !== '') {
    scene.rows.forEach(({ text, written = '', registers = [] }, index) => {
      const isHit = [text, written, ...registers].some((part) => matcher(part).length > 0);
      if (isHit && scene.exists(index)) rows.push(index);
    });
  }
  return {
    matcher,
    rows,
    marked: new Set(rows.flatMap((row) => [row, ...scene.foldsAround(row)])),
  };
}

function registersOf(match: RegExpExecArray): Registers {
  const [first, last = first] = match.slice(2).filter(Boolean).map(Number);
  return { file: match[1].toLowerCase().replace('acc', 'a'), first, last };
}

function overlap(a: Registers, b: Registers): boolean {
  return a.file === b.file && a.first <= b.last && b.first <= a.last;
}

function spanOf({ index, 0: text }: RegExpExecArray): Span {
  return [index, index + text.length];
}
