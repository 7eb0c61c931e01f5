import { expect, it } from 'vitest';
import { check, run } from './support.js';

const chip = { cpu: 'gfx942' };
const program = (...lines) => `k:\n${lines.join('\n')}\ns_endpgm\n`;
const read = (n) => `ds_read_b32 v${n}, v0 offset:${256 * n}`;
const use = (n) => `v_add_f32 v9, v9, v${n}`;
const findings = async (text, options = {}) =>
  (await run('check-waits', text, { ...chip, ...options })).diagnostics;

it.each([
  ['in one block', [read(1), read(2), read(3), read(4), '', use(1), use(2), use(3), use(4)], 0, 3],
  ['with a load that nothing needs yet', [read(1), read(2), read(3), '', use(1), use(2)], 1, 1],
  [
    'with loads in between',
    [read(1), read(2), read(3), '', use(1), read(4), read(5), use(2)],
    1,
    1,
  ],
  ['across a branch', [read(1), read(2), '', use(1), 's_cbranch_vccz 1f', use(2), '1:'], 0, 1],
  ['round a loop', ['1:', '', use(1), use(2), read(1), read(2), 's_cbranch_vccz 1b'], 0, 1],
])(
  'gives one finding for a forgotten wait %s, and the wait that cures it',
  async (_, lines, count, repeats) => {
    const found = await findings(program(...lines));
    expect(found).toHaveLength(1);
    expect(found[0].data.neededForAll).toBe(`lgkmcnt(${count})`);
    expect(found[0].repeats).toHaveLength(repeats);
    const waiting = (n) => program(...lines.map((line) => line || `s_waitcnt lgkmcnt(${n})`));
    expect(await check(waiting(count), chip)).toEqual([]);
    expect(await check(waiting(count + 1), chip)).toHaveLength(1);
  },
);

it.each([
  ['the second load comes later', [read(1), use(1), read(2), use(2)]],
  [
    'a path goes round the first use',
    [read(1), read(2), 's_cbranch_vccz 1f', use(1), '1:', use(2)],
  ],
  ['the counters differ', [read(1), 'global_load_dword v2, v[4:5], off', use(1), use(2)]],
])('gives two findings where %s', async (_, lines) => {
  expect(await findings(program(...lines))).toHaveLength(2);
});

it('lets no suppressed finding stand for another', async () => {
  const text = program(read(1), read(2), `${use(1)} ; gpuc-ignore: missing-wait`, use(2));
  expect(await check(text, chip)).toEqual(['5 error missing-wait']);
});

it('shows a long path by the branches that it takes, with its true length', async () => {
  const straight = ['.rept 10', 's_cbranch_vccz out', 'v_nop', '.endr'];
  const [{ path }] = await findings(
    program(read(1), ...straight, 's_cbranch_scc0 far', 's_endpgm', 'far:', use(1), 'out:'),
  );
  expect(path.map(({ message }) => message)).toEqual([
    read(1),
    'enters far',
    'passes 11 blocks in all',
    use(1),
  ]);
});

it('keeps every finding when their paths are too long to search', async () => {
  const each = (line) => Array.from({ length: 200 }, (_, n) => line(n + 10));
  const found = await findings(
    program(
      ...each((n) => `s_cbranch_vccz 1f\nglobal_load_dword v${n}, v[2:3], off\n1:`),
      '.rept 4000\nv_nop\n.endr',
      ...each((n) => `s_cbranch_vccz 1f\n${use(n)}\ns_endpgm\n1:`),
    ),
  );
  expect(found).toHaveLength(200);
  expect(found[0].message).toContain('(needs vmcnt(0), found no wait)');
  expect(found[199]).toMatchObject({
    path: undefined,
    message: expect.stringMatching(/\(needs vmcnt\(0\)\)$/),
  });
});
