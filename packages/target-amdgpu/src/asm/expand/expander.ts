import type { SourceFile } from '@gpuc/ir';
import { Cursor, skipDefinedName, skipName, skipSpaces, skipString } from '../syntax/cursor.js';
import { StatementError } from '../syntax/cursor.js';
import { commentedArguments, textsToCompare } from './comments.js';
import { comparesTexts, Conditions, isConditional, type ConditionScope } from './conditions.js';
import type { Includes } from './includes.js';
import { BodyLines, FileLines, type Line, type LineSource } from './lines.js';
import { bindArguments, parseParameters, readValues, substitute, type Macro } from './macros.js';
import { Origin, placed, type Frame, type Place } from './origin.js';

/** Receives what is left once macros, repetitions, conditions and includes are dealt with. */
export interface StatementSink extends ConditionScope {
  readonly time: number;
  readonly section: number;
  /** Set while lines are not statements, as in a metadata block; then `blockLine` gets them. */
  readonly inBlock: boolean;
  blockLine(text: string, origin: Origin): void;
  label(name: string, place: Place): void;
  assign(name: string, value: Cursor, place: Place): void;
  /** Returns whether the directive put anything into the code. */
  directive(name: string, operands: Cursor, place: Place): boolean;
  instruction(opcode: string, text: string, origin: Origin, frame: Frame | undefined): void;
  /** Takes what it can by itself of the main file from `start` on, and returns where it stopped. */
  takePlainLines(start: number, isMacro: (word: string) => boolean): number;
  macroDefined(name: string, origin: Origin): void;
  enter(frame: Frame): void;
  /** Other values of the symbols could put other code here. */
  noteChoice(): void;
}

export const limits = {
  includeDepth: 64,
  /** Macros and repetitions together. */
  macroDepth: 256,
  expandedLines: 3_000_000,
  expandedCharacters: 64_000_000,
  /** Instructions, labels, data and macro uses that expansions produce. */
  expandedItems: 1_000_000,
} as const;

/** What is known of a word that starts a statement. */
interface Head {
  readonly lowered: string;
  readonly conditional: boolean;
  macro: Macro | undefined;
}

interface OpenSource {
  readonly lines: LineSource;
  readonly conditionDepth: number;
  readonly includeDepth: number;
  /** The arguments, here or further out, that were written with a block comment. */
  readonly commented?: readonly string[];
}

const MNEMONIC = /[a-z]\w*(?= \w|$)/y;
const OPENS_IN_CAPITALS = /^(?:[^\s:]+\s*:\s*)*\.[a-z]*[A-Z]/;
const PLAIN_COUNT = /\.rept?\s+\d\w*$/i;
const REPEATS = /^\.(?:rept?|irpc?)$/;

/** Expands a file as LLVM's assembler does, with an explicit stack, one statement at a time. */
export class Expander {
  private readonly stack: OpenSource[] = [];
  private readonly heads = new Map<string, Head>();
  private readonly included = new Set<SourceFile>();
  private readonly conditions: Conditions;
  private readonly main: FileLines;
  private origin: Origin;
  private frame: Frame | undefined = undefined;
  private commented: string | undefined = undefined;
  private alternate = false;
  private macrosAreOn = true;
  private serial = 0;
  private lines = 0;
  private characters = 0;
  private items = 0;

  constructor(
    source: SourceFile,
    private readonly includes: Includes,
    private readonly sink: StatementSink,
  ) {
    this.conditions = new Conditions(sink);
    this.origin = new Origin(source, 0, 0);
    this.main = new FileLines(source, undefined);
    this.stack.push({ lines: this.main, conditionDepth: 0, includeDepth: 0 });
  }

