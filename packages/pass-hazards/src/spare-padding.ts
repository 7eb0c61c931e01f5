/** Finds the wait states that no row needs, whatever its level. */
import { hazardsCapability, instructionsCapability, sourceEditsCapability } from '@gpuc/ir';
import type {
  Block,
  Func,
  Hazards,
  Instruction,
  Instructions,
  JsonValue,
  SourceEdits,
} from '@gpuc/ir';
import { candidatesIn, type Context } from './setup.js';
import { Sweep } from './sweep.js';

/** An instruction that only gives wait states. */
export interface Padding {
  readonly instruction: Instruction;
  readonly waitStates: number;
  /** How many of them stay, once the padding before it has been trimmed. */
  readonly kept: number;
  /** Why it stays as it is, if not for a row. */
  readonly reason: string | undefined;
}

/** A longer run of padding is there for its size, and stays. */
const LONGEST_RUN = 16;

type Way = 'previous' | 'next';

export function paddingIn(func: Func, context: Context): Padding[] {
  const hazards = context.capability(hazardsCapability);
  const sweep = new Sweep(func, hazards, () => true);
  const all = func.blocks.flatMap(({ instructions }) =>
    instructions.filter((at) => hazards.stepOf(at).isPadding),
  );
  if (all.length === 0) return [];
  const edits = hazards.isDecoded ? undefined : context.optionalCapability(sourceEditsCapability);
  const judge = new PaddingJudge(sweep, context.capability(instructionsCapability), edits);
  return all.map((instruction) => judge.verdictOn(instruction));
}

export function describePadding(
  padding: readonly Padding[],
  { cyclesPerWaitState }: Hazards,
): Record<string, JsonValue> {
  const spare = padding.reduce((sum, { waitStates, kept }) => sum + waitStates - kept, 0);
  return {
    waitStates: padding.reduce((sum, { waitStates }) => sum + waitStates, 0),
    spareWaitStates: spare,
    spareCycles: spare * cyclesPerWaitState,
    padding: padding.map(({ instruction, waitStates, kept, reason }) => {
      const { file, line, column } = instruction.location;
      const location = { file, line, column };
      return {
        location,
        waitStates,
        spareWaitStates: waitStates - kept,
        ...(reason && { reason }),
      };
    }),
  };
}

class PaddingJudge {
  private readonly hazards: Hazards;
  private readonly verdicts = new Map<Instruction, Omit<Padding, 'instruction'>>();
  /** Code that jumps by a computed distance depends on the size of everything. */
  private readonly hasComputedJump: boolean;
  /** No other instruction needs any padding. */
  private readonly candidates: ReadonlySet<Instruction>;

  constructor(
    private readonly sweep: Sweep,
    private readonly instructions: Instructions,
    private readonly edits: SourceEdits | undefined,
  ) {
    this.hazards = sweep.hazards;
    this.candidates = new Set(candidatesIn(sweep.func, sweep.hazards, () => true, true));
    this.hasComputedJump = sweep.func.blocks.some(({ last, successors }) => {
      const flow = last && instructions.describe(last).flow;
      return flow === 'indirect' || (flow === 'jump' && successors.length > 1);
    });
  }

  verdictOn(instruction: Instruction): Padding {
    const verdict = this.verdicts.get(instruction) ?? this.judge(instruction);
    return { instruction, ...verdict };
  }

  /** All expansions of a line change together, so each keeps what the neediest does. */
  private judge(instruction: Instruction): Omit<Padding, 'instruction'> {
    const { hazards, sweep } = this;
    const copies = this.edits?.copiesOf(instruction) ?? [instruction];
    const { waitStates } = hazards.stepOf(instruction);
    let reason = this.lineObstacle(instruction, copies);
    for (const copy of copies) reason ??= this.obstacleAround(copy);
    let kept = waitStates;
    if (reason === undefined) {
      for (const copy of copies) sweep.search.replaced.set(copy, []);
      const needed = this.missingAfter(copies, hazards.longestSpan, waitStates);
      if (needed === 0) for (const copy of copies) reason ??= this.reasonToKeepSize(copy);
      kept = Math.min(waitStates, reason === undefined ? needed : 1);
      for (const copy of copies) sweep.search.replaced.set(copy, hazards.padding(kept).steps);
    }
    for (const copy of copies) {
      const own = hazards.stepOf(copy).waitStates;
      this.verdicts.set(copy, { waitStates: own, kept: kept === waitStates ? own : kept, reason });
    }
    return { waitStates, kept, reason };
  }

