import type { ControlFlow, MemorySpace } from '@gpuc/ir';
import type { ScalarOperation } from '../scalar-operations.js';

/** The part of the chip that runs an instruction, which is also its family of encodings. */
export type Unit =
  | 'salu'
  /** Scalar program control: branches, waits, barriers, messages, mode changes. */
  | 'control'
  | 'smem'
  | 'valu'
  | 'ds'
  /** Parameter and direct loads from LDS. */
  | 'ldsdir'
  /** Typed buffer instructions too. */
  | 'buffer'
  | 'image'
  | 'flat'
  | 'global'
  | 'scratch'
  | 'tensor'
  | 'export'
  /** One of LLVM's, which becomes other instructions later. */
  | 'pseudo'
  /** One of LLVM's, which becomes no code. */
  | 'meta'
  | 'unknown';

export type Operation =
  | 'alu'
  | 'load'
  | 'store'
  | 'atomic'
  /** Invalidates a cache or writes it back. */
  | 'cache'
  /** Touches memory but writes no register and need not be awaited. */
  | 'prefetch'
  /** Goes through a memory unit for a result that is not in memory: `ds_swizzle`, `s_memtime`. */
  | 'query'
  /** Global wave sync: `ds_gws_*`. */
  | 'gws'
  /** Waits on a counter of memory operations. */
  | 'wait'
  | 'barrier'
  | 'fence'
  | 'message'
  | 'export'
  /** See `flow`. */
  | 'flow'
  /** Changes only timing: `s_nop`, `s_clause`, `s_delay_alu`, `s_waitcnt_depctr`. */
  | 'hint'
  /** Changes the wave's state beyond its registers: `s_setreg`, `s_setprio`, `s_trap`. */
  | 'state'
  /** Turns lanes off for good. */
  | 'kill'
  | 'inline-asm'
  | 'none'
  | 'unknown';

/** The kinds of vector instruction that need rules of their own. */
export type OpcodeClass =
  | 'plain'
  /** MFMA, SMFMAC, WMMA and SWMMAC. */
  | 'matrix'
  | 'transcendental'
  /** `v_s_exp_f32` and the like: the vector unit computes one value into an SGPR. */
  | 'scalar-transcendental'
  | 'compare'
  /** These two reach one lane, whether it is on or off. */
  | 'read-lane'
  | 'write-lane'
  /** Its result depends on the number of the lane. */
  | 'lane-number'
  | 'permute'
  | 'interpolation'
  | 'dot'
  /** Writes the lanes that are off. */
  | 'set-inactive';

/** What an opcode does, the same for its MIR and its assembly spelling. */
export interface OpcodeInfo {
  /**
   * In lower case, without the endings for encodings and LLVM's variants (`_e32`, `_term`,
   * `_soft`, `_gfx9`): `s_waitcnt`, `v_add_f32`. Addressing forms stay: `global_load_dword_saddr`.
   */
  readonly name: string;
  readonly known: boolean;
  readonly unit: Unit;
  readonly operation: Operation;
  readonly class: OpcodeClass;
  /** What a scalar instruction computes, if it is one that the analyses follow. */
  readonly scalar: ScalarOperation | undefined;
  readonly flow: ControlFlow;
  readonly loads: boolean;
  readonly stores: boolean;
  /** Every space that its loads and stores may reach. */
  readonly spaces: readonly MemorySpace[];
  /**
   * It delivers a result to registers some time after it issues. Assembly says this of most
   * atomics with a modifier, so ask the instruction's description, not its opcode.
   */
  readonly returns: boolean;
  /** It moves data between memory and LDS with no register between. May need a modifier too. */
  readonly ldsDma: boolean;
  /** A DS instruction that works on GDS. May need a modifier too. */
  readonly gds: boolean;
  /** Counted apart from other accesses, on gfx1250's asynccnt. */
  readonly async: boolean;
  /** The path that a vector memory instruction takes. Gathers and `msaa_load` use the sampler. */
  readonly path: 'plain' | 'sampler' | 'bvh';
  /** A load that fills half of a register. */
  readonly d16: boolean;
  /** A wait that LLVM put in for a fence, which may go if nothing is pending. */
  readonly soft: boolean;
  /** A vector instruction whose result in one lane may come from others: DPP, MFMA, permutes. */
  readonly crossLane: boolean;
  /** A vector instruction that takes a bit for each lane from SGPRs or vcc: a select, a carry-in. */
  readonly readsMask: boolean;
  /**
   * A vector instruction that gives a bit for each lane, on some chip: a comparison, a carry-out.
   * `rolesOf` says which operand gets it on a given chip.
   */
  readonly writesMask: boolean;
  /** `v_cmpx`. Scalar instructions name exec as an operand, or say so in `scalar.exec`. */
  readonly writesExec: boolean;
  readonly sideEffects: boolean;
}

export type OpcodeTraits = Partial<Omit<OpcodeInfo, 'name' | 'scalar'>>;

/** The first rule whose pattern matches an opcode's name describes it. */
export type OpcodeRule = readonly [RegExp, OpcodeTraits];

export function isVectorMemory({ unit }: OpcodeInfo): boolean {
  return (
    unit === 'buffer' ||
    unit === 'image' ||
    unit === 'flat' ||
    unit === 'global' ||
    unit === 'scratch'
  );
}
