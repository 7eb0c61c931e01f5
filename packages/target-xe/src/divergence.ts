import {
  integerOf,
  type DivergenceRule,
  type DivergenceRules,
  type Instruction,
  type LlvmFunction,
  type LlvmInstruction,
} from '@gpuc/ir';
import { PREFIX, type Intrinsic, type IntrinsicTable } from './intrinsics.js';
import type { FunctionFacts } from './metadata.js';
import { allocaRule } from './private-memory.js';

const OPERANDS: DivergenceRule = { kind: 'operands' };
const UNIFORM: DivergenceRule = { kind: 'uniform' };

const WIDEST_THREAD = 32;
const FLAT_INTERPOLATION = 1;
const LOCAL_ID_SYSTEM_VALUE = 17;
/** Group ids and counts, and others that are the same throughout a thread in every shader stage. */
const UNIFORM_SYSTEM_VALUES = [14, 15, 16, 27, 28, 40, 41, 42, 43, 44, 45, 49];

/** LLVM's own intrinsics whose result depends on their operands alone. */
const PURE_INTRINSIC =
  /^llvm\.(sqrt|fma|fmuladd|fabs|abs|copysign|canonicalize|floor|ceil|trunc|rint|nearbyint|round|roundeven|sin|cos|pow|powi|exp|exp2|log|log2|log10|ldexp|minnum|maxnum|minimum|maximum|[su](min|max)|ctpop|ctlz|cttz|bswap|bitreverse|fsh[lr]|[su](add|sub|mul)\.(sat|with\.overflow)|fpto[su]i\.sat|vector\.reduce|is\.fpclass|ptrmask|expect)\./;

function source(reason: string): DivergenceRule {
  return { kind: 'source', reason };
}

export class XeDivergenceRules implements DivergenceRules {
  /** IGC runs a function with this attribute for one lane at a time. */
  readonly singleLane: boolean;

  constructor(
    private readonly func: LlvmFunction,
    private readonly facts: FunctionFacts,
    private readonly intrinsics: IntrinsicTable,
  ) {
    this.singleLane = func.attributes.has('KMPLOCK');
  }

  argument(index: number): DivergenceRule {
    const { isListed, isEntry, addedArguments, groupSize } = this.facts;
    const explicitCount = this.func.arguments.length - addedArguments.length;
    if (!isListed) return source('its function is not listed in !igc.functions');
    if (explicitCount < 0) return source("IGC's metadata lists more arguments than there are");
    if (index < explicitCount) {
      return isEntry ? UNIFORM : source('each lane passes its own arguments to a function');
    }
    const added = addedArguments[index - explicitCount];
    if (added.kind === 'local-id') return this.localId(added.dimension, groupSize);
    if (added.kind === 'per-lane') return source(`it is ${added.what}`);
    // The ids of implicit arguments shift between releases, but the per-lane ones are all i16.
    const isNarrow = this.func.arguments[index].type.text === 'i16';
    return isNarrow ? source('an implicit i16 argument holds a value for each lane') : UNIFORM;
  }

  instruction(generic: Instruction): DivergenceRule {
    const instruction = generic as LlvmInstruction;
    switch (instruction.opcode) {
      case 'call':
      case 'invoke':
      case 'callbr':
        return this.call(instruction);
      case 'alloca':
        return allocaRule(instruction);
      case 'atomicrmw':
      case 'cmpxchg':
        return source('an atomic gives each lane its own result');
      case 'va_arg':
      case 'landingpad':
        return source('each lane may receive its own value');
      default:
        return OPERANDS;
    }
  }

  private call(call: LlvmInstruction): DivergenceRule {
    const { calleeName: name } = call;
    const intrinsic = this.intrinsics.find(name);
    if (intrinsic !== undefined) return this.intrinsic(call, intrinsic);
    if (call.type.kind === 'void' && !call.isTerminator) return OPERANDS;
    if (name?.startsWith(PREFIX)) return source('this intrinsic is not known to be uniform');
    if (name?.startsWith('llvm.stacksave')) return UNIFORM;
    if (PURE_INTRINSIC.test(name ?? '')) return OPERANDS;
    return source('a call may give each lane its own result');
  }

  private intrinsic({ operands }: LlvmInstruction, { divergence }: Intrinsic): DivergenceRule {
    switch (divergence) {
      case 'system-value':
        return this.systemValue(integerOf(operands[0]) ?? -1);
      case 'clustered':
        return integerOf(operands[2]) === WIDEST_THREAD
          ? UNIFORM
          : source('each cluster of lanes has its own result');
      case 'input':
        return integerOf(operands[1]) === FLAT_INTERPOLATION
          ? OPERANDS
          : source('it is an input that is interpolated for each lane');
      default:
        return divergence;
    }
  }

  private systemValue(id: number): DivergenceRule {
    if (UNIFORM_SYSTEM_VALUES.includes(id)) return UNIFORM;
    const dimension = id - LOCAL_ID_SYSTEM_VALUE;
    if (dimension < 0 || dimension > 2) return source('this system value may differ between lanes');
    const sizeOf = (axis: string): number | undefined =>
      integerOf(this.func.module.global(`ThreadGroupSize_${axis}`)?.initializer);
    return this.localId(dimension, ['X', 'Y', 'Z'].map(sizeOf));
  }

  /** An id is uniform if it is always 0, or if it steps only where a new thread starts. */
  private localId(dimension: number, sizes: readonly (number | undefined)[]): DivergenceRule {
    const { walksInOrder, subGroupSize } = this.facts;
    const stride = sizes.slice(0, dimension).reduce<number>((all, size) => all * (size ?? 0), 1);
    const fillsThreads =
      walksInOrder && stride > 0 && stride % (subGroupSize || WIDEST_THREAD) === 0;
    if (sizes[dimension] === 1 || fillsThreads) return UNIFORM;
    return source(`it is the work-item's local id in ${'XYZ'[dimension]}`);
  }
}
