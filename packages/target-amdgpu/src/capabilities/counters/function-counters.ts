import {
  firstRegister,
  isMirFunction,
  rangesOverlap,
  type Counter,
  type CounterEffects,
  type CounterEntry,
  type EventKind,
  type Func,
  type FunctionCounters,
  type Instruction,
  type RegisterAccesses,
  type ScalarDetail,
  type ScalarStep,
  type WaitCounts,
  NO_WAIT,
} from '@gpuc/ir';
import { WordsInstruction } from '../../asm/binary/machine-instruction.js';
import { isAsmFunction, isAsmInstruction, type AsmInstruction } from '../../asm/types.js';
import { readsChangingState } from '../../isa/counter-facts.js';
import { isVectorMemory, type OpcodeInfo } from '../../isa/opcodes/index.js';
import { INTERRUPTED_REGISTERS, isTrapReturn } from '../../isa/opcodes/traps.js';
import { isVectorRegister, parseMirRegister, vccRange } from '../../isa/registers.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { renamesRegisters } from '../../machine/describe/modes.js';
import {
  barrierEffects,
  entriesOf,
  flowEffects,
  inlineAssemblyEffects,
  messageEffects,
  unknownEffects,
  waitEffects,
} from './control-effects.js';
import { mayHaveScratch, mayKnowLdsAperture } from './aperture.js';
import { DmaScopes } from './dma-scopes.js';
import { effectsWith, NONE } from './effects.js';
import { lateSourcesIn, registersOf } from './expert-mode.js';
import { mustTrackVccz, withVccz } from './fixups.js';
import type { Basis, Hardware } from './hardware.js';
import { withDoubtfulAddress } from './image-addresses.js';
import {
  dataShareEffects,
  exportEffects,
  scalarMemoryEffects,
  vectorMemoryEffects,
  type Setting,
} from './memory-effects.js';
import { mayMention, mirMayMention, operandsMayMention } from './mentions.js';
import { insertInMir } from '../../machine/mir-edits.js';
import { asMir } from '../../machine/operands.js';
import { drainsReplayGroup, staysInSingleGroupReplay } from './replay-mode.js';
import { scalarDetailOf, scalarStepOf } from './scalar-steps.js';
import { skippingIn, withSkipping, type Skipping } from './skip-mode.js';

export class AmdgpuFunctionCounters implements FunctionCounters {
  readonly counters: readonly Counter[];
  readonly kinds: readonly EventKind[];
  readonly entries: readonly CounterEntry[];
  readonly isSource: boolean;
  readonly keepsSoftWaits: boolean;
  private readonly basis: Basis;
  private readonly setting: Setting;
  private readonly opcodes: readonly string[];
  private lateSources: ReadonlySet<number> | undefined = undefined;
  private readonly tracksVccz: boolean;
  private readonly isSingleGroup: boolean;
  /** Then a wait may be there for an operation that the analysis never saw. */
  private readonly mayFollowLostJump: boolean;
  private readonly skipping: Skipping | undefined;

  constructor(
    private readonly hardware: Hardware,
    private readonly func: Func,
  ) {
    const { subtarget, chip } = hardware;
    const mir = isMirFunction(func) ? func : undefined;
    const descriptor = isAsmFunction(func) ? func.descriptor : undefined;
    const hasOrderBit = chip.hasMemOrderedBit;
    const isOrdered =
      (descriptor?.get('memory_ordered') ?? descriptor?.get('enable_mem_ordered')) !== 0;
    const isSplit = subtarget.feature('tgsplit') === true || descriptor?.get('tg_split') === 1;
    const hasLds = !isSplit && (!isAsmFunction(func) || mayKnowLdsAperture(func, chip));
    const hasScratch = !isAsmFunction(func) || mayHaveScratch(func, chip);
    this.basis = hardware.basisFor(!hasOrderBit || isOrdered, hasLds, hasScratch);
    const { kinds } = this.basis;
    this.setting = {
      hardware,
      kinds,
      hasLds,
      hasScratch,
      dma: new DmaScopes(hardware.hasDma ? mir : undefined, subtarget),
    };
    this.opcodes = func.module.opcodes;
    this.counters = hardware.counters;
    this.kinds = kinds.all;
    this.entries = entriesOf(this.setting, func);
    this.isSource = mir === undefined;
    this.mayFollowLostJump =
      isAsmFunction(func) && func.entries.some((entry) => entry.mayFollowLostJump === true);
    this.keepsSoftWaits = mir?.attribute('optnone') !== undefined;
    this.isSingleGroup = hardware.countsTranslations && staysInSingleGroupReplay(func, subtarget);
    this.skipping = skippingIn(func, subtarget);
    this.tracksVccz = mustTrackVccz(hardware, func, this.skipping?.skippable);
  }

