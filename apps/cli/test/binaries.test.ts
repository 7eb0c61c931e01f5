import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import {
  archive,
  BITCODE,
  bundle,
  compressed,
  host,
  kernel,
  object,
} from '../../../packages/target-amdgpu/test/objects/containers.js';
import { describeWith, findProgram } from '../../../test/support/llvm.js';
import { sandbox } from './support.js';

const CHECK = ['check', '--checks=check-waits'];
const json = (box, ...args) => JSON.parse(box.gpuc([...CHECK, '--format=json', ...args]).stdout);

const HIP = `__attribute__((device)) inline float fetch(const float *p) {
  float r;
  asm volatile("global_load_dword %0, %1, off" : "=v"(r) : "v"(p));
  return r;
}
template <int N> __attribute__((global)) void pair(const float *a, float *o) {
  float x = fetch(a), y = fetch(a + N);
  asm volatile("s_waitcnt vmcnt(1)" : "+v"(x), "+v"(y));
  *o = x * y;
}
template __attribute__((global)) void pair<1>(const float *, float *);
template __attribute__((global)) void pair<2>(const float *, float *);
`;

describeWith(['clang-22', 'llvm-mc-22'], 'checking what was compiled', () => {
  it('points at the source, once for all chips and instances, and heeds a comment there', () => {
    const box = sandbox({ 'k.hip': HIP });
    const images = ['gfx906', 'gfx1030'].map((chip) => {
      const flags = ['-x', 'hip', `--offload-arch=${chip}`, '-nogpulib', '-nogpuinc', '-O2', '-g'];
      box.spawn('clang-22', [
        ...flags,
        '--cuda-device-only',
        '-S',
        'k.hip',
        '-o',
        `${chip}.amdgcn`,
      ]);
      return [chip, object(box.read(`${chip}.amdgcn`), chip)];
    });
    box.write('libk.so.1', host({ '.hip_fatbin': compressed(bundle(Object.fromEntries(images))) }));
    const { status, stderr } = box.gpuc([...CHECK, 'libk.so.1'], { env: { PATH: '' } });
    expect(status).toBe(1);
    expect(stderr).toMatch(/^k.hip:9:10: error: .*\n {2}\*o = x \* y;/);
    expect(stderr).toMatch(
      /libk.so.1: note: at pair<1>\(float const\*, float\*\)\+0x\w+, for gfx906/,
    );
    expect(stderr).toMatch(/^> +\+0x\w+ +v_mul_f32/m);
    expect(stderr).toContain('k.hip:3:3: note: the load starts here');
    expect(stderr).toMatch(/it shows at 4 places in 2 functions .*, for gfx906, gfx1030/);
    expect(stderr).toContain('1 error, 0 warnings; read 2 code objects with 4 kernels');
    const [result] = JSON.parse(box.gpuc([...CHECK, '--format=sarif', 'libk.so.1']).stdout).runs[0]
      .results;
    expect(result.locations[0]).toMatchObject({
      physicalLocation: { artifactLocation: { uri: 'k.hip' }, region: { startLine: 9 } },
      properties: { container: 'libk.so.1', target: 'gfx906' },
    });
    const [finding] = json(box, 'gfx906.amdgcn').diagnostics;
    expect(finding.location).toMatchObject({
      file: 'gfx906.amdgcn',
      source: { file: 'k.hip', line: 9 },
    });
    expect(finding.notes[0].location.source.line).toBe(3);
    box.write('k.hip', HIP.replace('x * y;', 'x * y; // gpuc-ignore: missing-wait'));
    expect(json(box, '.')).toMatchObject({ status: 0, files: { length: 3 } });
  });

  it('reads a hidden or compressed binary in a folder, but no hidden source', () => {
    const faulty = object('k: global_load_dword v1, v[2:3], off\nv_mov_b32 v2, v1\ns_endpgm');
    const box = sandbox({ 'b/.k.co': faulty, 'b/k.co.gz': gzipSync(faulty), 'b/.k.s': 'junk' });
    expect(json(box, 'b').files).toMatchObject([
      { file: 'b/.k.co', status: 1 },
      { file: 'b/k.co.gz', status: 1 },
    ]);
  });

  it.each(['libk.so.1.xz', 'k.tar.xz', 'k.s.gz'])('is not clean with %s unopened', (name) => {
    const packed = name.endsWith('gz') ? gzipSync('s_endpgm') : Buffer.from('\xfd7zXZ', 'latin1');
    expect(json(sandbox({ [`b/${name}`]: packed }), 'b')).toMatchObject({
      status: 3,
      diagnostics: [{ rule: 'unchecked-code' }],
    });
  });

  it('accounts for everything in a folder', () => {
    const images = { gfx906: object(kernel('a', 0)), gfx1030: object(kernel('b'), 'gfx1030') };
    const box = sandbox({
      'b/tool': host({ '.hip_fatbin': bundle(images) }),
      'b/plain.so': host({}),
      'b/host.s': 'f:\n  movl %eax, %ebx\n  retq\n',
      'b/host-cpp.S': '#include "config.h"\nf:\n  movl %eax, %ebx\n',
      'b/data.gz': gzipSync('x'),
      'b/.cache/k.co': images.gfx1030,
      'b/notes.txt': 'text',
    });
    expect(box.gpuc([...CHECK, '--mcpu=gfx906', 'b'])).toMatchObject({
      status: 0,
      stderr:
        'checked 1 file: 0 errors, 0 warnings; read 1 code object with 1 kernel; ' +
        'skipped 3 files without device code; skipped 1 object for other chips; ' +
        'skipped 1 compressed file that gpuc does not open; did not enter b/.cache\n',
    });
    box.write('b/rdc.a', archive({ 'k.o': BITCODE }));
    expect(json(box, '--mcpu=gfx906', 'b')).toMatchObject({
      status: 3,
      diagnostics: [{ rule: 'unchecked-code' }],
    });
    expect(json(box, '--mcpu=gfx942', 'b/tool', 'b/plain.so').diagnostics).toMatchObject([
      { rule: 'target', message: expect.stringContaining('is for gfx906, gfx1030') },
      { rule: 'architecture' },
    ]);
    expect(box.gpuc([...CHECK, '-'], { input: box.bytes('b/tool') }).status).toBe(1);
  });

  it('shares one file among threads, with the same output, and goes on past a damaged object', () => {
    const padded = (name) =>
      `${kernel(name).replace('ds_read', '.rept 900\nv_nop\n.endr\nds_read')}.zero 60000\n`;
    const text = Array.from({ length: 40 }, (_, n) => padded(`k${n}`)).join('');
    const images = {
      gfx906: object(text),
      gfx900: object(kernel('cut')).subarray(0, 99),
      gfx908: object(text, 'gfx908'),
    };
    const box = sandbox({ 'k.hipfb': bundle(images) });
    const [one, three] = ['1', '3'].map((jobs) => json(box, '-j', jobs, 'k.hipfb'));
    expect(three).toEqual(one);
    expect(one.files).toMatchObject([{ status: 2, coverage: { objects: 2, kernels: 80 } }]);
    expect(one.diagnostics.map((each) => each.instances?.length ?? each.rule)).toEqual([
      ...Array(40).fill(2),
      'input',
    ]);
  });

  it('trusts flat accesses on gfx8 only in a kernel that cannot address LDS through them', () => {
    const flat = (queue) =>
      kernel('k')
        .replace(/ds_read.*\n.*/, 'flat_load_dword v1, v[0:1]\ns_waitcnt vmcnt(0)')
        .replace('.end_', `.amdhsa_user_sgpr_queue_ptr ${queue}\n.end_`) +
      '.amdgpu_metadata\namdhsa.kernels:\n  - .symbol: k.kd\n.end_amdgpu_metadata\n';
    const box = sandbox({ 'global.s': flat(0), 'generic.s': flat(1) });
    expect(json(box, '--mcpu=gfx803', '.').diagnostics).toMatchObject([
      { rule: 'flat-wait', location: { file: 'generic.s' } },
    ]);
  });
});

