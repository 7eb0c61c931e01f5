// Faults that remain once each operand fits a form.
import * as limits from '../../isa/assembler/limits.js';
import { offsetRange } from '../../isa/assembler/modifiers.js';
import type { Chip } from '../../isa/chips.js';
import type { Form } from '../../isa/table/index.js';
import type { AsmOperand, AsmOperation } from '../types.js';
import type { FormMatcher } from './form.js';
import { counted, spell } from './wording.js';

/** An operation, and a form that each of its operands fits. */
export interface Match {
  readonly operation: AsmOperation;
  readonly matcher: FormMatcher;
}

export function combinationFault(match: Match, chip: Chip): string | undefined {
  const { operation, matcher } = match;
  for (const { name, value } of operation.modifiers) {
    const range = offsetRange(matcher.form, name, chip);
    if (range !== undefined && value !== undefined && (value < range[0] || value > range[1])) {
      const expected = range[1] === 0 ? 'no offset' : range.join(' to ');
      return `'${name}:${value}' is out of range; expected ${expected}`;
    }
  }
  const { scalars, literals } = sharedInputs(match);
  const limit = limits.constantBusLimit(matcher.form, chip);
  if (literals.size > 1) return tooMany(operation.opcode, literals, '1 literal');
  if (scalars.size + literals.size > limit) {
    const most = `${counted(limit, 'scalar register')} or ${limit > 1 ? 'literals' : 'literal'}`;
    return tooMany(operation.opcode, [...scalars, ...literals], most);
  }
  if (!limits.forbidsPartialOverlap(matcher.form)) return undefined;
  const [result, , , sum] = operation.operands;
  if (result.kind !== 'register' || sum.kind !== 'register' || sum.file !== result.file) {
    return undefined;
  }
  if (sum.first === result.first || Math.abs(sum.first - result.first) >= sum.count)
    return undefined;
  return `'${spell(sum)}' must be the result '${spell(result)}', or lie apart from it`;
}

export function dualFault(x: Match, y: Match, chip: Chip): string | undefined {
  const [ofX, ofY] = [sharedInputs(x), sharedInputs(y)];
  const literals = new Set([...ofX.literals, ...ofY.literals]);
  if (literals.size > 1) return tooMany(x.operation.opcode, literals, '1 literal');
  const [first, second] = [x.operation.operands[0], y.operation.operands[0]];
  const both = (a: AsmOperand, b: AsmOperand): string => `'${spell(a)}' and '${spell(b)}'`;
  const isLong = x.matcher.form.size > 8 && literals.size === 0;
  if (isLong ? overlap(first, second) : shareBank(first, second, 2)) {
    return `the results ${both(first, second)} must be ${isLong ? 'apart' : 'one even and one odd'}`;
  }
  if (!limits.dualSourcesMayClash(x.matcher.form, y.matcher.form, chip)) return undefined;
  const [sourcesOfX, sourcesOfY] = [sourcesOf(x), sourcesOf(y)];
  for (const [place, a] of sourcesOfX) {
    const b = sourcesOfY.get(place);
    if (b === undefined || (chip.hasLongDual && spell(a) === spell(b))) continue;
    const banks = place === 2 && !isLong ? 2 : limits.DUAL_SOURCE_BANKS;
    if (shareBank(a, b, banks)) return `${both(a, b)} must differ modulo ${banks}`;
  }
  return undefined;
}

function tooMany(opcode: string, inputs: Iterable<string>, most: string): string {
  return `'${opcode}' reads ${[...inputs].map((input) => `'${input}'`).join(' and ')}; expected at most ${most}`;
}

/** The different inputs that all lanes share, other than inline constants. */
function sharedInputs({ operation, matcher }: Match): Record<'scalars' | 'literals', Set<string>> {
  const { form } = matcher;
  const scalars = new Set(limits.impliedScalars(form));
  const literals = new Set<string>();
  const wanted = matcher.operandsFor(operation);
  const isMaskLeftOut = wanted.length < form.operands.length && form.implicitReads.includes('vcc');
  if (isMaskLeftOut) scalars.add('vcc');
  operation.operands.forEach((written, at) => {
    if (wanted[at].access !== 'read' || !isShared(written, form)) return;
    const isNamed = written.kind === 'special' && written.name !== 'off';
    if (written.kind === 'register' || isNamed) scalars.add(spell(written));
    else if (wanted[at].registers === undefined) {
      if (wanted[at].literalType?.startsWith('k')) literals.add(spell(written));
    } else if (matcher.isLiteral(operation, at)) literals.add(spell(written));
  });
  // One literal may be written in two ways: as a float and as its bits, or with a sign.
  const isAmbiguous = operation.operands.some(
    (each) => each.kind === 'immediate' && (each.float || each.value < 0),
  );
  return { scalars, literals: isAmbiguous ? new Set([...literals].slice(0, 1)) : literals };
}

function isShared(operand: AsmOperand, form: Form): boolean {
  if (operand.kind === 'register') return operand.file === 's' || operand.file === 'ttmp';
  if (operand.kind !== 'special') return operand.kind !== 'list';
  if (operand.name === 'm0') return !limits.readsM0Freely(form);
  return operand.name !== 'null' && !operand.name.endsWith('lds_direct');
}

function sourcesOf({ operation, matcher: { form } }: Match): Map<number, AsmOperand> {
  const sources = new Map<number, AsmOperand>();
  operation.operands.forEach((operand, at) => {
    const place = form.operands[at].access === 'both' ? 2 : limits.dualSourcePlace(form, at);
    if (place >= 0 && operand.kind === 'register') sources.set(place, operand);
  });
  return sources;
}

function shareBank(a: AsmOperand, b: AsmOperand, banks: number): boolean {
  if (a.kind !== 'register' || b.kind !== 'register' || a.file !== 'v' || b.file !== 'v')
    return false;
  const distance = (((b.first - a.first) % banks) + banks) % banks;
  return distance < a.count || banks - distance < b.count;
}

function overlap(a: AsmOperand, b: AsmOperand): boolean {
  if (a.kind !== 'register' || b.kind !== 'register') return false;
  return a.first < b.first + b.count && b.first < a.first + a.count;
}
