import { countersCapability } from '../capabilities/counters.js';
import { instructionsCapability } from '../capabilities/instructions.js';
import { solveDataflow } from '../graph/dataflow.js';
import type { Analysis } from '../plugin/pass.js';
import { covers, emptySet, mark, union, type RegisterSet } from './register-set.js';

/**
 * By instruction id, the registers that a load may have yet to write: those that nothing has read or
 * overwritten since. It ignores the waits, so it also holds for code that has yet to get them.
 */
export const pendingResults: Analysis<readonly (RegisterSet | undefined)[]> = {
  name: 'pending-results',
  compute(func, context) {
    const counters = context.optionalCapability(countersCapability)?.of(func);
    if (counters === undefined) return [];
    const { registerLimit } = context.capability(instructionsCapability);
    const none = emptySet(registerLimit);
    const before = new Array<RegisterSet | undefined>(func.instructionIdLimit).fill(undefined);
    solveDataflow<RegisterSet>(func.graph, {
      direction: 'forward',
      seeds: new Map(func.blocks.map(({ index }) => [index, none])),
      transfer(node, atStart) {
        let pending = atStart;
        const next = atStart.slice();
        for (const instruction of func.blocks[node].instructions) {
          before[instruction.id] = pending;
          const { role, events } = counters.effects(instruction);
          if (role === 'meta') continue;
          const { reads, writes } = counters.accesses(instruction);
          for (const range of [...reads, ...writes]) mark(next, range, false, registerLimit);
          for (const range of events.flatMap((event) => event.writes)) {
            mark(next, range, true, registerLimit);
          }
          // Most instructions change nothing, and so share a set.
          if (!covers(next, pending) || !covers(pending, next)) pending = next.slice();
        }
        return pending;
      },
      join: union,
    });
    return before;
  },
};
