import { runTool } from '../test/support/llvm.js';

/** As careful as LLVM, and no more. */
export const LIKE_LLVM = { 'llvm-only-hazard': 'warning' };

export function curedByLlvm(mir, cpu, features) {
  const passes = '-run-pass=post-RA-hazard-rec,amdgpu-wait-sgpr-hazards';
  const flags = ['-mtriple=amdgcn', `-mcpu=${cpu}`, `-mattr=${features ?? ''}`, passes];
  return runTool('llc-22', [...flags, '-x', 'mir', '-o', '-'], mir).stdout;
}

const OPCODE = /(?:^\s*|= |[a-z] )([A-Z][A-Z\d]*_\w+|EXP|INLINEASM)\b/;
/** The bits of a dependency wait that LLVM 21 sets and LLVM 22 clears. */
const UNUSED_BITS = 0xe0;

/** Each function's opcodes, with adjacent `S_NOP`s summed, so that spelling does not count. */
export function opcodesByFunction(mir) {
  const functions = new Map();
  for (const text of mir.split(/^(?=name:)/m).slice(1)) {
    const opcodes = [];
    for (const line of (text.split(/^body:.*/m)[1] ?? '').replace(/[;#].*/g, '').split('\n')) {
      const opcode = OPCODE.exec(line)?.[1];
      const value = Number(/(?:S_NOP|DEPCTR) (\d+)/.exec(line)?.[1]);
      if (opcode === 'S_WAITCNT_DEPCTR')
        opcodes.push(`depctr ${(value | UNUSED_BITS).toString(16)}`);
      else if (opcode !== 'S_NOP') opcodes.push(...(opcode ? [opcode] : []));
      else opcodes.push((typeof opcodes.at(-1) === 'number' ? opcodes.pop() : 0) + value + 1);
    }
    functions.set(/^name:\s*(\S+)/.exec(text)[1], opcodes);
  }
  return functions;
}
