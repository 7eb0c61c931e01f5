import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { archive, object } from '../../../packages/target-amdgpu/test/objects/containers.js';
import { describeWith } from '../../../test/support/llvm.js';
import { PROGRAM, sandbox } from './support.js';

const EXAMPLES = join(import.meta.dirname, '../../../examples');
const GEMM = readFileSync(join(EXAMPLES, 'kernels/tile-gemm.s'), 'utf8');
const LARGER = GEMM.replace('_vgpr 100', '_vgpr 132');

function inspect(box, ...args) {
  const { status, stdout } = box.gpuc(['inspect', '--format=json', ...args]);
  const document = JSON.parse(stdout);
  expect(document.status).toBe(status);
  return document;
}

it("gives each kernel's figures by line as JSON, with a plugin's column", () => {
  const helper = '.text\n.type f,@function\nf: s_setpc_b64 s[30:31]\n';
  const box = sandbox({ 'k.s': GEMM + helper });
  const { kernels, functions, status } = inspect(
    box,
    '--plugin',
    join(EXAMPLES, 'code-size.mjs'),
    'k.s',
  );
  expect([status, functions.map(({ name }) => name)]).toEqual([0, ['f']]);
  expect(kernels).toMatchObject([
    { name: 'tile_gemm', chip: 'gfx942', occupancy: 4, limitedBy: 'vgprs', codeBytes: 128 },
  ]);
  const [{ lines, stallCycles, vgprs }] = kernels;
  const at = (number) => lines.find(({ location }) => location.line === number);
  expect(lines.reduce((sum, line) => sum + line.stallCycles, 0)).toBe(stallCycles);
  expect(at(vgprs.peakLocation.line).liveVgprs).toBe(vgprs.peak);
  expect(at(13)).toMatchObject({ liveVgprs: 6, bytes: 16 });
  expect(at(19).details.stallCycles.causes).toMatchObject([{ location: { line: 18 } }]);
  expect(at(23).ldsExtraCycles).toBe(12);
  expect(at(23).details.ldsExtraCycles.data.collidingLanes).toEqual([0, 4, 8, 12]);
  expect(at(20)).not.toHaveProperty('ldsExtraCycles');
});

it("fits a narrow terminal, and keeps the source's text from steering it", () => {
  const box = sandbox({ 'k.s': GEMM.replace('each lane', '\x1b[2Jeach lane') });
  const { stdout } = box.gpuc(['inspect', 'k.s'], { env: { COLUMNS: '60' } });
  expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(60);
  const annotated = box.gpuc(['inspect', '--annotate', '-'], { input: box.read('k.s') }).stdout;
  expect(annotated).toContain('\uFFFD[2Jeach lane');
  expect(annotated.match(/^ *\d+ .*\|/gm)).toHaveLength(GEMM.trimEnd().split('\n').length);
});

it("inspects a folder under each of the configuration's chips and symbols", () => {
  const config = { mcpu: ['gfx900', 'gfx942'], defsym: [{ N: 20 }, { N: 99 }] };
  const box = sandbox({
    'gpuc.config.json': JSON.stringify(config),
    'src/k.s': 'k: v_mov_b32 v[N], 0\ns_endpgm\n',
    'src/skipped.ll': PROGRAM,
  });
  const { kernels, status } = inspect(box, '--brief', 'src');
  expect([status, ...kernels.map(({ variant, occupancy }) => `${variant}: ${occupancy}`)]).toEqual([
    0,
    'gfx900, N=20: 10',
    'gfx900, N=99: 2',
    'gfx942, N=20: 8',
    'gfx942, N=99: 4',
  ]);
});

it('compares with a build or a saved report, and fails only if asked to', () => {
  const box = sandbox({
    'old/k.s': GEMM,
    'new/k.s': LARGER,
    'other.s': GEMM.replaceAll('tile_gemm', 'g'),
  });
  const { comparison, status } = inspect(box, '--compare', 'old', 'new');
  expect(status).toBe(0);
  expect(comparison.changed[0].changes).toContainEqual({ figure: 'occupancy', old: 4, new: 3 });
  box.write('old.json', JSON.stringify(inspect(box, '--brief', 'old')));
  const gate = (old, path, figure = 'occupancy') =>
    box.gpuc(['inspect', '--compare', old, '--fail-on', figure, path]);
  expect(gate('old.json', 'new')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("occupancy of 'tile_gemm' on gfx942 has gone from 4 to 3"),
  });
  expect(gate('new', 'old').status).toBe(0);
  expect(gate('old', 'other.s').status).toBe(3);
  expect(gate('old', 'new', 'ocupancy')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("'occupancy'"),
  });
});

it.each([
  [['k.ll'], 3, 'inspect what it compiles to'],
  [['--mcpu=gfx942', 'odd.s'], 3, 'unknown-code'],
  [['odd.s'], 2, '--mcpu'],
  [['--function=nope', 'k.s'], 2, "there is no function 'nope'"],
  [['--compare=bad.json', 'k.s'], 2, "has no list of 'kernels'"],
])('answers %j with status %i', (args, status, message) => {
  const odd = 'k: s_nop 0\n.long 0xffffffff\ns_endpgm\n';
  const box = sandbox({ 'k.ll': PROGRAM, 'k.s': GEMM, 'odd.s': odd, 'bad.json': '{}' });
  expect(box.gpuc(['inspect', ...args])).toMatchObject({
    status,
    stderr: expect.stringContaining(message),
  });
});

describeWith(['llvm-mc-22', 'llvm-ar-22'], 'inspecting machine code', () => {
  it("gives an archive's kernels the figures of their source", () => {
    const members = { 'a.o': object(GEMM, 'gfx942'), 'b.o': object(LARGER, 'gfx942') };
    const box = sandbox({ 'k.s': GEMM, 'lib.a': archive(members) });
    const [source, first, second] = inspect(box, 'k.s', 'lib.a').kernels;
    const { occupancy, nextStep, stallCycles, relaxSaves, trimSaves, ldsAccesses } = source;
    expect(first).toMatchObject({
      member: 'a.o',
      occupancy,
      nextStep,
      stallCycles,
      relaxSaves,
      trimSaves,
      ldsAccesses,
    });
    expect(first.lines[1].location.binary.offset).toBe(8);
    expect(second).toMatchObject({ member: 'b.o', occupancy: 3 });
  });
});
