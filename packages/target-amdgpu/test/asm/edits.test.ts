import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeWith } from '../../../../test/support/llvm.js';
import {
  failureOf,
  find,
  folderWith,
  lines,
  llvmMc,
  read,
  successorsOf,
  textsOf,
} from './support.js';

const WAIT = 's_waitcnt vmcnt(0)';

/** Edits at an instruction, and checks that the model agrees with a fresh reading of the result. */
function edit(text, start, action, { cpu = 'gfx942', nth = 0 } = {}) {
  const module = read(text, cpu);
  const at = find(module, start, nth);
  action(at.block.function, at, module.editor);
  const printed = module.print();
  const opcodes = (of) => textsOf(of).map((each) => each.split(' ')[0].toLowerCase());
  expect(opcodes(read(printed, cpu))).toEqual(opcodes(module));
  return printed;
}

const waitBefore = (text, start, options?) =>
  edit(text, start, (func, at) => func.insertBefore(at, WAIT), options);
const erase = (text, start, options?) => edit(text, start, (func, at) => func.erase(at), options);
const replace = (text, start, by) => edit(text, start, (func, at) => func.replace(at, by));

describe('the form of the source', () => {
  it('keeps indentation, comments and line ends', () => {
    expect(waitBefore('k:\r\n\tv_nop ; why\r\n\ts_endpgm', 'v_nop')).toBe(
      `k:\r\n\t${WAIT}\r\n\tv_nop ; why\r\n\ts_endpgm`,
    );
    expect(edit('  v_nop // end', 'v_nop', (func, at) => func.insertAfter(at, WAIT))).toBe(
      `  v_nop // end\n  ${WAIT}`,
    );
  });

  it('puts new code after a label on the same line', () => {
    expect(waitBefore(lines('top: v_nop ; a', '     s_branch top'), 'v_nop')).toBe(
      lines(`top: ${WAIT}`, '     v_nop ; a', '     s_branch top'),
    );
  });

  it('does not break a comment that runs over lines', () => {
    const text = lines('v_nop /* a', 'b */', 's_endpgm');
    expect(edit(text, 'v_nop', (func, at) => func.insertAfter(at, WAIT))).toBe(
      lines('v_nop /* a', 'b */', WAIT, 's_endpgm'),
    );
  });

  it('keeps the spelling of the fields that stay', () => {
    const text = lines('n = 2', 'S_WAITCNT lgkmcnt(n-1) & vmcnt(n) /* c */');
    expect(replace(text, 'S_WAIT', 's_waitcnt vmcnt(1) expcnt(0) lgkmcnt(1)')).toBe(
      lines('n = 2', 'S_WAITCNT lgkmcnt(n-1) & vmcnt(n-1) & expcnt(0) /* c */'),
    );
    expect(replace(lines('n = 2', 's_mov_b32 s[n], 5'), 's_mov', 's_mov_b32 s2, 6')).toBe(
      lines('n = 2', 's_mov_b32 s[n], 6'),
    );
  });

  it('leaves the label and the comment of an erased instruction', () => {
    expect(erase(lines(`a: ${WAIT}`, 's_endpgm'), 's_wait')).toBe(lines('a:', 's_endpgm'));
    expect(erase(lines(`  ${WAIT} ; x`, 's_endpgm'), 's_wait')).toBe(lines('  ; x', 's_endpgm'));
    expect(erase(lines(`  ${WAIT}`, 's_endpgm'), 's_wait')).toBe(lines('s_endpgm'));
  });

  it('keeps several insertions in the order of the model', () => {
    const printed = edit(lines('v_nop', 's_endpgm'), 'v_nop', (func, at) => {
      const second = func.insertAfter(at, 's_sleep 2');
      func.insertAfter(at, 's_setprio 1');
      func.insertBefore(at.block.last, 's_barrier');
      func.erase(func.insertBefore(second, 's_nop 9'));
    });
    expect(printed).toBe(lines('v_nop', 's_setprio 1', 's_sleep 2', 's_barrier', 's_endpgm'));
  });
});

