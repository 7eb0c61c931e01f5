import {
  memoryAccessesCapability,
  type MemoryAccess,
  type MemoryAccesses,
  type MemorySpace,
  type MergeForm,
  type MirInstruction,
  type SplitAddress,
} from '@gpuc/ir';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { shapedAccess } from './access.js';
import { HAS_VECTOR_ADDRESS, splitAddress } from './addresses.js';
import { bufferShapes, hasRelaxedBounds, typedBufferShapes } from './buffer.js';
import { dsShapes } from './ds.js';
import { flatShapes } from './flat.js';
import { imageShapes } from './image.js';
import { scalarShapes } from './scalar.js';
import type { Shape, ShapeFinder } from './shape.js';

type Role = ReturnType<MemoryAccesses['roleOf']>;

interface OpcodeFacts {
  readonly role: Role | 'inline-asm';
  readonly info: OpcodeInfo;
  readonly shape: Shape | undefined;
  readonly hasVectorAddress: boolean;
}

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
const STATE_WRITE = /\$(?:exec|m0|flat_scr)[^=]*=|def\s[a-z\s-]*\$(?:exec|m0|flat_scr)/;

class AmdgpuMemoryAccesses implements MemoryAccesses {
  private readonly finders: readonly ShapeFinder[];
  private readonly mayOptimize: boolean;
  private readonly facts: (OpcodeFacts | undefined)[] = [];

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    const { chip } = subtarget;
    const mayReplay = chip.supportsXnack && subtarget.feature('xnack') !== false;
    this.mayOptimize = subtarget.feature('load-store-opt') !== false;
    this.finders = [
      dsShapes(chip),
      scalarShapes(chip, mayReplay),
      flatShapes(chip),
      bufferShapes(chip),
      typedBufferShapes(chip, () => hasRelaxedBounds(subtarget)),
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

  mayWriteState({ text }: MirInstruction): boolean {
    return STATE_WRITE.test(text);
  }

  formOf(instruction: MirInstruction): MergeForm | undefined {
    return this.mayOptimize ? this.factsOf(instruction).shape?.merging?.form : undefined;
  }

  splitAddresses(accesses: readonly MirInstruction[]): SplitAddress[] {
    const eligible = accesses.filter((access) => this.factsOf(access).hasVectorAddress);
    if (eligible.length < 2 || !this.mayOptimize) return [];
    return eligible.flatMap((access) => splitAddress(this.subtarget, access) ?? []);
  }

  hidesLatency(instruction: MirInstruction): boolean {
    return this.factsOf(instruction).info.class === 'matrix';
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

export const memoryProviders: readonly Provider[] = [
  {
    capability: memoryAccessesCapability,
    create: (subtarget) => new AmdgpuMemoryAccesses(subtarget),
  },
];
