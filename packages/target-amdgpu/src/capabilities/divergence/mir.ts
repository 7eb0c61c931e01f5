import {
  firstRegister,
  type DivergenceRule,
  type DivergenceRules,
  type Instruction,
  type MirFunction,
  type MirInstruction,
  type MirOperand,
} from '@gpuc/ir';
import {
  branchesOnLaneMask,
  isGenericBufferLoad,
  isGenericLoad,
  isGenericOpcode,
  isTerminatorOpcode,
  laneDependenceOf,
  takesDataFirst,
  takesOnePointer,
  type LaneDependence,
} from '../../isa/divergence-facts.js';
import { isVectorRegister, parseMirRegister } from '../../isa/registers.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import type { IntrinsicRules } from './intrinsics.js';
import { hasGlobalScratch } from './llvm.js';
import {
  ATOMIC,
  CROSS_LANE,
  FLAT_LOAD,
  FOLLOWS,
  GLOBAL_SPACES,
  INACTIVE_LANES,
  LANE_BIT,
  LANE_NUMBER,
  loadFrom,
  MAY_ADD_LANE,
  PRIVATE_LOAD,
  PRIVATE_SPACE,
  source,
  UNIFORM,
  VECTOR_ASM,
} from './rules.js';

const SCALAR_CLASS = /^(sgpr|sreg|ccr_sgpr|ttmp|m0_class|scc_class)/;
const LANE_MASK_CLASS = /^(vcc|vreg_1)$/;

const EXEC_BRANCH = source('it branches by turning lanes off');
const VECTOR_INPUT = source('it is copied from a physical vector register');
const UNKNOWN = source('nothing is known of this instruction');
const PRIVATE_ADDRESS = source("a lane's private memory may have flat addresses of its own");
/** Selected code may write a vector register under any exec mask, which its text does not show. */
const READS_VECTOR: DivergenceRule = {
  kind: 'source',
  reason: 'it reads a vector register',
  presumed: true,
};

const BY_DEPENDENCE: Readonly<Record<LaneDependence, DivergenceRule>> = {
  'one-lane': UNIFORM,
  atomic: ATOMIC,
  'lane-number': LANE_NUMBER,
  'lane-bit': LANE_BIT,
  'cross-lane': CROSS_LANE,
  'pixel-input': source('each pixel has its own inputs'),
  'private-load': PRIVATE_LOAD,
  'inline-asm': VECTOR_ASM,
};

/** The rules that an opcode decides alone, kept for the whole module. */
export class OpcodeRules {
  private readonly known = new Map<string, DivergenceRule | undefined>();

  ruleFor({ opcode }: Instruction): DivergenceRule | undefined {
    if (!this.known.has(opcode)) {
      const dependence = laneDependenceOf(opcode);
      this.known.set(opcode, dependence && BY_DEPENDENCE[dependence]);
    }
    return this.known.get(opcode);
  }
}

export class MirRules implements DivergenceRules {
  constructor(
    private readonly func: MirFunction,
    private readonly subtarget: AmdgpuSubtarget,
    private readonly intrinsics: IntrinsicRules,
    private readonly opcodes: OpcodeRules,
  ) {}

  /** Arguments arrive as copies from physical registers. */
  argument(): DivergenceRule {
    return VECTOR_INPUT;
  }

  instruction(asked: Instruction, definition?: number): DivergenceRule {
    const instruction = asked as MirInstruction;
    const { opcode } = instruction;
    if (definition === undefined) return this.terminator(instruction);
    if (opcode === 'COPY') return this.copy(instruction);
    const rule = this.opcodes.ruleFor(instruction);
    if (rule !== undefined) return rule;
    return isGenericOpcode(opcode) ? this.generic(instruction) : this.selected(instruction);
  }

  isTerminator({ opcode }: Instruction): boolean {
    return isTerminatorOpcode(opcode);
  }

  isScalar(instruction: Instruction, definition: number): boolean {
    return this.bankOf((instruction as MirInstruction).operands[definition]) === 'scalar';
  }

  addressOperands(asked: Instruction): readonly number[] | undefined {
    const instruction = asked as MirInstruction;
    const { opcode, operands, resultCount, memoryOperands } = instruction;
    if (memoryOperands.length === 0) return undefined;
    const inputs = [...operands.keys()].slice(resultCount);
    if (opcode === 'G_STORE') return [1];
    if (takesOnePointer(opcode)) return inputs.slice(0, 1);
    if (!memoryOperands.some(({ stores }) => stores)) return inputs;
    const data = inputs[takesDataFirst(opcode) ? 0 : 1];
    return inputs.filter((index) => index !== data);
  }

