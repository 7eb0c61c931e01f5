import { isMirFunction, solveDataflow, type Func, type Instruction } from '@gpuc/ir';
import { isAsmFunction } from '../../asm/types.js';
import { SCHEDULING_MODE_REGISTER } from '../../isa/edit-facts.js';
import type { HazardEnd } from '../../isa/hazards/ends.js';
import { setreg } from '../../isa/hazards/kinds.js';
import type { Calls } from './calls.js';

/** The mode is the register's two lowest bits, and 0 is the normal one. */
const MODE_BITS = 3;

/** Where expert scheduling may be on. A state has a bit for each bit of the mode that may be set. */
export class SchedulingModes {
  /** By instruction id; undefined for a function that never has the mode on. */
  private readonly modes = new Map<Func, Uint8Array | undefined>();

  constructor(
    private readonly endOf: (instruction: Instruction) => HazardEnd,
    private readonly calls: Calls,
  ) {}

  mayBeExpert(instruction: Instruction): boolean {
    const func = instruction.block.function;
    if (!this.modes.has(func)) {
      // A recursive call adds nothing to what the other callers bring.
      this.modes.set(func, undefined);
      this.modes.set(func, this.solve(func));
    }
    const modes = this.modes.get(func);
    if (modes === undefined) return false;
    // An inserted instruction runs in the mode of the next older one.
    let at: Instruction | undefined = instruction;
    while (at !== undefined && at.id >= modes.length) at = at.next;
    return at === undefined || modes[at.id] !== 0;
  }

  private solve(func: Func): Uint8Array | undefined {
    const isInherited =
      (isMirFunction(func) && func.attribute('amdgpu-expert-scheduling-mode') === 'true') ||
      this.calls.callsOf(func).some((call) => this.mayBeExpert(call));
    const entries = isAsmFunction(func) ? func.entries.map(({ block }) => block.index) : [0];
    const modes = new Uint8Array(func.instructionIdLimit);
    solveDataflow<number>(func.graph, {
      direction: 'forward',
      seeds: new Map(entries.map((node) => [node, isInherited ? MODE_BITS : 0])),
      transfer: (node, entry) => {
        let state = entry;
        for (let at = func.blocks[node].first; at !== undefined; at = at.next) {
          modes[at.id] = state;
          state = modeAfter(this.endOf(at), state);
        }
        return state;
      },
      join: (current, incoming) => current | incoming,
    });
    return modes.some((state) => state !== 0) ? modes : undefined;
  }
}

function modeAfter(end: HazardEnd, before: number): number {
  if (end.kind.info.operation !== 'state' || !setreg(end.kind)) return before;
  const field = end.hardwareRegister();
  if (field === undefined) return MODE_BITS;
  if (field.id !== SCHEDULING_MODE_REGISTER) return before;
  const mask = ((2 ** field.size - 1) << field.offset) & MODE_BITS;
  const value = end.kind.info.name === 's_setreg_imm32_b32' ? end.constant() : undefined;
  return (before & ~mask) | (((value ?? -1) << field.offset) & mask);
}
