import {
  memoryAccessesCapability,
  type MemoryAccess,
  type MemoryAccesses,
  type MemorySpace,
  type MirInstruction,
  type MirOperand,
  type SplitAddress,
} from '@gpuc/ir';
import type { OpcodeInfo } from '../opcodes/index.js';
import type { AmdgpuSubtarget, Provider } from '../subtarget.js';
import { HAS_VECTOR_ADDRESS, splitAddress } from './addresses.js';
import { bufferShapes, typedBufferShapes } from './buffer.js';
import { dsShapes } from './ds.js';
import { flatShapes } from './flat.js';
import { imageShapes } from './image.js';
import { scalarShapes } from './scalar.js';
import type { Shape, ShapedAccess, ShapeFinder } from './shape.js';

type Role = ReturnType<MemoryAccesses['roleOf']>;

interface OpcodeFacts {
  readonly role: Role | 'inline-asm';
  readonly info: OpcodeInfo;
  readonly shape: Shape | undefined;
  readonly hasVectorAddress: boolean;
}

const PRIVATE = 5;
const DEVICE: readonly MemorySpace[] = ['global', 'constant'];
const SPACES: readonly (readonly MemorySpace[] | undefined)[] = [
  undefined,
  DEVICE,
  ['region'],
  ['local'],
  DEVICE,
  ['private'],
  DEVICE,
  DEVICE,
  DEVICE,
  DEVICE,
];
/** Their only effect is on the mode register, which no memory access reads. */
const MODE_WRITE = /^S_(SETREG_(IMM32_)?B32_mode|DENORM_MODE|ROUND_MODE)$/;
/** The bits of inline assembly's flags that say it has side effects, may load or may store. */
const ASM_EFFECTS = 0b11001;
const USUAL_IMPLICIT = ['exec', 'm0', 'flat_scr'];

class AmdgpuMemoryAccesses implements MemoryAccesses {
  private readonly finders: readonly ShapeFinder[];
  private readonly facts: (OpcodeFacts | undefined)[] = [];

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    const { chip } = subtarget;
    const mayReplay = chip.supportsXnack && subtarget.feature('xnack') !== false;
    this.finders = [
      dsShapes(chip),
      scalarShapes(chip, mayReplay),
      flatShapes(chip),
      bufferShapes(chip),
      typedBufferShapes(chip),
      imageShapes(chip),
    ];
  }

  roleOf(instruction: MirInstruction): Role {
    const { role } = this.factsOf(instruction);
    if (role !== 'inline-asm') return role;
    const flags = instruction.operands.at(1);
    return flags?.kind === 'immediate' && (flags.value & ASM_EFFECTS) === 0 ? 'none' : 'barrier';
  }

  accessOf(instruction: MirInstruction): MemoryAccess {
    const { info, shape } = this.factsOf(instruction);
    const shaped = shape && shapedAccess(instruction, info, shape);
    if (shaped !== undefined) return shaped;
    const effect = this.subtarget.instructions.describe(instruction).memory;
    const { loads, stores, spaces } = effect ?? info;
    return {
      instruction,
      loads,
      stores,
      spaces,
      address: undefined,
      offset: 0,
      size: 0,
      isExact: false,
      hasPointer: false,
      candidate: undefined,
    };
  }

  splitAddress(instruction: MirInstruction): SplitAddress | undefined {
    const { hasVectorAddress } = this.factsOf(instruction);
    return hasVectorAddress ? splitAddress(this.subtarget, instruction) : undefined;
  }

  spacesOf(addressSpace: number): readonly MemorySpace[] | undefined {
    return SPACES.at(addressSpace);
  }

  private factsOf(instruction: MirInstruction): OpcodeFacts {
    const { facts } = this;
    while (facts.length <= instruction.opcodeId) facts.push(undefined);
    return (facts[instruction.opcodeId] ??= this.describeOpcode(instruction));
  }

  private describeOpcode(instruction: MirInstruction): OpcodeFacts {
    const { opcode } = instruction;
    const info = this.subtarget.opcodeInfo(instruction);
    const role = MODE_WRITE.test(opcode) ? 'none' : roleOfOpcode(info);
    let shape: Shape | undefined;
    if (role === 'access') for (const find of this.finders) shape ??= find(opcode);
    return { role, info, shape, hasVectorAddress: info.known && HAS_VECTOR_ADDRESS.test(opcode) };
  }
}

