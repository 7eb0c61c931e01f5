// Fields too wide for the table to list. Its samples show whether one is decimal, hex or signed.
import type { Chip } from '../chips.js';
import type { Form, Modifier, Operand } from '../table/index.js';
import type { UnpackedTable } from '../table/unpack.js';
import { hex } from './bits.js';
import { inlineText } from './literals.js';
import { swizzleText, symbolicText } from './symbolic.js';

type Samples = readonly (string | null)[];

function likeSamples(samples: Samples, value: number, width: number): string | undefined {
  if (value === 0) return samples[0] ?? undefined;
  const [, one, hundred, full] = samples;
  const prefix = one?.slice(0, one.indexOf(':') + 1) ?? '';
  const hasTopBit = value >= 2 ** (width - 1);
  // The field is signed, but this instruction takes no negative value.
  if (hasTopBit && full === null) return undefined;
  const number = hasTopBit && full?.includes('-') ? value - 2 ** width : value;
  // Some are decimal only where an inline constant could hold them.
  const isHex = hundred?.includes('0x') && (one?.includes('0x') || number > 64);
  return prefix + (isHex ? hex(number) : number);
}

export function modifierNumberText(
  { name, bits }: Modifier,
  samples: Samples,
  value: number,
  chip: Chip,
): string | undefined {
  if (name === 'dpp8') {
    return `dpp8:[${Array.from({ length: 8 }, (_, lane) => (value >> (lane * 3)) & 7).join(',')}]`;
  }
  if (value !== 0 && samples[1]?.includes('swizzle')) return `offset:${swizzleText(value, chip)}`;
  return likeSamples(samples, value, bits.length);
}

export function operandNumberText(
  form: Form,
  { role, bits }: Operand,
  samples: Samples,
  value: number,
  chip: Chip,
  table: UnpackedTable,
): string | undefined {
  if (role === 'imm') return inlineText(value) ?? hex(value);
  const symbolic = role === 'simm16' ? symbolicText(form, samples, value, chip, table) : undefined;
  return symbolic ?? likeSamples(samples, value, bits.length);
}
