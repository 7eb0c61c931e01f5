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
  /** The bits that a function may set and leave set; undefined while they are being worked out. */
  private readonly leftSet = new Map<Func, number | undefined>();
  private readonly recursiveBounds = new Map<Func, number>();

  constructor(
    private readonly endOf: (instruction: Instruction) => HazardEnd,
    private readonly calls: Calls,
    /** Whether the module has an instruction that can set the mode. */
    private readonly maySet: () => boolean,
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
    if (!isInherited && !this.maySet()) return undefined;
    const modes = this.follow(func, isInherited ? MODE_BITS : 0);
    return modes.some((state) => state !== 0) ? modes : undefined;
  }

  /** The state ahead of each instruction, by id. */
  private follow(func: Func, atEntry: number): Uint8Array {
    const entries = isAsmFunction(func) ? func.entries.map(({ block }) => block.index) : [0];
    const modes = new Uint8Array(func.instructionIdLimit);
    solveDataflow<number>(func.graph, {
      direction: 'forward',
      seeds: new Map(entries.map((node) => [node, atEntry])),
      transfer: (node, entry) => {
        let state = entry;
        for (let at = func.blocks[node].first; at !== undefined; at = at.next) {
          modes[at.id] = state;
          state = modeAfter(this.endOf(at), state) | this.leftSetBy(at);
        }
        return state;
      },
      join: (current, incoming) => current | incoming,
    });
    return modes;
  }

  /** What the callee may have turned on when a call comes back; 0 for any other instruction. */
  private leftSetBy(call: Instruction): number {
    const callee = this.calls.calleeOf(call);
    if (callee === undefined) return 0;
    if (this.leftSet.has(callee)) return this.leftSet.get(callee) ?? this.setAnywhere(callee);
    this.leftSet.set(callee, undefined);
    const modes = this.follow(callee, 0);
    const bits = this.calls
      .exitsOf(callee)
      .reduce((all, exit) => all | modes[exit.id] | this.leftSetBy(exit), 0);
    this.leftSet.set(callee, bits);
    return bits;
  }

  /** A bound for a recursive call: every bit that the function or one of its callees sets. */
  private setAnywhere(func: Func): number {
    let bits = this.recursiveBounds.get(func);
    if (bits !== undefined) return bits;
    bits = 0;
    const reached = new Set([func]);
    for (const { blocks } of reached) {
      for (const at of blocks.flatMap(({ instructions }) => instructions)) {
        bits |= modeAfter(this.endOf(at), 0);
        reached.add(this.calls.calleeOf(at) ?? func);
      }
    }
    this.recursiveBounds.set(func, bits);
    return bits;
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
