// Hazards that show only if the source is laid out as the assembler lays it out.
import { describe, expect, it } from 'vitest';
import { check, run } from './support.js';

const LOAD = 'k: global_load_dword v1, v[2:3], off';
const USE = 'v_mov_b32 v4, v1 ; HAZARD';
const WAIT = 's_waitcnt vmcnt(0)';
const options = { cpu: 'gfx90a' };
const textOf = (lines) => [...lines, 's_endpgm', ''].join('\n');
const marked = (lines) => [
  `${lines.findIndex((line) => line.endsWith('HAZARD')) + 1} error missing-wait`,
];

describe('a hazard is found and repaired', () => {
  it.each([
    ['past a subsection', [LOAD, '.pushsection .text, 1', WAIT, 's_endpgm', '.popsection', USE]],
    ['in a subsection', [LOAD, '.subsection 1', USE, '.subsection 0', 'v_nop', '.text 2', WAIT]],
    [
      'in a macro that changes subsection',
      ['.macro m', '.text 1', 'v_mov_b32 v4, v1', '.endm', LOAD, 'm ; HAZARD'],
    ],
    [
      'past a unique section',
      [LOAD, '.section .text,"ax",@progbits,unique,1', WAIT, 's_endpgm', '.text', USE],
    ],
    ['ahead of a fill up to an address', [LOAD, USE, '.fill (64 - (. - k)) / 4, 4, 0xbf800000']],
    ['ahead of a table of distances', [LOAD, USE, 'end: s_endpgm', '.long end - k', '.section .b']],
    ['where a comment is part of a text', [LOAD, '.ifnc a/**/,a', '.else', WAIT, '.endif', USE]],
    ['where a comment ends a text', [LOAD, '.ifc a,a /* b */', WAIT, '.endif', USE]],
    ['where a comment starts a text', [LOAD, '.ifnc /*,*/a,a', WAIT, '.endif', USE]],
    [
      "where a comment is in a macro's text",
      ['.macro m x', '.ifc \\x/**/,a', WAIT, '.endif', '.endm', LOAD, 'm a', USE],
    ],
    [
      'past a string of several lines',
      [LOAD, '.if 0', '.ascii "', '.else', '"', WAIT, '.endif', USE],
    ],
    ['past a label named as a condition', [LOAD, '.if 0', '.if:', '.endif', WAIT, '.endif', USE]],
    ['past an early end in capitals', ['.macro m', '.ENDM', WAIT, '.endm', LOAD, 'm', USE]],
    ['past a macro with @ in its name', ['.macro a@b', 'v_nop', '.endm', LOAD, 'a@b', 'c@d:', USE]],
    [
      'in a register that is counted from its own instruction',
      [LOAD, 'v_mov_b32 v7, v[.amdgcn.next_free_vgpr-7] ; HAZARD'],
    ],
    ['at a label by assignment', [LOAD, 's_branch there', WAIT, 'there = .', USE]],
    [
      'where an alias of an undefined symbol is tested',
      ['.set CAREFUL, NOT_GIVEN', LOAD, '.ifdef CAREFUL', WAIT, '.endif', USE],
    ],
    [
      'where an empty argument overrides a default',
      ['.macro m w=yes', '.ifnb \\w', WAIT, '.endif', '.endm', LOAD, 'm ""', USE],
    ],
    [
      'where an argument comments out the wait',
      ['.macro m c', `\\c ${WAIT}`, '.endm', LOAD, 'm ";"', USE],
    ],
  ])('%s', async (_, lines) => {
    expect(await check(textOf(lines), options)).toEqual(marked(lines));
    const { output } = await run('waitcnt', textOf(lines), options);
    expect(await check(output, options)).toEqual([]);
  });
});

it('counts both words of a 64-bit literal on the way of a numeric branch', async () => {
  const load = 'global_load_b32 v1, v[2:3], off';
  const lines = [load, 's_cbranch_scc0 4', 's_mov_b64 s[0:1], lit64(1)', 's_wait_loadcnt 0', USE];
  expect(await check(textOf(lines), { cpu: 'gfx1250' })).toEqual(marked(lines));
});

describe('words that are run', () => {
  // Exit 1 where they can be decoded, else 3.
  it.each([
    ['an alignment fill', [LOAD, '.p2alignl 4, 0x7e080301', WAIT]],
    ['a fill of unknown size', ['.text 1', LOAD, '.p2alignl 4, 0x7e080301', WAIT]],
    ['data in a section without flags', ['.section .k', '.long 0xdc508000, 0x017f0002', USE]],
    [
      'a function of words in such a section',
      ['.section .k', '.type k,@function', 'k: .long 0xdc508000, 0x017f0002, 0x7e080301', '.text'],
    ],
  ])('%s is not clean', async (_, lines) => {
    expect([1, 3]).toContain((await run('check-waits', textOf(lines), options)).status);
  });
});

it("can't follow a branch to a symbol that is set past a label", async () => {
  const lines = [LOAD, 's_branch there', 'there = . + 4', WAIT, USE];
  expect([1, 3]).toContain((await run('check-waits', textOf(lines), options)).status);
});

describe('what gpuc cannot tell', () => {
  it.each([
    ['x', 'm a/* b */'],
    ['x:vararg', 'm a /* b */'],
  ])('refuses to compare the parameter %s of %s', async (parameter, use) => {
    const lines = [`.macro m ${parameter}`, '.ifc \\x,a', WAIT, '.endif', '.endm', LOAD];
    await expect(check(textOf([...lines, use, USE]), options)).rejects.toThrow(/block comment/);
    expect(await check(textOf([...lines, 'm a ; b', USE]), options)).toEqual([]);
  });

  it('does not vouch for code that a .reloc changes', async () => {
    const statusWith = async (type) =>
      (await run('check-waits', textOf([LOAD, `.reloc ., ${type}, x`, WAIT, USE]), options)).status;
    expect([await statusWith('R_AMDGPU_ABS32'), await statusWith('R_AMDGPU_NONE')]).toEqual([3, 0]);
  });
});

describe('a place that is named as a label plus a number', () => {
  const repair = (mention) =>
    run('waitcnt', textOf([LOAD, USE, 'end: s_endpgm', '.long 1, 2', ...mention]), options);

  it.each([
    [['.data', '.quad 0, k+16', '.text']],
    [['n = 16', '.data', '.long k+n-.', '.text']],
    [['table = k+16']],
    [['s_mov_b32 s4, k@abs32@lo+16']],
    [['s_mov_b32 s4, end@abs32@lo-12']],
  ])('is not moved from under %j', async (mention) => {
    const { status, diagnostics, output } = await repair(mention);
    expect(status).toBe(1);
    expect(diagnostics[0].message).toMatch(/counts the bytes there/);
    expect(output).not.toContain(WAIT);
  });

  it.each(['end+8', 'end-k', 'k', 'other+4'])('is no obstacle as %s', async (place) => {
    const { status, output } = await repair(['.data', `.quad ${place}`, '.text']);
    expect([status, output.includes(WAIT)]).toEqual([0, true]);
  });
});
