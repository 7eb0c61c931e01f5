// Cuts a code object at its symbols, and groups the stretches into parts that can be read alone.
import { GpucError, wholeFile } from '@gpuc/ir';
import { mayTransferControl, type Words } from '../../isa/decode/index.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { startLabelOf } from '../../objects/machine-code.js';
import type { CodeSection, CodeSymbol, MachineCode } from '../../objects/machine-code.js';
import { lastWhere } from '../search.js';
import { wordCacheFor, wordsOf, type DecodedWords, type WordCache } from './word-cache.js';

/** The bytes from one symbol, or from a section's start, to the next. */
export interface Stretch {
  readonly section: CodeSection;
  /** Those that stand at its start. */
  readonly symbols: readonly CodeSymbol[];
  /** The kernel or function that it is part of. */
  readonly owner: CodeSymbol | undefined;
  readonly offset: number;
  readonly size: number;
  /** How many of its first bytes are a kernel's header or a data object. */
  readonly skipped: number;
  /** The rest. */
  readonly words: Words;
  readonly cache: WordCache;
}

export type CodePart = readonly Stretch[];

/** Large enough that the cost of a module is lost in it, and small enough to be collected young. */
const PART_BYTES = 2 ** 16;

export function isEntry({ kind }: CodeSymbol): boolean {
  return kind === 'kernel' || kind === 'function';
}

function kernelWaveSize(symbol: CodeSymbol | undefined): number | undefined {
  const fields = symbol?.descriptor;
  const isWave32 = fields?.get('wavefront_size32') ?? fields?.get('enable_wavefront_size32');
  return isWave32 === undefined ? undefined : isWave32 ? 32 : 64;
}

/** For code without a descriptor: what is stated, else the kernels', else what the code shows. */
export function waveSizeOf({ chip, features, sections }: MachineCode): number {
  if (chip.waveSizes.length === 1) return chip.waveSizes[0];
  const stated = /.*\+wavefrontsize(32|64)/.exec(features)?.[1];
  if (stated !== undefined) return Number(stated);
  const ofKernels = new Set(sections.flatMap(({ symbols }) => symbols.map(kernelWaveSize)));
  if (ofKernels.has(32) || ofKernels.has(64)) return ofKernels.has(64) ? 64 : 32;
  const cache = wordCacheFor(chip, 32);
  for (const words of sections.map(({ bytes }) => wordsOf(bytes))) {
    for (let at = 0; at < words.length;) {
      const entry = cache?.read(words, at);
      const shown = entry && waveSizeShownBy(entry);
      if (shown !== undefined) return shown;
      at += (entry?.size ?? 4) / 4;
    }
  }
  return chip.waveSizes[0];
}

/** Wave64 code also moves `exec_lo` about, so only masking tells. */
function waveSizeShownBy({ opcode, operands: [result] }: DecodedWords): number | undefined {
  const { scalar } = opcodeInfo(opcode);
  if (scalar?.verb !== 'bitwise') return undefined;
  const namesExec = result.kind === 'special' && ['exec', 'exec_lo'].includes(result.name);
  return scalar.exec !== undefined || namesExec ? scalar.width : undefined;
}

export function stretchesOf(name: string, code: MachineCode): Stretch[] {
  const usualWaveSize = waveSizeOf(code);
  const cacheOf = (owner: CodeSymbol | undefined): WordCache => {
    const hasChoice = code.chip.waveSizes.length > 1;
    const waveSize = (hasChoice ? kernelWaveSize(owner) : undefined) ?? usualWaveSize;
    const cache = wordCacheFor(code.chip, waveSize);
    if (cache !== undefined) return cache;
    const message = `gpuc can't decode the machine code of ${code.chip.name}`;
    throw new GpucError('input', message, wholeFile(name));
  };
  return code.sections.flatMap((section) => {
    const { bytes } = section;
    const starts = new Map<number, CodeSymbol[]>([[0, []]]);
    for (const symbol of section.symbols) {
      if (symbol.offset >= bytes.length) continue;
      if (starts.get(symbol.offset)?.push(symbol) === undefined)
        starts.set(symbol.offset, [symbol]);
    }
    let owner: CodeSymbol | undefined;
    return [...starts].map(([offset, symbols], place, all): Stretch => {
      const end = all.at(place + 1)?.[0] ?? bytes.length;
      const entry = symbols.find(({ kind }) => kind === 'kernel') ?? symbols.find(isEntry);
      const data = entry ? undefined : symbols.find(({ kind }) => kind === 'object');
      owner = entry ?? owner;
      const size = end - offset;
      const skipped = Math.min(size, data ? data.size || size : (entry?.headerSize ?? 0));
      const words = wordsOf(bytes.subarray(offset + skipped, end));
      return { section, symbols, owner, offset, size, skipped, words, cache: cacheOf(owner) };
    });
  });
}

