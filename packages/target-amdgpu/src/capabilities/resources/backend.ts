/** What LLVM's AMDGPU backend makes of scalar operands. The sizes are those of LLVM 22's code. */
import type { LlvmInstruction, LlvmValue, ResourceBackend } from '@gpuc/ir';
import { describeAccess, isScalarBufferLoad, SCALAR_OFFSET } from './accesses.js';
import { keyDwords, keyReader, toScalar } from './keys.js';

/** LLVM's loop saves, narrows, flips and restores `exec`, and branches. */
const OWN_LOOP_CONTROL = 5;
/** A loop in IR has two nested regions, a concealed condition, and on some chips prefetch hints. */
const LOOP_CONTROL = 17;

const GLOBAL = 1;
const CONSTANT_SPACES = [4, 6];
const SCALAR_LOAD_OFFSET_INDEX = 1;

const SHADER_CONVENTION = /^amdgpu_(?!kernel)/;
const FLOAT_ARITHMETIC = /^(f(add|sub|mul|div|rem)|fpto[su]i|[su]itofp|fpext|fptrunc)$/;
const SCALAR_RESULT = /^llvm\.amdgcn\.(read(first)?lane|ballot|[if]cmp|s\.|wave\.reduce)/;
const SCALAR_CONSTRAINT = /^[=&%]*(s|\{s\[?\d[^}]*\})$/;

export const backend: ResourceBackend = {
  ownLoopSize,
  loopSize: (keys, checks) => checks * (LOOP_CONTROL + comparisonSize(keys)),
  registersFor: keyDwords,
  keyReader,
  isTableLoad,
  givesVectorRegisters,
  toScalar,
  scalarAssemblyOperands,
};

function ownLoopSize(
  access: LlvmInstruction,
  isDivergent: (index: number) => boolean,
): number | undefined {
  // While the load stays scalar, LLVM gives every lane the first lane's descriptor.
  if (isScalarBufferLoad(access) && !isDivergent(SCALAR_LOAD_OFFSET_INDEX)) return undefined;
  const divergent = (describeAccess(access)?.operands ?? []).filter((it) => isDivergent(it.index));
  // In a shader, LLVM's loop leaves out the scalar offset, and the access cannot be encoded.
  const isShader = SHADER_CONVENTION.test(access.block.function.callingConvention);
  if (isShader && divergent.some(({ role }) => role === SCALAR_OFFSET.role)) return undefined;
  return OWN_LOOP_CONTROL + comparisonSize(divergent.map(({ index }) => access.operands[index]));
}

/** A read for each dword, a comparison for each pair, and an `and` between comparisons. */
function comparisonSize(values: readonly LlvmValue[]): number {
  const counts = values.map((value) => keyDwords(value) ?? 1);
  return counts.reduce((size, dwords) => size + dwords + 2 * Math.ceil(dwords / 2), -1);
}

/** Whether it is a plain load of a kind that the scalar unit has. */
export function isDwordLoad(load: LlvmInstruction): boolean {
  if (load.opcode !== 'load' || load.isVolatile || load.isAtomic) return false;
  const { bits, element, kind } = load.type;
  const isWide = kind === 'pointer' || (element?.bits ?? bits) >= 32;
  return isWide && (load.alignment ?? 4) >= 4;
}

export function isTableLoad(load: LlvmInstruction): boolean {
  if (!isDwordLoad(load)) return false;
  const { addressSpace } = load.operands[0].type;
  const isInvariant = addressSpace === GLOBAL && load.metadata('invariant.load') !== undefined;
  return isInvariant || CONSTANT_SPACES.includes(addressSpace);
}

function givesVectorRegisters(instruction: LlvmInstruction): boolean | undefined {
  const { opcode, callee, calleeName = '' } = instruction;
  if (opcode === 'load') return !isTableLoad(instruction);
  if (callee?.kind === 'asm' || SCALAR_RESULT.test(calleeName)) return false;
  if (FLOAT_ARITHMETIC.test(opcode)) return true;
  return opcode === 'call' && describeAccess(instruction) ? true : undefined;
}

function scalarAssemblyOperands({ callee, arguments: given }: LlvmInstruction): number[] {
  if (callee?.kind !== 'asm') return [];
  const constraints = callee.constraints.split(',');
  // Clobbers, labels and outputs that are returned take no argument.
  const inputs = constraints.filter((it) => !/^([~!]|=(?!\*))/.test(it));
  return [...given.keys()].filter((index) => {
    const input = inputs[index] ?? '';
    const constraint = /^\d+$/.test(input) ? constraints[Number(input)] : input;
    // A divergent `i1` is a lane mask, which belongs in scalar registers.
    return SCALAR_CONSTRAINT.test(constraint) && given[index].type.text !== 'i1';
  });
}
