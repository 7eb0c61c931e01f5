import { createSourceFile, mirFormat } from '@gpuc/ir';
import { expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';
import { input, instructionsOf, read } from './support.js';

const PROGRAM = `@old = global i32 0, align 4, !note !0

define i32 @f(ptr noalias %p, i32) local_unnamed_addr #0 section ".hot" !note !0 {
  %a = load i32, ptr %p, !note !0, !other !0
  %b = call i32 @g(i32 %a) #0
  %c = add i32 %a, %a
  ret i32 %c
}

declare i32 @g(i32) #0

attributes #0 = { nounwind alignstack=8 "size"="1" }

!list = !{!0}
!0 = !{!"old"}
`;

const COUNTER = `define internal i32 @count(i32 %n, i32) {
  br label %loop
loop:
  %i = phi i32 [ %0, %1 ], [ %next, %loop ]
  atomicrmw add ptr @hits, i32 1 monotonic
  %next = add i32 %i, %2
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %3
3:
  ret i32 %next
}`;

function instrumented(text = PROGRAM) {
  const module = read(text);
  const [func] = module.functions;
  const [load, call] = instructionsOf(func);
  const hits = module.define('@hits = internal global i32 0, align 4');
  const counter = module.define(COUNTER);
  const counted = func.insertAfter(load, `%counted = call i32 @count(i32 ${load.ref}, i32 0)`);
  func.replaceUsesIf(load, counted, (user, index) => user !== counted && index === 0);
  module.addAttribute(func, '"size"="2"');
  module.addAttribute(func, 'align 64');
  module.addAttribute(func.arguments[1], 'inreg');
  module.removeAttribute(func.arguments[0], 'noalias');
  module.addAttribute(module.global('g'), 'cold');
  module.removeAttribute(call, 'size');
  module.addAttribute(counter, 'noinline');
  const note = module.addMetadata('!{!"new"}');
  for (const owner of [load, func, hits, module.global('old')]) {
    module.setMetadata(owner, 'note', note);
  }
  module.setMetadata(load, 'other', undefined);
  const loop = module.addMetadata((self) => `distinct !{${self}}`);
  module.setMetadata(counter.definition.block('loop').last, 'llvm.loop', loop);
  module.addNamedMetadata('list', note);
  return module;
}

const INSTRUMENTED = `@old = global i32 0, align 4, !note !1
@hits = internal global i32 0, align 4, !note !1

define i32 @f(ptr %p, i32 inreg) local_unnamed_addr #1 "size"="2" section ".hot" align 64 !note !1 {
  %a = load i32, ptr %p, !note !1
  %counted = call i32 @count(i32 %a, i32 0)
  %b = call i32 @g(i32 %counted) #1
  %c = add i32 %counted, %a
  ret i32 %c
}

declare i32 @g(i32) #0 cold

define internal i32 @count(i32 %n, i32) noinline {
  br label %loop

loop:                                             ; preds = %1, %loop
  %i = phi i32 [ %0, %1 ], [ %next, %loop ]
  %2 = atomicrmw add ptr @hits, i32 1 monotonic
  %next = add i32 %i, %2
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %3, !llvm.loop !2

3:                                                ; preds = %loop
  ret i32 %next
}

attributes #0 = { nounwind alignstack=8 "size"="1" }
attributes #1 = { nounwind alignstack=8 }

!list = !{!0}
!0 = !{!"old"}
!1 = !{!"new"}
!2 = distinct !{!2}

!list = !{!1}
`;

it('adds globals, functions, attributes and metadata, and leaves the rest as it was', () => {
  expect(instrumented().print()).toBe(INSTRUMENTED);
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  expect(instrumented(crlf(PROGRAM)).print()).toBe(crlf(INSTRUMENTED));
});

it('shows the edits in the model', () => {
  const module = instrumented();
  const [func, counter] = module.functions;
  expect(module.verify()).toEqual([]);
  expect([func.attributes.get('size'), module.global('g').attributes.get('size')]).toEqual([
    '2',
    '1',
  ]);
  expect(func.arguments.map(({ text }) => text)).toEqual(['ptr %p', 'i32 inreg %0']);
  expect(func.global.parameters[1].attributes.has('inreg')).toBe(true);
  expect(func.metadata('note').operands).toEqual(['new']);
  expect(module.namedMetadata('list').map(({ ref }) => ref)).toEqual(['!0', '!1']);
  expect(counter.graph.successors).toEqual([[1], [1, 2], []]);
  expect(counter.arguments[0].text).toBe('i32 %n');
  expect(module.define(COUNTER)).toBe(counter.global);
  for (const each of module.functions) expect(INSTRUMENTED).toContain(each.print());
  module.addAttribute(func, '"target-cpu"="big"');
  expect(func.targetSpec.cpu).toBe('big');
});

it.each([
  ["'@old' is defined twice", (module) => module.define('@old = global i32 1')],
  ["'@missing' is not defined", (module) => module.define('@p = global ptr @missing')],
  ["'%a' is defined twice", (m) => m.define('define void @h() {\na: br label %a\na: ret void }')],
  ["expected 'define'", (module) => module.define('declare void @h()')],
  ['expected the end', (module) => module.addAttribute(module.functions[0], 'cold hot')],
  ['is not a call', (module) => module.addAttribute(module.functions[0].value('a'), 'cold')],
  ["without the '!'", (module) => module.addNamedMetadata('!list', module.metadataNode(0))],
])('refuses a bad edit: %s', (message, edit) => {
  expect(() => edit(read(PROGRAM))).toThrow(message);
});

it('refuses to edit the IR in a MIR file, which would not be printed', () => {
  const text = '--- |\n  define void @f() { ret void }\n...\n---\nname: f\nbody: |\n  bb.0:\n...\n';
  const { ir } = mirFormat.read(createSourceFile('f.mir', text), {});
  expect(() => ir.define('@n = global i32 0')).toThrow("can't be edited");
});

describeWithLlvm('beside opt', () => {
  const verified = (module) => runTool('opt-22', ['-passes=verify', '-S'], module.print()).stdout;

  it('means to LLVM what it means to the model', () => {
    const text = verified(instrumented());
    expect(text).toContain('attributes #0 = { nounwind alignstack=8 "size"="2" }');
    expect(text).toContain('attributes #1 = { cold nounwind alignstack=8 "size"="1" }');
    expect(text).toMatch(/^!list = !\{!\d, !\d\}$/m);
  });

  it('annotates every kind of header, call and instruction', () => {
    const module = read(input('everything.ll'));
    const node = module.addMetadata('!{i32 7}');
    const instructions = module.functions.flatMap(instructionsOf);
    const functions = module.globals.filter(
      ({ form, name }) => form === 'function' && !name.startsWith('llvm.'),
    );
    for (const owner of [...functions, ...instructions.filter(({ callee }) => callee)]) {
      module.addAttribute(owner, '"seen"');
    }
    const variables = module.globals.filter(({ form }) => form === 'variable');
    const owners = [...instructions, ...module.functions, ...variables];
    for (const owner of owners) module.setMetadata(owner, 'seen', node);
    const text = verified(module);
    expect(text.match(/!seen /g)).toHaveLength(owners.length);
    for (const { name } of functions)
      expect(read(text).global(name).attributes.has('seen')).toBe(true);
  });
});
