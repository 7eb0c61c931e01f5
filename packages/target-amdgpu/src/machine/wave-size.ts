import type { Instruction, Module } from '@gpuc/ir';
import { isAsmInstruction } from '../asm/types.js';
import { opcodeInfo, type OpcodeInfo } from '../isa/opcodes/index.js';

// Only forms that make sense in one wave size count: wave64 code also moves `exec_lo` about.
const WAVE32 =
  /saveexec_b32|s_(and|or|xor|andn2|and_not1)_b32(_term)?\s+\$?exec_lo|v_cmp_\w+\s+vcc_lo|\$vcc_lo = V_CMP_|implicit-def \$vcc_lo/i;
const WAVE64 = /saveexec_b64|s_(and|or|xor|andn2|and_not1)_b64(_term)?\s+\$?exec\b|\$vcc = V_CMP_/i;
const EVIDENCE = /^(s_(and|or|xor)|v_cmp_)/i;

/** The wave size that a module's machine code shows by its first use of a lane mask. */
export function waveSizeInCode(module: Module): 32 | 64 | undefined {
  if (module.level === 'llvm') return undefined;
  const telling = module.opcodes.map((opcode) => EVIDENCE.test(opcode));
  const maskPlaces = module.opcodes.map((opcode) => maskPlaceOf(opcodeInfo(opcode)));
  for (const func of module.functions) {
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        const place = maskPlaces[at.opcodeId];
        if (place !== undefined && namesScalarPair(at, place)) return 64;
        if (!telling[at.opcodeId]) continue;
        if (WAVE32.test(at.text)) return 32;
        if (WAVE64.test(at.text)) return 64;
      }
    }
  }
  return undefined;
}

/** Which operand of a vector instruction is a lane mask, in assembly; -1 for the last. */
function maskPlaceOf(info: OpcodeInfo): number | undefined {
  if (info.unit !== 'valu') return undefined;
  if (info.class === 'compare') return 0;
  if (info.writesMask) return 1;
  // Its mask is always vcc and is not written, so its last operand is a source.
  return info.readsMask && !info.name.startsWith('v_div_fmas') ? -1 : undefined;
}

/** Where a mask is left out, a 64-bit source may stand in its place. */
function namesScalarPair(instruction: Instruction, place: number): boolean {
  if (!isAsmInstruction(instruction) || instruction.operands.length < 3) return false;
  const mask = instruction.operands.at(place);
  if (mask?.kind === 'special') return mask.name === 'vcc' || mask.name === 'exec';
  return mask?.kind === 'register' && mask.file === 's' && mask.count === 2;
}
