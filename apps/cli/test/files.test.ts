import { chmodSync, existsSync, lstatSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeWith } from '../../../test/support/llvm.js';
import { PROGRAM, sandbox, subtracted, TOYS } from './support.js';

const SUBTRACT = ['run', ...TOYS, '--passes=subtract', '--quiet'];
const LONG = PROGRAM + '; padding\n'.repeat(50_000);

/** The ways that people save a text, by file name. */
const FORMS = {
  'crlf.ll': (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'mark.ll': (text) => Buffer.from(`\uFEFF${text}`),
  'utf16.ll': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'latin1.ll': (text) => Buffer.from(`; café\n${text}`, 'latin1'),
  'unended.ll': (text) => Buffer.from(text.trimEnd()),
  'mes noyaux/été 1.ll': (text) => Buffer.from(text),
};
const NAMES = Object.keys(FORMS);
const saved = (text) => Object.fromEntries(NAMES.map((name) => [name, FORMS[name](text)]));
const contentsOf = (box) => Object.fromEntries(NAMES.map((name) => [name, box.bytes(name)]));

it("keeps each file's own form, in place and on stdout", () => {
  const box = sandbox(saved(PROGRAM));
  const expected = saved(subtracted(PROGRAM));
  expect(box.gpuc([...SUBTRACT, ...NAMES]).bytes).toEqual(Buffer.concat(Object.values(expected)));
  expect(box.gpuc([...SUBTRACT, '--in-place', ...NAMES]).status).toBe(0);
  expect(contentsOf(box)).toEqual(expected);
});

describeWith(['git', 'patch'], '--diff', () => {
  it.each([
    ['git', ['apply']],
    ['patch', ['-p1', '--binary']],
  ])('gives a patch that %s applies to files of every form', (program, args) => {
    const box = sandbox(saved(PROGRAM));
    const input = box.gpuc([...SUBTRACT, '--diff', ...NAMES.map(box.path)]).bytes;
    expect(contentsOf(box)).toEqual(saved(PROGRAM));
    expect(box.spawn(program, args, { input }).status).toBe(0);
    expect(contentsOf(box)).toEqual(saved(subtracted(PROGRAM)));
  });
});

it('keeps the mode and the link of a file that it replaces, and leaves an unchanged one alone', () => {
  const box = sandbox({ 'real/k.ll': PROGRAM, 'same.ll': subtracted(PROGRAM) });
  chmodSync(box.path('real/k.ll'), 0o751);
  symlinkSync('real/k.ll', box.path('link.ll'));
  symlinkSync('real/new.ll', box.path('dangling.ll'));
  const { ino } = statSync(box.path('same.ll'));
  box.gpuc([...SUBTRACT, 'link.ll', '-o', 'dangling.ll']);
  box.gpuc([...SUBTRACT, '--in-place', 'link.ll', 'real/k.ll', 'same.ll']);
  for (const link of ['link.ll', 'dangling.ll']) {
    expect(lstatSync(box.path(link)).isSymbolicLink()).toBe(true);
    expect(box.read(link)).toBe(subtracted(PROGRAM));
  }
  expect(statSync(box.path('real/k.ll')).mode & 0o777).toBe(0o751);
  expect(statSync(box.path('same.ll')).ino).toBe(ino);
  expect(box.list('real')).toEqual(['k.ll', 'new.ll']);
});

it('leaves the original whole after a failed pass, a failed write or a kill', () => {
  const box = sandbox({ 'k.ll': LONG });
  const inPlace = (passes) => ['run', ...TOYS, `--passes=${passes}`, '--in-place', 'k.ll'];
  expect(box.gpuc(inPlace('subtract,throw')).status).toBe(2);
  // A limit on file size fails a write halfway, as a full disk does.
  const full = box.shell('ulimit -f 16; "$@"', inPlace('subtract'));
  expect(full).toMatchObject({ status: 2, stderr: expect.stringContaining("can't write it") });
  expect(box.list()).toEqual(['k.ll']);
  expect(box.gpuc(inPlace('subtract,die-while-writing')).signal).toBe('SIGKILL');
  expect(box.read('k.ll')).toBe(LONG);
});

it('ends quietly when its reader closes the pipe', () => {
  const result = sandbox({ 'k.ll': LONG }).shell('set -o pipefail; "$@" | head -c 6', [
    ...SUBTRACT,
    'k.ll',
  ]);
  expect(result).toMatchObject({ status: 0, stdout: 'define', stderr: '' });
});

it.runIf(existsSync('/dev/full'))('reports a full disk under stdout', () => {
  const result = sandbox({ 'k.ll': PROGRAM }).shell('"$@" > /dev/full', [...SUBTRACT, 'k.ll']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('no space left') });
});

