// MIR says where each register's value dies, and llc believes it. A new read lengthens a value's life.
import { firstRegister, rangesOverlap, registerCount, registerRange } from '@gpuc/ir';
import type { MirBlock, MirInstruction, MirOperand, RegisterRange } from '@gpuc/ir';
import { isVectorRegister, mirRegisterName, parseMirRegister } from '../../isa/registers.js';
import { SCC, TTMP_BASE } from '../../isa/registers.js';

const DEBUG_USES = ['DBG_VALUE', 'DBG_VALUE_LIST', 'DBG_PHI'];

/** Clears the `killed` and `dead` flags, and adds the live-ins, between a reader and its values. */
export function keepInputsAlive(reader: MirInstruction): void {
  for (const { kind, name, isDef } of reader.operands) {
    const range = kind === 'physical' && !isDef ? (parseMirRegister(name) ?? 0) : 0;
    for (let at = 0; at < registerCount(range); at++) {
      const register = firstRegister(range) + at;
      if (isTracked(register)) keepAlive(reader, registerRange(register, 1));
    }
  }
}

/** LLVM reserves the others, and takes them for live everywhere. */
function isTracked(register: number): boolean {
  return register < TTMP_BASE || register === SCC || isVectorRegister(register);
}

function keepAlive(reader: MirInstruction, register: RegisterRange): void {
  const names = (name: string): boolean => rangesOverlap(parseMirRegister(name) ?? 0, register);
  const pending: [MirBlock, MirInstruction | undefined][] = [[reader.block, reader.previous]];
  for (const [block, from] of pending) {
    if (reviveFrom(from, names) || block.liveIns.some(names)) continue;
    block.function.setLiveIns(block, [...block.liveIns, mirRegisterName(register).slice(1)]);
    for (const earlier of block.predecessors) pending.push([earlier, earlier.last]);
  }
}

/** Walks back to where the register is known to be live. False if it reaches the block's start. */
function reviveFrom(from: MirInstruction | undefined, names: (name: string) => boolean): boolean {
  const mentions = (operand: MirOperand): boolean =>
    operand.kind === 'physical' && (operand.isDef || !operand.isUndef) && names(operand.name);
  let isFound = false;
  for (let at = from; at !== undefined; at = at.previous) {
    const mentioned = DEBUG_USES.includes(at.opcode) ? [] : at.operands.filter(mentions);
    const revived = mentioned.reduce(
      (text, operand) =>
        text.replace(operand.text, () => operand.text.replace(/\b(killed|dead) /, '')),
      at.text,
    );
    if (revived !== at.text) at.block.function.replace(at, revived);
    isFound ||= mentioned.length > 0;
    // A bundle's header repeats the flags of its members.
    if (isFound && !at.isBundled) return true;
  }
  return false;
}
