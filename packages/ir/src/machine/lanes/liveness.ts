/**
 * Which registers hold a value that may still be read, in any lane.
 *
 *     v_mov_b32 v1, 0
 *     s_and_saveexec_b64 s[0:1], vcc
 *     v_mov_b32 v1, 1                  ; v1 is live ahead of this, in the lanes that are off
 *     s_mov_b64 exec, s[0:1]
 *     global_store_dword v0, v1, s[2:3]
 *
 * It is ordinary liveness on the graph of one lane, where a lane that is off neither reads nor
 * writes. A lane that was off at the entry holds nothing of this function's until it is written.
 */
import type { RegisterRange } from '../../capabilities/instructions.js';
import { findCycles, type CycleForest } from '../../graph/cycles.js';
import { solveDataflow } from '../../graph/dataflow.js';
import type { Func, Instruction } from '../../model/model.js';
import type { Analysis } from '../../plugin/pass.js';
import { runsOff } from '../facts.js';
import { countIn, emptySet, union, type RegisterSet } from '../register-set.js';
import { buildLaneGraph, laneGraph, type LaneGraph } from './lane-graph.js';
import type { LaneFacts } from './segments.js';
import { Transfer, type CalleeReads, type Views } from './transfer.js';

export interface Liveness {
  /**
   * For `hasRegister`. Code that is put here may write any other register, in the lanes that run;
   * but a load into one may still be in flight.
   */
  before(instruction: Instruction): RegisterSet;
  after(instruction: Instruction): RegisterSet;
  /** For each range, by instruction id: how many of its registers are live ahead of the instruction. */
  countsIn(ranges: readonly RegisterRange[]): Int32Array[];
}

/** It needs the `instructions`, `exec-effects` and `register-flow` capabilities. */
export const liveness: Analysis<Liveness> = {
  name: 'liveness',
  analyses: [laneGraph],
  compute(_, context) {
    const lanes = context.analysis(laneGraph);
    return new SolvedLiveness(lanes, new Transfer(lanes.facts, calleeReads(lanes.facts, 0), true));
  },
};

/** `held` has the registers in which a lane that is off may have a value. */
type Visitor = (place: number, live: Views, held: RegisterSet) => void;

class SolvedLiveness implements Liveness {
  private readonly none: RegisterSet;
  /** By segment: what is live at its end, and what a lane that is off may hold at its start. */
  private readonly ends: Views[];
  private readonly held: RegisterSet[];
  /** By segment: what is live ahead of each instruction, and then at the end. */
  private readonly points = new Map<number, RegisterSet[]>();

  constructor(
    private readonly lanes: LaneGraph,
    private readonly transfer: Transfer,
  ) {
    const { graph, nodes, segments, facts } = lanes;
    const none = (this.none = emptySet(facts.instructions.registerLimit));
    this.ends = segments.list.map(() => ({ running: none, idle: none }));
    this.held = segments.list.map(() => none);
    const cycles = findCycles(graph, nodes.keys());
    const [live, held] = [this.solveLive(cycles), this.solveHeld(cycles)];
    nodes.forEach(({ segment, isOn }, node) => {
      const end = this.ends[segment];
      if (isOn) {
        end.running = union(end.running, live[node] ?? none);
      } else {
        end.idle = union(end.idle, live[node] ?? none);
        this.held[segment] = union(this.held[segment], held[node] ?? none);
      }
    });
  }

  before({ id }: Instruction): RegisterSet {
    const { segmentOf, placeOf } = this.lanes.segments;
    return this.pointsOf(segmentOf[id])[placeOf[id]];
  }

  after({ id, next, block }: Instruction): RegisterSet {
    const { segmentOf, placeOf, graph, list } = this.lanes.segments;
    const segment = segmentOf[id];
    const own = this.pointsOf(segment)[placeOf[id] + 1];
    if (next !== undefined && segmentOf[next.id] === segment) return own;
    // A lane that has just been turned on shows what it holds only in the next segment.
    return graph.successors[segment]
      .filter((other) => list[other].block === block || next === undefined)
      .reduce((live, other) => union(live, this.pointsOf(other)[0]), own);
  }

