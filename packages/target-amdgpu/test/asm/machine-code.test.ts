import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isGpucError, runPipeline } from '@gpuc/ir';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { describeWith } from '../../../../test/support/llvm.js';
import { partsOf, readMachineCode } from '../../src/asm/binary/machine-program.js';
import { wordCacheFor } from '../../src/asm/binary/word-cache.js';
import { CodeModule } from '../../src/asm/module.js';
import { OperandParser } from '../../src/asm/syntax/operands.js';
import { Symbols } from '../../src/asm/syntax/symbols.js';
import { findChip } from '../../src/isa/chips.js';
import { formsOf, randomExample, seeded } from '../examples.js';
import { folderWith, instructionsOf, lines, llvmMc } from './support.js';

const [NOP, END, MOVE] = [0xbf800000, 0xbf810000, 0x7e000280];
const branchBy = (words) => 0xbf820000 | (words & 0xffff);

/** Kernels `k0`, `k1`... one after the other. */
function codeOf(chip, ...kernels) {
  let offset = 0;
  const symbols = kernels.map(({ length }, at) => {
    offset += length * 4;
    return { name: `k${at}`, offset: offset - length * 4, size: length * 4, kind: 'kernel' };
  });
  const bytes = new Uint8Array(Int32Array.from(kernels.flat()).buffer);
  const section = { name: '.text', address: 0, bytes, symbols, relocations: new Map() };
  return { chip: findChip(chip), features: '', sections: [section] };
}

const moduleOf = (code, part) => new CodeModule(readMachineCode('k.o', code, {}, { part }));

