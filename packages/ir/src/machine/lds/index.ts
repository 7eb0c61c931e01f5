/**
 * What a kernel's LDS accesses touch, and which of them conflict. It works in two stages: the value
 * analysis proves most accesses apart, and trial runs then look for a witness to each conflict that
 * is left. One that has neither proof nor witness is undecided.
 */
import { countersCapability } from '../../capabilities/counters.js';
import { valuesCapability, type LdsAccess, type WorkGroup } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import type { Analysis, AnalysisContext } from '../../plugin/pass.js';
import { machineOf, waveStatesOf, type WaveState } from '../values/index.js';
import type { Machine } from '../values/machine.js';
import { solveWorkGroup, type WorkGroupValues } from '../values/work-group.js';
import type { LdsWitness } from './collisions.js';
import { Doubts, type Doubt, type WaitDoubts } from './doubts.js';
import type { Overrun } from './overruns.js';
import { Schedules } from './schedule.js';
import { basesOf, type Touch } from './touches.js';
import type { SkippedBarrier } from './trial-run.js';
import { Trials } from './trial.js';
import { REASONS, uncertaintyOf, type LdsUncertainty } from './uncertainty.js';

export interface LdsSite {
  readonly instruction: Instruction;
  readonly access: LdsAccess;
  /** Each lane's address is known, in every state. */
  readonly isKnown: boolean;
  /** The one value of each state is the address, before the access's offsets are added. */
  states(): WaveState[];
}

/** An operation that may be unfinished where its bytes are needed. */
export interface UnfinishedLds {
  /** `dma`: `at` is an access of the same wave. `barrier`: other waves go on to the bytes. */
  readonly kind: 'dma' | 'barrier';
  readonly operation: LdsSite;
  readonly at: Instruction;
  /** The loosest count that ends it there. */
  readonly count: number;
  readonly witness: LdsWitness | undefined;
  /** Only without a witness. */
  uncertainty(): LdsUncertainty;
}

/** What goes wrong between the waves of a work-group. */
export interface WorkGroupFaults {
  /** Conflicts with no barrier between the two accesses. */
  readonly races: readonly LdsWitness[];
  /**
   * The accesses that are neither proved free of such a race nor shown to have one, and those that
   * may lack a wait that the wait analysis does not ask for.
   */
  readonly undecided: readonly Instruction[];
  /** Why one of those is undecided. */
  uncertainty(access: Instruction): LdsUncertainty | undefined;
  readonly skippedBarriers: readonly SkippedBarrier[];
  readonly overruns: readonly Overrun[];
}

export interface LdsFacts {
  readonly workGroup: WorkGroup;
  /** The accesses that some wave may reach, in the order of the code. */
  readonly sites: readonly LdsSite[];
  /** Any pair that is not listed is proved apart, or ordered by the waits that are written. */
  unfinished(): readonly UnfinishedLds[];
  faults(): WorkGroupFaults;
}

/**
 * Undefined unless the function is a kernel that uses LDS, and its target has the `values`
 * capability. It also needs `instructions` and `counters`.
 */
export const ldsAnalysis: Analysis<LdsFacts | undefined> = {
  name: 'lds',
  compute(func, context) {
    const usesLds = context.optionalCapability(valuesCapability)?.usesLds(func) ?? false;
    const machine = usesLds ? machineOf(func, context) : undefined;
    return machine && new SolvedLds(machine, context);
  },
};

class SolvedLds implements LdsFacts {
  readonly workGroup: WorkGroup;
  readonly sites: readonly LdsSite[];
  private readonly group: WorkGroupValues;
  private readonly doubts: Doubts;
  private readonly schedules: Schedules;
  private readonly touches = new Map<Instruction, Touch[]>();
  private readonly bases = new Map<Instruction, object | null | undefined>();
  private madeTrials: Trials | undefined;
  private foundDoubts: WaitDoubts | undefined;
  private foundUnfinished: UnfinishedLds[] | undefined;
  private foundFaults: WorkGroupFaults | undefined;

  constructor(
    private readonly machine: Machine,
    context: AnalysisContext,
  ) {
    this.workGroup = machine.workGroup;
    const { func } = machine;
    const counters = context.capability(countersCapability).of(func);
    this.schedules = new Schedules(counters, func.instructionIdLimit);
    this.group = solveWorkGroup(machine, ({ access }) => access && [access.address]);
    this.doubts = new Doubts(this.group, machine);
    for (const touch of this.doubts.touches) {
      const alike = this.touches.get(touch.instruction);
      if (alike !== undefined) alike.push(touch);
      else if (touch.observation.action.access) this.touches.set(touch.instruction, [touch]);
    }
    this.sites = [...this.touches.values()]
      .map(siteOf)
      .sort((a, b) => a.instruction.id - b.instruction.id);
  }

