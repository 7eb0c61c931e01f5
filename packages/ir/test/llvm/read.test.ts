import { createSourceFile, integerOf, llvmFormat, readLlvm } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { describeWith, runTool } from '../../../../test/support/llvm.js';
import { reprintModule } from './reprint.js';
import { input, instructionsOf, read, refusal } from './support.js';

const everything = input('everything.ll');
const refs = (values) => values.map(({ ref }) => ref);

describe('reading LLVM IR', () => {
  const module = read(everything);
  const [arithmetic, memory, control] = module.functions;

  it.each([
    ['every construct', everything],
    ['typed pointers', input('typed-pointers.ll')],
    ['CRLF', everything.replaceAll('\n', '\r\n')],
    ['tabs and no final newline', everything.replaceAll('  ', '\t').trimEnd()],
  ])('prints back and verifies %s', (_, text) => {
    expect(read(text).print()).toBe(text);
    expect(read(text).verify()).toEqual([]);
    expect(llvmFormat.recognises(text)).toBe(true);
  });

  it('ends a comment at a lone carriage return, as LLVM does', () => {
    const text = '; one\rdefine void @f() {\r  %x = add i32 1, 2 ; } two\r  ret void\r}\r';
    const module = read(text);
    const [func] = module.functions;
    expect(instructionsOf(func).map(({ opcode }) => opcode)).toEqual(['add', 'ret']);
    func.insertAfter(func.value('x'), '%y = add i32 %x, 3');
    expect(module.print()).toBe(text.replace('two\r', 'two\r  %y = add i32 %x, 3\r'));
  });

  it('does not take assembly for IR', () => {
    expect(llvmFormat.recognises('.text\nkernel:\n  s_endpgm\n')).toBe(false);
  });

  it('numbers unnamed arguments, blocks and results', () => {
    expect(refs(arithmetic.arguments)).toEqual(['%0', '%f', '%v', '%"p q"']);
    expect(arithmetic.blocks[0].name).toBe('1');
    expect(arithmetic.value('3').text).toBe('sub i32 %2, 1');
    expect(refs(arithmetic.value('3').users)).toEqual(['%4']);
    const ids = [...arithmetic.arguments, ...instructionsOf(arithmetic)].map((it) => it.valueId);
    expect(ids).toEqual([...Array(arithmetic.valueIdLimit).keys()]);
  });

  it('works out the types that are not written', () => {
    const typed = read(input('typed-pointers.ll')).functions[0];
    const typesIn = (func, ...names) => names.map((name) => func.value(name).type.text);
    expect(typesIn(arithmetic, 'icmp', 'shuffled', 'part')).toEqual([
      '<4 x i1>',
      '<2 x i32>',
      '[2 x float]',
    ]);
    expect(typesIn(memory, 'one', 'spread', 'swapped', 'printed')).toEqual([
      'ptr addrspace(5)',
      '<2 x ptr>',
      '{ i32, i1 }',
      'i32',
    ]);
    expect(typesIn(typed, 'slot', 'next')).toEqual(['i32**', '%node addrspace(1)* addrspace(1)*']);
  });

  it('decodes calls', () => {
    const printed = memory.value('printed');
    expect(printed.calleeName).toBe('printf');
    expect(refs(printed.arguments)).toEqual(['@0', '%n']);
    expect(['nobuiltin', 'nounwind', 'cold'].map((it) => printed.attributes.has(it))).toEqual([
      true,
      true,
      false,
    ]);
    expect(printed.argumentAttributes(0).get('dereferenceable')).toBe('4');
    expect(printed.argumentAttributes(0).has('noundef')).toBe(true);
    expect(memory.value('asm').callee).toMatchObject({
      constraints: '=v,=s,v',
      hasSideEffects: true,
    });
    expect(memory.value('indirect').callee).toBe(memory.arguments[0]);
    expect(module.global('llvm.smax.i32').valueType.text).toBe('i32 (i32, i32)');
    const { bundles } = memory.value('undeclared').next;
    expect(bundles.map(({ tag, operands }) => [tag, ...refs(operands)])).toEqual([
      ['align', '%p', '8'],
      ['nonnull', '%p'],
    ]);
  });

  it('tells volatile and atomic accesses', () => {
    const traits = (name) => [memory.value(name).isVolatile, memory.value(name).isAtomic];
    expect(['loaded', 'acquired', 'old', 'field'].map(traits)).toEqual([
      [true, false],
      [false, true],
      [true, true],
      [false, false],
    ]);
  });

  it('builds the graph, and resolves uses that come before their definitions', () => {
    expect(control.graph.successors.slice(0, 4)).toEqual([[1, 3], [1, 2], [3], [5, 4]]);
    expect(control.value('i').operands[1]).toBe(control.value('i.next'));
    expect(refs(control.value('i').labels)).toEqual(['%entry', '%"a loop"']);
  });

  it('reads headers, globals and metadata', () => {
    expect(arithmetic.callingConvention).toBe('amdgpu_kernel');
    expect(arithmetic.targetSpec).toStrictEqual({ cpu: 'gfx942', features: '+xnack' });
    expect(arithmetic.attributes.get('memory')).toBe('argmem: readwrite');
    expect(arithmetic.arguments[3].attributes.get('align')).toBe('16');
    expect(module.global('café').initializer.opcode).toBe('getelementptr');
    expect(module.global('table').type.addressSpace).toBe(1);
    const [note, seven, nothing, func] = module.metadataNode(0).operands;
    expect([note, integerOf(seven), nothing]).toEqual(['note', 7, null]);
    expect(func).toBe(memory.global);
    expect(arithmetic.value('fadd').origin).toBe('everything.c:3:9');
  });

  it('reads a span of a file, and each body only when asked', () => {
    const text =
      '--- |\n  define void @f() {\n    oops\n  }\n  define i8 @g() {\n    ret i8 0\n  }\n...\n';
    const span = { start: 6, end: text.indexOf('...') };
    const [f, g] = readLlvm(createSourceFile('a.mir', text), span).functions;
    expect(g.blocks[0].first.location).toMatchObject({ file: 'a.mir', line: 6, column: 5 });
    expect(() => f.blocks).toThrow("expected an instruction, but found 'oops'");
  });
});

