import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';
import { run } from './support.js';

const IR = `--- |
  @a = external addrspace(3) global [64 x i32]
  @b = external addrspace(3) global [64 x i32]
  @sized = external addrspace(3) global [0 x i32]
  @later = external addrspace(3) global [0 x i32]
  define void @f(ptr addrspace(3) %p, ptr addrspace(3) %q, ptr addrspace(3) noalias %own) {
    %inside = getelementptr i32, ptr addrspace(3) %own, i32 3
    %next = getelementptr i8, ptr addrspace(3) %p, i32 4
    %same = getelementptr i16, ptr addrspace(3) %next, i32 -2
    %odd = getelementptr i8, ptr addrspace(3) %same, i32 3
    %either = select i1 poison, ptr addrspace(3) %own, ptr addrspace(3) %p
    br label %loop
  loop:
    %walk = phi ptr addrspace(3) [ %own, %0 ], [ %step, %loop ]
    %stray = phi ptr addrspace(3) [ %own, %0 ], [ %p, %loop ]
    %step = getelementptr i8, ptr addrspace(3) %walk, i32 4
    br label %loop
  }
  !0 = distinct !{!0}
  !1 = distinct !{!1, !0}
  !2 = distinct !{!2, !0}
  !3 = !{!1}
  !4 = !{!1, !2}
  !10 = !{!"C"}
  !11 = !{!"char", !10, i64 0}
  !12 = !{!"int", !11, i64 0}
  !13 = !{!"float", !11, i64 0}
  !14 = !{!"Pair", !12, i64 0, !12, i64 4}
  !15 = !{!"Outer", !13, i64 0, !14, i64 4}
  !16 = !{!"another language"}
  !17 = !{!"real", !16}
  !18 = !{!"int", !11, i64 0}
  !20 = !{!11, !11, i64 0}
  !21 = !{!12, !12, i64 0}
  !22 = !{!13, !13, i64 0}
  !23 = !{!14, !12, i64 0}
  !24 = !{!14, !12, i64 4}
  !25 = !{!15, !12, i64 8}
  !26 = !{!17, !17, i64 0}
  !27 = !{!18, !18, i64 0}
...
`;

function block(...lines) {
  const start = [
    '%0:vgpr_32 = COPY $vgpr0',
    '%1:vgpr_32 = COPY $vgpr1',
    '%2:vreg_64 = COPY $vgpr2_vgpr3',
    '%3:sgpr_128 = IMPLICIT_DEF',
    '%4:sgpr_256 = IMPLICIT_DEF',
  ];
  let next = 10;
  const body = [...start, ...lines].map(
    (line) => `    ${line.replace('%#', () => `%${next++}`)}\n`,
  );
  return `${IR}---\nname: f\nbody: |\n  bb.0:\n${body.join('')}...\n`;
}

const read = (offset, memory = '') =>
  `%#:vgpr_32 = DS_READ_B32_gfx9 %0, ${offset}, 0, implicit $exec :: (load (s32)${memory})`;
const write = (offset, memory = '', address = '%0') =>
  `DS_WRITE_B32_gfx9 ${address}, %1, ${offset}, 0, implicit $exec :: (store (s32)${memory})`;
const global = (offset) =>
  `%#:vgpr_32 = GLOBAL_LOAD_DWORD %2, ${offset}, 0, implicit $exec :: (load (s32))`;
const flat = (offset) =>
  `%#:vgpr_32 = FLAT_LOAD_DWORD %2, ${offset}, 0, implicit $exec, implicit $flat_scr :: (load (s32))`;
const scalar = (offset) =>
  `%#:sreg_32_xm0_xexec = S_BUFFER_LOAD_DWORD_IMM %3, ${offset}, 0 :: (load (s32))`;
const buffer = (offset, swizzle = 0, memory = '') =>
  `%#:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %3, 0, ${offset}, 0, ${swizzle}, implicit $exec :: (load (s32)${memory})`;
const typed = (offset, policy = 0) =>
  `%#:vgpr_32 = TBUFFER_LOAD_FORMAT_X_OFFSET %3, 0, ${offset}, 116, ${policy}, 0, implicit $exec :: (load (s32))`;
const image = (mask, status = 0) =>
  `%#:${status ? 'vreg_64' : 'vgpr_32'} = IMAGE_LOAD_V${1 + status}_V1 %0, %4, ${mask}, 0, 0, 0, ${status}, 0, 0, 0, implicit $exec :: (load (s32))`;

