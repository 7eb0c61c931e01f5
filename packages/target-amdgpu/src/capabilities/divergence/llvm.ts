import {
  isMetadataNode,
  type DivergenceRule,
  type DivergenceRules,
  type FinerRules,
  type Instruction,
  type LlvmFunction,
  type LlvmInlineAsm,
  type LlvmInstruction,
  type LlvmSketch,
  type LlvmSketchValue,
  type LlvmType,
} from '@gpuc/ir';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import type { CalleeRules, OperandDependent } from './callees.js';
import { bufferLoadRule } from './descriptors.js';
import { FinerLlvmRules } from './finer.js';
import { WORK_ITEM } from './intrinsics.js';
import {
  ATOMIC,
  CALL,
  FLAT_SPACE,
  FOLLOWS,
  LANE_BIT,
  loadFrom,
  MAY_ADD_LANE,
  PRIVATE_LOAD,
  PRIVATE_SPACE,
  source,
  UNIFORM,
  VECTOR_ASM,
} from './rules.js';
import { waveShapeOf, type WaveShape } from './work-group.js';

const KERNEL = /^(amdgpu|spir)_kernel$/;
const SHADER = /^amdgpu_([vlhegpc]s|gfx|cs_chain(_preserve)?)$/;
const SCALAR_CONSTRAINT = /^=&?([sr]|\{(s\d+|s\[.*\]|ttmp.*|vcc.*|exec.*|flat_scratch.*|m0)\})$/;
const MASK_PAIR = /^llvm\.amdgcn\.(if|else)(\.i\d+)*$/;
const ACCESS =
  /^llvm\.(mem(cpy|move|set)|masked\.|amdgcn\..*\b(load|store|atomic|sample|gather4)\b)/;

const VECTOR_ARGUMENT = source('an argument without `inreg` is passed in a vector register');
const VECTOR_REGISTER = source('it reads a vector register');
const PRIVATE_ADDRESS = source("each lane's private memory has flat addresses of its own");

export class LlvmRules implements DivergenceRules {
  readonly singleLane: boolean;
  private readonly shape: WaveShape;

  constructor(
    private readonly func: LlvmFunction,
    private readonly subtarget: AmdgpuSubtarget,
    private readonly callees: CalleeRules,
  ) {
    this.shape = waveShapeOf(func, () => subtarget.waveSize);
    this.singleLane = this.shape.singleLane;
  }

  argument(index: number): DivergenceRule {
    const { callingConvention } = this.func;
    if (KERNEL.test(callingConvention)) return UNIFORM;
    const { attributes } = this.func.arguments[index];
    const byValue = SHADER.test(callingConvention) && attributes.has('byval');
    return byValue || attributes.has('inreg') ? UNIFORM : VECTOR_ARGUMENT;
  }

  instruction = (asked: Instruction | LlvmSketch): DivergenceRule =>
    this.ruleFor(asked as LlvmSketch);

  readonly sketch = this.instruction;

  private ruleFor(instruction: LlvmSketch): DivergenceRule {
    switch (instruction.opcode) {
      case 'load':
        return loadFrom(instruction.operands[0].type.addressSpace) ?? FOLLOWS;
      case 'call':
        return this.call(instruction);
      case 'invoke':
      case 'callbr':
        return CALL;
      case 'atomicrmw':
      case 'cmpxchg':
        return ATOMIC;
      case 'va_arg':
        return PRIVATE_LOAD;
      case 'extractvalue':
        return partOfResult(instruction);
      case 'addrspacecast':
        return this.addressCast(instruction);
      case 'lshr':
      case 'ashr':
      case 'and':
        return this.dropsLaneBits(instruction) ? UNIFORM : FOLLOWS;
      default:
        return FOLLOWS;
    }
  }

  addressOperands(asked: Instruction): readonly number[] | undefined {
    const { calleeName, arguments: values } = asked as LlvmInstruction;
    if (calleeName === undefined || !ACCESS.test(calleeName)) return undefined;
    const indices = [...values.keys()];
    if (!/buffer|image/.test(calleeName)) {
      return indices.filter((index) => values[index].type.kind === 'pointer');
    }
    // The data comes first; all that follows says where it goes.
    if (calleeName.includes('.cmpswap')) return indices.slice(2);
    return /\.(load|sample|gather4)\b/.test(calleeName) ? indices : indices.slice(1);
  }

  finer = (workGroupSize?: readonly number[]): FinerRules => {
    const { func, subtarget } = this;
    const given = KERNEL.test(func.callingConvention) ? workGroupSize : undefined;
    return new FinerLlvmRules(func, subtarget.waveSize, given);
  };

