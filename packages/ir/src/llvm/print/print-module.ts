import { applySplices } from '../../source/splice.js';
import type { ModuleNode } from '../model/module.js';
import { insertLines, removeSpan } from './lines.js';
import { FunctionPrinter } from './print-function.js';

export function printModule(module: ModuleNode): string {
  const { source, tables, addedDeclarations, addedNodes } = module;
  const { text } = source;
  const edited = module.functions.filter((func) => func.revision > 0);
  const splices = edited.flatMap((func) => new FunctionPrinter(func).print());
  if (edited.length > 0) {
    for (const directive of tables.useListOrders) splices.push(removeSpan(text, directive));
  }
  const contentEnd = text.slice(0, tables.end).trimEnd().length;
  if (addedDeclarations.length > 0) {
    const lines = addedDeclarations.flatMap((declaration) => ['', declaration]);
    splices.push(insertLines(module, tables.functionsEnd || contentEnd, lines));
  }
  if (addedNodes.size > 0) {
    const lines = Array.from(addedNodes, ([body, { ref }]) => `${ref} = ${body}`);
    const isFirst = tables.nodes.size === addedNodes.size;
    splices.push(insertLines(module, contentEnd, isFirst ? ['', ...lines] : lines));
  }
  const printed = applySplices(text, splices);
  return printed.slice(tables.start, printed.length - (text.length - tables.end));
}
