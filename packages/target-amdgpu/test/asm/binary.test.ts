import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSourceFile } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { describeWith } from '../../../../test/support/llvm.js';
import { failureOf, find, folderWith, formatNamed, instructionsOf, lines } from './support.js';
import { llvmMc, read, successorsOf, textsOf } from './support.js';

const LOAD = '.long 0xdc508000, 0x027f0000';
const problemsOf = (module) => instructionsOf(module).flatMap(({ problem }) => problem ?? []);
const readListing = (text) => formatNamed('objdump').read(createSourceFile('k.s', text), {});

describe('words of a chip that has no decoder', () => {
  const undecoded = (text) => read(text, 'gfx700');

  it('become one unknown instruction that says why', () => {
    const module = undecoded(lines('v_nop', LOAD, LOAD, 's_endpgm'));
    expect(problemsOf(module)).toEqual([expect.stringMatching(/no decoder for gfx700/)]);
    expect(find(module, '.long').location.line).toBe(2);
  });

  it('are not looked at where no path leads', () => {
    const padding = ['.p2alignl 6, 3214868480', '.fill 48, 4, 3214868480'];
    const text = lines(
      'v_nop',
      '.fill 4, 4, 0xbf800000',
      's_endpgm',
      ...padding,
      'table: .long 1, 2',
    );
    expect(textsOf(undecoded(text))).toEqual(['v_nop', 's_endpgm']);
  });

  it('are reported if control runs into what is declared an object', () => {
    const text = lines('.type t,@object', 'v_nop', 't: .long 1');
    expect(problemsOf(undecoded(text))).toEqual(['control runs on into data']);
  });

  it.each([
    ['a branch', ['s_branch x', 'x:', LOAD]],
    ['a numeric branch', ['s_branch 0', LOAD]],
    ['a declaration', ['s_endpgm', '.globl x', 'x:', LOAD]],
    ['their own s_endpgm', ['s_endpgm', 'x:', LOAD, '.long 0xbf810000']],
  ])('are taken for code on the word of %s', (_, text) => {
    expect(problemsOf(undecoded(lines(...text)))).toHaveLength(1);
  });
});

describe('listings', () => {
  const listing = lines(
    'k.co:\tfile format elf64-amdgpu',
    'Disassembly of section .text:',
    '0000000000001000 <k>:',
    '\ts_cbranch_scc1 L0      // 000000001000: BF850002 <k+0xc>',
    '\tv_mov_b32_e32 v0, 1    // 000000001004: 7E0002FF 00000001',
    '\ts_endpgm               // 00000000100C: BF810000',
    '\ts_nop 0                // 000000001010: BF800000',
    '\t\t...',
    '0000000000001100 <f>:',
    '\t.long 0xffffffff       // 000000001100: FFFFFFFF',
    '\ts_setpc_b64 s[30:31]   // 000000001104: BE801D1E',
  );

  it('are recognised, split at symbols, and followed by address', () => {
    expect(formatNamed('objdump').recognises(listing)).toBe(true);
    const module = readListing(listing);
    expect(module.functions.map(({ name, kind }) => [name, kind])).toEqual([
      ['k', 'undeclared'],
      ['f', 'callable'],
    ]);
    expect(successorsOf(find(module, 's_cbranch'))[0]).toBe('s_endpgm');
    expect(problemsOf(module)).toHaveLength(1);
    expect(module.print()).toBe(listing);
    expect(module.editor.obstacle('insert-before', find(module, 's_endpgm'))).toMatch(/a listing/);
  });

  it('are refused if a line has lost its address', () => {
    expect(failureOf(() => readListing(listing.replace(/\/\/ 0*1004.*/, ''))).line).toBe(5);
  });
});

