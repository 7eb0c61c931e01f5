import { GpucError } from '../../diagnostic.js';
import { spell } from '../syntax/names.js';
import { parseAttributes, parseTrailingAttributes } from '../syntax/parse-attributes.js';
import { parseVariable } from '../syntax/parse-global.js';
import { parseType } from '../syntax/parse-type.js';
import { parseText, sourceParser, type Parser } from '../syntax/parser.js';
import { Token } from '../syntax/scanner.js';
import type { ArgumentNode } from './argument.js';
import { AttributeSet } from './attributes.js';
import { parseAddedFunction } from './definitions.js';
import type { FunctionNode } from './function.js';
import type { GlobalNode } from './global.js';
import type { InstructionNode } from './instruction.js';
import type { MetadataNode } from './metadata.js';
import type { ModuleNode } from './module.js';
import { readAttribute, readAttributes, withAttachment, withAttribute } from './respelling.js';
import type { Span } from './tables.js';

/** A global's statement without any body, cut around the part that edits may change. */
export interface Heading {
  /** From the global's name to the end of its attributes and attachments. */
  text: string;
  /** Where that stands in the source; undefined for a global that an edit added. */
  readonly span?: Span;
  /** What an added one has ahead of that, and after it. */
  readonly prefix?: string;
  readonly suffix?: string;
}

type Owner = GlobalNode | ArgumentNode | InstructionNode;

/** The edits to a module that lie outside the bodies of its functions. */
export class TopLevelEdits {
  revision = 0;
  readonly headings = new Map<GlobalNode, Heading>();
  /** Whole lines. */
  readonly groups: string[] = [];
  readonly namedMetadata = new Map<string, MetadataNode[]>();
  private readonly definitions = new Map<string, GlobalNode>();
  /** The number of each added group, by its contents. */
  private readonly groupNumbers = new Map<string, number>();

  constructor(private readonly module: ModuleNode) {}

  /** Takes in a global that has just been read from `text`, whose heading ends at `end`. */
  add(global: GlobalNode, text: string, end: number): void {
    const { offset } = global;
    const suffix = global.definition ? '' : text.slice(end).trimEnd();
    const prefix = text.slice(0, offset).trimStart();
    this.headings.set(global, { prefix, text: text.slice(offset, end), suffix });
    global.offset = this.module.tables.functionsEnd;
  }

  define(text: string): GlobalNode {
    let global = this.definitions.get(text);
    if (global !== undefined) return global;
    this.noteEdit();
    global = this.parse(text, (parser) => {
      if (parser.at(Token.Global)) {
        const variable = parseVariable(parser);
        this.add(variable, text, variable.attachmentsEnd);
        return variable;
      }
      if (parser.word.text !== 'define') throw parser.expected("'define', or a global's name");
      const { module } = this;
      const { func, headerEnd } = parseAddedFunction(parser, module, module.tables.functionsEnd);
      this.add(func.global, text, headerEnd);
      module.functions.push(func);
      return func.global;
    });
    this.definitions.set(text, global);
    return global;
  }

  addAttribute(owner: Owner, text: string): void {
    const { name } = this.parse(text, readAttribute);
    if (name === undefined) throw new Error(`'${text}' is a group, not one attribute`);
    this.setAttribute(owner, name, text.trim());
  }

  setAttribute(owner: Owner, name: string, spelling: string | undefined): void {
    const respell = (parser: Parser): string =>
      withAttribute(parser, name, spelling, (group) => this.groupWithout(group, name));
    if (owner.kind === 'instruction') return this.respellCall(owner, respell);
    const argument = owner.kind === 'argument' ? owner : undefined;
    const global = owner.kind === 'argument' ? owner.function.global : owner;
    if (global.form !== 'function') throw new Error(`'${global.ref}' is not a function`);
    const atRun = <Result>(text: string, action: (parser: Parser) => Result): Result =>
      this.scan(text, (parser) => {
        parser.advance();
        if (argument === undefined) parser.takeParenthesized();
        else passToParameter(parser, argument.index);
        return action(parser);
      });
    const text = this.respellHeading(global, (old) => atRun(old, respell));
    const attributes = new AttributeSet();
    atRun(text, (parser) => parseAttributes(parser, attributes));
    if (argument === undefined) {
      global.attributes = attributes;
      return;
    }
    argument.attributes = attributes;
    argument.ownText = this.scan(text, (parser) => parameterText(parser, argument.index));
    global.parameters = global.parameters.with(argument.index, { type: argument.type, attributes });
  }

  setMetadata(
    owner: GlobalNode | InstructionNode,
    kind: string,
    node: MetadataNode | undefined,
  ): void {
    const respell = (text: string, separator: string): string =>
      this.scan(text, (parser) =>
        withAttachment(parser, kind, node ? `${separator}${metadataName(kind)} ${node.ref}` : ''),
      );
    if (owner.kind === 'instruction') {
      return owner.block.function.replace(owner, respell(owner.text, ', '));
    }
    if (owner.form !== 'variable' && owner.definition === undefined) {
      throw new Error(`'${owner.ref}' is neither a variable nor a defined function`);
    }
    this.respellHeading(owner, (text) => respell(text, owner.definition ? ' ' : ', '));
    if (node === undefined) owner.attachments.delete(kind);
    else owner.attachments.set(kind, node);
  }