it('writes into a pipe that -o names, and does not replace it', () => {
  const box = sandbox({ 'k.ll': PROGRAM });
  const result = box.shell('mkfifo pipe; "$@" & timeout 30 cat pipe', [
    ...SUBTRACT,
    'k.ll',
    '-o',
    'pipe',
  ]);
  expect(result.stdout).toBe(subtracted(PROGRAM));
  expect(statSync(box.path('pipe')).isFIFO()).toBe(true);
});

it('keeps inputs of one name apart in --out-dir', () => {
  const other = PROGRAM.replace('@f', '@g');
  const box = sandbox({ 'src/a/k.ll': PROGRAM, 'src/b/k.ll': other, 'src/b/only.ll': PROGRAM });
  box.gpuc(['run', '--out-dir=out', 'src/a/k.ll', 'src/b/k.ll', 'src/b/only.ll']);
  expect(box.list('out')).toEqual(['a', 'a/k.ll', 'b', 'b/k.ll', 'only.ll']);
  expect([box.read('out/a/k.ll'), box.read('out/b/k.ll')]).toEqual([PROGRAM, other]);
});

it('refuses a second output of one name in --out-dir', () => {
  const box = sandbox({ 'k.ll': PROGRAM, 'k.txt': PROGRAM.replace('@f', '@g') });
  const result = box.gpuc(['run', '--emit=dot', '--out-dir=out', 'k.ll', 'k.txt']);
  expect(result.status).toBe(2);
  expect(result.stderr).toContain("k.txt: error: its output would overwrite 'out/k.dot'");
  expect(box.read('out/k.dot')).toContain('"k.ll"');
});

it('refuses a file past the size limit without reading it', () => {
  const box = sandbox({ 'huge.s': '' });
  truncateSync(box.path('huge.s'), 3 * 2 ** 30);
  expect(box.gpuc(['check', 'huge.s']).stderr).toMatch(/^huge.s: error: .* limit of \d+ MiB/);
});

it.each([
  ['-o', './k.dot'],
  ['--out-dir', '.'],
])('never replaces an input by what is no edit of it: %s', (...flags) => {
  const box = sandbox({ 'k.dot': PROGRAM });
  const result = box.gpuc(['run', '--emit=dot', ...flags, 'k.dot']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('not an edit of') });
  expect(box.read('k.dot')).toBe(PROGRAM);
});

it('writes nothing if the report has nowhere to go', () => {
  const box = sandbox({ 'k.ll': PROGRAM });
  expect(box.gpuc([...SUBTRACT, '--in-place', '--report=no/r.json', 'k.ll']).status).toBe(2);
  expect(box.read('k.ll')).toBe(PROGRAM);
});

it('does not let the report and an output take one name', () => {
  const box = sandbox({ 'k.ll': PROGRAM, 'out/old': '' });
  const result = box.gpuc([...SUBTRACT, '--out-dir=out', '--report=out/k.ll', 'k.ll']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('--report names') });
});

it('claims no change that it could not keep', () => {
  const box = sandbox({ 'k.ll': PROGRAM, 'out/old': '' });
  const subtract = ['run', ...TOYS, '--passes=subtract'];
  expect(box.gpuc([...subtract, 'k.ll', '-o', 'out']).stderr).toBe(
    "out: error: can't write it: it is a folder [output]\n",
  );
  const piped = box.shell('"$@" <(cat k.ll)', [...subtract, '--in-place']);
  expect(piped).toMatchObject({ status: 2, stderr: expect.stringContaining('is not a file') });
});
