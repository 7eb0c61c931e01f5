// Builds waterfall loops. A load or sample takes its resource from a scalar register, so where
// lanes hold different resources they must be served in turns:
//
//   %x = load(%r)     becomes     check:  %first = the first active lane's %r
//                                         %y = load(%first)
//                                         br (%r == %first), merge, check
//                                 merge:  %x = phi [%y, check]
//
// The target says which operands must be uniform and spells the reading of the first lane; the
// uniformity analysis says which are not. Only accesses in one block share a loop, and functions
// that use convergence tokens are left alone.

import {
  definePass,
  divergenceCapability,
  isLlvmFunction,
  resourcesCapability,
  reversePostorder,
  type LlvmFunction,
  type LlvmInstruction,
  type Statistics,
} from '@gpuc/ir';
import { uniformityAnalysis } from '@gpuc/pass-uniformity';
import { buildLoop } from './build-loop.js';
import { findGroups, type Group, type Member } from './groups.js';
import { isFreshlyUniform } from './local-uniformity.js';

const LOOPS = 'loops built';
const ACCESSES = 'accesses in loops';

export const resloop = definePass({
  name: 'resloop',
  summary: 'Build waterfall loops around accesses whose resource differs between lanes',
  levels: ['llvm'],
  rules: [
    {
      name: 'resloop-built',
      level: 'note',
      summary: 'A waterfall loop was built',
      help: 'The message names the operands that differ between lanes.',
    },
    {
      name: 'resloop-convergence-tokens',
      level: 'warning',
      incomplete: true,
      summary: 'A function needs waterfall loops, but uses convergence tokens',
      help: 'A new loop would change what the tokens mean, so none is built. Compile the function without them.',
    },
  ],
  options: {
    unroll: {
      type: 'integer',
      summary: 'Checks in each loop: 4 for Xe and 1 for AMDGPU by default; 0 turns the pass off',
      minimum: 0,
      maximum: 64,
    },
    loads: { type: 'flag', summary: 'Build loops for loads', default: true },
    samples: { type: 'flag', summary: 'Build loops for samples and gathers', default: true },
    stores: { type: 'flag', summary: 'Build loops for stores', default: true },
    atomics: { type: 'flag', summary: 'Build loops for atomics', default: true },
    share: {
      type: 'flag',
      summary: 'Let neighbours with one resource share a loop',
      default: true,
    },
    exclusive: { type: 'flag', summary: "Add IGC's exclusive-load metadata", default: true },
  },
  capabilities: [resourcesCapability, divergenceCapability],
  analyses: [uniformityAnalysis],

  run(func, context) {
    const { options } = context;
    const resources = context.capability(resourcesCapability);
    const checks = options.unroll ?? resources.defaultChecks;
    if (checks === 0 || !isLlvmFunction(func)) return;

    const rules = context.capability(divergenceCapability).rulesFor(func);
    const memberFor = (instruction: LlvmInstruction): Member | undefined => {
      const access = instruction.opcode === 'call' ? resources.describe(instruction) : undefined;
      if (access === undefined || !options[`${access.kind}s`]) return undefined;
      const uniformity = context.analysis(uniformityAnalysis);
      const divergent = access.operands.filter(
        ({ index }) =>
          uniformity.isDivergentUse(instruction, index) &&
          !isFreshlyUniform(instruction.operands[index], instruction, rules),
      );
      return divergent.length > 0 ? { instruction, access, divergent } : undefined;
    };
    // No lane runs an unreachable block, where an access may even take its own result.
    const reachable = new Set(reversePostorder(func.graph));
    const byBlock = func.blocks.map((block) =>
      reachable.has(block.index) ? findGroups(block, memberFor, options.share) : [],
    );
    const groups = byBlock.flat();
    if (groups.length === 0) return;
    if (usesConvergenceTokens(func)) {
      const message = `'${func.name}' uses convergence tokens, so no loops were built in it`;
      return context.incomplete('resloop-convergence-tokens', message, func.location);
    }

    for (const group of groups) {
      const { instruction } = group.members[0];
      context.count(LOOPS);
      context.count(ACCESSES, group.members.length);
      context.remark('resloop-built', describe(group), instruction.location);
    }
    if (byBlock[0].length > 0) keepAllocasInEntry(func, byBlock[0][0].members[0].instruction);
    const shape = { checks, marksExclusive: options.exclusive };
    // Splitting a block from its end moves each instruction once.
    for (const group of byBlock.flatMap((inBlock) => inBlock.toReversed())) {
      buildLoop(func, group, resources, shape);
    }
  },

  summarize(statistics: Statistics): string {
    const [loops = 0, accesses = 0] = [statistics[LOOPS], statistics[ACCESSES]];
    if (loops === 0) return 'no loops built';
    const served = `${accesses} ${accesses === 1 ? 'access' : 'accesses'}`;
    return `built ${loops} ${loops === 1 ? 'loop' : 'loops'} around ${served}`;
  },
});

function describe({ members, separation }: Group): string {
  const [{ access, divergent }] = members;
  const operands = divergent.map(({ role }) => role).join(' and ');
  const verb = divergent.length === 1 ? 'differs' : 'differ';
  const others = members.length > 1 ? `, which serves ${members.length} accesses` : '';
  const apart = separation === undefined ? '' : `; it cannot share the last one: ${separation}`;
  return `this ${access.kind}'s ${operands} ${verb} between lanes, so it gets a loop${others}${apart}`;
}

/** LLVM forbids mixing calls that have tokens with convergent calls that have none. */
function usesConvergenceTokens({ blocks }: LlvmFunction): boolean {
  const makesToken = ({ calleeName }: LlvmInstruction): boolean =>
    calleeName?.startsWith('llvm.experimental.convergence.') ?? false;
  return blocks.some((block) => block.instructions.some(makesToken));
}

/** A fixed-size `alloca` that a split left outside the entry block would become a dynamic one. */
function keepAllocasInEntry(func: LlvmFunction, firstAccess: LlvmInstruction): void {
  for (let at = firstAccess.next; at !== undefined; at = at.next) {
    if (at.opcode !== 'alloca' || at.operands.some(({ kind }) => kind !== 'constant')) continue;
    const text = `${at.ref} = ${at.textWith(new Map())}`;
    func.erase(at);
    func.insertBefore(firstAccess, text);
  }
}
