// The editor never looks clean where `gpuc check` has a finding.
import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeWith } from '../../../test/support/llvm.js';
import { editor } from './editor.js';

const LOAD = '  global_load_dword v2, v[0:1], off\n';
const USE = '  v_add_f32 v3, v2, v2\n';
const END = '  s_endpgm\n';
const FAULTY = LOAD + USE + END;

it('shows what lies in, or depends on, another file', async () => {
  const e = await editor({
    'body.inc': LOAD + USE,
    'real/wait.inc': 's_waitcnt 0\n',
    'j.s': FAULTY,
  });
  await e.type('k.s', `k:\n.include "body.inc" ; all of it\n${END}`);
  expect(await e.marked('k.s')).toEqual(['.include "body.inc"']);
  expect((await e.diagnostics('k.s'))[0].message).toMatch(/^in body.inc: v2 is read/);

  symlinkSync('real', e.path('link'));
  await e.type('k.s', `${LOAD}.include "link/wait.inc"\n${USE}${END}`);
  expect(await e.findings('k.s')).toEqual([]);
  await e.type('real/wait.inc', 's_nop 0\n');
  expect(await e.findings('k.s')).toEqual(['3 missing-wait']);

  await e.type('j.s', FAULTY);
  for (const code of [END, '  movq %rax, %rbx\n']) {
    await e.type('k.s', `${code}.section .rodata\n.incbin "j.s"\n`);
    expect(await e.findings('j.s')).toEqual(['2 missing-wait']);
  }
  await e.type('k.s', '.include "j.s"\nv_mov_b32 v[\nv_mov_b32 v[\n');
  expect((await e.diagnostics('j.s'))[0].message).toContain('this file is not checked');
});

it('keeps buffers without a file apart, and clears them when they close', async () => {
  const e = await editor();
  await e.type('k.s', END);
  for (const uri of ['remote://host/a/k.s', 'git:/a/k.s?ref', 'untitled:Untitled-1']) {
    await e.type(uri, FAULTY);
    expect(await e.findings(uri)).toEqual(['2 missing-wait']);
    await e.close(uri);
    expect(await e.findings(uri)).toEqual([]);
  }
  expect(await e.findings('k.s')).toEqual([]);
});

it('sees changes on disk that the editor does not report', async () => {
  const e = await editor({ 'wait.inc': 's_waitcnt 0\n' });
  await e.type('k.s', `${LOAD}.include "wait.inc"\n${USE}${END}`);
  expect(await e.findings('k.s')).toEqual([]);
  // Written again on each try, since the first look at a file may come after the first write.
  const findingsAfter = (name, text) =>
    expect.poll(() => (e.write(name, text), e.findings('k.s')), { timeout: 20_000, interval: 200 });
  await findingsAfter('wait.inc', 's_nop 0\n').toEqual(['3 missing-wait']);
  await findingsAfter('gpuc.config.json', '{ "rules": { "missing-wait": "off" } }').toEqual([]);
});

it("takes the work-group's size from the configuration, or a flag over it", async () => {
  const kernel = `k:
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 256
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 8
.end_amdhsa_kernel
`;
  const files = { 'gpuc.config.json': '{ "mcpu": "gfx942", "workGroupSize": 64 }' };
  for (const [flags, expected] of [
    [[], []],
    [['--work-group-size=128'], ['3 lds-range']],
  ]) {
    const e = await editor(files, flags);
    await e.type('k.s', kernel);
    expect(await e.findings('k.s')).toEqual(expected);
  }
});

describeWith(['clang-22'], 'a file for the C preprocessor', () => {
  it("is read from its buffer, under the configuration's macros, and survives a suppression", async () => {
    const head = `#define ADD(a, b) v_add_f32 v3, a, b\n${LOAD}  s_waitcnt vmcnt(LEFT)\n`;
    const e = await editor({
      'gpuc.config.json': '{ "define": [{ "LEFT": 0 }, { "LEFT": 1 }] }',
      'k.S': `${head}  ADD(v2, v2) // gpuc-ignore: missing-wait\n${END}`,
    });
    await e.type('k.S', `${head}  /* sum */ next:   ADD(v2,   v2)\n${END}`);
    expect(await e.marked('k.S')).toEqual(['ADD(v2,   v2)']);
    expect((await e.diagnostics('k.S'))[0].message).toContain('with LEFT=1');
    for (const call of ['ADD(v2, \\\n v2)', 'ADD(v2,\n v2)']) {
      await e.type('k.S', `${head}  ${call}\n${END}`);
      await e.apply('k.S', (await e.actions('k.S', 'ADD(v2'))[0]);
      expect(await e.findings('k.S')).toEqual([]);
    }
  });
});