function roleOfOpcode(info: OpcodeInfo): OpcodeFacts['role'] {
  if (info.operation === 'inline-asm') return 'inline-asm';
  if (!info.known || info.sideEffects || info.flow !== 'next') return 'barrier';
  if (info.loads || info.stores) return 'access';
  const isPlain = ['alu', 'none', 'query'].includes(info.operation) && info.name !== 'bundle';
  return isPlain ? 'none' : 'barrier';
}

/** Undefined if the operands are not what the opcode calls for. */
function shapedAccess(
  instruction: MirInstruction,
  { loads, stores, spaces, unit }: OpcodeInfo,
  shape: Shape,
): ShapedAccess | undefined {
  const { operands } = instruction;
  const sources = operands.filter((operand) => !operand.isImplicit && !operand.isDef);
  const isImmediate = (operand: MirOperand): boolean => operand.kind === 'immediate';
  const offsetIndex = shape.offsetIndex < 0 ? sources.findIndex(isImmediate) : shape.offsetIndex;
  const values = sources
    .slice(offsetIndex)
    .filter(isImmediate)
    .map((operand) => operand.value);
  if (offsetIndex < 0 || values.length <= shape.settingCount) return undefined;
  if (!isImmediate(sources[offsetIndex]) || operands[0].isDef !== shape.dataIndex < 0)
    return undefined;

  const data = shape.dataIndex < 0 ? operands[0] : sources[shape.dataIndex];
  const place = sources
    .slice(0, shape.addressCount ?? offsetIndex)
    .filter((_, index) => index !== shape.dataIndex);
  if (!place.every(isFixed)) return undefined;
  // Loads and stores list a scalar and a vector address in opposite orders.
  if (shape.addressing === 'flat' && loads) place.reverse();
  const { offset, size, settings, objection, isOpaque = false } = shape.read(values);
  const address = shape.addressing + place.map(spellPlace).join('');
  const candidate = shape.merging && {
    class: shape.merging.class,
    form: shape.merging.form,
    settings: settings ?? values.slice(1).join(),
    objection: objection ?? generalObjection(instruction, data, unit === 'buffer'),
  };
  const hasPointer = !isOpaque && ['ds', 'flat', 'S_LOAD'].includes(shape.addressing);
  const reached: readonly MemorySpace[] = unit === 'ds' ? [isOpaque ? 'region' : 'local'] : spaces;
  return {
    instruction,
    loads,
    stores,
    spaces: reached,
    address,
    offset,
    size,
    isExact: !isOpaque,
    hasPointer,
    candidate,
    shape,
    sources,
    data,
  };
}

/** Whether the operand has one value throughout the block. */
function isFixed({ kind, name }: MirOperand): boolean {
  return (
    kind === 'virtual' || kind === 'immediate' || (kind === 'physical' && name === 'sgpr_null')
  );
}

function spellPlace({ kind, name, subregister = '' }: MirOperand): string {
  return kind === 'virtual' ? ` %${name}.${subregister}` : ` ${name}`;
}

function generalObjection(
  { operands, memoryOperands, attachments }: MirInstruction,
  data: MirOperand,
  isBuffer: boolean,
): string | undefined {
  if (data.kind !== 'virtual' || (data.isDef && data.subregister !== undefined)) {
    return 'its data is not in a virtual register of its own';
  }
  if (memoryOperands.length !== 1) return 'it does not have exactly one memory operand';
  if (isBuffer && memoryOperands[0].addressSpace === PRIVATE) return 'scratch memory is swizzled';
  const isUsual = (operand: MirOperand): boolean =>
    operand === data ||
    (!operand.isDef &&
      (!operand.isImplicit ||
        (operand.kind === 'physical' && USUAL_IMPLICIT.includes(operand.name))));
  const isPlain =
    operands.every(isUsual) && attachments.every((a) => a.startsWith('debug-location'));
  return isPlain ? undefined : 'it has extra operands';
}

export const memoryProviders: readonly Provider[] = [
  {
    capability: memoryAccessesCapability,
    create: (subtarget) => new AmdgpuMemoryAccesses(subtarget),
  },
];
