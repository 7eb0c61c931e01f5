import { isGpucError, type ReadOptions } from '@gpuc/ir';
import { isCodeEnd } from '../code/data.js';
import { CodeInstruction, opcodeOf } from '../code/instruction.js';
import type { Data, Item, Program } from '../code/program.js';
import { wrapInElf } from '../../objects/elf.js';
import { disassemble, isUndecoded, parseListedInstruction } from '../../llvm/objdump.js';
import type { ListedInstruction } from '../../llvm/objdump.js';

/** Consecutive data statements in code, and where their bytes stand in the disassembler's input. */
interface Run {
  readonly statements: Data[];
  size: number;
  offset: number;
  /** Why it can't be decoded, if that is plain beforehand. */
  fault: string | undefined;
}

const MAX_DECODED_BYTES = 8 * 2 ** 20;
/** `s_nop`s between runs, so that one that ends inside an instruction can't spoil the next. */
const SPACER = Buffer.from('000080bf'.repeat(4), 'hex');
const END_OF_PROGRAM = ['000081bf', '0000b0bf'].map((hex) => Buffer.from(hex, 'hex'));

/**
 * Replaces data that control may reach with the instructions that it spells, through one call of
 * LLVM's disassembler. What can't be decoded becomes an instruction that has a `problem`.
 */
export function decodeWords(program: Program, options: ReadOptions): void {
  if (!program.hasData) return;
  const sections = program.sections.filter(
    ({ isCode, items }) => isCode && items.some((item) => item.kind === 'data'),
  );
  const runs = sections.flatMap(({ items }) => runsOfCode(program, items));
  if (runs.length === 0) return;
  const listing = disassembleRuns(program, runs, options);
  const decoded = new Map<Item, CodeInstruction[]>();
  for (const run of runs) decodeRun(program, run, listing, decoded);
  for (const section of sections) {
    section.items = section.items.flatMap((item) => decoded.get(item) ?? item);
  }
}

function runsOfCode(program: Program, items: readonly Item[]): Run[] {
  const runs: Run[] = [];
  let targets: ReturnType<typeof branchTargets> | undefined;
  let reached = true;
  let named = false;
  for (let at = 0; at < items.length; at++) {
    const item = items[at];
    if (item.kind === 'instruction') {
      reached = item.flow === 'next' || item.flow === 'branch' || item.flow === 'call';
      named = false;
    } else if (item.kind === 'label') {
      targets ??= branchTargets(program);
      const isObject = program.declarations.get(item.name)?.type === 'object';
      // If control does run on into what is skipped here, the walk says so.
      if (item.afterSize || isObject) reached = false;
      reached ||= program.isExported(item.name) || targets.names.has(item.name);
      named = !isObject;
    } else if (item.kind === 'data') {
      const run = runFrom(items, at);
      at += run.statements.length - 1;
      if (isCodeEnd(item) && run.statements.length === 1) continue;
      targets ??= branchTargets(program);
      const leadsOn = items.at(at + 1)?.kind === 'instruction';
      reached ||= leadsOn || (named ? endsProgram(run) : targets.numeric);
      if (reached) runs.push(run);
    }
  }
  return runs;
}

function branchTargets(program: Program): { names: Set<string>; numeric: boolean } {
  const names = new Set<string>();
  let numeric = false;
  for (const item of program.sections.flatMap((section) => section.items)) {
    if (item.kind !== 'instruction' || item.flow === 'next') continue;
    const target = item.operands.at(-1);
    if (target?.kind === 'symbol') names.add(program.labelAt(target.name, item.time)?.name ?? '');
    else numeric ||= target?.kind === 'immediate' && item.flow !== 'end';
  }
  return { names, numeric };
}

function runFrom(items: readonly Item[], start: number): Run {
  const run: Run = { statements: [], size: 0, offset: 0, fault: undefined };
  for (let at = start; at < items.length; at++) {
    const item = items[at];
    if (item.kind !== 'data') break;
    const known = item.pattern !== undefined && item.size !== undefined;
    // A statement whose bytes are not known is a run of its own.
    if (at > start && (!known || run.fault !== undefined)) break;
    if (!known) run.fault = 'their value is not known until they are assembled';
    run.statements.push(item);
    run.size += item.size ?? 0;
  }
  if (run.size % 4 !== 0) run.fault ??= 'they are not whole words';
  if (run.size > MAX_DECODED_BYTES) run.fault ??= 'there are too many';
  return run;
}

