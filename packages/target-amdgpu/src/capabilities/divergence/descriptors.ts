/** Finds whether a buffer's descriptor, as LLVM IR builds it, adds the lane's number to addresses. */
import type { DivergenceRule, LlvmSketchValue } from '@gpuc/ir';
import { ADD_TID_BIT } from '../../isa/divergence-facts.js';
import { FOLLOWS, MAY_ADD_LANE, source } from './rules.js';

const ADDS_LANE = source("its descriptor adds the lane's number to the address");
const LAST_WORD = 3;
const WORD_BITS = 32;
/** How many values one descriptor is followed through. It also ends the search in a loop. */
const SEARCH_LIMIT = 32;

/** Undefined if it is not known. */
type Bit = boolean | undefined;

export function bufferLoadRule(descriptor: LlvmSketchValue): DivergenceRule {
  const bit = new BitSearch().bitOf(descriptor, LAST_WORD * WORD_BITS + ADD_TID_BIT);
  return bit === undefined ? MAY_ADD_LANE : bit ? ADDS_LANE : FOLLOWS;
}

class BitSearch {
  private steps = 0;

  /** A vector's bits are numbered through its elements, from the first. */
  bitOf(value: LlvmSketchValue, bit: number): Bit {
    if (++this.steps > SEARCH_LIMIT) return undefined;
    const width = value.type.element?.bits ?? 0;
    if (value.kind === 'constant') {
      const { form, integer, operands } = value;
      if (form === 'zero' || form === 'undef' || form === 'poison') return false;
      if (form === 'splat' && width > 0) return this.bitOf(operands[0], bit % width);
      if (form === 'aggregate' && width > 0)
        return this.bitOf(operands[Math.floor(bit / width)], bit % width);
      return integer === undefined ? undefined : ((integer >> BigInt(bit)) & 1n) === 1n;
    }
    if (value.kind !== 'instruction') return undefined;
    const { opcode, operands, calleeName } = value;
    if (calleeName?.startsWith('llvm.amdgcn.make.buffer.rsrc'))
      return this.bitOf(operands[LAST_WORD], bit % WORD_BITS);
    if (calleeName?.startsWith('llvm.amdgcn.readfirstlane')) return this.bitOf(operands[0], bit);
    switch (opcode) {
      case 'bitcast':
      case 'inttoptr':
      case 'freeze':
        return this.bitOf(operands[0], bit);
      case 'insertelement': {
        const index = operands[2].kind === 'constant' ? operands[2].integer : undefined;
        if (index === undefined || width === 0) return undefined;
        const isInserted = Number(index) === Math.floor(bit / width);
        return isInserted ? this.bitOf(operands[1], bit % width) : this.bitOf(operands[0], bit);
      }
      case 'and':
        return this.commonBit(operands, bit, false);
      case 'or':
        return this.commonBit(operands, bit, true);
      case 'select':
        return this.commonBit(operands.slice(1), bit);
      case 'phi':
        return this.commonBit(operands, bit);
      default:
        return undefined;
    }
  }

  /** The bit that all have, or `decisive` if any has that. */
  private commonBit(values: readonly LlvmSketchValue[], bit: number, decisive?: boolean): Bit {
    const bits = values.map((value) => this.bitOf(value, bit));
    if (decisive !== undefined && bits.includes(decisive)) return decisive;
    return bits.every((other) => other === bits[0]) ? bits[0] : undefined;
  }
}
