import { describe, expect, it } from 'vitest';
import { jsonText } from '../src/output/text.js';
import { sandbox } from './support.js';

const TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"\n';
const kernel = (wait) =>
  `${TARGET}k:\nglobal_load_dword v1, v[2:3], off\n${wait}v_mov_b32 v4, v1\ns_endpgm\n`;

it('writes nothing for the file in which a plugin makes a hazard, and goes on with the others', () => {
  const plugin = `export default { apiVersion: 1, passes: [{
    name: 'drop', summary: 'Drops the first wait', levels: ['machine'],
    run: (func) => func.erase(func.blocks[0].instructions.find(({ opcode }) => opcode === 's_waitcnt')),
  }] };`;
  const wait = 's_waitcnt vmcnt(0)\n';
  const box = sandbox({ 'drop.mjs': plugin, 'a.s': kernel(wait), 'b.s': kernel(wait + wait) });
  const run = box.gpuc(['run', '--plugin=drop.mjs', '--passes=drop', '--in-place', 'a.s', 'b.s']);
  expect(run.stderr).toMatch(/^a\.s:5:1: error: the edits would make a hazard .*\[unsafe-edit\]/);
  expect([run.status, box.read('a.s'), box.read('b.s')]).toEqual([2, kernel(wait), kernel(wait)]);
});

describe('a file that an input includes', () => {
  const files = {
    'k.s': `.include "inc/a.s"\n${kernel('')}.rodata\n.incbin "table.bin"\n`,
    'a.s': kernel(''),
    'inc/a.s': '.include "deep.inc"\n',
    'inc/deep.inc': 'n = 1\n',
    'table.bin': 'bytes',
  };

  it.each([
    'run --passes=waitcnt k.s -o ./inc/../inc/deep.inc',
    'run --passes=waitcnt k.s -o table.bin',
    'run --passes=waitcnt k.s --in-place --report inc/a.s',
    'run --passes=waitcnt a.s k.s --out-dir inc',
    'view k.s -o inc/a.s',
  ])('outlives gpuc %s', (command) => {
    const box = sandbox(files);
    const { status, stderr } = box.gpuc(command.split(' '));
    expect(stderr).toMatch(/would overwrite '.*', which an input includes/);
    expect(status).toBe(2);
    for (const [name, text] of Object.entries(files)) expect(box.read(name)).toBe(text);
  });
});

describe('control characters in names', () => {
  const text = `${TARGET}"k\x1b[31m\x9b":\nv_mov_b32 v1, 0\ns_endpgm\n`;

  it('are made harmless in what passes print, and stay in the program', () => {
    const box = sandbox({ 'k.s': text });
    const run = box.gpuc(['run', '--passes=print<uniformity>', '--print-after-all', 'k.s']);
    expect(run.stderr).toContain('k\uFFFD[31m\uFFFD');
    expect(run.stderr).not.toMatch(/[^\P{Cc}\t\n]/u);
    expect(run.stdout).toBe(text);
  });

  it('are escaped in JSON', () => {
    expect(jsonText('\x1b\x7f\x9b')).toBe('"\\u001b\\u007f\\u009b"\n');
  });
});