describeWith(['clang-22'], 'a .S file', () => {
  const FILES = {
    'inc/load.h': '// Loads.\nglobal_load_dword DATA, v0, s[0:1]\n',
    'k.S':
      '#define DATA v1\nk:\n#include "load.h"\n#if defined(SAFE) || !defined(__gfx942__)\ns_waitcnt vmcnt(0)\n#endif\n  v_mov_b32 v2, DATA\ns_endpgm\n',
  };
  const FLAGS = ['--mcpu=gfx942', '-Iinc'];

  it.each([[{}], [{ CPP: `${findProgram('clang-22')} -w` }]])('is preprocessed, with %j', (env) => {
    const box = sandbox(FILES);
    const { stderr } = box.gpuc([...CHECK, ...FLAGS, 'k.S'], { env });
    expect(stderr).toMatch(
      /^k.S:7:3: error: .*\n {2}v_mov_b32 v2, DATA\n.*\ninc\/load.h:2:1: note/,
    );
    expect(box.gpuc([...CHECK, ...FLAGS, '-DSAFE', 'k.S'], { env }).status).toBe(0);
  });

  it.each([
    ['#if\n#endif\n', { file: 'k.S', line: 1, sourceLine: '#if' }],
    ['s_nop 0\n#include "none.h"\n', { file: 'k.S', line: 2, column: 10 }],
    ['#include "bad.h"\n', { file: 'inc/bad.h', line: 2, sourceLine: '#error no' }],
  ])("has the preprocessor's error at its own line in %j", (text, location) => {
    const box = sandbox({ 'k.S': text, 'inc/bad.h': '\n#error no\n' });
    expect(json(box, ...FLAGS, 'k.S').diagnostics).toMatchObject([{ rule: 'input', location }]);
  });

  it('is found through the line markers of its output, and never replaced by that', () => {
    const box = sandbox(FILES);
    box.spawn('clang-22', ['-E', '-Iinc', '-D__gfx942__', 'k.S', '-o', 'k.s']);
    expect(json(box, ...FLAGS, 'k.s').diagnostics).toMatchObject([
      { location: { file: 'k.S', line: 7, preprocessed: { file: 'k.s' } } },
    ]);
    expect(box.gpuc(['run', '--passes=waitcnt', '--in-place', ...FLAGS, 'k.S']).status).toBe(2);
    expect(box.read('k.S')).toBe(FILES['k.S']);
  });
});

