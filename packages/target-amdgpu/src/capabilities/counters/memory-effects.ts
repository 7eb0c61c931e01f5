import {
  firstRegister,
  type CounterEffects,
  type CounterEvent,
  type EventKind,
  type Instruction,
  type Mark,
  type MirInstruction,
  type MirMemoryOperand,
  type Need,
  type RegisterRange,
} from '@gpuc/ir';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import {
  cacheControlOf,
  exportTargetOf,
  isOrderedGds,
  mayBePointSample,
} from '../../isa/counter-facts.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { isVectorRegister } from '../../isa/registers.js';
import type { DmaScopes } from './dma-scopes.js';
import { effectsWith, event, NONE } from './effects.js';
import type { Basis, Hardware } from './hardware.js';
import type { Kinds } from './kinds.js';
import { asMir, firstName } from '../../machine/operands.js';
import { Marks, need, Rules } from './rules.js';

/** What the effects of a function's instructions depend on. */
export interface Setting extends Basis {
  readonly hardware: Hardware;
  readonly dma: DmaScopes;
}

const Space = { flat: 0, local: 3, constant: 4, private: 5, constant32: 6 } as const;

/** A lone memory operand as llc prints a kernel's arguments. Decoding one costs far more. */
const PLAINLY_INVARIANT = /^[^"`:]*:: \((?:dereferenceable )?invariant load \([^()]*\)[^()]*\)$/;

/** The marks of an operation that calls, returns and barriers wait for. */
export const DRAINED: readonly Mark[] = [Marks.callee, Marks.undrained];
const ON_VMCNT: readonly Mark[] = [...DRAINED, Marks.vmcnt];
const LDS_STORE: readonly Mark[] = [...DRAINED, Marks.ldsStore];
const STORE_NEEDS = [
  need(Rules.writeBack, Marks.writeBack),
  need(Rules.scalarLoad, Marks.scalarRead),
];

export function vectorMemoryEffects(
  setting: Setting,
  instruction: Instruction,
  description: AmdgpuDescription,
): CounterEffects {
  const { hardware, kinds } = setting;
  const { info, reads } = description;
  if (info.operation === 'cache') return cacheEffects(setting, info);
  const events: CounterEvent[] = [];
  const needs: Need[] = [];
  let follows: readonly EventKind[] = NONE;
  const writes = resultsOf(instruction, description);
  const isStore = info.operation === 'store' || (info.operation === 'atomic' && !info.returns);
  if (info.ldsDma) events.push(dmaEvent(setting, instruction, info));
  else if (info.unit === 'flat' && info.operation !== 'prefetch')
    addFlat(setting, instruction, description, isStore, events, needs);
  else if (isStore) events.push(event(kinds.store, storeMarks(setting, instruction, info)));
  else if (info.returns) {
    const kind = loadKind(setting, info);
    events.push(event(kind, ON_VMCNT, writes));
    if (hardware.chip.loadsWriteInOrder && kind !== kinds.pointSample) follows = [kind];
  } else if (info.path === 'sampler') events.push(event(kinds.unseen[kinds.sample.counter], NONE));

  const writesMemory = info.operation === 'store' || info.operation === 'atomic';
  if (writesMemory && info.unit !== 'scratch') needs.push(...STORE_NEEDS);
  if (writesMemory && hardware.chip.storesHoldData) {
    events.push(event(kinds.storeHold, DRAINED, NONE, vectorRanges(reads).slice(0, 1)));
  }
  if (!hardware.countsTranslations || info.unit === 'tensor')
    return effectsWith({ needs, follows, events });
  events.push(event(translationKind(kinds, info, isStore), NONE, NONE, reads));
  follows = kinds.vectorTranslations;
  return effectsWith({ needs, follows, events, finishes: [kinds.scalarTranslation] });
}

function translationKind(kinds: Kinds, info: OpcodeInfo, isStore: boolean): EventKind {
  if (info.operation === 'prefetch') return kinds.prefetchTranslation;
  if (info.ldsDma) return kinds.asyncTranslation;
  return isStore ? kinds.storeTranslation : kinds.loadTranslation;
}

function loadKind({ hardware, kinds }: Setting, info: OpcodeInfo): EventKind {
  const { path } = info;
  if (path !== 'sampler') return path === 'bvh' ? kinds.bvh : kinds.load;
  const mayBePoint = hardware.chip.pointSampleAcceleration && mayBePointSample(info);
  return mayBePoint ? kinds.pointSample : kinds.sample;
}

function storeMarks(
  { hardware, hasScratch }: Setting,
  instruction: Instruction,
  { unit }: OpcodeInfo,
): readonly Mark[] {
  if (!hardware.countsStoresApart) return ON_VMCNT;
  const isPrivate = (space: number): boolean => space === Space.private || space === Space.flat;
  // Chips that give VGPRs back pass no buffer for scratch, so an author has none to store through.
  const mayBePrivate = hardware.isMir || (unit === 'flat' && hasScratch);
  const mayBeScratch =
    unit === 'scratch' ||
    ((unit === 'flat' || unit === 'buffer') &&
      (addressSpaces(instruction)?.some(isPrivate) ?? mayBePrivate));
  return mayBeScratch ? [Marks.store, Marks.scratchStore] : [Marks.store];
}

function dmaEvent(
  { hardware, kinds, dma }: Setting,
  instruction: Instruction,
  info: OpcodeInfo,
): CounterEvent {
  if (!info.async && info.unit !== 'tensor')
    return event(kinds.dma, [...ON_VMCNT, dma.markOf(instruction)]);
  // A compiler leaves these to the program, which has intrinsics that wait for them.
  return event(info.async ? kinds.asyncDma : kinds.tensorDma, hardware.isMir ? NONE : [Marks.dma]);
}

function addFlat(
  setting: Setting,
  instruction: Instruction,
  description: AmdgpuDescription,
  isStore: boolean,
  events: CounterEvent[],
  needs: Need[],
): void {
  const { hardware, kinds } = setting;
  const spaces = addressSpaces(instruction) ?? [Space.flat];
  const mayBeLds =
    setting.hasLds && spaces.some((space) => space === Space.flat || space === Space.local);
  const mayBeMemory = !mayBeLds || spaces.some((space) => space !== Space.local);
  const { info } = description;
  const writes = resultsOf(instruction, description);
  const marks = isStore ? storeMarks(setting, instruction, info) : ON_VMCNT;
  // An author who stores through a flat address hardly ever means LDS.
  const ldsMarks = info.stores && hardware.isMir ? LDS_STORE : DRAINED;
  if (mayBeLds) needs.push({ rule: Rules.dmaOverlap, marks: setting.dma.overlapping(instruction) });
  if (!mayBeLds) events.push(event(isStore ? kinds.store : kinds.flatGlobalLoad, marks, writes));
  else if (!mayBeMemory) events.push(event(kinds.lds, ldsMarks, writes));
  else if (isStore) events.push(event(kinds.flatStore, marks), event(kinds.flatStoreLds, ldsMarks));
  else
    events.push(event(kinds.flatLoad, marks, writes), event(kinds.flatLoadLds, ldsMarks, writes));
}

function cacheEffects({ hardware, kinds }: Setting, info: OpcodeInfo): CounterEffects {
  const control = cacheControlOf(info);
  if (control === 'uncounted-invalidate')
    return effectsWith({ needs: [need(Rules.invalidate, Marks.vmcnt)] });
  if (control === 'invalidate') return effectsWith({ events: [event(kinds.invalidate, NONE)] });
  // One that may not be counted proves nothing about older operations.
  if (control === 'not-known') return effectsWith({});
  const marks = [Marks.writeBack, ...(hardware.countsStoresApart ? [Marks.store] : ON_VMCNT)];
  return effectsWith({ events: [event(kinds.writeBack, marks)] });
}

export function scalarMemoryEffects(
  { hardware, kinds }: Setting,
  instruction: Instruction,
  description: AmdgpuDescription,
): CounterEffects {
  const { info, reads } = description;
  const events: CounterEvent[] = [];
  const isCacheOperation = info.operation === 'cache';
  if (info.operation !== 'prefetch') {
    const marks: Mark[] = isCacheOperation
      ? [Marks.scalarAccess]
      : [...DRAINED, Marks.scalarAccess];
    if (info.operation === 'load' && !isInvariant(instruction)) marks.push(Marks.scalarRead);
    events.push(event(kinds.scalar, marks, resultsOf(instruction, description)));
  }
  if (info.stores && hardware.chip.hasScalarStores && info.operation === 'store') {
    events.push(event(kinds.condition, [Marks.unflushedScalarStore]));
  }
  if (hardware.countsTranslations) events.push(event(kinds.scalarTranslation, NONE, NONE, reads));
  return effectsWith({
    needs: info.stores ? STORE_NEEDS : NONE,
    finishes: hardware.countsTranslations ? kinds.vectorTranslations : NONE,
    clears: info.name === 's_dcache_wb' ? { mark: Marks.unflushedScalarStore } : undefined,
    events,
  });
}

export function dataShareEffects(
  setting: Setting,
  instruction: Instruction,
  description: AmdgpuDescription,
): CounterEffects {
  const { hardware, kinds, dma } = setting;
  const { info } = description;
  const writes = resultsOf(instruction, description);
  if (info.gds) {
    const isOrdered = isOrderedGds(info);
    const held = heldLate(setting, description);
    return effectsWith({
      needs: isOrdered ? [need(Rules.beforeGds, Marks.gds)] : NONE,
      events: [
        event(kinds.gds, [...DRAINED, Marks.gds], writes),
        event(kinds.gdsHold, DRAINED, NONE, held),
      ],
      needsAfter: isOrdered ? [need(Rules.afterGds, Marks.gds)] : NONE,
    });
  }
  if (info.operation === 'none') return effectsWith({});
  if (info.async) return effectsWith({ events: [event(kinds.asyncDma, NONE)] });
  const touchesLds = info.loads || info.stores;
  const needs = touchesLds
    ? [{ rule: Rules.dmaOverlap, marks: dma.overlapping(instruction) }]
    : NONE;
  if (info.unit === 'ldsdir')
    return effectsWith({ needs, events: [event(kinds.parameterLoad, DRAINED, writes)] });
  return effectsWith({
    needs,
    // LDS results arrive in order. Authors rely on that; LLVM does not, and its MIR is held to its rule.
    follows: hardware.isMir ? NONE : [kinds.lds],
    events: [event(kinds.lds, info.stores ? LDS_STORE : DRAINED, writes)],
  });
}

export function exportEffects(
  setting: Setting,
  instruction: Instruction,
  description: AmdgpuDescription,
): CounterEffects {
  const { kinds } = setting;
  const number = asMir(instruction)?.operands[0]?.value ?? NaN;
  const name = firstName(instruction)?.toLowerCase() ?? '';
  const kind = kinds[`${exportTargetOf(number, name)}Export`];
  return effectsWith({ events: [event(kind, DRAINED, NONE, heldLate(setting, description))] });
}

/** Exports and GDS accesses read their vector registers and exec some time after they issue. */
function heldLate({ hardware }: Setting, { reads }: AmdgpuDescription): RegisterRange[] {
  return [...vectorRanges(reads), hardware.subtarget.instructions.exec];
}

/** MIR may also name registers that an access only brings to life. */
function resultsOf(
  instruction: Instruction,
  { info, writes }: AmdgpuDescription,
): readonly RegisterRange[] {
  if (!info.returns) return NONE;
  const count = asMir(instruction)?.resultCount ?? writes.length;
  return count < writes.length ? writes.slice(0, count) : writes;
}

function vectorRanges(ranges: readonly RegisterRange[]): RegisterRange[] {
  return ranges.filter((range) => isVectorRegister(firstRegister(range)));
}

function isInvariant(instruction: Instruction): boolean {
  const mir = asMir(instruction);
  if (mir === undefined) return false;
  if (PLAINLY_INVARIANT.test(mir.text)) return true;
  const operands = mir.memoryOperands;
  const isConstant = ({ isInvariant, addressSpace }: MirMemoryOperand): boolean =>
    isInvariant || addressSpace === Space.constant || addressSpace === Space.constant32;
  return operands.length > 0 && operands.every(isConstant);
}

/** The address spaces that MIR's memory operands name; undefined without any. */
function addressSpaces(instruction: Instruction): number[] | undefined {
  const mir = asMir(instruction);
  if (mir === undefined || mir.memoryOperands.length === 0) return undefined;
  return mir.memoryOperands.map((operand) => operand.addressSpace || spaceOfPointer(mir, operand));
}

/** LLVM writes the space out, but a person may leave it to the pointer's type. */
function spaceOfPointer({ block }: MirInstruction, { pointer }: MirMemoryOperand): number {
  if (pointer?.kind === 'local')
    return block.function.irFunction?.value(pointer.name)?.type.addressSpace ?? Space.flat;
  const spelt = pointer?.kind === 'constant' ? /^ptr addrspace\((\d+)\)/.exec(pointer.name) : null;
  return spelt === null ? Space.flat : Number(spelt[1]);
}
