import { GpucError } from '../../diagnostic.js';
import type { SourceFile } from '../../source/source-file.js';
import { codesOf } from '../syntax/characters.js';
import type { Name } from '../syntax/names.js';
import type { ParameterForm } from '../syntax/parse-global.js';
import type { Parser } from '../syntax/parser.js';
import { PatternTable } from '../syntax/patterns.js';
import { WordTable } from '../syntax/words.js';
import { AttributeSet } from './attributes.js';
import { BodyScratch } from './body-record.js';
import { GlobalNode } from './global.js';
import { MetadataNode } from './metadata.js';
import { TypeTable, type TypeNode } from './type-table.js';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** What a module's top level defines, by name. Things may be used there before their definition. */
export class Tables {
  readonly words = new WordTable();
  readonly types = new TypeTable();
  readonly codes: Uint8Array;
  readonly patterns: PatternTable;
  readonly scratch = new BodyScratch();
  /** Parameters by their text up to the name. */
  readonly parameters = new Map<string, ParameterForm>();
  readonly opcodes: string[] = [];
  readonly globals: GlobalNode[] = [];
  readonly globalsByName = new Map<Name, GlobalNode>();
  readonly nodes = new Map<number, MetadataNode>();
  readonly namedMetadata = new Map<string, MetadataNode[]>();
  /** The functions that have an unnamed block in a `blockaddress`. */
  readonly addressed = new Set<GlobalNode>();
  /** The `uselistorder` directives, which any edit may make wrong. */
  readonly useListOrders: Span[] = [];
  triple: string | undefined = undefined;
  dataLayout: string | undefined = undefined;
  /** Where the last function or declaration ends. */
  functionsEnd = 0;
  /** The same for variables, and for attribute groups. */
  variablesEnd = 0;
  groupsEnd = 0;
  /** What each group has between its braces. */
  readonly groupContents = new Map<number, string>();
  private readonly groups = new Map<number, AttributeSet>();
  private readonly namedTypes = new Map<Name, TypeNode>();
  /** What has been used but not yet defined, with the place of its first use. */
  private readonly awaited = new Map<GlobalNode | MetadataNode | TypeNode, number>();
  private isComplete = false;

  constructor(
    readonly source: SourceFile,
    readonly start: number,
    readonly end: number,
  ) {
    this.codes = codesOf(source.text, start, end);
    this.patterns = new PatternTable(source.text, this.codes);
  }

  /** LLVM takes a group that is never defined for an empty one. */
  attributeGroup(number: number): AttributeSet {
    let group = this.groups.get(number);
    if (group === undefined) this.groups.set(number, (group = new AttributeSet()));
    return group;
  }

  /** The address space that the data layout gives for `A` (stack), `G` (globals) or `P` (code). */
  layoutAddressSpace(letter: string): number {
    const layout = `-${this.dataLayout}`;
    const at = layout.indexOf(`-${letter}`);
    return at < 0 ? 0 : parseInt(layout.slice(at + 2)) || 0;
  }

  /** Each `use` and `define` method looks at the parser's current token, and does not pass it. */
  useGlobal(parser: Parser): GlobalNode {
    const word = parser.spelling();
    return word === undefined ? this.findGlobal(parser) : (word.global ??= this.findGlobal(parser));
  }

  private findGlobal(parser: Parser): GlobalNode {
    const name = parser.name();
    let global = this.globalsByName.get(name);
    if (global === undefined) {
      const isIntrinsic = String(name).startsWith('llvm.');
      if (!isIntrinsic) this.refuseIfComplete(parser);
      global = this.addGlobal(name, parser.start);
      if (!isIntrinsic) this.awaited.set(global, parser.start);
    }
    return global;
  }

  defineGlobal(parser: Parser): GlobalNode {
    const name = parser.name();
    const global = this.globalsByName.get(name) ?? this.addGlobal(name, parser.start);
    if (global.isDeclared) throw redefinition(parser);
    this.awaited.delete(global);
    global.isDeclared = true;
    global.offset = parser.start;
    return global;
  }

  useNode(parser: Parser): MetadataNode {
    let node = this.nodes.get(parser.number);
    if (node === undefined) {
      this.refuseIfComplete(parser);
      node = this.addNode(parser.name() as number);
      this.awaited.set(node, parser.start);
    }
    return node;
  }

  defineNode(parser: Parser): MetadataNode {
    const node = this.useNode(parser);
    if (!this.awaited.delete(node)) throw redefinition(parser);
    return node;
  }

  addNode(number: number): MetadataNode {
    const node = new MetadataNode(`!${number}`);
    this.nodes.set(number, node);
    return node;
  }

  useType(parser: Parser): TypeNode {
    const name = parser.name();
    let type = this.namedTypes.get(name);
    if (type === undefined) {
      this.refuseIfComplete(parser, 'the type ');
      this.namedTypes.set(name, (type = this.types.named(name)));
      this.awaited.set(type, parser.start);
    }
    return type;
  }

  defineType(parser: Parser): TypeNode {
    const type = this.useType(parser);
    if (!this.awaited.delete(type)) throw redefinition(parser);
    return type;
  }

  /** `%name = type i32` gives another name to a type that is no struct. */
  aliasType(name: Name, type: TypeNode): void {
    this.namedTypes.set(name, type);
  }

  /** Ends the top level: from now on, whatever is used must have been defined. */
  complete(): void {
    for (const [entity, offset] of this.awaited) {
      const what = 'ref' in entity ? `'${entity.ref}'` : `the type '${entity.text}'`;
      throw new GpucError('undefined', `${what} is not defined`, this.source.positionAt(offset));
    }
    this.isComplete = true;
  }

  private addGlobal(name: Name, offset: number): GlobalNode {
    const global = new GlobalNode(this, name, this.globals.length, offset);
    this.globals.push(global);
    this.globalsByName.set(name, global);
    return global;
  }

  private refuseIfComplete(parser: Parser, prefix = ''): void {
    if (!this.isComplete) return;
    const message = `${prefix}'${parser.text.slice(parser.start, parser.end)}' is not defined`;
    throw parser.error(message, parser.start, 'undefined');
  }
}

function redefinition(parser: Parser): GpucError {
  const message = `'${parser.text.slice(parser.start, parser.end)}' is defined twice`;
  return parser.error(message, parser.start, 'duplicate');
}
