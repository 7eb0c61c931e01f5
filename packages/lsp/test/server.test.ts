import { expect, it } from 'vitest';
import { editor } from './editor.js';

const LOAD = '  global_load_dword v2, v[0:1], off\n';
const USE = '  v_add_f32 v3, v2, v2 ; sum 🙂\n';
const END = '  s_endpgm\n';
const FAULTY = LOAD + USE + END;
const range = (line, from, to) => ({
  start: { line, character: from },
  end: { line, character: to },
});

it('shows, mends and suppresses findings in a buffer that was never saved', async () => {
  const e = await editor();
  for (const text of [FAULTY, FAULTY.replaceAll('\n', '\r\n')]) {
    await e.type('my kernel.s', text);
    const [finding, ...others] = await e.diagnostics('my kernel.s');
    expect(others).toEqual([]);
    expect(finding).toMatchObject({ code: 'missing-wait', severity: 1, range: range(1, 2, 22) });
    expect(finding.relatedInformation[0].location).toEqual({
      uri: e.uri('my kernel.s'),
      range: range(0, 2, 35),
    });

    const [fix, suppress] = await e.actions('my kernel.s', 'v_add');
    await e.apply('my kernel.s', fix);
    expect(e.text('my kernel.s')).toBe(text.replace(/off(\r?\n)/, 'off$1  s_waitcnt vmcnt(0)$1'));
    expect(await e.findings('my kernel.s')).toEqual([]);

    await e.type('my kernel.s', text);
    await e.apply('my kernel.s', suppress);
    expect(e.text('my kernel.s')).toContain('🙂 ; gpuc-ignore: missing-wait');
    expect(await e.findings('my kernel.s')).toEqual([]);
  }

  await e.type('k.s', LOAD + '  v_add_f32 v3, v2, v2 ; gpuc-ignore: flat-wait\n' + END);
  await e.apply('k.s', (await e.actions('k.s', 'v_add')).at(-1));
  expect(e.text('k.s')).toContain('gpuc-ignore: missing-wait, flat-wait');
  expect(await e.findings('k.s')).toEqual([]);

  await e.type('k.s', '  v_readfirstlane_b32 s4, v0\n  global_store_dword v1, v2, s[4:5]\n' + END);
  await e.apply('k.s', (await e.actions('k.s', 'global_store'))[0]);
  expect(e.text('k.s')).toContain('s_nop 4');
  expect(await e.findings('k.s')).toEqual([]);
  expect(await e.quit()).toBe(0);
});

it('keeps the other findings while a line is half typed, and drops stale work', async () => {
  const e = await editor();
  await e.type('k.s', LOAD + USE + '  v_mov_b32 v[4:\n' + END);
  expect(await e.findings('k.s')).toEqual(['2 missing-wait', '3 syntax']);

  const line = '.macro m a; s_waitcnt vmcnt(0) & "x" /* v[1:2] */';
  for (let length = 0; length <= line.length; length += 2) {
    await e.type('k.s', `${LOAD}${line.slice(0, length)}\n${USE}${END}`);
    expect(await e.findings('k.s')).not.toEqual([]);
  }

  e.published.length = 0;
  const long = 'v_mov_b32 v5, 0\n'.repeat(2000);
  await Promise.all(
    Array.from({ length: 30 }, (_, i) => e.type('k.s', '\n'.repeat(i) + FAULTY + long)),
  );
  expect(await e.findings('k.s')).toContain('31 missing-wait');
  expect(e.published.length).toBeLessThan(30);
  await e.close('k.s');
  expect(await e.findings('k.s')).toEqual([]);
});

it('reads includes from their buffers, and judges them as part of the includer', async () => {
  const e = await editor({ 'part.inc': '  s_waitcnt vmcnt(none)\n' });
  await e.type('k.s', `none = 0\n${LOAD}.include "part.inc"\n${USE}${END}`);
  expect(await e.findings('k.s')).toEqual([]);
  await e.type('part.inc', e.read('part.inc'));
  expect(await e.findings('part.inc')).toEqual([]);
  await e.type('part.inc', '  s_nop none\n');
  expect(await e.findings('k.s')).toEqual(['4 missing-wait']);
  await e.type('part.inc', USE);
  expect(await e.findings('part.inc')).toEqual(['1 missing-wait']);
  await e.type('part.inc', '.rept\n');
  expect((await e.diagnostics('k.s'))[0].message).toContain('this file is not checked');
  await e.close('part.inc');
  expect([await e.findings('k.s'), await e.findings('part.inc')]).toEqual([[], []]);
});