  private call(call: LlvmSketch): DivergenceRule {
    const { callee } = call;
    if (callee?.kind === 'asm') return asmOutputs(callee, call.type);
    const known = callee?.kind === 'global' ? this.callees.ruleFor(callee) : CALL;
    const rule = typeof known === 'string' ? this.byOperands(known, call) : known;
    if (rule.kind !== 'source') return rule;
    if (rule === MAY_ADD_LANE && call.operands.length > 0) return bufferLoadRule(call.operands[0]);
    if (rule === WORK_ITEM && this.sharesId(call)) return UNIFORM;
    return call.attributes.has('nodivergencesource') ? FOLLOWS : rule;
  }

  private byOperands(kind: OperandDependent, call: LlvmSketch): DivergenceRule {
    if (kind === 'register') return registerRead(call);
    if (kind === 'cast') return this.addressCast(call);
    return loadFrom(call.operands[0].type.addressSpace) ?? FOLLOWS;
  }

  private sharesId({ calleeName = '' }: LlvmSketch): boolean {
    return this.shape.sharesId['xyz'.indexOf(calleeName.slice(-1))] ?? false;
  }

  private addressCast({ type, operands }: LlvmSketch): DivergenceRule {
    if (operands[0].type.addressSpace !== PRIVATE_SPACE || type.addressSpace !== FLAT_SPACE)
      return FOLLOWS;
    return hasGlobalScratch(this.subtarget) ? PRIVATE_ADDRESS : FOLLOWS;
  }

  /** Whether it takes the wave's own number from the x id, by a shift or a mask. */
  private dropsLaneBits(instruction: LlvmSketch): boolean {
    const { laneBits } = this.shape;
    if (laneBits === undefined) return false;
    const { opcode, operands } = instruction;
    const [id, other] = opcode === 'and' && isIdX(operands[1]) ? operands.toReversed() : operands;
    const amount = other.kind === 'constant' ? other.integer : undefined;
    if (!isIdX(id) || amount === undefined) return false;
    return opcode === 'and' ? BigInt.asUintN(laneBits, amount) === 0n : amount >= laneBits;
  }
}

/** Whether a flat pointer to private memory holds the number of its lane. */
export function hasGlobalScratch(subtarget: AmdgpuSubtarget): boolean {
  const byChip = subtarget.namedChip?.name.startsWith('gfx125') ?? false;
  return subtarget.feature('globally-addressable-scratch') ?? byChip;
}

function isIdX(value: LlvmSketchValue): boolean {
  if (value.kind !== 'instruction') return false;
  const id = value.opcode === 'zext' || value.opcode === 'sext' ? value.operands[0] : value;
  return id.kind === 'instruction' && id.calleeName === 'llvm.amdgcn.workitem.id.x';
}

/** Some calls return a scalar beside a vector. */
function partOfResult(extract: LlvmSketch): DivergenceRule {
  const [call] = extract.operands;
  if (call.kind !== 'instruction' || call.callee === undefined) return FOLLOWS;
  const { indices } = extract;
  if (indices.length > 1) return FOLLOWS;
  if (call.callee.kind === 'asm') {
    return isScalarOutput(outputsOf(call.callee)[indices[0]], extract.type) ? UNIFORM : FOLLOWS;
  }
  return indices[0] === 1 && MASK_PAIR.test(call.calleeName ?? '') ? UNIFORM : FOLLOWS;
}

function asmOutputs(asm: LlvmInlineAsm, type: LlvmType): DivergenceRule {
  const types = type.kind === 'struct' ? type.members : [type];
  const scalar = outputsOf(asm).every((output, index) => isScalarOutput(output, types.at(index)));
  return scalar ? UNIFORM : VECTOR_ASM;
}

function outputsOf({ constraints }: LlvmInlineAsm): string[] {
  return constraints.split(',').filter((constraint) => /^=(?!\*)/.test(constraint));
}

/** An `i1` in scalar registers is a mask, with a bit for each lane. */
function isScalarOutput(constraint: string | undefined, type: LlvmType | undefined): boolean {
  return SCALAR_CONSTRAINT.test(constraint ?? '') && !isLaneMask(type);
}

function isLaneMask(type: LlvmType | undefined): boolean {
  return (type?.kind === 'vector' ? type.element : type)?.bits === 1;
}

function registerRead({ type, operands }: LlvmSketch): DivergenceRule {
  if (isLaneMask(type)) return LANE_BIT;
  const node = operands[0].kind === 'metadata' ? operands[0].metadata : undefined;
  const name = isMetadataNode(node) ? node.operands[0] : undefined;
  return typeof name === 'string' && !/^(a|v(?!cc))/.test(name) ? FOLLOWS : VECTOR_REGISTER;
}
