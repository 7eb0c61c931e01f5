import { chipNamed } from './chip.js';
import { countsOf, isWait, spellCounts } from './wait-counts.js';

export interface LoosenedWait {
  readonly line: number;
  /** As in a `WaitHazard`. */
  readonly counter: string;
  /** The whole program, with that one count raised by one. */
  readonly text: string;
}

const WAIT_LINE = /^(\s*)(s_wait\w+)[ \t]+([^;/\r]*[^;/\s])/i;

/** The program without its counter waits. Their lines are left empty. */
export function removeWaits(text: string): string {
  const holdsWait = (line: string): boolean =>
    isWait(WAIT_LINE.exec(line)?.[2].toLowerCase() ?? '');
  return text
    .split('\n')
    .map((line) => (holdsWait(line) ? '' : line))
    .join('\n');
}

/** Each program that differs from `text` by one count of one wait being higher by one. */
export function* loosenEachWait(text: string, chipName: string): Generator<LoosenedWait> {
  const chip = chipNamed(chipName);
  let start = 0;
  for (const [index, line] of text.split('\n').entries()) {
    const [whole = '', indent, name = '', operands = ''] = WAIT_LINE.exec(line) ?? [];
    const opcode = name.toLowerCase();
    const counts = countsOf(opcode, operands, chip);
    for (const [counter, count] of counts) {
      const spelled = spellCounts(opcode, operands, new Map(counts).set(counter, count + 1), chip);
      const rest = text.slice(start + whole.length);
      yield {
        line: index + 1,
        counter,
        text: `${text.slice(0, start)}${indent}${name} ${spelled}${rest}`,
      };
    }
    start += line.length + 1;
  }
}
