import type { LlvmConstant, LlvmConstantForm, LlvmType, LlvmValue } from '../types.js';

const NO_OPERANDS: readonly LlvmValue[] = [];

export class ConstantNode implements LlvmConstant {
  readonly kind = 'constant';
  readonly valueId = -1;
  opcode: string | undefined = undefined;
  operands = NO_OPERANDS;
  elementType: LlvmType | undefined = undefined;

  constructor(
    readonly form: LlvmConstantForm,
    readonly type: LlvmType,
    public ref: string,
  ) {}

  get integer(): bigint | undefined {
    if (this.form === 'zero' && this.type.kind === 'integer') return 0n;
    if (this.form !== 'integer') return undefined;
    const { ref } = this;
    if (ref === 'true' || ref === 'false') return ref === 'true' ? 1n : 0n;
    if (ref.startsWith('u')) return BigInt(ref.slice(1));
    if (!ref.startsWith('s')) return BigInt(ref);
    // LLVM takes the highest set bit for the sign.
    const magnitude = BigInt(ref.slice(1));
    return BigInt.asIntN(magnitude.toString(2).length, magnitude);
  }

  get float(): number | undefined {
    if (this.form === 'zero' && this.type.kind === 'float') return 0;
    if (this.form !== 'float') return undefined;
    return this.ref.startsWith('0x') ? floatFromHex(this.ref.slice(2)) : Number(this.ref);
  }
}

/** Undefined for the formats that are wider than a double. */
function floatFromHex(digits: string): number | undefined {
  if (/^[KLM]/.test(digits)) return undefined;
  if (digits.startsWith('H')) return floatFromHalf(parseInt(digits.slice(1), 16));
  const view = new DataView(new ArrayBuffer(8));
  if (digits.startsWith('R')) {
    view.setUint16(0, parseInt(digits.slice(1), 16));
    return view.getFloat32(0);
  }
  view.setBigUint64(0, BigInt(`0x${digits}`));
  return view.getFloat64(0);
}

function floatFromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 0x400;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
