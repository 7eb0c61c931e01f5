// Describes instructions of either format as the ends of hazards.
import {
  countersCapability,
  firstRegister,
  NO_WAIT,
  registerCount,
  type Func,
  type FunctionCounters,
  type HazardStep,
  type Instruction,
  type MirInstruction,
  type RegisterRange,
} from '@gpuc/ir';
import { isAsmFunction, type AsmInstruction } from '../../asm/types.js';
import { NO_DEPENDENCY_WAIT } from '../../isa/hazards/dependencies.js';
import { isVector, type HazardEnd, type Pending, type Ranges } from '../../isa/hazards/ends.js';
import { longestNop } from '../../isa/hazards/index.js';
import {
  dependencyWait,
  hasUnlistedDelays,
  matrix,
  setreg,
  Trait,
  traitsOfRegisters,
  type HazardKind,
} from '../../isa/hazards/kinds.js';
import { matrixForm, MOST_PASSES, passesOf } from '../../isa/hazards/mfma.js';
import type { RegisterField } from '../../isa/modes.js';
import { opcodeInfo, type OpcodeInfo } from '../../isa/opcodes/index.js';
import { isAgpr, VGPR_BASE } from '../../isa/registers.js';
import type { Form } from '../../isa/table/index.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { fieldOf } from '../../machine/describe/mode-writes.js';
import { renamesRegisters } from '../../machine/describe/modes.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { Calls } from './calls.js';
import {
  assemblyOperands,
  mirOperands,
  spellingOf,
  type OperandReading,
  type Spelling,
} from './operands.js';
import { outlineOf } from './outline.js';
import { PendingRegisters } from './pending-registers.js';
import { SchedulingModes } from './scheduling-mode.js';

/** Instructions that are alike to every row's `first` and `second`. */
export interface Kind extends HazardKind {
  /** Dense in the module. */
  readonly id: number;
  /** If it is known, it gives one wait state, can be checked, and stays in its function. */
  readonly isOrdinary: boolean;
}

interface Opcode extends Spelling {
  /** By traits, and by outline. */
  readonly kinds: Map<number, Kind>;
  readonly outlines: Map<number, Kind>;
  /** It is arithmetic, in source text. Other checks have decoded most of the rest. */
  readonly isOutlined: boolean;
}

const NONE: Ranges = [];
/** An address in six registers takes two more words. */
const LONG_ADDRESS = 6;

export class Step implements HazardStep, HazardEnd {
  waitStates = 1;
  dependencies = NO_DEPENDENCY_WAIT;
  problem: string | undefined = undefined;
  isCall = false;

  /** A step without an instruction stands for a cure, or for what ran before an entry. */
  constructor(
    private readonly steps: Steps,
    readonly instruction: Instruction | undefined,
    readonly description: AmdgpuDescription | undefined,
    readonly kind: Kind,
    readonly reads: Ranges,
    readonly writes: Ranges,
  ) {}

  get isPadding(): boolean {
    return this.kind.info.name === 's_nop' && this.constant() === this.waitStates - 1;
  }

  get keepsPadding(): boolean {
    return hasUnlistedDelays(this.kind.info);
  }

  private get own(): Instruction {
    if (this.instruction === undefined) throw new Error('this step has no operands');
    return this.instruction;
  }

  previous(): Step | undefined {
    const previous = this.instruction?.previous;
    return previous && this.steps.of(previous);
  }

  source(index: number): RegisterRange {
    return this.steps.operands.source(this.own, index, this.kind);
  }

  shuffled(): RegisterRange {
    return this.steps.operands.shuffled(this.own, this.kind);
  }

  constant(): number | undefined {
    return this.instruction && this.steps.operands.constant(this.instruction, this.kind);
  }

  hardwareRegister(): RegisterField | undefined {
    return fieldOf(this.own, this.steps.subtarget.chip);
  }

  count(counter: string): number {
    if (this.kind.info.operation !== 'wait') return Infinity;
    // The only wait among the cures is for stores.
    if (this.instruction === undefined) return counter === 'vscnt' ? 0 : Infinity;
    if (this.kind.info.name === 's_wait_idle') return 0;
    const { instruction } = this;
    const facts = this.steps.countersOf(instruction.block.function);
    const index = facts?.counters.findIndex(({ name }) => name === counter) ?? -1;
    const count = facts?.effects(instruction).wait?.[index] ?? NO_WAIT;
    return count === NO_WAIT ? Infinity : count;
  }

  mnemonic(): string {
    return this.steps.formOf(this.kind.info)?.mnemonic ?? this.kind.info.name;
  }

  passes(chip = this.steps.subtarget.chip): number {
    const { steps, kind } = this;
    const form =
      chip === steps.subtarget.chip ? steps.formOf(kind.info) : matrixForm(kind.info.name, chip);
    return form === undefined ? MOST_PASSES : passesOf(form, this);
  }

