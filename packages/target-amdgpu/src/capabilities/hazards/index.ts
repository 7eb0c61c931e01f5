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
import { LONGEST_DISTANCE } from '../../isa/hazards/mfma.js';
import { LONGEST_RUN } from '../../isa/hazards/replay.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { insertInMir } from '../../machine/mir-edits.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { Cures } from './cures.js';
import { RowGroups } from './row-groups.js';
import { machineOf, type Machine } from './rows.js';
import { Screen } from './screen.js';
import { Steps, type Step } from './steps.js';
import { Survey } from './survey.js';

/** The resume comment of MIR from a point ahead of LLVM's own cures. */
const UNFINISHED_MIR =
  /^# gpuc: llc resumes (?!after post-RA-hazard-rec|\S+ (amdgpu-(wait-sgpr-hazards|lower-vgpr-encoding|insert-delay-alu)|branch-relaxation))/m;

class AmdgpuHazards implements Hazards {
  readonly longestDistance = LONGEST_DISTANCE;
  readonly longestSpan = LONGEST_RUN + 1;
  readonly cyclesPerWaitState = CYCLES_PER_WAIT_STATE;
  readonly explainsPadding: boolean;
  readonly isFinished: boolean;
  readonly isDecoded: boolean;
  private readonly steps: Steps;
  private readonly cures: Cures;
  private readonly groups: RowGroups;
  private readonly entries = new Map<Func, Map<Block, HazardEntry>>();
  private survey: Survey | undefined = undefined;

  constructor(subtarget: AmdgpuSubtarget) {
    const { chip, waveSize, module } = subtarget;
    const setting = { chip, waveSize, xnack: subtarget.feature('xnack') };
    this.isDecoded = isAsmModule(module) && (module as CodeModule).program.readOnly !== undefined;
    this.steps = new Steps(subtarget, isAsmModule(module) && !this.isDecoded);
    this.cures = new Cures(this.steps);
    this.groups = new RowGroups(hazardRowsOf(setting).map((row) => machineOf(row, this.cures)));
    this.explainsPadding = countsWaitStates(setting);
    this.isFinished =
      isAsmModule(module) ||
      !(
        module.opcodes.some((opcode) => opcodeInfo(opcode).soft) ||
        UNFINISHED_MIR.test(module.source.text)
      );
  }

  stepOf(instruction: Instruction): Step {
    return this.steps.of(instruction);
  }

  rowsIn(
    func: Func,
    isWanted: (row: HazardRow) => boolean,
  ): (second: HazardStep) => readonly HazardRow[] {
    const { liveRows } = this.surveyOf(func);
    const byGroup: (readonly Machine[] | undefined)[] = [];
    return (second) => {
      const { id, rows } = this.groups.closedBy((second as Step).kind);
      return (byGroup[id] ??= rows.filter((row) => liveRows.has(row) && isWanted(row)));
    };
  }

  candidatesIn(
    func: Func,
    isWanted: (row: HazardRow) => boolean,
    withoutPadding = false,
  ): readonly Instruction[] {
    const survey = this.surveyOf(func);
    const wanted = new Set([...survey.liveRows].filter(isWanted));
    const entryAt = (block: Block): HazardEntry | undefined => this.entryAt(block);
    const lengths = withoutPadding ? survey.lengthsWithoutPadding() : survey.lengths;
    return new Screen(survey, lengths, this.steps, this.groups, wanted, entryAt).candidates();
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

  private surveyOf(func: Func): Survey {
    const { steps, survey } = this;
    steps.turnTo(func);
    if (survey?.func === func && survey.revision === func.revision) return survey;
    return (this.survey = new Survey(func, steps, this.groups, steps.kernelStart.kind));
  }

  private entriesOf(func: Func): Map<Block, HazardEntry> {
    const entry = (isCalled: boolean, isDead = false): HazardEntry => ({
      step: isCalled ? this.steps.caller : this.steps.kernelStart,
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
