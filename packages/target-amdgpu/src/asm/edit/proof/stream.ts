import { GpucError } from '@gpuc/ir';
import type { CodeInstruction } from '../../code/instruction.js';
import type { Item, Program } from '../../code/program.js';
import { locate } from '../../expand/origin.js';
import type { CodeModule } from '../../module.js';
import type { Decoded } from '../../syntax/operands.js';
import type { AsmOperation } from '../../types.js';

/** What passes asked for, whatever the editor then made of the text. */
export interface Requests {
  /** The new instructions ahead of the item with that index. */
  insertedAt(index: number): readonly CodeInstruction[];
  /** What an instruction was last replaced with. */
  readonly replaced: ReadonlyMap<CodeInstruction, Decoded>;
}

/** For each instruction, the operands that spell a distance; -1 is the `offset:` modifier. */
export type DistanceOperands = ReadonlyMap<CodeInstruction, ReadonlySet<number>>;

/** With these, a new instruction can change the registers that an untouched line names. */
const REGISTER_COUNT = /\.amdgcn\.next_free_|\.kernel\.[vsa]gpr_count/;

/** A fill up to some address, which is meant to take up what edits add. */
function isElastic(item: Item): boolean {
  return (item.kind === 'padding' || item.kind === 'data') && item.isElastic === true;
}

/** The edited program and a reading of its text, item beside item. Throws if they differ. */
export class PairedStreams {
  readonly wanted: Item[] = [];
  readonly found: Item[] = [];
  /** By index in the input: the position of what is inserted ahead of that item, else of the item. */
  readonly positionOfInput: Int32Array;
  /** By index in the output; -1 for a label or an island that the editor has added. */
  readonly positionOfOutput: Int32Array;
  /** The branches by which islands pass control on. */
  readonly islands = new Set<CodeInstruction>();
  private readonly input: Program;
  private readonly decodesAll: boolean;

  constructor(
    model: CodeModule,
    private readonly output: CodeModule,
    private readonly requests: Requests,
    private readonly distances: DistanceOperands,
  ) {
    const input = (this.input = model.program);
    this.positionOfInput = new Int32Array(input.items.length);
    this.positionOfOutput = new Int32Array(output.program.items.length).fill(-1);
    const files = new Set([input.source, ...input.frames.map(({ use }) => use.file)]);
    for (const { origin } of input.unusual) files.add(origin.file);
    this.decodesAll = [...files].some(({ text }) => REGISTER_COUNT.test(text));
    for (const item of input.items) {
      this.positionOfInput[item.index] = this.wanted.length;
      for (const added of requests.insertedAt(item.index)) this.wanted.push(added);
      if (item.kind !== 'instruction' || !item.erased) this.wanted.push(item);
    }
    this.pair();
  }

  isInserted(item: Item): boolean {
    return this.input.items[item.index] !== item;
  }

