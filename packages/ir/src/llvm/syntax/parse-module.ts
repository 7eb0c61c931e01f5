import { FunctionNode } from '../model/function.js';
import type { ModuleNode } from '../model/module.js';
import { BraceMatcher } from './braces.js';
import { parseAttribute } from './parse-attributes.js';
import { parseUseListOrder } from './parse-directives.js';
import { parseFunctionHeader, parseVariable } from './parse-global.js';
import { parseType } from './parse-type.js';
import { parseNode, parseNodeBody } from './parse-value.js';
import { sourceParser, type Parser } from './parser.js';
import { Token } from './scanner.js';

/**
 * Reads a module's top level and passes over the bodies of its functions: reading those needs the
 * types and globals, which may come later in the file.
 */
export function parseModule(module: ModuleNode): void {
  const { tables } = module;
  const parser = sourceParser(tables, tables.start);
  const braces = new BraceMatcher(parser.text, parser.limit);
  while (!parser.at(Token.End)) {
    if (parser.word.text === 'define') parseDefinition(parser, module, braces);
    else parseEntity(parser);
  }
  tables.complete();
  const { types, source } = tables;
  if (!types.hasTypedPointers && !types.hasOpaquePointers) {
    types.hasTypedPointers = /^[^;"\r\n]*\*\s*[%@]/m.test(
      source.text.slice(tables.start, tables.end),
    );
  }
}

function parseEntity(parser: Parser): void {
  switch (parser.token) {
    case Token.MetadataNumber:
      return parseNumberedNode(parser);
    case Token.MetadataName:
      return parseNamedMetadata(parser);
    case Token.Global:
      parseVariable(parser);
      parser.tables.variablesEnd = parser.previousEnd;
      return;
    case Token.Local:
      return parseTypeDefinition(parser);
    case Token.Comdat:
      passDefinedName(parser);
      parser.expectWord('comdat');
      parser.takeWord('a selection kind');
      return;
    case Token.Summary:
      passDefinedName(parser);
      parser.takeName(Token.Label, 'a summary entry');
      if (!parser.accept(Token.Number)) parser.takeParenthesized();
      return;
    default:
      return parseDirective(parser);
  }
}

function parseDirective(parser: Parser): void {
  switch (parser.word.text) {
    case 'declare':
      parseFunctionHeader(parser);
      parser.tables.functionsEnd = parser.previousEnd;
      return;
    case 'attributes':
      return parseAttributeGroup(parser);
    case 'target':
      return parseTarget(parser);
    case 'source_filename':
      passDefinedName(parser);
      parser.takeString();
      return;
    case 'module':
      parser.advance();
      parser.expectWord('asm');
      parser.takeString();
      return;
    case 'uselistorder':
    case 'uselistorder_bb':
      return parseUseListOrder(parser);
    default:
      throw parser.expected('a definition or a declaration');
  }
}

function passDefinedName(parser: Parser): void {
  parser.advance();
  parser.expect(Token.Equals);
}

function parseTarget(parser: Parser): void {
  parser.advance();
  const { text } = parser.word;
  if (text !== 'triple' && text !== 'datalayout') throw parser.expected("'triple' or 'datalayout'");
  passDefinedName(parser);
  parser.tables[text === 'triple' ? 'triple' : 'dataLayout'] = parser.takeString() || undefined;
}

function parseAttributeGroup(parser: Parser): void {
  parser.advance();
  if (!parser.at(Token.AttributeGroup)) throw parser.expected("a group's number, such as '#0'");
  const { tables, number } = parser;
  const group = tables.attributeGroup(number);
  passDefinedName(parser);
  parser.expect(Token.OpenBrace);
  const { start } = parser;
  while (!parser.accept(Token.CloseBrace)) {
    if (parser.at(Token.AttributeGroup)) throw parser.error('a group cannot hold another group');
    parseAttribute(parser, group);
  }
  tables.groupsEnd = parser.previousEnd;
  const contents = parser.text.slice(start, tables.groupsEnd - 1);
  tables.groupContents.set(number, `${tables.groupContents.get(number) ?? ''} ${contents}`);
}

function parseNumberedNode(parser: Parser): void {
  const node = parser.tables.defineNode(parser);
  passDefinedName(parser);
  parseNodeBody(parser, node);
}

function parseNamedMetadata(parser: Parser): void {
  const { namedMetadata } = parser.tables;
  const name = String(parser.name());
  passDefinedName(parser);
  parser.expect(Token.Bang);
  parser.expect(Token.OpenBrace);
  const nodes = parser.list(Token.CloseBrace, parseNode);
  namedMetadata.set(name, namedMetadata.get(name)?.concat(nodes) ?? nodes);
}

function parseTypeDefinition(parser: Parser): void {
  const name = parser.name();
  const named = parser.tables.defineType(parser);
  passDefinedName(parser);
  parser.expectWord('type');
  if (parser.acceptWord('opaque')) return;
  const body = parseType(parser);
  if (body.kind !== 'struct') return parser.tables.aliasType(name, body);
  named.kind = 'struct';
  named.members = body.members;
  named.isPacked = body.isPacked;
}

function parseDefinition(parser: Parser, module: ModuleNode, braces: BraceMatcher): void {
  const { start } = parser;
  const header = parseFunctionHeader(parser);
  const end = braces.endOfBody(parser.end);
  const func = new FunctionNode(
    module,
    header,
    start,
    parser.end,
    (end ?? parser.end) - parser.end,
  );
  header.global.definition = func;
  module.functions.push(func);
  if (end === undefined) {
    // Reading the body finds the cause, such as a stray quote or the place where the file is cut.
    func.readBody();
    throw parser.error("this '{' is never closed");
  }
  parser.tables.functionsEnd = end;
  parser.seek(end);
}
