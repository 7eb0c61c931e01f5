// Generated assembly, judged by a simulator of the bytes that llvm-mc makes of it.
// conformance/bytes.conformance.ts runs many more.
import { compareWithBytes, generateAssembly } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../test/support/llvm.js';
import { plugins } from './support.js';

const options = {
  plugins,
  check: 'check-waits',
  repairs: ['waitcnt', 'waitcnt<relax>'],
  llvmMc: 'llvm-mc-22',
};
const programs = (length, rest = {}) =>
  Array.from({ length }, (_, seed) => generateAssembly({ seed, ...rest }));
const kindsOf = ({ faults }) => [...new Set(faults.map(({ kind }) => kind))].sort();

describeWithLlvm('generated assembly beside its bytes', () => {
  it('has the same layout, no missed hazard, and none after a repair', async () => {
    const { faults, counts } = await compareWithBytes(programs(212), options);
    expect(faults).toEqual([]);
    expect(counts.hazardous).toBeGreaterThan(80);
    expect(counts.edited).toBeGreaterThan(80);
    expect(counts.incomplete + counts.refused).toBeLessThan(20);
  });

  it('shows up a check that says nothing, and a repair that does nothing', async () => {
    const idle = { ...options, check: '', repairs: [''] };
    const report = await compareWithBytes(programs(20, { chip: 'gfx90a', hasData: false }), idle);
    expect(kindsOf(report)).toEqual(['hazard-left', 'missed']);
  });
});
