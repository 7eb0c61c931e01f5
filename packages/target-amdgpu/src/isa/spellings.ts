// What the assembler accepts in an opcode's operands, as far as the reader must know it before
// it has decoded them.

const TAKES_NO_LITERAL =
  /^(?:(?:ds|t?buffer|flat|global|scratch|image)_|s_(?:buffer_|scratch_)?(?:load|store|atomic)|s_(?:wait|nop|sleep(?!_var)|setprio|clause|(?:mov|add|mul|cmp|cmov)k))/;

/** Whether an operand may be a symbol that the linker fills in, as only a literal or a branch's may. */
export function mayBeLinked(opcode: string, isFirst: boolean): boolean {
  const isResult = isFirst && /^v_(?!cmp)/.test(opcode);
  return !isResult && !TAKES_NO_LITERAL.test(opcode);
}

/** Whether `off` is a keyword among its operands, and so can't be a symbol. */
export function takesOff(opcode: string): boolean {
  return /^(?:t?buffer|global|scratch|flat|exp|image|cluster)/.test(opcode);
}

/** Whether a flag's name means the flag among its operands, though a symbol has that name too. */
export function reservesFlag(opcode: string, flag: string, followsTuple: boolean): boolean {
  // The offset that follows a buffer's descriptor may be any symbol.
  if (/^t?buffer/.test(opcode)) return !followsTuple;
  if (/^s_(?:buffer_|scratch_)?(?:load|store|atomic)/.test(opcode)) return /[gd]lc$/.test(flag);
  return /^(?:ds_|exp|image|flat|global|scratch|cluster)/.test(opcode) || flag.endsWith('_mirror');
}

/** Whether its operand is any expression, so that `4.0` means the low bits of a double: 0. */
export function takesBitsOfFloat(opcode: string): boolean {
  return /^s_(?:nop|waitcnt|sleep|setprio|set_vgpr_msb|delay_alu)$/.test(opcode);
}

/** Whether VGPRs in brackets have an encoding of their own, even if they are consecutive. */
export function takesAddressList(opcode: string): boolean {
  return opcode.startsWith('image');
}

export function namesHardwareRegister(opcode: string): boolean {
  return /^s_[gs]etreg_/.test(opcode);
}

/** A wait whose last operand is the count of its one counter. */
export function takesOneCount(opcode: string): boolean {
  return /^s_wait(?:cnt)?_[a-z]+cnt$/.test(opcode);
}

/** A branch or call whose target is a 16-bit distance in words. */
export function takesShortTarget(opcode: string): boolean {
  return /^s_c?branch|^s_call/.test(opcode);
}
