import {
  createEmitter,
  debugSuffixOf,
  type Emitter,
  type FirstLane,
  type LlvmBlock,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmValue,
  type NamedValue,
  type Resources,
} from '@gpuc/ir';
import type { Group } from './groups.js';
import { isSameValue } from './values.js';

export const CHECK_NAME = 'partial_check';
export const SEND_NAME = 'partial_send';

export interface LoopShape {
  readonly checks: number;
  readonly marksExclusive: boolean;
  readonly reader: Resources['firstLaneReader'];
}

/** One way out of the loop, with what it gives for each instruction whose result lives on. */
interface Exit {
  readonly block: LlvmBlock;
  readonly results: ReadonlyMap<LlvmValue, LlvmValue>;
}

export function buildLoop(
  func: LlvmFunction,
  group: Group,
  resources: Resources,
  shape: LoopShape,
): void {
  new LoopBuilder(func, group, resources).build(shape);
}

class LoopBuilder {
  /** The distinct divergent values that the accesses need. */
  private readonly shuffled: NamedValue[] = [];
  /** For each access, the place in `shuffled` of each divergent operand, by the operand's index. */
  private readonly places = new Map<LlvmInstruction, Map<number, number>>();
  /** The instructions whose results leave the loop. */
  private readonly liveOut: LlvmInstruction[];
  private readonly isSpeculative: boolean;
  private readonly debugSuffix: string;

  constructor(
    private readonly func: LlvmFunction,
    private readonly group: Group,
    private readonly resources: Resources,
  ) {
    const { members, body } = group;
    for (const { instruction, divergent } of members) {
      const placed = divergent.map(({ index, name }): [number, number] => [
        index,
        this.placeOf({ value: instruction.operands[index], name }),
      ]);
      this.places.set(instruction, new Map(placed));
    }
    this.liveOut = [...body].filter(
      ({ type, users }) =>
        type.kind !== 'void' && (users.length === 0 || users.some((user) => !body.has(user))),
    );
    this.isSpeculative = resources.speculatesReads && onlyReads(group);
    this.debugSuffix = debugSuffixOf(members[0].instruction);
  }

  build({ checks, marksExclusive, reader }: LoopShape): void {
    const { func } = this;
    const { instruction: last } = this.group.members[this.group.members.length - 1];
    const head = last.block;
    const merge = func.splitBlock(required(last.next), 'unroll-merge');
    func.erase(required(head.last));
    const readFirstLane = reader(this.emitter(head), this.shuffled);
    const latch = func.addBlock(head, 'latch');
    const exits: Exit[] = [];
    // The last check is made first, as in IGC, which gives blocks and values the same names.
    let following = latch;
    for (let count = 0; count < checks; count++) {
      const check = func.addBlock(head, CHECK_NAME);
      exits.push(this.fillCheck(check, readFirstLane(this.emitter(check)), merge, following));
      following = check;
    }
    for (const block of [head, latch]) this.emitter(block).emit(`br label ${following.ref}`);
    this.replaceBody(merge, exits, marksExclusive);
  }

  private fillCheck(
    check: LlvmBlock,
    first: FirstLane,
    merge: LlvmBlock,
    following: LlvmBlock,
  ): Exit {
    const emitter = this.emitter(check);
    const match = first.matches.reduce((all, one) => emitter.emit(`and i1 ${all.ref}, ${one.ref}`));
    const exit = this.isSpeculative
      ? { block: check, results: this.copyBody(check, first) }
      : this.copyBodyBehindBranch(check, first, match);
    const atExit = this.emitter(exit.block);
    // Seeing the same condition twice, an optimiser would move the accesses out of the loop.
    const isServed = this.isSpeculative ? match : this.concealed(atExit, first, match);
    atExit.emit(`br i1 ${isServed.ref}, label ${merge.ref}, label ${following.ref}`);
    return exit;
  }

