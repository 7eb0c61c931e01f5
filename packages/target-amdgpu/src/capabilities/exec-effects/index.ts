import {
  execEffectsCapability,
  firstRegister,
  isMirFunction,
  isMirInstruction,
  registerRange,
  type BitwiseOperation,
  type Block,
  type ExecEffects,
  type Func,
  type IdleBehaviour,
  type Instruction,
  type LaneBehaviour,
  type MirInstruction,
  type RegisterRange,
  type RegisterUse,
  type ScalarInput,
  type Shortcut,
  type Skip,
} from '@gpuc/ir';
import { isAsmFunction, type AsmInstruction, type AsmOperation } from '../../asm/types.js';
import { NONE, type AmdgpuInstructions } from '../../machine/describe/description.js';
import { idleBehaviour } from '../../isa/idle.js';
import {
  isDual,
  laneBehaviour,
  maskPosition,
  mayTrap,
  mentionsExec,
  PRIVATE_LOAD,
} from '../../isa/lanes.js';
import { opcodeInfo, type OpcodeInfo } from '../../isa/opcodes/index.js';
import {
  EXEC_LO,
  isVectorRegister,
  parseMirRegister,
  SCC,
  SGPR_BASE,
  SGPR_COUNT,
  vccRange,
  VGPR_BASE,
  XNACK_MASK_LO,
} from '../../isa/registers.js';
import { takenBranchCycles } from '../../isa/timing.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { addAssemblySkips, assemblyObstacle, assemblySkipAt } from './assembly-skips.js';
import { bitwiseOpcode, bitwiseOperation, type BitwiseOpcode } from './bitwise.js';
import { addMirSkips, mirObstacle, mirSkipAt, removeMirSkip } from './mir-skips.js';
import { OperandReader, registerInput } from '../../machine/operands.js';

const ALL_SCALARS = registerRange(0, VGPR_BASE);
const XNACK_MASK = registerRange(XNACK_MASK_LO, 2);
const EXEC_AND_MODES = registerRange(EXEC_LO, VGPR_BASE - EXEC_LO);
/** Assembly does not say which registers hold results, so only scc is surely dead. */
const LIVE_IN_ASSEMBLY = [registerRange(0, SCC), EXEC_AND_MODES];
/** The scratch descriptor, and every register that is callee-saved in some calling convention. */
const LIVE_IN_MIR = [
  registerRange(SGPR_BASE, 4),
  registerRange(SGPR_BASE + 30, SGPR_COUNT - 30),
  EXEC_AND_MODES,
];

interface OpcodeFacts {
  readonly lanes: LaneBehaviour;
  readonly bitwise: BitwiseOpcode | undefined;
  idle: IdleBehaviour | undefined;
}

