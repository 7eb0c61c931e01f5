// Turns the objects that a file holds into modules.
import { existsSync } from 'node:fs';
import { GpucError, wholeFile } from '@gpuc/ir';
import type { ByteSource, Content, ContentChoice, Module, ReadOptions } from '@gpuc/ir';
import { findChip, parseTargetId, type Chip } from '../../isa/chips.js';
import { mayRunOn, spellTargetId } from '../../isa/target-ids.js';
import { Bytes, Malformed } from '../../objects/bytes.js';
import { inMember, isBitcode } from '../../objects/containers/entry.js';
import { HEAD_SIZE, isContainer, isPackedCode } from '../../objects/containers/index.js';
import { listEntries, type Entry } from '../../objects/containers/index.js';
import { ElfFile } from '../../objects/elf-file.js';
import { ELF_HEADER_SIZE, targetIdOfElf } from '../../objects/elf.js';
import type { MachineCode } from '../../objects/machine-code.js';
import { metadataOfObject } from '../../objects/metadata.js';
import { codeSectionsOf } from '../../objects/read-elf.js';
import type { Program } from '../code/program.js';
import { CodeModule } from '../module.js';
import { partsOf, readMachineCode, type Placer } from './machine-program.js';
import { placerOf } from './places.js';

type ObjectEntry = Extract<Entry, { kind: 'object' }>;

interface OpenObject {
  readonly code: MachineCode;
  readonly place: Placer;
}

export function isCodeObject(bytes: Uint8Array): boolean {
  return isContainer(Bytes.of(bytes).peek(0, HEAD_SIZE));
}

/** The one object that a file holds for the given chip, read whole. */
export function readCodeObject(name: string, content: Uint8Array, options: ReadOptions): Program {
  const picks = options.target?.cpu === undefined ? [] : [options.target.cpu];
  const reader = new ContentReader(name, { ...options, picks, isFound: false });
  const { code, place } = reader.guarded(() => reader.open(reader.soleObject(Bytes.of(content))));
  const program = readMachineCode(name, code, options, { place });
  if (program.opcodes.length > 0) return program;
  throw new GpucError('input', 'this code object holds no code', wholeFile(name));
}

export function contentsOf(
  name: string,
  source: ByteSource,
  options: ReadOptions & ContentChoice,
): Content[] | undefined {
  const bytes = new Bytes(source.size, (offset, length) => source.read(offset, length));
  // `--save-temps` leaves each bitcode file beside the assembly that was made of it.
  if (options.isFound && isBitcode(bytes.peek(0, 4))) {
    if (existsSync(name.replace(/(?:\.\w+)?(?:\.bc|\.o)$|$/, '.s'))) return [];
  }
  const reader = new ContentReader(name, options);
  const entries = reader.guarded(() => listEntries(bytes));
  // As with source, a file that is one object is checked for its own chip, whatever is picked.
  const [first] = entries ?? [];
  if (entries?.length === 1 && first.kind === 'object' && first.bytes.size === bytes.size) {
    return [reader.objectContent(first)];
  }
  return entries?.map((entry) => reader.contentOf(entry));
}

class ContentReader {
  constructor(
    private readonly name: string,
    private readonly options: ReadOptions & ContentChoice,
  ) {}

  contentOf(entry: Entry): Content {
    if (entry.kind === 'unopened') return this.unopenedContent(entry);
    if (!this.isPicked(entry)) return { kind: 'skipped', target: targetOf(entry) };
    if (entry.kind === 'object') return this.objectContent(entry);
    if (entry.kind === 'unchecked') return unchecked(entry, entry.reason);
    const open = async (): Promise<Content[]> => {
      const entries = await entry.open().catch((error: unknown) => {
        throw this.worded(inMember(error, entry.path));
      });
      return entries.map((inner) => this.contentOf(inner));
    };
    return { kind: 'packed', size: entry.size, open };
  }

  /** A file that the user named is refused instead. */
  private unopenedContent(entry: Entry): Content {
    const name = entry.path.at(-1) ?? (this.options.isFound ? this.name : '');
    if (!isPackedCode(name)) return { kind: 'skipped' };
    return unchecked(entry, 'it may hold code, in a packing that gpuc does not open; unpack it');
  }

  objectContent(entry: ObjectEntry): Content {
    const chip = this.chipOf(entry);
    if (chip?.hasDisassembler !== true) return unchecked(entry, whyUndecodable(chip));
    const { name, options } = this;
    const split = (): { kernels: number; parts: (() => Module)[] } => {
      const { code, place } = this.guarded(() => this.open(entry));
      const symbols = code.sections.flatMap((section) => section.symbols);
      const hasCode = code.sections.some(({ bytes }) => bytes.length > 0);
      return {
        kernels: symbols.filter(({ kind }) => kind === 'kernel').length,
        parts: (hasCode ? partsOf(name, code) : []).map(
          (part) => () => new CodeModule(readMachineCode(name, code, options, { part, place })),
        ),
      };
    };
    return { kind: 'code', size: entry.bytes.size, split };
  }

