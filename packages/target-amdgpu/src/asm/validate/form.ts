// Compares one written operation with one form of its mnemonic.
import {
  channelMasks,
  takesSymbol,
  isOptional,
  needsAddressList,
  needsHalves,
  returnsByPolicy,
  takesLdsDirect,
} from '../../isa/assembler/limits.js';
import {
  immediateSpellings,
  modifierNamesOf,
  requiredModifiers,
} from '../../isa/assembler/modifiers.js';
import { takesNamedRegister } from '../../isa/assembler/registers.js';
import {
  mayDropResult,
  needsEvenTuple,
  writtenOperands,
} from '../../isa/assembler/written-operands.js';
import type { Chip } from '../../isa/chips.js';
import { literalSize } from '../../isa/literals.js';
import { takesOff } from '../../isa/spellings.js';
import type { Form, Operand } from '../../isa/table/index.js';
import type { AsmOperand, AsmOperation, AsmRegister } from '../types.js';
import { isAddressList, widthsOf } from './varying-widths.js';
import { choicesFor, spell } from './wording.js';

/** Why a form does not fit. Of several forms, the one that got furthest is reported. */
export type Mismatch = { readonly progress: number } & (
  | { readonly kind: 'count'; readonly wanted: number }
  | { readonly kind: 'operand'; readonly at: number; readonly wanted: () => readonly string[] }
  | { readonly kind: 'needs'; readonly wanted: readonly string[] }
  | { readonly kind: 'modifier'; readonly name: string }
);

const AFTER_OPERANDS = 100;

/** A longer expression, such as a distance between labels, may have any value. */
function isBareSymbol(operand: AsmOperand): boolean {
  return operand.kind === 'symbol' && operand.text.split('@')[0] === operand.name;
}

/** Numbers up to the first are inline constants; from there to the second, none is of any type. */
export const [MOST_INLINE, MOST_PLAIN_LITERAL] = [64, 0x3000];

function isPlainLiteral({ value, float }: { value: number; float: boolean }): boolean {
  return !float && value > MOST_INLINE && value <= MOST_PLAIN_LITERAL;
}

export class FormMatcher {
  /** The names that may stand for its immediate. */
  readonly immediateNames: readonly string[];
  readonly modifierNames: readonly string[];
  private readonly operands: readonly Operand[];
  private readonly required: readonly (readonly string[])[];

  constructor(
    readonly form: Form,
    private readonly chip: Chip,
    private readonly allowsHalves: boolean,
  ) {
    this.immediateNames = immediateSpellings(form, chip);
    this.modifierNames = modifierNamesOf(form, chip);
    this.operands = writtenOperands(form, chip);
    this.required = requiredModifiers(form, chip);
  }

  takes(name: string): boolean {
    const { modifierNames, immediateNames } = this;
    if (modifierNames.includes(name) || immediateNames.includes(name)) return true;
    return name.startsWith('no') && modifierNames.includes(name.slice(2));
  }

  /** The form's operands that the operation should have written. */
  operandsFor({ operands, modifiers }: AsmOperation): readonly Operand[] {
    let wanted = this.operands;
    if (modifiers.some(({ name }) => this.immediateNames.includes(name))) {
      const spelled = wanted.find(({ registers }) => registers === undefined);
      wanted = wanted.filter((operand) => operand !== spelled);
    }
    if (operands.length >= wanted.length) return wanted;
    return wanted.filter((operand) => !isOptional(this.form, operand, this.chip));
  }

  mismatch(operation: AsmOperation): Mismatch | undefined {
    const { operands, modifiers } = operation;
    const wanted = this.operandsFor(operation);
    const stray = modifiers.find(({ name }) => !this.takes(name));
    const missing = this.required.find((names) => !modifiers.some((m) => names.includes(m.name)));
    // A form that the modifiers ask for is the likeliest meaning, whatever its operands.
    const base = stray === undefined && missing === undefined ? AFTER_OPERANDS / 2 : 1;
    if (operands.length !== wanted.length) {
      return { kind: 'count', progress: 0, wanted: wanted.length };
    }
    for (let at = 0; at < operands.length; at++) {
      const choices = this.refusal(wanted[at], operation, at);
      if (choices !== undefined)
        return { kind: 'operand', progress: base + at, at, wanted: choices };
    }
    if (stray !== undefined) {
      // The form that takes the most of the modifiers shows which one is at fault.
      const taken = modifiers.filter(({ name }) => this.takes(name)).length / modifiers.length;
      return { kind: 'modifier', progress: AFTER_OPERANDS / 4 + taken, name: stray.name };
    }
    if (missing !== undefined) {
      // Most mnemonics have a DPP form, which is not what a plain instruction fell short of.
      const progress = this.form.encoding === 'dpp' ? 0.5 : AFTER_OPERANDS / 4 + 1;
      return { kind: 'needs', progress, wanted: missing };
    }
    return this.policyMismatch(operation);
  }

