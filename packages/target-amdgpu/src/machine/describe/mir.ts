import {
  firstRegister,
  rangesOverlap,
  registerRange,
  type MirInstruction,
  type MirOperand,
  type RegisterRange,
} from '@gpuc/ir';
import { hasUntiedResult, isIndexedMove, writesPartOfRegister } from '../../isa/register-facts.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import {
  EXEC_LO,
  isVectorRegister,
  M0,
  NO_REGISTER,
  parseMirRegister,
  SGPR_BASE,
  SGPR_COUNT,
  VCC_LO,
} from '../../isa/registers.js';
import type { AmdgpuSubtarget } from '../subtarget.js';
import { clobbersOf, EVERYTHING } from './clobbers.js';
import {
  Description,
  gdsKind,
  kindOf,
  NONE,
  RangeList,
  type Describer,
  type Kind,
  type Ranges,
} from './description.js';

// An operand is decoded once, to its range shifted left past these bits.
const DECODED = 1;
const DEF = 2;
/** An implicit SGPR, VGPR or AGPR, which no opcode has of itself. */
const EXTRA = 4;
const HALF = 8;
const UNKNOWN = 16;
const FLAG_BITS = 5;

const RETURN_ADDRESS = registerRange(SGPR_BASE + 30, 2);

interface Shape extends Kind {
  /** Nothing but its operands' flags matters. */
  readonly plain: boolean;
  readonly partial: boolean;
}

/** MIR spells out every register, so little is left to tables. */
export class MirDescriber implements Describer<MirInstruction> {
  private readonly shapes: (Shape | undefined)[] = [];
  private readonly clobbers = new Map<string, Ranges>();
  private readonly ranges = new Map<string, RegisterRange | undefined>();
  private readonly reads = new RangeList();
  private readonly writes = new RangeList();
  private codes = new Int32Array(1024);

  constructor(private readonly subtarget: AmdgpuSubtarget) {}

  describe(instruction: MirInstruction): Description {
    const shape = this.shapes[instruction.opcodeId] ?? this.addShape(instruction);
    if (shape.info.unit === 'meta') return new Description(shape, NONE, NONE);
    const { operands } = instruction;
    const { reads, writes } = this;
    let flags = 0;
    for (let at = 0; at < operands.length; at++) {
      const code = this.codes[operands[at].id] || this.decode(operands[at]);
      const range = code >> FLAG_BITS;
      flags |= code;
      if (range !== NO_REGISTER) (code & DEF ? writes : reads).push(range);
    }
    const read = reads.take();
    const written = writes.take();
    if (shape.plain && (flags & (EXTRA | HALF | UNKNOWN)) === 0) {
      return new Description(shape, read, written);
    }
    const description =
      shape.info.flow === 'call'
        ? this.describeCall(instruction, shape)
        : this.describeWithCare(instruction, shape);
    return flags & UNKNOWN
      ? description.unknownBecause('it names a register that is not known')
      : description;
  }

  /** The registers of the operands that pass a test. */
  private rangesOf(
    operands: readonly MirOperand[],
    test: (operand: MirOperand, code: number) => boolean,
  ): RegisterRange[] {
    const ranges: RegisterRange[] = [];
    for (const operand of operands) {
      const code = this.codes[operand.id];
      if (code >> FLAG_BITS !== NO_REGISTER && test(operand, code)) ranges.push(code >> FLAG_BITS);
    }
    return ranges;
  }

  private describeCall({ operands }: MirInstruction, shape: Shape): Description {
    const reads = this.rangesOf(operands, ({ isDef, isImplicit }) => !isDef && !isImplicit);
    const writes = this.rangesOf(operands, ({ isDef, isImplicit }) => isDef && !isImplicit);
    const results = this.rangesOf(operands, ({ isDef, isImplicit }) => isDef && isImplicit);
    const mask = operands.find(({ kind }) => kind === 'register-mask')?.text;
    const description = new Description(shape, reads, writes);
    description.clobbers = mask === undefined ? EVERYTHING : [...this.clobbersOf(mask), ...results];
    return description;
  }

  private describeWithCare(instruction: MirInstruction, shape: Shape): Description {
    const { info } = shape;
    const operands = info.d16 ? withoutTiedInput(instruction) : instruction.operands;
    const real = this.withoutMarks(operands, info);
    // A mark on a load or store must not look like a register that the access has in flight.
    const listed = shape.memory === undefined ? operands : real;
    const reads = this.rangesOf(listed, isUse);
    if (info.name === 'si_return') reads.push(RETURN_ADDRESS);
    const description = new Description(
      refinedKind(instruction, shape),
      reads,
      this.rangesOf(listed, isDef),
    );
    const isPartial = (operand: MirOperand, code: number): boolean =>
      operand.isDef &&
      ((code & HALF) !== 0 ||
        ((code & EXTRA) !== 0 && info.operation !== 'inline-asm') ||
        (shape.partial &&
          !operand.isImplicit &&
          (info.unit === 'salu' || isVectorRegister(firstRegister(code >> FLAG_BITS)))));
    description.partialWrites = this.rangesOf(listed, isPartial);
    if (listed.length > real.length) {
      description.unmarked = {
        reads: this.rangesOf(real, isUse),
        writes: this.rangesOf(real, isDef),
        partialWrites: this.rangesOf(real, isPartial),
      };
    }
    return description;
  }

