import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { assembled, find, folderWith, instructionsOf, lines, read, reprint } from './support.js';

const expand = (text, cpu?, options?) => instructionsOf(read(text, cpu, options)).map(reprint);
const values = (...all) => all.map((value) => `s_mov_b32 s0, ${value}`);
const emit = (expression) => `s_mov_b32 s0, ${expression}`;
const THREE = ['.macro m a=7, b=8, c=9', emit('\\a'), emit('\\b'), emit('\\c'), '.endm'];

/** Each is a source and what it expands to; llvm-mc must agree. */
const CASES = {
  'precedence and truth': [
    [
      '1|2+3',
      '2*3<<1',
      '1<2',
      '1&&2',
      '!0',
      '7/-2',
      '-7%4',
      '1!2',
      '3^1+1',
      '1==1&&2',
      '-1>>60',
      '~5',
    ].map(emit),
    values(6, 12, -1, 1, 1, -3, -3, -3, 3, 1, 15, -6),
  ],
  numbers: [
    ['010', '0b11', '0X1F', "'a'", "';'", '10U', 'max(1,4,2)', 'alignto(5,4)', '(1<<40)>>38'].map(
      emit,
    ),
    values(8, 3, 31, 97, 59, 10, 4, 8, 4),
  ],
  reassignment: [
    ['x = 1', emit('x'), '.set x, x+1', emit('x'), '.equ x, x*5', 'x=x+1', emit('x')],
    values(1, 2, 11),
  ],
  'a symbol set from a later one': [['a = b+1', 'b = 1', emit('a')], values(2)],
  'symbolic registers': [
    [
      'n = 2',
      'ds_read_b64 v[n*2 : n*2+1], v[n] offset:n*8+4',
      'v_accvgpr_read_b32 v0, acc[n]',
      's_mov_b64 [s2,s3], [vcc_lo,vcc_hi]',
    ],
    ['ds_read_b64 v[4:5], v2 offset:20', 'v_accvgpr_read_b32 v0, a2', 's_mov_b64 s[2:3], vcc'],
  ],
  'source modifiers': [
    ['V_FMA_F32 v0, -|v1|, abs(v2), -1.0 clamp', 'v_add_f32_e64 v0, neg(s1), |2.0| mul:2'],
    ['v_fma_f32 v0, -|v1|, abs(v2), -1.0 clamp', 'v_add_f32_e64 v0, neg(s1), |2.0| mul:2'],
  ],
  'optional commas, and a symbol named like a flag': [
    [
      'lds = 4',
      'v_mov_b32 v0 v1',
      emit('lds'),
      'buffer_load_dword v0, v1, s[0:3], 0, offen, offset:lds',
    ],
    ['v_mov_b32 v0, v1', emit(4), 'buffer_load_dword v0, v1, s[0:3], 0 offen offset:4'],
  ],
  waits: [
    ['s_waitcnt vmcnt(1+1) & lgkmcnt(0)', 's_waitcnt vmcnt(0), expcnt(1)', 's_waitcnt 0xc000|0x7f'],
    ['s_waitcnt vmcnt(2) lgkmcnt(0)', 's_waitcnt vmcnt(0) expcnt(1)', 's_waitcnt 49279'],
  ],
  comments: [
    ['# a', `${emit(1)} // b`, `/* c`, `*/ ${emit('2 /* d */ + 1')} ; e /* f`, emit('8/2')],
    values(1, 3, 4),
  ],
  'arguments split at spaces but not at operators': [
    [...THREE, 'm 1 2 3', 'm 1 + 2 3', 'm 4 -1, (1 + 1)', 'm ,,1', 'm c=1, a = 2', 'm "1 + 4"'],
    values(1, 2, 3, 3, 3, 9, 3, 2, 9, 7, 8, 1, 2, 8, 1, 5, 8, 9),
  ],
  'the rest of the arguments, and recursion': [
    [
      '.macro each a, r:vararg',
      emit('\\a'),
      '.ifnb \\r',
      'each \\r',
      '.endif',
      '.endm',
      'each 1, 2, 3',
    ],
    values(1, 2, 3),
  ],
  'pasting and counters': [
    [
      'x1y = 5',
      '.macro .m n',
      emit('x\\n\\()y'),
      emit('\\@'),
      emit('\\+'),
      '.endm',
      '.m 1',
      '.m 1',
    ],
    values(5, 0, 0, 5, 1, 1),
  ],
  'macros that define macros': [
    [
      '.macro outer n',
      '.macro in\\n v',
      emit('\\n*\\v'),
      '.endm',
      '.endm',
      'outer 3',
      'in3 2',
      '.purgem in3',
      'outer 3',
      'in3 3',
    ],
    values(6, 9),
  ],
  'a macro in place of an instruction, left early': [
    ['.macro v_nop n', '.if \\n', '.exitm', '.endif', emit(1), '.endm', 'v_nop 1', 'v_nop 0'],
    values(1),
  ],
  repetitions: [
    [
      'i = 0',
      '.rept 2',
      '.irp n, 10, 20',
      emit('\\n+i'),
      '.endr',
      'i = i+1',
      '.endr',
      '.irpc d, 45',
      emit('\\d'),
      '.endr',
      '.rept 0',
      emit(0),
      '.endr',
    ],
    values(10, 20, 11, 21, 4, 5),
  ],
  conditions: [
    [
      'x = 2',
      '.if x == 1',
      'junk (',
      '.if undefined',
      '.endif',
      '.elseif x == 2',
      emit(1),
      '.else',
      emit(0),
      '.endif',
      '.ifndef y',
      emit(2),
      '.endif',
      '.ifc a , a',
      emit(3),
      '.endif',
      '.IFGT x-2',
      emit(0),
      '.ELSE',
      emit(4),
      '.ENDIF',
    ],
    values(1, 2, 3, 4),
  ],
  altmacro: [
    [
      '.altmacro',
      'x = 3',
      'r12 = 9',
      '.macro m p, q',
      emit('p+q'),
      emit('r\\p&q'),
      '.endm',
      'm %x-2, <2>',
    ],
    values(3, 9),
  ],
  'predefined symbols': [
    [
      'v_mov_b32 v5, 0',
      ...[
        'gfx_generation_number',
        'gfx_generation_minor',
        'gfx_generation_stepping',
        'next_free_vgpr',
      ].map((name) => emit(`.amdgcn.${name}`)),
    ],
    ['v_mov_b32 v5, 0', ...values(9, 0, 10, 6)],
  ],
  'the end of the file': [[emit(1), '.end', 'junk ('], values(1)],
};

