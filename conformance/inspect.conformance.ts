import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { costsCapability } from '@gpuc/ir';
import amdgpu from '@gpuc/target-amdgpu';
import { expect, it } from 'vitest';
import { visitCode } from '../packages/pass-registers/test/liveness-support.js';
import { measure, runOn } from '../packages/pass-registers/test/measure-support.js';
import { runTool } from '../test/support/llvm.js';
import { corpusSample, full } from './support.js';

const LLC = ['-mtriple=amdgcn-amd-amdhsa', '-o', '-'];
const sample = (stage) =>
  corpusSample(stage).filter(
    ({ chip, program }) => full || (/^gfx(942|1100)$/.test(chip) && program === 'tiles'),
  );

/** llc does not round LDS to its allocation unit, so these are stated here apart from the target. */
function ldsUnitOf(chip) {
  if (/^gfx125/.test(chip)) return 2048;
  if (/^gfx(103|10-3|1[12])/.test(chip)) return 1024;
  return chip === 'gfx950' ? 1280 : /^gfx6/.test(chip) ? 256 : 512;
}

function commentsOf(assembly, label) {
  const pattern = new RegExp(`^; Kernel info:[^]*?^; ${label}:? ?=? (\\d+)`, 'gm');
  return [...assembly.matchAll(pattern)].map(([, value]) => Number(value));
}

async function kernelsOf(name, content, target?) {
  const measured = await measure('measure-registers', name, content, target);
  return measured
    .map(({ func, figures }) => ({ name: func.name, ...figures }))
    .filter((f) => f.isKernel);
}

/** A kernel that takes so many registers, bytes of LDS and work-items. */
function kernelIr({ v = 1, a = 0, s = 1, lds = 0, size = 256 }, name) {
  const clobbers = [`~{v${v - 1}}`, `~{s${s - 1}}`, ...(a > 0 ? [`~{a${a - 1}}`] : [])];
  return `${lds > 0 ? `@${name}.lds = addrspace(3) global [${lds} x i8] poison` : ''}
define amdgpu_kernel void @${name}() "amdgpu-flat-work-group-size"="${size},${size}" #0 {
  call void asm sideeffect "", "${clobbers}"()
  ${lds > 0 ? `store volatile i8 0, ptr addrspace(3) @${name}.lds` : ''}
  ret void
}\n`;
}

function compile(cases, chip, features = '') {
  const ir = `${cases.map((each, at) => kernelIr(each, `k${at}`)).join('')}attributes #0 = { nounwind }`;
  return runTool('llc-22', [...LLC, `-mcpu=${chip}`, `-mattr=${features}`], ir).stdout;
}