  private policyMismatch({ modifiers }: AsmOperation): Mismatch | undefined {
    const masks = channelMasks(this.form);
    if (masks?.includes(modifiers.find(({ name }) => name === 'dmask')?.value ?? 0) === false) {
      const wanted = masks.map((mask) => `dmask:0x${mask.toString(16)}`);
      return { kind: 'needs', progress: AFTER_OPERANDS, wanted };
    }
    if (!returnsByPolicy(this.form)) return undefined;
    const policy = modifiers.find(({ name }) => name === 'th')?.argument ?? '';
    const hasResult = this.form.operands[0].access !== 'read';
    if (policy.endsWith('RETURN') === hasResult) return undefined;
    return hasResult
      ? { kind: 'needs', progress: AFTER_OPERANDS, wanted: ['th:TH_ATOMIC_RETURN'] }
      : { kind: 'modifier', progress: AFTER_OPERANDS, name: `th:${policy}` };
  }

  /** Undefined if the operand fits; otherwise, what would. */
  private refusal(
    wanted: Operand,
    operation: AsmOperation,
    at: number,
  ): (() => readonly string[]) | undefined {
    const { form, chip } = this;
    const written = operation.operands[at];
    const widths = widthsOf(form, wanted, operation, chip);
    const usual = (): string[] => choicesFor(wanted, widths?.[0]);
    if (written.kind === 'register') {
      if (written.count > 1 && wanted.widthVaries && needsAddressList(form, wanted, chip)) {
        return () => ['a list of VGPRs in brackets'];
      }
      const refusal = this.registerRefusal(wanted, written, widths, usual);
      if (refusal !== undefined || written.file !== 'v' || !wanted.registers?.halves)
        return refusal;
      const usesHalves =
        needsHalves(form) ||
        (this.allowsHalves && operation.operands.some((each) => 'half' in each && each.half));
      if (usesHalves === (written.half !== undefined)) return undefined;
      return () => [
        usesHalves ? 'half of a VGPR, with .l or .h' : 'a whole VGPR, without real-true16',
      ];
    }
    if (written.kind === 'list') {
      const isAddress = wanted.widthVaries && wanted.role === 'vaddr';
      return isAddress && isAddressList(form, written, operation, widths, chip) ? undefined : usual;
    }
    if (written.kind === 'special') return this.takesName(wanted, written.name) ? undefined : usual;
    if (wanted.fixed !== undefined) return usual;
    if (wanted.role === 'offset' && 'float' in written && written.float)
      return () => ['an integer'];
    if (isBareSymbol(written) && wanted.registers && !takesSymbol(wanted, chip)) return usual;
    if (wanted.registers === undefined || wanted.constants === 'literal') return undefined;
    return wanted.constants === 'none' || this.isLiteral(operation, at) ? usual : undefined;
  }

  private registerRefusal(
    wanted: Operand,
    { file, first, count, half }: AsmRegister,
    widths: readonly number[] | undefined,
    usual: () => string[],
  ): (() => readonly string[]) | undefined {
    const { registers, fixed } = wanted;
    const alignment = registers?.alignment[file];
    if (registers === undefined || fixed !== undefined || alignment === undefined) return usual;
    if (widths?.includes(count) === false || (half !== undefined && !registers.halves))
      return usual;
    if (file === 'v' && first >= registers.vgprs) return () => [`a VGPR below v${registers.vgprs}`];
    const isVectorTuple = count > 1 && (file === 'v' || file === 'a');
    const multiple = isVectorTuple && needsEvenTuple(this.form, wanted, this.chip) ? 2 : alignment;
    if (first % multiple === 0) return undefined;
    return () => [`a tuple that starts at a multiple of ${multiple}`];
  }

  private takesName(wanted: Operand, name: string): boolean {
    const { form } = this;
    if (wanted.fixed !== undefined) return name === wanted.fixed;
    if (form.encoding === 'export') return name === (wanted.registers ? 'off' : 'null');
    if (name.endsWith('lds_direct') && !takesLdsDirect(form, wanted)) return false;
    if (wanted.registers === undefined) return false;
    if (name === 'off' && mayDropResult(form, wanted, this.chip)) return true;
    // Where it is no keyword, it is a symbol for the linker.
    if (name === 'off') return takesSymbol(wanted, this.chip) && !takesOff(form.mnemonic);
    return takesNamedRegister(wanted, name);
  }

  /** Whether the operand certainly takes a word of its own. */
  isLiteral({ operands }: AsmOperation, at: number): boolean {
    const written: AsmOperand = operands[at];
    if (written.kind !== 'immediate') return isBareSymbol(written) || spell(written) === 'off';
    const { mnemonic, size } = this.form;
    const bytes = literalSize(mnemonic, operands.length - at, written, size > 4, this.chip);
    return bytes === undefined ? isPlainLiteral(written) : bytes > 0;
  }
}
