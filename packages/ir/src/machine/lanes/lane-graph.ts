/**
 * The control flow of one lane. A node is a segment together with what is known there of the lane's
 * bit in exec and in the saved masks. So a lane that is off in `then` is on in `else`, and one that
 * has left a loop stays off until the loop's mask is restored, whatever form the code has.
 *
 * Every run of a wave gives each of its lanes a path in this graph.
 */
import { execEffectsCapability } from '../../capabilities/exec-effects.js';
import { instructionsCapability } from '../../capabilities/instructions.js';
import { registerFlowCapability } from '../../capabilities/register-flow.js';
import { createGraph, type Graph } from '../../graph/graph.js';
import type { Func } from '../../model/model.js';
import type { Analysis } from '../../plugin/pass.js';
import {
  areEqual,
  common,
  covers,
  keepOnly,
  NO_BITS,
  readBit,
  runStep,
  withBit,
} from './lane-bits.js';
import type { LaneBits } from './lane-bits.js';
import { maskStepsOf, type MaskSteps } from './mask-steps.js';
import { cutIntoSegments, type LaneFacts, type Segments } from './segments.js';

/** Past so many states at a segment, a new one keeps only what it shares with the nearest. */
const MOST_STATES = 16;

/** Each condition that is kept doubles the states, so past this many a segment they are let go. */
const USUAL_STATES = 6;
const SPARE_STATES = 256;

export interface LaneNode {
  readonly segment: number;
  readonly isOn: boolean;
  /** Set where control comes into the function: at its first entry, or at another. */
  entry: 'first' | 'other' | undefined;
}

export interface LaneGraph {
  readonly facts: LaneFacts;
  readonly segments: Segments;
  readonly nodes: readonly LaneNode[];
  readonly graph: Graph;
}

export const laneGraph: Analysis<LaneGraph> = {
  name: 'lane-graph',
  compute: (func, context) =>
    buildLaneGraph(func, {
      instructions: context.capability(instructionsCapability),
      effects: context.capability(execEffectsCapability),
      flow: context.capability(registerFlowCapability),
    }),
};

export function buildLaneGraph(func: Func, facts: LaneFacts): LaneGraph {
  const segments = cutIntoSegments(func, facts);
  const nodes: LaneNode[] = [];
  const edges: number[][] = [];
  for (const masks of maskStepsOf(segments, facts)) {
    const start = nodes.length;
    const most = start + USUAL_STATES * segments.list.length + SPARE_STATES;
    if (new Explorer(facts, segments, masks, nodes, edges, true).explore(func, most)) continue;
    nodes.length = edges.length = start;
    new Explorer(facts, segments, masks, nodes, edges, false).explore(func, Infinity);
  }
  return { facts, segments, nodes, graph: createGraph(edges) };
}

interface State {
  readonly node: number;
  readonly bits: LaneBits;
}

/** Adds the nodes of the lanes in one word of exec. */
class Explorer {
  private readonly pending: State[] = [];
  /** By segment. */
  private readonly states: State[][];

  constructor(
    private readonly facts: LaneFacts,
    private readonly segments: Segments,
    private readonly masks: MaskSteps,
    private readonly nodes: LaneNode[],
    private readonly edges: number[][],
    private readonly triesConditions: boolean,
  ) {
    this.states = segments.list.map(() => []);
  }

  /** False if it has stopped for want of nodes. */
  explore(func: Func, mostNodes: number): boolean {
    const { facts, segments, masks, nodes } = this;
    facts.effects.entries(func).forEach(({ index }, nth) => {
      for (const value of [1, 0] as const) {
        const node = this.nodeFor(segments.starts[index], withBit(NO_BITS, masks.exec, value));
        nodes[node].entry = nth === 0 ? 'first' : 'other';
      }
    });
    for (const { node, bits } of this.pending) {
      if (nodes.length > mostNodes) return false;
      this.edges[node] = this.follow(nodes[node], bits);
    }
    return true;
  }

  private follow({ segment }: LaneNode, entering: LaneBits): number[] {
    const { facts, segments, masks } = this;
    let leaving = [entering];
    for (const step of masks.steps[segment])
      leaving = leaving.flatMap((bits) => runStep(bits, step, masks.exec, this.triesConditions));
    const { block, code } = segments.list[segment];
    const idle = code.at(-1) === block.last ? facts.flow.idleSuccessor(block) : undefined;
    const barred = idle === undefined ? -1 : segments.starts[idle.index];
    return leaving.flatMap((bits) =>
      segments.graph.successors[segment]
        .filter((next) => next !== barred || readBit(bits, masks.exec) === 0)
        .map((next) => this.nodeFor(next, bits)),
    );
  }

  private nodeFor(segment: number, arriving: LaneBits): number {
    const { exec, needed } = this.masks;
    const states = this.states[segment];
    let bits = keepOnly(arriving, needed[segment]);
    const isOn = readBit(bits, exec) === 1;
    const find = (): State | undefined => states.find((state) => areEqual(state.bits, bits));
    let found = find();
    if (found === undefined && states.length >= MOST_STATES) {
      const alike = states.filter(({ node }) => this.nodes[node].isOn === isOn);
      bits = widened(bits, alike, states.length >= 2 * MOST_STATES);
      found = find();
    }
    if (found !== undefined) return found.node;
    const state = { node: this.nodes.push({ segment, isOn, entry: undefined }) - 1, bits };
    states.push(state);
    this.pending.push(state);
    return state.node;
  }
}

/**
 * A state that covers `bits`: one that exists, else what it shares with the nearest. If that keeps
 * making new ones it is joined with the latest, which loses a bit each time and so comes to an end.
 */
function widened(bits: LaneBits, others: readonly State[], isCrowded: boolean): LaneBits {
  const covering = others.find((other) => covers(other.bits, bits));
  if (covering !== undefined) return covering.bits;
  const joins = (isCrowded ? others.slice(-1) : others).map((other) => common(bits, other.bits));
  const losses = joins.map(({ known }) => sizeOf(bits.known & ~known));
  return joins.at(losses.indexOf(Math.min(...losses))) ?? bits;
}

function sizeOf(registers: bigint): number {
  let size = 0;
  for (let rest = registers; rest !== 0n; rest &= rest - 1n) size++;
  return size;
}
