import { GpucError, wholeFile, type ReadOptions } from '@gpuc/ir';
import { startLabelOf } from '../../objects/machine-code.js';
import type { CodeSection, CodeSymbol, MachineCode } from '../../objects/machine-code.js';
import { Program, type Item } from '../code/program.js';
import { lastWhere } from '../search.js';
import { CodeListing, type Line, type Placer } from './code-listing.js';
import { undecoded, WordsInstruction, type Source } from './machine-instruction.js';
import { branchTarget, fallsThrough, isEntry, stretchesOf, waveSizeOf } from './stretches.js';
import { relocatedNamesOf } from './stretches.js';
import type { CodePart, Stretch } from './stretches.js';
import type { DecodedWords } from './word-cache.js';

export type { Placer, Spot } from './code-listing.js';
export { partsOf, type CodePart } from './stretches.js';

/** So many `s_nop`s outlast any hazard. More of them in a row are padding, as they are in source. */
const MAX_NOPS = 256;
/** Each takes about 400 bytes while it is checked. */
const MAX_INSTRUCTIONS = 4_000_000;

/** Decodes a code object, or one of its `partsOf`, straight into the model. */
export function readMachineCode(
  name: string,
  code: MachineCode,
  options: ReadOptions,
  { part = stretchesOf(name, code), place }: { part?: CodePart; place?: Placer } = {},
): Program {
  const listing = new CodeListing(name, part, place);
  const program = new Program(listing, options.target ?? {}, () => undefined);
  const hasChoice = code.chip.waveSizes.length > 1;
  const features = [code.features, hasChoice && `+wavefrontsize${waveSizeOf(code)}`];
  if (code.metadataOf) program.metadataOf = code.metadataOf;
  program.lacksSymbols = code.isStripped === true;
  program.readOnly = 'a code object';
  program.stated = { cpu: code.chip.name, features: features.filter(Boolean).join(',') };
  const reader = new StretchReader(program, listing, code.chip.name, relocatedNamesOf(code));
  for (const stretch of part) reader.read(stretch);
  reader.leave();
  return program;
}

class StretchReader {
  private items: Item[] = [];
  private section: CodeSection | undefined = undefined;
  /** Where in the section the last stretch ended. */
  private end = 0;
  /** Whether control may run on from the last instruction that is no `s_nop`. */
  private runsOn = false;
  /** The offsets that the branches so far lead to, further on in the section. */
  private targets = new Set<number>();
  /** Those of the current stretch, each with the word that it leads to. */
  private branches: [WordsInstruction, number][] = [];

  constructor(
    private readonly program: Program,
    private readonly listing: CodeListing,
    private readonly chip: string,
    private readonly relocatedNames: ReadonlySet<string>,
  ) {}

  read(stretch: Stretch): void {
    const { section, offset, size, skipped, symbols, words } = stretch;
    if (section !== this.section) this.enter(section);
    // What is in other parts is data here, so that a jump into it is reported and not misread.
    this.addData(offset - this.end);
    for (const symbol of symbols) this.addLabel(symbol, stretch);
    if (symbols.some(isEntry)) this.addPadding(skipped);
    else this.addData(skipped);
    this.runsOn = true;
    const first = this.items.length;
    this.decode({ stretch, listing: this.listing });
    this.linkBranches(first);
    this.addData(size - skipped - words.length * 4);
    this.end = offset + size;
  }

  leave(): void {
    this.addData((this.section?.bytes.length ?? 0) - this.end);
  }

  private enter(section: CodeSection): void {
    this.leave();
    this.program.sections.push({ isCode: true, items: (this.items = []) });
    [this.section, this.end, this.targets] = [section, 0, new Set()];
    this.listing.add('');
    this.listing.add(`Disassembly of section ${section.name}:`);
    const name = startLabelOf(section);
    if (this.relocatedNames.has(name)) this.pushLabel(name, false, '');
  }

