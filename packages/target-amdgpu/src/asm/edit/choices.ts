// Finds the code whose neighbours depend on the symbols that the file is assembled with.
import type { CodeInstruction } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import { lastWhere } from '../search.js';

/** Whether it is next to a part of an `.if`, or next to or inside a `.rept` whose count may vary. */
export function adjoinsChoice(program: Program, instruction: CodeInstruction): boolean {
  const { choices } = program.symbols;
  if (choices.length === 0) return false;
  const hasChoice = (from: number, to: number): boolean => {
    const latest = choices[lastWhere(choices.length, (at) => choices[at] <= to)];
    return latest >= from && latest <= to;
  };
  for (let { frame } = instruction; frame !== undefined; frame = frame.parent) {
    if (frame.kind === 'repeat' && hasChoice(frame.time, frame.time)) return true;
  }
  // A choice has the time of the item that follows it.
  const { index, time } = instruction;
  const before = neighbourTime(program, index, -1) ?? time - 1;
  return hasChoice(before + 1, neighbourTime(program, index, 1) ?? time + 1);
}

/** The time of the nearest code in that direction, or else of the section's outermost label. */
function neighbourTime({ items }: Program, index: number, step: 1 | -1): number | undefined {
  let time: number | undefined;
  for (let at = index + step; at >= 0 && at < items.length; at += step) {
    const item = items[at];
    if (item.kind === 'end') break;
    time = item.time;
    if (item.kind !== 'label' && item.kind !== 'padding') break;
  }
  return time;
}
