import { GpucError } from '../diagnostic.js';
import type { SourceFile } from '../source/source-file.js';
import { BodyReader } from './body-reader.js';
import { FunctionNode } from './function.js';
import { ModuleNode } from './module.js';
import { lineEndOf, matchEnd, skipBlanks, SyntaxFault } from './scan.js';
import type { MirModule } from './types.js';
import { expectDefinedRegisters } from './undefined-registers.js';

const MARKER = /(?:---|\.\.\.)(?=\s|$)/y;
const KEY = /\w+[ \t]*:(?=\s|$)/y;
const LITERAL = /[ \t]*\|[-+\d]*[ \t\r]*(?:#.*\r?)?(?=\n|$)/y;

/** Reads the structure of a MIR file. Operands, YAML values and embedded IR wait until asked for. */
export function readMir(source: SourceFile): MirModule {
  return readStructure(source);
}

/** As `readMir`, but for passes, which may take it that each register they meet has a value. */
export function readMirForPasses(source: SourceFile): MirModule {
  const module = readStructure(source);
  expectDefinedRegisters(module);
  return module;
}

function readStructure(source: SourceFile): ModuleNode {
  try {
    return new DocumentReader(source).read();
  } catch (error) {
    if (!(error instanceof SyntaxFault)) throw error;
    throw new GpucError('syntax', error.message, source.positionAt(error.offset));
  }
}

class DocumentReader {
  private readonly text: string;
  private readonly module: ModuleNode;
  private readonly bodies: BodyReader;
  private readonly names = new Set<string>();
  /** The start of the next line to read. */
  private line = 0;

  constructor(source: SourceFile) {
    this.text = source.text;
    this.module = new ModuleNode(source);
    this.bodies = new BodyReader(this.module);
  }

  read(): ModuleNode {
    const { text } = this;
    const loneReturn = text.slice(0, lineEndOf(text, 0)).search(/\r[^\r]/);
    if (loneReturn >= 0) {
      const message = 'this line ends in a carriage return alone; save the file with LF or CRLF';
      throw new SyntaxFault(message, loneReturn);
    }
    while (this.skipComments()) {
      const markerEnd = matchEnd(MARKER, text, this.line);
      if (markerEnd < 0) this.readFunction();
      else if (text[skipBlanks(text, markerEnd)] === '|') this.readEmbeddedIr();
      else this.line = lineEndOf(text, markerEnd) + 1;
    }
    if (this.names.size === 0 && this.module.irSpan === undefined) {
      throw new SyntaxFault('expected a machine function, but the file has none', 0);
    }
    return this.module;
  }

  /** Moves to a line with more than white space or a comment; false at the end. */
  private skipComments(): boolean {
    const { text } = this;
    for (; this.line < text.length; this.line = lineEndOf(text, this.line) + 1) {
      const first = text.charAt(skipBlanks(text, this.line));
      if (first !== '\n' && first !== '#' && first !== '') return true;
    }
    return false;
  }

  private readEmbeddedIr(): void {
    if (this.module.irSpan !== undefined || this.names.size > 0) {
      throw new SyntaxFault('LLVM IR may stand only in the first document', this.line);
    }
    const start = lineEndOf(this.text, this.line);
    this.skipIndented(0);
    this.module.irSpan = { start, end: this.line };
    if (!this.skipComments()) throw this.truncated('inside its LLVM IR');
  }

  private readFunction(): void {
    const { text } = this;
    const func = new FunctionNode(this.module);
    func.nameOffset = skipBlanks(text, this.line);
    func.keyIndent = func.nameOffset - this.line;
    do this.readKey(func);
    while (this.skipComments() && matchEnd(MARKER, text, this.line) < 0);

    const isOpen = this.line >= text.length;
    const body = func.keys.get('body');
    // Hand-written files may leave out the last `...`. Those that llc prints, with every key, don't.
    if (isOpen && (body === undefined || isPrintedByLlc(func))) {
      throw this.truncated("inside a function, with no closing '...'");
    }
    this.readName(func);
    if (body === undefined) return;
    if (matchEnd(LITERAL, text, body.start) < 0) {
      if (func.property('body') === '') return;
      throw new SyntaxFault("expected '|' after 'body:'", skipBlanks(text, body.start));
    }
    this.bodies.read(func, body);
    if (isOpen) func.blocks.at(-1)?.last?.decodeAll();
    if (func.blocks.length > 0) this.module.functions.push(func);
  }

  private readKey(func: FunctionNode): void {
    const { text } = this;
    const keyStart = skipBlanks(text, this.line);
    const start = matchEnd(KEY, text, keyStart);
    if (start < 0)
      throw new SyntaxFault("expected a YAML key, such as 'name:' or 'body:'", keyStart);
    const key = text.slice(keyStart, start - 1).trimEnd();
    if (func.keys.has(key)) throw new SyntaxFault(`the key '${key}' appears twice`, keyStart);
    if (key === 'name') func.nameOffset = keyStart;
    let end: number;
    do {
      this.skipIndented(func.keyIndent);
      end = this.line;
    } while (key !== 'body' && this.skipComments() && this.continuesValue(func.keyIndent));
    func.keys.set(key, { start, end });
  }

  /** A list may be indented no more than its key, and a comment may interrupt a value. */
  private continuesValue(indent: number): boolean {
    const first = skipBlanks(this.text, this.line);
    return first - this.line > indent || this.text.startsWith('- ', first);
  }

  private readName(func: FunctionNode): void {
    const name = func.property('name');
    if (typeof name !== 'string')
      throw new SyntaxFault("this function has no 'name:'", func.nameOffset);
    if (this.names.has(name)) {
      throw new SyntaxFault(`function '${name}' is defined twice`, func.nameOffset);
    }
    this.names.add(name);
    func.name = name;
  }

  /** Moves past this line and all that are blank or indented by more than `indent`. */
  private skipIndented(indent: number): void {
    const { text } = this;
    let line = text.indexOf('\n', this.line) + 1;
    for (; line > 0; line = text.indexOf('\n', line) + 1) {
      if (indent === 0 && text.charCodeAt(line) === 32) continue;
      const first = skipBlanks(text, line);
      if (first - line <= indent && text[first] !== '\n') break;
    }
    this.line = line > 0 ? line : text.length;
  }

  private truncated(where: string): SyntaxFault {
    return new SyntaxFault(`the file ends ${where}; is it truncated?`, this.text.trimEnd().length);
  }
}

function isPrintedByLlc({ keys }: FunctionNode): boolean {
  return ['hasWinCFI', 'frameInfo', 'callSites', 'constants'].every((key) => keys.has(key));
}