  private withoutMarks(operands: readonly MirOperand[], info: OpcodeInfo): readonly MirOperand[] {
    const { codes } = this;
    if (!operands.some(({ id }) => codes[id] & EXTRA)) return operands;
    if (info.unit === 'pseudo' || info.unit === 'control') return operands;
    // An indexed move names the tuple that its index may reach.
    const readsM0 = operands.some(({ id }) => firstRegister(codes[id] >> FLAG_BITS) === M0);
    if (isIndexedMove(info) || (readsM0 && info.unit === 'valu')) {
      return operands;
    }
    const explicit = this.rangesOf(operands, ({ isImplicit }) => !isImplicit);
    const isMark = ({ id }: MirOperand): boolean =>
      (codes[id] & EXTRA) !== 0 &&
      explicit.some((range) => rangesOverlap(range, codes[id] >> FLAG_BITS));
    return operands.filter((operand) => !isMark(operand));
  }

  private clobbersOf(mask: string): Ranges {
    const clobbers = this.clobbers.get(mask) ?? clobbersOf(mask);
    this.clobbers.set(mask, clobbers);
    return clobbers;
  }

  private addShape(instruction: MirInstruction): Shape {
    const { info, memory } = kindOf(this.subtarget.opcodeInfo(instruction));
    const partial = writesPartOfRegister(info) || hasUntiedResult(info);
    const special = info.unit === 'ds' || info.operation === 'atomic' || info.flow === 'call';
    const plain = !partial && !special && info.name !== 'si_return';
    while (this.shapes.length <= instruction.opcodeId) this.shapes.push(undefined);
    return (this.shapes[instruction.opcodeId] = { info, memory, plain, partial });
  }

  private decode(operand: MirOperand): number {
    if (operand.id >= this.codes.length) {
      const grown = new Int32Array(operand.id * 2);
      grown.set(this.codes);
      this.codes = grown;
    }
    const code = operand.kind === 'physical' ? this.decodeRegister(operand) : 0;
    return (this.codes[operand.id] = code | DECODED);
  }

  private decodeRegister({ name, isDef, isImplicit }: MirOperand): number {
    let range = this.ranges.get(name);
    if (range === undefined) this.ranges.set(name, (range = parseMirRegister(name)));
    if (range === undefined) return UNKNOWN;
    const first = firstRegister(range);
    // Opcodes declare the whole of exec and vcc, whatever the wave's size.
    if (isImplicit && (first === EXEC_LO || first === VCC_LO) && this.subtarget.waveSize === 32) {
      range = registerRange(first, 1);
    }
    const extra = isImplicit && (first < SGPR_BASE + SGPR_COUNT || isVectorRegister(first));
    const half = name.endsWith('_lo16') || name.endsWith('_hi16');
    return (range << FLAG_BITS) | (isDef ? DEF : 0) | (extra ? EXTRA : 0) | (half ? HALF : 0);
  }
}

function isDef(operand: MirOperand): boolean {
  return operand.isDef;
}

function isUse(operand: MirOperand): boolean {
  return !operand.isDef;
}

function lastExplicitIndex(operands: readonly MirOperand[]): number {
  return operands.findLastIndex(({ isImplicit }) => !isImplicit);
}

/** A d16 load names its destination again as its last input, but does not read it. */
function withoutTiedInput({ operands, resultCount }: MirInstruction): readonly MirOperand[] {
  const last = lastExplicitIndex(operands);
  const tied = resultCount > 0 && last >= resultCount && operands[last].name === operands[0].name;
  return tied ? operands.toSpliced(last, 1) : operands;
}

function refinedKind({ operands, resultCount }: MirInstruction, kind: Kind): Kind {
  const { info } = kind;
  if (info.unit === 'ds') {
    // The gds bit follows the offset; an opcode without that bit ends in its offset. A d16 load
    // has its tied input after both.
    const last = operands.findLastIndex((operand) => operand.kind === 'immediate');
    const hasBit = last > 0 && operands[last - 1].kind === 'immediate';
    return hasBit && operands[last].value !== 0 ? gdsKind(kind) : kind;
  }
  const returns = resultCount > 0;
  const differs = info.operation === 'atomic' && info.returns !== returns;
  return differs ? kindOf({ ...info, returns }) : kind;
}
