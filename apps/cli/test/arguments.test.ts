import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseArguments } from '../src/command/parse.js';
import { readOptionsOf } from '../src/command/shared-flags.js';
import { commandLoaders } from '../src/commands/index.js';
import { run } from '../src/commands/run.js';

const parse = (line) => parseArguments(run, line.split(' '));

it("reads LLVM's one-dash spellings, and values that are joined or apart", () => {
  const { flags, operands } = parse(
    '-passes=a<x=1> -mcpu gfx942 -mtriple=amdgcn -mattr -xnack --mattr=+b -disable-output ' +
      '-Ia=b -I c -I=d k.s --defsym N=1+2 -defsym=M=3 -j4 -o - - -- -odd.s',
  );
  expect(operands).toEqual(['k.s', '-', '-odd.s']);
  expect(flags).toMatchObject({ passes: 'a<x=1>', jobs: '4', output: '-', 'disable-output': true });
  expect(readOptionsOf(flags)).toEqual({
    target: { triple: 'amdgcn', cpu: 'gfx942', features: '-xnack,+b' },
    includeDirectories: ['a=b', 'c', 'd'],
    symbols: { N: '1+2', M: '3' },
  });
});

it.each([
  ['--pases=a k.s', "unknown flag '--pases'; did you mean '--passes'?"],
  ['-outdir x k.s', "unknown flag '-outdir'; did you mean '--out-dir'?"],
  ['--constructor k.s', "unknown flag '--constructor'"],
  ['k.s -o', '--output needs a value'],
  ['k.s -o --diff', '--output needs a value'],
  ['--diff=yes k.s', '--diff takes no value'],
  ['--emit=exe k.s', "--emit takes one of mir, asm, obj, dot, not 'exe'"],
  ['--passes=a --passes=b k.s', '--passes is given more than once'],
  ['--passes=a', 'FILE is missing'],
  ['--mattr=+a,xnack k.s', "--mattr takes +NAME or -NAME, not 'xnack'"],
  ['--mattr=+ k.s', "--mattr takes +NAME or -NAME, not '+'"],
  ['--defsym N k.s', "--defsym takes NAME=VALUE, not 'N'"],
])('refuses %s', (line, message) => {
  expect(() => readOptionsOf(parse(line).flags)).toThrow(message);
});

it.each([...commandLoaders])('accepts the examples in the help of %s', async (id, load) => {
  const examples = JSON.parse(readFileSync(new URL('../help-examples.json', import.meta.url)));
  const command = await load();
  expect(examples[id].length).toBeGreaterThan(0);
  for (const example of examples[id]) {
    const words = example.command.replace(`gpuc ${id.replace(':', ' ')}`, '').split(' > ')[0];
    expect(() => parseArguments(command, words.split(' ').slice(1))).not.toThrow();
  }
});
