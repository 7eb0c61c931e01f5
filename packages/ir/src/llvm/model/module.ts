import type { Diagnostic } from '../../diagnostic.js';
import type { TargetSpec } from '../../plugin/target.js';
import { hasBareReturns } from '../../source/line-ends.js';
import type { SourceFile } from '../../source/source-file.js';
import { printModule } from '../print/print-module.js';
import { nameFrom } from '../syntax/names.js';
import { parseFunctionHeader } from '../syntax/parse-global.js';
import { parseType } from '../syntax/parse-type.js';
import { parseNodeBody } from '../syntax/parse-value.js';
import { parseText, type Parser } from '../syntax/parser.js';
import { Token } from '../syntax/scanner.js';
import type { LlvmGlobal, LlvmMetadataNode, LlvmModule, LlvmType } from '../types.js';
import { verifyFunction } from '../verify/verify-function.js';
import type { ArgumentNode } from './argument.js';
import { specOf, type FunctionNode } from './function.js';
import type { GlobalNode } from './global.js';
import type { InstructionNode } from './instruction.js';
import type { MetadataNode } from './metadata.js';
import { Tables, type Span } from './tables.js';
import { TopLevelEdits } from './top-level.js';

type Owner = FunctionNode | GlobalNode | InstructionNode;

export class ModuleNode implements LlvmModule {
  readonly format = 'llvm';
  readonly level = 'llvm';
  readonly tables: Tables;
  /** The line end for new lines. */
  readonly newline: string;
  readonly functions: FunctionNode[] = [];
  readonly topLevel = new TopLevelEdits(this);
  readonly addedNodes: { readonly node: MetadataNode; readonly body: string }[] = [];
  private readonly nodesByBody = new Map<string, MetadataNode>();
  private nextNodeNumber: number | undefined = undefined;

  constructor(
    readonly source: SourceFile,
    { start, end }: Span,
  ) {
    this.tables = new Tables(source, start, end);
    this.newline = hasBareReturns(source.text) ? '\r' : source.newline;
  }

  get revision(): number {
    return this.topLevel.revision;
  }

  get opcodes(): readonly string[] {
    return this.tables.opcodes;
  }

  /** The chip is the module's only if every function that names one agrees. */
  get targetSpec(): TargetSpec {
    const cpus = new Set(this.functions.map((func) => func.attributes.get('target-cpu')));
    const [cpu, ...others] = [...cpus].filter(Boolean);
    return { ...specOf(this.tables.triple), ...(cpu && others.length === 0 && { cpu }) };
  }

  get dataLayout(): string | undefined {
    return this.tables.dataLayout;
  }

  get globals(): readonly LlvmGlobal[] {
    return this.tables.globals;
  }

  get hasTypedPointers(): boolean {
    return this.tables.types.hasTypedPointers;
  }

  global(name: string): LlvmGlobal | undefined {
    const { globalsByName } = this.tables;
    return globalsByName.get(name) ?? globalsByName.get(nameFrom(name));
  }

  namedMetadata(name: string): readonly LlvmMetadataNode[] {
    return this.tables.namedMetadata.get(name) ?? [];
  }

  metadataNode(number: number): LlvmMetadataNode | undefined {
    return this.tables.nodes.get(number);
  }

  type(text: string): LlvmType {
    return this.parse(text, parseType);
  }

  declare(text: string): LlvmGlobal {
    const known = this.parse(text, (parser) => {
      parser.expectWord('declare');
      while (!parser.at(Token.Global) && !parser.at(Token.End)) parser.advance();
      const name = parser.takeName(Token.Global, "the function's name");
      parser.seek(text.length);
      return this.tables.globalsByName.get(name);
    });
    if (known?.isDeclared) return known;
    const { global } = this.parse(text, parseFunctionHeader);
    this.topLevel.add(global, text, text.trimEnd().length);
    return global;
  }

  define(text: string): LlvmGlobal {
    return this.topLevel.define(text);
  }

  addAttribute(owner: Owner | ArgumentNode, text: string): void {
    this.topLevel.addAttribute(valueOf(owner), text);
  }

  removeAttribute(owner: Owner | ArgumentNode, name: string): void {
    if (owner.attributes.has(name)) this.topLevel.setAttribute(valueOf(owner), name, undefined);
  }

  setMetadata(owner: Owner, kind: string, node: MetadataNode | undefined): void {
    if (owner.metadata(kind) !== node) this.topLevel.setMetadata(valueOf(owner), kind, node);
  }

  addNamedMetadata(name: string, node: MetadataNode): void {
    this.topLevel.addNamedMetadata(name, node);
  }

  addMetadata(text: string | ((self: string) => string)): LlvmMetadataNode {
    const known = typeof text === 'string' ? this.nodesByBody.get(text) : undefined;
    if (known !== undefined) return known;
    const { tables } = this;
    this.nextNodeNumber ??= [...tables.nodes.keys()].reduce((a, b) => Math.max(a, b), -1) + 1;
    const node = tables.addNode(this.nextNodeNumber++);
    const body = typeof text === 'string' ? text : text(node.ref);
    this.parse(body, (parser) => parseNodeBody(parser, node));
    this.addedNodes.push({ node, body });
    if (typeof text === 'string') this.nodesByBody.set(text, node);
    return node;
  }

  print(): string {
    return printModule(this);
  }

  verify(): Diagnostic[] {
    return this.functions.flatMap(verifyFunction);
  }

  private parse<Result>(text: string, parse: (parser: Parser) => Result): Result {
    return parseText(this.tables, text, this.tables.start, parse);
  }
}

function valueOf<Value extends { kind: string }>(owner: Value | FunctionNode): Value | GlobalNode {
  return 'kind' in owner ? owner : owner.global;
}
