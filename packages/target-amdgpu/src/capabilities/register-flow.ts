import {
  execEffectsCapability,
  isMirInstruction,
  registerFlowCapability,
  registerRange,
} from '@gpuc/ir';
import type { Block, ExecEffects, Func, IdleLaneAccess, Instruction } from '@gpuc/ir';
import type { MirInstruction, RegisterFlow, RegisterRange, RegisterUse } from '@gpuc/ir';
import { isAsmInstruction } from '../asm/types.js';
import { ANY_LANE, idleLaneAccessOf, isTakenWhenIdle } from '../isa/idle-lanes.js';
import type { OpcodeInfo } from '../isa/opcodes/index.js';
import { AGPR_BASE, AGPR_COUNT, EXEC_LO, parseMirRegister } from '../isa/registers.js';
import { REGISTER_LIMIT, SGPR_BASE, VGPR_BASE } from '../isa/registers.js';
import { preservedVgprs } from '../machine/describe/clobbers.js';
import { NONE } from '../machine/describe/description.js';
import type { AmdgpuSubtarget, Provider } from '../machine/subtarget.js';

const EVERY_REGISTER = registerRange(0, REGISTER_LIMIT);
const EVERY_VECTOR = registerRange(VGPR_BASE, REGISTER_LIMIT - VGPR_BASE);
/** The scratch descriptor, the stack, frame and base pointers, exec and the modes. */
const GIVEN_TO_CALLEES = [
  registerRange(SGPR_BASE, 4),
  registerRange(SGPR_BASE + 32, 3),
  registerRange(EXEC_LO, VGPR_BASE - EXEC_LO),
];
const CALLEE_SAVED = [...preservedVgprs(), registerRange(AGPR_BASE + 32, AGPR_COUNT - 32)];

class AmdgpuRegisterFlow implements RegisterFlow {
  private readonly accesses = new Map<OpcodeInfo, IdleLaneAccess>();
  private functions: Map<string, Func> | undefined;

  constructor(
    private readonly subtarget: AmdgpuSubtarget,
    private readonly effects: ExecEffects,
  ) {}

  of(instruction: Instruction): RegisterUse {
    const { known, flow } = this.subtarget.instructions.describe(instruction);
    if (!known) return { reads: [EVERY_REGISTER], writes: NONE, partialWrites: NONE };
    const own = this.effects.registers(instruction);
    if (flow !== 'call' && flow !== 'return' && flow !== 'indirect') return own;
    const reading = (ranges: readonly RegisterRange[]): RegisterUse => ({
      reads: [...own.reads, ...ranges],
      writes: own.writes,
      partialWrites: own.partialWrites,
    });
    const mir = isMirInstruction(instruction) ? instruction : undefined;
    if (flow === 'return') {
      const isUsual = mir && /^(c|fast)cc$/.test(mir.block.function.callingConvention);
      const vectors = isUsual ? CALLEE_SAVED : [EVERY_VECTOR];
      return reading([...this.effects.liveAfterReturn(instruction), ...vectors]);
    }
    if (mir === undefined || flow === 'indirect') return reading([EVERY_REGISTER]);
    const use = reading([...implicitRegisters(mir, false), ...GIVEN_TO_CALLEES]);
    return { ...use, writes: [...own.writes, ...implicitRegisters(mir, true)] };
  }

  idleLanes(instruction: Instruction): IdleLaneAccess {
    const { info, known, flow } = this.subtarget.instructions.describe(instruction);
    if (!known || flow === 'indirect') return ANY_LANE;
    if (flow === 'call' && isAsmInstruction(instruction)) return ANY_LANE;
    let access = this.accesses.get(info);
    if (access === undefined) this.accesses.set(info, (access = idleLaneAccessOf(info)));
    return access;
  }

  calleeOf(instruction: Instruction): Func | 'unseen' | undefined {
    if (!isAsmInstruction(instruction)) return undefined;
    const { flow, callee } = instruction;
    if (flow !== 'call' && (flow !== 'return' || callee === undefined)) return undefined;
    this.functions ??= new Map(this.subtarget.module.functions.map((func) => [func.name, func]));
    return (callee === undefined ? undefined : this.functions.get(callee)) ?? 'unseen';
  }

  idleSuccessor({ last, successors }: Block): Block | undefined {
    if (last === undefined || successors.length !== 2) return undefined;
    const { subtarget } = this;
    // In MIR a jump may follow the branch.
    const isJump = isMirInstruction(last) && subtarget.opcodeInfo(last).flow === 'jump';
    const branch = isJump ? last.previous : last;
    const isTaken = branch && isTakenWhenIdle(subtarget.opcodeInfo(branch));
    if (branch === undefined || isTaken === undefined) return undefined;
    const target = isMirInstruction(branch)
      ? branch.block.function.blockNumbered(branch.operands[0]?.value)
      : successors[0];
    if (target === undefined || !successors.includes(target)) return undefined;
    return successors.find((block) => (block === target) === isTaken);
  }
}

function implicitRegisters({ operands }: MirInstruction, areDefs: boolean): RegisterRange[] {
  return operands
    .filter(({ kind, isImplicit, isDef }) => kind === 'physical' && isImplicit && isDef === areDefs)
    .flatMap(({ name }) => parseMirRegister(name) ?? []);
}

export const registerFlowProvider: Provider = {
  capability: registerFlowCapability,
  create(subtarget) {
    const effects = subtarget.capability(execEffectsCapability);
    const isAllocated = effects !== undefined && subtarget.module.level === 'machine';
    return isAllocated ? new AmdgpuRegisterFlow(subtarget, effects) : undefined;
  },
};
