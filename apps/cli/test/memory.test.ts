import { expect, it } from 'vitest';
import { sandbox } from './support.js';

const HEADER = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\nk:\n';
const FAULTY = `${HEADER}global_load_dword v1, v[2:3], off\nv_mov_b32 v4, v1\ns_endpgm\n`;
/** Large enough for a process of its own. */
const COMMENTS = `; ${'-'.repeat(2 ** 20)}\n`.repeat(33);
const SMALL_HEAP = { env: { NODE_OPTIONS: '--max-old-space-size=24' } };

it('gives a large file the result of a small one', () => {
  const box = sandbox({ 'small/k.s': FAULTY, 'large/k.s': FAULTY + COMMENTS });
  const [small, large] = ['small', 'large'].map((folder) => {
    const args = ['run', '--passes=check-waits,waitcnt', '--diff', 'k.s'];
    const { status, stdout, stderr } = box.gpuc(args, { cwd: box.path(folder) });
    return { status, stderr, added: stdout.match(/^\+s.*/gm) };
  });
  expect(small).toMatchObject({ status: 1, added: ['+s_waitcnt vmcnt(0)'] });
  expect(large).toEqual(small);
});

it('says that memory ran out for a file, and goes on with the others', () => {
  const box = sandbox({ 'a.s': HEADER + 'v_nop\n'.repeat(6e6), 'b.s': FAULTY });
  const { status, stderr } = box.gpuc(['check', '-j1', 'a.s', 'b.s'], SMALL_HEAP);
  expect(status).toBe(2);
  expect(stderr).toMatch(/^a\.s: error: there is not enough memory for this file \[input\]\n/);
  expect(stderr).toContain('b.s:4:1: error:');
  expect(stderr).not.toContain('FATAL');

  const explained = box.gpuc(['explain', 'a.s'], SMALL_HEAP);
  expect(explained.status).toBe(2);
  expect(explained.stderr).toMatch(/^a\.s: error: there is not enough memory for this file/);
});
