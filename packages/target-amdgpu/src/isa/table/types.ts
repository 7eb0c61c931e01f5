/** A family of encodings. `vop3` includes the long forms of VOP1, VOP2 and VOPC instructions. */
export type Encoding =
  | 'sop1'
  | 'sop2'
  | 'sopc'
  | 'sopk'
  | 'sopp'
  | 'smem'
  | 'vop1'
  | 'vop2'
  | 'vopc'
  | 'vop3'
  | 'vop3p'
  | 'sdwa'
  | 'dpp'
  /** The first and the second half of `v_dual_a ... :: v_dual_b ...`, each a form of its own. */
  | 'vopd-x'
  | 'vopd-y'
  | 'vintrp'
  | 'vinterp'
  | 'ds'
  | 'ldsdir'
  | 'mubuf'
  | 'mtbuf'
  | 'image'
  | 'flat'
  | 'export';

/** What LLVM's MC layer says of an instruction. These are classes, not counter events. */
export type InstructionClass =
  | 'salu'
  | 'valu'
  | 'transcendental'
  /** MFMA, SMFMAC and the `v_accvgpr` moves. */
  | 'mai'
  /** WMMA and SWMMAC. */
  | 'wmma'
  /** Matrix instructions that run on the XDL unit, and those on doubles. */
  | 'xdl'
  | 'dgemm'
  | 'dot'
  | 'global'
  | 'scratch'
  | 'gather4'
  | 'atomic'
  | 'loads'
  | 'stores';

/** The registers that an operand may name. */
export interface RegisterClass {
  /** In 32-bit registers; 1 for a 16-bit half. */
  readonly width: number;
  /** For each file that it takes, the number that the first register must be a multiple of. */
  readonly alignment: Readonly<Partial<Record<'v' | 'a' | 's' | 'ttmp', number>>>;
  /** How many VGPRs it reaches: 0, 128 for 16-bit operands of the short encodings, or 256. */
  readonly vgprs: number;
  /** It takes `v0.l` and `v0.h`. Without LLVM's `real-true16`, those are spelled `v0`. */
  readonly halves: boolean;
  /** `vcc`, `m0`, `null`, `src_scc`... The same on all chips: see `InstructionTable.namedRegisters`. */
  readonly names: readonly string[];
}

/** An operand or a modifier, with its place in the instruction's words. */
export interface Field {
  /** Positions in the instruction, least significant first. Empty if its text is fixed. */
  readonly bits: readonly number[];
  readonly spelling: Spelling;
}

/** How LLVM prints each value of a field. */
export type Spelling =
  /**
   * Every value's text. Undefined marks an invalid value, `''` a modifier that is left out, and `#`
   * and `##` a literal of one and of two words.
   */
  | { readonly kind: 'listed'; readonly texts: readonly (string | undefined)[] }
  /** A field too wide to list: the texts of 0, 1, 100 and the value with all bits set. */
  | { readonly kind: 'number'; readonly samples: readonly (string | null)[] };

export interface Operand extends Field {
  /** `vdst`, `sdst`, `src0`, `vaddr`, `saddr`, `vdata`, `soffset`, `simm16`... or `fixed`. */
  readonly role: string;
  /** `both`: the instruction also reads its destination. */
  readonly access: 'read' | 'write' | 'both';
  /** Undefined if it takes no register: an immediate, a label, `attr0.x`, `mrt0`, a `fixed` word. */
  readonly registers: RegisterClass | undefined;
  /** The only thing that may stand here: `off`, `null`, or `vcc` (`vcc_lo` in wave32). */
  readonly fixed: string | undefined;
  /** It has a bit for each lane: one scalar register in wave32, an aligned pair in wave64. */
  readonly isLaneMask: boolean;
  /** Modifiers decide its width: an image's data and address, an `f8f6f4` matrix. */
  readonly widthVaries: boolean;
  /** What it takes in place of a register. `literal` includes the inline constants. */
  readonly constants: 'none' | 'inline' | 'literal';
  /** How a literal here is read: `i32`, `f16`, `v2f16`...; `k32` for the constant of `v_fmaak`. */
  readonly literalType: string | undefined;
  /** The bits that wrap it in `-x`, `|x|` and `sext(x)`; -1 if it has none. */
  readonly negBit: number;
  readonly absBit: number;
  readonly sextBit: number;
}

export interface Modifier extends Field {
  /** `offset`, `glc`, `op_sel`... Alternatives share one: `omod`, `dpp_ctrl`, `th` (with `scope`). */
  readonly name: string;
}

/** One encoding of a mnemonic, with one list of operands. */
export interface Form {
  /** Without `suffix`. */
  readonly mnemonic: string;
  /** As LLVM prints it: `_e32`, `_e64`, `_sdwa`, `_dpp`, `_e64_dpp` or nothing. */
  readonly suffix: string;
  /** The two together. */
  readonly opcode: string;
  readonly encoding: Encoding;
  /** In bytes, without any literal that a source operand adds. */
  readonly size: number;
  /** Undefined if it exists in each of the chip's wave sizes. */
  readonly waveSize: 32 | 64 | undefined;
  /** In the order in which they are written. */
  readonly operands: readonly Operand[];
  /** In the order in which LLVM prints them. One without bits, such as `glc`, picks this form. */
  readonly modifiers: readonly Modifier[];
  /** `exec`, `vcc`, `m0`, `scc`, `mode`, `flat_scratch`... In wave32, masks are the low halves. */
  readonly implicitReads: readonly string[];
  readonly implicitWrites: readonly string[];
  readonly classes: readonly InstructionClass[];
  /** For MFMA and SMFMAC; 0 for all else, and where the operands' formats decide. */
  readonly passes: number;
  /** An image's address in registers, from gfx10 on: for each `dim`, then for each with `a16`. */
  readonly addressWidths?: readonly number[];
  /** For each word, the bits that pick this form, and their values. */
  readonly mask: readonly number[];
  readonly match: readonly number[];
}

/** One instruction set. Rows are unpacked when first asked for. */
export interface InstructionTable {
  /** The first chip that has this instruction set. */
  readonly name: string;
  /** Without suffixes or aliases. */
  mnemonics(): string[];
  /**
   * The forms that a mnemonic in lower case may stand for; empty if the chip has none. It may be
   * an alias, and a suffix such as `_e64` narrows the list.
   */
  forms(spelling: string): readonly Form[];
  /** Other spellings that LLVM's assembler takes, and the mnemonic of each. */
  readonly aliases: Readonly<Record<string, string>>;
  /** The named registers that this chip has. */
  readonly namedRegisters: readonly string[];
}
