import {
  hazardsCapability,
  isMirFunction,
  isMirInstruction,
  type Block,
  type Func,
  type HazardCure,
  type HazardEntry,
  type HazardRow,
  type Hazards,
  type HazardStep,
  type Instruction,
} from '@gpuc/ir';
import type { CodeModule } from '../../asm/module.js';
import { isAsmFunction, isAsmModule } from '../../asm/types.js';
import { countsWaitStates, CYCLES_PER_WAIT_STATE, hazardRowsOf } from '../../isa/hazards/index.js';
import { Trait } from '../../isa/hazards/kinds.js';
import { LONGEST_DISTANCE } from '../../isa/hazards/mfma.js';
import { LONGEST_RUN } from '../../isa/hazards/replay.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { insertInMir } from '../../machine/mir-edits.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { Cures } from './cures.js';
import { machineOf, type Machine } from './rows.js';
import { Steps, type Kind, type Step } from './steps.js';

/** The resume comment of MIR from a point ahead of LLVM's own cures. */
const UNFINISHED_MIR =
  /^# gpuc: llc resumes (?!after post-RA-hazard-rec|\S+ (amdgpu-(wait-sgpr-hazards|lower-vgpr-encoding|insert-delay-alu)|branch-relaxation))/m;
const NO_ROWS: readonly Machine[] = [];

class AmdgpuHazards implements Hazards {
  readonly longestDistance = LONGEST_DISTANCE;
  readonly longestSpan = LONGEST_RUN + 1;
  readonly cyclesPerWaitState = CYCLES_PER_WAIT_STATE;
  readonly explainsPadding: boolean;
  readonly isFinished: boolean;
  readonly isDecoded: boolean;
  private readonly steps: Steps;
  private readonly cures: Cures;
  private readonly machines: readonly Machine[];
  /** By kind: the rows of which it is a first end, and a second. */
  private readonly opened = new Map<Kind, readonly Machine[]>();
  private readonly closed = new Map<Kind, readonly Machine[]>();
  private readonly entries = new Map<Func, Map<Block, HazardEntry>>();
  private readonly kernelStart: Step;
  private readonly caller: Step;

  constructor(subtarget: AmdgpuSubtarget) {
    const { chip, waveSize, module } = subtarget;
    const setting = { chip, waveSize, xnack: subtarget.feature('xnack') };
    this.steps = new Steps(subtarget);
    this.cures = new Cures(this.steps);
    this.machines = hazardRowsOf(setting).map((row) => machineOf(row, this.cures));
    this.explainsPadding = countsWaitStates(setting);
    this.isDecoded = isAsmModule(module) && (module as CodeModule).program.readOnly !== undefined;
    this.isFinished =
      isAsmModule(module) ||
      !(
        module.opcodes.some((opcode) => opcodeInfo(opcode).soft) ||
        UNFINISHED_MIR.test(module.source.text)
      );
    [this.kernelStart, this.caller] = [Trait.kernelStart, Trait.caller].map((trait) =>
      Object.assign(this.steps.standIn('', trait), { waitStates: 0 }),
    );
  }

  stepOf(instruction: Instruction): Step {
    return this.steps.of(instruction);
  }

  rowsIn(
    func: Func,
    isWanted: (row: HazardRow) => boolean,
  ): (second: HazardStep) => readonly HazardRow[] {
    this.steps.turnTo(func);
    const live = this.liveRows(func);
    const byKind: (readonly Machine[] | undefined)[] = [];
    return (second) => {
      const { kind } = second as Step;
      while (byKind.length <= kind.id) byKind.push(undefined);
      return (byKind[kind.id] ??= this.closedBy(kind).filter(
        (row) => live.has(row) && isWanted(row),
      ));
    };
  }

  entryAt(block: Block): HazardEntry | undefined {
    const func = block.function;
    const entries = this.entries.get(func) ?? this.entriesOf(func);
    this.entries.set(func, entries);
    return entries.get(block);
  }

  callsOf(func: Func): readonly Instruction[] {
    return this.steps.calls.callsOf(func);
  }

  calleeOf(call: Instruction): Func | undefined {
    return this.steps.calls.calleeOf(call);
  }

  returnsTo(call: Instruction): readonly Instruction[] | undefined {
    return this.steps.calls.returnsTo(call);
  }

  padding(waitStates: number): HazardCure {
    return this.cures.padding(waitStates);
  }

  insertBefore(anchor: Instruction, text: string): Instruction {
    if (!isMirInstruction(anchor)) return anchor.block.function.insertBefore(anchor, text);
    return insertInMir(anchor, text, (at) => this.steps.subtarget.opcodeInfo(at).unit === 'meta');
  }

  /** The rows whose first end a search in this function can meet. Most functions have few. */
  private liveRows(func: Func): ReadonlySet<Machine> {
    const kinds = new Set([this.kernelStart.kind]);
    let isAlone = this.callsOf(func).length === 0;
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        const { kind } = this.steps.of(at);
        kinds.add(kind);
        if (kind.traits & Trait.leavesFunction && this.returnsTo(at) !== undefined) isAlone = false;
      }
    }
    if (!isAlone) return new Set(this.machines);
    const live = new Set<Machine>();
    for (const kind of kinds) for (const row of this.openedBy(kind)) live.add(row);
    return live;
  }

  private openedBy(kind: Kind): readonly Machine[] {
    const rows = this.opened.get(kind) ?? this.machines.filter((row) => row.isFirst(kind));
    this.opened.set(kind, rows);
    return rows;
  }

  private closedBy(kind: Kind): readonly Machine[] {
    if (!kind.info.known || kind.info.unit === 'meta') return NO_ROWS;
    const rows = this.closed.get(kind) ?? this.machines.filter(({ row }) => row.second(kind));
    this.closed.set(kind, rows);
    return rows;
  }

  private entriesOf(func: Func): Map<Block, HazardEntry> {
    const entry = (isCalled: boolean, isDead = false): HazardEntry => ({
      step: isCalled ? this.caller : this.kernelStart,
      isCalled,
      isDead,
    });
    if (isAsmFunction(func)) {
      return new Map(
        func.entries.map(({ block, kind, isDead }) => [block, entry(kind === 'callable', isDead)]),
      );
    }
    const isKernel =
      isMirFunction(func) &&
      (func.property('machineFunctionInfo', 'isEntryFunction') === 'true' ||
        /^amdgpu_(kernel|[cehglpv]s)$/.test(func.callingConvention));
    return new Map(func.blocks.slice(0, 1).map((block) => [block, entry(!isKernel)]));
  }
}

export const hazardsProvider: Provider = {
  capability: hazardsCapability,
  create: (subtarget) =>
    subtarget.module.level === 'llvm' ? undefined : new AmdgpuHazards(subtarget),
};
