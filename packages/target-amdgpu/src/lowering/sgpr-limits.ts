// llc raises a kernel's `amdgpu-num-sgpr` to the count of SGPRs that it starts with. MIR does not
// count those that are padding or preloaded arguments, so a resumed llc would have fewer to allocate.
import { fromIr, functionsOf, IR_NAME } from './mir-text.js';

const LIMIT = '"amdgpu-num-sgpr"';
const GROUP = /^ +attributes #(\d+) = \{(.*)\}$/gm;
const KERNEL = new RegExp(
  String.raw`^( +)(define [^@\n]*\bamdgpu_kernel [^@\n]*@(${IR_NAME})\(.*\)[^#\n]* #)(\d+)\b`,
  'gm',
);
/** llc ignores a limit that leaves nothing beside the special SGPRs, of which there are up to six. */
const MOST_RESERVED = 6;

/** Kernels share attribute groups, so each gets its own, on the line of its definition. */
export function raiseSgprLimits(mir: string): string {
  if (!mir.includes(LIMIT)) return mir;
  const groups = new Map([...mir.matchAll(GROUP)].map(([, id, text]) => [Number(id), text]));
  const documents = functionsOf(mir);
  let lastId = [...groups.keys()].reduce((a, b) => Math.max(a, b), 0);
  return mir.replace(KERNEL, (line, indent: string, head: string, name: string, id: string) => {
    const attributes = groups.get(Number(id)) ?? '';
    const [stated = '', limit = '0'] = new RegExp(`${LIMIT}="(\\d+)"`).exec(attributes) ?? [];
    const inputs = inputSgprCount(documents.get(fromIr(name)) ?? '');
    if (Number(limit) <= MOST_RESERVED || Number(limit) >= inputs) return line;
    const raised = attributes.replace(stated, `${LIMIT}="${inputs}"`);
    lastId++;
    return `${indent}attributes #${lastId} = {${raised}} ${head}${lastId}`;
  });
}

function inputSgprCount(document: string): number {
  const inputs = /^ {2}argumentInfo:\n(?: {4}.*\n)*/m.exec(document)?.[0] ?? '';
  return Math.max(0, ...[...inputs.matchAll(/sgpr(\d+)/g)].map(([, index]) => Number(index) + 1));
}
