import { readFileSync } from 'node:fs';
import { createRandom } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWith, tryTool } from '../../../../test/support/llvm.js';
import { chips } from '../../src/isa/chips.js';
import { codeByGpuc, codeByLlvm } from './agreement.js';
import { assembled, folderWith, lines, read, sized } from './support.js';

const CASES = readFileSync(new URL('fixtures/agreement.s', import.meta.url), 'utf8')
  .split('\n; case: ')
  .slice(1)
  .map((text) => [text.split('\n', 1)[0], text.slice(text.indexOf('\n') + 1)]);
const SEEDS = Array.from({ length: Number(process.env.GPUC_FUZZ ?? 3) }, (_, seed) => seed);

function expectAgreement(written, cpu = 'gfx942', triple?) {
  const text = written.replaceAll('show ', 's_mov_b32 s0, ');
  const folder = folderWith({ 'w.bin': Buffer.from('02008ebf03008ebf', 'hex') });
  expect(codeByGpuc(text, cpu, folder, triple)).toEqual(codeByLlvm(text, cpu, folder, triple));
}

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

describeWith(['llvm-mc-22', 'llvm-objdump-22'], 'the same code as llvm-mc', () => {
  it.each(CASES)('%s', (title, text) =>
    expectAgreement(text, ...(title.split('@')[1]?.split(' ') ?? [])),
  );

  // LLVM disassembles from gfx8, and has dropped gfx940 and gfx941.
  const sample = chips.filter(({ name }) => /generic|^gfx(803|90[8ac]|950|1151|1250)$/.test(name));
  it.each(sample.map(({ name }) => name))('what the assembler knows of %s', (cpu) => {
    const versions = ['number', 'minor', 'stepping'].map((x) => `.amdgcn.gfx_generation_${x}`);
    const extras = times(8, (n) => `extrasgprs(${n & 1}, ${n & 2}, ${n & 4})`);
    const values = [...versions, ...extras, 'totalnumvgprs(3, 5)', 'totalnumvgprs(0, 5)'];
    expectAgreement(lines(...values.map((value) => `show ${value}`)), cpu);
  });

  it.each(['gfx942', 'gfx1100', 'gfx1250'])('the sizes of literals on %s', (cpu) => {
    const CONSTANTS = `100 -100 0xfff0 0x3c00 0x3f80 0x3f800000 0x80000000 0xffffffff 0x100000001
      0x3ff0000000000000 1.0 1.1 0x1p3 0.15915494 lit(1) lit64(1) elsewhere`.split(/\s+/);
    const FORMS = [
      's_mov_b64 s[0:1], #',
      's_lshl_b64 s[0:1], #, s2',
      's_lshl_b64 s[0:1], s[0:1], #',
      's_bfm_b64 s[0:1], #, s2',
      's_cmp_lt_f16 s0, #',
      'v_lshlrev_b64 v[0:1], #, v[0:1]',
      'v_ceil_f64 v[0:1], #',
      'v_add_f64 v[0:1], v[0:1], #',
      'v_add_nc_u64 v[0:1], #, v[0:1]',
      'v_mad_u64_u32 v[0:1], s0, v0, v1, #',
      'v_add_f16 v0, #, v1',
      'v_add_u16 v0, #, v1',
      'v_pk_add_f16 v0, #, v1',
      'v_fmaak_f64 v[0:1], v[0:1], v[0:1], #',
    ];
    const all = FORMS.flatMap((form) => CONSTANTS.map((constant) => form.replace('#', constant)));
    const flags = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${cpu}`];
    const { stderr } = tryTool('llvm-mc-22', flags, lines(...all));
    const text = lines(...all.filter((_, at) => !stderr.includes(`>:${at + 1}:`)));
    const ours = sized(read(text, cpu)).map(({ instruction, size }) => [instruction.text, size]);
    expect(ours.length).toBeGreaterThan(50);
    expect(ours).toEqual(assembled(text, cpu).map(({ size }, at) => [ours[at][0], size]));
  });

  it.each(SEEDS)('random expressions, seed %i', (seed) => {
    const { pick, integer } = createRandom(seed);
    const OPERATORS = '+ - * | ^ & ! << >> && || == != <> < <= > >='.split(' ');
    const term = (depth) =>
      pick([
        () => pick(['0', '1', '3', '63', '017', '0b101', '0x7fffffffffffffff', "'a'", 'x']),
        () => pick(['-', '~', '!', '+']) + term(depth),
        () => (depth > 0 ? `(${sum(depth - 1)})` : '2'),
      ])();
    const rest = (depth) => pick([`${pick(OPERATORS)} ${term(depth)}`, pick(['/ 3', '% 7'])]);
    const sum = (depth) => [term(depth), ...times(integer(0, 3), () => rest(depth))].join(' ');
    const show = () => `x = ${sum(2)}\nshow x & 0xffffffff\nshow x >> 32`;
    expectAgreement(lines('x = 1', ...times(200, show)));
  });

  it.each(SEEDS)('random macro arguments, seed %i', (seed) => {
    const { pick, integer } = createRandom(seed);
    const ARGUMENTS = ['1', '""', '"2"', '"3 + 4"', '5 + 6', '7 *8', '9- 1', '2 << 1', '4|1'];
    const head = `.macro m ${times(4, (n) => `p${n}${pick(['', '=6', '="7"', '=""'])}`).join(pick([',', ' ']))}`;
    const argument = () => pick(ARGUMENTS) + pick([',', ' , ', ' ', '\t']);
    const use = () =>
      `m ${times(integer(0, 3), () => pick([argument(), argument(), ','])).join('')}`;
    const body = times(4, (n) => `show 1\\p${n}`);
    expectAgreement(lines(head, ...body, '.endm', ...times(200, use)));
  });

  it.each(SEEDS)('random changes of section, seed %i', (seed) => {
    const { pick, integer } = createRandom(seed);
    const flags = () => pick(['"ax"', '"ax",@progbits,unique,1', '"axG",@progbits,g,comdat']);
    let depth = 0;
    const change = () =>
      pick([
        () => `.section ${pick(['.a', '.text'])},${flags()}`,
        () => (depth++, `.pushsection .a, ${integer(0, 2)}, ${flags()}`),
        () => (depth > 0 ? (depth--, '.popsection') : '.text'),
        () => `${pick(['.text', '.subsection'])} ${integer(0, 2)}`,
        () => '.previous',
        () => `.p2align ${integer(2, 4)}`,
      ])();
    expectAgreement(lines('.text', ...times(200, (n) => `${change()}\nshow ${n}`)));
  });
});