function bytesOf({ statements, size }: Run): Buffer {
  const bytes = Buffer.alloc(size);
  let at = 0;
  for (const { pattern = [], size: length = 0 } of statements) {
    for (let i = 0; i < length; i++) bytes[at++] = pattern[i % pattern.length];
  }
  return bytes;
}

/** Tells a kernel written in words from a table, where no declaration or branch does. */
function endsProgram(run: Run): boolean {
  if (run.fault !== undefined) return false;
  const bytes = bytesOf(run);
  return END_OF_PROGRAM.some((word) => bytes.includes(word));
}

function disassembleRuns(
  program: Program,
  runs: readonly Run[],
  options: ReadOptions,
): Map<number, ListedInstruction> {
  const listing = new Map<number, ListedInstruction>();
  const parts: Buffer[] = [];
  let offset = 0;
  for (const run of runs) {
    if (offset + run.size > MAX_DECODED_BYTES) run.fault ??= 'there are too many';
    if (run.fault !== undefined) continue;
    run.offset = offset;
    parts.push(bytesOf(run), SPACER);
    offset += run.size + SPACER.length;
  }
  if (parts.length === 0) return listing;
  const outcome = tryToDisassemble(program, Buffer.concat(parts), options);
  if ('fault' in outcome) {
    for (const run of runs) run.fault ??= outcome.fault;
    return listing;
  }
  for (const line of outcome.text.split('\n')) {
    const listed = parseListedInstruction(line);
    if (listed !== undefined) listing.set(listed.address, listed);
  }
  return listing;
}

function tryToDisassemble(
  program: Program,
  code: Buffer,
  options: ReadOptions,
): { text: string } | { fault: string } {
  const { chip, features, declarations, source } = program;
  if (chip === undefined) return { fault: 'no chip is named (give --mcpu)' };
  if (!chip.hasDisassembler) return { fault: `LLVM has no disassembler for ${chip.name}` };
  const wave64 =
    features.includes('+wavefrontsize64') ||
    [...declarations.values()].some(({ descriptor }) => descriptor?.get('wavefront_size32') === 0);
  const request = { object: wrapInElf(code), file: source.name, chip: chip.name, wave64 };
  try {
    return { text: disassemble({ ...request, purpose: 'that', flags: ['-z'] }, options) };
  } catch (error) {
    if (!isGpucError(error)) throw error;
    return { fault: error.message };
  }
}

function decodeRun(
  program: Program,
  run: Run,
  listing: ReadonlyMap<number, ListedInstruction>,
  decoded: Map<Item, CodeInstruction[]>,
): void {
  let at = 0;
  let start = 0;
  for (const statement of run.statements) {
    const instructions: CodeInstruction[] = [];
    decoded.set(statement, instructions);
    const end = start + (statement.size ?? 1);
    // One finding is enough for a run that can't be decoded at all.
    while (at < end) {
      const listed = run.fault === undefined ? listing.get(run.offset + at) : undefined;
      const whole = listed !== undefined && listed.size > 0 && at + listed.size <= run.size;
      const size = run.fault !== undefined ? run.size : whole ? listed.size : 4;
      const good = whole && !isUndecoded(listed.text);
      const text = good ? listed.text : statement.text;
      const { origin, frame, time } = statement;
      const instruction = CodeInstruction.from(program, opcodeOf(text), text, origin, frame, time);
      const fault = run.fault ?? `they are no instruction of ${program.chip?.name}`;
      if (!good) instruction.problem = `can't decode these words: ${fault}`;
      if (statement.size !== undefined) {
        instruction.encoded = { size, bytesBefore: at - start, bytesAfter: end - at - size };
      }
      instructions.push(instruction);
      at += size || 1;
    }
    start = end;
  }
}
