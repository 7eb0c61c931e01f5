import { createRandom } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { mayMention } from '../../src/capabilities/counters/mentions.js';
import { rangeOfRegister } from '../../src/machine/describe/assembly.js';
import { firstRegister, registerCount } from '@gpuc/ir';
import { failureOf, folderWith, instructionsOf, lines, read } from './support.js';

const STATEMENTS = [
  'v_mov_b32 v1, v2',
  'v_mov_b32 v1, n',
  'v_mov_b32 v[n], 0.5',
  'v_mov_b32 v1, .amdgcn.next_free_vgpr',
  "v_mov_b32 v1, ';'",
  'v_mov_b32 v1, 8/2',
  'V_MOV_B32 v7, v2',
  'v_mov_b32\tv1, /* v3 */ v2',
  'global_load_dwordx2 v[2:3], v[0:1], off offset:4',
  's_barrier',
  's_cbranch_scc0 .Lend',
  'twice v4',
  '.set n, 3',
  '.set n, 010',
  '.set n, n+1',
  'n = 2',
  '.L#:',
  '.L#: s_nop 0',
  '',
];
const MACRO = '.macro twice r\nv_mov_b32 \\r, 0\nv_mov_b32 \\r, 1\n.endm\n.set n, 1\n';

function summary(module) {
  return instructionsOf(module).map(({ opcode, text, operands, location, block }) => {
    const { line, column } = location;
    return { opcode, text, operands, line, column, block: block.name };
  });
}

// An included file never takes the short way.
it('reads the main file just as it reads an included one', () => {
  const random = createRandom(7);
  for (let round = 0; round < 150; round++) {
    const end = random.pick(['\n', '\r\n']);
    const body = Array.from({ length: 25 }, (_, index) => {
      const statement = random.pick(STATEMENTS).replace('#', index);
      const trailer = random.pick(['', '', '', ' ', '\t; note', ';', ' // note']);
      return random.pick(['\t', '\t', '', '  ', '\t\t']) + statement + trailer + end;
    });
    const text = `${MACRO}${body.join('')}.Lend:${end}s_endpgm${random.pick(['', end])}`;
    const includeDirectories = [folderWith({ 'body.inc': text })];
    const included = read('.include "body.inc"\n', 'gfx942', { includeDirectories });
    expect(summary(read(text)), text).toEqual(summary(included));
  }
});

it('takes a mnemonic for a macro from where one is defined', () => {
  const module = read(lines('\ts_nop 0', '.macro s_nop n', 's_sleep \\n', '.endm', '\ts_nop 1'));
  expect(instructionsOf(module).map(({ text }) => text)).toEqual(['s_nop 0', 's_sleep 1']);
});

it('blames the second of two labels of one name', () => {
  expect(failureOf(() => read(lines('.La:', '\ts_nop 0', '.La:', '\ts_endpgm'))).line).toBe(3);
});

it('finds a kernel in metadata, but not in a comment there', () => {
  const kinds = (...metadata) =>
    read(
      lines('.globl k', 'k:', 's_endpgm', '.amdgpu_metadata', ...metadata, '.end_amdgpu_metadata'),
    ).functions.map(({ kind }) => kind);
  expect(kinds('  - .name: k', '    .symbol: k.kd')).toEqual(['kernel']);
  expect(kinds('/*', '.end_amdgpu_metadata', '.symbol: k.kd', '*/')).toEqual(['undeclared']);
});

it('never guesses that an instruction does without a register that it names', () => {
  const random = createRandom(3);
  const operand = () => {
    const [file, first] = [random.pick(['v', 's', 'a', 'acc']), random.integer(0, 12)];
    const last = first + random.integer(0, 3);
    const spellings = [first, `[${first}]`, `[${first}:${last}]`, ` [ ${first} : ${last} ]`];
    const others = [`[0${first.toString(8)}:${last}]`, `[${first}+0:0x${last.toString(16)}]`];
    const register = file + random.pick([...spellings, ...others]);
    return random.pick([register, register, `-${register}`, `|${register}|`, '0x15', '1.0']);
  };
  let ruledOut = 0;
  for (let round = 0; round < 1000; round++) {
    const text = `v_fma_f64 ${operand()}, ${operand()}${random.pick(['', ' op_sel:[0,1]'])}`;
    const { operands } = instructionsOf(read(lines(text)))[0];
    for (const named of operands.filter(({ kind }) => kind === 'register')) {
      const range = rangeOfRegister(named);
      const [first, count] = [firstRegister(range), registerCount(range)];
      expect(mayMention(text, 9, [first + random.integer(0, count - 1)]), text).toBe(true);
      if (!mayMention(text, 9, [first + 40])) ruledOut++;
    }
  }
  expect(ruledOut).toBeGreaterThan(100);
});
