import type { Loop, LoopFigures } from '../../data.js';
import { heatOf } from './columns.js';
import type { Scene } from './scene.js';

/** Heat is relative to the hottest loop. One with less of its cycles than this has none. */
const LEAST_HOT_SHARE = 0.05;

export interface ShownLoop extends Loop {
  /** Plain `loop` until a pass has looked for divergence. */
  readonly label: 'loop' | 'uniform loop' | 'divergent loop';
  readonly figures: LoopFigures | undefined;
  readonly heat: number;
}

export class Loops {
  readonly all: readonly ShownLoop[];
  /** For each loop, the last of those nested in it. */
  private readonly lastNested: number[];

  constructor(private readonly scene: Scene) {
    const { loops, figures, notes, stage: since } = scene.listing;
    this.lastNested = loops.map((_, index) => index);
    for (let index = loops.length - 1; index >= 0; index--) {
      const { parent } = loops[index];
      if (parent !== undefined)
        this.lastNested[parent] = Math.max(this.lastNested[parent], this.lastNested[index]);
    }
    const divergent = this.findDivergent();
    const read = scene.stages.findLastIndex(({ purpose }, at) => at <= since && !purpose);
    const isJudged = scene.stages.slice(read, scene.stage + 1).some((at) => at.findsDivergence);
    const isCurrent = !notes.some(({ tag, predatesEdit }) => predatesEdit && tag === 'divergent');
    const measured = new Map(figures?.loops.map((loop) => [loop.header, loop]));
    // An outer loop is hot by its own blocks, or it would outshine the loops that take the time.
    const shareOf = ({ header }: Loop): number => measured.get(header)?.share ?? 0;
    const ownShares = loops.map(shareOf);
    for (const loop of loops)
      if (loop.parent !== undefined) ownShares[loop.parent] -= shareOf(loop);
    const hottest = ownShares.reduce((most, share) => Math.max(most, share), Number.MIN_VALUE);
    this.all = loops.map((loop, index) => {
      const own = measured.get(loop.header);
      const share = ownShares[index] / hottest;
      const otherwise = isJudged && isCurrent ? 'uniform loop' : 'loop';
      const label = divergent.has(index) ? 'divergent loop' : otherwise;
      return { ...loop, label, figures: own, heat: share < LEAST_HOT_SHARE ? 0 : heatOf(share) };
    });
  }

  around(block: number): ShownLoop | undefined {
    return this.all[this.scene.listing.blocks[block]?.loop ?? -1];
  }

  headedBy(block: number): ShownLoop | undefined {
    const loop = this.around(block);
    return loop?.header === block ? loop : undefined;
  }

  contains(loop: number, block: number): boolean {
    const innermost = this.scene.listing.blocks[block]?.loop ?? -1;
    return loop <= innermost && innermost <= this.lastNested[loop];
  }

  /**
   * Those that a pass calls so, and those that a divergent branch leaves. In machine code, the
   * branch that leaves may only test for lanes, which another block of the loop has turned off.
   */
  private findDivergent(): Set<number> {
    const { blocks, loops } = this.scene.listing;
    const has = (block: number, tag: string): boolean =>
      this.scene.marksOfBlock(block).tags.has(tag);
    const [divergent, withBranch] = [new Set<number>(), new Set<number>()];
    blocks.forEach(({ loop }, block) => {
      if (loop !== undefined && has(block, 'divergent-loop')) divergent.add(loop);
      if (!has(block, 'divergent-branch')) return;
      for (let at = loop; at !== undefined && !withBranch.has(at); at = loops[at].parent)
        withBranch.add(at);
    });
    blocks.forEach(({ loop, successors, testsExec }, block) => {
      if (!testsExec && !has(block, 'divergent-branch')) return;
      const leaves = (at: number): boolean => successors.some((to) => !this.contains(at, to));
      for (let at = loop; at !== undefined && leaves(at); at = loops[at].parent)
        if (withBranch.has(at)) divergent.add(at);
    });
    return divergent;
  }
}