describe('expansion', () => {
  it.each(Object.entries(CASES))('%s', (_, [source, expected]) => {
    expect(expand(lines(...source), 'gfx90a')).toEqual(expected);
    expect(expand(source.join('\r\n'), 'gfx90a')).toEqual(expected);
  });

  it("leaves a counter's name alone where a parameter has it too", () => {
    const text = lines('.altmacro', '.macro w vmcnt', 's_waitcnt vmcnt(\\vmcnt)', '.endm', 'w 2');
    expect(expand(text)).toEqual(['s_waitcnt vmcnt(2)']);
  });

  it('takes symbols from outside, and includes from beside the file and from -I', () => {
    const folder = folderWith({ 'a.inc': '.include "b.inc"', 'lib/b.inc': emit('N') });
    const options = {
      name: join(folder, 'k.s'),
      includeDirectories: [join(folder, 'lib')],
      symbols: { N: '0x10' },
    };
    const module = read('.include "a.inc"', 'gfx942', options);
    expect(instructionsOf(module).map(reprint)).toEqual(values(16));
    expect(find(module, 's_mov').location).toMatchObject({
      file: join(folder, 'lib/b.inc'),
      line: 1,
    });
  });

  it('places an instruction at its outermost macro use, with the way in', () => {
    const text = lines(
      '.macro in',
      '  x: v_nop',
      '.endm',
      '.macro out',
      '.rept 1',
      ' in',
      '.endr',
      '.endm',
      '.rept 1',
      '   out',
      's_barrier',
      '.endr',
    );
    const module = read(text);
    const { line, column, macroStack } = find(module, 'v_nop').location;
    expect([line, column]).toEqual([10, 4]);
    expect(macroStack.map(({ name, position }) => [name, position.line, position.column])).toEqual([
      ['macro out', 5, 1],
      ['.rept', 6, 2],
      ['macro in', 2, 6],
    ]);
    expect(find(module, 's_barrier').location).toEqual({
      file: 'k.s',
      line: 11,
      column: 1,
      sourceLine: 's_barrier',
    });
  });

  it('decodes halves, lists and both operations of a dual instruction', () => {
    const text = [
      'v_add_f16 v0.h, v1.l, 0.5',
      'image_sample v[0:3], [v4, v9], s[0:7], s[8:11] dmask:15 dim:2D',
      'v_dual_mov_b32 v0, 1 :: v_dual_add_f32 v1, s2, v3',
    ];
    expect(expand(lines(...text), 'gfx1100')).toEqual(text);
  });
});

describeWithLlvm('expansion beside llvm-mc', () => {
  it.each(Object.entries(CASES))('%s', (_, [source, expected]) => {
    const bytes = (text) => assembled(lines(...text), 'gfx90a').map((each) => each.bytes);
    expect(bytes(source)).toEqual(bytes(expected));
  });
});
