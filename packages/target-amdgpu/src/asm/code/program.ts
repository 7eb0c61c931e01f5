import type { ControlFlow, SourceFile, TargetSpec } from '@gpuc/ir';
import { parseTargetId, type Chip } from '../../isa/chips.js';
import { flowOf } from '../../isa/opcodes/index.js';
import { metadataOfSource, type MetadataLookup } from '../../objects/metadata.js';
import type { Frame, Place } from '../expand/origin.js';
import type { Lookup } from '../syntax/expression.js';
import { OperandParser } from '../syntax/operands.js';
import { Symbols } from '../syntax/symbols.js';
import { lastWhere } from '../search.js';
import type { CodeInstruction } from './instruction.js';
import { Layout } from './layout.js';

interface ItemBase {
  /** Its place in the order of reading, which fixes the values of symbols. */
  readonly time: number;
  /** Its place in the program's `items`; -1 outside the code. */
  index: number;
}

export interface Label extends ItemBase, Place {
  readonly kind: 'label';
  name: string;
  /** A `.size` came between the last instruction and this label. */
  readonly afterSize: boolean;
  /** The subsection of a source file that it was written in. */
  readonly section?: Section;
}

/** Bytes that control passes through unchanged: alignment, runs of `s_nop`, a kernel's header. */
export interface Padding extends ItemBase {
  readonly kind: 'padding';
  /** Undefined if it can't be told. */
  readonly size: number | undefined;
  /** If above 1, the size is what this alignment needs, and `size` is its limit. */
  readonly alignment: number;
  /** Its size was worked out from addresses, so edits may change it. */
  readonly isElastic?: boolean;
}

export interface Data extends ItemBase, Place {
  readonly kind: 'data';
  readonly text: string;
  readonly size: number | undefined;
  /** Repeated up to the size; undefined if only the linker knows. */
  readonly pattern: readonly number[] | Uint8Array | undefined;
  /** As for padding. */
  readonly isElastic?: boolean;
}

export interface SectionEnd extends ItemBase {
  readonly kind: 'end';
}

export type Item = CodeInstruction | Label | Padding | Data | SectionEnd;

export interface Section {
  isCode: boolean;
  items: Item[];
  /** It follows other parts of its section, so its address is not known while it is read. */
  readonly isSubsection?: boolean;
  /** Once subsections are joined: the empty items between which this one's stand. */
  bounds?: readonly [Padding, Padding];
}

/** What directives say of a symbol. */
export interface Declaration {
  type?: 'function' | 'object';
  global?: boolean;
  sized?: boolean;
  kernel?: boolean;
  descriptor?: ReadonlyMap<string, number>;
  openFields?: readonly string[];
}

/** A file's code as a flat list, after expansion and before it is cut into functions. */
export class Program {
  /** The items of every code section, each section closed by an `end`. */
  items: readonly Item[] = [];
  readonly sections: Section[] = [];
  readonly opcodes: string[] = [];
  /** By opcode id. */
  readonly flows: ControlFlow[] = [];
  readonly labels = new Map<string, Label>();
  /** Labels such as `1:`, which may be defined many times. */
  readonly numberedLabels = new Map<string, Label[]>();
  readonly declarations = new Map<string, Declaration>();
  /** The text of each block of metadata, in pieces. */
  readonly metadataBlocks: string[][] = [];
  metadataOf: MetadataLookup = metadataOfSource(this.metadataBlocks);
  /** Every expansion, in the order of reading. */
  readonly frames: Frame[] = [];
  readonly symbols: Symbols;
  readonly parser: OperandParser;
  /** What the file says of its target. */
  stated: TargetSpec = {};
  /** What the input is, if it is not source that can be edited: `a listing`. */
  readOnly: string | undefined = undefined;
  /** Whether a function may have no symbol, as in a listing or a stripped object. */
  lacksSymbols = false;
  /** Whether a section of code has data, other than the padding at its end. */
  hasData = false;
  /** The instructions that are not `PlainLines`. */
  readonly unusual: CodeInstruction[] = [];
  private cachedLayout: Layout | undefined = undefined;
  private readonly opcodeIds = new Map<string, number>();

  constructor(
    readonly source: SourceFile,
    private readonly given: TargetSpec,
    predefined: Lookup,
  ) {
    this.symbols = new Symbols(predefined);
    this.parser = new OperandParser(this.symbols, (name) => this.labels.has(name));
  }