  /** It stops at `enough`: most padding is needed whole, by the very next instruction. */
  private missingAfter(copies: readonly Instruction[], reach: number, enough: number): number {
    let missing = 0;
    for (const copy of copies) {
      for (const second of this.around(copy, 'next', reach).instructions) {
        if (!this.candidates.has(second)) continue;
        for (const breach of this.sweep.breachesAt(second) ?? [])
          missing = Math.max(missing, breach.missing);
        if (missing >= enough) return missing;
      }
    }
    return missing;
  }

  private lineObstacle(padding: Instruction, copies: readonly Instruction[]): string | undefined {
    const { edits, hazards } = this;
    if (!hazards.explainsPadding)
      return 'on this chip, padding serves purposes that no rule describes';
    if (copies.some(({ block }) => block.function !== padding.block.function)) {
      return 'other functions expand its line too';
    }
    const isNamed = edits?.keepsNames?.(padding, hazards.padding(1).code[0]) === false;
    if (isNamed || copies.some((copy) => edits?.takesArgument?.(copy))) {
      return "its length is a symbol or a macro's argument";
    }
    return edits?.obstacle('replace', padding);
  }

  private obstacleAround(padding: Instruction): string | undefined {
    const { hazards, instructions } = this;
    const run = this.runFrom(padding, 'previous')[0] + 1 + this.runFrom(padding, 'next')[0];
    if (run >= LONGEST_RUN) return 'so long a run of padding is there for its size';
    for (const way of ['previous', 'next'] as const) {
      const reach = hazards.longestDistance;
      const { instructions: near, otherPadding, blocks } = this.around(padding, way, reach);
      const span = [padding, ...near, ...otherPadding];
      if (span.some((at) => this.edits?.adjoinsConditionalCode?.(at))) {
        return 'it is near code that depends on a condition, and may be needed with other settings';
      }
      for (const at of near) {
        const { flow } = instructions.describe(at);
        if (hazards.stepOf(at).problem !== undefined) return 'it is near code that is not known';
        if (flow === 'call' || flow === 'return' || flow === 'indirect')
          return 'it is near a call or a return';
      }
      const entries = blocks.flatMap((block) => hazards.entryAt(block) ?? []);
      if (entries.some(({ isCalled }) => isCalled)) return "it is near a called function's entry";
      if (entries.some(({ isDead }) => isDead)) return 'it may be filler that never runs';
      const neighbours = this.around(padding, way, 1).instructions;
      if ([...neighbours].some((at) => hazards.stepOf(at).keepsPadding)) {
        return 'the instruction beside it may need a delay that no rule describes';
      }
    }
    return undefined;
  }

  /** How much more padding adjoins it, up to a limit, and the instruction beyond that. */
  private runFrom(padding: Instruction, way: Way): [number, Instruction | undefined] {
    let [length, at] = [0, padding[way]];
    for (; at && length < LONGEST_RUN && this.hazards.stepOf(at).isPadding; at = at[way]) length++;
    return [length, at];
  }

  /** Why the instruction must stay, though it may give fewer wait states. */
  private reasonToKeepSize(padding: Instruction): string | undefined {
    if (this.hasComputedJump) return 'a computed jump may count its bytes';
    const [, next] = this.runFrom(padding, 'next');
    const { block } = padding;
    const label = next === undefined ? block.function.blocks.at(block.index + 1) : undefined;
    if (label?.predecessors.some(({ index }) => index >= label.index)) return 'it may align a loop';
    return this.edits?.obstacle('erase', padding);
  }

  /**
   * The instructions other than padding that are within so many of this one on some path.
   * Backwards, `blocks` has those whose start is reached.
   */
  private around(
    from: Instruction,
    way: Way,
    reach: number,
  ): { instructions: Set<Instruction>; otherPadding: Set<Instruction>; blocks: Block[] } {
    const otherPadding = new Set<Instruction>();
    const instructions = new Set<Instruction>();
    const blocks: Block[] = [];
    const nearest = new Map<Block, number>();
    const pending: [Block, Instruction | undefined, number][] = [[from.block, from[way], 0]];
    for (const [block, start, before] of pending) {
      let [distance, run] = [before, 0];
      for (let at = start; at !== undefined && distance < reach; at = at[way]) {
        const { isPadding, waitStates } = this.hazards.stepOf(at);
        (isPadding ? otherPadding : instructions).add(at);
        // Other padding may go too, unless its run is long enough to stay.
        run = isPadding ? run + 1 : 0;
        distance += isPadding && run < LONGEST_RUN ? 0 : waitStates;
      }
      if (distance >= reach) continue;
      if (way === 'previous') blocks.push(block);
      for (const other of way === 'next' ? block.successors : block.predecessors) {
        if ((nearest.get(other) ?? Infinity) <= distance) continue;
        nearest.set(other, distance);
        pending.push([other, way === 'next' ? other.first : other.last, distance]);
      }
    }
    return { instructions, otherPadding, blocks };
  }
}
