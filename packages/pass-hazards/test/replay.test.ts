import { describe, expect, it } from 'vitest';
import { findings, lines, run } from './support.js';

const XNACK = { cpu: 'gfx90a:xnack+' };
const STORE = 'global_store_dword v[0:1], v2, off';
const OVERWRITE = 'global_load_dword v1, v[8:9], off';
const LOAD = 'global_load_dword v4, v[8:9], off';

describe('a run whose first load overwrites a source of its store', () => {
  it('may end with that load', async () => {
    expect(await findings(lines(STORE, OVERWRITE, 's_endpgm'), XNACK)).toEqual([]);
  });

  it.each([
    ['in one block', [STORE, OVERWRITE]],
    [
      'across labels',
      ['s_cbranch_scc0 .La', 's_cbranch_vccz .Lb', STORE, '.La:', OVERWRITE, '.Lb:'],
    ],
  ])('must not go on, %s', async (_, start) => {
    const faulty = lines(start, LOAD, 's_endpgm');
    expect(await findings(faulty, XNACK)).toEqual([`${start.length + 1} replay-hazard`]);
    const { output } = await run('hazards', faulty, XNACK);
    expect(output).toBe(lines(start, 's_nop 0', LOAD, 's_endpgm'));
  });

  it('keeps one of two breaks when it is trimmed', async () => {
    const padded = lines(STORE, 's_nop 0', OVERWRITE, 's_nop 0', LOAD, 's_endpgm');
    const { output } = await run('hazards<trim>', padded, { cpu: 'gfx90a' });
    expect(output).toBe(lines(STORE, OVERWRITE, 's_nop 0', LOAD, 's_endpgm'));
  });
});
