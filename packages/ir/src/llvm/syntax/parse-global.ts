import { AttributeSet } from '../model/attributes.js';
import type { GlobalNode } from '../model/global.js';
import type { Attachments } from '../model/metadata.js';
import type { Span } from '../model/tables.js';
import type { TypeNode } from '../model/type-table.js';
import type { LlvmParameter } from '../types.js';
import type { Name } from './names.js';
import { parseAttribute, parseAttributes, parseTrailingAttributes } from './parse-attributes.js';
import { parseType } from './parse-type.js';
import { parseAttachment, parseConstant, parseTypedConstant } from './parse-value.js';
import type { Parser } from './parser.js';
import { Token } from './scanner.js';

export interface ParameterForm extends LlvmParameter {
  readonly type: TypeNode;
}

export interface ParameterSyntax extends ParameterForm, Span {
  readonly name: Name | undefined;
}

export interface FunctionHeader {
  readonly global: GlobalNode;
  readonly parameters: readonly ParameterSyntax[];
}

const CONVENTION = /cc$|^cc\d+$|^(amdgpu|spir|ptx|intel|aarch64|x86|riscv)_/;

const CONVENTIONS_BY_NUMBER: Readonly<Record<string, string | undefined>> = {
  0: 'ccc',
  8: 'fastcc',
  9: 'coldcc',
  71: 'ptx_kernel',
  72: 'ptx_device',
  75: 'spir_func',
  76: 'spir_kernel',
  87: 'amdgpu_vs',
  88: 'amdgpu_gs',
  89: 'amdgpu_ps',
  90: 'amdgpu_cs',
  91: 'amdgpu_kernel',
  93: 'amdgpu_hs',
  95: 'amdgpu_ls',
  96: 'amdgpu_es',
  100: 'amdgpu_gfx',
  104: 'amdgpu_cs_chain',
  105: 'amdgpu_cs_chain_preserve',
};

/** Reads from `define` up to the body's `{`, or a whole `declare`. */
export function parseFunctionHeader(parser: Parser): FunctionHeader {
  const { tables } = parser;
  const isDefinition = parser.takeWord("'define' or 'declare'") === 'define';
  const attachments: Attachments = new Map();
  while (parser.at(Token.MetadataName)) parseAttachment(parser, attachments);
  const keywords = parseKeywords(parser);
  const result = parseType(parser);
  if (!parser.at(Token.Global)) throw parser.expected("the function's name");
  const global = tables.defineGlobal(parser);
  parser.advance();
  parser.expect(Token.OpenParen);
  const listed = parser.list(Token.CloseParen, parseParameter);
  const parameters = listed.filter((parameter) => parameter !== undefined);
  const types = parameters.map((parameter) => parameter.type);
  const attributes = new AttributeSet();
  if (isDefinition) parseDefinitionTail(parser, attributes, attachments);
  else parseDeclarationTail(parser, attributes);
  attachments.forEach((node, kind) => global.attachments.set(kind, node));
  global.valueType = tables.types.function(result, types, parameters.length < listed.length);
  global.addressSpace = spaceOf(parser, attributes) ?? tables.layoutAddressSpace('P');
  global.keywords = [...keywords.own.keys()];
  global.callingConvention = conventionOf(keywords);
  global.attributes = attributes;
  global.parameters = parameters;
  return { global, parameters };
}

