import type { Scope } from '../model/scope.js';
import { InstructionReader } from './parse-instruction.js';
import type { Parser } from './parser.js';
import type { Pattern, Slot } from './patterns.js';
import { Token } from './scanner.js';

/** Reads a body's instructions, taking the short way for a line whose outline has been read before. */
export class PatternReader extends InstructionReader {
  constructor(
    parser: Parser,
    private readonly scope: Scope,
  ) {
    super(parser);
  }

  override read(): void {
    const { parser } = this;
    const { patterns, nodes, codes } = parser.tables;
    const { start, end } = parser;
    const isNamed = parser.token === Token.Local;
    const isPlain =
      !isNamed || (codes[end] === 32 && codes[end + 1] === 61 && codes[end + 2] === 32);
    if (!isPlain || !patterns.scan(isNamed ? end + 3 : start)) return super.read();
    const pattern = patterns.find();
    if (pattern === undefined) return this.learn();
    const name = isNamed ? parser.name() : undefined;
    const isSound = !isNamed || pattern.type.kind !== 'void';
    parser.seek(patterns.end);
    if (
      isSound &&
      startsAfresh(parser) &&
      (patterns.debugNode < 0 || nodes.has(patterns.debugNode))
    ) {
      this.reset();
      this.name = name;
      return this.follow(pattern);
    }
    parser.seek(start);
    super.read();
  }

  private learn(): void {
    const { parser } = this;
    const { patterns } = parser.tables;
    const slots: Slot[] = (this.slots = []);
    super.read();
    this.slots = undefined;
    // A name that filled no slot is a type, a callee or inside metadata.
    const isWhole = parser.previousEnd === patterns.end && slots.length === patterns.nameCount;
    if (!isWhole || !startsAfresh(parser)) return;
    const { opcode, type, traits, argumentCount } = this;
    patterns.add({ opcode, type, traits, argumentCount, values: this.takeValues(), slots });
  }

  private follow(pattern: Pattern): void {
    const { parser, scope, values } = this;
    const { patterns } = parser.tables;
    const { slots, values: fixed } = pattern;
    this.opcode = pattern.opcode;
    this.type = pattern.type;
    this.traits = pattern.traits;
    this.argumentCount = pattern.argumentCount;
    this.count = fixed.length;
    for (let index = 0; index < fixed.length; index++) values[index] = fixed[index];
    for (let place = 0; place < slots.length; place++) {
      const { index, type } = slots[place];
      const name = patterns.nameAt(place);
      const start = patterns.nameStarts[place];
      if (index < 0) this.addLabel(scope.useBlock(parser, name, start));
      else values[index] = scope.useValue(parser, name, start, type);
    }
  }
}

/** Whether the current token cannot be part of the instruction before it. */
function startsAfresh({ token, word }: Parser): boolean {
  return (
    token === Token.Local ||
    word.role === 'opcode' ||
    token === Token.Label ||
    token === Token.CloseBrace ||
    token === Token.DebugRecord
  );
}
