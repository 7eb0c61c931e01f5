import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../test/support/llvm.js';
import { PROGRAM, sandbox, subtracted, TOYS } from './support.js';

const [F, G] = [PROGRAM, PROGRAM.replace('@f', '@g')];
const H = 'define void @h() {\n\tret void\n}\n';
const run = (...flags) =>
  sandbox({ 'k.ll': F + G + H }).gpuc(['run', ...TOYS, '--quiet', ...flags, 'k.ll']);

it('prints before and after the named passes, and only the named functions', () => {
  const passes = '-passes=check-opcodes,subtract';
  expect(run(passes, '-S', '-print-before=subtract').stderr).toBe(
    `; *** IR Dump Before subtract ***\n${F}${G}${H}`,
  );
  expect(run(passes, '-print-after', 'subtract', '-filter-print-funcs=g,h').stderr).toBe(
    `; *** IR Dump After subtract on g ***\n${subtracted(G)}; *** IR Dump After subtract on h ***\n${H}`,
  );
});

it('warns of a function to print that the file lacks', () => {
  const { status, stderr } = run(
    '-passes=subtract',
    '-print-after-all',
    '-filter-print-funcs=h,gg',
  );
  expect(status).toBe(0);
  expect(stderr.match(/.*warning.*/g)).toEqual([
    "k.ll: warning: --filter-print-funcs names 'gg', which is no function; did you mean 'g'? [unknown-function]",
  ]);
});

it('prints what changed', () => {
  expect(run('-passes=subtract', '-filter-print-funcs=f,h', '-print-changed').stderr).toBe(
    `*** IR Dump At Start on f ***\n${F}*** IR Dump At Start on h ***\n${H}` +
      `*** IR Dump After subtract on f ***\n${subtracted(F)}` +
      '*** IR Dump After subtract on g filtered out ***\n' +
      '*** IR Dump After subtract on h omitted because no change ***\n',
  );
  expect(
    run('-passes=subtract,subtract', '--print-changed=diff-quiet', '--function=@g'),
  ).toMatchObject({
    stdout: F + subtracted(G) + H,
    stderr:
      '*** IR Dump After subtract on g ***\n define i32 @g(i32 %a) {\n' +
      '-\t%b = add i32 %a, 1\n+\t%b = sub i32 %a, 1\n \tret i32 %b\n }\n',
  });
});

it('skips the runs past the limit, but never a check', () => {
  expect(run('-passes=subtract,check-opcodes<sums>', '-opt-bisect-limit=1')).toMatchObject({
    status: 1,
    stdout: subtracted(F) + G + H,
    stderr: expect.stringMatching(
      /^BISECT: running pass \(1\) subtract on f\nBISECT: NOT running pass \(2\) subtract on g\nBISECT: NOT .* on h\nk.ll:6/,
    ),
  });
});

it('stops after an instance of a pass', () => {
  const passes = '-passes=check-opcodes,subtract,check-opcodes,print<subtract>';
  expect(run(passes, '-stop-after=check-opcodes').stdout).toBe(F + G + H);
  expect(run(passes, '-stop-after=check-opcodes,1')).toMatchObject({
    stdout: subtracted(F + G + H),
    stderr: '',
  });
});

it.each([
  ['--print-after=subtrac', "which is no pass; did you mean 'subtract'?"],
  ['--stop-after=subtract,1', 'instances count from 0'],
  ['--function=ff', "there is no function 'ff'"],
  ['--opt-bisect-limit=all', 'takes a whole number'],
])('refuses %s', (flag, message) => {
  const stderr = expect.stringContaining(message);
  expect(run('--passes=subtract', flag)).toMatchObject({ status: 2, stdout: '', stderr });
});

describeWithLlvm('across lowering', () => {
  const kernel = (name) => `define amdgpu_kernel void @${name}(ptr addrspace(1) %p) {
  %v = load volatile i32, ptr addrspace(1) %p
  %w = add i32 %v, 1
  store i32 %w, ptr addrspace(1) %p
  ret void
}
`;
  const program = `target triple = "amdgcn-amd-amdhsa"\n${kernel('a')}${kernel('b')}`;

  it('leaves no function without its waits', () => {
    const box = sandbox({ 'k.ll': program });
    const narrowing = ['--function=a', '--opt-bisect-limit=0', '--filter-print-funcs=b'];
    const flags = ['--mcpu=gfx942', '--emit=asm', '-o', 'k.s', '-q', '--print-changed'];
    const { stderr } = box.gpuc(['run', '--passes=lsopt,waitcnt', ...flags, ...narrowing, 'k.ll']);
    expect(stderr.match(/^BISECT.*/gm)).toEqual(['BISECT: NOT running pass (1) lsopt on a']);
    expect(stderr).toMatch(/After Lowering on b \*\*\*\nname: b\n/);
    expect(stderr).toMatch(/After waitcnt on b \*\*\*\nname: b\nbody:[^*]*S_WAITCNT/);
    expect(box.gpuc(['check', 'k.s']).status).toBe(0);
  });
});

it('lists a function of assembly', () => {
  const path = new URL('../../../examples/kernels/dot-product.s', import.meta.url);
  const args = ['run', '--passes=waitcnt', '--print-changed=diff-quiet', '--disable-output', '-'];
  const { stderr } = sandbox().gpuc(args, { input: readFileSync(path) });
  expect(stderr).toMatch(
    /^\*\*\* IR Dump After waitcnt on (\w+) \*\*\*\n \1:\n[^]*^\+\ts_waitcnt/m,
  );
});
