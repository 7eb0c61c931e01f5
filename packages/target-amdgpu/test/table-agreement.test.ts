import { describe, expect, it } from 'vitest';
import { findChip } from '../src/isa/chips.js';
import { instructionTable } from '../src/isa/table/index.js';
import { disagreementsOn } from './table-agreement.js';

// Conformance does the same for every instruction set.
describe.each(['gfx950', 'gfx1250'])('on %s', (name) => {
  it('the description of every form agrees with the table', async () => {
    const chip = findChip(name);
    const { compared, disagreements } = await disagreementsOn(chip);
    expect(disagreements).toEqual([]);
    expect(compared).toBeGreaterThan(instructionTable(chip).mnemonics().length);
  });
});