  unfinished(): readonly UnfinishedLds[] {
    if (this.foundUnfinished !== undefined) return this.foundUnfinished;
    const { doubts } = this.waitDoubts();
    const showable = new Map(
      [...doubts].filter(([, { operation }]) => !operation.access.mayMissLds),
    );
    const witnesses = showable.size > 0 ? this.trials()?.unfinished(showable) : undefined;
    const sites = new Map(this.sites.map((site) => [site.instruction, site]));
    return (this.foundUnfinished = [...doubts].map(([key, doubt]) => ({
      kind: doubt.kind,
      operation: sites.get(doubt.operation.instruction) ?? siteOf([doubt.operation]),
      at: doubt.at,
      count: doubt.age,
      witness: witnesses?.get(key),
      uncertainty: () => uncertaintyOf(this.machine, doubt, this.reasonFor(doubt)),
    })));
  }

  faults(): WorkGroupFaults {
    if (this.foundFaults !== undefined) return this.foundFaults;
    const { phases } = this.group;
    const contests = this.doubts.contested();
    const accesses = new Set(contests.keys());
    const maySkipBarrier = phases.some(({ mayLoseWaves }) => mayLoseWaves);
    // With neither a size nor a barrier, nothing suggests that there is a second wave.
    const hasWaves =
      this.workGroup.source !== 'default' ||
      phases[0].visits.some(({ segment }) => segment.barrier !== undefined);
    const races =
      (hasWaves && accesses.size > 0 ? this.trials()?.races(accesses) : undefined) ?? [];
    const racing = new Set(
      races.flatMap(({ earlier, later }) => [earlier.instruction, later.instruction]),
    );
    const doubted = new Map<Instruction, () => LdsUncertainty>();
    const reason = this.group.isInStep ? REASONS.noRace : REASONS.outOfStep;
    for (const [access, contest] of contests)
      doubted.set(access, () => uncertaintyOf(this.machine, contest, reason));
    for (const [access, why] of this.unwarned()) if (!doubted.has(access)) doubted.set(access, why);
    return (this.foundFaults = {
      races,
      undecided: [...doubted.keys()].filter(
        (access) => this.touches.has(access) && !racing.has(access),
      ),
      uncertainty: (access) => doubted.get(access)?.(),
      skippedBarriers: (maySkipBarrier ? this.trials()?.skippedBarriers() : undefined) ?? [],
      overruns: this.overruns(),
    });
  }

  private waitDoubts(): WaitDoubts {
    return (this.foundDoubts ??= this.doubts.unfinished(this.schedules));
  }

  /** The wait analysis warns of an unfinished write or DMA that is in doubt, but not of these. */
  private unwarned(): Map<Instruction, () => LdsUncertainty> {
    const found = new Map<Instruction, () => LdsUncertainty>();
    for (const dma of this.waitDoubts().overtakingDmas)
      found.set(dma, () => ({ reason: REASONS.overtaking, instruction: undefined }));
    for (const doubt of this.unfinished()) {
      const { instruction, access } = doubt.operation;
      if (doubt.witness !== undefined || (access.kind !== 'read' && !access.mayMissLds)) continue;
      found.set(instruction, () => {
        const why = doubt.uncertainty();
        const reason = `it may be unfinished at a later ${doubt.at.opcode}, and ${why.reason}`;
        return { ...why, reason };
      });
    }
    return found;
  }

  private reasonFor({ kind, others }: Doubt): string {
    if (others.length === 0) return REASONS.noLaterAccess;
    return kind === 'barrier' && !this.group.isInStep ? REASONS.outOfStep : REASONS.noPath;
  }

  private overruns(): Overrun[] {
    const { ldsSize } = this.workGroup;
    if (ldsSize === undefined) return [];
    const isSuspect = ({ instruction }: LdsSite): boolean =>
      this.touches.get(instruction)?.some((touch) => mayReachPast(touch, ldsSize)) ?? false;
    const accesses = new Map(this.sites.filter(isSuspect).map((site) => [site.instruction, site]));
    return (accesses.size > 0 ? this.trials()?.overruns(accesses, ldsSize) : undefined) ?? [];
  }

  /** Undefined if the lanes' ids are not known. */
  private trials(): Trials | undefined {
    if (!this.workGroup.isShapeKnown) return undefined;
    const { machine, group, schedules } = this;
    return (this.madeTrials ??= new Trials(machine, group, schedules, (at) => this.baseOf(at)));
  }

  private baseOf(instruction: Instruction): object | null | undefined {
    if (!this.bases.has(instruction)) {
      const all = new Set(this.touches.get(instruction)?.flatMap(basesOf));
      const [base] = all;
      const isComparable = base === undefined || (base.isUniform && base.isFixed && base.isShared);
      this.bases.set(instruction, all.size === 1 && isComparable ? (base ?? null) : undefined);
    }
    return this.bases.get(instruction);
  }
}

function mayReachPast({ footprints, access }: Touch, ldsSize: number): boolean {
  if (access.mayMissLds) return false;
  const reach = ldsSize - Math.max(...access.offsets);
  return footprints.some((each) => each && (each.absolute?.at(-1) ?? Infinity) > reach);
}

function siteOf(touches: readonly Touch[]): LdsSite {
  const [{ instruction, access }] = touches;
  return {
    instruction,
    access,
    isKnown: touches.every((touch) => !basesOf(touch).some(Boolean)),
    states: () => touches.flatMap(({ observation }) => waveStatesOf(observation)),
  };
}
