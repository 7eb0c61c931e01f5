import { generateMaskedKernel } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { changedBehaviour, newHazards, run } from './support.js';

const STORE = 'global_store_dword v0, v1, s[6:7]';

async function insert(before, body, after, cpu = 'gfx900') {
  const text = `k: / ${before} / s_and_saveexec_b64 s[0:1], vcc / ${body} / s_or_b64 exec, exec, s[0:1] / ${after} / s_endpgm\n`;
  const { rules, output } = await run(
    'skip-branches<insert>',
    'k.s',
    text.replaceAll(' / ', '\n'),
    { cpu },
  );
  return {
    rules,
    text: output
      .trim()
      .split(/\s*\n\s*/)
      .join(' / '),
  };
}

describe('insert', () => {
  it('adds a branch over memory, but not over a move', async () => {
    const { text } = await insert('s_nop 7', STORE, '');
    expect(text).toMatch(/vcc \/ s_cbranch_execz (\S+) \/ global_store.* \/ \1: \/ s_or_b64/);
    expect((await insert('', 'v_mov_b32 v1, 0', '')).rules).toEqual([]);
  });

  it('leaves the saving of the other lanes ahead of the branch', async () => {
    const { text } = await insert('', `s_xor_b64 s[0:1], exec, s[0:1] / ${STORE}`, '');
    expect(text).toMatch(/s_xor_b64 [^/]*\/ (s_nop \d \/ )?s_cbranch_execz/);
  });

  it('does not bypass a live scalar write, or an effect', async () => {
    expect((await insert('', `${STORE} / s_mov_b32 s4, 1`, 'v_mov_b32 v1, s4')).rules).toEqual([
      'skip-live',
    ]);
    expect((await insert('', `${STORE} / s_barrier`, '')).rules).toEqual(['skip-effect']);
  });

  const load = (register) => `global_load_dword ${register}, v0, s[6:7]`;

  it('does not bypass a wait for an earlier load', async () => {
    const { rules } = await insert(load('v2'), `s_waitcnt vmcnt(0) / ${STORE}`, 'v_mov_b32 v3, v2');
    expect(rules).toEqual(['skip-waits']);
  });

  it('does not bypass a load that a later wait counts on', async () => {
    const after = 's_waitcnt vmcnt(1) / v_mov_b32 v4, v2';
    expect((await insert(load('v2'), load('v3'), after)).rules).toEqual(['skip-waits']);
    expect((await insert(`${load('v2')} / s_waitcnt vmcnt(0)`, load('v3'), after)).rules).toEqual([
      'skip-added',
    ]);
  });

  it('keeps five wait states between a vector write of an SGPR and its use as an address', async () => {
    const { text } = await insert(
      's_nop 7 / s_nop 7 / s_nop 7 / s_nop 7 / v_readfirstlane_b32 s8, v5',
      `s_nop 4 / ${STORE}`,
      'global_store_dword v0, v1, s[8:9]',
    );
    expect(text).toContain('vcc / s_nop 1 / s_cbranch_execz');
  });

  it('settles ALU dependencies first on gfx11, and adds nothing on gfx10.1', async () => {
    const store = 'global_store_b32 v0, v1, s[6:7]';
    expect((await insert('', store, '', 'gfx1100')).text).toContain(
      's_waitcnt_depctr 0 / s_cbranch_execz',
    );
    expect((await insert('', STORE, '', 'gfx1010')).rules).toEqual(['skip-fixed']);
  });
});

it(
  'changes nothing that generated kernels do, and adds no hazard',
  { timeout: 60_000 },
  async () => {
    const totals = { removed: 0, added: 0 };
    for (let seed = 0; seed < 100; seed++) {
      const [waveSize, cpu] = seed % 2 === 0 ? [64, 'gfx900'] : [32, 'gfx1030'];
      const kernel = generateMaskedKernel(seed, {
        waveSize,
        wild: seed % 4 < 2,
        loads: seed % 3 === 0,
      });
      const { output: input } = await run('waitcnt', 'k.s', kernel, { cpu });
      const { output, statistics } = await run('skip-branches<insert>', 'k.s', input, { cpu });
      expect(
        changedBehaviour(input, output, waveSize, [4 * seed + 1, 4 * seed + 2], 300),
        `seed ${seed}`,
      ).toEqual([]);
      expect(newHazards(input, output, cpu), `seed ${seed}`).toEqual([]);
      totals.removed += statistics.removed ?? 0;
      totals.added += statistics.added;
    }
    expect(totals.removed).toBeGreaterThan(20);
    expect(totals.added).toBeGreaterThan(5);
  },
);
