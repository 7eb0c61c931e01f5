import type { Statement } from './program.js';

/** The scalar registers, and `scc`, whose values a path's own branches have settled. */
export type Constants = ReadonlyMap<string, number>;

export interface Exits {
  readonly untaken: Constants | undefined;
  readonly taken: Constants | undefined;
}

const COMPARISON = /^s_cmp_(eq|lg|lt|le|gt|ge)_([iu])32$/;
const KEEPS_SCC = /^(?!s_)|^s_(?:mov|wait|nop|load|c?branch|clause|delay)/;

/**
 * What is known on each way out of an assembly block; undefined for a way that is ruled out. A
 * branch on an equality settles a register, and copies and sums carry that on.
 */
export function exitsOf(statements: readonly Statement[], entering: Constants): Exits {
  const known = new Map(entering);
  let equality: { register: string; value: number; scc: number } | undefined;
  for (const { opcode, operands, writes, transfer } of statements) {
    const words = operands.split(/,\s*/);
    const [a, b, c] = words.map((word) => known.get(word) ?? literal(word));
    const [, relation = '', sign] = COMPARISON.exec(opcode) ?? [];
    if (transfer !== undefined) known.clear();
    if (!KEEPS_SCC.test(opcode)) known.delete('scc');
    if (!KEEPS_SCC.test(opcode) || writes.includes(equality?.register ?? '')) equality = undefined;
    const derived = words.slice(1).some((word) => known.has(word));
    for (const register of writes) known.delete(register);
    if (derived && opcode === 's_mov_b32' && b !== undefined) known.set(words[0], b);
    if (derived && /^s_add(_co)?_[iu]32$/.test(opcode) && b !== undefined && c !== undefined) {
      known.set(words[0], (b + c) | 0);
    }
    if (relation === '' || b === undefined) continue;
    if (a !== undefined) known.set('scc', Number(holds(relation, sign, a, b)));
    else if (/^(eq|lg)$/.test(relation) && /^s\d+$/.test(words[0])) {
      equality = { register: words[0], value: b, scc: Number(relation === 'eq') };
    }
  }
  const tested = /^s_cbranch_scc([01])$/.exec(statements.at(-1)?.opcode ?? '')?.[1];
  if (tested === undefined) return { untaken: known, taken: known };
  const given = (scc: number): Constants | undefined => {
    if (known.get('scc') === 1 - scc) return undefined;
    return equality?.scc === scc ? new Map(known).set(equality.register, equality.value) : known;
  };
  return { untaken: given(1 - Number(tested)), taken: given(Number(tested)) };
}

function literal(word: string): number | undefined {
  return /^(?:-?\d+|0x[\da-f]+)$/.test(word) ? Number(word) | 0 : undefined;
}

function holds(relation: string, sign: string, a: number, b: number): boolean {
  const difference = sign === 'u' ? (a >>> 0) - (b >>> 0) : a - b;
  if (difference === 0) return ['eq', 'le', 'ge'].includes(relation);
  return relation === 'lg' || relation.startsWith(difference < 0 ? 'l' : 'g');
}