class AmdgpuExecEffects implements ExecEffects {
  private readonly instructions: AmdgpuInstructions;
  private readonly facts = new Map<OpcodeInfo, OpcodeFacts>();
  private readonly operands = new OperandReader();
  private readonly vcc: ScalarInput;
  private readonly mayReplay: boolean;

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    this.instructions = subtarget.instructions;
    this.vcc = registerInput(vccRange(subtarget.waveSize));
    this.mayReplay = subtarget.namedChip?.supportsXnack ?? true;
  }

  entries(func: Func): readonly Block[] {
    return isAsmFunction(func) ? func.entries.map(({ block }) => block) : func.blocks.slice(0, 1);
  }

  registers(instruction: Instruction): RegisterUse {
    const description = this.instructions.describe(instruction);
    const { info } = description;
    if (description.meta && info.name === 'implicit_def') {
      const writes = this.operands
        .explicit(instruction, false)
        .map(({ register }) => register ?? 0);
      return { reads: NONE, writes, partialWrites: NONE };
    }
    if (info.operation === 'inline-asm' && mentionsExec(instruction.text)) {
      // Inline assembly often changes exec without listing it in its constraints.
      return { ...description, writes: [...description.writes, this.instructions.exec] };
    }
    const use = description.unmarked ?? description;
    // A trap handler may read any register, and replaying an access reads xnack_mask.
    if (mayTrap(info)) return alsoReading(use, ALL_SCALARS);
    return description.memory && this.mayReplay ? alsoReading(use, XNACK_MASK) : use;
  }

  lanes(instruction: Instruction): LaneBehaviour {
    const { info, writes } = this.instructions.describe(instruction);
    const { lanes } = this.factsOf(info);
    if (lanes.divergence === PRIVATE_LOAD && loadsSharedMemory(instruction)) {
      return { ...lanes, divergence: undefined };
    }
    // A pseudo that fills only scalar registers is not known to work lane by lane.
    const scalar =
      info.unit === 'pseudo' && !writes.some((w) => isVectorRegister(firstRegister(w)));
    return scalar ? { ...lanes, kind: 'scalar' } : lanes;
  }

  maskInputs(instruction: Instruction): readonly ScalarInput[] {
    if (isMirInstruction(instruction)) return this.mirMaskInputs(instruction);
    const first = instruction as AsmInstruction;
    const operations = first.dual === undefined ? [first] : [first, first.dual];
    return operations
      .filter(({ opcode }) => opcodeInfo(opcode).readsMask)
      .map((o) => this.maskOf(o));
  }

  bitwise(instruction: Instruction): BitwiseOperation | undefined {
    const { bitwise } = this.factsOf(this.subtarget.opcodeInfo(instruction));
    return bitwise && bitwiseOperation(bitwise, this.operands.explicit(instruction, bitwise.wide));
  }

  liveAfterReturn(instruction: Instruction): readonly RegisterRange[] {
    const { name } = this.subtarget.opcodeInfo(instruction);
    const listsResults = name === 'si_return' || name === 's_setpc_b64_return';
    const usual =
      isMirInstruction(instruction) &&
      /^(c|fast)cc$/.test(instruction.block.function.callingConvention);
    return listsResults && usual ? LIVE_IN_MIR : LIVE_IN_ASSEMBLY;
  }

  idle(instruction: Instruction): IdleBehaviour {
    const { info, known } = this.instructions.describe(instruction);
    if (!known) return { effect: 'is not known', mayBeLeftOut: false, cost: 'memory', cycles: 0 };
    return (this.factsOf(info).idle ??= idleBehaviour(info, this.subtarget.chip));
  }

  skipAt(instruction: Instruction): Skip | undefined {
    if (this.subtarget.opcodeInfo(instruction).name !== 's_cbranch_execz') return undefined;
    if (isMirInstruction(instruction)) return mirSkipAt(instruction);
    return this.instructions.describe(instruction).known ? assemblySkipAt(instruction) : undefined;
  }

  removeSkip(skip: Skip): void {
    const { branch } = skip;
    if (isMirInstruction(branch)) return removeMirSkip(branch, skip);
    const func = branch.block.function;
    // The hardware waits for xcnt at a branch, and the code after it may rely on that.
    if (this.subtarget.chip.counters === 'gfx1250') func.insertBefore(branch, 's_wait_xcnt 0x0');
    func.erase(branch);
  }

  obstacleTo(shortcut: Shortcut): string | undefined {
    const { after, before } = shortcut;
    if (isMirInstruction(after) && isMirInstruction(before)) return mirObstacle(after, before);
    return assemblyObstacle(shortcut, this.subtarget);
  }

  addSkips(func: Func, shortcuts: readonly Shortcut[]): void {
    if (isMirFunction(func)) addMirSkips(func, shortcuts);
    else if (isAsmFunction(func)) addAssemblySkips(func, shortcuts, this.subtarget);
  }

  takenBranchCycles(): number {
    return takenBranchCycles(this.subtarget.chip);
  }

  private factsOf(info: OpcodeInfo): OpcodeFacts {
    let facts = this.facts.get(info);
    if (facts === undefined) {
      const bitwise = bitwiseOpcode(info);
      facts = { lanes: laneBehaviour(info, bitwise !== undefined), bitwise, idle: undefined };
      this.facts.set(info, facts);
    }
    return facts;
  }

  private mirMaskInputs(instruction: MirInstruction): readonly ScalarInput[] {
    const info = this.subtarget.opcodeInfo(instruction);
    if (!info.readsMask) return [];
    const { operands } = instruction;
    const implied = operands.some((o) => o.isImplicit && !o.isDef && o.name.startsWith('vcc'));
    if (implied) return [this.vcc];
    // The mask is the last register, but either half of a dual instruction may have one.
    const scalars = operands
      .filter(({ kind, isDef, isImplicit }) => kind === 'physical' && !isDef && !isImplicit)
      .map((operand) => parseMirRegister(operand.name) ?? 0)
      .filter((range) => !isVectorRegister(firstRegister(range)))
      .map(registerInput);
    return isDual(info) ? scalars : scalars.slice(-1);
  }

  private maskOf({ opcode, operands }: AsmOperation): ScalarInput {
    const position = maskPosition(opcodeInfo(opcode));
    const mask = position === undefined ? undefined : operands.at(position);
    return mask === undefined ? this.vcc : this.operands.assembly(mask, false);
  }
}

/** The buffer spaces are left out, since a descriptor may add the lane's number to an address. */
const SHARED_SPACES: readonly number[] = [1, 3, 4, 6];

/** Whether MIR's memory operands show that a load stays clear of private memory. */
function loadsSharedMemory(instruction: Instruction): boolean {
  if (!isMirInstruction(instruction)) return false;
  const accesses = instruction.memoryOperands;
  return (
    accesses.length > 0 &&
    accesses.every(({ addressSpace }) => SHARED_SPACES.includes(addressSpace))
  );
}

function alsoReading(use: RegisterUse, range: RegisterRange): RegisterUse {
  return { reads: [...use.reads, range], writes: use.writes, partialWrites: use.partialWrites };
}

export const execProviders: readonly Provider[] = [
  {
    capability: execEffectsCapability,
    create: (subtarget) =>
      subtarget.module.level === 'llvm' ? undefined : new AmdgpuExecEffects(subtarget),
  },
];