describe('macros', () => {
  const macro = ['.macro two r', '  v_mov_b32 v\\r, 0', '  v_not_b32 v\\r, v0', '.endm'];
  const text = lines(...macro, 'two 1', 'two 2', 's_endpgm');

  it('edits at the use when the instruction comes first', () => {
    expect(waitBefore(text, 'v_mov_b32 v2')).toBe(
      lines(...macro, 'two 1', WAIT, 'two 2', 's_endpgm'),
    );
  });

  it('edits the body otherwise, and shows that in every expansion', () => {
    const printed = edit(text, 'v_not_b32 v2', (func, at, editor) => {
      const wait = func.insertBefore(at, 's_waitcnt vmcnt(3)');
      expect(wait.next).toBe(at);
      expect(editor.copiesOf(wait).map(({ next }) => next.text)).toEqual([
        'v_not_b32 v1, v0',
        'v_not_b32 v2, v0',
      ]);
      func.replace(editor.copiesOf(wait)[0], WAIT);
      expect(wait.text).toBe(WAIT);
    });
    expect(printed).toBe(text.replace('  v_not', `  ${WAIT}\n  v_not`));
  });

  it('lists the sites from the use inwards', () => {
    const module = read(text);
    const sites = module.editor.sitesBefore(find(module, 'v_not_b32 v2'));
    expect(
      sites.map(({ position, before, copies }) => [position.line, before.text, copies]),
    ).toEqual([
      [6, 'v_mov_b32 v2, 0', 1],
      [3, 'v_not_b32 v2, v0', 2],
    ]);
  });

  it('knows that a use stands outside a loop that the macro opens', () => {
    const loop = ['.macro spin', 'again: v_nop', 's_cbranch_scc0 again', '.endm'];
    const module = read(lines(...loop, 's_barrier', 'spin', 's_endpgm'));
    const at = find(module, 'v_nop');
    const [use, body] = module.editor.sitesBefore(at);
    expect([use.block, use.before, body.before]).toEqual([
      at.block.function.blocks[0],
      undefined,
      at,
    ]);
  });

  it('raises the revision of every function that a body edit reaches', () => {
    const module = read(lines(...macro, 'a: two 1', 's_endpgm', 'b: two 2', 's_endpgm'));
    module.functions[0].insertBefore(find(module, 'v_not'), WAIT);
    expect(module.functions[1].revision).toBe(1);
  });

  it('keeps a parameter in a count that does not change', () => {
    const body = (vm) => lines('.macro w n', `s_waitcnt vmcnt(${vm}) lgkmcnt(\\n)`, '.endm', 'w 2');
    expect(replace(body(3), 's_wait', 's_waitcnt vmcnt(1) lgkmcnt(2)')).toBe(body(1));
  });

  it('refuses a line that is not always an instruction', () => {
    const module = read(lines('.macro m op', 'v_nop', '\\op', '.endm', 'm s_barrier', 'm'));
    expect(module.editor.obstacle('insert-before', find(module, 's_barrier'))).toMatch(
      /different kinds/,
    );
  });

  it('edits at the use of an included macro, but not in its body', () => {
    const folder = folderWith({ 'm.inc': lines(...macro) });
    const module = read(lines('.include "m.inc"', 'two 1'), 'gfx942', {
      name: join(folder, 'k.s'),
    });
    const [func] = module.functions;
    const { message } = failureOf(() => func.insertBefore(find(module, 'v_not'), WAIT));
    expect(message).toMatch(/it is in the included file '.*m\.inc'/);
    func.insertBefore(find(module, 'v_mov'), WAIT);
    expect(module.print()).toBe(lines('.include "m.inc"', WAIT, 'two 1'));
  });
});