  private decode(source: Source): void {
    const { words, cache, section, offset, skipped, owner } = source.stretch;
    const start = offset + skipped;
    const hasRelocations = section.relocations.size > 0;
    const ownerEnd = owner?.size ? owner.offset + owner.size : Infinity;
    const lastNonZero = words.findLastIndex((word) => word !== 0);
    let nops = 0;
    for (let at = 0; at < words.length;) {
      // A linker fills the gaps between functions with zeros.
      if (at > lastNonZero && (!this.runsOn || start + at * 4 >= ownerEnd)) {
        if (!this.targets.has(start + at * 4)) return this.addPadding((words.length - at) * 4);
      }
      let entry = cache.read(words, at);
      if (entry !== undefined && !this.runsOn && this.hidesTarget(entry, start + at * 4)) {
        entry = undefined;
      }
      const isNop = entry?.opcode === 's_nop';
      nops = isNop ? nops + 1 : 0;
      if (nops > MAX_NOPS && !this.targets.has(start + at * 4)) {
        const first = at++;
        while (words[at] === words[first] && !this.targets.has(start + at * 4)) at++;
        this.addPadding((at - first) * 4);
        continue;
      }
      const instruction = this.addInstruction(source, at, entry);
      if (hasRelocations) this.relocate(instruction, section, start + at * 4);
      if (!this.runsOn && this.targets.has(start + at * 4)) this.runsOn = true;
      if (entry !== undefined && entry.flow !== 'next') {
        if (!fallsThrough(entry)) this.runsOn = false;
        const isBranch = entry.flow === 'branch' || entry.flow === 'jump';
        if (isBranch && instruction.encoded.relocation === undefined) {
          this.targets.add(start + branchTarget(entry, at) * 4);
          this.branches.push([instruction, branchTarget(entry, at)]);
        }
      }
      at += (entry?.size ?? 4) / 4;
    }
  }

  /** The stretch's items start at `first`. Where one is padding, the walk asks the layout. */
  private linkBranches(first: number): void {
    const { items } = this;
    const wordOf = (item: Item): number => (item instanceof WordsInstruction ? item.at : Infinity);
    for (const [branch, word] of this.branches) {
      const place = lastWhere(items.length - first, (at) => wordOf(items[first + at]) <= word);
      const item = items[first + place];
      if (item instanceof WordsInstruction && item.at === word) branch.nearTarget = item;
    }
    this.branches = [];
  }

  /** Data that a branch skips may look like the start of an instruction that covers its target. */
  private hidesTarget({ size }: DecodedWords, offset: number): boolean {
    if (this.targets.has(offset)) return false;
    for (let inside = 4; inside < size; inside += 4) {
      if (this.targets.has(offset + inside)) return true;
    }
    return false;
  }

  private addInstruction(
    source: Source,
    at: number,
    entry: DecodedWords | undefined,
  ): WordsInstruction {
    const { program, listing } = this;
    const line = listing.nextLine;
    if (line > MAX_INSTRUCTIONS) {
      const limit = MAX_INSTRUCTIONS.toLocaleString('en');
      const message = `this code has more than ${limit} instructions that must be read together`;
      throw new GpucError('input', message, wholeFile(listing.name));
    }
    const decoded = entry ?? undecoded(source.stretch.words[at]);
    const instruction = new WordsInstruction(program, line, source, at, decoded);
    if (entry === undefined) {
      instruction.problem = `can't decode these words: they are no instruction of ${this.chip}`;
    }
    this.items.push(instruction);
    listing.add(instruction);
    return instruction;
  }

  private relocate(instruction: WordsInstruction, section: CodeSection, offset: number): void {
    const { encoded } = instruction;
    for (let at = offset; at < offset + encoded.size; at += 4) {
      const relocation = section.relocations.get(at);
      if (relocation === undefined) continue;
      instruction.relocate(relocation);
      const address = (section.address + at).toString(16);
      this.listing.add(`\t\t${address}:  R_AMDGPU_NONE\t${relocation.symbol}`);
    }
  }

  private addLabel(symbol: CodeSymbol, stretch: Stretch): void {
    const { program, listing } = this;
    const { name, kind, descriptor } = symbol;
    if (kind !== 'label') program.declare(name).type = kind === 'object' ? 'object' : 'function';
    if (symbol.isGlobal) program.declare(name).global = true;
    if (kind === 'kernel') program.declare(name).kernel = true;
    if (descriptor !== undefined) program.declare(name).descriptor = descriptor;
    listing.add('');
    this.pushLabel(name, isEntry(symbol), { symbol, stretch });
  }

  private pushLabel(name: string, afterSize: boolean, line: Line): void {
    const { program, listing } = this;
    const time = listing.nextLine;
    const origin = listing.originOf(time);
    this.items.push(program.addListedLabel({ name, origin, afterSize, time }));
    listing.add(line);
  }

  private addPadding(size: number): void {
    if (size === 0) return;
    const time = this.listing.nextLine;
    this.items.push({ kind: 'padding', size, alignment: 1, time, index: -1 });
    this.listing.add('\t\t...');
  }

  private addData(size: number): void {
    if (size === 0) return;
    const time = this.listing.nextLine;
    const place = { origin: this.listing.originOf(time), frame: undefined, time, index: -1 };
    this.items.push({ kind: 'data', text: '...', size, pattern: undefined, ...place });
    this.listing.add('\t\t...');
  }
}