describe('decoded words', () => {
  it.each(['gfx950', 'gfx1250'])('have the operands of their own text on %s', (name) => {
    const chip = findChip(name);
    const cache = wordCacheFor(chip, chip.waveSizes[0]);
    const parser = new OperandParser(new Symbols(() => undefined), () => false);
    const random = seeded(1);
    const outline = ({ opcode, operands, modifiers, dual }) =>
      JSON.stringify([opcode, operands, modifiers, dual && outline(dual)]);
    // In source, a flag that follows no operand reads as a symbol.
    const forms = formsOf(chip, chip.waveSizes[0]).filter(({ operands }) => operands.length > 0);
    const entries = forms
      .map((form) => randomExample(form, chip, random))
      .map((words) => [cache.read(words, 0), words])
      .filter(([entry]) => entry !== undefined);
    const differing = entries
      .map(([entry, words]) => [entry, cache.textOf(entry, words, 0)])
      .filter(([entry, text]) => outline(parser.decode(entry.opcode, text, 0)) !== outline(entry));
    expect(differing.map(([, text]) => text)).toEqual([]);
    expect(entries.length).toBeGreaterThan(forms.length * 0.95);
  });

  it.each(['gfx803', 'gfx1030', 'gfx1250'])('of any kind give a module on %s', (name) => {
    const chip = findChip(name);
    const forms = formsOf(chip, chip.waveSizes[0]);
    const mutated = fc.tuple(fc.nat(forms.length - 1), fc.nat(), fc.nat(95), fc.nat(4));
    const property = fc.property(fc.array(mutated, { minLength: 1, maxLength: 20 }), (picks) => {
      const words = picks.flatMap(([form, seed, bit, length]) => {
        const example = randomExample(forms[form], chip, seeded(seed + 1));
        example[bit >> 5] ^= 1 << bit;
        return [...example.subarray(0, length + 1)];
      });
      try {
        expect(moduleOf(codeOf(name, words)).print()).toContain('<k0>:');
      } catch (error) {
        if (!isGpucError(error)) throw error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('tell a load of scales from the start of a scaled matrix instruction', () => {
    const scales = [0xd3ac0000, 0x00020100];
    const module = moduleOf(codeOf('gfx950', [...scales, NOP, ...scales, 0xd3ad0800, 0x04020100]));
    expect(instructionsOf(module).map(({ opcode }) => opcode)).toEqual([
      'v_mfma_ld_scale_b32',
      's_nop',
      'v_mfma_scale_f32_16x16x128_f8f6f4',
    ]);
  });

  it.each([
    [[0xd0310000, 0, 0x7c7c2420], 'tensor_load_to_lds s[32:35], s[36:43]'],
    [[0xcc880064, 0x1a021108], 'v_wmma_f32_32x16x128_f4 v[100:115], v[8:23], v[8:15], 0'],
    [
      [0xcc350000, 0x0003b1dc, 0xcc330098, 0x02022124],
      'v_wmma_scale_f32_16x16x128_f8f6f4 v[152:159], v[36:51], v[16:31], 0, v220, v216',
    ],
  ])('may leave unused fields zero, which LLVM refuses: %#', (words, text) => {
    expect(instructionsOf(moduleOf(codeOf('gfx1250', [...words, END])))[0].text).toBe(text);
  });

  it('keep little of a long run of s_nop', () => {
    const module = moduleOf(codeOf('gfx942', [...new Array(100_000).fill(NOP), END]));
    expect(instructionsOf(module).length).toBeLessThan(300);
    expect(instructionsOf(module).at(-1).address).toBe(400_000);
  });

  it('start again at the target of a branch over data', () => {
    const module = moduleOf(codeOf('gfx942', [branchBy(1), 0xdc508000, END]));
    expect(instructionsOf(module).map(({ text }) => text)).toEqual(['s_branch 1', 's_endpgm']);
  });
});

describe('the parts of a large object', () => {
  const body = new Array(17_000).fill(MOVE);
  const namesIn = (code) =>
    partsOf('k.o', code).map((part) => part.map(({ owner }) => owner.name).join(' '));

  it('hold kernels that stand alone', () => {
    const code = codeOf('gfx942', [...body, END], [...body, END, NOP, 0]);
    expect(namesIn(code)).toEqual(['k0', 'k1']);
    const module = moduleOf(code, partsOf('k.o', code)[1]);
    expect(module.functions.map(({ name }) => name)).toEqual(['k1']);
  });

  it('keep together kernels that branch or fall into each other', () => {
    const alone = [...body, END];
    expect(namesIn(codeOf('gfx942', [branchBy(alone.length)], alone, [END]))).toEqual([
      'k0 k2',
      'k1',
    ]);
    expect(namesIn(codeOf('gfx942', [MOVE], [END], alone))).toEqual(['k0 k1', 'k2']);
  });

  it('are not joined by a literal that looks like a branch', () => {
    const constant = [0x7e0002ff, branchBy(-100), END];
    expect(namesIn(codeOf('gfx942', [...body, END], constant))).toEqual(['k0', 'k1']);
  });
});

describeWith(['llvm-mc-22'], 'a check of an object', () => {
  async function check(cpu, features, ...text) {
    const path = join(folderWith({}), 'k.o');
    llvmMc(lines('k:', ...text), cpu, `-mattr=${features}`, '-filetype=obj', '-o', path);
    const input = { name: 'k.o', content: readFileSync(path) };
    const plugins = [amdgpu, waitcnt];
    const result = await runPipeline({ plugins, input, passes: 'check-waits', emit: 'none' });
    return [
      result.status,
      ...result.diagnostics.map(({ rule, data }) => `${rule} ${data?.registers}`),
    ];
  }

  it('knows the halves of registers', async () => {
    const code = ['global_load_b32 v1, v[2:3], off', 'v_mov_b16 v4.l, v1.h', 's_endpgm'];
    expect(await check('gfx1200', '+real-true16', ...code)).toEqual([1, 'missing-wait v1']);
  });

  it.each([
    [
      'its descriptor',
      ['.rodata', '.amdhsa_kernel k', '.amdhsa_next_free_vgpr 8', '.amdhsa_next_free_sgpr 8'],
      ['.amdhsa_wavefront_size32 0', '.end_amdhsa_kernel'],
    ],
    ['its masks', ['s_and_saveexec_b64 s[8:9], vcc'], ['s_endpgm']],
  ])('takes the wave size from %s', async (_, ...rest) => {
    const code = ['s_load_dword s5, s[0:1], 0', 'v_cndmask_b32_e64 v0, v1, v2, s[4:5]', 's_endpgm'];
    const result = await check('gfx1030', '+wavefrontsize64', ...code, ...rest.flat());
    expect(result).toEqual([1, 'missing-wait s5']);
  });

  it('counts a load into another bank', async () => {
    const loads = ['ds_load_b32 v1, v0', 's_set_vgpr_msb 0x40', 'ds_load_b32 v8, v0 offset:4'];
    const use = ['s_set_vgpr_msb 0x4000', 's_wait_dscnt 1', 'v_add_f32 v2, v1, v1', 's_endpgm'];
    expect(await check('gfx1250', '', ...loads, ...use)).toEqual([0]);
  });

  it.each([
    ['v0', [1, 'missing-wait v0']],
    ['v1', [3, 'unknown-code v1']],
    ['v3', [0]],
  ])(
    "before gfx10, doubts only what an image's address may reach: %s",
    async (loaded, expected) => {
      const image = 'image_load v[4:7], v[0:1], s[0:7] dmask:0xf unorm';
      const load = `global_load_dword ${loaded}, v[8:9], off`;
      expect(await check('gfx90a', '', load, image, 's_endpgm')).toEqual(expected);
    },
  );
});
