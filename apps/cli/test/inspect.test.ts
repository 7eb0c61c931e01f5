import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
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
  const box = sandbox({ 'k.s': GEMM.replace('each lane', '\x1b[2J\u202Eeach lane') });
  const { stdout } = box.gpuc(['inspect', 'k.s'], { env: { COLUMNS: '60' } });
  expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(60);
  expect(stdout).toMatch(/cycles +matrix% +wait%\n.* 360 +4% +90%\n/);
  const annotated = box.gpuc(['inspect', '--annotate', '-'], { input: box.read('k.s') }).stdout;
  expect(annotated).toContain('\uFFFD[2J\uFFFDeach lane');
  expect(annotated.match(/^ *\d+ .*\|/gm)).toHaveLength(GEMM.trimEnd().split('\n').length);
});

describe('a kernel with an included loop', () => {
  const files = {
    'k.s': `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
k: // the start
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  .include "loop.inc"
  .rept 3
  s_nop 1
  .endr
  .long 0xBF810000
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 100
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 100
  .amdhsa_group_segment_fixed_size 4096
.end_amdhsa_kernel
`,
    'loop.inc': `.Lagain: global_load_dword v2, v0, s[0:1]
  ${'s_nop 15\n'.repeat(5)}  s_waitcnt vmcnt(0)
  // the tile
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
  v_add_u32 v1, v2, v3
  s_cbranch_scc0 .Lagain
`,
  };

  it('lists stalls in loops first, and those that the pace hides last', () => {
    const { stdout } = sandbox(files).gpuc(['inspect', 'k.s']);
    expect(stdout.match(/\S+ +\d +\d+(?= {2}s_waitcnt)/g).map((row) => row.split(/ +/))).toEqual([
      ['10', '1', '124'],
      ['4', '0', '299'],
      ['7', '1', '1176'],
    ]);
    expect(stdout).toMatch(/in loop\.inc\n +10 .*\n +waits for line 9: .*\n +in k\.s\n +4 /);
    expect(stdout).toMatch(/live at the peak, at loop\.inc:\d/);
    expect(stdout).toContain('limited by VGPRs, assuming work-groups of');
  });

  it('annotates the source of each file, and decodes data', () => {
    const { stdout } = sandbox(files).gpuc(['inspect', '--annotate', 'k.s']);
    expect(stdout).toMatch(/\| k: \/\/ the start\n[^]*\nloop\.inc\n[^]* 8 +\| +\/\/ the tile\n/);
    expect(stdout).toMatch(/ 6 \| +s_nop 1 +<- sum of 3; the worst: 2 to spare\n/);
    expect(stdout).toContain('.long 0xBF810000  <- s_endpgm');
  });
});

it('keeps a long name whole in the table of kernels, which still fits', () => {
  const name = 'gemm_with_a_name_that_differs_only_at_its_end_7';
  const box = sandbox({ 'k.s': GEMM.replaceAll('tile_gemm', name) });
  const lines = box
    .gpuc(['inspect', '--brief', 'k.s'], { env: { COLUMNS: '56' } })
    .stdout.split('\n');
  expect(lines).toContain(`  ${name}`);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(56);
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

it('pairs files of one name by their folders, and passes no loop that it cannot pair', () => {
  const twoLoops = GEMM.replace('s_endpgm', '.Lmore: s_cbranch_scc0 .Lmore\ns_endpgm');
  const box = sandbox({
    'old/b/k.s': GEMM,
    'new/a/k.s': GEMM,
    'new/b/k.s': LARGER,
    'k.s': twoLoops,
  });
  expect(inspect(box, '--compare=old', '--fail-on=occupancy', 'new')).toMatchObject({
    status: 1,
    comparison: { added: [{ location: { file: join('new', 'a', 'k.s') } }] },
  });
  expect(inspect(box, '--compare=old', '--fail-on=loops.0.cycles', 'k.s')).toMatchObject({
    status: 3,
    diagnostics: [{ message: expect.stringContaining('the number of loops has changed') }],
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
