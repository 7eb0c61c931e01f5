import { takesOneCount } from '../../isa/spellings.js';
import type { Decoded } from '../syntax/operands.js';
import type { AsmModifier } from '../types.js';

interface Range {
  readonly start: number;
  readonly end: number;
}

/** One expansion of a written line. */
interface Expansion {
  readonly text: string;
  readonly decoded: Decoded;
}

const NUMBER = /^(-?)(0x[\da-f]+|[1-9]\d*|0)$/i;
const SYMBOL_PLUS_NUMBER = /^([\w.$]+@[\w@]+\s*)([-+]\s*\d+)$/;
const NAMES_SYMBOL = /(?<![\w.$])[A-Za-z_.$]/;
const NAME = /\\[\w@+]+|(?<![\w.$])[A-Za-z_.$][\w.$]*/g;
/** What binds more loosely than a sum, here or in C, and a macro's argument, which may. */
const LOOSE_OPERATOR = /^(?!\([^()]*\)\s*(?:[-+]\s*\d+)?$).*[\\&|^=<>]/s;
const LAST_ADDEND = /^(.*[\w.$)])(\s*)([-+])(\s*)([1-9]\d*|0)$/s;

export function put(text: string, { start, end }: Range, content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}

function blankComments(written: string): string {
  return written.replace(/\/\*[^]*?\*\//g, (comment) => ' '.repeat(comment.length));
}

/** The parts of a written statement between its commas, without the mnemonic and outer space. */
export function operandRanges(written: string): Range[] {
  const text = blankComments(written);
  const ranges: Range[] = [];
  let start = /^\S*/.exec(text)?.[0].length ?? 0;
  let depth = 0;
  for (let at = start; at <= text.length; at++) {
    if (text[at] === '(' || text[at] === '[') depth++;
    else if (text[at] === ')' || text[at] === ']') depth--;
    if (at < text.length && (text[at] !== ',' || depth > 0)) continue;
    const part = text.slice(start, at);
    const from = start + part.length - part.trimStart().length;
    if (part.trim() !== '') ranges.push({ start: from, end: from + part.trim().length });
    start = at + 1;
  }
  return ranges;
}

/** The offset of a memory access: its last operand without the modifiers, or for -1 its `offset:`. */
export function offsetRange(
  written: string,
  operand: number,
  modifiers: readonly AsmModifier[],
): Range | undefined {
  const text = blankComments(written);
  const label = /\boffset\s*:\s*/.exec(text);
  const start =
    operand >= 0 ? operandRanges(written)[operand].start : label && label.index + label[0].length;
  if (start === null) return undefined;
  const others = modifiers.map(({ name }) => `|\\s+${name}\\b`).join('');
  const end = start + text.slice(start).search(new RegExp(`\\s*(?:,|$)${others}`));
  // A parameter that follows a space may stand for modifiers.
  return /[\w)]\s+\\/.test(text.slice(start, end)) ? undefined : { start, end };
}

/** Gives one comma-separated part a new spelling. */
export function respellOperand(
  written: string,
  operand: number,
  change: (old: string) => string,
): string {
  const range = operandRanges(written)[operand];
  return put(written, range, change(written.slice(range.start, range.end)));
}

/** Adds to an operand, keeping its symbols and its base. `bits` is the width that it wraps at. */
export function addTo(written: string, amount: number, bits: 16 | 32): string {
  const literal = /^lit\((.*)\)$/.exec(written)?.[1];
  if (literal !== undefined) return `lit(${addTo(literal, amount, bits)})`;
  const number = NUMBER.exec(written);
  if (number !== null) {
    const old = Number(number[2]) * (number[1] ? -1 : 1);
    const value = old >= 2 ** (bits - 1) ? (old + amount) % 2 ** bits : old + amount;
    const digits = Math.abs(value);
    return (value < 0 ? '-' : '') + (/x/i.test(written) ? `0x${digits.toString(16)}` : digits);
  }
  // In `a == b`, a plain `+4` would bind to `b` alone.
  const whole = /&&|\|\||[=!<>]=|<>|(?<![<>])[<>](?![<>])/.test(written) ? `(${written})` : written;
  const [, symbol = whole, addend = '0'] = SYMBOL_PLUS_NUMBER.exec(written) ?? [];
  const sum = Number(addend.replace(/\s/g, '')) + amount;
  return `${symbol}${sum < 0 ? '' : '+'}${sum}`;
}

/**
 * Spells `text` so as to keep what `written` says in every field that stays the same in all the
 * expansions of its line.
 */
export function respell(
  written: string,
  expansions: readonly Expansion[],
  text: string,
  wanted: Decoded,
): string {
  const olds = expansions.map(({ decoded }) => decoded);
  const alike = (old: Decoded): boolean =>
    old.opcode === wanted.opcode && old.operands.length === wanted.operands.length;
  if (!olds.every(alike) || !written.toLowerCase().startsWith(wanted.opcode)) return text;
  const kept =
    wanted.operands.length === 0
      ? respellCounts(written, olds, wanted)
      : respellOperands(written, expansions, text, wanted);
  return kept ?? text;
}

/** Whether the new spelling still names every symbol and macro parameter that the old one did. */
export function keepsNames(
  written: string,
  respelled: string,
  { opcode, modifiers }: Decoded,
): boolean {
  const namesIn = (text: string): string[] => blankComments(text).match(NAME) ?? [];
  const own = new Set([...namesIn(respelled), ...modifiers.map(({ name }) => name)]);
  const isDirective = (name: string, place: number): boolean => place === 0 && name.startsWith('.');
  return namesIn(written).every(
    (name, place) => own.has(name) || name.toLowerCase() === opcode || isDirective(name, place),
  );
}