  private pair(): void {
    const { wanted, found } = this;
    const { items } = this.output.program;
    let previous: CodeInstruction | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      const expected = wanted.at(found.length);
      if (this.isNewLabel(item, expected)) continue;
      if (this.startsIsland(item)) {
        this.islands.add(items[index + 2] as CodeInstruction);
        index += 3;
        continue;
      }
      if (expected === undefined || !this.isSame(expected, item)) throw this.differs(item);
      if (expected.kind === 'instruction' && expected.block !== undefined) {
        // The order in the text must be the order in the block that the pass saw.
        const before = previous?.block === expected.block ? previous : undefined;
        if (expected.previous !== before) throw this.differs(item);
        previous = expected;
      }
      this.positionOfOutput[index] = found.push(item) - 1;
    }
    if (found.length < wanted.length) throw this.differs(undefined);
  }

  private isNewLabel(item: Item | undefined, expected?: Item): boolean {
    if (item?.kind !== 'label' || this.input.labels.has(item.name)) return false;
    const isExpected = expected?.kind === 'label' && expected.name === item.name;
    return !isExpected && !this.input.numberedLabels.has(item.name);
  }

  /** A branch over a second one that has a new label. */
  private startsIsland(over: Item): boolean {
    if (over.kind !== 'instruction' || over.flow !== 'jump') return false;
    const { program, walk } = this.output;
    const [label, onward, after] = program.items.slice(over.index + 1, over.index + 4);
    if (!this.isNewLabel(label) || !this.isNewLabel(after)) return false;
    if (onward.kind !== 'instruction' || onward.opcode !== over.opcode) return false;
    const target = over.operands.at(-1);
    const stepsOver = target?.kind === 'symbol' && program.labels.get(target.text) === after;
    return stepsOver && walk.targets.has(onward);
  }

  private isSame(wanted: Item, found: Item): boolean {
    if (isElastic(wanted)) return isElastic(found);
    switch (wanted.kind) {
      case 'instruction':
        return found.kind === 'instruction' && this.isSameInstruction(wanted, found);
      case 'label':
        return found.kind === 'label' && found.name === wanted.name;
      case 'padding':
        return (
          found.kind === 'padding' &&
          found.alignment === wanted.alignment &&
          found.size === wanted.size
        );
      case 'data':
        return (
          found.kind === 'data' &&
          found.text === wanted.text &&
          found.pattern?.join() === wanted.pattern?.join()
        );
      case 'end':
        return found.kind === 'end';
    }
  }

  private isSameInstruction(wanted: CodeInstruction, found: CodeInstruction): boolean {
    if (wanted.opcode !== found.opcode) return false;
    const asked = this.requests.replaced.get(wanted);
    const isUntouched = asked === undefined && !this.isInserted(wanted);
    if (isUntouched && !this.decodesAll && wanted.text === found.text) return true;
    // Words that could not be decoded have no operands to compare.
    if (wanted.opcode.startsWith('.')) return wanted.encoded?.size === found.encoded?.size;
    // Where these lead is compared afterwards.
    const free = new Set(this.distances.get(wanted));
    if (wanted.flow !== 'next' && wanted.operands.at(-1)?.kind === 'symbol') {
      free.add(wanted.operands.length - 1);
    }
    return meaningOf(asked ?? wanted.decoded, free) === meaningOf(found.decoded, free);
  }

  private differs(found: Item | undefined): GpucError {
    const position = this.found.length;
    const near = [...this.wanted.slice(position), ...this.wanted.slice(0, position).reverse()];
    const place = near.find((item) => 'origin' in item);
    const wanted = this.wanted.at(position);
    const spelled = wanted?.kind === 'instruction' && this.requests.replaced.has(wanted);
    const where = spelled ? 'a pass asked for other operands' : `the passes left ${show(wanted)}`;
    const message = `the edited text does not say what the passes made: it has ${show(found)} where ${where}`;
    return new GpucError(
      'unsafe-edit',
      message,
      place && 'origin' in place ? locate(place) : undefined,
    );
  }
}

function show(item: Item | undefined): string {
  if (item === undefined || item.kind === 'end') return 'the end of the code';
  if (item.kind === 'label') return `the label '${item.name}'`;
  return item.kind === 'padding' ? 'padding' : `'${item.text}'`;
}

/** The same for two spellings of one instruction. */
function meaningOf(decoded: Decoded, free: ReadonlySet<number>): string {
  const fieldsOf = ({ opcode, operands, modifiers }: AsmOperation): unknown => [
    opcode,
    operands.filter((_, place) => !free.has(place)),
    modifiers
      .filter(({ name }) => name !== 'offset' || !free.has(-1))
      .map(({ name, value, argument }) => `${name} ${value ?? argument}`)
      .sort(),
  ];
  return JSON.stringify([
    fieldsOf(decoded),
    decoded.dual && fieldsOf(decoded.dual),
    decoded.wrapped,
  ]);
}