  private concealed(emitter: Emitter, first: FirstLane, match: LlvmValue): LlvmValue {
    const again = first.rematch?.(emitter);
    if (again === undefined) return this.resources.conceal(emitter, match);
    return first.matches.length === 1 ? again : emitter.emit(`and i1 ${match.ref}, ${again.ref}`);
  }

  /** The lanes meet again before they leave, so that the accesses are inside the loop. */
  private copyBodyBehindBranch(check: LlvmBlock, first: FirstLane, match: LlvmValue): Exit {
    const send = this.func.addBlock(check, SEND_NAME);
    const join = this.func.addBlock(send, 'partial_join');
    const emitter = this.emitter(check);
    const guard = isComparedDirectly(first) ? this.resources.conceal(emitter, match) : match;
    emitter.emit(`br i1 ${guard.ref}, label ${send.ref}, label ${join.ref}`);
    const copies = this.copyBody(send, first);
    this.emitter(send).emit(`br label ${join.ref}`);
    const results = new Map<LlvmValue, LlvmValue>();
    for (const original of this.liveOut) {
      const sources = `[ ${required(copies.get(original)).ref}, ${send.ref} ], [ undef, ${check.ref} ]`;
      results.set(original, this.emitter(join).emit(`phi ${original.type.text} ${sources}`));
    }
    return { block: join, results };
  }

  private copyBody(block: LlvmBlock, first: FirstLane): Map<LlvmValue, LlvmValue> {
    const copies = new Map<LlvmValue, LlvmValue>();
    for (const original of this.group.body) {
      const spellings = new Map<number, string>();
      original.operands.forEach((operand, index) => {
        const place = this.places.get(original)?.get(index);
        const replacement = place === undefined ? copies.get(operand) : first.values[place];
        if (replacement !== undefined) spellings.set(index, replacement.ref);
      });
      copies.set(original, this.func.append(block, original.textWith(spellings)));
    }
    return copies;
  }

  /** Each phi takes over its original's name, and with the name its uses. */
  private replaceBody(merge: LlvmBlock, exits: readonly Exit[], marksExclusive: boolean): void {
    const { func } = this;
    const { exclusiveReadMetadata: kind } = this.resources;
    const anchor = required(merge.first);
    for (const original of this.group.body) func.erase(original);
    for (const original of this.liveOut) {
      const sources = exits.map(
        ({ block, results }) => `[ ${required(results.get(original)).ref}, ${block.ref} ]`,
      );
      const isExclusive = marksExclusive && this.isSpeculative && this.places.has(original);
      const mark = isExclusive && kind ? `, !${kind} ${func.module.addMetadata('!{}').ref}` : '';
      const phi = `phi ${original.type.text} ${sources.join(', ')}${this.debugSuffix}${mark}`;
      func.insertBefore(anchor, `${original.ref} = ${phi}`);
    }
  }

  private placeOf(named: NamedValue): number {
    const known = this.shuffled.findIndex(({ value }) => isSameValue(value, named.value));
    return known >= 0 ? known : this.shuffled.push(named) - 1;
  }

  private emitter(block: LlvmBlock): Emitter {
    return createEmitter(this.func, this.debugSuffix, (text) => this.func.append(block, text));
  }
}

/** Behind a branch on `a == first`, an optimiser would put the divergent `a` back for `first`. */
function isComparedDirectly({ values, matches }: FirstLane): boolean {
  return matches.some(
    (match) => match.kind === 'instruction' && match.operands.some((it) => values.includes(it)),
  );
}

/** Whether lanes with another resource may run the body: plain reads, none fed by an earlier one. */
function onlyReads({ members, body }: Group): boolean {
  const isInBody = (value: LlvmValue): boolean => value.kind === 'instruction' && body.has(value);
  return members.every(
    ({ access: { kind, isVolatile }, instruction }) =>
      (kind === 'load' || kind === 'sample') && !isVolatile && !instruction.operands.some(isInBody),
  );
}

function required<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error('a loop was built in a block that is not well formed');
  return value;
}
