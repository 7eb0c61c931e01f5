import { quote } from './scan.js';
import type { MirInstructionParts, MirMemoryOperand, MirOperand } from './types.js';

/** Spells an instruction from its decoded fields. */
export function printMirInstruction(parts: MirInstructionParts): string {
  const operands = parts.operands.map(printMirOperand);
  const results = operands.slice(0, parts.resultCount).join(', ');
  const sources = [...operands.slice(parts.resultCount), ...parts.attachments].join(', ');
  const memory = parts.memoryOperands.map(printMemoryOperand).join(', ');
  return words(
    results && `${results} =`,
    ...parts.flags,
    parts.opcode,
    sources,
    memory && '::',
    memory,
  );
}

/** Spells an operand from its fields: `printMirOperand({ ...operand, flags: [] })`. */
export function printMirOperand(operand: MirOperand): string {
  const targetFlags = operand.targetFlags && `target-flags(${operand.targetFlags})`;
  return words(targetFlags, ...operand.flags, spellValue(operand));
}

function spellValue(operand: MirOperand): string {
  const { name } = operand;
  switch (operand.kind) {
    case 'physical':
      return `$${name}${registerSuffix(operand)}`;
    case 'virtual':
      return `%${name}${registerSuffix(operand)}`;
    case 'immediate':
    case 'float':
      return words(operand.type, name);
    case 'block':
    case 'frame-index':
      return `%${name}`;
    case 'subregister-index':
      return `%subreg.${name}`;
    case 'global':
      return `@${quote(name)}${spellOffset(operand.value)}`;
    case 'symbol':
      return `&${quote(name)}${spellOffset(operand.value)}`;
    case 'intrinsic':
      return `intrinsic(@${quote(name)})`;
    case 'metadata':
      return `!${name}`;
    case 'predicate':
      return `${operand.text.startsWith('int') ? 'int' : 'float'}pred(${name})`;
    case 'register-mask':
    case 'other':
      return name;
  }
}

function registerSuffix({ subregister, registerClass, tiedTo, type }: MirOperand): string {
  return (
    (subregister === undefined ? '' : `.${subregister}`) +
    (registerClass === undefined ? '' : `:${registerClass}`) +
    (tiedTo === undefined ? '' : `(tied-def ${tiedTo})`) +
    (type === undefined ? '' : `(${type})`)
  );
}

/** Spells a memory operand, with its parentheses. */
export function printMemoryOperand(operand: MirMemoryOperand): string {
  const { loads, stores, pointer, alignment, baseAlignment, addressSpace } = operand;
  const preposition = loads && stores ? 'on' : loads ? 'from' : 'into';
  let text = words(
    ...operand.flags,
    loads ? 'load' : '',
    stores ? 'store' : '',
    operand.syncScope && `syncscope("${operand.syncScope}")`,
    operand.ordering,
    operand.failureOrdering,
    operand.type === undefined ? String(operand.size ?? 'unknown-size') : `(${operand.type})`,
    pointer && `${preposition} ${pointer.text}${spellOffset(operand.offset)}`,
  );
  if (alignment !== operand.size) text += `, align ${alignment ?? 1}`;
  if (baseAlignment !== alignment) text += `, basealign ${baseAlignment ?? 1}`;
  for (const [name, node] of operand.metadata) text += `, !${name} ${node}`;
  return addressSpace === 0 ? `(${text})` : `(${text}, addrspace ${addressSpace})`;
}

function spellOffset(offset: number): string {
  return offset === 0 ? '' : ` ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}`;
}

function words(...parts: readonly (string | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}
