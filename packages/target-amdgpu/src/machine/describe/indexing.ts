/** The values that the index of an indexed move can have, from the scalar code just ahead of it. */
import {
  rangesOverlap,
  registerRange,
  firstRegister,
  type RegisterRange,
  type ValueTerm,
} from '@gpuc/ir';
import type { AsmInstruction } from '../../asm/types.js';
import { modeChangeOf } from '../../isa/modes.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { M0, SCC } from '../../isa/registers.js';
import { possibleResults } from '../../isa/roles.js';
import { scalarResultOf, type Pair } from '../../isa/values/scalar-values.js';
import { registerTerm, UNKNOWN } from '../../isa/values/terms.js';
import { soleForerunner } from './mode-writes.js';

/** Unsigned, with both ends included. */
export interface IndexRange {
  readonly min: number;
  readonly max: number;
}

export const ANY_INDEX: IndexRange = { min: 0, max: 0xffffffff };
/** `s_set_gpr_idx_on` takes this much of its operand. */
const MODE_INDEX: IndexRange = { min: 0, max: 0xff };
/** How many instructions one search may look at. */
const SEARCH_LIMIT = 256;

type RangeOfOperand = (operand: AsmInstruction['operands'][number]) => RegisterRange;

export function indexAt(instruction: AsmInstruction, rangeOf: RangeOfOperand): IndexRange {
  return new IndexSearch(rangeOf).register(M0, instruction);
}

/** For a finding, since the line does not name the registers that it is about. */
export function describeIndexing({ min, max }: IndexRange, isByMode: boolean): string {
  const how = isByMode ? 's_set_gpr_idx_on adds an index' : 'm0 is added';
  const values =
    max >= MODE_INDEX.max ? 'is not known' : min === max ? `is ${min}` : `is from ${min} to ${max}`;
  return `${how} to its register numbers, and that index ${values}`;
}

class IndexSearch {
  private steps = 0;

  constructor(private readonly rangeOf: RangeOfOperand) {}

  register(register: number, before: AsmInstruction): IndexRange {
    const wanted = registerRange(register, 1);
    let at = soleForerunner(before) as AsmInstruction | undefined;
    for (
      ;
      at !== undefined && register !== SCC && this.steps++ < SEARCH_LIMIT;
      at = soleForerunner(at) as AsmInstruction | undefined
    ) {
      const info = opcodeInfo(at.opcode);
      const results = possibleResults(info);
      if (!info.known || at.problem !== undefined || at.flow === 'call' || results === 'any') break;
      const setsIndex = modeChangeOf(info) === 'indexing-on' || info.name === 's_set_gpr_idx_idx';
      if (setsIndex && register === M0) {
        const index = this.term(this.pairsOf(at)[0][0], at);
        return index.max <= MODE_INDEX.max ? index : ANY_INDEX;
      }
      const written = at.operands.slice(0, results).map(this.rangeOf);
      if (!written.some((range) => rangesOverlap(range, wanted))) continue;
      const word =
        written[0] === wanted ? scalarResultOf(info, this.pairsOf(at))?.words.at(0) : undefined;
      return word === undefined ? ANY_INDEX : this.term(word, at);
    }
    return ANY_INDEX;
  }

  /** Only SGPRs and m0 are followed, since other registers may be written without being named. */
  private pairsOf({ operands }: AsmInstruction): Pair[] {
    return operands.map((operand): Pair => {
      if (operand.kind === 'immediate')
        return [operand.float ? UNKNOWN : operand.value | 0, UNKNOWN];
      const isFollowed =
        operand.kind === 'register'
          ? operand.file === 's'
          : operand.kind === 'special' && operand.name === 'm0';
      return [isFollowed ? registerTerm(firstRegister(this.rangeOf(operand))) : UNKNOWN, UNKNOWN];
    });
  }

  private term(term: ValueTerm, at: AsmInstruction): IndexRange {
    if (typeof term === 'number') return { min: term >>> 0, max: term >>> 0 };
    if (term.kind === 'register') return this.register(term.register, at);
    if (term.kind === 'select') {
      const [a, b] = [this.term(term.ifOne, at), this.term(term.ifZero, at)];
      const { condition } = term;
      const isMinimum =
        typeof condition !== 'number' &&
        condition.kind === 'binary' &&
        condition.operator === 'less' &&
        condition.left === term.ifOne &&
        condition.right === term.ifZero;
      return { min: Math.min(a.min, b.min), max: (isMinimum ? Math.min : Math.max)(a.max, b.max) };
    }
    if (term.kind !== 'binary') return ANY_INDEX;
    const [a, b] = [this.term(term.left, at), this.term(term.right, at)];
    const fitting = (min: number, max: number): IndexRange =>
      max <= ANY_INDEX.max ? { min, max } : ANY_INDEX;
    switch (term.operator) {
      case 'and':
        return { min: 0, max: Math.min(a.max, b.max) };
      case 'add':
        return fitting(a.min + b.min, a.max + b.max);
      case 'or':
      case 'xor':
        return fitting(0, a.max + b.max);
      case 'multiply':
        return fitting(a.min * b.min, a.max * b.max);
      case 'shift-left':
        return b.max < 32 ? fitting(a.min * 2 ** b.min, a.max * 2 ** b.max) : ANY_INDEX;
      case 'shift-right':
        return b.max < 32 ? { min: a.min >>> b.max, max: a.max >>> b.min } : ANY_INDEX;
      default:
        return ANY_INDEX;
    }
  }
}