/** Reads a global variable or an alias, from its name on. */
export function parseVariable(parser: Parser): GlobalNode {
  const global = parser.tables.defineGlobal(parser);
  parser.advance();
  parser.expect(Token.Equals);
  const keywords = parseKeywords(parser);
  const { text: form } = parser.word;
  if (!/^(global|constant|alias|ifunc)$/.test(form))
    throw parser.expected("'global' or 'constant'");
  parser.advance();
  global.keywords = [...keywords.own.keys(), form];
  global.addressSpace = spaceOf(parser, keywords) ?? 0;
  global.valueType = parseType(parser);
  global.form = form === 'global' || form === 'constant' ? 'variable' : 'alias';
  if (global.form === 'alias') parseAliasee(parser, global);
  else if (!keywords.has('external') && !keywords.has('extern_weak')) {
    global.initializer = parseConstant(parser, global.valueType);
  }
  const attributes = (global.attributes = new AttributeSet());
  while (parser.accept(Token.Comma)) {
    if (parser.at(Token.MetadataName)) parseAttachment(parser, global.attachments);
    else parseAttribute(parser, attributes);
  }
  global.attachmentsEnd = parser.previousEnd;
  parseTrailingAttributes(parser, attributes);
  return global;
}

function parseAliasee(parser: Parser, alias: GlobalNode): void {
  parser.expect(Token.Comma);
  if (parser.word.role === 'opcode') alias.initializer = parseConstant(parser, alias.type);
  else {
    const type = parseType(parser);
    alias.addressSpace = type.addressSpace;
    alias.initializer = parseConstant(parser, type);
  }
}

/** Linkage, visibility, calling convention and the like. */
function parseKeywords(parser: Parser): AttributeSet {
  const keywords = new AttributeSet();
  if (parser.acceptWord('weak')) keywords.own.set('weak', '');
  parseAttributes(parser, keywords);
  return keywords;
}

function parseParameter(parser: Parser): ParameterSyntax | undefined {
  if (parser.accept(Token.Ellipsis)) return undefined;
  const { start } = parser;
  const { type, attributes } = parseParameterForm(parser);
  const name = parser.at(Token.Local) ? parser.takeName(Token.Local, 'a name') : undefined;
  return { type, attributes, name, start, end: parser.previousEnd };
}

/** Parameters that differ only in their names are common, so each spelling is read only once. */
function parseParameterForm(parser: Parser): ParameterForm {
  const { text, start, tables } = parser;
  const beforeName = /[\w ()<>*]{1,200}(?= %)/y;
  beforeName.lastIndex = start;
  const spelling = beforeName.test(text) ? text.slice(start, beforeName.lastIndex) : '';
  const known = tables.parameters.get(spelling);
  if (known !== undefined && start + spelling.length < parser.limit) {
    parser.seek(start + spelling.length);
    return known;
  }
  const form = { type: parseType(parser), attributes: new AttributeSet() };
  parseAttributes(parser, form.attributes);
  if (parser.previousEnd === start + spelling.length) tables.parameters.set(spelling, form);
  return form;
}

function parseDeclarationTail(parser: Parser, attributes: AttributeSet): void {
  parseTrailingAttributes(parser, attributes);
  parseFunctionData(parser);
}

function parseDefinitionTail(parser: Parser, attributes: AttributeSet, into: Attachments): void {
  parseAttributes(parser, attributes);
  parseFunctionData(parser);
  while (parser.at(Token.MetadataName)) parseAttachment(parser, into);
  if (!parser.at(Token.OpenBrace)) throw parser.expected("'{'");
}

function parseFunctionData(parser: Parser): void {
  for (const keyword of ['prefix', 'prologue', 'personality']) {
    if (parser.acceptWord(keyword)) parseTypedConstant(parser);
  }
}

function spaceOf({ tables }: Parser, attributes: AttributeSet): number | undefined {
  const text = attributes.own.get('addrspace')?.trim();
  if (text === undefined) return undefined;
  return text.startsWith('"') ? tables.layoutAddressSpace(text[1]) : Number(text);
}

function conventionOf({ own }: AttributeSet): string {
  const word = [...own.keys()].find((keyword) => CONVENTION.test(keyword)) ?? 'ccc';
  const number = word === 'cc' ? own.get(word) : /^cc(\d+)$/.exec(word)?.[1];
  return number === undefined ? word : (CONVENTIONS_BY_NUMBER[number] ?? `cc ${number}`);
}
