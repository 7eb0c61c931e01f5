// What a word of the source means, for an editor.
import { resolve } from 'node:path';
import type { Position, Term } from '@gpuc/ir';
import type { Program } from './code/program.js';
import { locate, type Origin } from './expand/origin.js';
import { StatementError } from './syntax/cursor.js';
import type { AsmRegister } from './types.js';

const REGISTER = /(?<![\w.$\\])(?:v|s|a|acc|ttmp)(?:\d+(?![\w$])|\[[^\]]*\])/g;
const WORD = /(?<![\w.$\\])[\w.$]+/g;
const MOST_VALUES = 8;

export function termAt(program: Program, position: Position): Term | undefined {
  const word = matchAt(WORD, position);
  const register = matchAt(REGISTER, position);
  if (word === undefined && register === undefined) return undefined;
  const isHere = lineTest(position);
  const times = timesOf(program, isHere);
  const name =
    word && word.index !== register?.index ? named(program, word, times, isHere) : undefined;
  const held = register && registersAt(program, register[0], times);
  const match = name ? word : held && register;
  if (match === undefined) return undefined;
  return {
    text: match[0],
    column: match.index + 1,
    meaning: [name?.meaning, held?.meaning].filter(Boolean).join('\n') || undefined,
    definitions: name?.origins.map((origin) => locate({ origin, frame: undefined })) ?? [],
    registers: held?.registers,
  };
}

function matchAt(
  pattern: RegExp,
  { sourceLine = '', column }: Position,
): RegExpExecArray | undefined {
  const match = [...sourceLine.matchAll(pattern)].findLast(({ index }) => index < column);
  return match && column <= match.index + match[0].length + 1 ? match : undefined;
}

function lineTest({ file, line }: Position): (origin: Origin) => boolean {
  return (origin) => {
    const at = origin.file.positionAt(origin.start);
    return at.line === line && resolve(at.file) === resolve(file);
  };
}

/** When the line was read: once for each of its expansions. */
function timesOf(program: Program, isHere: (origin: Origin) => boolean): number[] {
  const code = program.items.filter((item) => 'origin' in item && isHere(item.origin));
  const uses = program.frames.filter(({ use }) => isHere(use));
  return [...[...code, ...uses].map(({ time }) => time), ...assignmentTimes(program, isHere)];
}

function assignmentTimes({ symbols }: Program, isHere: (origin: Origin) => boolean): number[] {
  return [...symbols.definitions.symbols.values()].flatMap((all) =>
    [...all].flatMap(([origin, { time }]) => (isHere(origin) ? [time] : [])),
  );
}

function named(
  program: Program,
  { 0: name, input, index }: RegExpExecArray,
  times: readonly number[],
  isHere: (origin: Origin) => boolean,
): { meaning?: string; origins: Origin[] } | undefined {
  const { symbols } = program;
  const { definitions } = symbols;
  const macros = definitions.macros.get(name);
  if (macros !== undefined) return { origins: [...macros] };
  if (!symbols.has(name)) {
    // The last, since `1f` looks on from the instruction, not from a label in front of it.
    const label = program.labelAt(name, times.at(-1) ?? Infinity);
    return label && { origins: [label.origin] };
  }
  const assignments = [...(definitions.symbols.get(name) ?? [])];
  // Right of the comma or the equals sign, the name still has its old value.
  const isTarget = !/[,=]/.test(input.slice(0, index));
  const own = isTarget ? assignments.find(([origin]) => isHere(origin))?.[1].value : undefined;
  // On a line that left no trace, only a symbol that never changes has a known value.
  const isFixed = symbols.isSetOnce(name);
  // Assignments with no code between them share a time, which then gives only the last one's value.
  const shared = isFixed ? [] : assignmentTimes(program, isHere);
  const isKnown = (time: number): boolean =>
    !shared.includes(time) || assignments.every(([, other]) => other.time !== time);
  const when = times.length === 0 && isFixed ? [Infinity] : times.filter(isKnown);
  const values =
    own === undefined ? when.flatMap((time) => symbols.valueAt(name, time) ?? []) : [own];
  return {
    meaning: values.length > 0 ? `${name} = ${listed(values.map(String))}` : undefined,
    origins: assignments.map(([origin]) => origin),
  };
}

function registersAt(
  { parser }: Program,
  text: string,
  times: readonly number[],
): { meaning?: string; registers: string[] } | undefined {
  const ranges = times.flatMap((time): AsmRegister[] => {
    try {
      const [operand] = parser.decode('', ` ${text}`, time).operands;
      return operand.kind === 'register' ? [operand] : [];
    } catch (error) {
      // It may hold a macro's parameter.
      if (error instanceof StatementError) return [];
      throw error;
    }
  });
  if (ranges.length === 0) return undefined;
  const spelled = listed(
    ranges.map(({ file, first, count }) =>
      count === 1 ? `${file}${first}` : `${file}[${first}:${first + count - 1}]`,
    ),
  );
  const registers = ranges.flatMap(({ file, first, count }) =>
    Array.from({ length: count }, (_, at) => `${file}${first + at}`),
  );
  return {
    meaning: spelled === text ? undefined : `${text} is ${spelled}`,
    registers: [...new Set(registers)],
  };
}

function listed(values: readonly string[]): string {
  const distinct = [...new Set(values)];
  return distinct.slice(0, MOST_VALUES).join(', ') + (distinct.length > MOST_VALUES ? ', ...' : '');
}
