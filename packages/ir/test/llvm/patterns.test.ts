import { generateResourceKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { input, instructionsOf, read, refusal } from './support.js';

// The reader parses each outline of a line once. A block comment at a line's end turns that off.
const withoutShortcut = (text) => text.replace(/^[^;"\n]*$/gm, '$& /**/');

function decoded(text) {
  return read(text)
    .functions.flatMap(instructionsOf)
    .map((it) => [
      ...[
        it.text.replaceAll(' /**/', ''),
        it.ref,
        it.opcode,
        it.type.text,
        it.isVolatile,
        it.isAtomic,
      ],
      [...it.operands, ...it.labels].map(({ ref }) => ref).join(),
      it.arguments.length,
    ]);
}

const inBody = (...lines) => `define void @f(ptr %p) {\n${lines.join('\n')}\nret void\n}\n!1 = !{}`;

it.each([
  ['generated code', generateResourceKernel(5, { target: 'xe', resources: 2 })],
  [
    'a function and its copy',
    input('everything.ll').replace(
      /^define i32 @memory[^]*?^}\n/m,
      (it) => it + it.replace('@memory', '@copy'),
    ),
  ],
  ['a line that goes on', inBody('%a = load i8, ptr %p', '%b = load i8, ptr %p', '  , align 4')],
  [
    'named types',
    `%A = type {i8}\n%B = type {i16}\n${inBody('%a = load %A, ptr %p', '%b = load %B, ptr %p')}`,
  ],
  ['tabs and comments', inBody('%a = load\ti8, ptr %p ; %x', '%b = load\ti8, ptr %p ; !y')],
  [
    'a string that holds a debug location',
    inBody('call void asm "a !dbg !1", ""()', 'call void asm "a !dbg !01", ""()'),
  ],
  [
    'indirect calls',
    inBody('%q = load ptr, ptr %p', 'call void %p(ptr %q)', 'call void %q(ptr %p)'),
  ],
])('reads a repeated line as it reads a new one: %s', (_, text) => {
  expect(decoded(text)).toEqual(decoded(withoutShortcut(text)));
});

it.each([
  [inBody('fence acquire, !dbg !1', 'fence acquire, !dbg !2'), "3:21: '!2' is not defined"],
  [inBody('fence acquire, !dbg !1', 'fence acquire, !dbg !'), "4:1: expected '{', but found 'ret'"],
  [
    inBody('fence acquire', '%x = fence acquire'),
    '3:1: an instruction without a result has no name',
  ],
  [inBody('%a = load i8, ptr %p', '%a = load i8, ptr %p'), "3:1: '%a' is defined twice"],
  [inBody('load i8, ptr %p', 'load i8, ptr %0'), "3:14: '%0' is a label, not a value"],
  [inBody('load i8, ptr %p', 'load i8, ptr %q'), "3:14: the value '%q' is not defined"],
])('finds the fault in a repeated line %#', (text, message) => expect(refusal(text)).toBe(message));
