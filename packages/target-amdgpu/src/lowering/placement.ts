import { GpucError, type Level, type Pass } from '@gpuc/ir';
import {
  LOAD_STORE_PASS,
  PEEPHOLE_PASS,
  WAIT_PASS,
  type PassOrder,
  type Point,
} from './pass-order.js';

/** Decides where among llc's passes each pass of a pipeline runs. */
export class Placements {
  /** For each pass, the only point where it may run, if it has one. */
  private readonly fixed: readonly (Point | undefined)[];

  /** Throws a `GpucError` if the passes' places can't be reached in the pipeline's order. */
  constructor(
    private readonly passes: readonly Pass[],
    private readonly order: PassOrder,
    /** Whether llc goes on to the end after the last pass. */
    private readonly finishes: boolean,
  ) {
    this.fixed = passes.map((pass) => this.fixedPointOf(pass));
    let latest: { name: string; point: Point } | undefined;
    this.fixed.forEach((point, index) => {
      if (point === undefined) return;
      const { name } = passes[index];
      if (latest !== undefined && point < latest.point) {
        const places = `'${name}' runs ${order.describe(point)}, and '${latest.name}' only later, ${order.describe(latest.point)}`;
        throw new GpucError('placement', `put '${name}' ahead of '${latest.name}': ${places}`);
      }
      latest = { name, point };
    });
  }

  /** Where `passes[index]` runs, if the module is now at `current` and `level`. */
  pointFor(index: number, current: Point, level: Level): Point {
    const fixed = this.fixed[index];
    if (fixed === undefined) {
      if (this.sharesWaitsPause(index, current)) return current;
      const limit = this.fixed.slice(index + 1).find((point) => point !== undefined) ?? Infinity;
      const preferred = this.preferredPointOf(this.passes[index], level) ?? current;
      return Math.max(current, Math.min(preferred, limit));
    }
    if (fixed >= current || !this.order.hasPassBetween(fixed, current)) return fixed;
    const place = `pass '${this.passes[index].name}' runs ${this.order.describe(fixed)}`;
    const message = `${place}, but the code is already from ${this.order.describe(current)}`;
    throw new GpucError('placement', message);
  }

  /** Whether `passes[index]`, run at `point`, stands in for the pass of llc's that comes next. */
  replacesNext(index: number, point: Point): boolean {
    return point % 2 === 0 && this.fixed[index] === point;
  }

  /** The point from which llc goes on, once the passes from `index` on have had their turn here. */
  resumptionFrom(point: Point, index: number): Point {
    const replaced = this.passes.some((_, at) => at >= index && this.replacesNext(at, point));
    return replaced ? point + 1 : point;
  }

  /** Whether some pass decides on skip branches, so that llc must leave them alone. */
  get ownsBranches(): boolean {
    return this.passes.some(replacesBranchRemoval);
  }

  /** Skip branches can be settled once the waits are in, if no later pass expects to run further on. */
  private sharesWaitsPause(index: number, current: Point): boolean {
    const isLast = this.finishes && index === this.passes.length - 1;
    if (!isLast || !replacesBranchRemoval(this.passes[index])) return false;
    const waits = this.order.before(WAIT_PASS);
    return current === waits + 1 || (current === waits && this.fixed.includes(waits));
  }

  private fixedPointOf(pass: Pass): Point | undefined {
    const { placement, name } = pass;
    if (placement === undefined || replacesBranchRemoval(pass)) return undefined;
    const { order } = this;
    const asker = `pass '${name}'`;
    const point =
      'replaces' in placement
        ? order.before(placement.replaces, asker)
        : order.after(placement.follows, asker);
    const obstacle = order.obstacleAt(point) ?? order.obstacleAt(point | 1);
    if (obstacle === undefined) return point;
    const message = `${asker} asks to run ${order.describe(point)}, but llc can't pause ${obstacle}`;
    throw new GpucError('placement', message);
  }

  private preferredPointOf(pass: Pass, level: Level): Point | undefined {
    const { order } = this;
    if (replacesBranchRemoval(pass)) return order.after(PEEPHOLE_PASS);
    // A check of finished code must see its waits; any other pass leaves them to be placed after it.
    const onlyMachine = pass.levels.every((each) => each === 'machine');
    if (pass.check && onlyMachine) return order.after(WAIT_PASS);
    if (pass.levels.includes(level)) return undefined;
    return order.before(pass.levels.includes('machine-ssa') ? LOAD_STORE_PASS : WAIT_PASS);
  }
}

/** That pass has other jobs, so it still runs; only its removal of branches is replaced. */
function replacesBranchRemoval({ placement }: Pass): boolean {
  return placement !== undefined && 'replaces' in placement && placement.replaces === PEEPHOLE_PASS;
}
