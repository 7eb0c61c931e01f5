// Where gpuc's description of an instruction differs from the table on purpose. A test compares
// the two for every form of every chip, and allows no other difference.

export interface Departure {
  readonly mnemonics: RegExp;
  /** What the description does that the table does not: `reads mode`, `does not write scc`. */
  readonly what: RegExp;
}

export const DEPARTURES: readonly Departure[] = [
  // Any register from the named one on may be meant, as m0 is added to its number.
  { mnemonics: /^[sv]_(movrel|swaprel)/, what: /^(reads|writes) (other registers|src0)$/ },
  // The table's exec is the whole mask, but these work on its low half, also in wave64.
  { mnemonics: /_(save|wr)exec_b32$/, what: /^does not (read|write) exec$/ },
  // The table has one form, but only with `glc` or `sc0` is there a result.
  { mnemonics: /^image_atomic_/, what: /^does not write vdst$/ },

  // Every floating-point instruction is taken to depend on the mode, and no other.
  { mnemonics: /^[sv]_\w*_(b?f\d|fp\d|bf\d)/, what: /^reads mode$/ },
  { mnemonics: /^v_s?mfmac?_i32_/, what: /^does not read mode$/ },
  // They change part of a register and keep the rest.
  { mnemonics: /^s_(setvskip|set_vgpr_msb)$/, what: /^(reads|writes) mode$/ },
  { mnemonics: /^s_set_gpr_idx_mode$/, what: /^reads m0$/ },
  // LLVM omits what these have in common with their kin.
  { mnemonics: /^v_(movrelsd_2|swaprel)_/, what: /^reads exec$/ },
  { mnemonics: /^v_interp_p2_f16$/, what: /^reads m0$/ },
  { mnemonics: /^scratch_load_/, what: /^reads flat_scratch$/ },
  // LLVM gives these the implicit operands of the rest of their encoding.
  { mnemonics: /^s_setvskip$/, what: /^does not write scc$/ },
  { mnemonics: /^v_cmpx?_class_f(16|32)$/, what: /^does not write vcc$/ },
  { mnemonics: /^tensor_(save|stop)$/, what: /^does not read exec$/ },

  // LLVM marks these as accesses only to keep them in order. They change no memory that code reads.
  { mnemonics: /^(ds_gws_|exp|s_wakeup$|s_wait)|prefetch/, what: /^not (loads|stores)$/ },
  // Moves to and from AGPRs are no matrix operations, and loading scales is part of one.
  { mnemonics: /^v_accvgpr_/, what: /^not matrix$/ },
  { mnemonics: /_ld_scale/, what: /^matrix$/ },

  // Fork and join keep a stack of addresses in registers, which no analysis here follows.
  { mnemonics: /^s_cbranch_([gi]_fork|join)$/, what: /^unknown$/ },
  // One is padding, and the other a jump that depends on a value.
  { mnemonics: /^s_(code_end|add_pc_i64)$/, what: /^unknown$/ },
];
