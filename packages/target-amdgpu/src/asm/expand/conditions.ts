import { StatementError, type Cursor } from '../syntax/cursor.js';
import type { Place } from './origin.js';

export interface ConditionScope {
  /** Reads an expression whose value must be known now. */
  constant(cursor: Cursor): bigint;
  isDefined(name: string): boolean;
}

type Test = (cursor: Cursor, scope: ConditionScope) => boolean;

const TEXT_TOKEN = /"(?:[^"\\]|\\.)*"|'\\?.'|\/\*[^]*?\*\/|,/g;
const LEADING_COMMENTS = /^\s*(?:\/\*[^]*?\*\/\s*)*/;

export function comparesTexts(directive: string): boolean {
  return directive === '.ifc' || directive === '.ifnc';
}

/** The two sides of an `.ifc`. For LLVM a block comment is part of one, unless it comes first. */
export function comparedTexts(operands: string): string[] {
  const comma = [...operands.matchAll(TEXT_TOKEN)].find(([token]) => token === ',');
  if (comma === undefined) throw new StatementError('expected two texts with a comma between');
  const sides = [operands.slice(0, comma.index), operands.slice(comma.index + 1)];
  return sides.map((side) => side.replace(LEADING_COMMENTS, '').trimEnd());
}

const numeric =
  (holds: (value: bigint) => boolean): Test =>
  (cursor, scope) => {
    const value = scope.constant(cursor);
    cursor.expectEnd();
    return holds(value);
  };
const not =
  (test: Test): Test =>
  (cursor, scope) =>
    !test(cursor, scope);
const nonZero = numeric((value) => value !== 0n);
const defined: Test = (cursor, scope) => scope.isDefined(cursor.name());
const blank: Test = (cursor) => cursor.peek() === 0;
const sameText: Test = (cursor) => {
  const [first, second] = comparedTexts(cursor.rest());
  return first === second;
};
const sameString: Test = (cursor) => {
  const first = cursor.string();
  cursor.expect(',');
  return first === cursor.string();
};

const TESTS: ReadonlyMap<string, Test> = new Map([
  ['.if', nonZero],
  ['.ifne', nonZero],
  ['.ifeq', not(nonZero)],
  ['.ifgt', numeric((value) => value > 0n)],
  ['.ifge', numeric((value) => value >= 0n)],
  ['.iflt', numeric((value) => value < 0n)],
  ['.ifle', numeric((value) => value <= 0n)],
  ['.ifdef', defined],
  ['.ifndef', not(defined)],
  ['.ifnotdef', not(defined)],
  ['.ifb', blank],
  ['.ifnb', not(blank)],
  ['.ifc', sameText],
  ['.ifnc', not(sameText)],
  ['.ifeqs', sameString],
  ['.ifnes', not(sameString)],
]);

export function isConditional(directive: string): boolean {
  return TESTS.has(directive) || /^\.(else|elseif|endif)$/.test(directive);
}

interface OpenCondition {
  readonly place: Place;
  /** No later arm may be taken: one has been, or the whole construct is skipped. */
  settled: boolean;
  active: boolean;
  sawElse: boolean;
}

/** The `.if` constructs that are open. */
export class Conditions {
  skipping = false;
  private readonly open: OpenCondition[] = [];

  constructor(private readonly scope: ConditionScope) {}

  get depth(): number {
    return this.open.length;
  }

  get innermost(): Place | undefined {
    return this.open.at(-1)?.place;
  }

  unwindTo(depth: number): void {
    this.open.length = Math.min(depth, this.open.length);
    this.skipping = this.open.at(-1)?.active === false;
  }

  apply(directive: string, cursor: Cursor, place: Place): void {
    const test = TESTS.get(directive);
    const current = this.open.at(-1);
    if (test !== undefined) {
      const active = !this.skipping && test(cursor, this.scope);
      this.open.push({ place, settled: active || this.skipping, active, sawElse: false });
    } else if (current === undefined) {
      throw new StatementError(`'${directive}' has no '.if' before it`);
    } else if (directive === '.endif') {
      this.open.pop();
    } else if (current.sawElse) {
      throw new StatementError(`'${directive}' can't follow '.else'`);
    } else {
      current.sawElse = directive === '.else';
      current.active = !current.settled && (current.sawElse || nonZero(cursor, this.scope));
      current.settled ||= current.active;
    }
    this.skipping = this.open.at(-1)?.active === false;
  }
}
