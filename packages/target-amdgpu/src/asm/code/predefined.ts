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

/** The symbols that count the registers used so far, with the file that each counts. */
export const REGISTER_COUNTS: ReadonlyMap<string, string> = new Map([
  ['.amdgcn.next_free_vgpr', 'v'],
  ['.amdgcn.next_free_sgpr', 's'],
  ['.kernel.vgpr_count', 'v'],
  ['.kernel.sgpr_count', 's'],
  ['.kernel.agpr_count', 'a'],
]);

/** The value of a symbol that the assembler itself defines. */
export function predefinedValue(program: Program, name: string): Value {
  const part = VERSIONS.get(name);
  if (part === undefined) return CONSTANTS.get(name);
  const { chip } = program;
  if (chip === undefined) {
    const advice = 'name one with --mcpu, such as --mcpu=gfx942';
    throw new StatementError(`the value of '${name}' depends on the chip; ${advice}`, 'target');
  }
  const rest = chip.name.slice(`gfx${chip.generation}`.length);
  const digits = rest.endsWith('generic') ? `${/\d/.exec(rest)?.[0] ?? 0}0` : rest;
  return BigInt([chip.generation, parseInt(digits[0], 16), parseInt(digits[1], 16)][part]);
}

/** For `.ifdef`. LLVM defines the older `.option` names only where it is not assembling for HSA. */
export function isPredefined(name: string, triple: string | undefined): boolean {
  if (!VERSIONS.has(name) && !REGISTER_COUNTS.has(name)) return CONSTANTS.has(name);
  return name.startsWith('.amdgcn.') === (triple?.includes('amdhsa') ?? true);
}
