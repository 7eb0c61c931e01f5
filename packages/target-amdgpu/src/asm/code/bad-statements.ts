import { GpucError } from '@gpuc/ir';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { needsOperands } from '../../isa/syntax-facts.js';
import { instructionTable } from '../../isa/table/index.js';
import { isKnownFlag } from '../syntax/flags.js';
import type { CodeInstruction } from './instruction.js';
import type { Program } from './program.js';

/** A name in a register's brackets: `v[base+1]`. */
const SYMBOLIC_REGISTER = /\[(?<=[vsacp][ \t]*\[)[^[\]\n]*[A-Za-z_.$]/;
/** After the mnemonic, a word that is not one of the commonest in code without symbols. */
const MAY_NAME_SYMBOL =
  /[^\w.$](?!(?:[vsa]\d+|[vsa](?=\[)|vcc|exec|off|offen|offset(?=:)|\w+cnt(?=\())(?![\w.$]))[A-Za-z_.$]/;
/** What is left of a register's name reads as a symbol. */
const CUT_REGISTER = /^(?:[vsaem]|vc|ex|exe|(?:vcc|exec)_[lh]?)$/;

/**
 * Operands are decoded on demand, but an undefined symbol is an error whether or not a pass asks. A
 * compiler defines what it uses, so in its output only registers are looked at ahead of need.
 */
export function checkOperands({ isCompiled, sections, unusual }: Program): void {
  const suspect = isCompiled ? SYMBOLIC_REGISTER : MAY_NAME_SYMBOL;
  for (const items of isCompiled ? [unusual] : sections.map((section) => section.items)) {
    for (const item of items) {
      if (item.kind !== 'instruction' || !suspect.test(item.text)) continue;
      try {
        void item.decoded;
      } catch (error) {
        // An instruction from a later chip may have a syntax of its own.
        if (isKnown(item) || SYMBOLIC_REGISTER.test(item.text)) throw error;
      }
    }
  }
}

/** A last line that has no line end and is no whole instruction has lost its end. */
export function refuseCutStatement(program: Program): void {
  const { source, sections } = program;
  for (const { items } of sections) {
    const last = items.at(-1);
    if (last?.kind !== 'instruction' || last.frame !== undefined) continue;
    const { file, end } = last.origin;
    if (file !== source || !/^[ \t]*$/.test(file.text.slice(end)) || isWhole(last, program))
      continue;
    const message = `the file ends in the middle of '${last.text}'; is it truncated?`;
    throw new GpucError('syntax', message, last.location);
  }
}

function isWhole(instruction: CodeInstruction, { parser, chip }: Program): boolean {
  const { opcode, text, time } = instruction;
  if (text.length === opcode.length) return isKnown(instruction) && !needsOperands(opcode);
  if (text.endsWith('&')) return false;
  if (text.endsWith(',')) {
    // The assembler allows a comma after the last operand.
    const forms = (chip && instructionTable(chip)?.forms(opcode)) ?? [];
    const { length } = instruction.operands;
    return length > 0 && forms.some(({ operands }) => operands.length <= length);
  }
  if (text.endsWith(')')) return true;
  if (!isKnown(instruction) || instruction.flow !== 'next') return true;
  const { operands, modifiers } = instruction.dual ?? instruction;
  const [operand, flag] = [operands.at(-1), modifiers.at(-1)];
  if (flag !== undefined) return flag.argument !== '' || isKnownFlag(flag.name);
  return (
    operand?.kind !== 'symbol' ||
    !CUT_REGISTER.test(parser.undefinedSymbols.firstIn(operand.text, time) ?? '')
  );
}

function isKnown({ opcode }: CodeInstruction): boolean {
  return opcodeInfo(opcode).known;
}
