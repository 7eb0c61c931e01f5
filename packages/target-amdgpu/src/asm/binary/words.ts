import type { Chip } from '../../isa/chips.js';
import { isCodeEnd } from '../code/data.js';
import { CodeInstruction, opcodeOf } from '../code/instruction.js';
import type { Data, Item, Program } from '../code/program.js';
import { wordCacheFor, wordsOf } from './word-cache.js';

/** Consecutive data statements in code. */
interface Run {
  readonly statements: Data[];
  size: number;
  /** The descriptor of the kernel that it stands in. */
  readonly descriptor: Descriptor;
  /** Why it can't be decoded, if that is plain beforehand. */
  fault: string | undefined;
}

type Descriptor = ReadonlyMap<string, number> | undefined;

const MAX_DECODED_BYTES = 8 * 2 ** 20;
const END_OF_PROGRAM = ['000081bf', '0000b0bf'].map((hex) => Buffer.from(hex, 'hex'));

/**
 * Replaces data that control may reach with the instructions that it spells. What can't be decoded
 * becomes an instruction that has a `problem`.
 */
export function decodeWords(program: Program): void {
  if (!program.hasData) return;
  const sections = program.sections.filter(
    ({ isCode, items }) => isCode && items.some((item) => item.kind === 'data'),
  );
  const runs = sections.flatMap(({ items }) => runsOfCode(program, items));
  if (runs.length === 0) return;
  const decoded = new Map<Item, CodeInstruction[]>();
  let total = 0;
  for (const run of runs) {
    if (total + run.size > MAX_DECODED_BYTES) run.fault ??= 'there are too many';
    if (run.fault === undefined) total += run.size;
    decodeRun(program, run, decoded);
  }
  for (const section of sections) {
    section.items = section.items.flatMap((item) => decoded.get(item) ?? item);
  }
}

function runsOfCode(program: Program, items: readonly Item[]): Run[] {
  const runs: Run[] = [];
  let targets: ReturnType<typeof branchTargets> | undefined;
  let reached = true;
  let named = false;
  let descriptor: Descriptor;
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
      descriptor = program.declarations.get(item.name)?.descriptor ?? descriptor;
    } else if (item.kind === 'data') {
      const run = runFrom(items, at, descriptor);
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

function runFrom(items: readonly Item[], start: number, descriptor: Descriptor): Run {
  const run: Run = { statements: [], size: 0, descriptor, fault: undefined };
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

function waveSizeOf({ features, declarations }: Program, chip: Chip, run: Run): number {
  const isWave64 = (descriptor: Descriptor): boolean | undefined => {
    const field = descriptor?.get('wavefront_size32') ?? descriptor?.get('enable_wavefront_size32');
    return field === undefined ? undefined : field === 0;
  };
  const wave64 =
    isWave64(run.descriptor) ??
    (features.includes('+wavefrontsize64') ||
      [...declarations.values()].some(({ descriptor }) => isWave64(descriptor)));
  return wave64 && chip.waveSizes.includes(64) ? 64 : chip.waveSizes[0];
}

function decodeRun(program: Program, run: Run, decoded: Map<Item, CodeInstruction[]>): void {
  const { chip } = program;
  const cache = chip && wordCacheFor(chip, waveSizeOf(program, chip, run));
  if (chip === undefined) run.fault ??= 'no chip is named (give --mcpu)';
  else if (cache === undefined) run.fault ??= `gpuc has no decoder for ${chip.name}`;
  const words = run.fault === undefined ? wordsOf(bytesOf(run)) : undefined;
  let at = 0;
  let start = 0;
  for (const statement of run.statements) {
    const instructions: CodeInstruction[] = [];
    decoded.set(statement, instructions);
    const end = start + (statement.size ?? 1);
    // One finding is enough for a run that can't be decoded at all.
    while (at < end) {
      const found = words && cache?.read(words, at / 4);
      const size = run.fault !== undefined ? run.size : (found?.size ?? 4);
      const text = cache && found ? cache.textOf(found, words, at / 4) : statement.text;
      const { origin, frame, time } = statement;
      const instruction = CodeInstruction.from(program, opcodeOf(text), text, origin, frame, time);
      const fault = run.fault ?? `they are no instruction of ${chip?.name}`;
      if (found === undefined) instruction.problem = `can't decode these words: ${fault}`;
      if (statement.size !== undefined) {
        instruction.encoded = { size, bytesBefore: at - start, bytesAfter: end - at - size };
      }
      instructions.push(instruction);
      at += size || 1;
    }
    start = end;
  }
}