/** Whether expanding the statement has put anything into it. */
export function hasSubstitution(written: string, expanded: string): boolean {
  const bare = (text: string): string => blankComments(text).replace(/\s/g, '');
  return bare(written) !== bare(expanded);
}

function respellOperands(
  written: string,
  expansions: readonly Expansion[],
  text: string,
  wanted: Decoded,
): string | undefined {
  const olds = expansions.map(({ decoded }) => decoded);
  const [ranges, newRanges] = [operandRanges(written), operandRanges(text)];
  const plain = [...olds, wanted].every((each) => each.modifiers.length === 0 && !each.wrapped);
  if (!plain || wanted.dual || ranges.length !== wanted.operands.length) return undefined;
  if (newRanges.length !== ranges.length) return undefined;
  return ranges.reduceRight((result, range, at) => {
    const value = JSON.stringify(wanted.operands[at]);
    if (olds.every((old) => JSON.stringify(old.operands[at]) === value)) return result;
    const valueIn = ({ operands }: Decoded): number | undefined =>
      operands[at].kind === 'immediate' ? operands[at].value : undefined;
    const count = takesOneCount(wanted.opcode) ? written.slice(range.start, range.end) : '';
    const counts = expansions.map(({ text, decoded }) => {
      const part = operandRanges(text).at(at);
      return { argument: text.slice(part?.start, part?.end), value: valueIn(decoded) };
    });
    const kept = recount(count, counts, valueIn(wanted));
    return put(result, range, kept ?? text.slice(newRanges[at].start, newRanges[at].end));
  }, written);
}

/** For a list such as `vmcnt(n) & lgkmcnt(0)`. */
function respellCounts(
  written: string,
  olds: readonly Decoded[],
  wanted: Decoded,
): string | undefined {
  const [{ modifiers }] = olds;
  const groups = groupsOf(blankComments(written), wanted.opcode.length);
  const spelledOut = (old: Decoded): boolean =>
    old.modifiers.length === groups.length &&
    old.modifiers.every(({ name }, at) => groups[at].name === name);
  if (groups.length === 0 || !olds.every(spelledOut)) return undefined;
  if (wanted.modifiers.some(({ argument }) => argument === '')) return undefined;
  const spell = ({ name, argument }: AsmModifier): string => `${name}(${argument})`;
  const parts = groups.flatMap((group, at) => {
    const now = wanted.modifiers.find(({ name }) => name === group.name);
    if (now === undefined) return [];
    const same = olds
      .map((old) => old.modifiers[at])
      .every((old) =>
        now.value === undefined ? old.argument === now.argument : old.value === now.value,
      );
    const own = written.slice(group.start, group.end);
    if (same) return [own];
    const counts = olds.map((old) => old.modifiers[at]);
    const count = /^\w+cnt\s*\((.*)\)$/s.exec(own)?.[1] ?? '';
    return [spell({ ...now, argument: recount(count, counts, now.value) ?? now.argument })];
  });
  const added = wanted.modifiers.filter((now) => !modifiers.some(({ name }) => name === now.name));
  const fallback = wanted.opcode === 's_delay_alu' ? ' | ' : ' ';
  const separator = groups.length > 1 ? written.slice(groups[0].end, groups[1].start) : fallback;
  const list = [...parts, ...added.map(spell)].join(separator);
  return put(written, { start: groups[0].start, end: groups[groups.length - 1].end }, list);
}

/** Takes one off `n+1` to make `n`. Undefined if it names no symbol, or has several old values. */
function recount(
  count: string,
  expanded: readonly Pick<AsmModifier, 'argument' | 'value'>[],
  wanted: number | undefined,
): string | undefined {
  const old = expanded.at(0)?.value;
  if (old === undefined || wanted === undefined || expanded.some(({ value }) => value !== old))
    return undefined;
  if (!NAMES_SYMBOL.test(blankComments(count))) return undefined;
  const written = count.trim();
  // Under `.altmacro` a parameter looks like a symbol, so only its expansion shows the operators.
  const spellings = [written, ...expanded.map(({ argument }) => argument.trim())];
  const isLoose = spellings.some((spelling) => LOOSE_OPERATOR.test(spelling));
  return offsetBy(isLoose ? `(${written})` : written, wanted - old);
}

function offsetBy(term: string, amount: number): string {
  const [, rest = term, before = '', sign = '+', after = '', digits = '0'] =
    LAST_ADDEND.exec(term) ?? [];
  const sum = Number(sign + digits) + amount;
  return sum === 0 ? rest : `${rest}${before}${sum < 0 ? '-' : '+'}${after}${Math.abs(sum)}`;
}

function groupsOf(written: string, from: number): (Range & { name: string })[] {
  const groups: (Range & { name: string })[] = [];
  const opening = /(\w+)\s*\(/g;
  opening.lastIndex = from;
  for (let match = opening.exec(written); match !== null; match = opening.exec(written)) {
    let at = opening.lastIndex;
    for (let depth = 1; depth > 0 && at < written.length; at++) {
      if (written[at] === '(') depth++;
      else if (written[at] === ')') depth--;
    }
    groups.push({ name: match[1], start: match.index, end: at });
    opening.lastIndex = at;
  }
  return groups;
}
