import { join } from 'node:path';
import { isGpucError } from '@gpuc/ir';
import { createRandom } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { failureOf, folderWith, instructionsOf, lines, read, textsOf } from './support.js';

describe('bad input', () => {
  it.each([
    ['x86', ['.text', 'main:', '  pushq %rbp', '  ret'], /not AMDGPU assembly/, 3],
    ['PTX', ['.version 7.0', '.target sm_80'], /not AMDGPU assembly/, 2],
    ['an unknown chip', ['.amdgcn_target "amdgcn-amd-amdhsa--gfx9420"'], /unknown AMDGPU chip/, 1],
    ['an undefined label', ['v_nop', 's_branch nowhere'], /label 'nowhere' is not defined/, 2],
    ['a label defined twice', ['a: v_nop', 'a: v_nop'], /already defined/, 2],
    ['an undefined symbol', ['.if N > 1', '.endif'], /'N' has no value.*--defsym/, 1],
    ['an undefined register', ['v_nop', 'v_mov_b32 v[x], 0'], /'x' has no value/, 2],
    ['an undefined last register', ['s_mov_b64 s [0:1+x], 0'], /'x' has no value/, 1],
    [
      'one that a macro builds',
      ['.macro m f', 'v_mov_b32 \\f[x], 0', '.endm', 'm v'],
      /'x' has/,
      4,
    ],
    ['an undefined macro', ['v_nop', '.Load_tile 1'], /'.Load_tile' is neither/, 2],
    ['a missing include', ['.include "gone.inc"'], /can't find .*'gone.inc'.*-I/, 1],
    ['an open condition', ['v_nop', '.if 1', 'v_nop'], /no matching '.endif'/, 2],
    ['an open macro', ['.macro m', 'v_nop'], /no matching '.endm'/, 1],
    ['an open repetition', ['.rept 2', 'v_nop'], /no matching '.endr'/, 1],
    ['an open comment', ['v_nop /* a'], /never closed/, 1],
    ['an open descriptor', ['v_nop', '.amdhsa_kernel k'], /no matching '.end_amdhsa_kernel'/, 2],
    ['a truncated function', ['.type k,@function', 'k:', 'v_nop'], /truncated/, 3],
    ['too many arguments', ['.macro m a', '.endm', 'm 1, 2'], /too many arguments/, 3],
    ["the file's own check", ['.macro m', '.error "N is odd"', '.endm', 'm'], /N is odd/, 4],
    ['old Mac line ends', ['; a\rv_nop'], /carriage return/, 1],
    ['a division by zero', ['x = 1/0'], /division by zero/, 1],
    ['a recursive macro', ['.macro m', 'm', '.endm', 'm'], /nest more than 256 deep/, 4],
    ['a huge repetition', ['.rept 1000000000', 'v_nop', '.endr'], /limit of 3,000,000 lines/, 1],
    ['text that doubles', ['.macro m a', 'm \\a\\a', '.endm', 'm x'], /more than 1000000 char/, 4],
    ['deep parentheses', [`x = ${'('.repeat(100_000)}`], /nest at most/, 1],
  ])('names %s and its place', (_, text, message, line) => {
    expect(failureOf(() => read(lines(...text)))).toMatchObject({
      message: expect.stringMatching(message),
      line,
    });
  });

  it('stops repetitions that multiply', () => {
    const text = lines('.rept 100000', '.rept 100000', 'v_nop', '.endr', '.endr');
    expect(failureOf(() => read(text)).rule).toBe('limit');
  }, 60_000);

  it('stops a file that includes itself', () => {
    const name = join(folderWith({ 'k.s': '.include "k.s"' }), 'k.s');
    expect(failureOf(() => read('.include "k.s"', 'gfx942', { name })).message).toMatch(
      /more than 64 deep/,
    );
  });

  it('asks for the chip where a symbol depends on it', () => {
    const text = '.if .amdgcn.gfx_generation_number == 9\n.endif';
    expect(failureOf(() => read(text, 'gfx942', { target: {} })).message).toMatch(/--mcpu/);
  });

  it.each([
    ['v_mov_b32 v[3:1], 0', /no register v\[3:1\]/],
    ['s_mov_b32 s200, 0', /no register s200/],
    ['ds_read_b64 v[0:', /expected an expression, but the line ends/],
  ])('reports the operand in %s', (text, message) => {
    expect(
      read(lines(text))
        .verify()
        .map((each) => each.message),
    ).toEqual([expect.stringMatching(message)]);
  });

  it.each([
    's_waitcnt vmcnt(n)',
    's_waitcnt n',
    's_nop n',
    's_movk_i32 s0, n',
    's_load_dword s0, s[0:1], n+4',
    'buffer_load_dword v0, v1, s[0:3], n offen',
    'ds_read_b32 v0, v1 offset:4*n',
    'ds_read_b32 v0, v1 offset:alias',
    'v_mov_b32_dpp v0, v1 row_shl:n',
    'v_mov_b32 n, v1',
  ])('names the undefined symbol in %s, though no pass asks', (text) => {
    const { message, location } = failureOf(() => read(lines('alias = n+1', text, 's_endpgm')));
    expect([message, location.line]).toEqual([expect.stringMatching(/^'n' has no value/), 2]);
  });

  it("names an undefined offset in a compiler's output once it is decoded", () => {
    const text = lines('f: ; -- Begin function f', 'ds_read_b32 v0, v1 offset:n', 's_endpgm');
    expect(read(text).verify()).toMatchObject([{ rule: 'undefined-symbol' }]);
  });

  it.each([
    's_mov_b32 s0, SCRATCH_RSRC_DWORD0',
    'v_mov_b32 v0, lds@abs32@lo',
    's_load_dword s0, s[0:1], .Lb-.La',
    'ds_read_b32 v0, v1 offset:later',
    'buffer_inv sc1',
  ])('takes %s', (text) => {
    expect(read(lines('.La:', text, '.Lb:', 's_endpgm', 'later = 4')).verify()).toEqual([]);
  });

  it.each([
    'glob',
    's_endp',
    'global_load_dw',
    'v_add_f',
    's_mov_b32',
    's_waitcnt',
    's_waitcnt vmcnt(0) &',
    's_waitcnt vmcnt(0) lgk',
    'v_add_f32 v3,',
    'v_add_f32 v3, v2, v',
    'global_load_dword v2, v[0:1], off offs',
  ])('takes a file that ends in %s for truncated', (cut) => {
    const { message, location } = failureOf(() => read(`f:\ns_nop 0\n${cut}`));
    expect(message).toBe(`the file ends in the middle of '${cut}'; is it truncated?`);
    expect(location.line).toBe(3);
  });

  it.each([
    's_endpgm',
    's_barrier',
    's_icache_inv',
    's_ttracedata',
    's_set_gpr_idx_off',
    's_mov_b32 s0, 2,',
    'v_nop',
    'buffer_inv sc1',
    's_set_gpr_idx_on s0, gpr_idx()',
    'ds_swizzle_b32 v0, v1 offset:swizzle (SWAP,1)',
    's_sleep_var from_linker',
    'global_load_b32 v0, v0, s[0:1] noscale_offset',
    'v_wmma_f32_16x16x4_f32 v[4:11], v[0:1], v[2:3], v[4:11] matrix_a_reuse',
    's_novel s0',
    's_novel\n',
    's_novel ; new',
  ])('does not take %j for truncated', (last) =>
    expect(textsOf(read(`f:\ns_nop 0\n${last}`))).toHaveLength(2),
  );

  it('gives a cycle of symbols no value', () => {
    const text = lines('a = b', 'b = a', 'v_mov_b32 v[a], 0');
    expect(failureOf(() => read(text)).message).toMatch(/'a' has no value/);
  });

  it('names an undefined register in an included file', () => {
    const name = join(folderWith({ 'a.inc': 'v_mov_b32 v[x], 0' }), 'k.s');
    expect(failureOf(() => read('.include "a.inc"', 'gfx942', { name })).message).toMatch(
      /'x' has no value/,
    );
  });

  it('takes a register whose index is defined later', () => {
    expect(read(lines('v_mov_b32 v[x], 0', 'x = 1')).verify()).toEqual([]);
  });

  it('counts registers over 20,000 sections', () => {
    const kernel = ['.section .text.k\\@,"ax"', 'v_mov_b32 v1, 0', 'n = .amdgcn.next_free_vgpr'];
    const text = lines('.macro m', ...kernel, '.endm', '.rept 20000', 'm', '.endr', 's_nop n');
    expect(instructionsOf(read(text)).at(-1).operands).toMatchObject([{ value: 2 }]);
  }, 60_000);

  it.each([
    ['a: v_nop', '.if b - a', '.endif', 'b:'],
    ['a: v_nop', '.text 1', 'b: .if b - a', '.endif'],
    ['x = y - z', '.ifdef x', '.endif'],
  ])('does not guess at a condition after %s', (...text) => {
    expect(failureOf(() => read(lines(...text))).message).toMatch(
      /no value|no distance|can't tell/,
    );
  });

  it('reads 100,000 blocks', () => {
    const text = lines(
      '.macro m',
      'l\\@: s_cbranch_scc0 l\\@',
      '.endm',
      '.rept 100000',
      'm',
      '.endr',
    );
    expect(read(text).functions[0].graph.successors).toHaveLength(100_000);
  }, 60_000);
});

describe('mutated source', () => {
  const SEED = lines(
    '.set n, 2 // count',
    '.macro acc r, k=1',
    '  v_add_f32 v[\\r], -|v1|, v[\\r+\\k] ; sum',
    'l\\@: s_waitcnt vmcnt(\\k) & lgkmcnt(0)',
    '.endm',
    '.type k,@function',
    'k: s_getpc_b64 s[4:5]',
    's_add_i32 s6, far, 4',
    's_add_u32 s4, s4, s6',
    's_cbranch_scc0 1',
    's_setpc_b64 s[4:5]',
    '.irp i, 1, 2',
    '.if \\i < n',
    'acc \\i',
    '.else',
    'ds_read_b64 v[2:3], v0 offset:8*\\i /* x */',
    '.endif',
    '.endr',
    's_call_b64 s[8:9], sub',
    's_call_b64 s[8:9], sub',
    '.p2align 4',
    'far: s_clause 1',
    '.rept n',
    'global_load_dword v0, v[0:1], off glc',
    '.endr',
    's_branch 1f',
    'sub: acc 4, 0',
    's_setpc_b64 s[8:9]',
    '1: s_endpgm',
    '.fill 2, 4, 0xbf800000',
  );
  const PIECES = [
    ...'\\()[]:,"\'|-.%@=#\n 0',
    '/*',
    '.endm',
    '.endr',
    '.altmacro\n',
    '.long ',
    '::',
    '9999999999',
    '.exitm',
    '\r\n',
  ];

  function mutate(random) {
    let text = SEED;
    for (let left = random.integer(1, 3); left > 0; left--) {
      const all = text.split('\n');
      const [at, line] = [random.integer(0, text.length), random.integer(0, all.length - 1)];
      text = random.pick([
        () => text.slice(0, at) + random.pick(PIECES) + text.slice(at),
        () => text.slice(0, at) + text.slice(at + random.integer(1, 8)),
        () => all.toSpliced(line, 1).join('\n'),
        () => all.toSpliced(line, 0, random.pick(all)).join('\n'),
      ])();
    }
    return text;
  }

  it('gives a result that prints back and takes edits, or a diagnostic', () => {
    const llvmPath = folderWith({});
    const readMutant = (text) => read(text, 'gfx1030', { llvmPath });
    const opcodes = (module) =>
      instructionsOf(module)
        .map(({ opcode }) => opcode)
        .sort();
    let edited = 0;
    for (let seed = 0; seed < Number(process.env.GPUC_FUZZ ?? 600); seed++) {
      const random = createRandom(seed);
      const text = mutate(random);
      let module;
      try {
        module = readMutant(text);
      } catch (error) {
        if (!isGpucError(error)) throw new Error(`seed ${seed}`, { cause: error });
        continue;
      }
      expect(module.print()).toBe(text);
      const all = instructionsOf(module);
      if (module.verify().length > 0 || all.length === 0) continue;
      const at = random.pick(all);
      if (module.editor.obstacle('insert-before', at) !== undefined) continue;
      at.block.function.insertBefore(at, 's_barrier');
      let printed;
      try {
        printed = module.print();
      } catch (error) {
        if (!isGpucError(error)) throw new Error(`seed ${seed}`, { cause: error });
        continue;
      }
      const without = (of) =>
        opcodes(of).filter((opcode) => opcode !== 's_barrier' && opcode !== 's_nop');
      expect(without(readMutant(printed)), `seed ${seed}`).toEqual(without(module));
      edited++;
    }
    expect(edited).toBeGreaterThan(50);
  }, 600_000);
});
