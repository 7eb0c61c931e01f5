import type { MirInstruction } from '@gpuc/ir';
import { delayWithSkip, SKIP_NAMES, skipFits, skipOfDelay, skipReaches } from '../isa/hints.js';
import { opcodeInfo } from '../isa/opcodes/index.js';

const NAMED_SKIP = /_skip_(SAME|NEXT|SKIP_\d)_id1_\w+/;
const INSERTED_BYTES = 4;
/** The additions that complete an address follow its `S_GETPC_B64` closely. */
const ADDRESS_LENGTH = 8;
const SYMBOL = /([@&](?:"[^"]*"|[\w.$-]+))(?: ([+-]) (\d+))?/;

/** Lengthens the skip of a delay that reaches over the new instruction, or drops its second half. */
export function keepDelay(inserted: MirInstruction, isMeta: (at: MirInstruction) => boolean): void {
  const func = inserted.block.function;
  if (!func.module.opcodes.includes('S_DELAY_ALU')) return;
  let passed = 0;
  for (
    let at = inserted.previous;
    at !== undefined && passed < SKIP_NAMES.length;
    at = at.previous
  ) {
    if (at.opcode === 'S_DELAY_ALU') {
      const text = delayOver(at.text, passed);
      if (text !== at.text) func.replace(at, text);
      return;
    }
    if (!isMeta(at)) passed++;
  }
}

/** The operand is a number, or is spelt as in `.id0_VALU_DEP_1_skip_NEXT_id1_VALU_DEP_2`. */
function delayOver(text: string, passed: number): string {
  return text
    .replace(NAMED_SKIP, (whole, name: string) => {
      const skip = SKIP_NAMES.indexOf(name);
      if (!skipReaches(skip, passed)) return whole;
      return skipFits(skip + 1) ? whole.replace(name, SKIP_NAMES[skip + 1]) : '';
    })
    .replace(/(?<=^[^;,]*[A-Z]\s+)\d+/, (digits) => {
      const skip = skipOfDelay(Number(digits));
      return skipReaches(skip, passed) ? String(delayWithSkip(Number(digits), skip + 1)) : digits;
    });
}

/** A symbol's addend is the distance from `S_GETPC_B64` to its literal, which has just grown. */
export function keepAddends(inserted: MirInstruction): void {
  if (!followsGetPc(inserted)) return;
  let at = inserted.next;
  for (let passed = 0; at !== undefined && passed < ADDRESS_LENGTH; passed++) {
    const { next } = at;
    const verb = opcodeInfo(at.opcode).scalar?.verb;
    if (verb === 'get-pc') return;
    const adds = verb === 'add' || verb === 'add-carry';
    if (adds && SYMBOL.test(at.text) && !at.text.includes('amdgpu-abs')) {
      at.block.function.replace(at, at.text.replace(SYMBOL, furtherOn));
    }
    at = next;
  }
}

function followsGetPc(instruction: MirInstruction): boolean {
  let at = instruction.previous;
  for (let passed = 0; at !== undefined && passed < ADDRESS_LENGTH; passed++, at = at.previous) {
    if (opcodeInfo(at.opcode).scalar?.verb === 'get-pc') return true;
  }
  return false;
}

function furtherOn(_: string, symbol: string, sign = '+', digits = '0'): string {
  const addend = Number(sign + digits) + INSERTED_BYTES;
  return `${symbol} ${addend < 0 ? '-' : '+'} ${Math.abs(addend)}`;
}
