/** What a scalar opcode computes, whichever generation's spelling it has. */
export type ScalarVerb =
  | 'move'
  /** Picks its first input if scc is set, else its second. */
  | 'select'
  | 'add'
  | 'subtract'
  /** The upper half of a wider sum or difference: these also take scc as an input. */
  | 'add-carry'
  | 'subtract-borrow'
  | 'abs'
  /** Compares integers; see `relation`. */
  | 'compare'
  /** Sets scc if a bit of its first input has the value `bit`. */
  | 'test-bit'
  /** Gives a bit of its destination the value `bit`. */
  | 'set-bit'
  /** See `table`. */
  | 'bitwise'
  /** Writes the address of the next instruction. */
  | 'get-pc'
  /** Jumps to the address in a register. */
  | 'set-pc'
  /** Jumps by a number of bytes. */
  | 'add-pc'
  /** Calls the address in a register, and writes the return address. */
  | 'swap-pc'
  /** Calls a label, and writes the return address. */
  | 'call';

/** `lg` is "not equal". */
export type Relation = 'eq' | 'lg' | 'lt' | 'le' | 'gt' | 'ge';

export interface ScalarOperation {
  readonly verb: ScalarVerb;
  readonly width: 32 | 64;
  readonly signed: boolean;
  /**
   * Its last operand is a 16-bit constant, extended as `signed` says, and its first operand is
   * also the input of a sum or a comparison: `s_movk`, `s_addk`, `s_cmpk`.
   */
  readonly short: boolean;
  readonly relation: Relation | undefined;
  readonly bit: 0 | 1 | undefined;
  /** A truth table: bit `a + 2 * b` is the result for bit `a` of the first input and `b` of the second. */
  readonly table: number | undefined;
  /** These take exec as their second input and write it; their destination gets its old or new value. */
  readonly exec: 'saveexec' | 'wrexec' | undefined;
}

export const TruthTable = {
  copy: 0b1010,
  not: 0b0101,
  and: 0b1000,
  or: 0b1110,
  xor: 0b0110,
  nand: 0b0111,
  nor: 0b0001,
  xnor: 0b1001,
  andNotSecond: 0b0010,
  orNotSecond: 0b1011,
  andNotFirst: 0b0100,
  orNotFirst: 0b1101,
} as const;

/** The relation that holds once the two inputs have changed places. */
export const MIRRORED: Readonly<Record<Relation, Relation>> = {
  eq: 'eq',
  lg: 'lg',
  lt: 'gt',
  le: 'ge',
  gt: 'lt',
  ge: 'le',
};

type Meaning = Partial<ScalarOperation> & Pick<ScalarOperation, 'verb'>;

const bitwise = (table: number): Meaning => ({ verb: 'bitwise', table });

/** Each meaning with its spellings: the part of the name between `s_` and the type. */
const ROWS: readonly (readonly [string, Meaning])[] = [
  ['mov', { verb: 'move', table: TruthTable.copy }],
  ['movk', { verb: 'move', short: true }],
  ['cselect', { verb: 'select' }],
  ['add add_co add_nc', { verb: 'add' }],
  ['addk addk_co', { verb: 'add', short: true }],
  ['sub sub_co sub_nc', { verb: 'subtract' }],
  ['addc add_co_ci', { verb: 'add-carry' }],
  ['subb sub_co_ci', { verb: 'subtract-borrow' }],
  ['abs', { verb: 'abs' }],
  ...(Object.keys(MIRRORED) as Relation[]).flatMap((relation): [string, Meaning][] => [
    [`cmp_${relation}`, { verb: 'compare', relation }],
    [`cmpk_${relation}`, { verb: 'compare', relation, short: true }],
  ]),
  ['bitcmp0', { verb: 'test-bit', bit: 0 }],
  ['bitcmp1', { verb: 'test-bit', bit: 1 }],
  ['bitset0', { verb: 'set-bit', bit: 0 }],
  ['bitset1', { verb: 'set-bit', bit: 1 }],
  ['not', bitwise(TruthTable.not)],
  ['and', bitwise(TruthTable.and)],
  ['or', bitwise(TruthTable.or)],
  ['xor', bitwise(TruthTable.xor)],
  ['nand', bitwise(TruthTable.nand)],
  ['nor', bitwise(TruthTable.nor)],
  ['xnor', bitwise(TruthTable.xnor)],
  ['andn2 and_not1', bitwise(TruthTable.andNotSecond)],
  ['orn2 or_not1', bitwise(TruthTable.orNotSecond)],
  ['andn1 and_not0', bitwise(TruthTable.andNotFirst)],
  ['orn1 or_not0', bitwise(TruthTable.orNotFirst)],
  ['getpc get_pc', { verb: 'get-pc' }],
  ['setpc set_pc', { verb: 'set-pc' }],
  ['add_pc', { verb: 'add-pc' }],
  ['swappc swap_pc', { verb: 'swap-pc' }],
  ['call', { verb: 'call' }],
];

const MEANINGS: ReadonlyMap<string, Meaning> = new Map(
  ROWS.flatMap(([stems, meaning]) => stems.split(' ').map((stem) => [stem, meaning] as const)),
);

/** For an `OpcodeInfo.name`. Undefined for floating point, and for verbs that no analysis follows. */
export function scalarOperationOf(name: string): ScalarOperation | undefined {
  const match = /^s_(\w+?)(?:_(saveexec|wrexec))?_([biu])(32|64)$/.exec(name);
  const meaning = match && MEANINGS.get(match[1]);
  if (!meaning) return undefined;
  return {
    verb: meaning.verb,
    width: match[4] === '64' ? 64 : 32,
    signed: match[3] === 'i',
    short: meaning.short ?? false,
    relation: meaning.relation,
    bit: meaning.bit,
    table: meaning.table,
    exec: match[2] as ScalarOperation['exec'],
  };
}

/** The value that a constant operand stands for, as an unsigned 32-bit number. */
export function extendConstant({ short, signed }: ScalarOperation, constant: number): number {
  if (!short) return constant >>> 0;
  return signed ? ((constant << 16) >> 16) >>> 0 : constant & 0xffff;
}