const relocatedNames = new WeakMap<MachineCode, ReadonlySet<string>>();

/** The symbols that the code's relocations name. */
export function relocatedNamesOf(code: MachineCode): ReadonlySet<string> {
  const names =
    relocatedNames.get(code) ??
    new Set(
      code.sections.flatMap(({ relocations }) =>
        [...relocations.values()].map(({ symbol }) => symbol),
      ),
    );
  relocatedNames.set(code, names);
  return names;
}

export function fallsThrough({ flow }: DecodedWords): boolean {
  return flow === 'next' || flow === 'branch' || flow === 'call';
}

/** The word that the branch at word `at` leads to. */
export function branchTarget({ word }: DecodedWords, at: number): number {
  return at + 1 + ((word << 16) >> 16);
}

/** A kernel or function with its labels. */
interface Unit {
  readonly stretches: Stretch[];
  readonly start: number;
  end: number;
  /** It is a kernel that control neither leaves nor enters but at its start. */
  isAlone: boolean;
}

/**
 * Parts of a few kernels each, so that a large object is never in memory whole. Functions, and the
 * kernels that call them or lead into other code, make one part together.
 */
export function partsOf(name: string, code: MachineCode): CodePart[] {
  const stretches = stretchesOf(name, code);
  if (stretches.reduce((sum, { size }) => sum + size, 0) <= PART_BYTES) return [stretches];
  // What a relocation leads to is not known until the program is read.
  const relocated = relocatedNamesOf(code);
  const hasRelocatedBranch = ({ relocations }: CodeSection): boolean =>
    [...relocations.values()].some(({ specifier }) => specifier === '');
  if (code.sections.some((each) => relocated.has(startLabelOf(each)) || hasRelocatedBranch(each))) {
    return [stretches];
  }
  const unitsBySection = new Map<CodeSection, Unit[]>(code.sections.map((each) => [each, []]));
  for (const stretch of stretches) {
    const { owner, offset, size, section } = stretch;
    const units = unitsBySection.get(section) ?? [];
    if (units.length === 0 || units[units.length - 1].stretches[0].owner !== owner) {
      units.push({ stretches: [], start: offset, end: offset, isAlone: owner?.kind === 'kernel' });
    }
    units[units.length - 1].stretches.push(stretch);
    units[units.length - 1].end = offset + size;
  }
  unitsBySection.forEach(findLinks);
  const linked: Stretch[] = [];
  const parts: Stretch[][] = [];
  let room = 0;
  for (const { stretches: own, start, end, isAlone } of [...unitsBySection.values()].flat()) {
    if (!isAlone && linked.length === 0) parts.unshift(linked);
    if (isAlone && room <= 0) room = parts.push([]) && PART_BYTES;
    if (isAlone) room -= end - start;
    for (const stretch of own) (isAlone ? parts[parts.length - 1] : linked).push(stretch);
  }
  return parts;
}

/** Clears `isAlone` at both ends of each way from one unit of a section into another. */
function findLinks(units: readonly Unit[]): void {
  units.forEach((unit, place) => {
    // A literal may look like a branch, so what the quick search finds is checked.
    const exits = exitsOf(unit, false).length === 0 ? [] : exitsOf(unit, true);
    for (const target of exits) {
      const other = units[lastWhere(units.length, (each) => units[each].start <= target)];
      unit.isAlone = other.isAlone = false;
    }
    if (runsOn(unit)) unit.isAlone = (units.at(place + 1) ?? unit).isAlone = false;
  });
}

/**
 * The offsets outside a unit that it branches to, and its own start for each call or computed jump.
 * Unless `isExact`, each word that could start such an instruction is taken to.
 */
function exitsOf({ stretches, start, end }: Unit, isExact: boolean): number[] {
  const exits: number[] = [];
  for (const { words, cache, offset, skipped } of stretches) {
    for (let at = 0; at < words.length; at++) {
      const entry = isExact || mayTransferControl(words[at]) ? cache.read(words, at) : undefined;
      if (entry === undefined) continue;
      if (entry.flow === 'call' || entry.flow === 'indirect') exits.push(start);
      if (entry.flow === 'branch' || entry.flow === 'jump') {
        const target = offset + skipped + branchTarget(entry, at) * 4;
        if (target < start || target >= end) exits.push(target);
      }
      if (isExact) at += entry.size / 4 - 1;
    }
  }
  return exits;
}

/** If a literal misleads this, the reader reports that control runs on into data. */
function runsOn({ stretches }: Unit): boolean {
  const { words, cache } = stretches[stretches.length - 1];
  for (let at = words.length - 1; at >= 0; at--) {
    const entry = cache.read(words, at);
    if (words[at] === 0 || entry?.opcode === 's_nop') continue;
    return entry === undefined || fallsThrough(entry);
  }
  return true;
}
