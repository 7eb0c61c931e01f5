import { didYouMean } from '@gpuc/ir';
import { isOnlyOnOldChips, relativesOfOldChips } from '../../isa/assembler/limits.js';
import { waitFields } from '../../isa/assembler/modifiers.js';
import { oldSpellingsOf } from '../../isa/assembler/old-spellings.js';
import type { Chip } from '../../isa/chips.js';
import { instructionTable, type Form, type InstructionTable } from '../../isa/table/index.js';
import { isKnownFlag } from '../syntax/flags.js';
import type { Decoded } from '../syntax/operands.js';
import type { AsmOperation } from '../types.js';
import { combinationFault, dualFault, type Match } from './combinations.js';
import { FormMatcher, type Mismatch } from './form.js';
import { registerFault } from './registers.js';
import { counted, either, spell } from './wording.js';

/** Searching every mnemonic for a near one is slow, and a file for another chip has hundreds. */
const MOST_SUGGESTIONS = 10;

/** Says what a chip's assembler would refuse in an instruction. */
export class Validator {
  private readonly table: InstructionTable | undefined;
  private readonly matchers = new Map<string, readonly FormMatcher[]>();
  private suggestions = 0;

  /** Without a wave size, the lane masks of either are accepted. */
  constructor(
    private readonly chip: Chip,
    private readonly waveSize: number | undefined,
    private readonly allowsHalves: boolean,
  ) {
    this.table = instructionTable(chip);
  }

  mnemonicFault(opcode: string): string | undefined {
    const { table, chip } = this;
    const tables = table ? [table] : relativesOfOldChips();
    if (tables.some((each) => each.forms(opcode).length > 0)) return undefined;
    if (table === undefined && isOnlyOnOldChips(opcode)) return undefined;
    const names = table && this.suggestions++ < MOST_SUGGESTIONS ? table.mnemonics() : [];
    return `'${opcode}' is neither an instruction of ${chip.name} nor a macro defined so far${didYouMean(opcode, names)}`;
  }

  operandFault(instruction: Decoded): string | undefined {
    const { chip } = this;
    const { dual } = instruction;
    for (const operand of [...instruction.operands, ...(dual?.operands ?? [])]) {
      // As an export's target, `null` is no register.
      const isTarget = this.matchersOf(instruction.opcode).at(0)?.form.encoding === 'export';
      const fault =
        isTarget && spell(operand) === 'null' ? undefined : registerFault(operand, chip);
      if (fault !== undefined) return fault;
    }
    const fault = this.counterFault(instruction) ?? repeatedFlag(instruction);
    if (fault !== undefined) return fault;
    if (this.table === undefined) return this.faultWithoutTable(instruction);
    const matches = this.matchesOf(instruction, dual && 'vopd-x');
    if (typeof matches === 'string') return matches;
    if (dual === undefined) return unlessAnyPasses(matches, (one) => combinationFault(one, chip));
    const seconds = this.mnemonicFault(dual.opcode) ?? this.matchesOf(dual, 'vopd-y');
    if (typeof seconds === 'string') return seconds;
    const pairs = matches.flatMap((x) => seconds.map((y) => [x, y]));
    return unlessAnyPasses(pairs, ([x, y]) => dualFault(x, y, chip));
  }

  private counterFault({ opcode, modifiers }: AsmOperation): string | undefined {
    if (opcode !== 's_waitcnt') return undefined;
    const fields = waitFields(this.chip);
    for (const { name, value = 0 } of modifiers) {
      const most = fields.get(name.replace(/_sat$/, ''));
      if (most === undefined) {
        return `'${name}' is no counter of 's_waitcnt'; expected ${either([...fields.keys()])}`;
      }
      if (fields.has(name) && (value < 0 || value > most)) {
        return `'${name}(${value})' is out of range; expected 0 to ${most}`;
      }
    }
    return undefined;
  }

  /** On gfx6 and gfx7: what later chips agree on, which is the flags and the first operand's width. */
  private faultWithoutTable({ opcode, operands, modifiers }: AsmOperation): string | undefined {
    const stray = modifiers.find(({ name, argument }) => argument === '' && !isKnownFlag(name));
    if (stray !== undefined) return `'${opcode}' takes no '${stray.name}'`;
    const first = operands.at(0);
    const wanted = relativesOfOldChips()
      .flatMap((table) => table.forms(opcode))
      .map((form) => form.operands.at(0));
    if (first?.kind !== 'register' || wanted.some((o) => o?.widthVaries || o?.isLaneMask)) {
      return undefined;
    }
    const widths = [...new Set(wanted.flatMap((operand) => operand?.registers?.width ?? []))];
    if (widths.length === 0 || widths.includes(first.count)) return undefined;
    return `operand 1 of '${opcode}' is '${spell(first)}'; expected ${counted(Math.min(...widths), 'register')}`;
  }

