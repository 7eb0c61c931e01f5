import { findCycles } from '../../graph/cycles.js';
import { postDominators, type DominatorTree } from '../../graph/dominators.js';
import { createGraph } from '../../graph/graph.js';
import type { Segment } from './slice.js';

/** The shape of the flow between a kernel's segments, which is the same in every slice. */
export class Layout {
  private readonly ranks: ArrayLike<number>;
  private withinPhases: DominatorTree | undefined;

  constructor(private readonly segments: readonly Segment[]) {
    this.ranks = findCycles(createGraph(segments.map(successorsOf))).position;
  }

  /** Its place in reverse postorder. */
  rankOf({ index }: Segment): number {
    return this.ranks[index];
  }

  /** The index of the first segment that all paths from this one reach ahead of any barrier, or -1. */
  meetingPlaceOf({ index }: Segment): number {
    this.withinPhases ??= postDominators(
      createGraph(this.segments.map((segment) => (segment.barrier ? [] : successorsOf(segment)))),
    );
    return this.withinPhases.parent(index);
  }
}

function successorsOf({ successors }: Segment): number[] {
  return successors.map(({ index }) => index);
}
