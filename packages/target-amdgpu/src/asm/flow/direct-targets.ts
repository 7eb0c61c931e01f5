import { WordsInstruction } from '../binary/machine-instruction.js';
import type { CodeInstruction, Encoded } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import { placed } from '../expand/origin.js';
import { StatementError } from '../syntax/cursor.js';
import type { AddressTracker } from './addresses.js';

/** The item that a branch's last operand names, or why that can't be told. */
export function directTarget(
  program: Program,
  tracker: AddressTracker,
  at: CodeInstruction,
): number | string {
  if (at instanceof WordsInstruction && at.nearTarget) return at.nearTarget.index;
  // Nearly every branch names just a label, which needs no decoding.
  const { labels } = program;
  const plain = at.encoded ? undefined : labels.get(at.text.slice(at.opcode.length + 1));
  if (plain?.name.startsWith('.L') && plain.index >= 0) return plain.index;
  const { operands, time, index } = at;
  const target = operands.at(-1);
  if (at.encoded?.relocation !== undefined)
    return relocatedTarget(program, tracker, at, at.encoded);
  // A listing's names for targets need not be unique, but it also shows the offset itself.
  const words = target?.kind === 'immediate' ? target.value : at.encoded?.word;
  if (words !== undefined) {
    const holder = { instruction: at, operand: operands.length - 1, unit: 4 };
    return tracker.advance(index + 1, ((words << 16) >> 16) * 4, holder);
  }
  if (target?.kind !== 'symbol') {
    throw placed(new StatementError(`'${at.opcode}' needs a label or an offset`), at);
  }
  const name = target.text.replace(/^"(.*)"$/, '$1');
  const label = program.labelAt(name, time);
  if (label !== undefined) return label.index < 0 ? 'its label is not in the code' : label.index;
  if (name === '.') return index;
  const defined = target.name === '.' || program.labelAt(target.name, time) !== undefined;
  if (defined || program.symbols.has(target.name)) {
    tracker.unfollowed.add(at);
    return 'its target is an expression';
  }
  const message = `the label '${target.name}' is not defined`;
  throw placed(new StatementError(message, 'undefined-label'), at);
}

/** The words of such a branch lead to itself until the linker fills them in. */
function relocatedTarget(
  program: Program,
  tracker: AddressTracker,
  at: CodeInstruction,
  { relocation = '', addend = NaN }: Encoded,
): number | string {
  const label = program.labels.get(relocation);
  if (label === undefined || Number.isNaN(addend)) return 'its target is left to the linker';
  if (addend === 0) return label.index;
  return tracker.advance(label.index, addend, { instruction: at, operand: 0, unit: 0 });
}