async function mergesIn(lines, chip = 'gfx900', passes = 'lsopt') {
  const {
    passes: [outcome],
    diagnostics,
  } = await run(block(...lines), chip, passes);
  expect(diagnostics).toEqual([]);
  return {
    count: outcome.statistics['merged accesses made'] ?? 0,
    remarks: outcome.remarks.map((remark) => remark.message).join('\n'),
  };
}

describe('two reads around a write through another register', () => {
  it.each([
    ['', '', 0],
    [' from @a', ' into @b', 1],
    [' from @a', ' into `ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @b, i32 4)`', 1],
    [' from @a', ' into `ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @a, i32 4)`', 0],
    [' from @sized', ' into @later', 0],
    [' from @a', ' into %ir.p', 0],
    [' from %ir.q', ' into %ir.p', 0],
    [' from %ir.inside', ' into %ir.p', 1],
    [' from %ir.inside', ' into %ir.own + 12', 0],
    [' from %ir.p + 4', ' into %ir.p + 8', 1],
    [' from %ir.p + 4', ' into %ir.p + 6', 0],
    [' from `ptr addrspace(3) poison` + 4', ' into `ptr addrspace(3) poison` + 8', 0],
    [' from %ir.next', ' into %ir.p', 1],
    [' from %ir.next', ' into %ir.p + 4', 0],
    [' from %ir.same', ' into %ir.p', 0],
    [' from %ir.next', ' into %ir.odd', 0],
    [' from %ir.step', ' into %ir.p', 1],
    [' from %ir.step', ' into %ir.own', 0],
    [' from %ir.stray', ' into %ir.p', 0],
    [' from %ir.either', ' into %ir.p', 0],
    [' from %ir.p, !tbaa !21', ' into %ir.same, !tbaa !22', 0],
    [', !alias.scope !3', ', !noalias !4', 1],
    [', !noalias !4', ', !alias.scope !3', 1],
    [', !alias.scope !4', ', !noalias !3', 0],
  ])('(%s) and (%s) give %i merges', async (loaded, stored, count) => {
    expect((await mergesIn([read(0), write(0, stored, '%1'), read(4, loaded)])).count).toBe(count);
  });
});

it('leaves alone an offset that no instruction can hold', async () => {
  expect((await mergesIn([global('99999999999999999999'), global(0), global(4)])).count).toBe(1);
});

describe('type tags', () => {
  it.each([
    ['int and float', 21, 22, 1],
    ['int and char', 21, 20, 0],
    ['a field and char', 25, 20, 0],
    ['a field and its type', 24, 21, 0],
    ['two fields', 23, 24, 1],
    ['a field, and the same within another struct', 24, 25, 0],
    ['a field, and its neighbour within another struct', 23, 25, 1],
    ['two languages', 21, 26, 0],
    ['one type written twice', 21, 27, 0],
    ['int and what is no tag', 21, 3, 0],
  ])('%s', async (_, first, second, count) => {
    for (const [loaded, stored] of [
      [first, second],
      [second, first],
    ]) {
      const store = write(0, ` into %ir.q, !tbaa !${stored}`, '%1');
      const load = read(4, ` from %ir.p, !tbaa !${loaded}`);
      expect((await mergesIn([read(0), store, load])).count).toBe(count);
    }
  });
});

