// The YAML that LLVM prints for metadata. Loading a general parser and running it on a compiler's
// output takes as long as a whole check of the code.

/** The indentation, a dash, a key, and a value: bare, in single quotes, or an empty list. */
const LINE =
  /( *)(- )?(?:([.a-zA-Z][\w.]*):(?: +|(?=\r?\n)))?(?:([\w.$](?:[\w.$*+-]|:\w| (?=\w)){0,9999})|'([ -&(-~]*)'|(\[\]))?(?:\r?\n)+/y;
const FRAME = /^[\r\n]*---\r?\n([^]*\n)\.\.\.\s*$/;

type Mapping = Record<string, unknown>;

interface Level {
  readonly column: number;
  readonly value: Mapping | unknown[];
}

/** The document, with every scalar as a string. Undefined for text in any other layout. */
export function parsePrintedYaml(document: string): Mapping | undefined {
  const text = FRAME.exec(document)?.[1];
  if (text === undefined) return undefined;
  const root: Mapping = {};
  const levels: Level[] = [{ column: 0, value: root }];
  /** A key of the innermost mapping whose value starts on the next line. */
  let open: string | undefined;
  for (LINE.lastIndex = 0; LINE.lastIndex < text.length;) {
    const line: readonly (string | undefined)[] | null = LINE.exec(text);
    if (line === null) return undefined;
    const column = line[1]?.length ?? 0;
    const isItem = line[2] !== undefined;
    const key = line[3];
    const stated = line[6] === undefined ? (line[4] ?? line[5]) : [];
    if (key === undefined && (!isItem || stated === undefined)) return undefined;
    let level = levels[levels.length - 1];
    if (open !== undefined) {
      if (column <= level.column) return undefined;
      const value = ((level.value as Mapping)[open] = isItem ? [] : {});
      levels.push((level = { column, value }));
    }
    while (level.column > column) level = levels[--levels.length - 1];
    if (level.column !== column || Array.isArray(level.value) !== isItem) return undefined;
    if (Array.isArray(level.value)) {
      const item: Mapping = {};
      level.value.push(key === undefined ? stated : item);
      if (key !== undefined) levels.push((level = { column: column + 2, value: item }));
    }
    if (key !== undefined) (level.value as Mapping)[key] = stated;
    open = stated === undefined ? key : undefined;
  }
  return open === undefined ? root : undefined;
}
