import {
  NO_WAIT,
  type CounterEffects,
  type CounterEntry,
  type CounterEvent,
  type Func,
  type Instruction,
  type Mark,
  type MirFunction,
  type Need,
} from '@gpuc/ir';
import type { CodeFunction } from '../../asm/function.js';
import { isAsmFunction, isAsmInstruction } from '../../asm/types.js';
import {
  arrivesAtBarrier,
  asksIfFirstAtBarrier,
  isTailCallPseudo,
} from '../../isa/counter-facts.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { isGsDone, releasesVgprs } from '../../isa/messages.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { isTrapReturn } from '../../isa/opcodes/traps.js';
import { effectsWith, event, NONE } from './effects.js';
import { endFixups, flushFixups } from './fixups.js';
import type { Use } from '../../isa/counters.js';
import { DRAINED, type Setting } from './memory-effects.js';
import { asMir, firstName, lastImmediate, messageOf } from '../../machine/operands.js';
import { Marks, need, Rules } from './rules.js';

/** The counters that the calling convention has at zero when a function starts and returns. */
const DRAINED_USES: readonly Use[] = ['load', 'sample', 'bvh', 'ds', 'km', 'exp'];
const WORKGROUP_BARRIER = 0xffff;
const RETURN_ADDRESS = 30;
const WITHOUT_SYMBOLS = /^\w+( ([a-z]+\(\d+\)|0x[\da-f]+|\d+))+$/;

export function entriesOf(setting: Setting, func: Func): CounterEntry[] {
  const { hardware, kinds } = setting;
  const { scalarLoadCorruptsVccz, partialVccWriteLeavesVccz } = hardware.chip;
  // A fragment of MIR may have vcc live on entry, from code that is not shown.
  const doubtsVccz = hardware.isMir && (scalarLoadCorruptsVccz || partialVccWriteLeavesVccz);
  const start = event(
    kinds.condition,
    doubtsVccz ? [Marks.running, Marks.staleVccz] : [Marks.running],
  );
  const entries = isAsmFunction(func)
    ? func.entries.map(({ block, kind, isDead }) => ({
        block,
        isDead,
        isCalled: kind === 'callable',
      }))
    : func.blocks
        .slice(0, 1)
        .map((block) => ({ block, isDead: false, isCalled: !isEntryPoint(func as MirFunction) }));
  return entries.map(({ block, isDead, isCalled }) => ({
    block,
    isDead,
    events: isCalled ? [start, ...unseenEvents(setting, [Marks.caller])] : [start],
    needs: isCalled ? [need(Rules.entry, Marks.caller)] : NONE,
  }));
}

/** LLVM goes by this property alone when it reads MIR, whatever the calling convention. */
function isEntryPoint(func: MirFunction): boolean {
  return func.property('machineFunctionInfo', 'isEntryFunction') === 'true';
}

/** What code that can't be seen may leave pending; the marks go on what a function must drain. */
function unseenEvents({ hardware, kinds }: Setting, marks: readonly Mark[]): CounterEvent[] {
  return hardware.counters.map(({ uses }, counter) => {
    const isDrained = uses.some((use) => DRAINED_USES.includes(use));
    const others = uses.includes('store') ? [Marks.store, Marks.scratchStore] : NONE;
    return event(kinds.unseen[counter], isDrained ? marks : others);
  });
}

export function unknownEffects(
  setting: Setting,
  { problem, flow }: AmdgpuDescription,
  opcode: string,
): CounterEffects {
  // In MIR the safe thing can be done; assembly may be data, which a wait would break.
  const drain = setting.hardware.isMir ? [need(Rules.unknown, Marks.callee, Marks.store)] : NONE;
  return effectsWith({
    role: flow === 'next' || flow === 'call' ? 'code' : 'terminator',
    needs: drain,
    events: unseenEvents(setting, setting.hardware.isMir ? [Marks.callee] : NONE),
    needsAfter: drain,
    hidesResults: true,
    problem: problem ?? `'${opcode}' is not a known instruction`,
  });
}

/** Its author answers for what it issues, but soft waits after it must stay. */
export function inlineAssemblyEffects(setting: Setting, instruction: Instruction): CounterEffects {
  const lines = (firstName(instruction) ?? '').split(/\\0A|\n/);
  const isComment = lines.every((line) => /^(\s|\\09)*(;|\/\/|$)/.test(line));
  return effectsWith(isComment ? {} : { events: unseenEvents(setting, NONE), hidesResults: true });
}