describe('bad LLVM IR', () => {
  const inBody = (body) => `define void @f(i32 %a) {\n${body}\n}`;
  it.each([
    [inBody('%x = add i32 %a, %b\nret void'), "2:18: the value '%b' is not defined"],
    [inBody('br label %gone'), "2:10: the label '%gone' is not defined"],
    [inBody('%a = add i32 1, 2\nret void'), "2:1: '%a' is defined twice"],
    [inBody('x: br label %x\nx: ret void'), "3:1: '%x' is defined twice"],
    [inBody('br label %a'), "2:10: '%a' is a value, not a label"],
    [inBody('%0 = add i32 1, 2\nret void'), "2:1: '%0' is defined twice"],
    [
      inBody('%5 = add i32 1, 2\n%3 = add i32 1, 2'),
      "3:1: '%3' is out of order: the next unnamed value is '%6'",
    ],
    [
      inBody('%x = add i32 1, 2'),
      "3:1: block '%0' does not end with a terminator such as 'br' or 'ret'",
    ],
    [inBody('%x = add i32 1.5, 2'), "2:14: '1.5' is not a constant of type i32"],
    [inBody('call void @g()'), "2:11: '@g' is not defined"],
    [
      inBody('call void @f(i32 1)\nstor\nret void'),
      "3:1: expected an instruction, but found 'stor'",
    ],
    [inBody('ret void, !dbg !3'), "2:16: '!3' is not defined"],
    [inBody('%x = load %T, ptr null'), "2:11: the type '%T' is not defined"],
    ['define void @f() {\n  %x = add i32 1,', '2:18: expected a value, but the text ends here'],
    ['@s = constant [1 x i8] c"a', '1:25: this string is never closed'],
    ['!0 = !{!1}', "1:8: '!1' is not defined"],
    ['mov eax, 1', "1:1: expected a definition or a declaration, but found 'mov'"],
  ])('%j', (text, message) => expect(refusal(text)).toBe(message));

  it('names the place where a file is cut, not what the cut took away', () => {
    const cut = 'define void @f() {\n  call void @later(), !dbg !7\n  br label %';
    expect(refusal(cut)).toBe("3:12: expected a name after '%'");
  });

  it.each([
    `@g = external global ${'[1 x '.repeat(1e5)}`,
    `@g = external global i8${'*'.repeat(1e5)}`,
    `@g = global i8 ${'add (i8 '.repeat(1e5)}`,
    `!0 = ${'!{'.repeat(1e5)}`,
  ])('limits nesting %#', (text) => expect(refusal(text)).toMatch(/may nest at most 256 deep/));
});

describeWith(
  ['opt-22', 'opt-14', 'llvm-stress-22'],
  'instructions reprinted from their fields',
  () => {
    const expectEqualTo = (opt, text) => {
      const normal = (it) => runTool(opt, ['-S', '-passes=verify'], it).stdout;
      const reprinted = reprintModule(read(text));
      expect(reprinted).not.toBe(text);
      expect(normal(reprinted)).toBe(normal(text));
    };

    it('are equal for every construct', () => expectEqualTo('opt-22', everything));

    it('are equal with typed pointers', () => {
      const [body, type] = input('typed-pointers.ll').split(/(?=%node = type)/);
      expectEqualTo('opt-14', type + body);
    });

    it.each([1, 2, 3])('are equal for llvm-stress, seed %i', (seed) => {
      const text = runTool('llvm-stress-22', [`-seed=${seed}`, '-size=600']).stdout;
      expect(read(text).verify()).toEqual([]);
      expectEqualTo('opt-22', text);
    });
  },
);

it.each(['\n', '\r\n', '\r'])('places a fault alike when lines end in %j', (end) => {
  const lines = ['define void @f() { ; f', '  call void @f()', '  rte void', '}', ''];
  expect(refusal(lines.join(end))).toBe("3:3: expected an instruction, but found 'rte'");
});
