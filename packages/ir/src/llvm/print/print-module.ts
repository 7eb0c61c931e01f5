import { applySplices, applyWithin, type Splice } from '../../source/splice.js';
import type { FunctionNode } from '../model/function.js';
import type { GlobalNode } from '../model/global.js';
import type { ModuleNode } from '../model/module.js';
import type { Heading } from '../model/top-level.js';
import { insertLines, removeSpan } from './lines.js';
import { FunctionPrinter } from './print-function.js';

export function printModule(module: ModuleNode): string {
  const { source, tables, topLevel, addedNodes } = module;
  const { text } = source;
  const edited = module.functions.filter((func) => func.revision > 0 && !func.isAdded);
  const splices = edited.flatMap((func) => new FunctionPrinter(func).print());
  if (edited.length > 0 || topLevel.revision > 0) {
    for (const directive of tables.useListOrders) splices.push(removeSpan(text, directive));
  }
  const contentEnd = text.slice(0, tables.end).trimEnd().length;
  const insert = (offset: number, lines: readonly string[]): void => {
    if (lines.length > 0) splices.push(insertLines(module, offset || contentEnd, lines));
  };
  const variables: string[] = [];
  const functions: string[] = [];
  for (const [global, heading] of topLevel.headings) {
    if (heading.span !== undefined) splices.push(...headingSplices(heading));
    else if (global.form === 'function') functions.push('', printAdded(global, heading));
    else variables.push(printAdded(global, heading));
  }
  if (tables.variablesEnd > 0) insert(tables.variablesEnd, variables);
  else insert(tables.functionsEnd, paragraph(variables));
  insert(tables.functionsEnd, functions);
  insert(tables.groupsEnd, topLevel.groups);
  const nodes = addedNodes.map(({ node, body }) => `${node.ref} = ${body}`);
  insert(contentEnd, tables.nodes.size === nodes.length ? paragraph(nodes) : nodes);
  // LLVM joins the lists of one name.
  const named = Array.from(
    topLevel.namedMetadata,
    ([name, list]) => `${name} = !{${list.map(({ ref }) => ref).join(', ')}}`,
  );
  insert(contentEnd, paragraph(named));
  const printed = applySplices(text, splices);
  return printed.slice(tables.start, printed.length - (text.length - tables.end));
}

/** `start` is where the source has its `define`. */
export function printFunction(func: FunctionNode, start: number): string {
  const { source, topLevel } = func.module;
  const heading = topLevel.headings.get(func.global);
  if (heading !== undefined && func.isAdded) return printAdded(func.global, heading);
  const body = func.revision > 0 ? new FunctionPrinter(func).print() : [];
  const end = func.bodyStart + func.bodyLength;
  return applyWithin(source.text, start, end, [...headingSplices(heading), ...body]);
}

function headingSplices(heading: Heading | undefined): Splice[] {
  return heading?.span ? [{ ...heading.span, text: heading.text }] : [];
}

function printAdded({ definition }: GlobalNode, { prefix, text, suffix }: Heading): string {
  const heading = `${prefix}${text}${suffix}`;
  if (definition === undefined) return heading;
  const lines = new FunctionPrinter(definition as FunctionNode).printAdded();
  return [`${heading} {`, ...lines, '}'].join('\n');
}

function paragraph(lines: readonly string[]): readonly string[] {
  return lines.length > 0 ? ['', ...lines] : lines;
}
