// llc compiles callees ahead of their callers, so that it knows a kernel's stack and registers when
// it writes the descriptor. A resumed llc goes by the order of the IR inside the MIR instead.
import { fromIr, fromYaml, IR_NAME } from './mir-text.js';

const DEFINITION = new RegExp(
  String.raw`^ +define [^@\n]*@(${IR_NAME})\(.*\{\n(?:(?: .*)?\n)*? {2}\}\n`,
  'gm',
);
const MACHINE_FUNCTION = /^name: +(.*)/gm;

/** Sorts the IR's definitions as the machine functions are, which is as llc compiled them. */
export function restoreFunctionOrder(mir: string): string {
  const end = mir.search(/^name: /m);
  if (end < 0) return mir;
  const [head, functions] = [mir.slice(0, end), mir.slice(end)];
  const names = [...functions.matchAll(MACHINE_FUNCTION)].map(([, name]) => fromYaml(name));
  const ranks = new Map(names.map((name, rank) => [name, rank]));
  const sorted = [...head.matchAll(DEFINITION)]
    .map(([text, name]) => ({ text, rank: ranks.get(fromIr(name)) ?? names.length }))
    .sort((a, b) => a.rank - b.rank);
  let next = 0;
  return head.replace(DEFINITION, () => sorted[next++].text) + functions;
}