  soleObject(bytes: Bytes): ObjectEntry {
    const refuse = (message: string, rule = 'input'): GpucError =>
      new GpucError(rule, message, wholeFile(this.name));
    const all = listEntries(bytes) ?? [];
    if (all.length === 0) throw refuse('this file holds no device code for AMDGPU', 'architecture');
    const picked = all.length === 1 ? all : all.filter((entry) => this.isPicked(entry));
    const targets = new Set((picked.length > 0 ? picked : all).map(targetOf));
    const [first] = picked;
    if (picked.length === 1 && first.kind === 'object') return first;
    if (picked.length === 1 && first.kind === 'unchecked') throw refuse(first.reason);
    if (picked.some(({ kind }) => kind === 'packed' || kind === 'unopened')) {
      throw refuse(
        "this file is compressed, and this command reads one plain code object; 'gpuc check' unpacks bundles, wheels and kpack",
      );
    }
    if (picked.length === 0 || targets.size > 1) {
      throw refuse(`this file holds code for ${[...targets].join(', ')}; choose one with --mcpu`);
    }
    throw refuse(
      `this file holds ${picked.length} code objects, and this command reads one; 'gpuc check' reads all`,
    );
  }

  open(entry: ObjectEntry): OpenObject {
    const chip = this.chipOf(entry);
    if (chip === undefined)
      throw new GpucError('input', whyUndecodable(chip), wholeFile(this.name));
    try {
      const elf = new ElfFile(entry.bytes);
      if (elf.sections.length === 0) throw new Malformed('its table of sections has been removed');
      const settings = targetIdOfElf(elf.header).features;
      const waveSize = /.*(\+wavefrontsize(?:32|64))/.exec(
        this.options.target?.features ?? '',
      )?.[1];
      const features = [...settings, waveSize ?? []].flat().join(',');
      const sections = codeSectionsOf(elf, chip);
      const place = placerOf(elf, spellTargetId(chip, settings), memberOf(entry));
      const [metadataOf, { isStripped }] = [metadataOfObject(elf), elf];
      return { code: { chip, features, sections, metadataOf, isStripped }, place };
    } catch (error) {
      throw inMember(error, entry.path);
    }
  }

  guarded<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw this.worded(error);
    }
  }

  private worded(error: unknown): unknown {
    if (!(error instanceof Malformed)) return error;
    const member = memberOf({ path: error.member ?? [] });
    const message = `can't read ${member ? `its member ${member}` : 'this file'}: ${error.message}`;
    return new GpucError('input', message, wholeFile(this.name));
  }

  /** The oldest objects leave the chip out of their header. */
  private chipOf({ bytes }: ObjectEntry): Chip | undefined {
    const { chip } = targetIdOfElf(bytes.read(0, ELF_HEADER_SIZE));
    return chip ?? findChip(this.options.target?.cpu?.split(':')[0] ?? '');
  }

  /** Code whose chip is not known may be for any. */
  private isPicked(entry: Entry): boolean {
    const { picks } = this.options;
    const target = picks.length > 0 ? targetOf(entry) : undefined;
    const [, chip = '', settings] =
      /^([^:]*)((?::(?:xnack|sramecc)[+-])*)$/.exec(target ?? '') ?? [];
    if (findChip(chip) === undefined) return true;
    return picks.some((pick) => mayRunOn(parseTargetId(chip + settings), pick));
  }
}

function targetOf(entry: Entry): string | undefined {
  if (entry.kind !== 'object') return entry.kind === 'unopened' ? undefined : entry.target;
  const { chip, features } = targetIdOfElf(entry.bytes.read(0, ELF_HEADER_SIZE));
  return chip && spellTargetId(chip, features);
}

function memberOf({ path }: Pick<Entry, 'path'>): string | undefined {
  return path.length > 0 ? path.join(' > ') : undefined;
}

function unchecked(entry: Entry, reason: string): Content {
  const member = memberOf(entry);
  return { kind: 'unchecked', message: member === undefined ? reason : `${member}: ${reason}` };
}

function whyUndecodable(chip: Chip | undefined): string {
  if (chip !== undefined) return `gpuc can't decode the machine code of ${chip.name}`;
  return 'a code object names no chip that gpuc knows; --mcpu can give one';
}
