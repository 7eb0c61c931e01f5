import { createRandom, type Random } from '../../random.js';
import { chipOrFamily, CHIPS } from '../chips.js';
import { BRANCHES, call, JUMPS, skip } from './control.js';
import { fullWait, instruction } from './instructions.js';
import { CONDITIONALS, EXPANSIONS } from './macros.js';
import { DATA_IN_CODE, PADDING, SECTIONS } from './placement.js';
import { NAME_MARK, Writer, type Construct, type Scope, type Subroutine } from './writer.js';

export interface AssemblyOptions {
  readonly seed: number;
  /** By default the seeds take every chip and generic target in turn. */
  readonly chip?: string;
  /** Whether code is spelled as data, and data stands among code. By default one program in 80. */
  readonly hasData?: boolean;
}

export interface GeneratedAssembly {
  readonly seed: number;
  readonly chip: string;
  /** A whole file, for `llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=CHIP`. */
  readonly text: string;
  /** The symbol at which a run starts. */
  readonly entry: string;
}

const ENTRY = `${NAME_MARK}kernel`;
/** A reader has to start a disassembler for such a program, which costs as much as many others. */
const DATA_SHARE = 1 / 80;
const LINKS = ['s[14:15]', 's[16:17]'];
const TOP: Scope = { depth: 0, level: 0, isHome: true };

/** A kernel as people write them, with loads, uses and waits that may or may not be enough. */
export function generateAssembly(options: AssemblyOptions): GeneratedAssembly {
  const { seed, chip = CHIPS[seed % CHIPS.length] } = options;
  const random = createRandom(seed);
  const drawsData = random.chance(DATA_SHARE);
  const constructs = chooseConstructs(random, options.hasData ?? drawsData);
  const plain: Construct = (writer) => [instruction(writer).text];
  const writer = new Writer(random, chipOrFamily(chip), constructs, plain);
  if (random.chance(0.3)) writer.section = `.text.${writer.name('code')}`;
  if (constructs.includes(call)) declareSubroutines(writer);
  const kernel = writeKernel(writer);
  const subroutines = writer.subroutines.flatMap((each) => writeSubroutine(writer, each));
  const isExported = random.chance(0.7);
  const exported = isExported ? [`.globl ${ENTRY}`, `.type ${ENTRY},@function`] : [];
  const comesLast = isExported && random.chance(0.2);
  const lines = [
    `.amdgcn_target "amdgcn-amd-amdhsa--${chip}"`,
    ...writer.prologue,
    writer.section === '.text' ? '.text' : `.section ${writer.section},"ax",@progbits`,
    ...(comesLast ? subroutines : []),
    ...[...exported, '.p2align 8', ...kernel],
    ...(comesLast ? [] : subroutines),
    ...(isExported && random.chance(0.4) ? descriptor(writer) : []),
    ...writer.epilogue,
  ];
  const text = lines.map((line) => (/^\.|:$/.test(line) ? `${line}\n` : `    ${line}\n`)).join('');
  return { seed, chip, text, entry: ENTRY };
}

/** A program that uses a few kinds of construct often tests them harder than one with all of them. */
function chooseConstructs(random: Random, hasData: boolean): Construct[] {
  const calls = [call, call, call, call];
  const groups = [BRANCHES, JUMPS, calls, SECTIONS, PADDING, EXPANSIONS, CONDITIONALS];
  const chosen = random.shuffle(groups).slice(0, random.integer(1, 4)).flat();
  return hasData ? [...chosen, ...DATA_IN_CODE] : chosen;
}

function declareSubroutines(writer: Writer): void {
  const { random } = writer;
  for (let left = random.pick([1, 1, 2, 3]); left > 0; left--) {
    const isExported = random.chance(0.2);
    const level = isExported ? LINKS.length : random.integer(1, LINKS.length);
    const link = isExported && random.chance(0.5) ? 's[30:31]' : LINKS[level - 1];
    const name = isExported ? writer.name('function') : writer.label();
    writer.subroutines.push({ name, level, link, isExported });
  }
}

/** It may be cut into functions, each of which falls into the next. */
function writeKernel(writer: Writer): string[] {
  const { random } = writer;
  const lines = [`${ENTRY}:`, 's_mov_b32 s9, 0', ...writer.block(TOP, random.integer(4, 9))];
  let name = ENTRY;
  while (random.chance(0.12)) {
    const next = writer.name('part');
    lines.push(`.size ${name}, .-${name}`, `.globl ${next}`, `.type ${next},@function`, `${next}:`);
    lines.push(...writer.block(TOP));
    name = next;
  }
  return [...lines, 's_endpgm', ...(random.chance(0.5) ? [`.size ${name}, .-${name}`] : [])];
}

function writeSubroutine(writer: Writer, { name, level, link, isExported }: Subroutine): string[] {
  const { random } = writer;
  const scope = { depth: 1, level, isHome: true };
  const body = [...(random.chance(0.7) ? skip(writer, scope) : []), ...writer.block(scope)];
  const leave = `s_setpc_b64 ${link}`;
  if (!isExported) return [`${name}:`, ...body, leave];
  const drain = (): string[] => (random.chance(0.7) ? fullWait(writer) : []);
  const type = random.chance(0.5) ? [`.type ${name},@function`] : [];
  return [`.globl ${name}`, ...type, `${name}:`, ...drain(), ...body, ...drain(), leave];
}

function descriptor({ chip }: Writer): string[] {
  const hasAccumulators = chip.cdna3 || chip.name === 'gfx90a';
  return [
    ...['.section .rodata', '.p2align 6', `.amdhsa_kernel ${ENTRY}`],
    ...['.amdhsa_next_free_vgpr 200', '.amdhsa_next_free_sgpr 64'],
    ...(hasAccumulators ? ['.amdhsa_accum_offset 200'] : []),
    '.end_amdhsa_kernel',
  ];
}