  effects(instruction: Instruction): CounterEffects {
    const { hardware } = this;
    if (instruction.opcodeId >= hardware.sharedEffects.length) hardware.learnOpcodes();
    const shared = hardware.sharedEffects[instruction.opcodeId];
    const isShared =
      shared !== undefined && (instruction as Partial<AsmInstruction>).problem === undefined;
    const endsGroup = this.isSingleGroup && drainsReplayGroup(instruction, hardware.subtarget);
    let effects = isShared && !endsGroup ? shared : this.ownEffects(instruction);
    if (hardware.countsTranslations && effects !== shared)
      effects = this.withDrain(instruction, effects, endsGroup);
    const all = this.tracksVccz ? withVccz(this.setting, instruction, effects) : effects;
    return this.skipping === undefined ? all : withSkipping(this.skipping, instruction, all);
  }

  accesses(instruction: Instruction): RegisterAccesses {
    const description = this.hardware.subtarget.instructions.describe(instruction);
    if (description.info.unit === 'image')
      return withDoubtfulAddress(instruction, description, this.hardware.chip);
    if (description.flow !== 'return') return description;
    // The code that a trap interrupted goes on with any of its registers.
    if (isTrapReturn(description.info.name))
      return { reads: [...description.reads, ...INTERRUPTED_REGISTERS], writes: NONE };
    const mir = asMir(instruction);
    if (mir === undefined) return description;
    // Arguments and results are the business of the function that gets them.
    const address = mir.operands.filter(
      ({ kind, isImplicit }) => kind === 'physical' && !isImplicit,
    );
    return { reads: address.flatMap(({ name }) => parseMirRegister(name) ?? []), writes: NONE };
  }

  mayAccess(instruction: Instruction, registers: readonly number[]): boolean {
    if (!this.hardware.spellsRegisters[instruction.opcodeId]) return true;
    if (
      this.isSource &&
      renamesRegisters(this.hardware.subtarget.instructions.modes.before(instruction))
    )
      return true;
    if (instruction instanceof WordsInstruction) {
      const { decoded } = instruction;
      return decoded.dual !== undefined || operandsMayMention(decoded, registers);
    }
    const { text, opcodeId } = instruction;
    return this.isSource
      ? mayMention(text, this.opcodes[opcodeId].length, registers)
      : mirMayMention(text, registers);
  }

  scalarStep(instruction: Instruction): ScalarStep | undefined {
    if (!isAsmInstruction(instruction)) return undefined;
    return scalarStepOf(instruction, this.hardware.subtarget.instructions.describe(instruction));
  }

  scalarDetail(instruction: Instruction): ScalarDetail | undefined {
    if (!isAsmInstruction(instruction)) return undefined;
    return scalarDetailOf(instruction, this.hardware.subtarget.instructions.describe(instruction));
  }

  isOrdered(instruction: Instruction): boolean {
    if (this.mayFollowLostJump) return true;
    const { info, sideEffects, writes } =
      this.hardware.subtarget.instructions.describe(instruction);
    if (info.operation === 'hint') return info.name === 's_clause';
    if (sideEffects || (info.unit !== 'valu' && info.unit !== 'salu')) return true;
    if (readsChangingState(info) || /lds_direct/i.test(instruction.text)) return true;
    const late = (this.lateSources ??= lateSourcesIn(this.func, this.hardware));
    if (late.size > 0 && registersOf(writes).some((register) => late.has(register))) return true;
    // A wait may be what makes a write of vcc mend vccz, or, on gfx10, what lets an access read its
    // SGPRs before they are overwritten.
    const { waitsGuardScalarWrites, scalarLoadCorruptsVccz } = this.hardware.chip;
    if (scalarLoadCorruptsVccz) return writes.some((range) => rangesOverlap(range, vccRange(64)));
    return (
      waitsGuardScalarWrites && writes.some((range) => !isVectorRegister(firstRegister(range)))
    );
  }