  hasLongAddress(): boolean {
    return this.steps.operands.scatteredAddresses(this.own) >= LONG_ADDRESS;
  }

  mayRunInExpertMode(): boolean {
    return this.instruction !== undefined && this.steps.modes.mayBeExpert(this.instruction);
  }

  pendingRegisters(pending: Pending): readonly number[] {
    return this.steps.pending.at(this.own, pending);
  }

  isRenamed(): boolean {
    return renamesRegisters(this.steps.subtarget.instructions.modes.before(this.own));
  }

  isAllocated(register: number): boolean {
    return register < this.steps.vgprLimitOf(this.own.block.function);
  }
}

/** The steps of one module, kept until their instructions are replaced. */
export class Steps {
  readonly operands: OperandReading<Instruction>;
  readonly calls: Calls;
  readonly modes: SchedulingModes;
  readonly pending: PendingRegisters;
  /** What ran before the entry of a kernel, and of a called function. */
  readonly kernelStart: Step;
  readonly caller: Step;
  private kindCount = 0;
  private readonly opcodes: (Opcode | undefined)[] = [];
  private readonly standIns = new Map<string, Kind>();
  private readonly forms = new Map<string, Form | undefined>();
  private readonly counters = new Map<Func, FunctionCounters | undefined>();
  private readonly vgprLimits = new Map<Func, number>();
  /** Only for the function that is being checked; a search seldom leaves it, and not for long. */
  private func: Func | undefined = undefined;
  /** Until the function is edited, its steps need no second look. */
  private revision = 0;
  private cache: (Step | undefined)[] = [];
  private readonly visitors = new Map<Instruction, Step>();

  constructor(
    readonly subtarget: AmdgpuSubtarget,
    private readonly hasSourceText: boolean,
  ) {
    const reading: OperandReading<AsmInstruction> | OperandReading<MirInstruction> =
      subtarget.module.format === 'mir' ? mirOperands : assemblyOperands;
    this.operands = reading;
    this.calls = new Calls(subtarget);
    this.modes = new SchedulingModes(
      (instruction) => this.of(instruction),
      this.calls,
      () =>
        subtarget.module.opcodes.some((opcode) => setreg({ info: opcodeInfo(opcode), traits: 0 })),
    );
    this.pending = new PendingRegisters((instruction) => this.of(instruction), this.calls);
    [this.kernelStart, this.caller] = [Trait.kernelStart, Trait.caller].map((trait) =>
      Object.assign(this.standIn('', trait), { waitStates: 0 }),
    );
  }

  turnTo(func: Func): void {
    this.pending.forget();
    this.counters.clear();
    if (func === this.func && func.revision === this.revision) return;
    this.revision = func.revision;
    this.func = func;
    this.cache = new Array<undefined>(func.instructionIdLimit).fill(undefined);
  }

  of(instruction: Instruction): Step {
    const { func } = this;
    const own = this.cache[instruction.id];
    if (own?.instruction === instruction && func?.revision === this.revision) return own;
    const description = this.subtarget.instructions.describe(instruction);
    const isOwn = instruction.block.function === func;
    const cached = isOwn ? own : this.visitors.get(instruction);
    if (cached?.description === description) return cached;
    const step = this.create(instruction, description);
    if (isOwn) this.cache[instruction.id] = step;
    else this.visitors.set(instruction, step);
    return step;
  }

  /** A step of this opcode that names no registers. */
  standIn(opcode: string, traits = 0): Step {
    const key = `${opcode} ${traits}`;
    const kind = this.standIns.get(key) ?? this.newKind(opcodeInfo(opcode), traits);
    this.standIns.set(key, kind);
    return new Step(this, undefined, undefined, kind, NONE, NONE);
  }

  /** Kept for one sweep, since making them reads the whole function. */
  countersOf(func: Func): FunctionCounters | undefined {
    if (!this.counters.has(func))
      this.counters.set(func, this.subtarget.capability(countersCapability)?.of(func));
    return this.counters.get(func);
  }

  formOf({ name }: OpcodeInfo): Form | undefined {
    if (!this.forms.has(name)) this.forms.set(name, matrixForm(name, this.subtarget.chip));
    return this.forms.get(name);
  }

  /** One more than the last VGPR that the function declares or names. */
  vgprLimitOf(func: Func): number {
    let limit = this.vgprLimits.get(func);
    if (limit !== undefined) return limit;
    limit = VGPR_BASE + (isAsmFunction(func) ? (func.descriptor.get('next_free_vgpr') ?? 0) : 0);
    for (const instruction of func.blocks.flatMap(({ instructions }) => instructions)) {
      const { reads, writes } = this.subtarget.instructions.describe(instruction);
      for (const range of [...reads, ...writes]) {
        if (!isVector(range) || isAgpr(firstRegister(range))) continue;
        limit = Math.max(limit, firstRegister(range) + registerCount(range));
      }
    }
    this.vgprLimits.set(func, limit);
    return limit;
  }