it('follows the configuration and the baseline as they change', async () => {
  const e = await editor({ 'k.s': FAULTY }, []);
  const configure = async (config) => {
    e.write('gpuc.config.json', JSON.stringify({ mcpu: ['gfx90a', 'gfx942'], ...config }));
    await e.save('k.s');
    return e.diagnostics('k.s');
  };
  await e.type('k.s', FAULTY);
  expect(await configure({ rules: { 'missing-wait': 'warning' } })).toMatchObject([
    { severity: 2 },
  ]);
  expect(await e.actions('k.s', 'v_add')).toHaveLength(2);
  expect(await configure({ ignore: ['k.s'] })).toEqual([]);
  expect(await configure({ rules: { 'missing-wiat': 'off' } })).toMatchObject([{ code: 'config' }]);
  expect(await e.findings('gpuc.config.json')).toEqual(['1 config']);
  await configure({ baseline: 'known.json' });
  expect(e.gpuc(['check', '--update-baseline', 'k.s']).status).toBe(0);
  expect(await configure({ baseline: 'known.json' })).toEqual([]);
  expect(await e.findings('gpuc.config.json')).toEqual([]);
});

it('outlives a plugin that throws, prints, and fails later', async () => {
  const plugin = `export default { apiVersion: 1, passes: [{
    name: 'faulty', summary: 'Fails', levels: ['machine'], check: true,
    run(func) {
      console.log('noise');
      setImmediate(() => { throw new Error('late'); });
      Promise.reject(new Error('rejected'));
      if (func.module.source.text.includes('boom')) throw new Error('broken');
    } }] };`;
  const e = await editor({
    'faulty.mjs': plugin,
    'gpuc.config.json': '{ "plugins": ["./faulty.mjs"] }',
  });
  await e.type('k.s', `; boom\n${FAULTY}`);
  expect((await e.diagnostics('k.s')).at(-1).message).toMatch(/faulty.*broken/);
  await e.type('k.s', FAULTY);
  expect(await e.findings('k.s')).toEqual(['2 missing-wait']);
  await expect.poll(e.log).toMatch(/noise[^]*late/);
});

it('explains waits, registers, symbols and values, and goes to definitions', async () => {
  const e = await editor({
    'defs.inc': '.set v_in, 4\n.macro fetch to\n  global_load_dword v[\\to], v[0:1], off\n.endm\n',
  });
  const lines = [
    '.include "defs.inc"',
    'step = 1',
    'again:',
    '  fetch v_in',
    '  fetch v_in+step',
    '  s_waitcnt vmcnt(1)',
    'step = step + 1',
    '  v_add_f32 v[step], v[v_in], v[v_in+1]',
    '  s_waitcnt vmcnt(0)',
    '  s_cbranch_scc1 again',
    '  s_endpgm',
  ];
  await e.type('k.s', lines.join('\n'));
  expect(await e.hover('k.s', 's_waitcnt')).toBe(
    'it waits for these operations to finish\n  line 4: global_load_dword v[v_in], v[0:1], off',
  );
  expect(await e.hover('k.s', 'v_in+|step')).toBe('step = 1');
  expect(await e.hover('k.s', 'v[|step]')).toBe('step = 2\nv[step] is v2');
  expect(await e.hover('k.s', 'v[v_in],')).toBe('v[v_in] is v4');
  expect(await e.hover('k.s', 'v[v_in+1]')).toMatch(
    /^v\[v_in\+1\] is v5\n\n.* on v5 may be in flight\n {2}line 5: /,
  );
  expect(await e.definition('k.s', 'fetch')).toEqual(['defs.inc:2']);
  expect(await e.definition('k.s', 'v[|v_in]')).toEqual(['defs.inc:1']);
  expect(await e.definition('k.s', 'v[|step]')).toEqual(['k.s:2', 'k.s:7']);
  expect(await e.definition('k.s', 'scc1 |again')).toEqual(['k.s:3']);
  expect(await e.hints('k.s')).toEqual([
    '4 in flight: v4',
    '5 in flight: v[4:5]',
    '6 in flight: v5',
    '9 no register in flight',
  ]);

  await e.type(
    'k.ll',
    `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %id, %n
  br label %done
done:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
`,
  );
  expect(await e.findings('k.ll')).toEqual([]);
  expect(await e.hover('k.ll', '%sum')).toMatch(
    /^%sum is divergent\n {2}line 3: %id.*\n {2}line 4: /,
  );
  expect(await e.hover('k.ll', '%id, |%n')).toBe('%n is uniform');
  expect(await e.definition('k.ll', '%id,')).toEqual(['k.ll:3']);
  expect(await e.definition('k.ll', '%done')).toEqual(['k.ll:6']);
});