it("reads ACO's and RGA's dumps", () => {
  const aco = (repeats) =>
    `BB0:\n\tds_read_b32 v1, v0 ; d8d80000 01000000\n\tds_read_b32 v3, v0 ; d8d80000 03000000\n\t(then repeated ${repeats} times)\n` +
    '\ts_waitcnt lgkmcnt(3) ; bf8cc37f\n\tv_mov_b32_e32 v2, v1 ; 7e040301\n\ts_endpgm ; bf810000\n';
  const rga =
    'shader main\n  asic(GFX10_3)\n  type(CS)\n  wave_size(64)\n  // s_ps_state in s0\n\n  ds_read_b32  v1, v0 // 000000000000: D8D80000 01000000\n' +
    'label_0008:\n  v_mov_b32  v2, v1 // 000000000008: 7E040301\n  s_cbranch_scc1  label_0008\n  s_endpgm\nend\n';
  const box = sandbox({
    'aco.txt': `${aco(2)}${aco(1)}\n/* constant data */\n[000000] 3f800000\n`,
    'rga.isa': rga + rga,
    'spaced.txt': aco(1).replaceAll('\n', '  \n'),
  });
  expect(json(box, '--mcpu=gfx1030', 'spaced.txt').status).toBe(1);
  const { diagnostics } = json(box, '--mcpu=gfx1030', 'aco.txt', 'rga.isa');
  expect(
    diagnostics.map(({ rule, location }) => `${location.file}:${location.line} ${rule}`),
  ).toEqual(['aco.txt:13 missing-wait', 'rga.isa:9 missing-wait', 'rga.isa:21 missing-wait']);
});
