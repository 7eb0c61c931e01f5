import { expect, it } from 'vitest';
import { PROGRAM, sandbox, subtracted, TOYS } from './support.js';

const RUN = ['run', ...TOYS];

it('puts the program on stdout and the summary on stderr', () => {
  const result = sandbox().gpuc([...RUN, '-passes=subtract', '-'], { input: PROGRAM });
  expect(result).toMatchObject({ status: 0, stdout: subtracted(PROGRAM) });
  expect(result.stderr).toBe('subtract: replaced: 1\n');
});

it('keeps printed text under --quiet, and drops the program under --disable-output', () => {
  const args = ['--passes=subtract,print<subtract>', '--quiet', '-disable-output', 'k.ll'];
  const result = sandbox({ 'k.ll': PROGRAM }).gpuc([...RUN, ...args]);
  expect(result).toMatchObject({ status: 0, stdout: '', stderr: 'printed f\n' });
});

it('shows dumps, remarks, statistics and times when asked', () => {
  const flags = ['--print-after-all', '--remarks', '--stats', '--time-passes', '--verify-each'];
  const { stderr } = sandbox({ 'k.ll': PROGRAM }).gpuc([
    ...RUN,
    '--passes=subtract',
    ...flags,
    'k.ll',
  ]);
  expect(stderr).toContain(`; *** IR Dump After subtract ***\n${subtracted(PROGRAM)}`);
  expect(stderr).toContain('k.ll:2:2: note: now a subtraction [subtracted]');
  expect(stderr).toMatch(/Statistics:\n +1 +subtract +replaced\n/);
  expect(stderr).toMatch(/Time:\n +[\d.]+ ms +subtract\n/);
});

it('writes a versioned report, and the program though hazards are left', () => {
  const box = sandbox({ 'k.ll': PROGRAM.replace('\tret', '\t%c = udiv i32 1, %a\n\tret') });
  const args = ['--passes=subtract,check-opcodes', '--report=r.json', '-o', 'out.ll', 'k.ll'];
  expect(box.gpuc([...RUN, ...args]).status).toBe(1);
  expect(box.read('out.ll')).toBe(subtracted(box.read('k.ll')));
  const first = { name: 'subtract', changed: true, statistics: { replaced: 1 } };
  const results = [{ function: 'f', result: { blocks: 1 } }];
  expect(JSON.parse(box.read('r.json'))).toMatchObject({
    version: 1,
    status: 1,
    files: [
      { file: 'k.ll', diagnostics: [{ rule: 'division' }], passes: [{ ...first, results }, {}] },
    ],
  });
});

it("lowers for --emit, shows the target's commands, and names the output for its form", () => {
  const box = sandbox({ 'k.ll': PROGRAM });
  const args = ['--mtriple=toy', '--emit=asm', '--verbose', 'k.ll'];
  expect(box.gpuc([...RUN, ...args, '--out-dir=out']).stderr).toBe("toy-tool 'two words'\n");
  expect(box.read('out/k.s')).toBe('lowered to asm\n');
  expect(box.gpuc([...RUN, ...args, '--in-place']).stderr).toContain('not an edit of this file');
  expect(box.read('k.ll')).toBe(PROGRAM);
  expect(box.gpuc(['run', '--emit=dot', 'k.ll']).stdout).toMatch(/^digraph "k.ll"/);
});

it.each([
  [
    ['--passes=subtrat', 'k.ll'],
    /unknown pass 'subtrat'; did you mean 'subtract'.*\n.*installed passes/,
  ],
  [['--passes=a<', 'k.ll'], /^--passes:1:2: error: .*\na<\n \^\n$/],
  [['--diff', '--in-place', 'k.ll'], /--in-place and --diff can't be used together/],
  [['-o', 'out.ll', 'k.ll', 'other.ll'], /several inputs need --out-dir/],
  [['--format=json', 'k.ll'], /--format=json takes stdout/],
  [['--in-place', '-'], /the standard input has no name/],
  [['--report=k.ll', 'k.ll'], /--report would overwrite 'k.ll'/],
  [['-j0', 'k.ll'], /-j takes a whole number/],
])('exits 2 and writes nothing for %j', (args, message) => {
  const box = sandbox({ 'k.ll': PROGRAM });
  const result = box.gpuc([...RUN, ...args]);
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(box.list()).toEqual(['k.ll']);
  expect(box.read('k.ll')).toBe(PROGRAM);
});

it('gives each bad file one message, and goes on to the others', () => {
  const box = sandbox({
    'empty.ll': '',
    'binary.ll': Buffer.from([0, 1, 2]),
    'cut.ll': PROGRAM.slice(0, 35),
    'folder/k.ll': PROGRAM,
    'good.ll': PROGRAM,
  });
  const bad = ['empty.ll', 'binary.ll', 'cut.ll', 'missing.ll', 'folder'];
  const { status, stderr } = box.gpuc([
    ...RUN,
    '--passes=subtract',
    '--out-dir=out',
    ...bad,
    'good.ll',
  ]);
  expect(status).toBe(2);
  expect(stderr.match(/^[\w.]+(?=[:\d]*: error: )/gm)).toEqual(bad);
  expect(stderr).toContain("missing.ll: error: can't read it: no such file or directory [input]");
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(box.list('out')).toEqual(['good.ll']);
});
