import { isMirModule, type Func, type Instruction, type RegisterRange } from '@gpuc/ir';
import { execRange, isVectorRegister, REGISTER_LIMIT, registerName } from '../../isa/registers.js';
import type { AmdgpuSubtarget } from '../subtarget.js';
import { AssemblyDescriber } from './assembly.js';
import type { AmdgpuInstructions, Describer, Description } from './description.js';
import { MirDescriber } from './mir.js';

export type { AmdgpuDescription, AmdgpuInstructions } from './description.js';

/** Both formats give a replaced instruction a new list of operands. */
interface MachineInstruction extends Instruction {
  readonly operands: unknown;
}

/** One function's descriptions, by instruction id. */
type Cache = (Description | undefined)[];

class CachedInstructions implements AmdgpuInstructions {
  readonly registerLimit = REGISTER_LIMIT;
  readonly exec: RegisterRange;
  readonly isVectorRegister = isVectorRegister;
  readonly registerName = registerName;
  private func: Func | undefined = undefined;
  private cache: Cache = [];
  private readonly caches = new Map<Func, Cache>();

  constructor(
    readonly waveSize: number,
    private readonly describer: Describer<MachineInstruction>,
  ) {
    this.exec = execRange(waveSize);
  }

  describe(instruction: Instruction): Description {
    const { id, block } = instruction;
    if (block.function !== this.func) this.turnTo(block.function);
    const machine = instruction as MachineInstruction;
    const { operands } = machine;
    const cached = this.cache[id];
    if (cached !== undefined && cached.madeFrom === operands) return cached;
    const description = (this.cache[id] = this.describer.describe(machine));
    description.madeFrom = operands;
    return description;
  }

  private turnTo(func: Func): void {
    this.func = func;
    this.cache =
      this.caches.get(func) ?? new Array<undefined>(func.instructionIdLimit).fill(undefined);
    this.caches.set(func, this.cache);
  }
}

export function createInstructions(subtarget: AmdgpuSubtarget): AmdgpuInstructions {
  const describer = isMirModule(subtarget.module)
    ? new MirDescriber(subtarget)
    : new AssemblyDescriber(subtarget);
  return new CachedInstructions(subtarget.waveSize, describer);
}
