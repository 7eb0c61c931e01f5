import { isMirModule, type Func, type Instruction, type RegisterRange } from '@gpuc/ir';
import type { CodeInstruction } from '../../asm/code/instruction.js';
import { isSkippedByVskip } from '../../isa/modes.js';
import { execRange, isVectorRegister, REGISTER_LIMIT, registerName } from '../../isa/registers.js';
import type { AmdgpuSubtarget } from '../subtarget.js';
import { assemblyDescriberFor } from './assembly.js';
import type { AmdgpuInstructions, Describer, Description } from './description.js';
import { MirDescriber } from './mir.js';
import { DEFAULT_MODES, isIndexingUnknown, maySkip, ModeTracker } from './modes.js';

export type { AmdgpuDescription, AmdgpuInstructions } from './description.js';

/** Both formats give a replaced instruction a new list of operands. */
interface MachineInstruction extends Instruction {
  readonly operands: unknown;
}

/** One function's descriptions, by instruction id. */
type Cache = (Description | undefined)[];

class CachedInstructions implements AmdgpuInstructions {
  readonly registerLimit = REGISTER_LIMIT;
  readonly waveSize: number;
  readonly exec: RegisterRange;
  readonly modes: ModeTracker;
  readonly isVectorRegister = isVectorRegister;
  readonly registerName = registerName;
  private func: Func | undefined = undefined;
  private cache: Cache = [];
  private readonly caches = new Map<Func, Cache>();

  constructor(
    subtarget: AmdgpuSubtarget,
    protected readonly describer: Describer<MachineInstruction>,
  ) {
    this.waveSize = subtarget.waveSize;
    this.exec = execRange(this.waveSize);
    // The modes leave scalar registers alone, and only those are asked about.
    this.modes = new ModeTracker(subtarget, (at) => {
      const { known, clobbers, writes } = describer.describe(
        at as MachineInstruction,
        DEFAULT_MODES,
      );
      return known && clobbers.length === 0 ? writes : undefined;
    });
  }

  describe(instruction: Instruction): Description {
    const { id, block } = instruction;
    if (block.function !== this.func) this.turnTo(block.function);
    const machine = instruction as MachineInstruction;
    const { operands } = machine;
    const cached = this.cache[id];
    if (cached !== undefined && cached.madeFrom === operands) return cached;
    const modes = this.modes.before(instruction);
    const description = (this.cache[id] = this.describer.describe(machine, modes));
    if (maySkip(modes) && isSkippedByVskip(description.info)) description.mayBeSkipped();
    if (isIndexingUnknown(modes) && description.info.unit === 'valu')
      description.unknownBecause('its registers may be indexed, by a mode that is not known');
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

/** Most instructions repeat an earlier one, and mean the same wherever they stand. */
class AssemblyInstructions extends CachedInstructions {
  override describe(instruction: Instruction): Description {
    const { decoded, flow, problem } = instruction as CodeInstruction;
    const { describer, modes } = this;
    if (problem !== undefined || (modes.isNeeded && modes.before(instruction) !== DEFAULT_MODES))
      return super.describe(instruction);
    const shared = decoded.description as Description | undefined;
    if (shared?.madeFrom === describer)
      return shared.flow === flow && shared.indexing === undefined
        ? shared
        : super.describe(instruction);
    const description = describer.describe(instruction as CodeInstruction, DEFAULT_MODES);
    description.madeFrom = describer;
    return (decoded.description = description);
  }
}

export function createInstructions(subtarget: AmdgpuSubtarget): AmdgpuInstructions {
  const { module, namedChip, waveSize } = subtarget;
  return isMirModule(module)
    ? new CachedInstructions(subtarget, new MirDescriber(subtarget))
    : new AssemblyInstructions(subtarget, assemblyDescriberFor(namedChip, waveSize));
}