  get chip(): Chip | undefined {
    return parseTargetId(this.stated.cpu ?? this.given.cpu ?? '').chip;
  }

  /** The layout of the code as it was read. */
  get layout(): Layout {
    return (this.cachedLayout ??= new Layout(this));
  }

  /** Whether the text is a compiler's output, though someone may have edited it since. */
  get isCompiled(): boolean {
    return this.frames.length === 0 && this.source.text.includes('; -- Begin function ');
  }

  get features(): string {
    return [this.given.features, this.stated.features].filter(Boolean).join(',');
  }

  opcodeId(opcode: string): number {
    let id = this.opcodeIds.get(opcode);
    if (id === undefined) {
      id = this.opcodes.push(opcode) - 1;
      this.opcodeIds.set(opcode, id);
      this.flows.push(flowOf(opcode));
    }
    return id;
  }

  /** Makes a label of disassembled code. Names may repeat there; the first keeps the name. */
  addListedLabel(parts: Pick<Label, 'name' | 'origin' | 'afterSize' | 'time'>): Label {
    const { name, origin, afterSize, time } = parts;
    const label: Label = {
      kind: 'label',
      name,
      origin,
      frame: undefined,
      afterSize,
      time,
      index: -1,
    };
    if (!this.labels.has(name)) this.labels.set(name, label);
    return label;
  }

  declare(name: string): Declaration {
    const declaration = this.declarations.get(name) ?? {};
    this.declarations.set(name, declaration);
    return declaration;
  }

  /** Whether code outside may come in at this label. */
  isExported(name: string): boolean {
    const declaration = this.declarations.get(name);
    if (declaration === undefined) return false;
    const { type, global, kernel } = declaration;
    return kernel === true || type === 'function' || (global === true && type === undefined);
  }

  /** The label that a name means at that time: itself, `1b`, `1f`, or a symbol set to one. */
  labelAt(name: string, time: number): Label | undefined {
    const label = this.labels.get(name);
    if (label !== undefined) return label;
    const meant = this.symbols.originalOf(name, time);
    const numbered = /^(\d+)([bf])(?: (\d+))?$/.exec(meant);
    if (numbered === null) return this.labels.get(meant);
    // In an assignment, such a name is followed by the time at which it was written.
    const all = this.numberedLabels.get(String(Number(numbered[1]))) ?? [];
    const later = firstFrom(all, Number(numbered.at(3) ?? time));
    return numbered[2] === 'f' ? all.at(later) : all[later - 1];
  }

  /** The first item from `index` on that is neither a label nor padding. */
  codeFrom(index: number): CodeInstruction | Data | SectionEnd {
    for (let at = index; ; at++) {
      const item = this.items[at];
      if (item.kind !== 'label' && item.kind !== 'padding') return item;
    }
  }

  /** The labels that stand at an item, first to last. */
  labelsBefore(index: number): Label[] {
    const labels: Label[] = [];
    for (let at = index - 1; at >= 0; at--) {
      const item = this.items[at];
      if (item.kind === 'label') labels.push(item);
      else if (item.kind !== 'padding') break;
    }
    return labels.reverse();
  }

  /** The index of the first item at or after the start of an expansion; -1 outside the code. */
  indexOfFrame({ section, time }: Frame): number {
    const { items, isCode, bounds } = this.sections[section];
    if (bounds === undefined) return isCode ? items[firstFrom(items, time)].index : -1;
    const [{ index: first }, { index: last }] = bounds;
    if (first < 0) return -1;
    return first + lastWhere(last - first, (at) => this.items[first + at].time < time) + 1;
  }

  /** Joins the code sections into `items`. */
  close(): void {
    const code = this.sections.filter(({ isCode }) => isCode).map(({ items }) => items);
    for (const items of code) items.push({ kind: 'end', time: Infinity, index: -1 });
    const items = (this.items = code.length === 1 ? code[0] : code.flat());
    for (let at = 0; at < items.length; at++) items[at].index = at;
  }
}

function firstFrom(items: readonly ItemBase[], time: number): number {
  if (items.length === 0 || items[0].time >= time) return 0;
  return lastWhere(items.length, (at) => items[at].time < time) + 1;
}
