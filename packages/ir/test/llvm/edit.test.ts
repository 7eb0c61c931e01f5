import { createRandom } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';
import { input, instructionsOf, read } from './support.js';

const lines = (...all) => `${all.join('\n')}\n`;

function edited(text, edit) {
  const module = read(text);
  edit(module.functions[0], module);
  expect(module.verify()).toEqual([]);
  return module.print();
}

const named = lines(
  'define i32 @f(i32 %a) {',
  'entry:',
  '\t; before',
  '\t%x = add  i32 %a, 1 ; beside',
  '\t%y = mul i32 %x, %x',
  '\tret i32 %y',
  '}',
);

const unnamed = lines(
  '%2 = type { i32 }',
  'define i32 @f(i32 %0) {',
  '  %2 = add i32 %0, 1',
  '    #dbg_value(i32 %2, !0, !DIExpression(), !0)',
  '  br label %3',
  '',
  '3:                                                ; preds = %1',
  '  %4 = phi i32 [ %2, %1 ]',
  '  %5 = insertvalue %2 poison, i32 %2, 0',
  '  ret i32 %4',
  '}',
  '!0 = !{}',
);

describe('editing LLVM IR', () => {
  it.each(['\r\n', '\r'])('changes only the edited lines, and ends new ones in %j', (end) => {
    const saved = (text) => text.replaceAll('\n', end);
    const output = edited(saved(named), (func) => {
      const x = func.value('x');
      func.insertAfter(x, `${func.freshName('x')} = sub i32 %x, 2`);
      func.setOperand(x, 1, '5');
      func.setOperand(func.value('y'), 0, '%x1');
    });
    const expected = named
      .replace('1 ; beside', '5 ; beside\n\t%x1 = sub i32 %x, 2')
      .replace('%x, %x', '%x1, %x');
    expect(output).toBe(saved(expected));
  });

  it('keeps users up to date', () => {
    edited(named, (func) => {
      const [x, y] = [func.value('x'), func.value('y')];
      const held = x.users;
      func.replaceAllUses(x, func.arguments[0]);
      expect([held.length, x.users.length, func.arguments[0].users.length]).toEqual([1, 0, 2]);
      func.erase(x);
      expect(func.arguments[0].users.map(({ text }) => text)).toEqual([y.text]);
      expect(y.text).toBe('%y = mul i32 %a, %a');
    });
  });

  it('lets an edit use a value that a later edit defines', () => {
    edited(named, (func) => {
      const y = func.value('y');
      func.replace(y, 'mul i32 %later, 2');
      const later = func.insertBefore(y, '%later = add i32 %a, 2');
      expect(y.operands[0]).toBe(later);
    });
  });

  it('gives the uses of an erased value to a new one of its name', () => {
    edited(named, (func) => {
      func.erase(func.value('x'));
      const again = func.insertBefore(func.value('y'), '%x = sub i32 %a, 1');
      expect(again.users).toEqual([func.value('y')]);
    });
  });

  it('renumbers values, labels, comments and debug records, but not types', () => {
    const output = edited(unnamed, (func) => {
      func.insertBefore(func.value('2'), 'freeze i32 %0');
      func.splitBlock(func.blocks[0].last);
    });
    expect(output).toBe(
      lines(
        '%2 = type { i32 }',
        'define i32 @f(i32 %0) {',
        '  %2 = freeze i32 %0',
        '  %3 = add i32 %0, 1',
        '  br label %4',
        '',
        '4:                                                ; preds = %1',
        '    #dbg_value(i32 %3, !0, !DIExpression(), !0)',
        '  br label %5',
        '',
        '5:                                                ; preds = %4',
        '  %6 = phi i32 [ %3, %4 ]',
        '  %7 = insertvalue %2 poison, i32 %3, 0',
        '  ret i32 %6',
        '}',
        '!0 = !{}',
      ),
    );
  });

  it('makes debug records follow a replaced value', () => {
    const output = edited(unnamed, (func) => {
      func.replaceAllUses(func.value('2'), '7');
      func.erase(func.value('2'));
    });
    expect(output).toContain('#dbg_value(i32 7,');
    expect(output).toContain('%3 = phi i32 [ 7, %1 ]');
  });

  it('adds each declaration and node once', () => {
    const output = edited(named, (_, module) => {
      expect(module.declare('declare void @g()')).toBe(module.declare('declare void @g()'));
      expect(module.addMetadata('!{}')).toBe(module.addMetadata('!{}'));
    });
    expect(output).toBe(named + lines('', 'declare void @g()', '', '!0 = !{}'));
  });

  it('refuses a name that is taken, and text that is not one instruction', () => {
    const [func] = read(named).functions;
    const y = func.value('y');
    expect(() => func.insertBefore(y, '%x = add i32 1, 1')).toThrow("'%x' is defined twice");
    expect(() => func.insertBefore(y, 'unreachable unreachable')).toThrow('expected the end');
    expect(() => func.replace(y, '%z = add i32 1, 1')).toThrow("must keep the name '%y'");
    expect(func.module.print()).toBe(named);
  });
});

describeWithLlvm('random edits of LLVM IR', () => {
  function editAtRandom(func, random) {
    const at = random.pick(instructionsOf(func));
    if (/^(phi|landingpad|catch|cleanup)/.test(at.opcode)) return;
    const hint = random.pick(['', '', 'new name']);
    if (random.chance(0.3)) func.splitBlock(at, hint);
    else if (random.chance(0.5)) func.insertBefore(at, `${func.freshName(hint)} = add i8 1, 2`);
    else if (!at.isTerminator && at.type.kind !== 'token') {
      if (at.type.kind !== 'void') func.replaceAllUses(at, 'poison');
      func.erase(at);
    }
  }

  it.each([1, 2, 3, 4, 5, 6, 7, 8])('give IR that LLVM accepts, seed %i', (seed) => {
    const random = createRandom(seed);
    const module = read(input('everything.ll'));
    for (let count = 0; count < 150; count++) editAtRandom(random.pick(module.functions), random);
    expect(module.verify()).toEqual([]);
    const output = module.print();
    runTool('opt-22', ['-passes=verify', '-disable-output'], output);
    const opcodes = ({ functions }) => functions.flatMap(instructionsOf).map((it) => it.opcode);
    expect(opcodes(read(output))).toEqual(opcodes(module));
  });
});
