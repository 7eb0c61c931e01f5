import { compareSsaRuns, runSsaBlock } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';

function run(...lines) {
  const body = [
    '%0:vgpr_32 = COPY $vgpr0',
    '%1:vgpr_32 = V_MOV_B32_e32 77',
    ...lines,
    'S_ENDPGM 0',
  ];
  return runSsaBlock(`name: f\nbody: |\n  bb.0:\n    ${body.join('\n    ')}\n`, 9, { vgpr0: [64] });
}

const store = 'DS_WRITE_B32_gfx9 %0, %1, 256, 0';
const load = '%2:vgpr_32 = DS_READ_B32_gfx9 %0, 256, 0';

describe('the SSA interpreter', () => {
  it('reads back what it stored', () => {
    const { registers } = run(store, '%2:vreg_64 = DS_READ2ST64_B32_gfx9 %0, 1, 0, 0');
    expect(registers.get('%2')[0]).toBe(77);
    expect(registers.get('%2')[1]).not.toBe(77);
  });

  it.each([
    [store, load],
    [store, 'ATOMIC_FENCE 4, 2'],
    [load, 'ATOMIC_FENCE 4, 2'],
    [store, '$exec = S_MOV_B64 0'],
    [load, '$exec = S_MOV_B64 0'],
  ])('tells when %s and %s are swapped', (a, b) => {
    expect(compareSsaRuns(run(a, b), run(a, b))).toBeUndefined();
    expect(compareSsaRuns(run(a, b), run(b, a))).toBeDefined();
  });

  it.each([
    [['%2:vgpr_32 = COPY killed %1', store], /after it was killed/],
    [['%2:vgpr_32 = COPY %3'], /before it is defined/],
    [['%2:vreg_64 = DS_READ2_B32_gfx9 %0, 0, 256, 0'], /outside 0 to 255/],
    [['%2:vreg_64 = COPY %1'], /can't hold/],
    [['S_SLEEP 1'], /does not know/],
  ])('refuses %s', (lines, message) => expect(() => run(...lines)).toThrow(message));
});
