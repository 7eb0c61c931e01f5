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
import { specOf, type FunctionNode } from './function.js';
import { MetadataNode } from './metadata.js';
import { Tables, type Span } from './tables.js';

export class ModuleNode implements LlvmModule {
  readonly format = 'llvm';
  readonly level = 'llvm';
  readonly tables: Tables;
  /** The line end for new lines. */
  readonly newline: string;
  readonly functions: FunctionNode[] = [];
  readonly addedDeclarations: string[] = [];
  /** By their text. */
  readonly addedNodes = new Map<string, MetadataNode>();
  private nextNodeNumber: number | undefined = undefined;

  constructor(
    readonly source: SourceFile,
    { start, end }: Span,
  ) {
    this.tables = new Tables(source, start, end);
    this.newline = hasBareReturns(source.text) ? '\r' : source.newline;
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
    global.offset = this.tables.functionsEnd;
    this.addedDeclarations.push(text.trim());
    return global;
  }

  addMetadata(text: string): LlvmMetadataNode {
    let node = this.addedNodes.get(text);
    if (node === undefined) {
      const { nodes } = this.tables;
      const created = new MetadataNode('');
      this.parse(text, (parser) => parseNodeBody(parser, created));
      this.nextNodeNumber ??= [...nodes.keys()].reduce((a, b) => Math.max(a, b), -1) + 1;
      created.ref = `!${this.nextNodeNumber}`;
      nodes.set(this.nextNodeNumber++, created);
      this.addedNodes.set(text, (node = created));
    }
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