  /** Undefined unless the instruction is known and ordinary. It makes no step, and seldom decodes. */
  ordinaryKindOf(instruction: Instruction): Kind | undefined {
    const opcode = this.opcodes[instruction.opcodeId];
    const outline = opcode?.isOutlined ? this.outlineOf(instruction as AsmInstruction) : 0;
    const alike = outline > 0 ? opcode?.outlines.get(outline) : undefined;
    if (alike !== undefined) return alike;
    const description = this.subtarget.instructions.describe(instruction);
    const kind = this.kindOf(instruction, description);
    if (!description.known || !kind.isOrdinary) return undefined;
    if (outline > 0) opcode?.outlines.set(outline, kind);
    return kind;
  }

  private outlineOf({ text, opcode, problem }: AsmInstruction): number {
    const isUsual = problem === undefined && !this.subtarget.instructions.modes.isNeeded;
    return isUsual ? outlineOf(text, opcode.length) : 0;
  }

  private kindOf(instruction: Instruction, description: AmdgpuDescription): Kind {
    const { info, known, flow } = description;
    const { reads, writes } = description.unmarked ?? description;
    const opcode = (this.opcodes[instruction.opcodeId] ??= {
      ...spellingOf(instruction.opcode, info),
      kinds: new Map<number, Kind>(),
      outlines: new Map<number, Kind>(),
      isOutlined: this.hasSourceText && (info.unit === 'valu' || info.unit === 'salu'),
    });
    let traits = traitsOfRegisters(info, reads, writes);
    if (known && (info.unit === 'valu' || info.unit === 'salu')) {
      traits |= this.operands.traits(instruction, opcode);
    } else if (flow === 'call' || flow === 'return') {
      const isSeen = this.calls.staysInModule(instruction, flow === 'call');
      traits |= isSeen ? Trait.leavesFunction : Trait.leavesFunction | Trait.leavesModule;
    }
    let kind = opcode.kinds.get(traits);
    if (kind === undefined) opcode.kinds.set(traits, (kind = this.newKind(info, traits)));
    return kind;
  }

  private newKind(info: OpcodeInfo, traits: number): Kind {
    const isOrdinary =
      info.unit !== 'meta' &&
      info.unit !== 'pseudo' &&
      info.name !== 's_nop' &&
      info.operation !== 'inline-asm' &&
      (traits & Trait.leavesFunction) === 0 &&
      !this.lacksPasses({ info, traits });
    return { id: this.kindCount++, info, traits, isOrdinary };
  }

  private lacksPasses(kind: HazardKind): boolean {
    return this.subtarget.chip.hasAgprs && matrix(kind) && this.formOf(kind.info) === undefined;
  }

  private create(instruction: Instruction, description: AmdgpuDescription): Step {
    const { info, known, flow } = description;
    const { reads, writes } = description.unmarked ?? description;
    const kind = this.kindOf(instruction, description);
    const inputs = this.opcodes[instruction.opcodeId]?.merges ? [...reads, ...writes] : reads;
    const step = new Step(this, instruction, description, kind, inputs, writes);
    step.isCall = flow === 'call';
    if (!known) step.problem = description.problem ?? `'${instruction.opcode}' is not known`;
    else if (info.unit !== 'valu' || info.class === 'matrix') this.addDetails(step, instruction);
    return step;
  }

  private addDetails(step: Step, instruction: Instruction): void {
    const { kind } = step;
    const { info } = kind;
    const { chip } = this.subtarget;
    if (info.unit === 'meta') {
      step.waitStates = 0;
    } else if (info.name === 's_nop') {
      step.waitStates = ((step.constant() ?? 0) & (longestNop(chip) - 1)) + 1;
    } else if (info.unit === 'ldsdir' || dependencyWait(kind)) {
      step.dependencies = this.operands.dependencies(instruction, kind);
    } else if (info.operation === 'inline-asm') {
      step.waitStates = 0;
      const isBlank = /^\s*(?:;[^\\]*)?$/.test((instruction as MirInstruction).operands[0].name);
      if (!isBlank)
        step.problem = 'MIR does not show what inline assembly does; check the assembly';
    } else if (info.unit === 'pseudo' && info.flow === 'next') {
      step.problem = `'${instruction.opcode}' stands for code that is not yet written`;
    } else if (this.lacksPasses(kind)) {
      step.problem = `the passes of '${instruction.opcode}' on ${chip.name} are not known`;
    }
  }
}
