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
// that use convergence tokens are left alone. Where the target's compiler builds such loops itself,
// one is built here only if it is the shorter.

import {
  definePass,
  divergenceCapability,
  isLlvmFunction,
  resourcesCapability,
  reversePostorder,
  type LlvmBlock,
  type LlvmFunction,
  type LlvmInstruction,
  type ResourceAccess,
  type Statistics,
} from '@gpuc/ir';
import { uniformityAnalysis } from '@gpuc/pass-uniformity';
import { buildLoop } from './build-loop.js';
import { findGroups, type Member } from './groups.js';
import { isBehindCheck, isFreshlyUniform } from './local-uniformity.js';
import { eraseUnusedSteps, lookupReader } from './lookups.js';
import { Planner, type Plan } from './planner.js';
import { findScalarCopies, insertScalarCopies } from './scalar-copies.js';
import type { IsDivergent } from './values.js';

const LOOPS = 'loops built';
const ACCESSES = 'accesses in loops';
const LEFT = 'accesses left to the compiler';
const COPIES = 'uniform operands read from the first lane';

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
      name: 'resloop-left',
      level: 'note',
      summary: "A waterfall loop was left to the target's compiler",
      help: "The compiler's own loop is no longer. `resloop<always>` builds one all the same.",
    },
    {
      name: 'resloop-first-lane',
      level: 'note',
      summary: 'A uniform operand in vector registers was read from the first lane',
      help: 'The compiler might otherwise build a waterfall loop for it.',
    },
    {
      name: 'resloop-scalar-constraint',
      level: 'warning',
      summary: 'Inline assembly takes a divergent value in scalar registers',
      help: "No loop is built around inline assembly: either it does not assemble, or every lane gets the first lane's value. Write the loop in the source, or use `readfirstlane` if the lanes do agree.",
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
    always: {
      type: 'flag',
      summary: "Build a loop on the operands themselves, even where the compiler's own is shorter",
      default: false,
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
    const isDivergent: IsDivergent = (user, index) =>
      context.analysis(uniformityAnalysis).isDivergentUse(user, index) &&
      !isFreshlyUniform(user.operands[index], user, rules);
    const backend = options.always ? undefined : resources.backend;
    const accessFor = (call: LlvmInstruction): ResourceAccess | undefined => {
      const access = call.opcode === 'call' ? resources.describe(call) : undefined;
      const isWanted = access !== undefined && options[`${access.kind}s`];
      return isWanted && !(backend && isBehindCheck(call)) ? access : undefined;
    };
    const memberFor = (instruction: LlvmInstruction): Member | undefined => {
      const access = accessFor(instruction);
      const divergent = access?.operands.filter(({ index }) => isDivergent(instruction, index));
      return access && divergent?.length ? { instruction, access, divergent } : undefined;
    };
    // No lane runs an unreachable block, where an access may even take its own result.
    const order = reversePostorder(func.graph).map((index) => func.blocks[index]);
    const blocks = order.toSorted((a, b) => a.index - b.index);
    for (const call of blocks.flatMap(({ instructions }) => instructions)) {
      if (call.callee?.kind !== 'asm') continue;
      for (const index of resources.backend?.scalarAssemblyOperands(call) ?? []) {
        if (!isDivergent(call, index)) continue;
        const message = `'${call.operands[index].ref}' differs between lanes, but this inline assembly takes it in scalar registers`;
        context.report({
          severity: 'warning',
          rule: 'resloop-scalar-constraint',
          message,
          location: call.location,
        });
      }
    }

    const groups = blocks.flatMap((block) => findGroups(block, memberFor, options.share));
    const copies = backend ? findScalarCopies(blocks, backend, accessFor, isDivergent) : [];
    if (groups.length + copies.length === 0) return;
    const hasTokens = usesConvergenceTokens(func);
    const planner = backend && new Planner(func, backend, { isDivergent, checks, hasTokens });
    const plans = groups.map((group): Plan => planner?.plan(group) ?? { group });
    const loops = plans.filter(({ refusal }) => refusal === undefined);
    if (hasTokens && loops.length > 0) {
      const message = `'${func.name}' uses convergence tokens, so no loops were built in it`;
      return context.incomplete('resloop-convergence-tokens', message, func.location);
    }

    for (const plan of plans) {
      const { members } = plan.group;
      const isBuilt = plan.refusal === undefined;
      if (isBuilt) context.count(LOOPS);
      context.count(isBuilt ? ACCESSES : LEFT, members.length);
      const rule = isBuilt ? 'resloop-built' : 'resloop-left';
      context.remark(rule, describe(plan), members[0].instruction.location);
    }
    if (backend && !hasTokens) {
      for (const { instruction, operand } of copies) {
        const message = `this ${operand.role} is uniform but in vector registers, so it is read from the first lane and needs no loop`;
        context.count(COPIES);
        context.remark('resloop-first-lane', message, instruction.location);
      }
      insertScalarCopies(func, copies, backend);
    }
    const first = loops.at(0)?.group.members[0].instruction;
    if (first?.block === func.blocks[0]) keepAllocasInEntry(func, first);
    const plainReader = resources.firstLaneReader.bind(resources);
    // A lookup is repeated before a loop that dominates it can replace its keys or steps.
    for (const { group, lookup } of inBuildingOrder(loops, backend ? order.toReversed() : blocks)) {
      const reader = backend ? lookupReader(backend, lookup) : plainReader;
      buildLoop(func, group, resources, { checks, marksExclusive: options.exclusive, reader });
      if (lookup) eraseUnusedSteps(func, lookup);
    }
  },

  summarize(statistics: Statistics): string {
    const [loops, accesses, left, copies] = [LOOPS, ACCESSES, LEFT, COPIES].map(
      (name) => statistics[name] ?? 0,
    );
    const built = `built ${counted(loops, 'loop', 'loops')} around ${counted(accesses, 'access', 'accesses')}`;
    return [
      loops === 0 ? 'no loops built' : built,
      ...(left > 0 ? [`left ${counted(left, 'access', 'accesses')} to the compiler`] : []),
      ...(copies > 0
        ? [`read ${counted(copies, 'uniform operand', 'uniform operands')} from the first lane`]
        : []),
    ].join('; ');
  },
});

function counted(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Splitting a block from its end moves each instruction once. */
function inBuildingOrder(loops: readonly Plan[], blocks: readonly LlvmBlock[]): Plan[] {
  const byBlock = new Map(blocks.map((block): [LlvmBlock, Plan[]] => [block, []]));
  for (const plan of loops.toReversed())
    byBlock.get(plan.group.members[0].instruction.block)?.push(plan);
  return [...byBlock.values()].flat();
}

function describe({ group: { members, separation }, lookup, refusal }: Plan): string {
  const [{ access, divergent }] = members;
  const operands = divergent.map(({ role }) => role).join(' and ');
  const cause = `this ${access.kind}'s ${operands} ${divergent.length === 1 ? 'differs' : 'differ'} between lanes`;
  const apart = separation === undefined ? '' : `; it cannot share the last one: ${separation}`;
  if (refusal !== undefined)
    return `${cause}, but its loop is left to the compiler: ${refusal}${apart}`;
  const keys = lookup ? ` on ${lookup.keys.map(({ ref }) => `'${ref}'`).join(' and ')}` : '';
  const others = members.length > 1 ? `, which serves ${members.length} accesses` : '';
  return `${cause}, so it gets a loop${keys}${others}${apart}`;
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
