import type { LlvmType } from '@gpuc/ir';

/** This bit of an address space puts a dimension's name in place of the pointee's. */
const HAS_DIMENSION = 1 << 23;
const DIMENSION_SHIFT = 13;
const DIMENSIONS = ['Buffer_Typed', '1D', '1D_ARRAY', '2D', '2D_ARRAY', '3D', 'Cube', 'Cube_ARRAY'];

/** The suffix that an overloaded type adds to an intrinsic's name, without its dot. */
export function mangle(type: LlvmType): string {
  const inner = type.element === undefined ? '' : mangle(type.element);
  switch (type.kind) {
    case 'pointer': {
      const { addressSpace } = type;
      const dimension = DIMENSIONS[(addressSpace >> DIMENSION_SHIFT) & 7];
      return `p${addressSpace}${addressSpace & HAS_DIMENSION ? `__${dimension}_DIM_Resource` : inner}`;
    }
    case 'vector':
      return `v${type.length}${inner}`;
    case 'array':
      return `a${type.length}${inner}`;
    case 'float':
      return type.text === 'bfloat' ? 'bf16' : `f${type.bits}`;
    case 'struct':
      return type.name ?? `s${type.members.map(mangle).join('')}`;
    default:
      return type.name ?? type.text;
  }
}
