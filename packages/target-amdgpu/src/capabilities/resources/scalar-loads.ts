// The scalar cache does not see vector stores. So LLVM loads global memory through it only in an
// entry point, and only where nothing that may have written that memory comes before.
import type { LlvmFunction, LlvmInstruction, LlvmValue } from '@gpuc/ir';
import { isDwordLoad, isTableLoad } from './backend.js';

const GLOBAL = 1;
/** LDS, GDS and private memory. */
const APART_FROM_GLOBAL = [2, 3, 5];
const ENTRY_POINT = /^(amdgpu_(kernel|[vlhegpc]s)|spir_kernel)$/;
const WRITES_NOTHING =
  /^llvm\.(dbg|assume|fma|fmuladd|fabs|sqrt|[su]m(in|ax)|m(in|ax)num|amdgcn\.(workitem|workgroup|mbcnt|read(first)?lane|ballot|ds\.bpermute|(dispatch|implicitarg|kernarg\.segment)\.ptr|(s|wave)\.barrier$))/;
const READS_AT_MOST = /^(?!.*write)/;

export function isEntryPoint({ callingConvention }: LlvmFunction): boolean {
  return ENTRY_POINT.test(callingConvention);
}

/** The loads that become scalar ones if their addresses are scalar. */
export function scalarLoadsOf(func: LlvmFunction): ReadonlySet<LlvmValue> {
  const afterWrites = new Set(
    func.blocks
      .filter(({ instructions }) => instructions.some(mayWrite))
      .flatMap(({ successors }) => successors),
  );
  // A set's iterator also visits what is added on the way.
  for (const { successors } of afterWrites) {
    for (const next of successors) afterWrites.add(next);
  }
  const isEntry = isEntryPoint(func);
  const loads = new Set<LlvmValue>();
  for (const block of func.blocks) {
    let isWritten = afterWrites.has(block);
    for (const instruction of block.instructions) {
      const [address] = instruction.operands;
      const isGlobal = isEntry && isDwordLoad(instruction) && address.type.addressSpace === GLOBAL;
      if (isTableLoad(instruction) || (isGlobal && (!isWritten || isReadOnly(address)))) {
        loads.add(instruction);
      }
      isWritten ||= mayWrite(instruction);
    }
  }
  return loads;
}

function mayWrite(instruction: LlvmInstruction): boolean {
  const { opcode, operands, callee, calleeName = '' } = instruction;
  if (callee !== undefined) {
    const { attributes } = instruction;
    const onlyReads =
      attributes.has('readnone') || READS_AT_MOST.test(attributes.get('memory') ?? 'write');
    return !onlyReads && !WRITES_NOTHING.test(calleeName);
  }
  if (opcode === 'load') return instruction.isVolatile || instruction.isAtomic;
  const address = { store: 1, atomicrmw: 0, cmpxchg: 0 }[opcode];
  return address !== undefined && !APART_FROM_GLOBAL.includes(operands[address].type.addressSpace);
}

/** Whether it points into an argument that is `const` and `restrict`. */
function isReadOnly(address: LlvmValue): boolean {
  let base = address;
  // LLVM looks through no more than this.
  for (let steps = 0; steps < 6; steps++) {
    if (base.kind === 'instruction' && base.opcode === 'getelementptr') base = base.operands[0];
  }
  return (
    base.kind === 'argument' && base.attributes.has('noalias') && base.attributes.has('readonly')
  );
}