  run(): void {
    const { main } = this;
    try {
      while (this.stack.length > 0) {
        const { lines } = this.stack[this.stack.length - 1];
        if (lines === main && !this.conditions.skipping) {
          main.at = this.sink.takePlainLines(main.at, this.isMacro);
        }
        const line = lines.next();
        if (line === undefined) {
          this.stack.pop();
          continue;
        }
        this.origin = line.origin;
        this.frame = lines.frame;
        this.commented = line.commented;
        if (this.frame !== undefined) this.charge(line);
        if (this.sink.inBlock) this.sink.blockLine(line.text, line.origin);
        else if (!this.plainInstruction(line.text)) this.statement(line.text);
      }
    } catch (error) {
      throw placed(error, this.place);
    }
    const open = this.conditions.innermost;
    if (open !== undefined) throw placed(new StatementError("this has no matching '.endif'"), open);
  }

  private get place(): Place {
    return { origin: this.origin, frame: this.frame };
  }

  private readonly isMacro = (word: string): boolean => this.heads.get(word)?.macro !== undefined;

  /** A mnemonic that is no macro, with no label ahead of it. */
  private plainInstruction(text: string): boolean {
    MNEMONIC.lastIndex = 0;
    if (this.conditions.skipping || this.origin.labels > 0 || !MNEMONIC.test(text)) return false;
    const head = this.headNamed(text.slice(0, MNEMONIC.lastIndex));
    if (head.macro !== undefined) return false;
    this.origin.labels = 0;
    this.countItem();
    this.sink.instruction(head.lowered, text, this.origin, this.frame);
    return true;
  }

  private statement(text: string): void {
    const { origin, conditions } = this;
    let start = 0;
    let labels = 0;
    let isCode = false;
    while (start < text.length && text[start] !== '#') {
      const quoted = text[start] === '"';
      const end = quoted ? skipString(text, start) : skipDefinedName(text, start);
      if (end <= start) {
        if (conditions.skipping) return;
        throw new Cursor(text, start).expected('an instruction, a directive or a label');
      }
      const next = skipSpaces(text, end);
      const name = quoted ? text.slice(start + 1, end - 1) : text.slice(start, end);
      const follower = next < text.length ? text[next] : '';
      const defines = follower === ':' || (follower === '=' && text[next + 1] !== '=');
      // LLVM looks for a condition first, so no label or symbol can have such a name.
      if (!defines || (name[0] === '.' && isConditional(name.toLowerCase()))) {
        const unquoted = quoted ? `${name} ${text.slice(next)}` : undefined;
        const head = this.headNamed(name);
        isCode =
          unquoted === undefined
            ? this.command(head, text, start, next)
            : this.command(head, unquoted, 0, name.length);
        break;
      }
      if (conditions.skipping) return;
      if (follower === '=') {
        this.sink.assign(name, new Cursor(text, next + 1), this.place);
        break;
      }
      this.countItem();
      this.sink.label(name, this.place);
      labels++;
      start = skipSpaces(text, next + 1);
    }
    if (conditions.skipping && !isCode) return;
    if (!isCode || (origin.labels >= 0 && origin.labels !== labels)) origin.irregular = true;
    origin.labels = labels;
  }

  private headNamed(spelling: string): Head {
    let head = this.heads.get(spelling);
    if (head === undefined) {
      const lowered = spelling.toLowerCase();
      head = { lowered, conditional: isConditional(lowered), macro: undefined };
      this.heads.set(spelling, head);
    }
    return head;
  }

  /** Returns whether the statement is code, or opens an expansion. */
  private command(head: Head, text: string, start: number, operands: number): boolean {
    if (head.conditional) {
      const { commented } = this.stack[this.stack.length - 1];
      const cursor =
        comparesTexts(head.lowered) && !this.conditions.skipping
          ? new Cursor(textsToCompare(text.slice(operands), this.commented, commented))
          : new Cursor(text, operands);
      this.conditions.apply(head.lowered, cursor, this.place);
      this.sink.noteChoice();
      return false;
    }
    if (this.conditions.skipping) return false;
    if (head.macro !== undefined && this.macrosAreOn) {
      this.useMacro(head.macro, new Cursor(text, operands));
      return true;
    }
    if (text[start] === '.') return this.directive(head.lowered, new Cursor(text, operands));
    this.countItem();
    const statement = start === 0 ? text : text.slice(start);
    this.sink.instruction(head.lowered, statement, this.origin, this.frame);
    return true;
  }

