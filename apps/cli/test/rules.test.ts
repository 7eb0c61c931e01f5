import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../test/support/llvm.js';
import { AT_BARRIER, check, FAULTY, MENDED } from './kernels.js';
import { PROGRAM, sandbox, TOYS } from './support.js';

const CHIP = '--mcpu=gfx942';

it('sets the level of a rule, and the status with it', () => {
  const box = sandbox({ 'a.s': FAULTY, 'b.s': AT_BARRIER });
  expect(
    check(box, [CHIP, '--rule', 'missing-wait=warning', '--rule=barrier-lds=off', '.']),
  ).toMatchObject({
    status: 0,
    found: ['a.s:3 warning missing-wait'],
  });
  expect(check(box, [CHIP, '--rule=barrier-lds=error', 'b.s'])).toMatchObject({
    status: 1,
    found: ['b.s:3 error barrier-lds'],
  });
});

it('mends a warning that is made an error, and not a rule that is off', () => {
  const box = sandbox({ 'a.s': FAULTY, 'b.s': AT_BARRIER });
  const levels = '--rule=missing-wait=off,barrier-lds=error';
  const { stdout } = box.gpuc(['run', '--passes=waitcnt', CHIP, levels, 'a.s', 'b.s']);
  expect(stdout).toBe(FAULTY + AT_BARRIER.replace('  s_barrier', '  s_waitcnt lgkmcnt(0)\n$&'));
});

const UNWAITED_MIR = `---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0_vgpr1
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (load (s32), addrspace 1)
    $vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec
    S_ENDPGM 0
...
`;

it('leaves a rule that is off in MIR too', () => {
  const box = sandbox({ 'k.mir': UNWAITED_MIR });
  const run = (level) =>
    box.gpuc(['run', '--passes=waitcnt', CHIP, `--rule=missing-wait=${level}`, 'k.mir']).stdout;
  expect(run('warning')).toMatch(/S_WAITCNT \d+\n.*V_MOV/);
  expect(run('off')).toMatch(/GLOBAL_LOAD.*\n.*V_MOV/);
});

describeWithLlvm('lowering', () => {
  it('adds the waits of a rule that is off', () => {
    const box = sandbox({ 'k.mir': UNWAITED_MIR });
    const flags = ['--passes=waitcnt', CHIP, '--emit=asm', '--rule=missing-wait=off'];
    expect(box.gpuc(['run', ...flags, 'k.mir']).stdout).toMatch(
      /global_load.*\s+s_waitcnt vmcnt\(0\)/,
    );
  });
});

it.each([
  ['mising-wait=off', "there is no rule 'mising-wait'; did you mean 'missing-wait'?"],
  ['missing-wait=on', "--rule takes NAME=off, NAME=warning or NAME=error, not 'missing-wait=on'"],
  ['syntax=off', "'syntax' always stops the run"],
])('refuses --rule %s', (setting, message) => {
  const result = check(sandbox({ 'a.s': FAULTY }), [CHIP, '--rule', setting, 'a.s']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

it('sets the level of a rule that its plugin does not declare', () => {
  const box = sandbox({ 'k.ll': PROGRAM.replace('add', 'udiv') });
  const [{ rule }] = check(box, [...TOYS, 'k.ll']).diagnostics;
  expect(check(box, [...TOYS, `--rule=${rule}=off`, 'k.ll'])).toMatchObject({
    status: 0,
    found: [],
  });
});

it('reports a misspelt suppression, and an unused one on request', () => {
  const ignoring = (text, rule) => text.replace('v2, v2', `$& ; gpuc-ignore: ${rule}`);
  const box = sandbox({
    'misspelt.s': ignoring(FAULTY, 'missing-waits'),
    'unused.s': ignoring(MENDED, 'missing-wait'),
    'used.s': ignoring(FAULTY, 'missing-wait'),
  });
  const misspelt = ['misspelt.s:3 error missing-wait', 'misspelt.s:3 warning unknown-rule'];
  const { found, diagnostics } = check(box, [CHIP, '.']);
  expect(found).toEqual(misspelt);
  expect(diagnostics[1].message).toContain("did you mean 'missing-wait'?");
  expect(diagnostics[1].location.column).toBe(39);
  expect(check(box, [CHIP, '--rule=unused-suppression=error', '.']).found).toEqual([
    ...misspelt,
    'unused.s:4 error unused-suppression',
  ]);
});

it('lists the rules, and explains one', () => {
  const box = sandbox();
  expect(box.gpuc(['rules']).stdout).toMatch(/^ {2}barrier-lds +warning +An LDS access/m);
  expect(box.gpuc(['rules', 'missing-wait']).stdout).toMatch(
    /Faulty, on gfx942:[^]*Mended:[^]*vmcnt\(0\)/,
  );
  expect(box.gpuc(['rules', 'vcz'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("did you mean 'vccz'?"),
  });
});

it('ends a sweep with counts by rule', () => {
  const box = sandbox({ 'a.s': FAULTY, 'b.s': FAULTY, 'c.s': AT_BARRIER });
  expect(box.gpuc(['check', CHIP, '.']).stderr.split('\n').slice(-4)).toEqual([
    'checked 3 files: 2 errors, 1 warning',
    '     2  missing-wait  error    in 2 files',
    '     1  barrier-lds   warning  in 1 file',
    '',
  ]);
});
