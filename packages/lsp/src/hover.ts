import { basename } from 'node:path';
import { explain, isGpucError } from '@gpuc/ir';
import type { Annotation, Location, Position, Term } from '@gpuc/ir';
import { MarkupKind, Range, type Hover } from 'vscode-languageserver/node';
import { annotationsIn } from './annotations.js';
import type { Checked } from './check.js';
import { isIn, placeOf, pointOf, rangeOf } from './ranges.js';
import { functionAt, termAt } from './terms.js';

/** A sentence, and the places that bear it out. */
interface Paragraph {
  readonly heading: string;
  readonly items: readonly { readonly location: Location; readonly text: string }[];
}

const MOST_ITEMS = 12;

export async function hoverAt(checked: Checked, position: Position): Promise<Hover | undefined> {
  const { module } = checked;
  if (module === undefined) return undefined;
  const term = termAt(module, position);
  const paragraphs: Paragraph[] = term?.meaning ? [{ heading: term.meaning, items: [] }] : [];
  if (module.level === 'machine') paragraphs.push(...(await annotated(checked, position, term)));
  else if (term !== undefined) paragraphs.push(...(await explained(checked, position, term)));
  if (paragraphs.length === 0) return undefined;
  const value = paragraphs.map((paragraph) => render(paragraph, position.file)).join('\n\n');
  const { line, character } = pointOf({ ...position, column: term?.column ?? 1 });
  const range = term && Range.create(line, character, line, character + term.text.length);
  // As plain text, nothing that a file holds can become a link or an image.
  return { contents: { kind: MarkupKind.PlainText, value }, range };
}

/** On a register, what the checks say of it; elsewhere in a statement, what they say of that. */
async function annotated(
  checked: Checked,
  position: Position,
  term: Term | undefined,
): Promise<Paragraph[]> {
  const line = (await annotationsIn(checked, position.file)).get(position.line);
  if (line === undefined || position.column > rangeOf(line.position).end.character + 1) return [];
  const fits = ({ registers, hint }: Annotation): boolean =>
    term?.registers
      ? term.registers.some((register) => registers?.includes(register))
      : registers === undefined && hint === undefined;
  // Each expansion of a line has annotations of its own.
  const byText = new Map<string, Map<string, Paragraph['items'][number]>>();
  for (const { text, causes = [] } of line.annotations.filter(fits)) {
    const items = byText.get(text) ?? new Map<string, Paragraph['items'][number]>();
    for (const cause of causes) items.set(`${cause.location.line} ${cause.text}`, cause);
    byText.set(text, items);
  }
  return [...byText]
    .slice(0, MOST_ITEMS)
    .map(([heading, items]) => ({ heading, items: [...items.values()] }));
}

async function explained(
  { requests, module }: Checked,
  position: Position,
  term: Term,
): Promise<Paragraph[]> {
  const func = module && functionAt(module, position);
  const request = requests.at(-1);
  if (func === undefined || request === undefined) return [];
  try {
    const { explanations } = await explain({ ...request, value: term.text, function: func.name });
    return explanations.map(({ heading, steps }) => ({
      heading,
      items: steps.map(({ location, message }) => ({ location, text: message })),
    }));
  } catch (error) {
    // Not every name is a value.
    if (isGpucError(error)) return [];
    throw error;
  }
}

function render({ heading, items }: Paragraph, path: string): string {
  const lines = items.slice(0, MOST_ITEMS).map(({ location, text }) => {
    const place = placeOf(location);
    return `  ${isIn(path, place) ? 'line ' : `${basename(place.file)}:`}${place.line}: ${text}`;
  });
  const rest = items.length > MOST_ITEMS ? [`  and ${items.length - MOST_ITEMS} more`] : [];
  return [heading, ...lines, ...rest].join('\n');
}