  private directive(name: string, cursor: Cursor): boolean {
    switch (name) {
      case '.rept':
      case '.rep':
        this.repeat(cursor);
        return true;
      case '.irp':
      case '.irpc':
        this.iterate(name, cursor);
        return true;
      case '.include':
        this.include(cursor.string());
        return true;
      case '.macro':
        this.defineMacro(cursor);
        return false;
      case '.purgem':
        this.headNamed(cursor.name(skipDefinedName)).macro = undefined;
        return false;
      case '.altmacro':
      case '.noaltmacro':
        this.alternate = name === '.altmacro';
        return false;
      case '.macros_on':
      case '.macros_off':
        this.macrosAreOn = name === '.macros_on';
        return false;
      case '.exitm':
      case '.endm':
      case '.endmacro':
      case '.endr':
        this.leave(name);
        return false;
      case '.end':
        this.stack.length = 0;
        this.conditions.unwindTo(0);
        return false;
      default: {
        // Outside the code its bytes are never read, but its file is an input all the same.
        if (name === '.incbin' && cursor.peek() === 34) {
          this.includes.locate(new Cursor(cursor.text, cursor.at).string(), this.origin.file);
        }
        const isCode = this.sink.directive(name, cursor, this.place);
        if (isCode) this.countItem();
        return isCode;
      }
    }
  }

  private defineMacro(cursor: Cursor): void {
    const name = cursor.name(skipDefinedName);
    const parameters = parseParameters(cursor);
    const body = this.captureBody(cursor, /^\.macro$/, /^\.endm(?:acro)?$/, '.endm');
    const head = this.headNamed(name);
    if (head.macro !== undefined) throw new StatementError(`macro '${name}' is already defined`);
    head.macro = { name, parameters, body, uses: 0 };
    this.sink.macroDefined(name, this.origin);
  }

  private useMacro(macro: Macro, cursor: Cursor): void {
    const bare = this.alternate;
    const values = bindArguments(macro, cursor, bare ? this.sink : undefined);
    const bindings = { values, serial: this.serial++, round: macro.uses++, bare };
    const fill = (text: string): string => substitute(text, bindings);
    const commented = commentedArguments(macro, values, this.commented);
    this.expand('macro', `macro ${macro.name}`, macro.body, 1, fill, commented);
  }

  private repeat(cursor: Cursor): void {
    const { file, start, end } = this.origin;
    if (!PLAIN_COUNT.test(file.text.slice(start, end))) this.sink.noteChoice();
    const count = this.sink.constant(cursor);
    cursor.expectEnd();
    if (count < 0n) throw new StatementError(`'.rept' can't repeat ${count} times`);
    const body = this.captureBody(cursor, REPEATS, /^\.endr$/, '.endr');
    const values = new Map<string, string>();
    this.expand('repeat', '.rept', body, Number(count), (text, round) =>
      substitute(text, { values, serial: undefined, round, bare: false }),
    );
  }

  private iterate(directive: string, cursor: Cursor): void {
    const { alternate: bare, serial } = this;
    const name = cursor.name();
    cursor.expect(',');
    const written = readValues(cursor, bare ? this.sink : undefined);
    const list = directive === '.irp' ? written : [...written.join('')];
    const body = this.captureBody(cursor, REPEATS, /^\.endr$/, '.endr');
    this.expand('repeat', directive, body, list.length, (text, round) =>
      substitute(text, { values: new Map([[name, list[round]]]), serial, round, bare }),
    );
  }

