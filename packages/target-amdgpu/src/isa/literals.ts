import type { Chip } from './chips.js';

/** How an operand's field reads a constant. `i16` takes the inline numbers of `b32`. */
type SourceType = 'i16' | 'f16' | 'bf16' | 'pk_f16' | 'pk_bf16' | 'b32' | 'i64' | 'f64';

/** What is written for a source. `forced`: as `lit(..)`, or a symbol that has no value yet. */
export type Constant = { readonly value: number; readonly float: boolean } | 'forced';

const INLINE_FLOATS = [0.5, 1, 2, 4];
/** The bits of those, then of 1/(2π). */
const INLINE_BITS: Readonly<Record<string, readonly number[]>> = {
  f16: [0x3800, 0x3c00, 0x4000, 0x4400, 0x3118],
  bf16: [0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22],
  b32: [0x3f000000, 0x3f800000, 0x40000000, 0x40800000, 0x3e22f983],
};
const INVERSE_TWO_PI = 0.15915494309189532;
const INVERSE_TWO_PI_BITS = Number(0x3fc45f306dc9c882n);

/** Opcodes with a source of another type than their name's: its place from the end, and its type. */
const ODD_SOURCES: readonly (readonly [RegExp, number | 'all', SourceType])[] = [
  [
    /^[sv]_(?:lshl|lshr|ashr|bfe|bitcmp[01]|ldexp|trig_preop|cmpx?_class|rfe_restore)_[biuf]64$/,
    1,
    'b32',
  ],
  [/^v_(?:(?:lshl|lshr|ashr)rev|lshl_add)_[biu]64$/, 2, 'b32'],
  [/^s_(?:bfm|bitset[01])_b64$/, 'all', 'b32'],
  [/^s_(?:cmp_\w+|ceil|floor|rndne|trunc|cvt_(?:hi_)?f32)_f16$/, 'all', 'b32'],
  [/^v_mad_(?:co_|nc_)?[iu]64_[iu]32$/, 1, 'i64'],
  [/^v_(?:mad_[iu]32_[iu]16|dot2_f32_b?f16)$/, 1, 'b32'],
];
/** Opcodes whose names do not tell the types of their sources. */
const IRREGULAR =
  /qsad|_mix|scale_|scalef|_sr_|^v_dot2_b?f16|^v_(?:ldexp|cmpx?_class)_f16|^v_perm_pk|wmma|^v_cvt_pk_f32_/;
/** On some chips these take a literal for an inline float. */
const WITHOUT_INLINE_FLOATS = /^v_(?:pk_fmac|cvt_pk_[fb][fp]8)_f16$/;
const EVERY_TYPE: readonly SourceType[] = ['i16', 'f16', 'bf16', 'pk_f16', 'b32', 'i64'];

/**
 * The bytes of literal that a constant needs, as the source at that place from the end (the last is
 * 1). Undefined if that can't be told.
 */
export function literalSize(
  opcode: string,
  place: number,
  constant: Constant,
  isLongForm: boolean,
  chip: Chip,
): number | undefined {
  const isNumber = constant !== 'forced';
  if (isNumber && !constant.float && constant.value >= -16 && constant.value <= 64) return 0;
  const name = opcode.replace(/_e(?:32|64)$/, '');
  if (isNumber && WITHOUT_INLINE_FLOATS.test(name)) return undefined;
  const types = IRREGULAR.test(name) ? EVERY_TYPE : [typeOf(name, place)];
  const [size, ...others] = types.map((type) => sizeAs(type, constant, isLongForm, chip));
  return others.every((other) => other === size) ? size : undefined;
}

/** The bytes of the constant that `v_fmaak_f32` and its like always carry. */
export function builtInConstantSize(opcode: string): number {
  return /_f64(?:_e32)?$/.test(opcode) ? 8 : 4;
}

function typeOf(name: string, place: number): SourceType {
  const odd = ODD_SOURCES.find(([names, at]) => (at === place || at === 'all') && names.test(name));
  if (odd !== undefined) return odd[2];
  const [, kind, bits] = /_(bf|[biuf])(16|64)$/.exec(name) ?? [];
  if (bits === '64') return kind === 'f' ? 'f64' : 'i64';
  if (bits !== '16') return 'b32';
  const isPacked = /^v_(?:pk_|dot2|dual_dot2|sat_pk)/.test(name);
  if (kind === 'f' || kind === 'bf') return isPacked ? `pk_${kind}16` : `${kind}16`;
  return isPacked || name.startsWith('s_') || name.includes('_pk_') ? 'b32' : 'i16';
}

function sizeAs(
  type: SourceType,
  constant: Constant,
  isLongForm: boolean,
  chip: Chip,
): number | undefined {
  const isWide = type.endsWith('64');
  const mayTakeTwo = isWide && chip.hasWideLiterals;
  if (constant === 'forced') return mayTakeTwo ? 8 : 4;
  const { value, float } = constant;
  // Where the assembler takes such a number at all, it drops the high half.
  if (!isWide && !float && Math.abs(value) >= 2 ** 32) return undefined;
  if (float ? isInlineFloat(value, type, chip) : isInlineInteger(value, type, chip)) return 0;
  if (!mayTakeTwo || isLongForm) return 4;
  if (type === 'i64') return value >= 0 && value < 2 ** 31 && !float ? 4 : 8;
  // One word stands for a double's high half.
  if (float) return new Uint32Array(Float64Array.of(value).buffer).includes(0) ? 4 : 8;
  if (value >= -(2 ** 31) && value < 2 ** 32) return 4;
  if (value % 2 ** 32 !== 0) return 8;
  return Number.isSafeInteger(value) ? 4 : undefined;
}

function isInlineFloat(value: number, type: SourceType, { generation }: Chip): boolean {
  if (Object.is(value, 0)) return true;
  const precision = type.endsWith('64')
    ? 53
    : type.endsWith('bf16')
      ? 8
      : /f16/.test(type)
        ? 11
        : 24;
  const round = (number: number): number => {
    const unit = 2 ** (Math.floor(Math.log2(Math.abs(number))) + 1 - precision);
    return Math.round(number / unit) * unit;
  };
  if (INLINE_FLOATS.includes(Math.abs(round(value)))) return true;
  if (generation < 8) return false;
  // LLVM's bf16 for 1/(2π) is cut short, not rounded; it also knows the number by eight digits.
  if (precision === 8) return round(value) === 162 / 1024 || value === 0.15915494;
  return round(value) === round(INVERSE_TWO_PI);
}

function isInlineInteger(value: number, type: SourceType, { generation }: Chip): boolean {
  const hasInverse = generation >= 8;
  if (type.endsWith('64')) {
    const [double] = new Float64Array(BigInt64Array.of(BigInt(value)).buffer);
    return (
      INLINE_FLOATS.includes(Math.abs(double)) || (hasInverse && value === INVERSE_TWO_PI_BITS)
    );
  }
  const width = type === 'f16' || type === 'bf16' ? 16 : 32;
  const bits = value < 0 ? value + 2 ** width : value;
  if (bits >= 2 ** width - 16) return bits < 2 ** width;
  const format = type === 'i16' ? 'b32' : type.replace('pk_', '');
  const sign = format === 'b32' ? 2 ** 31 : 2 ** 15;
  const known = INLINE_BITS[format];
  if (bits === known[4]) return hasInverse;
  return known.slice(0, 4).includes(bits >= sign ? bits - sign : bits);
}
