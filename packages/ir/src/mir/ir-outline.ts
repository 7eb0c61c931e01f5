// Every run needs each function's chip and calling convention, and few need more of the embedded
// IR. Where that is laid out as llc prints it, a few native searches find them.
import { findOutside, lineEndOf } from './scan.js';

export interface FunctionHeader {
  readonly callingConvention: string;
  readonly attributes: { get(name: string): string | undefined };
}

export interface IrOutline {
  readonly triple: string | undefined;
  readonly headers: ReadonlyMap<string, FunctionHeader>;
}

const ENTITY =
  /\n {2}(?:define ([^@\n"]*)@([-\w$.]+)(?=\()|attributes (#\d+) = |target triple = "(.*)")/g;
const HEADER_END = /^(?: (?:local_)?unnamed_addr)?(?: (#\d+))?(?: align \d+| ![\w.]+ !\d+)* \{\r?$/;
const CONVENTION = /(?:^| )(amdgpu_\w+|spir_\w+|\w+cc|cc ?\d+) /;
const ATTRIBUTE = /"([^"]*)"(?:="([^"]*)")?|(\w+)(?:\(((?:[^()]|\([^()]*\))*)\)|=(\d+))?/g;

/** Undefined for IR that llc did not print. A header in any unusual form is left out. */
export function outlineIr(ir: string): IrOutline | undefined {
  if (!/^\s*; ModuleID = /.test(ir)) return undefined;
  let triple: string | undefined;
  const headers = new Map<string, FunctionHeader>();
  const groups = new Map<string, AttributeGroup>();
  const groupOf = (id: string): AttributeGroup => {
    const group = groups.get(id) ?? new AttributeGroup();
    groups.set(id, group);
    return group;
  };
  for (const match of ir.matchAll(ENTITY)) {
    const [, prefix, name, group, foundTriple]: readonly (string | undefined)[] = match;
    const end = match.index + match[0].length;
    const rest = ir.slice(end, lineEndOf(ir, end));
    triple = foundTriple ?? triple;
    if (group !== undefined) groupOf(group).text += rest;
    const tail = name === undefined ? null : headerEnd(rest);
    const callingConvention = CONVENTION.exec(prefix ?? '')?.[1] ?? 'ccc';
    if (name === undefined || tail === null || /\d$/.test(callingConvention)) continue;
    headers.set(name, { callingConvention, attributes: groupOf(tail[1] ?? '') });
  }
  return triple === undefined ? undefined : { triple, headers };
}

function headerEnd(rest: string): RegExpExecArray | null {
  try {
    return HEADER_END.exec(rest.slice(findOutside(rest, 0, rest.length, ' ')));
  } catch {
    // The parameters go on to another line; the full reader will deal with it.
    return null;
  }
}

class AttributeGroup {
  text = '';
  private readonly values = new Map<string, string | undefined>();

  get(name: string): string | undefined {
    if (!this.values.has(name)) this.values.set(name, this.find(name));
    return this.values.get(name);
  }

  private find(name: string): string | undefined {
    const at = this.text.indexOf(`"${name}"="`);
    if (at >= 0) {
      const start = at + name.length + '""="'.length;
      return this.text.slice(start, this.text.indexOf('"', start));
    }
    if (!this.text.includes(name)) return undefined;
    for (const match of this.text.matchAll(ATTRIBUTE)) {
      if ((match[1] ?? match[3]) === name) return match[2] ?? match[4] ?? match[5] ?? '';
    }
    return undefined;
  }
}