export function waitEffects(
  { hardware, dma }: Setting,
  instruction: Instruction,
  info: OpcodeInfo,
): CounterEffects {
  if (info.name === 's_waitcnt_lds_direct') {
    return effectsWith({
      role: 'soft-wait',
      needs: [{ rule: Rules.ldsAtBarrier, marks: dma.all }],
    });
  }
  const { text } = instruction;
  const known = hardware.plainWaits.get(text);
  if (known !== undefined) return known;
  const wait = hardware.waits.decode(instruction);
  if (wait !== undefined) {
    const effects = effectsWith({ role: info.soft ? 'soft-wait' : 'wait', wait });
    if (WITHOUT_SYMBOLS.test(text)) hardware.plainWaits.set(text, effects);
    return effects;
  }
  // From gfx12 the old opcode ignores its operand and waits for idle; LLVM does not count on that.
  const isIdle = info.name === 's_wait_idle' || (info.name === 's_waitcnt' && !hardware.isMir);
  if (!isIdle) return effectsWith({});
  const isExplicit = (use: Use): boolean => use === 'async' || use === 'tensor';
  return effectsWith({
    wait: hardware.counters.map(({ uses }) => (uses.some(isExplicit) ? NO_WAIT : 0)),
  });
}

export function barrierEffects(
  { hardware, kinds, dma }: Setting,
  instruction: Instruction,
  { info, writes }: AmdgpuDescription,
): CounterEffects {
  const { subtarget, chip } = hardware;
  const needs: Need[] = [];
  if (arrivesAtBarrier(info)) {
    needs.push(need(Rules.ldsAtBarrier, Marks.ldsStore, ...dma.all));
    const backsOff = subtarget.feature('back-off-barrier') ?? chip.barrierBacksOff;
    if (!backsOff && subtarget.feature('auto-waitcnt-before-barrier') !== true) {
      needs.push(need(Rules.drainAtBarrier, Marks.undrained, Marks.store));
    }
  }
  // Once the workgroup's barrier has been passed, the answer to who came first is in. LLVM's
  // assembly relies on that; nothing documents it, so MIR still gets the wait.
  const isWorkgroup =
    !hardware.isMir && ((lastImmediate(instruction) ?? 0) & 0xffff) === WORKGROUP_BARRIER;
  const kind =
    isWorkgroup && asksIfFirstAtBarrier(info) ? kinds.firstAtBarrier : kinds.barrierQuery;
  return effectsWith({
    needs,
    finishes: isWorkgroup && info.name === 's_barrier_wait' ? [kinds.firstAtBarrier] : NONE,
    events: info.returns ? [event(kind, DRAINED, writes)] : NONE,
  });
}

export function messageEffects(
  { hardware, kinds }: Setting,
  instruction: Instruction,
  { info, writes }: AmdgpuDescription,
): CounterEffects {
  const message = info.returns ? undefined : messageOf(instruction);
  const needs: Need[] = [];
  if (isGsDone(message, hardware.chip)) needs.push(need(Rules.gsDone, Marks.vmcnt));
  if (releasesVgprs(message, hardware.chip)) needs.push(need(Rules.release, Marks.scratchStore));
  return effectsWith({
    needs,
    events: [
      info.returns
        ? event(kinds.messageWithResult, DRAINED, writes)
        : event(kinds.message, DRAINED),
    ],
  });
}

export function flowEffects(
  setting: Setting,
  instruction: Instruction,
  { flow, info }: AmdgpuDescription,
): CounterEffects {
  const role = 'terminator';
  if (flow === 'call') return callEffects(setting);
  if (flow === 'end')
    return effectsWith({ role, fixups: endFixups(setting.hardware, instruction) });
  if (flow !== 'return' || isTrapReturn(info.name) || isTailCall(instruction, info))
    return effectsWith({ role });
  const fixups = info.name === 'si_return_to_epilog' ? flushFixups(setting.hardware) : NONE;
  const rule = mayBeTailCall(setting, instruction) ? Rules.returnOrTailCall : Rules.return;
  return effectsWith({ role, needs: [need(rule, Marks.callee)], fixups });
}

/** The callee waits on entry, so a tail call need not. */
function isTailCall(instruction: Instruction, info: OpcodeInfo): boolean {
  if (asMir(instruction)) return isTailCallPseudo(info);
  return isAsmInstruction(instruction) && instruction.callee !== undefined;
}

/** A function that opens as the convention says, yet leaves through another register than it names. */
function mayBeTailCall({ hardware }: Setting, instruction: Instruction): boolean {
  if (!isAsmInstruction(instruction)) return false;
  if ((instruction.block.function as CodeFunction).hasOwnLink) return false;
  const address = instruction.operands.at(0);
  const { first } = instruction.block.function.blocks[0];
  const opensWithWait =
    first !== undefined && hardware.subtarget.opcodeInfo(first).operation === 'wait';
  return opensWithWait && address?.kind === 'register' && address.first !== RETURN_ADDRESS;
}

function callEffects(setting: Setting): CounterEffects {
  const { hardware, kinds } = setting;
  const isDrained = hardware.counters.map(({ uses }) =>
    uses.some((use) => DRAINED_USES.includes(use)),
  );
  return effectsWith({
    finishes: kinds.all.filter(
      ({ counter, impliedBy }) => isDrained[counter] || isDrained[impliedBy],
    ),
    events: unseenEvents(setting, NONE).filter(({ kind }) => !isDrained[kind.counter]),
  });
}
