import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, it } from 'vitest';
import { matchesGlobs } from '../src/config/globs.js';
import { readConfig } from '../src/config/parse.js';
import { Project } from '../src/config/project.js';
import { AT_BARRIER, check, FAULTY, json, MENDED } from './kernels.js';
import { PROGRAM, sandbox, TOYS } from './support.js';

const NAME = 'gpuc.config.json';
const schema = readFileSync(new URL('../gpuc.config.schema.json', import.meta.url), 'utf8');
const fitsSchema = new Ajv().compile(JSON.parse(schema));

const EVERY_KEY = {
  $schema: 'schema.json',
  rules: { vccz: 'off', 'lds-dma': 'error' },
  ignore: ['vendor'],
  baseline: 'known.json',
  plugins: [],
  mcpu: ['gfx90a', 'gfx942'],
  mattr: '+xnack',
  include: ['inc'],
  defsym: { A: 1, B: 'A+1' },
  define: ['FAST'],
  workGroupSize: [64, 2],
  overrides: [
    { files: 'gemm/**', mcpu: 'gfx950', defsym: [{ B: 2 }, { B: 3 }], include: 'gemm/inc' },
    { files: ['*.hsaco'], rules: { vccz: 'error' } },
  ],
};

it('merges overrides in order, and flags over them', async () => {
  expect(fitsSchema(EVERY_KEY)).toBe(true);
  const box = sandbox({ [NAME]: json(EVERY_KEY) });
  const settingsFor = (name, flags) =>
    new Project(flags, { installed: [], linked: [], paths: [] }).settingsFor(box.path(name));
  expect((await settingsFor('k.s', {})).variants.map(({ label }) => label)).toEqual([
    'gfx90a',
    'gfx942',
  ]);
  expect(
    await settingsFor('gemm/deep/k.hsaco', { defsym: ['A=5'], rule: ['lds-dma=off'] }),
  ).toMatchObject({
    rules: { vccz: 'error', 'lds-dma': 'off' },
    baseline: box.path('known.json'),
    variants: ['2', '3'].map((B) => ({
      label: `B=${B}`,
      options: {
        target: { cpu: 'gfx950', features: '+xnack' },
        symbols: { A: '5', B },
        includeDirectories: [box.path('gemm/inc'), box.path('inc')],
      },
    })),
  });
  expect(
    (await settingsFor('gemm/k.s', { defsym: ['B=9'], mcpu: 'gfx908' })).variants,
  ).toMatchObject([{ options: { target: { cpu: 'gfx908' }, symbols: { A: '1', B: '9' } } }]);
});

it.each([
  [{ mcpus: 'gfx942' }, '2:3', "has no key 'mcpus'; did you mean 'mcpu'?"],
  [{ mcpu: 942 }, '2:11', "'mcpu' takes a chip, or a list of those, not 942"],
  [{ rules: { vccz: 'warn' } }, '3:13', `'vccz' takes "off", "warning" or "error", not "warn"`],
  [{ rules: [] }, '2:12', "'rules' must be an object"],
  [{ defsym: { A: null } }, '3:10', "'A' takes a number or a string, not null"],
  [{ workGroupSize: 0 }, '2:20', "'workGroupSize' takes a whole number from 1"],
  [{ overrides: [{ mcpu: 'gfx942' }] }, '3:5', "an override needs 'files'"],
  [{ overrides: [{ files: 'a', overrides: [] }] }, '5:7', "an override has no key 'overrides'"],
  [[], '1:1', 'the configuration must be an object'],
])('refuses %j, as the schema does', (config, place, message) => {
  expect(fitsSchema(config)).toBe(false);
  expect(faultIn(json(config))).toEqual([place, expect.stringContaining(message)]);
});

it.each([
  ['{\n  "mcpu": "gfx942"\n  "mattr": []\n}', '3:3', 'this is not JSON: comma expected'],
  ['', '1:1', 'this is not JSON: value expected'],
  ['{"mcpu": "a", "mcpu": "b"}', '1:15', "'mcpu' is given twice"],
  [
    '{"workGroupSize": [1024, 2]}',
    '1:19',
    "'workGroupSize' takes at most 1024 work-items in all, not [1024, 2]",
  ],
])('refuses the text %j', (text, place, message) => {
  expect(faultIn(text)).toEqual([place, message]);
});

function faultIn(text) {
  try {
    return readConfig(sandbox({ [NAME]: text }).path(NAME));
  } catch ({ diagnostic: { location, message } }) {
    return [`${location.line}:${location.column}`, message];
  }
}

it('reads it as editors save it, and keeps the digits of a 64-bit symbol', () => {
  const text = '\uFEFF{\r\n  // Why\r\n  "defsym": { "M": 18446744073709551615, },\r\n}';
  for (const encoding of ['utf8', 'utf16le'] as const) {
    const { base } = readConfig(sandbox({ [NAME]: Buffer.from(text, encoding) }).path(NAME));
    expect(base.defsym).toEqual([['M=18446744073709551615']]);
  }
});