  private terminator(instruction: MirInstruction): DivergenceRule {
    if (branchesOnLaneMask(instruction.opcode)) return EXEC_BRANCH;
    if (isGenericOpcode(instruction.opcode)) return FOLLOWS;
    return this.readsVector(instruction) ? READS_VECTOR : FOLLOWS;
  }

  private copy({ operands: [to, from] }: MirInstruction): DivergenceRule {
    const bank = this.bankOf(from);
    if (bank === 'scalar' && this.bankOf(to) === 'mask' && !this.isBoolean(from)) return LANE_BIT;
    if (from.kind !== 'physical') return FOLLOWS;
    return bank === 'scalar' ? UNIFORM : VECTOR_INPUT;
  }

  private generic(instruction: MirInstruction): DivergenceRule {
    const { opcode, operands } = instruction;
    const intrinsic = operands.find(({ kind }) => kind === 'intrinsic');
    if (intrinsic !== undefined) {
      const rule = this.intrinsics.ruleFor(intrinsic.name);
      if (rule.kind !== 'operands' || rule.only === undefined) return rule;
      const first = operands.indexOf(intrinsic) + 1;
      return { kind: 'operands', only: rule.only.map((argument) => first + argument) };
    }
    if (isGenericBufferLoad(opcode)) return bufferLoadRule(instruction);
    if (isGenericLoad(opcode)) return loadRule(instruction);
    if (opcode === 'G_ADDRSPACE_CAST' && hasGlobalScratch(this.subtarget)) {
      if (this.func.virtualRegister(operands[1])?.type === `p${PRIVATE_SPACE}`)
        return PRIVATE_ADDRESS;
    }
    return operands.some((operand) => operand.kind === 'physical' && this.isVectorInput(operand))
      ? VECTOR_INPUT
      : FOLLOWS;
  }

  private selected(instruction: MirInstruction): DivergenceRule {
    const info = this.subtarget.opcodeInfo(instruction);
    if (info.operation === 'atomic') return ATOMIC;
    if (info.crossLane) return CROSS_LANE;
    if (info.class === 'set-inactive') return INACTIVE_LANES;
    if (info.loads && (info.unit === 'flat' || info.unit === 'global'))
      return loadRule(instruction);
    if (instruction.memoryOperands.some(({ addressSpace }) => addressSpace === PRIVATE_SPACE)) {
      return PRIVATE_LOAD;
    }
    if (this.readsVector(instruction)) return READS_VECTOR;
    if (info.loads && info.unit === 'buffer') return bufferLoadRule(instruction);
    return info.known ? FOLLOWS : UNKNOWN;
  }

  private readsVector({ operands }: MirInstruction): boolean {
    return operands.some((operand) => this.isVectorInput(operand));
  }

  private isVectorInput(operand: MirOperand): boolean {
    if (!operand.isRegister || operand.isDef || operand.isUndef) return false;
    const bank = this.bankOf(operand);
    return bank === 'vector' || bank === 'mask';
  }

  private isBoolean(operand: MirOperand): boolean {
    if (operand.kind === 'physical') return operand.name === 'scc';
    return this.func.virtualRegister(operand)?.type === 's1';
  }

  /** Undefined for a generic register that has no bank yet. */
  private bankOf(operand: MirOperand): 'scalar' | 'vector' | 'mask' | undefined {
    if (operand.kind === 'physical') {
      const range = parseMirRegister(operand.name);
      return range === undefined || isVectorRegister(firstRegister(range)) ? 'vector' : 'scalar';
    }
    const { registerClass = '_', type } = this.func.virtualRegister(operand) ?? {};
    if (registerClass === '_') return undefined;
    if (LANE_MASK_CLASS.test(registerClass)) return 'mask';
    if (!SCALAR_CLASS.test(registerClass)) return 'vector';
    return type === 's1' && registerClass !== 'sgpr' ? 'mask' : 'scalar';
  }
}

/** Only the descriptors that LLVM itself makes for global memory are known not to add the lane. */
function bufferLoadRule({ memoryOperands }: MirInstruction): DivergenceRule {
  const isGlobal = memoryOperands.every(({ addressSpace }) => GLOBAL_SPACES.includes(addressSpace));
  return memoryOperands.length > 0 && isGlobal ? FOLLOWS : MAY_ADD_LANE;
}

function loadRule({ memoryOperands }: MirInstruction): DivergenceRule {
  if (memoryOperands.length === 0) return FLAT_LOAD;
  return memoryOperands.map(({ addressSpace }) => loadFrom(addressSpace)).find(Boolean) ?? FOLLOWS;
}
