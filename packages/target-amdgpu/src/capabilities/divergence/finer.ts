import {
  integerOf,
  type FinerRules,
  type LaneId,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmValue,
} from '@gpuc/ir';
import { isNeverCut, largestSizeOf, mayBeCut, requiredSizeOf, turnsLanesOn } from './work-group.js';

const LARGEST_WORK_GROUP = 1024;
const WORK_ITEM_IDS = [...'xyz'].map((dimension) => `llvm.amdgcn.workitem.id.${dimension}`);
const COUNT_LOW = 'llvm.amdgcn.mbcnt.lo';
const COUNT_HIGH = 'llvm.amdgcn.mbcnt.hi';
const BACKWARD_PERMUTE = /^llvm\.amdgcn\.ds\.bpermute/;
const BREAK = /^llvm\.amdgcn\.if\.break/;
const END_OF_REGION = /^llvm\.amdgcn\.end\.cf/;

export class FinerLlvmRules implements FinerRules {
  readonly turnsLanesOn: boolean;
  /** The most work-items in each dimension. */
  private readonly limits: readonly number[];
  /** The work-items' places in their group; undefined unless every group's rows have one length. */
  private readonly places: readonly number[] | undefined;

  constructor(
    func: LlvmFunction,
    readonly waveSize: number,
    givenSize: readonly number[] | undefined,
  ) {
    // A pixel shader's helper lanes are turned on and off wherever the compiler sees fit.
    this.turnsLanesOn = func.callingConvention === 'amdgpu_ps' || turnsLanesOn(func);
    const required = requiredSizeOf(func);
    const [x = 0, y = 0, z = 0] =
      required.length === 0 && givenSize ? [...givenSize, 1, 1] : required;
    const count = x * y * z;
    const isSized = Math.min(x, y, z) > 0 && count <= LARGEST_WORK_GROUP;
    const largest = largestSizeOf(func) || LARGEST_WORK_GROUP;
    this.limits = isSized ? [x, y, z] : [largest, largest, largest];
    // A size that the user gives is that of the launch.
    const hasWholeRows = required.length === 0 ? !mayBeCut(func) : isNeverCut(func);
    const isKnown = isSized && (count === x || hasWholeRows);
    this.places = isKnown ? [...Array(count).keys()] : undefined;
  }

  idFrom(call: LlvmInstruction): LaneId | undefined {
    if (this.turnsLanesOn) return undefined;
    const { limits, places, waveSize } = this;
    if (this.isLaneNumber(call)) {
      return { largest: waveSize - 1, byWorkItem: places?.map((place) => place % waveSize) };
    }
    const dimension = WORK_ITEM_IDS.indexOf(call.calleeName ?? '');
    if (dimension < 0) return undefined;
    const stride = limits.slice(0, dimension).reduce((product, limit) => product * limit, 1);
    return {
      largest: limits[dimension] - 1,
      byWorkItem: places?.map((place) => Math.floor(place / stride) % limits[dimension]),
    };
  }

  decidingOperands(instruction: LlvmInstruction): readonly number[] | undefined {
    if (instruction.opcode === 'phi') return handsOnBreakMask(instruction) ? [] : undefined;
    // With one address all lanes read one lane, whatever that holds.
    return calls(instruction, BACKWARD_PERMUTE) ? [0] : undefined;
  }

  /** Counting all the lanes below gives a lane's number. A wave of 32 has no high half to count. */
  private isLaneNumber(call: LlvmInstruction): boolean {
    const base = baseOfFullCount(call, COUNT_HIGH) ?? (this.waveSize === 32 ? call : undefined);
    return base !== undefined && integerOf(baseOfFullCount(base, COUNT_LOW)) === 0;
  }
}

/** What an `mbcnt` over a mask of all lanes adds its count to. */
function baseOfFullCount(value: LlvmValue, name: string): LlvmValue | undefined {
  if (value.kind !== 'instruction' || value.calleeName !== name) return undefined;
  return integerOf(value.operands[0]) === -1 ? value.operands.at(1) : undefined;
}

/**
 * A mask that only ends a loop's region stays in a scalar register, so that all lanes see the last
 * trip's. For any other user, it may be copied to each lane on the trip on which that lane leaves.
 */
function handsOnBreakMask(phi: LlvmInstruction): boolean {
  const { operands } = phi;
  return (
    operands.length > 0 &&
    operands.every((operand) => operand === operands[0] && calls(operand, BREAK)) &&
    phi.users.length > 0 &&
    phi.users.every((user) => calls(user, END_OF_REGION))
  );
}

function calls(value: LlvmValue, callee: RegExp): boolean {
  return value.kind === 'instruction' && callee.test(value.calleeName ?? '');
}