describe('distances', () => {
  it('keeps numeric branches on their targets, in their own spelling', () => {
    const text = (forward, back, ...wait) =>
      lines(
        `s_cbranch_scc1 ${forward}`,
        'v_nop',
        ...wait,
        's_barrier',
        `s_cbranch_scc0 ${back}`,
        's_endpgm',
      );
    expect(waitBefore(text(3, -3), 's_barrier')).toBe(text(4, -4, WAIT));
    expect(waitBefore(text('1+2', '0xfffd'), 's_barrier')).toBe(text('1+2+1', '0xfffc', WAIT));
  });

  it('lets a branch run what is inserted at its target', () => {
    expect(waitBefore(lines('s_cbranch_scc1 1', 'v_nop', 's_endpgm'), 's_endpgm')).toBe(
      lines('s_cbranch_scc1 1', 'v_nop', WAIT, 's_endpgm'),
    );
  });

  it('lets alignment take up the growth', () => {
    const text = (...wait) => lines('s_cbranch_scc1 3', ...wait, 'v_nop', '.p2align 4', 's_endpgm');
    expect(waitBefore(text(), 'v_nop')).toBe(text(WAIT));
  });

  it('changes a branch in a macro if every use needs the same', () => {
    const text = (n, ...wait) =>
      lines('.macro m', `s_cbranch_scc1 ${n}`, ...wait, 'v_nop', '.endm', 'm', 'm', 's_endpgm');
    expect(waitBefore(text(1), 'v_nop')).toBe(text(2, WAIT));
  });

  it('refuses where the uses of a branch would differ', () => {
    const skip = ['.macro skip', 's_cbranch_scc1 1', '.endm'];
    const module = read(lines(...skip, 'skip', 'v_nop', 'skip', 's_barrier', 's_endpgm'));
    expect(module.editor.obstacle('insert-before', find(module, 'v_nop'))).toMatch(
      /counts the bytes/,
    );
    expect(module.editor.obstacle('insert-before', find(module, 's_endpgm'))).toBeUndefined();
  });

  it('moves the addends after s_getpc', () => {
    const text = (low, high, first = [], second = []) =>
      lines(
        's_getpc_b64 s[4:5]',
        ...first,
        `s_add_u32 s4, s4, t@rel32@lo+${low}`,
        ...second,
        `s_addc_u32 s5, s5, t@rel32@hi+${high}`,
      );
    expect(waitBefore(text(4, 12), 's_add_u32')).toBe(text(8, 16, [WAIT]));
    expect(waitBefore(text(4, 12), 's_addc_u32')).toBe(text(4, 16, [], [WAIT]));
  });

  it.each([
    ['data in another section', 's5', []],
    ['a copy of the high half', 's7', ['s_mov_b32 s7, s5']],
  ])('moves both addends for %s', (_, high, copy) => {
    const text = (bytes, ...wait) =>
      lines(
        's_getpc_b64 s[4:5]',
        ...copy,
        ...wait,
        `s_add_u32 s4, s4, t@rel32@lo+${bytes + 4 * copy.length}`,
        `s_addc_u32 s5, ${high}, t@rel32@hi+${bytes + 4 * copy.length + 8}`,
        's_endpgm',
        '.rodata',
        't: .long 1',
      );
    expect(waitBefore(text(4), 's_add_u32')).toBe(text(8, WAIT));
  });

  it('keeps a long branch with a numeric distance, even as its literal appears', () => {
    const text = (distance, ...wait) =>
      lines(
        's_getpc_b64 s[4:5]',
        `s_add_u32 s4, s4, ${distance}`,
        's_addc_u32 s5, s5, 0',
        's_cbranch_scc0 near',
        's_setpc_b64 s[4:5]',
        'near:',
        ...wait,
        's_barrier',
        '.fill 11, 4, 0xbf800000',
        's_endpgm',
      );
    const printed = waitBefore(text(64), 's_barrier');
    expect(printed).toBe(text(72, WAIT));
    expect(waitBefore(text('lit(68)'), 's_barrier')).toBe(text('lit(72)', WAIT));
    expect(successorsOf(find(read(printed), 's_setpc'))).toEqual(['s_endpgm']);
  });

  it('keeps the addend beside a label that counts from its own literal', () => {
    const text = (addend, ...wait) =>
      lines(
        's_getpc_b64 s[4:5]',
        ...wait,
        `s_add_i32 s6, far, ${addend}`,
        's_add_u32 s4, s4, s6',
        's_setpc_b64 s[4:5]',
        'far: s_endpgm',
      );
    expect(waitBefore(text(4), 's_add_i32')).toBe(text(8, WAIT));
  });

  it('refuses to move code that an unfollowed jump may count', () => {
    const module = read(
      lines('s_getpc_b64 s[4:5]', 's_add_u32 s4, s4, s9', 's_setpc_b64 s[4:5]', 'v_nop'),
    );
    expect(module.editor.obstacle('insert-before', find(module, 'v_nop'))).toMatch(
      /can't be followed/,
    );
  });
});

