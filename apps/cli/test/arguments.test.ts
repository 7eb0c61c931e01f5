import { Parser } from '@oclif/core';
import { expect, it } from 'vitest';
import { readOptionsOf } from '../src/command/read-options.js';
import { respell } from '../src/command/spelling.js';
import { commands } from '../src/commands/index.js';
import { sandbox } from './support.js';

const parseFor = ({ flags, args }, words) => Parser.parse(respell(words, flags), { flags, args });
const parse = (line) => parseFor(commands.run, line.split(' '));

it("reads LLVM's one-dash spellings, and values that are joined or apart", async () => {
  const { flags, args } = await parse(
    '-passes=a<x=1> -mcpu gfx942 -mtriple=amdgcn -mattr -xnack --mattr=+b -disable-output ' +
      '-Ia=b -I c -I=d k.s --defsym N=1+2 -defsym=M=3 -j4 -o - - -- -odd.s',
  );
  expect(args.FILE).toEqual(['k.s', '-', '-odd.s']);
  expect(flags).toMatchObject({ passes: 'a<x=1>', jobs: '4', output: '-', 'disable-output': true });
  expect(readOptionsOf(flags)).toMatchObject({
    target: { triple: 'amdgcn', cpu: 'gfx942', features: '-xnack,+b' },
    includeDirectories: ['a=b', 'c', 'd'],
    symbols: { N: '1+2', M: '3' },
  });
});

it('takes a value that looks like a flag, and a flag that is repeated with its value', async () => {
  const { flags } = await parse('-mattr -offset-3f-bug -o -q.s -mcpu=a --mcpu a --passes= k.s');
  expect(flags).toMatchObject({ mattr: ['-offset-3f-bug'], output: '-q.s', mcpu: 'a', passes: '' });
  expect(flags.quiet).toBeFalsy();
});

it.each([
  ['--pases=a k.s', "unknown flag '--pases'; did you mean '--passes'?"],
  ['-outdir x k.s', "unknown flag '-outdir'; did you mean '--out-dir'?"],
  ['--constructor k.s', "unknown flag '--constructor'"],
  ['k.s -o', '--output needs a value'],
  ['k.s -o --diff', '--output needs a value'],
  ['--diff=yes k.s', '--diff takes no value'],
  ['--mattr=+a,xnack k.s', "--mattr takes +NAME or -NAME, not 'xnack'"],
  ['--mattr=+ k.s', "--mattr takes +NAME or -NAME, not '+'"],
  ['--defsym N k.s', "--defsym takes NAME=VALUE, not 'N'"],
])('refuses %s', async (line, message) => {
  await expect(async () => readOptionsOf((await parse(line)).flags)).rejects.toThrow(message);
});

it.each([
  ['run --emit=exe k.s', "--emit takes one of mir, asm, obj, dot, not 'exe'"],
  ['run --passes=a --passes=b k.s', '--passes is given more than once'],
  ['run --passes=a', 'FILE is missing'],
  ['view a.s b.s', "unexpected argument 'b.s'"],
  ['passes all', "unexpected argument 'all'"],
])('refuses %s in one line, with status 2', (line, message) => {
  const words = line.split(' ');
  const { status, stderr } = sandbox().gpuc(words, { input: 'k.s' });
  expect(status).toBe(2);
  expect(stderr.trimEnd().split('\n')).toEqual([
    expect.stringContaining(`error: ${message}`),
    expect.stringContaining(`see 'gpuc ${words[0]} --help'`),
  ]);
});

it.each(Object.entries(commands))('accepts the examples in the help of %s', async (id, command) => {
  expect(command.examples.length).toBeGreaterThan(0);
  for (const example of command.examples) {
    const words = example.command.replace(`gpuc ${id.replace(':', ' ')}`, '').split(' > ')[0];
    await expect(parseFor(command, words.split(' ').slice(1))).resolves.toBeDefined();
  }
});
