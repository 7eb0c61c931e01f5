import type { Operand } from '../../isa/table/index.js';
import type { AsmOperand } from '../types.js';

const FILE_NAMES = { v: 'VGPR', a: 'AGPR', s: 'SGPR' } as const;

/** As it would be written, had it no symbols. */
export function spell(operand: AsmOperand): string {
  switch (operand.kind) {
    case 'register': {
      const { file, first, count, half } = operand;
      const range = count === 1 ? `${first}` : `[${first}:${first + count - 1}]`;
      return file + range + (half === undefined ? '' : `.${half}`);
    }
    case 'list':
      return `[${operand.registers.map(spell).join(', ')}]`;
    case 'special':
      return operand.name;
    case 'immediate':
      return `${operand.value}`;
    case 'symbol':
      return operand.text;
  }
}

export function either(choices: readonly string[]): string {
  if (choices.length < 2) return choices.join('');
  return `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Each kind of thing that the operand takes. */
export function choicesFor({ registers, fixed, constants }: Operand, width?: number): string[] {
  if (fixed !== undefined) return [`'${fixed}'`];
  if (registers === undefined) return ['a constant'];
  const files = (['v', 'a', 's'] as const).filter((file) => file in registers.alignment);
  const constant = { none: [], inline: ['an inline constant'], literal: ['a constant'] }[constants];
  return [...files.map((file) => counted(width ?? registers.width, FILE_NAMES[file])), ...constant];
}
