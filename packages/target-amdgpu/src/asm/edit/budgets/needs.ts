import { opcodeInfo } from '../../../isa/opcodes/index.js';
import { rolesOf } from '../../../isa/roles.js';
import type { CodeInstruction } from '../../code/instruction.js';
import type { CodeFunction } from '../../function.js';
import { registersEnd } from '../../syntax/count-symbols.js';

/** One past the highest register of each file that some code names, and 1 if it uses vcc. */
export type Needs = Readonly<Record<'v' | 'a' | 's' | 'vcc', number>>;

export const NO_NEEDS: Needs = { v: 0, a: 0, s: 0, vcc: 0 };

function combine(a: Needs, b: Needs, pick: (a: number, b: number) => number): Needs {
  return { v: pick(a.v, b.v), a: pick(a.a, b.a), s: pick(a.s, b.s), vcc: pick(a.vcc, b.vcc) };
}

export function greater(a: Needs, b: Needs): Needs {
  return combine(a, b, Math.max);
}

function isAny(needs: Needs): boolean {
  return Object.values(needs).some(Boolean);
}

/** What edits have made a function need beyond what its own code did, which is `before`. */
export interface Growth {
  readonly func: CodeFunction;
  /** 0 for what has not grown. */
  readonly needs: Needs;
  readonly before: Needs;
}

export function growthOf(func: CodeFunction): Growth | undefined {
  if (func.revision === 0) return undefined;
  const code = func.blocks.flatMap((block) => block.instructions);
  const edited = needsOf(code.filter(({ isEdited }) => isEdited));
  if (!isAny(edited)) return undefined;
  const before = needsOf(code.flatMap((at) => (at.isEdited ? (at.asRead ?? []) : at)));
  const needs = combine(edited, before, (now, then) => (now > then ? now : 0));
  return isAny(needs) ? { func, needs, before } : undefined;
}

function needsOf(code: readonly CodeInstruction[]): Needs {
  const decodable = code.filter(({ opcode }) => !opcode.startsWith('.'));
  const operands = decodable.flatMap((at) => [...at.operands, ...(at.dual?.operands ?? [])]);
  const namesVcc = operands.some((each) => each.kind === 'special' && each.name.startsWith('vcc'));
  return {
    v: registersEnd(operands, 'v'),
    a: registersEnd(operands, 'a'),
    s: registersEnd(operands, 's'),
    vcc: Number(namesVcc || decodable.some(impliesVcc)),
  };
}

function impliesVcc({ opcode, operands }: CodeInstruction): boolean {
  const { impliedMask, fullLength } = rolesOf(opcodeInfo(opcode), undefined, 64);
  return impliedMask !== 'none' && operands.length < fullLength;
}