  countsIn(ranges: readonly RegisterRange[]): Int32Array[] {
    const { list, segmentOf } = this.lanes.segments;
    const counts = ranges.map(() => new Int32Array(segmentOf.length));
    list.forEach(({ code }, segment) =>
      this.walk(segment, (place, { running, idle }, held) => {
        for (let at = 0; at < ranges.length && place < code.length; at++)
          counts[at][code[place].id] = countIn(ranges[at], running, idle, held);
      }),
    );
    return counts;
  }

  /** What the function reads of the registers that it is given. */
  atEntry(): Views {
    return this.walk(0, () => undefined);
  }

  private pointsOf(segment: number): RegisterSet[] {
    const cached = this.points.get(segment);
    if (cached !== undefined) return cached;
    const points: RegisterSet[] = [];
    this.walk(segment, (_, { running, idle }, held) =>
      points.push(running.map((word, at) => word | (idle[at] & held[at]))),
    );
    this.points.set(segment, points.reverse());
    return points;
  }

  /** Visits the segment's end, and then the place ahead of each instruction, from the last. */
  private walk(segment: number, visit: Visitor): Views {
    const { transfer } = this;
    const { code } = this.lanes.segments.list[segment];
    const held = [this.held[segment]];
    code.forEach((at, place) => held.push(transfer.withWrites(held[place], at, false)));
    const { running, idle } = this.ends[segment];
    const live = { running: running.slice(), idle: idle.slice() };
    for (let place = code.length; place >= 0; place--) {
      if (place < code.length) transfer.stepBack(code[place], live);
      visit(place, live, held[place]);
    }
    return live;
  }

  /** By node, what is live at its end. */
  private solveLive(cycles: CycleForest): (RegisterSet | undefined)[] {
    const { graph, nodes, segments, facts } = this.lanes;
    const summaries = segments.list.map(({ code }) => this.transfer.summarize(code));
    const seeds = segments.list.map(({ block, leavesBlock }) =>
      leavesBlock && runsOff(block, facts.instructions) ? this.transfer.all : this.none,
    );
    return solveDataflow<RegisterSet>(graph, {
      direction: 'backward',
      cycles,
      seeds: new Map(nodes.map(({ segment }, node) => [node, seeds[segment]])),
      transfer(node, after) {
        const { segment, isOn } = nodes[node];
        const { read, spared } = summaries[segment];
        return isOn
          ? through(after, spared.running, read.running)
          : through(after, spared.idle, read.idle);
      },
      join: union,
    });
  }

  /** By node, the registers in which the lane may have a value at its start. */
  private solveHeld(cycles: CycleForest): (RegisterSet | undefined)[] {
    const { graph, nodes, segments } = this.lanes;
    const { transfer } = this;
    const seeds = new Map<number, RegisterSet>();
    nodes.forEach(({ entry, isOn }, node) => {
      if (entry === undefined) return;
      seeds.set(node, isOn || entry === 'other' ? transfer.all : transfer.scalars);
    });
    return solveDataflow<RegisterSet>(graph, {
      direction: 'forward',
      cycles,
      seeds,
      transfer(node, before) {
        const { segment, isOn } = nodes[node];
        const { code } = segments.list[segment];
        return code.reduce((held, at) => transfer.withWrites(held, at, isOn), before);
      },
      join: union,
    });
  }
}

/** `after` itself if nothing changes, which saves a set for most nodes. */
function through(after: RegisterSet, spared: RegisterSet, read: RegisterSet): RegisterSet {
  let before = after;
  for (let at = 0; at < after.length; at++) {
    const word = (after[at] & spared[at]) | read[at];
    if (word === after[at]) continue;
    if (before === after) before = after.slice();
    before[at] = word;
  }
  return before;
}

/** A callee below so many others is taken to read everything, which also ends a recursion. */
const DEEPEST_CALL = 8;

const readsOfCallees = new WeakMap<Func, { readonly revision: number; readonly reads: Views }>();

function calleeReads(facts: LaneFacts, depth: number): CalleeReads {
  return (callee) => {
    const { revision } = callee;
    const cached = readsOfCallees.get(callee);
    if (cached?.revision === revision) return cached.reads;
    if (depth >= DEEPEST_CALL) return undefined;
    const transfer = new Transfer(facts, calleeReads(facts, depth + 1), false);
    const reads = new SolvedLiveness(buildLaneGraph(callee, facts), transfer).atEntry();
    readsOfCallees.set(callee, { revision, reads });
    return reads;
  };
}
