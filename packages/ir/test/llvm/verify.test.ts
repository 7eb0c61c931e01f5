import { expect, it } from 'vitest';
import { describeWithLlvm, tryTool } from '../../../../test/support/llvm.js';
import { read } from './support.js';

const wrap = (body) => `define void @f(i32 %a, i1 %c, ptr %p) {\nentry:\n${body}\n}`;
const diamond = (join) =>
  `br i1 %c, label %l, label %j\nl: %x = add i32 %a, 1 br label %j\nj: ${join} ret void`;
const messages = (module) => module.verify().map(({ message }) => message);

const FAULTS = [
  [diamond('%y = add i32 %x, 1'), "the definition of '%x' does not dominate this use"],
  ['%x = add i32 %x, 1 ret void', "the definition of '%x' does not dominate this use"],
  [
    diamond('%y = phi i32 [%x, %entry], [0, %l]'),
    "the definition of '%x' does not dominate this use",
  ],
  [diamond('%y = phi i32 [%x, %l]'), "the phi lacks an entry for '%entry'"],
  [diamond('%y = phi i32 [0, %l], [0, %entry], [0, %j]'), "'%j' is not a predecessor of '%j'"],
  [diamond('fence acquire %y = phi i32 [0, %l], [0, %entry]'), 'phis come first in a block'],
  [
    'br i1 %c, label %j, label %j\nj: %y = phi i8 [0, %entry], [1, %entry] ret void',
    "the phi has two values for '%entry'",
  ],
  ['br label %entry', 'the entry block has a predecessor'],
  [
    'switch i32 %a, label %j [i32 1, label %j i32 1, label %j]\nj: ret void',
    "the case '1' is listed twice",
  ],
  ['%x = add i64 %a, 1 ret void', "'%a' has type i32, but is used as i64"],
  ['%x = fadd i32 %a, %a ret void', "this 'fadd' cannot take i32, i32"],
  ['%x = zext i32 %a to i8 ret void', "this 'zext' cannot take i32 to i8"],
  ['%x = bitcast i32 %a to i64 ret void', "this 'bitcast' cannot take i32 to i64"],
  ['%x = load i8, i32 %a ret void', "this 'load' cannot take i32"],
  ['%x = select i32 %a, i8 0, i8 1 ret void', "this 'select' cannot take i32, i8, i8"],
  [
    '%x = getelementptr {i8}, ptr %p, i32 0, i32 1 ret void',
    "this 'getelementptr' cannot take ptr, i32, i32",
  ],
  ['call void (i8) %p(i32 %a) ret void', "this 'call' cannot take i32"],
  ['store <2 x i8> <i8 1>, ptr %p ret void', "'<i8 1>' is not a constant of type <2 x i8>"],
  ['ret i32 %a', "this 'ret' cannot take i32"],
];

it.each(FAULTS)('finds the fault in %j', (body, message) => {
  expect(messages(read(wrap(body)))).toEqual([message]);
});

it('lets unreachable code use anything', () => {
  expect(messages(read(wrap('ret void\ndead: %x = add i32 %x, 1 ret void')))).toEqual([]);
});

it.each([
  [(func) => func.erase(func.value('x')), "'%x' has been erased"],
  [(func) => func.erase(func.blocks[0].last), "block '%entry' does not end with a terminator"],
  [(func) => func.insertAfter(func.value('x'), 'ret void'), "'ret' is not the last in its block"],
  [(func) => func.setOperand(func.value('x'), 0, '%never'), "the value '%never' is not defined"],
  [(func) => func.setOperand(func.value('x'), 0, '%c'), "'%c' has type i1, but is used as i32"],
])('finds what an edit broke: %s', (edit, message) => {
  const module = read(wrap('%x = add i32 %a, 1 store i32 %x, ptr %p ret void'));
  edit(module.functions[0]);
  expect(messages(module)).toEqual([message]);
});

describeWithLlvm('the faults that the verifier finds', () => {
  it('are faults to LLVM too', () => {
    const accepts = (body) => tryTool('opt-22', ['-disable-output'], wrap(body)).status === 0;
    expect(accepts(diamond(''))).toBe(true);
    expect(FAULTS.filter(([body]) => accepts(body))).toEqual([]);
  });
});