  addNamedMetadata(name: string, node: MetadataNode): void {
    const key = metadataName(name);
    this.noteEdit();
    const append = (lists: Map<string, MetadataNode[]>, under: string): void => {
      if (lists.get(under)?.push(node) === undefined) lists.set(under, [node]);
    };
    append(this.module.tables.namedMetadata, name);
    append(this.namedMetadata, key);
  }

  private respellCall(call: InstructionNode, respell: (parser: Parser) => string): void {
    if (call.callee === undefined) throw new Error(`'${call.text}' is not a call`);
    const func = call.block.function;
    // Its spans are those of the text as written, which may have other operands by now.
    if (call.isStale) func.replace(call, call.text);
    const text = this.scan(call.text, (parser) => {
      parser.seek(call.decode().operands[call.operands.length - 1].end);
      parser.takeParenthesized();
      return respell(parser);
    });
    func.replace(call, text);
  }

  private respellHeading(global: GlobalNode, respell: (text: string) => string): string {
    const heading = this.headings.get(global) ?? this.headingInSource(global);
    heading.text = respell(heading.text);
    this.noteEdit();
    this.headings.set(global, heading);
    (global.definition as FunctionNode | undefined)?.noteHeaderEdit();
    return heading.text;
  }

  private headingInSource(global: GlobalNode): Heading {
    if (!global.isDeclared) throw new Error(`'${global.ref}' must first be declared`);
    const { tables, source } = this.module;
    const { offset: start, definition } = global;
    let end = global.attachmentsEnd;
    if (definition !== undefined) end = (definition as FunctionNode).bodyStart - 1;
    else if (global.form === 'function') {
      const parser = sourceParser(tables, start);
      parser.advance();
      parser.takeParenthesized();
      parseTrailingAttributes(parser, undefined);
      end = parser.previousEnd;
    }
    return { text: source.text.slice(start, end), span: { start, end } };
  }

  /** Other functions may share a group, so it is copied. Undefined if nothing is left of it. */
  private groupWithout(number: number, name: string): number | undefined {
    const { tables } = this.module;
    if (!tables.attributeGroup(number).has(name)) return number;
    const old = tables.groupContents.get(number) ?? '';
    const kept = this.parse(old, readAttributes).filter((each) => each.name !== name);
    if (kept.length === 0) return undefined;
    const contents = kept.map(({ start, end }) => old.slice(start, end)).join(' ');
    let copy = this.groupNumbers.get(contents);
    if (copy === undefined) {
      const group = tables.attributeGroup((copy = this.unusedGroupNumber()));
      this.parse(contents, (parser) => parseAttributes(parser, group));
      tables.groupContents.set(copy, contents);
      this.groupNumbers.set(contents, copy);
      this.groups.push(`attributes #${copy} = { ${contents} }`);
    }
    return copy;
  }

  /** A call may name a group that is never defined, so the text is searched too. */
  private unusedGroupNumber(): number {
    const last = [...this.groupNumbers.values()].at(-1);
    if (last !== undefined) return last + 1;
    const named = Array.from(this.module.source.text.matchAll(/#(\d{1,9})\b/g), ([, n]) => +n);
    return named.reduce((a, b) => Math.max(a, b), -1) + 1;
  }

  private noteEdit(): void {
    const { tables, source } = this.module;
    if (tables.start > 0) {
      const message = "the LLVM IR inside a MIR file can't be edited";
      throw new GpucError('edit', message, source.positionAt(tables.start));
    }
    this.revision++;
  }

  private parse<Result>(text: string, parse: (parser: Parser) => Result): Result {
    const { tables } = this.module;
    return parseText(tables, text, tables.start, parse);
  }

  /** As `parse`, for an action that needs only some of the text. */
  private scan<Result>(text: string, action: (parser: Parser) => Result): Result {
    return this.parse(text, (parser) => {
      const result = action(parser);
      parser.seek(text.length);
      return result;
    });
  }
}

/** From a header's `(` to just after a parameter's type. Gives where that parameter starts. */
function passToParameter(parser: Parser, index: number): number {
  for (let at = 0; ; at++) {
    parser.advance();
    const { start } = parser;
    parseType(parser);
    if (at === index) return start;
    passRestOfParameter(parser);
  }
}

function passRestOfParameter(parser: Parser): void {
  parseAttributes(parser, undefined);
  parser.accept(Token.Local);
}

function parameterText(parser: Parser, index: number): string {
  parser.advance();
  const start = passToParameter(parser, index);
  passRestOfParameter(parser);
  return parser.text.slice(start, parser.previousEnd);
}

function metadataName(name: string): string {
  if (spell(name) === name) return `!${name}`;
  throw new Error(`'${name}' can't name metadata; give it without the '!'`);
}
