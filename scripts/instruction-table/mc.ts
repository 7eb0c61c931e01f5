// Builds mc.cpp against the installed LLVM 22, and gives its functions types.
import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

interface Addon {
  /** Chooses the chip that all other calls are about. Returns the number of opcodes. */
  selectChip(chip: string, features: string): number;
  describe(opcode: number): string;
  matrixKind(opcode: number): 'dgemm' | 'xdl' | '';
  /** How many registers the address of an image instruction takes, from gfx10 on. */
  imageAddressWidth(opcode: number, dim: number, a16: 0 | 1): number;
  /** From the scheduling model; 0 where that depends on the operands. */
  latency(opcode: number): number;
  /** Negative for an operand that takes no register. */
  operandClass(opcode: number, index: number): number;
  registerClass(id: number): string;
  registerNumber(name: string): number;
  /** A negative operand is a register. Returns the size, or 0 if LLVM crashed. */
  encode(opcode: number, operands: Float64Array, bytes: Uint8Array): number;
  /** Returns 32 times the opcode plus the size; -1 for no instruction, -2 if LLVM crashed. */
  decode(bytes: Uint8Array): number;
  /** The text of what was last decoded; empty if LLVM crashed. */
  print(): string;
  /** The mnemonic that the assembler reads in place of this one. */
  resolveAlias(mnemonic: string): string;
}

export interface McOperand {
  /** LLVM's number for its name. */
  readonly role: number;
  readonly type: number;
  readonly tiedTo: number;
}

export interface McOpcode {
  readonly id: number;
  readonly name: string;
  /** With any suffix, and the white space or fixed operands that follow it. */
  readonly mnemonic: string;
  readonly size: number;
  readonly definitions: number;
  readonly flags: bigint;
  readonly loads: boolean;
  readonly stores: boolean;
  readonly operands: readonly McOperand[];
  readonly reads: readonly string[];
  readonly writes: readonly string[];
}

export interface McRegisterClass {
  readonly name: string;
  readonly bits: number;
  /** Each register's number and text. */
  readonly members: readonly (readonly [number, string])[];
}

function buildAddon(): string {
  const source = join(import.meta.dirname, 'mc.cpp');
  const addon = join(import.meta.dirname, '../../.cache/instruction-table/mc.node');
  const built = statSync(addon, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (built > statSync(source).mtimeMs) return addon;
  const config = (flags: string): string[] =>
    execFileSync('llvm-config-22', flags.split(' '), { encoding: 'utf8' }).trim().split(/\s+/);
  // Static throughout: libLLVM.so hides the AMDGPU helpers, and a mix registers options twice.
  const libraries = 'amdgpudisassembler amdgpuasmparser amdgpudesc amdgpuutils amdgpuinfo';
  mkdirSync(dirname(addon), { recursive: true });
  const args = [
    ...['-O1', '-shared', '-fPIC', '-o', addon, source, ...config('--cxxflags')],
    `-I${join(dirname(process.execPath), '../include/node')}`,
    '-Wl,--gc-sections,--exclude-libs,ALL',
    ...config(`--ldflags --link-static --libs ${libraries}`),
  ];
  execFileSync('c++', args, { stdio: 'inherit' });
  return addon;
}

export const mc = createRequire(import.meta.url)(buildAddon()) as Addon;

type Described = Omit<McOpcode, 'id' | 'flags'> & { flags?: string };

const opcodeCount = mc.selectChip('gfx900', '');
const described = Array.from({ length: opcodeCount }, (_, id) => {
  return JSON.parse(mc.describe(id)) as Described;
});

/** Those with an encoding, for all chips together. */
export const opcodes: ReadonlyMap<number, McOpcode> = new Map(
  described.flatMap(({ flags, ...rest }, id): [number, McOpcode][] =>
    flags === undefined ? [] : [[id, { ...rest, id, flags: BigInt(flags) }]],
  ),
);

/** Pseudo-instructions too. */
export const opcodeNames: readonly string[] = described.map(({ name }) => name);

const idsByName = new Map(opcodeNames.map((name, id) => [name, id]));

/** The opcode that LLVM's code generator has for a matrix instruction, which its tables go by. */
export function pseudoOf({ name }: McOpcode): number | undefined {
  const stem = name.replace(/_(vi|gfx\d.*)$/, '');
  return idsByName.get(`${stem}_e64`) ?? idsByName.get(stem);
}

const classes = new Map<number, McRegisterClass>();

export function registerClassOf(opcode: McOpcode, index: number): McRegisterClass | undefined {
  const id = mc.operandClass(opcode.id, index);
  if (id < 0) return undefined;
  if (!classes.has(id)) classes.set(id, JSON.parse(mc.registerClass(id)) as McRegisterClass);
  return classes.get(id);
}

/** Positions in `TSFlags`, which only a private header names. The tests check each on an example. */
const FLAG_BITS = {
  salu: 0,
  valu: 1,
  sop1: 2,
  sop2: 3,
  sopc: 4,
  sopk: 5,
  sopp: 6,
  vop1: 7,
  vop2: 8,
  vopc: 9,
  vop3: 10,
  vop3p: 12,
  vintrp: 13,
  sdwa: 14,
  dpp: 15,
  transcendental: 16,
  mubuf: 17,
  mtbuf: 18,
  smem: 19,
  mimg: 20,
  vimage: 21,
  vsample: 22,
  export: 23,
  flat: 24,
  ds: 25,
  ldsdir: 28,
  vinterp: 29,
  gather4: 37,
  global: 51,
  mai: 54,
  dot: 55,
  scratch: 56,
  atomicWithoutResult: 57,
  atomicWithResult: 58,
  wmma: 59,
  swmmac: 63,
};

export type Flag = keyof typeof FLAG_BITS;

export function hasFlag(opcode: McOpcode, flag: Flag): boolean {
  return ((opcode.flags >> BigInt(FLAG_BITS[flag])) & 1n) === 1n;
}
