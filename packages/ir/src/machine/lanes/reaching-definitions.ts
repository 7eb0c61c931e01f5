// Which instructions may have given a register its value. Each question is a search backward.
import { rangesOverlap, registerRange } from '../../capabilities/instructions.js';
import type { Instruction } from '../../model/model.js';
import type { Analysis } from '../../plugin/pass.js';
import { laneGraph, type LaneGraph } from './lane-graph.js';

export interface Definitions {
  /**
   * In the order of the code. A write of part of the register, or of some lanes, does not hide the
   * earlier ones; nor do a call and unknown code, which may write it.
   */
  readonly writers: readonly Instruction[];
  /** Whether it may still hold what it had when control came into the function. */
  readonly fromEntry: boolean;
}

export interface ReachingDefinitions {
  /** For a vector register, in the lanes that the instruction reads or would read. */
  before(instruction: Instruction, register: number): Definitions;
}

/** It needs the `instructions`, `exec-effects` and `register-flow` capabilities. */
export const reachingDefinitions: Analysis<ReachingDefinitions> = {
  name: 'reaching-definitions',
  analyses: [laneGraph],
  compute: (_, context) => new DefinitionSearch(context.analysis(laneGraph)),
};

class DefinitionSearch implements ReachingDefinitions {
  private readonly nodesOf: number[][];
  /** By segment and register: the places in the segment that may write it, in order. */
  private readonly writers = new Map<number, number[]>();
  /** By segment, register and lanes: what reaches the segment's start. */
  private readonly atStarts = new Map<string, Definitions>();

  constructor(private readonly lanes: LaneGraph) {
    this.nodesOf = lanes.segments.list.map(() => []);
    lanes.nodes.forEach(({ segment }, node) => this.nodesOf[segment].push(node));
  }

  before(instruction: Instruction, register: number): Definitions {
    const { facts, segments } = this.lanes;
    const [segment, place] = [segments.segmentOf, segments.placeOf].map((of) => of[instruction.id]);
    const inAnyLane =
      !facts.instructions.isVectorRegister(register) || facts.flow.idleLanes(instruction).reads;
    const found = new Set<Instruction>();
    let fromEntry = false;
    for (const isOn of inAnyLane ? [true, false] : [true]) {
      if (this.collect(segment, place, register, isOn, found)) continue;
      const earlier = this.atStart(segment, register, isOn);
      for (const writer of earlier.writers) found.add(writer);
      fromEntry ||= earlier.fromEntry;
    }
    const { segmentOf, placeOf } = segments;
    const writers = [...found].sort(
      (a, b) => segmentOf[a.id] - segmentOf[b.id] || placeOf[a.id] - placeOf[b.id],
    );
    return { writers, fromEntry };
  }

  private atStart(segment: number, register: number, isOn: boolean): Definitions {
    const key = `${segment} ${register} ${isOn}`;
    const cached = this.atStarts.get(key);
    if (cached !== undefined) return cached;
    const { nodes, graph } = this.lanes;
    const found = new Set<Instruction>();
    const ended = new Set<number>();
    const pending = this.nodesOf[segment].filter((node) => nodes[node].isOn === isOn);
    let fromEntry = false;
    for (const node of pending) {
      fromEntry ||= nodes[node].entry !== undefined;
      for (const earlier of graph.predecessors[node]) {
        if (ended.has(earlier)) continue;
        ended.add(earlier);
        const lane = nodes[earlier];
        if (!this.collect(lane.segment, Infinity, register, lane.isOn, found))
          pending.push(earlier);
      }
    }
    const definitions = { writers: [...found], fromEntry };
    this.atStarts.set(key, definitions);
    return definitions;
  }

  /** Adds the segment's writers ahead of a place. True if one of them hides all that came before. */
  private collect(
    segment: number,
    end: number,
    register: number,
    isOn: boolean,
    found: Set<Instruction>,
  ): boolean {
    const { code } = this.lanes.segments.list[segment];
    const places = this.writersIn(segment, register);
    for (let at = countBelow(places, end) - 1; at >= 0; at--) {
      const write = this.writeOf(code[places[at]], register, isOn);
      if (write !== 'none') found.add(code[places[at]]);
      if (write === 'whole') return true;
    }
    return false;
  }

  private writersIn(segment: number, register: number): number[] {
    const { facts, segments } = this.lanes;
    const key = segment * facts.instructions.registerLimit + register;
    let places = this.writers.get(key);
    if (places === undefined) {
      const { code } = segments.list[segment];
      places = [...code.keys()].filter((at) => this.writeOf(code[at], register, true) !== 'none');
      this.writers.set(key, places);
    }
    return places;
  }

  private writeOf(at: Instruction, register: number, isOn: boolean): 'none' | 'part' | 'whole' {
    const { instructions, flow } = this.lanes.facts;
    const holds = (range: number): boolean => rangesOverlap(range, registerRange(register, 1));
    const { known, clobbers } = instructions.describe(at);
    if (!known) return 'part';
    const { writes, partialWrites } = flow.of(at);
    const isWritten = writes.some(holds);
    if (!isWritten && !clobbers.some(holds)) return 'none';
    const idle = instructions.isVectorRegister(register) ? flow.idleLanes(at).writes : 'all';
    if (!isOn && idle === 'none') return 'none';
    return isWritten && idle !== 'some' && !partialWrites.some(holds) ? 'whole' : 'part';
  }
}

function countBelow(sorted: readonly number[], value: number): number {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