const FORMS = {
  assembly: (path) => [path, readFileSync(path, 'utf8')],
  MIR: (path) => ['k.mir', readFileSync(path.replace(/\.s$/, '.nowait.mir'), 'utf8')],
  'an object': (path, chip) => {
    const flags = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`, '-filetype=obj', '-o', '-', path];
    return ['k.o', execFileSync('llvm-mc-22', flags, { maxBuffer: 2 ** 30 })];
  },
};

it.each(
  Object.keys(FORMS).flatMap((form) =>
    sample('.s')
      .filter(({ program }) => form === 'assembly' || program === 'tiles')
      .map((file) => ({ ...file, form })),
  ),
)("occupancy in $title, as $form, is llc's, but for LDS rounding", async ({ path, chip, form }) => {
  const kernels = await kernelsOf(...FORMS[form](path, chip));
  const expected = commentsOf(readFileSync(path, 'utf8'), 'Occupancy');
  expect(kernels).toHaveLength(expected.length);
  const unit = ldsUnitOf(chip);
  kernels.forEach(({ name, occupancy, ldsBytes, workGroup }, at) => {
    if (occupancy === expected[at]) return;
    const rounded = { lds: Math.ceil(ldsBytes / unit) * unit, size: workGroup.size };
    expect(rounded.lds, name).not.toBe(ldsBytes);
    expect([occupancy], name).toEqual(commentsOf(compile([rounded], chip), 'Occupancy'));
    console.log(`${chip} ${name}: ${occupancy} waves with LDS rounded, ${expected[at]} without`);
  });
  console.log(`${form}: ${kernels.length} kernels`);
});

const { chips } = amdgpu.targets[0];

function isFirstOfFamily(chip) {
  const { family } = chips.find(({ name }) => name === chip);
  return chips.find((other) => other.family === family).name === chip;
}

/** Chips of one family differ little, so all but its first get a coarser grid. */
function gridFor(chip, features) {
  const steps = (from, to, step) =>
    Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);
  const stride = full && isFirstOfFamily(chip) ? 1 : 5;
  const unit = ldsUnitOf(chip);
  const mostLds =
    { gfx950: 163840, gfx1250: 327680, gfx1251: 327680 }[chip] ??
    (/^gfx6/.test(chip) ? 32768 : 65536);
  const hasAgprs = /^gfx9(08|0a|4|5|-4)/.test(chip);
  const sizes = [32, 64, 96, 128, 192, 256, 320, 512, 768, 1024];
  return [
    ...steps(4, 252, 4 * stride).flatMap((v) => [{ v }, { v: v + 1 }]),
    ...steps(41, 96, 3 * stride).map((s) => ({ s })),
    ...(hasAgprs ? steps(3, 250, 13 * stride).map((a) => ({ v: 65, a })) : []),
    ...sizes.map((size) => ({ size })),
    ...steps(1, 40, 3 * stride).flatMap((groups) =>
      sizes
        .filter((_, at) => (at + groups + features.length) % 3 === 0)
        .map((size) => ({ size, lds: Math.floor(mostLds / groups / unit) * unit })),
    ),
  ];
}

const configurations = chips
  .filter(({ name }) => full || /^gfx(900|950|1100)$/.test(name))
  // LLVM 22 has dropped these two.
  .filter(({ name }) => name !== 'gfx940' && name !== 'gfx941')
  .flatMap(({ name }) =>
    (/^gfx1(?!25)/.test(name) ? ['', '+wavefrontsize64', '+cumode'] : ['']).map((f) => [name, f]),
  );

it.each(configurations)("occupancy on a grid for %s %s is llc's", async (chip, features) => {
  const grid = gridFor(chip, features);
  const assembly = compile(grid, chip, features);
  const expected = commentsOf(assembly, 'Occupancy');
  const kernels = await kernelsOf('grid.s', assembly);
  const found = kernels.map(({ occupancy }, at) => ({ ...grid[at], occupancy, llc: expected[at] }));
  expect(found).toHaveLength(grid.length);
  expect(found.filter(({ occupancy, llc }) => occupancy !== llc)).toEqual([]);
  console.log(`${chip} ${features}: ${grid.length} kernels`);
});

it.each(sample('.s').filter(({ program }) => /^(tiles|gaussian|nlmeans)$/.test(program)))(
  'the stalls of $title add up, and relaxing saves what is said',
  async ({ path }) => {
    const text = readFileSync(path, 'utf8');
    const measured = await measure('measure-cycles', path, text);
    const sum = (values) => values.reduce((total, value) => total + value, 0);
    const [{ statistics }] = (await runOn('waitcnt<relax>', path, text)).passes;
    const [before, after] = ['before', 'after'].map(
      (at) => statistics[`modelled stall cycles ${at}`],
    );
    expect(sum(measured.flatMap(({ columns }) => columns[0].cells.map(({ value }) => value)))).toBe(
      before,
    );
    // Repairs come first, and would count too.
    if (statistics['waits tightened'] !== undefined) return;
    const said = sum(measured.map(({ figures }) => figures.relaxSaves));
    expect(Math.abs(said - (before - after))).toBeLessThanOrEqual(before / 1000);
  },
);

it.each(sample('.ll').filter(({ program }) => program === 'tiles'))(
  'the sizes of the instructions of $title add up to what is encoded',
  async ({ path, chip }) => {
    const flags = [...LLC, `-mcpu=${chip}`, path];
    const mir = runTool('llc-22', [...flags, '-stop-after=branch-relaxation']).stdout;
    const assembly = readFileSync(path.replace(/\.ll$/, '.s'), 'utf8');
    const totalsOf = async (name, text) => {
      const totals = {};
      await visitCode(name, text, chip, (at, context) => {
        const { name } = at.block.function;
        totals[name] = (totals[name] ?? 0) + context.capability(costsCapability).sizeOf(at);
      });
      return totals;
    };
    expect(await totalsOf('k.mir', mir)).toEqual(await totalsOf('k.s', assembly));
  },
);
