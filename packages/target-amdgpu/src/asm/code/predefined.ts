import type { Chip } from '../../isa/chips.js';
import { extraSgprs, totalVgprs, versionOf, wavesForSgprs } from '../../isa/syntax-facts.js';
import { REGISTER_COUNTS } from '../syntax/count-symbols.js';
import { StatementError } from '../syntax/cursor.js';
import type { Value } from '../syntax/expression.js';
import type { Program } from './program.js';

const VERSIONS: ReadonlyMap<string, number> = new Map([
  ['.amdgcn.gfx_generation_number', 0],
  ['.amdgcn.gfx_generation_minor', 1],
  ['.amdgcn.gfx_generation_stepping', 2],
  ['.option.machine_version_major', 0],
  ['.option.machine_version_minor', 1],
  ['.option.machine_version_stepping', 2],
]);
const CONSTANTS: ReadonlyMap<string, bigint> = new Map([
  ['UC_VERSION_GFX7', 0n],
  ['UC_VERSION_GFX10', 4n],
  ['UC_VERSION_GFX11', 6n],
  ['UC_VERSION_GFX12', 9n],
  ['UC_VERSION_W64_BIT', 0x2000n],
  ['UC_VERSION_W32_BIT', 0x4000n],
  ['UC_VERSION_MDP_BIT', 0x8000n],
]);
/** A function that needs facts of the hardware is looked up by its call, with numbers filled in. */
const CALL = /^(extrasgprs|totalnumvgprs|occupancy)\((.*)\)$/;

/** The value of a symbol or a function that the assembler itself defines. */
export function predefinedValue(program: Program, name: string): Value {
  const part = VERSIONS.get(name);
  if (part === undefined) {
    const call = name.endsWith(')') ? CALL.exec(name) : null;
    if (call === null) return CONSTANTS.get(name);
    const result = resultOf(call[1], call[2].split(',').map(Number), program.chip);
    return result !== undefined && Number.isFinite(result) ? BigInt(result) : undefined;
  }
  const { chip } = program;
  if (chip === undefined) {
    const advice = 'name one with --mcpu, such as --mcpu=gfx942';
    throw new StatementError(`the value of '${name}' depends on the chip; ${advice}`, 'target');
  }
  return BigInt(versionOf(chip)[part]);
}

function resultOf(name: string, values: number[], chip: Chip | undefined): number | undefined {
  if (name === 'occupancy') return occupancy(values);
  if (chip === undefined) return undefined;
  const [first, second, third] = values;
  if (name === 'totalnumvgprs') return totalVgprs(chip, first, second);
  return extraSgprs(chip, first !== 0, second !== 0, third !== 0);
}

function occupancy([most, granule, fileSize, family, start, sgprs, vgprs]: number[]): number {
  const allocated = Math.ceil(vgprs / granule) * granule;
  const fitting = vgprs < granule ? most : Math.max(Math.floor(fileSize / allocated), 1);
  // LLVM numbers its families so that gfx6 is 5.
  const bySgprs = family >= 9 ? most : wavesForSgprs(family + 1, sgprs);
  return Math.min(start, sgprs ? bySgprs : start, vgprs ? Math.min(fitting, most) : start);
}

/** For `.ifdef`. LLVM defines the older `.option` names only where it is not assembling for HSA. */
export function isPredefined(program: Program, name: string, triple: string | undefined): boolean {
  if (!VERSIONS.has(name) && !REGISTER_COUNTS.has(name)) return CONSTANTS.has(name);
  if (name === '.kernel.agpr_count' && program.chip?.hasAgprs === false) return false;
  return name.startsWith('.amdgcn.') === (triple?.includes('amdhsa') ?? true);
}