describeWith(['llvm-mc-22'], 'machine words', () => {
  const objectOf = (text, cpu, ...flags) => {
    const path = join(folderWith({}), 'k.o');
    llvmMc(text, cpu, '-filetype=obj', '-o', path, ...flags);
    return readFileSync(path);
  };
  const readObject = (bytes, options = {}) =>
    formatNamed('code-object').read('k.o', bytes, options);

  it('decodes words with no other program, however they are spelled', () => {
    const commands = [];
    const text = lines(
      '.macro load',
      LOAD,
      '.endm',
      'load',
      'v_nop',
      '.long 0xdc508000',
      '.byte 0, 0',
      '.short 0x027f',
      's_endpgm',
    );
    const module = read(text, 'gfx942', { onCommand: (command) => commands.push(command) });
    const load = 'global_load_dword v2, v[0:1], off';
    expect(textsOf(module)).toEqual([load, 'v_nop', load, 's_endpgm']);
    expect(find(module, 'global').location).toMatchObject({
      line: 4,
      macroStack: [{ name: 'macro load' }],
    });
    expect(commands).toEqual([]);
  });

  it.each([
    ['are no instruction', '.long 0xffffffff'],
    ['stop inside an instruction', '.long 0xdc508000'],
    ['only the linker knows', '.long elsewhere'],
    ['are not whole words', '.byte 1'],
  ])('marks words that %s, and goes on', (_, words) => {
    const module = read(lines(words, 'v_nop', LOAD));
    expect(instructionsOf(module).map(({ problem }) => problem !== undefined)).toEqual([
      true,
      false,
      false,
    ]);
  });

  it('reads an object with its chip, kernels and calls', () => {
    const descriptor = [
      '.amdhsa_kernel k',
      '.amdhsa_next_free_vgpr 1',
      '.amdhsa_next_free_sgpr 1',
      '.end_amdhsa_kernel',
    ];
    const call = [
      's_getpc_b64 s[4:5]',
      's_add_u32 s4, s4, f@rel32@lo+4',
      's_addc_u32 s5, s5, f@rel32@hi+12',
      's_swappc_b64 s[30:31], s[4:5]',
    ];
    const text = lines(
      '.globl k, f',
      '.type k,@function',
      '.type f,@function',
      'k:',
      ...call,
      's_endpgm',
      '.p2align 8',
      'f: s_setpc_b64 s[30:31]',
      '.rodata',
      ...descriptor,
    );
    const module = readObject(objectOf(text, 'gfx906'));
    expect(module.targetSpec.cpu).toBe('gfx906');
    expect(module.functions.map(({ name, kind }) => [name, kind])).toEqual([
      ['k', 'kernel'],
      ['f', 'callable'],
    ]);
    expect(find(module, 's_swappc')).toMatchObject({ flow: 'call', callee: 'f' });
  });

  it('takes an object out of a bundle', () => {
    const objects = ['gfx906', 'gfx1030'].map((cpu) => objectOf('k: s_endpgm', cpu));
    const numbers = (...all) => Buffer.from(BigUint64Array.from(all, BigInt).buffer);
    const table = numbers(
      2,
      80,
      objects[0].length,
      0,
      80 + objects[0].length,
      objects[1].length,
      0,
    );
    const bundle = Buffer.concat([Buffer.from('__CLANG_OFFLOAD_BUNDLE__'), table, ...objects]);
    expect(readObject(bundle, { target: { cpu: 'gfx1030' } }).targetSpec.cpu).toBe('gfx1030');
    expect(failureOf(() => readObject(bundle)).message).toMatch(/gfx906, gfx1030; choose one/);
    expect(failureOf(() => readObject(bundle.subarray(0, 40))).message).toMatch(/truncated/);
  });

  it('says that an object of data alone holds no code', () => {
    const bytes = objectOf('.data\n.long 1', 'gfx906');
    expect(failureOf(() => readObject(bytes)).message).toBe('this code object holds no code');
  });

  it("refuses a truncated object and another architecture's", () => {
    const bytes = objectOf('k: s_endpgm', 'gfx906');
    expect(failureOf(() => readObject(bytes.subarray(0, 30))).rule).toBe('input');
    expect(failureOf(() => readObject(bytes.subarray(0, 100))).rule).toBe('input');
    expect(failureOf(() => readObject(bytes.with(18, 62))).rule).toBe('architecture');
  });
});
