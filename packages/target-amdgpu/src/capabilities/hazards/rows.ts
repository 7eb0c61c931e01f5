// Turns each shape of row in `isa/hazards` into the state machine that passes run.
import {
  HAZARD_ENDED,
  registerRange,
  type HazardCure,
  type HazardRow,
  type HazardStep,
  type HazardWording,
  type RuleLevel,
} from '@gpuc/ir';
import { eachRegister, includes, overlapOf } from '../../isa/hazards/ends.js';
import {
  HAZARD_LEVELS,
  IN_VALUS,
  type DistanceRow,
  type LastingRow,
  type PatternRow,
  type Row,
} from '../../isa/hazards/row.js';
import { NO_REGISTER, registerName } from '../../isa/registers.js';
import type { Cures } from './cures.js';
import type { Kind, Step } from './steps.js';

export abstract class Machine<R extends Row = Row> implements HazardRow {
  readonly name: string;
  readonly rule: string;
  readonly level: RuleLevel;
  readonly isUnknown: boolean;
  readonly source: string;
  subjects: ((second: HazardStep) => readonly number[]) | undefined = undefined;
  /**
   * A breach needs a first end that is nearer than this: in wait states where the code counts them,
   * else in VALU instructions. Infinity if there is no such bound.
   */
  abstract readonly reach: number;
  /** By kind. */
  private readonly firsts: (boolean | undefined)[] = [];

  constructor(
    readonly row: R,
    private readonly cures: Cures,
  ) {
    ({ name: this.name, rule: this.rule, source: this.source } = row);
    this.level = row.level ?? HAZARD_LEVELS[row.rule];
    this.isUnknown = row.rule === 'unknown-hazard';
  }

  abstract missing(state: number, earlier: Step, second: Step, subject: number): number;
  abstract next(state: number, earlier: Step, second: Step, subject: number): number;

  /** False if these two, which are of the row's kinds and at least so far apart, are no breach. */
  abstract mayBreach(first: Step, second: Step, distance: number): boolean;

  isFirst(kind: Kind): boolean {
    while (this.firsts.length <= kind.id) this.firsts.push(undefined);
    return (this.firsts[kind.id] ??= this.row.first(kind));
  }

  isPastFirst(state: number): boolean {
    return 'pastFirst' in this.row && state >= (this.row.pastFirst ?? Infinity);
  }

  describe(first: Step, second: Step, subject: number): HazardWording {
    const { link, cure } = this.row;
    const shared = link && overlapOf(link[0](first), link[1](second));
    const message = this.name.replace('%', registerName(shared || registerRange(subject, 1)));
    return { message, advice: cure?.by === 'hand' ? cure.advice : undefined };
  }

  cure(second: Step, _: number, missing: number): HazardCure | undefined {
    return this.cures.of(this.row.cure ?? { by: 'wait-states' }, second, missing);
  }
}

/** A state is twice the distance so far, plus one once the row's `through` has been passed. */
class DistanceMachine extends Machine<DistanceRow> {
  readonly reach = (this.row.counts ?? IN_VALUS) === IN_VALUS ? this.row.distance : Infinity;

  mayBreach(first: Step, second: Step, distance: number): boolean {
    return this.missing(2 * distance + 1, first, second) > 0;
  }

  missing(state: number, earlier: Step, second: Step): number {
    const { link, through } = this.row;
    if (!this.isFirst(earlier.kind) || isSkipped(earlier)) return 0;
    if (through !== undefined && (state & 1) === 0) return 0;
    if (link && overlapOf(link[0](earlier), link[1](second)) === NO_REGISTER) return 0;
    return this.needed(earlier, second) - (state >> 1);
  }

  next(state: number, earlier: Step): number {
    const { distance, counts, through, endedBy } = this.row;
    if (isSkipped(earlier)) return state;
    if (endedBy?.(earlier)) return HAZARD_ENDED;
    const next = state + 2 * (counts === undefined ? earlier.waitStates : counts.of(earlier));
    if (next >> 1 >= distance) return HAZARD_ENDED;
    return through?.(earlier.kind) ? next | 1 : next;
  }

  override describe(first: Step, second: Step, subject: number): HazardWording {
    const unit = this.row.counts?.unit ?? 'wait state';
    const distance = { needed: this.needed(first, second), unit };
    return { ...super.describe(first, second, subject), distance };
  }

  private needed(first: Step, second: Step): number {
    return this.row.distanceOf?.(first, second) ?? this.row.distance;
  }
}

class LastingMachine extends Machine<LastingRow> {
  readonly reach = Infinity;
  override subjects = (second: HazardStep): readonly number[] =>
    this.row.link ? eachRegister(this.row.link[1](second as Step)) : [0];

  mayBreach(): boolean {
    return true;
  }

  missing(_: number, earlier: Step, __: Step, subject: number): number {
    const { link } = this.row;
    return Number(this.isFirst(earlier.kind) && (!link || includes(link[0](earlier), subject)));
  }

  next(state: number, earlier: Step): number {
    return this.row.endedBy(earlier) ? HAZARD_ENDED : state;
  }
}

class PatternMachine extends Machine<PatternRow> {
  readonly reach = this.row.reach ?? Infinity;
  override subjects = this.row.subjects as Machine['subjects'];

  mayBreach(first: Step, second: Step): boolean {
    const { link } = this.row;
    return !link || overlapOf(link[0](first), link[1](second)) !== NO_REGISTER;
  }

  missing(state: number, earlier: Step, second: Step, subject: number): number {
    return Number(!isSkipped(earlier) && this.row.isFound(state, earlier, second, subject));
  }

  next(state: number, earlier: Step, second: Step, subject: number): number {
    return isSkipped(earlier) ? state : this.row.next(state, earlier, second, subject);
  }
}

/** It becomes no code. */
function isSkipped({ kind }: Step): boolean {
  return kind.info.unit === 'meta';
}

export function machineOf(row: Row, cures: Cures): Machine {
  if ('distance' in row) return new DistanceMachine(row, cures);
  return 'next' in row ? new PatternMachine(row, cures) : new LastingMachine(row, cures);
}
