// What `.loc` directives and a preprocessor's line markers say of where a statement came from.
import type { Position, SourceFile } from '@gpuc/ir';
import { joinPath, type SourceLine } from '../../objects/line-table.js';
import { lastWhere } from '../search.js';
import { SourceLines } from '../source-lines.js';

const STRING = String.raw`"((?:[^"\\\n]|\\.)*)"`;
const MARKER = new RegExp(
  String.raw`^#[ \t]*(?:line[ \t]+)?(\d+)[ \t]+${STRING}[ \t\d]*\r?$`,
  'gm',
);
const FILE = new RegExp(
  String.raw`^[ \t]*\.file[ \t]+(\d+)[ \t]+${STRING}(?:[ \t]+${STRING})?`,
  'gm',
);
/** The end of a function or a section ends what the last `.loc` says. */
const LOC = /^[ \t]*\.(?:loc[ \t]+(?:(\d+)[ \t]+(\d+)(?:[ \t]+(\d+))?)?|size\b|section\b|text\b)/gm;

/** What holds from an offset of the text on. */
interface Change {
  readonly offset: number;
  readonly from: SourceLine | undefined;
}

/** A file is searched for these only once one of its places is asked for. */
export class DebugLines {
  private readonly markers: readonly Change[];
  private readonly locs: readonly Change[];

  constructor(
    private readonly file: SourceFile,
    private readonly sourceLines = new SourceLines(),
  ) {
    this.markers = markersIn(file.text);
    this.locs = locsIn(file.text);
  }

  /** The line of the preprocessor's input that this offset of its output came from. */
  markedAt(offset: number): Position | undefined {
    const marker = changeAt(this.markers, offset);
    if (marker?.from === undefined) return undefined;
    const here = this.file.positionAt(offset);
    const line = marker.from.line + here.line - this.file.positionAt(marker.offset).line - 1;
    const marked = this.sourceLines.positionOf({ ...marker.from, line });
    return marked.sourceLine === undefined ? { ...here, file: marked.file, line } : marked;
  }

  compiledFrom(offset: number): Position | undefined {
    const from = changeAt(this.locs, offset)?.from;
    return from && this.sourceLines.positionOf(from);
  }

  get markedFiles(): Set<string> {
    return new Set(this.markers.flatMap(({ from }) => from?.file ?? []));
  }
}

const byFile = new WeakMap<SourceFile, DebugLines>();

export function debugLinesOf(file: SourceFile): DebugLines {
  const lines = byFile.get(file) ?? new DebugLines(file);
  byFile.set(file, lines);
  return lines;
}

function changeAt(changes: readonly Change[], offset: number): Change | undefined {
  if (changes.length === 0 || changes[0].offset > offset) return undefined;
  return changes[lastWhere(changes.length, (at) => changes[at].offset <= offset)];
}

function markersIn(text: string): Change[] {
  if (!text.includes('#')) return [];
  return Array.from(text.matchAll(MARKER), ({ index, 1: line, 2: file }) => ({
    offset: index,
    from: { file: unescaped(file), line: Number(line), column: 0 },
  }));
}

function locsIn(text: string): Change[] {
  if (!text.includes('.file')) return [];
  const files = new Map<string | undefined, string>();
  for (const match of text.matchAll(FILE)) {
    const [first, second] = [unescaped(match[2]), match.at(3)];
    files.set(match[1], second === undefined ? first : joinPath(first, unescaped(second)));
  }
  // File 0 is named with the folder that the compiler ran in.
  const home = /^[ \t]*\.file[ \t]+0[ \t]+"([^"\n]*)"[ \t]+"/m.exec(text)?.[1];
  return Array.from(files.size > 0 ? text.matchAll(LOC) : [], (match) => {
    const [name, line, column] = [
      files.get(match.at(1)),
      Number(match[2]),
      Number(match.at(3) ?? 0),
    ];
    const file = name && joinPath(home && unescaped(home), name);
    return { offset: match.index, from: file && line > 0 ? { file, line, column } : undefined };
  });
}

/** Compilers write bytes outside ASCII in octal. */
function unescaped(text: string): string {
  const bytes = Buffer.from(text)
    .toString('latin1')
    .replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal?: string, other?: string) =>
      octal === undefined ? (other ?? '') : String.fromCharCode(parseInt(octal, 8)),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