  /** On gfx10 and gfx11, a wait for stores or for everything also works round hardware faults. */
  hasSideEffect(counts: WaitCounts): boolean {
    const { chip, counters } = this.hardware;
    if (!chip.waitsMayCureHazards) return false;
    const isPacked = (counter: number): boolean => counters[counter].bits.length > 0;
    return (
      counts.some((count, i) => !isPacked(i) && count !== NO_WAIT) ||
      counts.every((count, i) => !isPacked(i) || count === 0)
    );
  }

  waitCode(counts: WaitCounts): string[] {
    return this.hardware.waits.code(counts);
  }

  canWaitOn(instruction: Instruction, counter: number): boolean {
    return this.hardware.waits.canWaitOn(instruction, counter);
  }

  withCounts(instruction: Instruction, counts: WaitCounts): string {
    return this.hardware.waits.withCounts(instruction, counts);
  }

  insertBefore(anchor: Instruction, text: string): Instruction {
    const mir = asMir(anchor);
    if (mir === undefined) return this.func.insertBefore(anchor, text);
    return insertInMir(mir, text, (at) => this.hardware.subtarget.opcodeInfo(at).unit === 'meta');
  }

  removeWait(wait: Instruction): void {
    // Assembly's own edits know where a distance matters.
    if (this.isSource) this.func.erase(wait);
    else this.func.replace(wait, 'S_NOP 0');
  }

  /** The hardware's own wait comes first, so the instruction may also overwrite what was held. */
  private withDrain(
    instruction: Instruction,
    effects: CounterEffects,
    endsGroup: boolean,
  ): CounterEffects {
    const { hardware, kinds } = this.setting;
    if (effects.problem !== undefined) return effects;
    if (!endsGroup && !hardware.drainsTranslations(hardware.subtarget.opcodeInfo(instruction)))
      return effects;
    const drained = [...kinds.vectorTranslations, kinds.scalarTranslation];
    return effectsWith({
      ...effects,
      follows: drained,
      finishes: [...effects.finishes, ...drained],
    });
  }

  private ownEffects(instruction: Instruction): CounterEffects {
    const { subtarget } = this.hardware;
    if (!this.isSource) {
      const opcode = subtarget.opcodeInfo(instruction);
      if (opcode.operation === 'wait') return waitEffects(this.setting, instruction, opcode);
      return this.effectsOf(instruction, subtarget.instructions.describe(instruction));
    }
    const description = subtarget.instructions.describe(instruction);
    if (description.effectsBasis === this.basis && description.effects) return description.effects;
    const effects = this.effectsOf(instruction, description);
    if (dependsOnOperandsAlone(description.info)) {
      description.effects = effects;
      description.effectsBasis = this.basis;
    }
    return effects;
  }

  private effectsOf(instruction: Instruction, description: AmdgpuDescription): CounterEffects {
    const { setting } = this;
    const { info } = description;
    if (info.operation === 'wait') {
      const effects = waitEffects(setting, instruction, info);
      const { problem } = instruction as Partial<AsmInstruction>;
      return problem === undefined ? effects : effectsWith({ ...effects, problem });
    }
    if (!description.known) return unknownEffects(setting, description, instruction.opcode);
    if (isVectorMemory(info) || info.unit === 'tensor')
      return vectorMemoryEffects(setting, instruction, description);
    if (info.unit === 'smem') return scalarMemoryEffects(setting, instruction, description);
    if (info.unit === 'ds' || info.unit === 'ldsdir')
      return dataShareEffects(setting, instruction, description);
    if (description.flow !== 'next') return flowEffects(setting, instruction, description);
    switch (info.operation) {
      case 'export':
        return exportEffects(setting, instruction, description);

      case 'barrier':
        return barrierEffects(setting, instruction, description);
      case 'message':
        return messageEffects(setting, instruction, description);
      case 'inline-asm':
        return inlineAssemblyEffects(setting, instruction);
      default:
        return effectsWith({ wait: this.hardware.waits.decode(instruction) });
    }
  }
}

function dependsOnOperandsAlone(info: OpcodeInfo): boolean {
  const { unit, operation } = info;
  return operation === 'wait' || unit === 'smem' || unit === 'ds' || isVectorMemory(info);
}
