import { expect, it } from 'vitest';
import { input, instructionsOf, read } from './support.js';

const describeValue = (value) => (value?.kind === 'instruction' ? value.opcode : value?.ref);

const describeSketch = (sketch) => ({
  opcode: sketch.opcode,
  type: sketch.type.text,
  isTerminator: sketch.isTerminator,
  operands: sketch.operands.map(describeValue),
  callee: describeValue(sketch.callee),
  calleeName: sketch.calleeName,
  indices: sketch.indices,
  attributes: ['nounwind', 'convergent'].filter((name) => sketch.attributes.has(name)),
});

function expectToList(func) {
  const { listing, graph } = func;
  const first = func.arguments.length;
  const rows = Array.from({ length: listing.size - first }, (_, at) => first + at);
  const sketches = rows.map((row) => describeSketch(listing.sketch(row)));
  const instructions = instructionsOf(func);
  const locals = [...func.arguments, ...instructions];
  expect(sketches).toEqual(instructions.map(describeSketch));
  expect(listing.instructions.map((it) => locals.indexOf(it))).toEqual(rows);
  expect(Array.from(listing.blockStarts)).toEqual([
    ...func.blocks.map((block) => locals.indexOf(block.first)),
    locals.length,
  ]);
  const operands = Array.from(listing.operands);
  expect(
    rows.map((row) => operands.slice(listing.operandStarts[row], listing.operandStarts[row + 1])),
  ).toEqual(instructions.map((it) => it.operands.map((operand) => locals.indexOf(operand))));
  expect(graph.successors).toEqual(
    func.blocks.map(({ last }) => [...new Set(last.labels.map(({ index }) => index))]),
  );
}

it.each(['everything.ll', 'typed-pointers.ll'])('lists what the objects of %s say', (name) => {
  const { functions } = read(input(name));
  expect(functions.length).toBeGreaterThan(0);
  functions.forEach(expectToList);
});

it('lists an edited function, while an earlier listing keeps its instructions', () => {
  const [func] = read(`define i32 @f(i32 %a) {
  %b = add i32 %a, 1
  %c = mul i32 %b, %b
  ret i32 %c
}`).functions;
  const before = func.listing;
  func.setOperand(func.value('c'), 0, func.insertBefore(func.value('b'), '%d = shl i32 %a, 2'));
  func.splitBlock(func.value('c'));
  func.erase(func.value('b'));
  expectToList(func);
  expect(func.listing.instructions.map((it) => it.opcode)).toEqual(['shl', 'br', 'mul', 'ret']);
  expect(before.instructions.map((it) => it.opcode)).toEqual(['add', 'mul', 'ret']);
  expect(before.blocks).toHaveLength(1);
});