  /** The forms that fit, or why none does. */
  private matchesOf(written: AsmOperation, half: Form['encoding'] | undefined): Match[] | string {
    const all = this.matchersOf(written.opcode);
    const matchers = all.filter(({ form: { encoding } }) =>
      half === undefined ? encoding !== 'vopd-x' && encoding !== 'vopd-y' : encoding === half,
    );
    if (all.length === 0) return `'${written.opcode}' does not exist in wave${this.waveSize}`;
    if (matchers.length === 0) {
      if (half === undefined) return `'${written.opcode}' needs a second half after '::'`;
      return `'${written.opcode}' can't stand ${half === 'vopd-x' ? 'before' : 'after'} '::'`;
    }
    const operation = withFlagsAsModifiers(written, matchers);
    const mismatches = matchers.map((matcher) => matcher.mismatch(operation));
    const fitting = matchers.filter((_, at) => mismatches[at] === undefined);
    if (fitting.length > 0) return fitting.map((matcher) => ({ operation, matcher }));
    return explain(operation, matchers, mismatches as Mismatch[]);
  }

  private matchersOf(opcode: string): readonly FormMatcher[] {
    let matchers = this.matchers.get(opcode);
    if (matchers === undefined) {
      matchers = (this.table?.forms(opcode) ?? [])
        .filter(({ waveSize }) => !waveSize || !this.waveSize || waveSize === this.waveSize)
        .flatMap((form) => [form, ...oldSpellingsOf(form, this.chip)])
        .map((form) => new FormMatcher(form, this.chip, this.allowsHalves));
      this.matchers.set(opcode, matchers);
    }
    return matchers;
  }
}

function repeatedFlag({ modifiers }: AsmOperation): string | undefined {
  const flags = modifiers.filter(({ argument }) => argument === '').map(({ name }) => name);
  const twice = flags.find((name, at) => flags.indexOf(name) < at);
  return twice === undefined ? undefined : `'${twice}' is given twice`;
}

function unlessAnyPasses<T>(
  items: readonly T[],
  faultOf: (item: T) => string | undefined,
): string | undefined {
  return items.some((item) => faultOf(item) === undefined) ? undefined : faultOf(items[0]);
}

/** A flag with no operand ahead of it, or after a comma, is parsed as a symbol. */
function withFlagsAsModifiers(
  operation: AsmOperation,
  matchers: readonly FormMatcher[],
): AsmOperation {
  const { opcode, operands, modifiers } = operation;
  const last = operands.at(-1);
  if (last?.kind !== 'symbol' || !isKnownFlag(last.text)) return operation;
  if (!matchers.some((matcher) => matcher.takes(last.text))) return operation;
  const flag = { name: last.text, value: undefined, argument: '' };
  const shorter = { opcode, operands: operands.slice(0, -1), modifiers: [flag, ...modifiers] };
  return withFlagsAsModifiers(shorter, matchers);
}

function explain(
  { opcode, operands, modifiers }: AsmOperation,
  matchers: readonly FormMatcher[],
  mismatches: readonly Mismatch[],
): string {
  const unknown = modifiers.find(({ name }) => !matchers.some((matcher) => matcher.takes(name)));
  if (unknown !== undefined) {
    const names = matchers.flatMap((each) => [...each.modifierNames, ...each.immediateNames]);
    return `'${opcode}' takes no '${unknown.name}'${didYouMean(unknown.name, names)}`;
  }
  const furthest = Math.max(...mismatches.map(({ progress }) => progress));
  const nearest = mismatches.filter(({ progress }) => progress === furthest);
  const [first] = nearest;
  switch (first.kind) {
    case 'count': {
      const counts = new Set(nearest.flatMap((each) => (each.kind === 'count' ? each.wanted : [])));
      const wanted = either([...counts].sort().map(String));
      return `'${opcode}' has ${counted(operands.length, 'operand')}; expected ${wanted}`;
    }
    case 'operand': {
      const choices = nearest.flatMap((each) => (each.kind === 'operand' ? each.wanted() : []));
      const written = spell(operands[first.at]);
      return `operand ${first.at + 1} of '${opcode}' is '${written}'; expected ${either([...new Set(choices)])}`;
    }
    case 'needs':
      return `with these operands, '${opcode}' needs ${either(first.wanted.map((name) => `'${name}'`))}`;
    case 'modifier':
      return `with these operands and modifiers, '${opcode}' takes no '${first.name}'`;
  }
}
