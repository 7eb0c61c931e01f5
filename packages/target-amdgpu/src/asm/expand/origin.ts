import { GpucError, type ExpansionFrame, type Location, type SourceFile } from '@gpuc/ir';
import { StatementError } from '../syntax/cursor.js';
import { debugLinesOf } from './debug-lines.js';

/** One statement as it is written. All its expansions share this object. */
export class Origin {
  /** How many labels its expansions start with; -1 before the first. */
  labels = -1;
  /** Some expansion of it is not code, or its expansions differ in their labels. */
  irregular = false;

  /** `start` and `end` leave out indentation and a trailing comment. */
  constructor(
    readonly file: SourceFile,
    readonly start: number,
    readonly end: number,
  ) {}

  /** Where the statement proper starts, after its labels; undefined if they are not written out. */
  get head(): number | undefined {
    const label = /(?:"[^"\n]*"|(?:[\w.$?&]|\\\(\)|\\[\w@+])+)[ \t]*:(?:\s|\/\*[^]*?\*\/)*/y;
    label.lastIndex = this.start;
    for (let seen = 0; seen < this.labels; seen++) {
      if (!label.test(this.file.text) || label.lastIndex > this.end) return undefined;
    }
    return label.lastIndex;
  }
}

/** One expansion of a macro, a repetition or an include. */
export interface Frame {
  readonly kind: 'macro' | 'repeat' | 'include';
  readonly name: string;
  readonly use: Origin;
  readonly parent: Frame | undefined;
  /** The time, and the section, at which it began. */
  readonly time: number;
  readonly section: number;
}

/** One expansion of a statement. */
export interface Place {
  readonly origin: Origin;
  readonly frame: Frame | undefined;
}

const MAX_SHOWN_FRAMES = 24;

function positionOf({ file, head, start }: Origin): Location {
  const own = file.positionAt(head ?? start);
  const lines = debugLinesOf(file);
  const marked = file.isDerived ? undefined : lines.markedAt(start);
  const source = lines.compiledFrom(start);
  const position = marked === undefined ? own : { ...marked, preprocessed: own };
  return source === undefined ? position : { ...position, source };
}

/** The statement's own line, or the outermost macro use that holds it. */
export function locate({ origin, frame }: Place): Location {
  const stack: ExpansionFrame[] = [];
  let outermost: Origin | undefined;
  let depth = 0;
  for (let at = frame, inside = origin; at !== undefined; inside = at.use, at = at.parent) {
    stack.push({ name: at.name, position: positionOf(inside) });
    if (at.kind !== 'macro') continue;
    outermost = at.use;
    depth = stack.length;
  }
  if (outermost === undefined) return positionOf(origin);
  const macroStack = stack.slice(0, depth).reverse();
  // A runaway recursion is told by its first steps and its last.
  macroStack.splice(MAX_SHOWN_FRAMES - 1, macroStack.length - MAX_SHOWN_FRAMES);
  return { ...positionOf(outermost), macroStack };
}

/** Gives a `StatementError` its place; any other error is returned as it is. */
export function placed(error: unknown, place: Place): unknown {
  if (!(error instanceof StatementError)) return error;
  return new GpucError(error.rule, error.message, locate(place));
}