  /**
   * Takes the lines up to the matching end from the source that is being read. LLVM matches only
   * lower case here; a body that is opened in capitals may be closed in capitals all the same.
   */
  private captureBody(opener: Cursor, opens: RegExp, closes: RegExp, closer: string): Line[] {
    const ignoresCase = OPENS_IN_CAPITALS.test(opener.text);
    const { lines } = this.stack[this.stack.length - 1];
    const body: Line[] = [];
    let depth = 0;
    for (let line = lines.next(); line !== undefined; line = lines.next()) {
      if (lines.frame !== undefined) this.charge(line);
      if (line.text[0] === '.') {
        const word = line.text.slice(0, skipName(line.text, 0));
        if (opens.test(word)) depth++;
        else if (closes.test(ignoresCase ? word.toLowerCase() : word) && depth-- === 0) return body;
      }
      body.push(line);
    }
    throw new StatementError(`this has no matching '${closer}'`);
  }

  private expand(
    kind: Frame['kind'],
    name: string,
    body: readonly Line[],
    rounds: number,
    fill: (text: string, round: number) => string,
    ownCommented?: readonly string[],
  ): void {
    const { includeDepth, commented: outer } = this.stack[this.stack.length - 1];
    const commented = ownCommented ? [...(outer ?? []), ...ownCommented] : outer;
    if (this.stack.length - includeDepth > limits.macroDepth) {
      const message = `macros nest more than ${limits.macroDepth} deep; does ${name} use itself?`;
      throw new StatementError(message, 'limit');
    }
    if (rounds * body.length > limits.expandedLines) throw tooMuch(limits.expandedLines, 'lines');
    const lines = new BodyLines(body, rounds, fill, this.enter(kind, name));
    this.stack.push({ lines, conditionDepth: this.conditions.depth, includeDepth, commented });
  }

  private include(name: string): void {
    const includeDepth = this.stack[this.stack.length - 1].includeDepth + 1;
    if (includeDepth > limits.includeDepth) {
      const cause = `does '${name}' include itself?`;
      throw new StatementError(
        `includes nest more than ${limits.includeDepth} deep; ${cause}`,
        'limit',
      );
    }
    const file = this.includes.open(name, this.origin.file);
    // Reading a file again counts as expansion, comments and all.
    if (this.included.has(file)) this.characters += file.text.length;
    this.included.add(file);
    this.checkSize();
    const lines = new FileLines(file, this.enter('include', `.include "${name}"`));
    this.stack.push({ lines, conditionDepth: this.conditions.depth, includeDepth });
  }

  private enter(kind: Frame['kind'], name: string): Frame {
    const { time, section } = this.sink;
    const frame = { kind, name, use: this.origin, parent: this.frame, time, section };
    this.countItem();
    this.sink.enter(frame);
    return frame;
  }

  private leave(directive: string): void {
    const { conditionDepth, lines } = this.stack[this.stack.length - 1];
    if (lines.frame === undefined || lines.frame.kind === 'include' || directive === '.endr') {
      throw new StatementError(`there is nothing here for '${directive}' to end`);
    }
    this.conditions.unwindTo(conditionDepth);
    this.stack.pop();
  }

  private charge({ text }: Line): void {
    if (++this.lines > limits.expandedLines) throw tooMuch(limits.expandedLines, 'lines');
    this.characters += text.length;
    this.checkSize();
  }

  private checkSize(): void {
    if (this.characters > limits.expandedCharacters) {
      throw tooMuch(limits.expandedCharacters, 'characters');
    }
  }

  private countItem(): void {
    if (this.frame !== undefined && ++this.items > limits.expandedItems) {
      throw tooMuch(limits.expandedItems, 'instructions, labels and macro uses');
    }
  }
}

function tooMuch(limit: number, unit: string): StatementError {
  const message = `this expands to more than the limit of ${limit.toLocaleString('en')} ${unit}`;
  return new StatementError(message, 'limit');
}
