import { registerRange } from '@gpuc/ir';
import type { Instruction, LdsAccess, LdsBanking, ValueTerm } from '@gpuc/ir';
import { isAsmInstruction, type AsmInstruction } from '../../asm/types.js';
import { bankingOf, dmaShapeOf, dsShapeOf, type DmaShape, type DsShape } from '../../isa/lds.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { isVectorRegister, M0 } from '../../isa/registers.js';
import {
  add,
  and,
  LANE,
  multiply,
  registerTerm,
  shiftRight,
  UNKNOWN,
} from '../../isa/values/terms.js';
import { isLdsDirect } from '../../machine/describe/assembly.js';
import { maySkip } from '../../machine/describe/modes.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import type { Assignments } from './assignments.js';
import { wordsOf, type Operand } from './operands.js';

type Place = Pick<LdsAccess, 'address' | 'offsets' | 'size'> & { data(): readonly ValueTerm[] };

/** What an opcode's accesses have in common. */
interface Shape {
  readonly ds: DsShape | undefined;
  readonly dma: DmaShape | undefined;
  readonly banking: LdsBanking | undefined;
}

const ANYWHERE: Place = { address: UNKNOWN, offsets: [0], size: 1, data: () => [] };
/** An `lds_direct` operand gives all lanes one value, of a dword at most. */
const AT_M0: Place = { ...ANYWHERE, address: and(registerTerm(M0), 0xffff), size: 4 };
const M0_RANGE = registerRange(M0, 1);
const RESOURCE_WORDS = 4;

class Access implements LdsAccess {
  readonly kind: LdsAccess['kind'];
  readonly isDma: boolean;
  readonly mayMissLds: boolean;
  readonly address: ValueTerm;
  readonly offsets: readonly number[];
  readonly size: number;
  private stored: readonly ValueTerm[] | undefined;

  constructor(
    info: OpcodeInfo,
    private readonly place: Place,
    readonly banking: LdsBanking | undefined,
    readonly mayBeSkipped: boolean,
  ) {
    // A DMA that loads from memory writes LDS.
    const writes = info.ldsDma ? info.operation === 'load' : info.stores;
    this.kind = info.operation === 'atomic' ? 'atomic' : writes ? 'write' : 'read';
    this.isDma = info.ldsDma;
    this.mayMissLds = info.unit === 'flat';
    this.address = place.address;
    this.offsets = place.offsets;
    this.size = place.size;
  }

  /** It is seldom asked for. */
  get data(): readonly ValueTerm[] {
    return (this.stored ??= this.place.data());
  }
}

export class LdsAccesses {
  private readonly shapes = new Map<OpcodeInfo, Shape>();

  constructor(
    private readonly subtarget: AmdgpuSubtarget,
    private readonly assignments: Assignments,
  ) {}

  of(instruction: Instruction): LdsAccess | undefined {
    const { instructions } = this.subtarget;
    const { info, memory, reads } = instructions.describe(instruction);
    const isDirect =
      info.unit === 'valu' && reads.includes(M0_RANGE) && readsLdsDirectly(instruction);
    if (!isDirect && !memory?.spaces.includes('local')) return undefined;
    const { ds, dma, banking } = this.shapeOf(info);
    const place = isDirect
      ? AT_M0
      : dma
        ? this.dmaPlace(instruction, info, dma)
        : ds && dsPlace(instruction, info, ds, this.assignments.operandsOf(instruction));
    const mayBeSkipped = maySkip(instructions.modes.before(instruction));
    return new Access(info, place ?? ANYWHERE, place && banking, mayBeSkipped);
  }

  private shapeOf(info: OpcodeInfo): Shape {
    let shape = this.shapes.get(info);
    if (shape === undefined) {
      const { chip, waveSize } = this.subtarget;
      const ds = !info.ldsDma && info.unit === 'ds' ? dsShapeOf(info) : undefined;
      const dma = info.ldsDma ? dmaShapeOf(info, chip) : undefined;
      this.shapes.set(
        info,
        (shape = { ds, dma, banking: ds && bankingOf(info, ds, chip, waveSize) }),
      );
    }
    return shape;
  }

  private dmaPlace(
    instruction: Instruction,
    info: OpcodeInfo,
    { size, laneStride, m0Mask }: DmaShape,
  ): Place | undefined {
    const { assignments } = this;
    const offset = isAsmInstruction(instruction)
      ? modifierOf(instruction, 'offset')
      : mirOffset(info, assignments.operandsOf(instruction));
    const address: ValueTerm | undefined =
      laneStride === undefined
        ? assignments
            .operandsOf(instruction)
            .find(({ register, count }) => count === 1 && isVectorRegister(register ?? 0))?.words[0]
        : add(and(registerTerm(M0), m0Mask), multiply(LANE, laneStride));
    // MIR puts an asynchronous load's operands in another order.
    if (
      address === undefined ||
      offset === undefined ||
      (info.async && !isAsmInstruction(instruction))
    )
      return undefined;
    const data = (): ValueTerm[] => assignments.loaded(instruction, Math.ceil(size / 4));
    return { address, offsets: [offset], size, data };
  }
}

function readsLdsDirectly(instruction: Instruction): boolean {
  return isAsmInstruction(instruction) && instruction.operands.some(isLdsDirect);
}

function dsPlace(
  instruction: Instruction,
  info: OpcodeInfo,
  { size, pairStride, addsLane, storesHighHalf }: DsShape,
  operands: readonly Operand[],
): Place | undefined {
  const inputs = operands.slice(Number(info.returns));
  const offsets: number[] = [];
  for (const field of pairStride === undefined ? ['offset'] : ['offset0', 'offset1']) {
    const steps = isAsmInstruction(instruction)
      ? modifierOf(instruction, field)
      : constantsIn(inputs).at(offsets.length);
    if (steps === undefined) return undefined;
    offsets.push(steps * (pairStride ?? 1));
  }
  const address = addsLane
    ? add(and(registerTerm(M0), 0xffff), multiply(LANE, 4))
    : inputs.at(0)?.words[0];
  const data = (): ValueTerm[] => {
    const stored = inputs.slice(Number(!addsLane)).filter(({ register }) => register !== undefined);
    const words = info.operation === 'store' ? stored.flatMap(wordsOf) : [];
    if (words.length !== offsets.length * Math.ceil(size / 4)) return [];
    return storesHighHalf ? [shiftRight(words[0], 16)] : words;
  };
  return address === undefined ? undefined : { address, offsets, size, data };
}

/** A buffer's offset follows its resource and its scalar offset; any other is the first constant. */
function mirOffset({ unit }: OpcodeInfo, operands: readonly Operand[]): number | undefined {
  const from =
    unit === 'buffer' ? operands.findIndex(({ count }) => count === RESOURCE_WORDS) + 2 : 0;
  return constantsIn(operands.slice(from)).at(0);
}

function constantsIn(operands: readonly Operand[]): number[] {
  return operands.map(({ words }) => words[0]).filter((word) => typeof word === 'number');
}

/** Undefined if its value is not known. */
function modifierOf(instruction: AsmInstruction, name: string): number | undefined {
  const modifier = instruction.modifier(name);
  return modifier === undefined ? 0 : modifier.value;
}
