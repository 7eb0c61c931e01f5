import type { ControlFlow } from '@gpuc/ir';
import type { Operation, OpcodeRule, OpcodeTraits } from './info.js';

function flow(kind: ControlFlow): OpcodeTraits {
  const sideEffects = kind !== 'branch' && kind !== 'jump';
  return { unit: 'control', operation: 'flow', flow: kind, sideEffects };
}

function control(operation: Operation, returns = false): OpcodeTraits {
  return { unit: 'control', operation, returns, sideEffects: operation !== 'hint' };
}

/** Control instructions are listed one by one, so that a new one is unknown. */
const CONTROL: readonly OpcodeRule[] = [
  [/^s_cbranch_(scc[01]|vccn?z|execn?z|cdbg\w+)$|^s_subvector_loop_(begin|end)$/, flow('branch')],
  [/^s_branch$/, flow('jump')],
  [/^s_endpgm(_saved|_ordered_ps_done)?$|^s_code_end$/, flow('end')],
  [/^s_setpc_b64_return$|^s_rfe(_restore)?_[bi]64$/, flow('return')],
  [/^s_(setpc_b64|set_pc_i64|add_pc_i64)$/, flow('indirect')],
  [/^s_(swappc_b64|swap_pc_i64|call_[bi]64)$/, flow('call')],
  [/^s_waitcnt(_(vm|vs|exp|lgkm)cnt|_lds_direct)?$|^s_wait_idle$/, control('wait')],
  [/^s_wait_(load|store|sample|bvh|exp|ds|km|x|async|tensor)cnt$/, control('wait')],
  [/^s_wait_(load|store)cnt_dscnt$/, control('wait')],
  [/^s_(nop|clause|delay_alu|waitcnt_depctr|wait_alu|version)$/, control('hint')],
  [/^s_(inst_prefetch|set_inst_prefetch_distance)$/, control('hint')],
  [
    /^s_(barrier_signal_isfirst|barrier_leave|get_barrier_state)(_imm|_m0)?$/,
    control('barrier', true),
  ],
  [/^s_(barrier(_(signal|wait|init|join))?|wakeup_barrier)(_imm|_m0)?$/, control('barrier')],
  [/^s_sendmsg_rtn_b(32|64)$/, control('message', true)],
  [/^s_sendmsg(halt)?$/, control('message')],
  [/^s_icache_inv$/, control('cache')],
  [/^s_(setreg_(imm32_)?b32(_mode)?|round_mode|denorm_mode|setvskip)$/, control('state')],
  [/^s_(set_gpr_idx_(on|off|idx|mode)|set_vgpr_msb|alloc_vgpr)$/, control('state')],
  [/^s_(trap|sethalt|setkill|setprio(_inc_wg)?|wakeup|wait_event)$/, control('state')],
  [/^s_(sleep(_var)?|monitor_sleep|(inc|dec)perflevel|ttracedata(_imm)?)$/, control('state')],
];

/** Arithmetic is known by its verb, whatever its types. */
const ALU =
  /^s_(abs|absdiff|add[ck]?|u(add|sub)o|subb?|n?and|andn[12]|x?n?or|orn[12]|not|ashr|lshl\d?|lshr|bcnt[01]|bfe|bfm|bitcmp[01]|bitreplicate|bitset[01]|brev|ceil|floor|rndne|trunc|cl[sz]|ctz|ff[01]|flbit|c?movk?|movrel(s|d|sd)|cmpk?|cselect|cvt|fma(c|ak|mk)|m(in|ax)(imum)?|mulk?|pack|quadmask|sext|wqm|getpc|get_pc|getreg|get_shader_cycles|inverse_ballot|indirect_reg_write)(_|$)/;

export function scalarTraits(name: string): OpcodeTraits | undefined {
  if (ALU.test(name) && name !== 's_add_pc_i64') return { unit: 'salu', operation: 'alu' };
  return CONTROL.find(([pattern]) => pattern.test(name))?.[1];
}
