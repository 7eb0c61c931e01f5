import type { CodeInstruction } from '../code/instruction.js';
import type { Item, Label, Program } from '../code/program.js';
import type { CodeModule } from '../module.js';
import { Cursor, skipName, StatementError } from '../syntax/cursor.js';
import { evaluate } from '../syntax/expression.js';

/** A place in the code that is named as a label plus a number, as in `.quad kernel+16`. */
export interface LabelOffset {
  readonly written: string;
  readonly label: Label;
  /** The item that holds the byte. */
  readonly target: Item;
}

/** An expression, or a list of them, and the time that fixes its symbols. */
type Mention = readonly [text: string, time: number];

const WORDS = /^\.(?:long|int|quad|short|hword|word|[248]byte|dc\.[alw]) /;
const SUM = /[-+]/;
const VARIANT = /@[\w@]+/g;

/**
 * Finds such places in data, in symbols' values and in absolute operands. What uses them can't be
 * followed, so the number is never changed, and the bytes that it counts must stay.
 */
export function labelOffsetsOf({ program, walk }: CodeModule): LabelOffset[] {
  if (program.readOnly !== undefined) return [];
  const followed = new Set(walk.tracker.spans.map(({ instruction }) => instruction.index));
  const mentions: Mention[] = program.symbols.expressions();
  const others = program.sections.flatMap(({ isCode, items }) => (isCode ? [] : items));
  for (const item of [...program.items, ...others]) {
    if (item.kind === 'data' && WORDS.test(item.text)) {
      mentions.push([item.text.slice(skipName(item.text, 0)), item.time]);
    } else if (item.kind === 'instruction' && !followed.has(item.index)) {
      for (const text of absoluteOperands(item)) mentions.push([text, item.time]);
    }
  }
  return mentions.flatMap(([text, time]) => (SUM.test(text) ? offsetsIn(program, text, time) : []));
}

function absoluteOperands(at: CodeInstruction): string[] {
  if (!at.text.includes('@abs')) return [];
  return at.operands.flatMap((operand) => (operand.kind === 'symbol' ? operand.text : []));
}

function offsetsIn(program: Program, text: string, time: number): LabelOffset[] {
  const cursor = new Cursor(text.replace(VARIANT, ''));
  const found: LabelOffset[] = [];
  try {
    do {
      const start = cursor.at;
      const labels = new Set<Label>();
      // With every label at zero the number is left; raising one label shows whether it is added.
      const valueWith = (raised?: Label): number => {
        cursor.at = start;
        const addressOf = (name: string): bigint | undefined => {
          const label = program.labelAt(name, time);
          if (label === undefined) return name === '.' ? 0n : undefined;
          labels.add(label);
          return label === raised ? 1n : 0n;
        };
        return Number(evaluate(cursor, (name) => program.symbols.valueAt(name, time, addressOf)));
      };
      const bytes = valueWith();
      if (!bytes) continue;
      const inCode = [...labels].filter(({ index }) => index >= 0);
      const label = inCode.find((each) => valueWith(each) === bytes + 1);
      // A number beside the distance between two labels of code is a size or a correction.
      if (label === undefined || inCode.length > 1) continue;
      const { layout, items } = program;
      const { index, extra } = layout.pointAt(layout.starts[label.index] + bytes);
      if (extra < 0 || (extra > 0 && items[index].kind === 'end')) continue;
      const written = cursor.text.slice(start, cursor.at).trim();
      found.push({ written, label, target: items[index] });
    } while (cursor.take(','));
  } catch (error) {
    // Data outside the code is otherwise never read, and a quotient of addresses is no place.
    if (!(error instanceof StatementError)) throw error;
  }
  return found;
}

/** Whether new code ahead of this item would come between the label and its place. */
export function isStretchedAt({ label, target }: LabelOffset, index: number): boolean {
  return (
    index > Math.min(label.index, target.index) && index <= Math.max(label.index, target.index)
  );
}