describeWith(['llvm-mc-22'], 'the reach of a branch', () => {
  it('is extended by an island when an insertion uses it up', () => {
    const nops = '.fill 16383, 4, 0xbf800000';
    const module = read(lines('s_cbranch_scc0 far', nops, 's_barrier', nops, 'far: s_endpgm'));
    module.functions[0].insertAfter(find(module, 's_cbranch'), WAIT);
    const island = ['s_branch .Lgpuc_1', '.Lgpuc_0:', 's_branch far', '.Lgpuc_1:'];
    const printed = lines(
      's_cbranch_scc0 .Lgpuc_0',
      WAIT,
      nops,
      ...island,
      's_barrier',
      nops,
      'far: s_endpgm',
    );
    expect(module.print()).toBe(printed);
    expect(llvmMc(printed, 'gfx942', '-filetype=obj')).toContain('ELF');
  });
});

describe('clauses, delays and hazards', () => {
  const gfx11 = { cpu: 'gfx1100' };
  const loads = [1, 2, 3, 4, 5].map((n) => `global_load_b32 v${n}, v0, s[0:1]`);
  const clause = lines('s_clause 0x4', ...loads);

  it('splits a clause and counts both parts', () => {
    expect(waitBefore(clause, loads[2], gfx11)).toBe(
      lines('s_clause 0x1', ...loads.slice(0, 2), WAIT, 's_clause 0x2', ...loads.slice(2)),
    );
    expect(waitBefore(clause, loads[4], gfx11)).toBe(
      lines('s_clause 0x3', ...loads.slice(0, 4), WAIT, loads[4]),
    );
    expect(waitBefore(clause, loads[1], gfx11)).toBe(
      lines(loads[0], WAIT, 's_clause 0x3', ...loads.slice(1)),
    );
  });

  it('goes ahead of a clause or a delay that the anchor opens', () => {
    expect(waitBefore(clause, loads[0], gfx11)).toBe(`${WAIT}\n${clause}`);
    const delayed = lines('s_delay_alu instid0(VALU_DEP_1)', 'v_nop');
    expect(waitBefore(delayed, 'v_nop', gfx11)).toBe(`${WAIT}\n${delayed}`);
  });

  it("keeps a delay's skip on its instruction", () => {
    const text = (skip, ...wait) =>
      lines(
        `s_delay_alu instid0(VALU_DEP_1) | instskip(${skip}) | instid1(VALU_DEP_2)`,
        'v_nop',
        ...wait,
        'v_not_b32 v1, v2',
      );
    expect(waitBefore(text('NEXT'), 'v_not', gfx11)).toBe(text('SKIP_1', WAIT));
    expect(erase(text('SKIP_1', WAIT), 's_wait', gfx11)).toBe(text('NEXT'));
    expect(waitBefore(text('SKIP_4'), 'v_not', gfx11)).toMatch(
      /^s_delay_alu instid0\(VALU_DEP_1\)\n/,
    );
  });

  it.each([
    ['v_readfirstlane_b32 s4, v0', 'global_load_dword v1, v0, s[4:5]'],
    ['v_mfma_f32_4x4x1_16b_f32 a[0:3], v1, v2, a[0:3]', 'v_accvgpr_read_b32 v0, a1'],
    ['s_mov_b32 m0, s4', 's_sendmsg 1'],
    ['v_cmp_eq_u32 vcc, v0, v1', 'v_div_fmas_f32 v2, v3, v4, v5'],
  ])('leaves an s_nop between %s and %s', (first, second) => {
    expect(erase(lines(first, WAIT, second), 's_wait')).toBe(lines(first, 's_nop 0', second));
  });

  it('sees a hazard across an edge, and lets an insertion take the place of the s_nop', () => {
    const text = (middle) =>
      lines('top:', middle, 'v_mov_b32 v1, v2 row_shr:1', 'v_not_b32 v2, v3', 's_branch top');
    expect(erase(text(WAIT), 's_wait')).toBe(text('s_nop 0'));
    const printed = edit(text(WAIT), 's_wait', (func, at) => {
      func.erase(at);
      func.insertBefore(at.next, 's_barrier');
    });
    expect(printed).toBe(text('s_barrier'));
  });
});

