import type { Func } from '@gpuc/ir';
import { countsWaitStates } from '../../isa/hazards/index.js';
import { Trait, valu } from '../../isa/hazards/kinds.js';
import type { RowGroup, RowGroups } from './row-groups.js';
import type { Machine } from './rows.js';
import type { Kind, Steps } from './steps.js';

/** What one walk over a function tells of its hazards. The columns go by instruction id. */
export class Survey {
  readonly revision: number;
  readonly opened: RowGroup[];
  readonly closed: RowGroup[];
  /** What each instruction adds to a distance, in the unit of the rows' `reach`. */
  readonly lengths: Uint8Array;
  private readonly padding: number[] = [];
  /** The ids of instructions that can't be checked, and of calls whose callee is in the module. */
  readonly unknown = new Set<number>();
  readonly followedCalls = new Set<number>();
  /** The rows whose first end a search in this function can meet. Most functions have few. */
  readonly liveRows = new Set<Machine>();

  constructor(
    readonly func: Func,
    steps: Steps,
    groups: RowGroups,
    entry: Kind,
  ) {
    const inWaitStates = countsWaitStates(steps.subtarget);
    const opened = (this.opened = new Array<RowGroup>(func.instructionIdLimit));
    const closed = (this.closed = new Array<RowGroup>(func.instructionIdLimit));
    const lengths = (this.lengths = new Uint8Array(func.instructionIdLimit));
    const met = new Set([groups.openedBy(entry)]);
    this.revision = func.revision;
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        const { id } = at;
        const ordinary = steps.ordinaryKindOf(at);
        const kind = ordinary ?? steps.of(at).kind;
        met.add((opened[id] = groups.openedBy(kind)));
        closed[id] = groups.closedBy(kind);
        lengths[id] = inWaitStates || valu(kind) ? 1 : 0;
        if (ordinary !== undefined) continue;
        const step = steps.of(at);
        if (inWaitStates) lengths[id] = step.waitStates;
        if (step.isPadding) this.padding.push(id);
        if (step.problem !== undefined) this.unknown.add(id);
        if (kind.traits & Trait.leavesFunction && steps.calls.returnsTo(at) !== undefined)
          this.followedCalls.add(id);
      }
    }
    const isAlone = this.followedCalls.size === 0 && steps.calls.callsOf(func).length === 0;
    for (const row of isAlone ? [...met].flatMap(({ rows }) => rows) : groups.all)
      this.liveRows.add(row);
  }

  lengthsWithoutPadding(): Uint8Array {
    const lengths = this.lengths.slice();
    for (const id of this.padding) lengths[id] = 0;
    return lengths;
  }
}