it('gives a number as an assembler writes it, and tells a symbol from a macro', async () => {
  const text = '{ "defsym": [{}, { "A": 4.0, "B": 1e3 }], "define": [{}, { "A": 4, "B": 1000 }] }';
  const box = sandbox({ [NAME]: text });
  const project = new Project({}, { installed: [], linked: [], paths: [] });
  const { variants } = await project.settingsFor(box.path('k.S'));
  expect(variants).toHaveLength(4);
  expect(variants[3].options).toMatchObject({ symbols: { A: '4', B: '1000' } });
});

it.each([
  [['vendor'], 'a/vendor/b/k.s', true],
  [['/vendor/'], 'a/vendor/k.s', false],
  [['./a/*.s'], 'a/k.s', true],
  [['a/*.s'], 'a/b/k.s', false],
  [['*.{co,hsaco}'], 'a/k.co', true],
  [['a/**', '!a/mine.s'], 'a/mine.s', false],
])('matches %j against %s', (globs, path, expected) => {
  expect(matchesGlobs(path, globs)).toBe(expected);
});

it.each([
  [
    { rules: { 'barier-lds': 'off' } },
    `${NAME}:3:5: error: there is no rule 'barier-lds'; did you mean`,
  ],
  [{ mcpu: ['gfx942', 'gfx9420'] }, `${NAME}:4:5: error: unknown chip 'gfx9420'; did you mean`],
  [{ plugins: ['absent'] }, `${NAME}:3:5: error: plugin 'absent' is neither`],
])('gives the place of a name that nothing has: %j', (config, message) => {
  const result = check(sandbox({ [NAME]: json(config), 'k.s': MENDED }), ['k.s']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

it('gives each file the nearest configuration, on any thread, and leaves out what it ignores', () => {
  const box = sandbox({
    [NAME]: json({ mcpu: 'gfx942', ignore: ['vendor'] }),
    [`old/${NAME}`]: json({ mcpu: 'gfx906', rules: { 'barrier-lds': 'off' } }),
    'k.s': AT_BARRIER,
    'old/k.s': AT_BARRIER,
    'vendor/k.s': FAULTY,
  });
  expect(check(box, ['-j2', '.']).found).toEqual([
    'k.s:3 warning barrier-lds',
    'old/k.s:3 warning barrier-drain',
  ]);
  expect(check(box, ['vendor/k.s'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('the configuration ignores 1 file'),
  });
  expect(check(box, ['--no-config', '--mcpu=gfx942', 'vendor/k.s']).status).toBe(1);
  const piped = check(box, ['--stdin-filename=old/new.s', '-'], { input: AT_BARRIER });
  expect(piped.found).toEqual(['old/new.s:3 warning barrier-drain']);
});

const BY_SYMBOL = MENDED.replace('  s_waitcnt vmcnt(0)\n', '.if SAFE\n$&.endif\n');

it('checks a file under each chip and set of symbols, and says which have the finding', () => {
  const box = sandbox({
    [NAME]: json({ mcpu: ['gfx906', 'gfx942'], defsym: [{ SAFE: 1 }, { SAFE: 0 }] }),
    'a.s': AT_BARRIER,
    'b.s': BY_SYMBOL,
    'c.s': `.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"\n${AT_BARRIER}`,
  });
  const { status, diagnostics } = check(box, ['.']);
  expect(status).toBe(1);
  expect(
    diagnostics.map(({ location, rule, data }) => [location.file, rule, data.variants]).sort(),
  ).toEqual([
    ['a.s', 'barrier-drain', ['gfx906, SAFE=1', 'gfx906, SAFE=0']],
    ['a.s', 'barrier-lds', undefined],
    ['b.s', 'missing-wait', ['gfx906, SAFE=0', 'gfx942, SAFE=0']],
    ['c.s', 'barrier-lds', undefined],
  ]);
});

it('calls a suppression unused only if no set of symbols needs it', () => {
  const box = sandbox({
    [NAME]: json({
      mcpu: 'gfx942',
      defsym: [{ SAFE: 1 }, { SAFE: 0 }],
      rules: { 'unused-suppression': 'error' },
    }),
    'k.s': BY_SYMBOL.replace('v2, v2', '$& ; gpuc-ignore: missing-wait'),
  });
  expect(check(box, ['k.s'])).toMatchObject({ status: 0, found: [] });
});

it("serves 'gpuc run', which edits for one set of symbols at a time", () => {
  const box = sandbox({
    [NAME]: json({ mcpu: 'gfx942', defsym: [{ N: 1 }, { N: 2 }] }),
    'k.s': FAULTY,
  });
  const run = (...flags) => box.gpuc(['run', '--passes=waitcnt', ...flags, 'k.s']);
  expect(run('--defsym=N=1')).toMatchObject({ status: 0, stdout: MENDED });
  expect(run()).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('several sets'),
  });
});

it('loads the plugins that it names', () => {
  const box = sandbox({
    [NAME]: json({ plugins: [TOYS[1]] }),
    'k.ll': PROGRAM.replace('add', 'udiv'),
  });
  expect(check(box, ['k.ll']).diagnostics[0].message).toBe('found udiv');
});