describe('branches', () => {
  it('drops the edge of an erased branch', () => {
    edit(lines('s_cbranch_execz out', 'v_nop', 'out: s_endpgm'), 's_cbranch', (func, at) => {
      expect(func.graph.successors[0]).toHaveLength(2);
      func.erase(at);
      expect(func.graph.successors[0]).toEqual([1]);
    });
  });

  it('adds a label and a branch to it in the middle of a block', () => {
    const printed = edit(lines('  s_barrier', '  v_nop', '  s_endpgm'), 's_barrier', (func, at) => {
      const branch = func.insertAfter(at, `s_cbranch_execz ${func.labelBefore(at.block.last)}`);
      expect(successorsOf(branch)).toEqual(['s_endpgm', 'v_nop']);
    });
    expect(printed).toBe(
      lines('  s_barrier', '  s_cbranch_execz .Lgpuc_0', '  v_nop', '.Lgpuc_0:', '  s_endpgm'),
    );
  });

  it('edits every copy of a subroutine', () => {
    const text = (...wait) =>
      lines(
        's_call_b64 s[4:5], sub',
        's_call_b64 s[4:5], sub',
        's_endpgm',
        'sub:',
        ...wait,
        'v_nop',
        's_setpc_b64 s[4:5]',
      );
    expect(waitBefore(text(), 'v_nop', { nth: 1 })).toBe(text(WAIT));
  });
});

describe('words', () => {
  it('splits a list of words, and patches a branch among them', () => {
    const text = lines('.long 0xBF850003, 0xdc508000, 0x027f0000, 0x02060502, 0xbf810000');
    expect(waitBefore(text, 'v_add')).toBe(
      lines('.long 0xBF850004, 0xdc508000, 0x027f0000', WAIT, '.long 0x02060502, 0xbf810000'),
    );
  });

  it('replaces a word that has its line to itself, and no other', () => {
    expect(replace(lines('.long 0xbf8c0f71 // w'), 's_wait', WAIT)).toBe(lines(`${WAIT} // w`));
    const module = read(lines('.long 0xbf8c0f71, 0xbf810000'));
    expect(module.editor.obstacle('replace', find(module, 's_wait'))).toMatch(/spelled as data/);
  });

  it("refuses data that can't be split", () => {
    const module = read(lines('.quad 0xbf810000bf8a0000'));
    expect(module.editor.obstacle('insert-before', find(module, 's_endpgm'))).toMatch(
      /can't be split/,
    );
  });
});