describe('a near miss says what stopped it', () => {
  it.each([
    [[read(0), 'ATOMIC_FENCE 4, 2', read(4)], /ATOMIC_FENCE on line \d+ may order memory/],
    [[read(0), 'NEW_OPCODE', read(4)], /NEW_OPCODE on line \d+ may order memory/],
    [[read(0), 'INLINEASM &"", 1', read(4)], /INLINEASM/],
    [[read(0), global(0).replace('load', 'volatile load'), read(4)], /is volatile/],
    [[read(0), global(0).replace('load', 'load acquire'), read(4)], /is atomic/],
    [[read(0), global(0).replace(/ ::.*/, ''), read(4)], /has no memory operand/],
    [[read(0), '$exec_lo = S_MOV_B32 1', read(4)], /writes exec_lo/],
    [
      [
        read(0),
        'V_CMPX_EQ_U32_e32 0, %0, implicit-def $vcc, implicit-def dead $exec, implicit $exec',
        read(4),
      ],
      /writes exec/,
    ],
    [[read(0), write(4), read(4)], /may write the same memory/],
    [[write(0), read(0), write(4)], /may read the same memory/],
    [[read(0), read(1028)], /too far apart/],
    [[read(256), read(-504)], /too far apart/],
    [[read(0), read(6)], /not a multiple of 4/],
    [[buffer(0), buffer(4, 1)], /swizzled/],
    [[buffer(0, 0, ', addrspace 5'), buffer(4, 0, ', addrspace 5')], /scratch memory is swizzled/],
    [[typed(0), typed(4, 1)], /cache policies/],
    [[image(1), image(2, 1)], /TFE/],
    [[image(1, 1), image(2)], /TFE/],
    [[global(-4), flat(0)], /a flat access can't have the offset -4/],
  ])('%#: $1', async (lines, reason) => {
    expect(await mergesIn(lines)).toEqual({ count: 0, remarks: expect.stringMatching(reason) });
  });

  it('names the window', async () => {
    const lines = [write(0), global(0), global(8), write(4)];
    expect((await mergesIn(lines, 'gfx900', 'lsopt<window=2>')).count).toBe(1);
    expect((await mergesIn(lines, 'gfx900', 'lsopt<window=1>')).remarks).toMatch(/option 'window'/);
  });
});

describe('merges go on', () => {
  it.each([
    [
      'past a write to the mode',
      [read(0), 'S_DENORM_MODE 15, implicit-def $mode, implicit $mode', read(4)],
      1,
    ],
    ['past inline assembly without effects', [read(0), 'INLINEASM &"", 0', read(4)], 1],
    ['past a write to exec, for scalar loads', [scalar(0), '$exec = S_MOV_B64 1', scalar(4)], 1],
    ['with repeated addresses', [write(0), write(4), write(0), write(4), write(0), write(4)], 3],
    ['around a blocked pair', [read(0), read(8), write(4), read(4), read(12)], 2],
    ['with a far partner', [read(0), read(1028), read(4096)], 1],
  ])('%s', async (_, lines, count) => expect((await mergesIn(lines)).count).toBe(count));
});

describe('each class has a switch', () => {
  it.each([
    ['ds', [read(0), read(4)]],
    ['scalar', [scalar(0), scalar(4)]],
    ['buffer', [buffer(0), buffer(4)]],
    ['tbuffer', [typed(0), typed(4)]],
    ['global', [global(0), global(4)]],
    ['flat', [flat(0), flat(4)]],
    ['image', [image(1), image(4)]],
  ])('%s', async (name, lines) => {
    expect((await mergesIn(lines)).count).toBe(1);
    const off = await mergesIn(lines, 'gfx900', `lsopt<no-${name}>`);
    expect(off).toEqual({ count: 0, remarks: expect.stringContaining(`'${name}' is off`) });
  });
});

describe('other input', () => {
  it.each([
    ['allocated code', 'name: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n', /runs on MIR .* but this is/],
    [
      'a register defined twice',
      block('%0:vgpr_32 = COPY %1'),
      /needs SSA form.*'%0' more than once/,
    ],
    [
      'a false claim of SSA form',
      block(read(0), '%0:vgpr_32 = COPY %1', read(4)).replace('body', 'isSSA: true\nbody'),
      /needs SSA form/,
    ],
  ])('is refused: %s', async (_, text, message) => {
    const { status, diagnostics } = await run(text, 'gfx900');
    expect([status, diagnostics[0].message]).toEqual([2, expect.stringMatching(message)]);
  });

  it('is left alone at optnone', async () => {
    const text = block(read(0), read(4)).replace('%own) {', '%own) noinline optnone {');
    expect((await run(text, 'gfx900')).output).toBe(text);
  });
});

describeWithLlvm('lsopt on IR that llc selects', () => {
  it('pairs writes from AGPRs', async () => {
    const ir = readFileSync(new URL('write2-from-agprs.ll', import.meta.url), 'utf8');
    const llc = (flags, input) =>
      runTool('llc-22', ['-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx942', ...flags, '-o', '-'], input)
        .stdout;
    const { output } = await run(llc(['-stop-before=si-load-store-opt'], ir), 'gfx942');
    const assembly = llc(
      ['-x=mir', '-start-after=si-load-store-opt', '-verify-machineinstrs'],
      output,
    );
    expect(assembly.match(/ds_write\w+ v0, [av]/g)).toEqual([
      'ds_write2_b32 v0, a',
      'ds_write2_b32 v0, v',
    ]);
  });
});

describe('a 64-bit shift and add', () => {
  const loads = (shift) =>
    block(
      '%5:sreg_64 = S_MOV_B64 8',
      `%6:vreg_64_align2 = V_LSHL_ADD_U64_e64 %2, ${shift}, %5, implicit $exec`,
      global(0),
      global(0).replace('%2', '%6'),
    );

  it.each([
    ['0', 1],
    ['%0', undefined],
  ])('is a plain sum only if the shift is the number 0: %s', async (shift, promoted) => {
    const { passes } = await run(loads(shift), 'gfx942');
    expect(passes[0].statistics['offsets promoted']).toBe(promoted);
  });
});
