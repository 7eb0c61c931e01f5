// Lowering treats MIR as text: one YAML document of IR, and then one for each machine function.

const NAME = /^name: +(.*)/m;

const isFunction = (document: string): boolean => document.includes('\nbody:');

/** Splitting by a pattern would try it at each character of what may be many megabytes. */
function documentsOf(mir: string): string[] {
  const documents: string[] = [];
  for (let start = 0; start < mir.length;) {
    const end = mir.indexOf('\n---', start) + 1 || mir.length;
    documents.push(mir.slice(start, end));
    start = end;
  }
  return documents;
}

export function mapFunctions(mir: string, change: (document: string) => string): string {
  return documentsOf(mir)
    .map((document) => (isFunction(document) ? change(document) : document))
    .join('');
}

/** Each machine function's document, by the function's name. */
export function functionsOf(mir: string): Map<string, string> {
  const documents = documentsOf(mir).filter(isFunction);
  return new Map(documents.map((document) => [nameOf(document), document]));
}

export function nameOf(document: string): string {
  return fromYaml(NAME.exec(document)?.[1] ?? '');
}

/** The LLVM IR at the head of a MIR file; empty if it has none. */
export function embeddedIr(mir: string): string {
  const start = /^--- *\|.*\n/m.exec(mir);
  if (start === null) return '';
  const rest = mir.slice(start.index + start[0].length);
  return rest.slice(0, /^(?:\.\.\.|---)/m.exec(rest)?.index);
}

export function fromYaml(name: string): string {
  if (name.startsWith("'")) return name.slice(1, -1).replaceAll("''", "'");
  return name.startsWith('"') ? name.slice(1, -1).replace(/\\(["\\])/g, '$1') : name;
}

/** A global's name as IR spells it, after the `@`. */
export const IR_NAME = String.raw`"[^"]*"|[\w.$-]+`;

export function fromIr(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = name
    .slice(1, -1)
    .replace(/\\(\\|[\dA-F]{2})/g, (_, code: string) =>
      code === '\\' ? code : String.fromCharCode(parseInt(code, 16)),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
