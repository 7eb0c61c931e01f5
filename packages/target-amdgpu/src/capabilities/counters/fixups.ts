import {
  firstRegister,
  isMirFunction,
  rangesOverlap,
  registerCount,
  type CounterEffects,
  type Fixup,
  type Func,
  type Instruction,
  type MirFunction,
} from '@gpuc/ir';
import { WordsInstruction } from '../../asm/binary/machine-instruction.js';
import {
  branchesOnVccz,
  isEndOfProgram,
  isOrderedGds,
  mayWriteVcc,
} from '../../isa/counter-facts.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { DEALLOC_VGPRS } from '../../isa/messages.js';
import { AGPR_BASE, isVectorRegister, vccRange, VGPR_BASE } from '../../isa/registers.js';
import { effectsWith, event, NONE } from './effects.js';
import type { Hardware } from './hardware.js';
import type { Setting } from './memory-effects.js';
import { findEarlier, lastImmediate } from '../../machine/operands.js';
import { Marks, need, Rules } from './rules.js';

const VCC = vccRange(64);

export function flushFixups(hardware: Hardware): readonly Fixup[] {
  if (!hardware.chip.hasScalarStores) return NONE;
  const code = (): string[] => [hardware.spell('s_dcache_wb')];
  return [{ rule: Rules.scalarStore, mark: Marks.unflushedScalarStore, code }];
}

/** What may have to precede the end of the program. */
export function endFixups(hardware: Hardware, end: Instruction): readonly Fixup[] {
  const { subtarget } = hardware;
  const fixups = [...flushFixups(hardware)];
  const last = findEarlier(end, (at) => {
    const { unit, operation } = subtarget.opcodeInfo(at);
    return unit !== 'meta' && operation !== 'wait';
  });
  const lastInfo = last && subtarget.opcodeInfo(last);
  if (lastInfo && isOrderedGds(lastInfo)) {
    fixups.push({
      rule: Rules.endAfterGds,
      mark: Marks.running,
      code: () => [hardware.spell('s_nop 0')],
    });
  }
  const func = end.block.function;
  const isReleased =
    lastInfo?.name === 's_alloc_vgpr' ||
    (last !== undefined && lastInfo?.name === 's_sendmsg' && lastImmediate(last) === DEALLOC_VGPRS);
  const mayRelease = hardware.chip.freeVgprs > 0 && isEndOfProgram(subtarget.opcodeInfo(end));
  if (mayRelease && !isReleased && isMirFunction(func) && func.attribute('optnone') === undefined) {
    fixups.push(releaseFixup(hardware, func));
  }
  return fixups;
}

/** A wave that only waits for its stores can give its VGPRs to the next; scratch stores forbid it. */
function releaseFixup(hardware: Hardware, func: MirFunction): Fixup {
  const blockSize =
    func.property('machineFunctionInfo', 'dynamicVGPRBlockSize') ??
    func.attribute('amdgpu-dynamic-vgpr-block-size');
  if (Number(blockSize) > 0 || hardware.subtarget.feature('dynamic-vgpr') === true) {
    return {
      rule: undefined,
      mark: Marks.running,
      code: () => ['S_ALLOC_VGPR 0, implicit-def $scc'],
    };
  }
  const code = (): string[] =>
    isShortOfVgprs(hardware, func)
      ? ['S_NOP 0', `S_SENDMSG ${DEALLOC_VGPRS}, implicit $exec, implicit $m0`]
      : [];
  return { rule: undefined, mark: Marks.store, unless: Marks.scratchStore, code };
}

/** Whether VGPRs may be what limits the waves on a SIMD. */
function isShortOfVgprs(hardware: Hardware, func: MirFunction): boolean {
  const known = hardware.shortOfVgprs.get(func);
  if (known !== undefined) return known;
  const { instructions, waveSize } = hardware.subtarget;
  const limit = VGPR_BASE + (hardware.chip.freeVgprs * 32) / waveSize;
  const isHigh = (range: number): boolean => {
    const first = firstRegister(range);
    return isVectorRegister(first) && first < AGPR_BASE && first + registerCount(range) > limit;
  };
  const isShort = func.blocks.some((block) =>
    block.instructions.some((instruction) => {
      const { flow, reads, writes } = instructions.describe(instruction);
      return flow === 'call' || writes.some(isHigh) || reads.some(isHigh);
    }),
  );
  hardware.shortOfVgprs.set(func, isShort);
  return isShort;
}

function isVcczBranch({ subtarget }: Hardware, instruction: Instruction): boolean {
  return branchesOnVccz(subtarget.opcodeInfo(instruction));
}

/** A cheap guess. Decoded words have no text to search, but they name vcc wherever they write it. */
function mayTouchVcc(instruction: Instruction): boolean {
  if (!(instruction instanceof WordsInstruction)) return mayWriteVcc(instruction.text);
  return instruction.operands.some((operand) => operand.kind === 'special');
}

function mayTrail({ unit }: OpcodeInfo): boolean {
  return unit === 'control' || unit === 'meta';
}

/** False if every branch on vccz plainly follows a write of the whole of vcc, as most do. */
export function mustTrackVccz(
  hardware: Hardware,
  func: Func,
  skippable: ReadonlySet<Instruction> | undefined,
): boolean {
  const { chip, subtarget } = hardware;
  if (!chip.partialVccWriteLeavesVccz && !chip.scalarLoadCorruptsVccz) return false;
  const vccWrite = (at: Instruction): number | undefined =>
    mayTouchVcc(at)
      ? subtarget.instructions.describe(at).writes.find((range) => rangesOverlap(range, VCC))
      : undefined;
  return func.blocks.some((block) => {
    for (let at = block.last; at && mayTrail(subtarget.opcodeInfo(at)); at = at.previous) {
      if (!isVcczBranch(hardware, at)) continue;
      const writer = findEarlier(at, (earlier) => vccWrite(earlier) !== undefined);
      if (chip.scalarLoadCorruptsVccz || writer === undefined || vccWrite(writer) !== VCC)
        return true;
      if (skippable?.has(writer) === true) return true;
    }
    return false;
  });
}

/** Adds what an instruction does to vccz, or needs of it. */
export function withVccz(
  { hardware, kinds }: Setting,
  instruction: Instruction,
  effects: CounterEffects,
): CounterEffects {
  const { scalarLoadCorruptsVccz: corrupts } = hardware.chip;
  if (isVcczBranch(hardware, instruction)) {
    const copy = hardware.isMir ? '$vcc = S_MOV_B64 $vcc' : 's_mov_b64 vcc, vcc';
    return effectsWith({
      ...effects,
      needs: corrupts ? [need(Rules.vccz, Marks.scalarAccess)] : NONE,
      fixups: [{ rule: Rules.vccz, mark: Marks.staleVccz, code: () => [copy] }],
    });
  }
  if (!corrupts && !mayTouchVcc(instruction)) return effects;
  const { writes, info } = hardware.subtarget.instructions.describe(instruction);
  const written = writes.filter((range) => rangesOverlap(range, VCC));
  if ((corrupts && info.unit === 'smem') || written.some((range) => range !== VCC)) {
    return effectsWith({
      ...effects,
      events: [...effects.events, event(kinds.condition, [Marks.staleVccz])],
    });
  }
  if (written.length === 0) return effects;
  return effectsWith({
    ...effects,
    clears: { mark: Marks.staleVccz, unless: corrupts ? Marks.scalarAccess : undefined },
  });
}
