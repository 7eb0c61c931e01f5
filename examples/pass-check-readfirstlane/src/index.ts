/**
 * `readfirstlane` gives every lane the first active lane's value. Of a uniform value that is a free
 * move to a scalar register; of a divergent one it drops the other lanes' values, which is right
 * only in a waterfall loop, where each lane goes round until its own value comes up.
 */
import {
  API_VERSION,
  definePass,
  findCycles,
  isLlvmFunction,
  type CycleForest,
  type LlvmInstruction,
  type Plugin,
} from '@gpuc/ir';
import { uniformityAnalysis } from '@gpuc/pass-uniformity';

const READ_FIRST_LANE = /^llvm\.amdgcn\.readfirstlane(\.|$)/;

const checkReadFirstLane = definePass({
  name: 'check-readfirstlane',
  summary: 'Warns of readfirstlane of a divergent value outside a waterfall loop',
  levels: ['llvm'],
  rules: [
    {
      name: 'divergent-readfirstlane',
      level: 'warning',
      summary: 'A value that differs between lanes is read from the first lane alone',
      help: 'Make the value uniform, or read it in a waterfall loop.',
    },
  ],
  analyses: [uniformityAnalysis],
  check: true,

  run(func, context): void {
    if (!isLlvmFunction(func)) return;
    const reads = func.blocks
      .flatMap((block) => block.instructions)
      .filter(({ calleeName = '' }) => READ_FIRST_LANE.test(calleeName));
    if (reads.length === 0) return;

    const uniformity = context.analysis(uniformityAnalysis);
    const cycles = findCycles(func.graph);
    for (const read of reads) {
      context.count('reads');
      // Asked at the use: a value that is uniform in a loop may differ after it.
      if (!uniformity.isDivergentUse(read, 0) || steersItsLoop(read, cycles)) continue;
      context.report({
        severity: 'warning',
        rule: 'divergent-readfirstlane',
        message: `${read.arguments[0].ref} differs between lanes; all but the first lose their value`,
        location: read.location,
      });
    }
  },
});

/** Whether a branch in the loop around `read` depends on an equality test of its result. */
function steersItsLoop(read: LlvmInstruction, cycles: CycleForest): boolean {
  const loop = cycles.innermost(read.block.index);
  if (loop === undefined) return false;
  const dependants = (roots: readonly LlvmInstruction[]): LlvmInstruction[] => {
    const found = new Set(roots);
    for (const { users } of found) {
      for (const user of users) {
        const carriesValue = user.opcode !== 'phi' && user.opcode !== 'load';
        if (carriesValue && cycles.contains(loop, user.block.index)) found.add(user);
      }
    }
    return [...found];
  };
  const tests = dependants([read]).filter(
    ({ predicate }) => predicate === 'eq' || predicate === 'ne',
  );
  return dependants(tests).some(({ isTerminator }) => isTerminator);
}

const plugin: Plugin = { apiVersion: API_VERSION, passes: [checkReadFirstLane] };
export default plugin;
