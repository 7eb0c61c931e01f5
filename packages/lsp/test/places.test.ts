import { expect, it } from 'vitest';
import { editor } from './editor.js';

const LOAD = '  global_load_dword v2, v[0:1], off\n';
const USE = '  v_add_f32 v3, v2, v2';
const END = '\n  s_endpgm\n';

it('marks whole statements, and edits only where it is sure of the place', async () => {
  const e = await editor({}, ['--mcpu=gfx942', '--rule=unused-suppression=warning']);
  await e.type('k.s', `${LOAD}/* a long\n comment */${USE} // 🙂${END}`);
  expect(await e.marked('k.s')).toEqual([USE.trim()]);

  await e.type('k.s', `; one\r\r\n${LOAD}${USE}${END}`);
  expect(await e.findings('k.s')).toEqual(['3 missing-wait', '1 input']);
  expect(await e.actions('k.s', 'global_load')).toEqual([]);

  for (const [before, after] of [
    [`${USE} ; gpuc-ignore: mising-wait`, `${USE} ; gpuc-ignore: missing-wait`],
    [`${USE} ; gpuc-ignore: vccz, missing-wait`, `${USE} ; gpuc-ignore: missing-wait`],
    [`${USE} ; gpuc-ignore: missing-wait, vccz why`, `${USE} ; gpuc-ignore: missing-wait why`],
    ['  s_nop 0 ; gpuc-ignore: vccz', '  s_nop 0'],
    ['  s_nop 0 // gpuc-ignore[vccz] why', '  s_nop 0 //  why'],
  ]) {
    await e.type('k.s', LOAD + before + END);
    const actions = await e.actions('k.s', 'gpuc-ignore');
    await e.apply(
      'k.s',
      actions.find(({ title }) => /^(Change|Remove)/.test(title)),
    );
    expect(e.text('k.s')).toBe(LOAD + after + END);
    expect(await e.findings('k.s')).toEqual([]);
  }
});

it('finds the right value and the right definition', async () => {
  const e = await editor();
  await e.type(
    'k.s',
    '.set r, 1\n.set r, r+1 ; r grows\n1: s_cbranch_scc0 1f\n1: s_endpgm\n.set q, r*2\n',
  );
  expect(await e.hover('k.s', 'r, r+1')).toBe('r = 2');
  expect(await e.hover('k.s', 'r+1')).toBeUndefined();
  expect(await e.hover('k.s', 'r*2')).toBe('r = 2');
  expect(await e.hover('k.s', 'r grows')).toBeUndefined();
  expect(await e.definition('k.s', '1f')).toEqual(['k.s:4']);
  expect(await e.definedAs('k.s', '1f')).toEqual(['1:']);

  await e.type(
    'k.ll',
    `target triple = "amdgcn-amd-amdhsa"
@table = addrspace(1) global i32 0
define void @k(i32 %n) {
  store i32 %n, ptr addrspace(1) @table
  call void @other()
  ret void
}
declare void @other()
`,
  );
  expect(await e.definedAs('k.ll', '%n,')).toEqual(['%n']);
  expect(await e.definition('k.ll', ') @|table')).toEqual(['k.ll:2']);
  expect(await e.definition('k.ll', '@other')).toEqual(['k.ll:8']);

  await e.type(
    'k.mir',
    `---
name: f
body: |
  bb.0:
    undef %1.sub0:vreg_64 = COPY $vgpr0
    %2:vgpr_32, dead %3:sreg_64_xexec = V_ADD_CO_U32_e64 %1.sub0, 1, 0, implicit $exec
    S_ENDPGM 0, implicit %3
...
`,
  );
  expect(await e.definition('k.mir', 'e64 %|1')).toEqual(['k.mir:5']);
  expect(await e.hover('k.mir', 'e64 %|1')).toMatch(/^%1 is divergent/);
  expect(await e.definition('k.mir', 'implicit %|3')).toEqual(['k.mir:6']);
});
