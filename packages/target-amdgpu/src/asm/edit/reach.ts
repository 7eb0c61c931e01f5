import type { Layout } from '../code/layout.js';
import type { CodeModule } from '../module.js';
import { isInBranchReach, unkeepable } from './distances.js';

const LARGEST_INSTRUCTION = 20;

/** Refuses edits that push a branch's label beyond the 16 bits of its offset. */
export function keepBranchesInReach(module: CodeModule, added: number, layout: () => Layout): void {
  const { items } = module.program;
  const bounds = new Float64Array(items.length + 1);
  for (const item of items) {
    const size = item.kind === 'padding' || item.kind === 'data' ? item.size : LARGEST_INSTRUCTION;
    bounds[item.index + 1] = bounds[item.index] + (size ?? 0);
  }
  for (const [branch, targets] of module.walk.targets) {
    if (branch.erased || !/^s_c?branch|^s_call/.test(branch.opcode)) continue;
    for (const { index } of targets) {
      const most =
        Math.abs(bounds[index] - bounds[branch.index]) + (added + 1) * LARGEST_INSTRUCTION;
      if (isInBranchReach(most)) continue;
      const { starts, addresses } = layout();
      if (isInBranchReach(starts[index] - addresses[branch.index] - 4)) continue;
      throw unkeepable(branch, 'its target would be out of reach');
    }
  }
}
