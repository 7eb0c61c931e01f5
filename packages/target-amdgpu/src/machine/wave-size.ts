import type { Module } from '@gpuc/ir';

// Only forms that make sense in one wave size count: wave64 code also moves `exec_lo` about.
const WAVE32 =
  /saveexec_b32|s_(and|or|xor|andn2|and_not1)_b32(_term)? +\$?exec_lo|v_cmp_\w+ +vcc_lo|\$vcc_lo = V_CMP_|implicit-def \$vcc_lo/i;
const WAVE64 =
  /saveexec_b64|s_(and|or|xor|andn2|and_not1)_b64(_term)? +\$?exec\b|v_cmp_\w+ +vcc,|\$vcc = V_CMP_/i;
const EVIDENCE = /^(s_(and|or|xor)|v_cmp_)/i;

/** The wave size that a module's machine code shows by its first use of a lane mask. */
export function waveSizeInCode(module: Module): 32 | 64 | undefined {
  if (module.level === 'llvm') return undefined;
  const telling = module.opcodes.map((opcode) => EVIDENCE.test(opcode));
  for (const func of module.functions) {
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        if (!telling[at.opcodeId]) continue;
        if (WAVE32.test(at.text)) return 32;
        if (WAVE64.test(at.text)) return 64;
      }
    }
  }
  return undefined;
}
