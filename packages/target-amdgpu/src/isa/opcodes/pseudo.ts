import type { OpcodeRule, OpcodeTraits } from './info.js';

const meta: OpcodeTraits = { unit: 'meta', operation: 'none' };
const alu: OpcodeTraits = { unit: 'pseudo', operation: 'alu' };
const effect: OpcodeTraits = { unit: 'pseudo', sideEffects: true };
const flow: OpcodeTraits = { ...effect, operation: 'flow' };
const spill: OpcodeTraits = { unit: 'scratch', spaces: ['private'] };
const access: OpcodeTraits = {
  unit: 'pseudo',
  spaces: ['global', 'constant', 'local', 'region', 'private'],
};
const opaque: OpcodeTraits = { ...access, loads: true, stores: true, sideEffects: true };

/** Opcodes that only MIR has. */
const PSEUDO: readonly OpcodeRule[] = [
  [/^(bundle|kill|implicit_def|init_undef|dbg_\w+|cfi_instruction|fake_use)$/, meta],
  [/^(\w+_label|lifetime_(start|end)|pseudo_probe|arith_fence|reloc_none)$/, meta],
  [/^(convergencectrl_\w+|jump_table_debug_info|si_masked_unreachable)$/, meta],
  [/^(wave_barrier|sched_(group_)?barrier|iglp_opt|membarrier)$/, { ...meta, sideEffects: true }],
  [/^atomic_fence$/, { ...meta, operation: 'fence', sideEffects: true }],
  [/^(copy(_\w+)?|phi|reg_sequence|(insert|extract)_subreg|subreg_to_reg)$/, alu],
  [/^(wwm_copy|(soft_|strict_)?wqm|strict_wwm|(enter|exit)_strict_w[qw]m)$/, alu],
  [/^(av_mov_\w+|fptrunc_round_\w+|get_groupstaticsize|get_shadercycleshilo)$/, alu],
  [/^wave_reduce_/, { ...alu, crossLane: true }],
  [/^si_(pc_add_rel_offset(64)?|if_break|init_m0|indirect_(src|dst)_v\d+)$/, alu],
  [/^si_(ps_live|live_mask|spill_s32_to_vgpr|restore_s32_from_vgpr)$/, alu],
  [/^si_spill_s\d+_(save|restore)$/, { ...alu, sideEffects: true }],
  [/^si_(block_)?spill_\w+_save$/, { ...spill, operation: 'store', stores: true }],
  [/^si_(block_)?spill_\w+_restore$/, { ...spill, operation: 'load', loads: true, returns: true }],
  [/^si_(end_cf|init_exec(_from_input)?|init_whole_wave)$/, { ...effect, operation: 'state' }],
  [/^si_(whole_wave_func_setup|illegal_copy)$/, { ...effect, operation: 'state' }],
  [/^(adjcallstack(up|down)|simulated_trap)$/, { ...effect, operation: 'state' }],
  [/^si_(kill_\w+|demote_i1|early_terminate_scc0)$/, { ...effect, operation: 'kill' }],
  [/^si_(if|else|loop|waterfall_loop|br_undef|non_uniform_brcond)$/, { ...flow, flow: 'branch' }],
  [/^(si_call(_isel)?|g_si_call)$/, { ...flow, flow: 'call' }],
  [/^si_(return(_to_epilog)?|tcreturn\w*|cs_chain_tc_\w+)$/, { ...flow, flow: 'return' }],
  [/^(si|g_amdgpu)_whole_wave_func_return$/, { ...flow, flow: 'return' }],
  [/^endpgm_trap$/, { ...flow, flow: 'end' }],
  [/^inlineasm(_br)?$/, { ...opaque, operation: 'inline-asm' }],
  [/^g_br$/, { ...flow, flow: 'jump' }],
  [/^g_brcond$/, { ...flow, flow: 'branch' }],
  [/^g_br(indirect|jt)$/, { ...flow, flow: 'indirect' }],
  [/^g_fence$/, { ...effect, operation: 'fence' }],
  [/^g_\w*atomic/, { ...opaque, operation: 'atomic', returns: true }],
  [/^g_\w*load|^g_amdgpu_bvh/, { ...access, operation: 'load', loads: true, returns: true }],
  [/^g_\w*store/, { ...access, operation: 'store', stores: true }],
  [
    /^g_(\w*side_effects|mem\w+|bzero|\w*trap|[gs]et_\w+|\w*stack\w*)$/,
    { ...opaque, operation: 'state' },
  ],
  [/^g_/, alu],
];

export function pseudoTraits(name: string): OpcodeTraits | undefined {
  return PSEUDO.find(([pattern]) => pattern.test(name))?.[1];
}

/** Its register operands are not uses. */
export function isDebugInfo(opcode: string): boolean {
  return opcode.startsWith('DBG_');
}
