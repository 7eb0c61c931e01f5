// Which bits of an integer may differ between the lanes of a wave. In a wave of 64 that lies in one
// row, only the low six bits of the x id do, and adding a multiple of 64 carries nothing out of them.

export interface Bits {
  /** The bits that may be one. */
  readonly possible: bigint;
  /** Those of them that may differ between lanes. */
  readonly varying: bigint;
  readonly constant?: bigint;
}

/** `width` is that of the first operand. */
type Transfer = (a: Bits, b: Bits, width: number) => Bits | undefined;

export const lowBits = (count: number): bigint => (1n << BigInt(count)) - 1n;
const lengthOf = (value: bigint): number => (value === 0n ? 0 : value.toString(2).length);

/** Every bit up to the highest one of `value`. */
export const upTo = (value: bigint): bigint => lowBits(lengthOf(value));

/** Every bit from the lowest one of `value` up, without end. */
const upFrom = (value: bigint): bigint => -(value & -value);

const hasSign = ({ possible }: Bits, width: number): boolean =>
  possible >> BigInt(width - 1) !== 0n;

/** Below `carrying`, each bit of the result depends on that bit of the operands alone. */
function varyingWithCarries(a: Bits, b: Bits, carrying: bigint): bigint {
  const varying = a.varying | b.varying;
  return varying | upFrom(varying & carrying);
}

const and: Transfer = (a, b) => ({
  possible: a.possible & b.possible,
  varying: a.varying | b.varying,
});

const add: Transfer = (a, b) => {
  const carrying = upFrom(a.possible & b.possible);
  return {
    possible: a.possible | b.possible | (carrying & upTo(a.possible + b.possible)),
    varying: varyingWithCarries(a, b, carrying),
  };
};

const multiply: Transfer = (a, b) => {
  const [factor, other] = a.constant === undefined ? [b.constant, a] : [a.constant, b];
  if (factor !== undefined && (factor & (factor - 1n)) === 0n) {
    return { possible: other.possible * factor, varying: other.varying * factor };
  }
  const unit = (a.possible & -a.possible) * (b.possible & -b.possible);
  return {
    possible: upFrom(unit) & upTo(a.possible * b.possible),
    varying: upFrom(a.varying | b.varying),
  };
};

const shiftRight: Transfer = (a, { constant }, width) =>
  constant === undefined || constant >= width
    ? undefined
    : { possible: a.possible >> constant, varying: a.varying >> constant };

/** Dividing by a multiple of 2^k drops the low k bits first. */
const divide: Transfer = (a, b) => ({
  possible: upTo(a.possible / (b.constant || 1n)),
  varying: ((a.varying & upFrom(b.possible)) | b.varying) === 0n ? 0n : -1n,
});

const remainder: Transfer = (a, { constant }, width) =>
  !constant || (constant & (constant - 1n)) !== 0n
    ? undefined
    : and(a, { possible: constant - 1n, varying: 0n }, width);

/** A signed operation is its unsigned twin if no operand is negative. */
const ifPositive =
  (unsigned: Transfer): Transfer =>
  (a, b, width) =>
    hasSign(a, width) || hasSign(b, width) ? undefined : unsigned(a, b, width);

/** Copies the sign into every higher bit. */
function signExtended({ possible, varying }: Bits, width: number): Bits {
  return { possible: BigInt.asIntN(width, possible), varying: BigInt.asIntN(width, varying) };
}

const BINARY: Readonly<Record<string, Transfer | undefined>> = {
  and,
  or: (a, b) => ({
    possible: a.possible | b.possible,
    varying: (a.varying | b.varying) & ~(a.constant ?? b.constant ?? 0n),
  }),
  xor: (a, b) => ({ possible: a.possible | b.possible, varying: a.varying | b.varying }),
  add,
  sub: (a, b) => {
    const borrowing = upFrom(b.possible);
    return { possible: a.possible | borrowing, varying: varyingWithCarries(a, b, borrowing) };
  },
  mul: multiply,
  shl: (a, { constant }, width) =>
    constant === undefined || constant >= width
      ? undefined
      : { possible: a.possible << constant, varying: a.varying << constant },
  lshr: shiftRight,
  ashr: (a, b, width) => shiftRight(signExtended(a, width), b, width),
  udiv: divide,
  sdiv: ifPositive(divide),
  urem: remainder,
  srem: ifPositive(remainder),
};

/** Whether `value < bound` is the same in all lanes: the bound splits no run of their values. */
function isClearOf(value: Bits, bound: Bits, width: number): boolean {
  const run = upTo(value.varying);
  return bound.varying === 0n && (bound.possible & run) === 0n && run < lowBits(width);
}

/** The same for `value <= bound`. */
function endsRunOf(value: Bits, { constant }: Bits, width: number): boolean {
  const run = upTo(value.varying);
  return constant !== undefined && (constant & run) === run && run < lowBits(width);
}

function compare(predicate: string, a: Bits, b: Bits, width: number): Bits | undefined {
  const order = predicate.slice(1);
  if (!['lt', 'ge', 'gt', 'le'].includes(order)) return undefined;
  const [left, right] = order === 'lt' || order === 'ge' ? [a, b] : [b, a];
  const agrees = isClearOf(left, right, width) || endsRunOf(right, left, width);
  return { possible: 1n, varying: agrees ? 0n : 1n };
}

/** An operation on integers. `width` is that of its first operand. */
export interface Operation {
  readonly opcode: string;
  readonly predicate: string | undefined;
  readonly width: number;
  readonly resultWidth: number;
}

/** Undefined if nothing is known of the result. */
export function bitsAfter(operation: Operation, operands: readonly Bits[]): Bits | undefined {
  const bits = unboundedBitsAfter(operation, operands);
  if (bits === undefined) return undefined;
  const possible = bits.possible & lowBits(operation.resultWidth);
  return { possible, varying: bits.varying & possible };
}

function unboundedBitsAfter(
  { opcode, predicate = '', width }: Operation,
  [a, b, c]: readonly Bits[],
): Bits | undefined {
  switch (opcode) {
    case 'zext':
    case 'trunc':
      return a;
    case 'sext':
      return signExtended(a, width);
    case 'icmp':
      return compare(predicate, a, b, width);
    case 'select':
      return {
        possible: b.possible | c.possible,
        varying: a.varying === 0n ? b.varying | c.varying : -1n,
      };
    default:
      return BINARY[opcode]?.(a, b, width);
  }
}
