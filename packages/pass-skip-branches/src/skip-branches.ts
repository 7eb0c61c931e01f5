/**
 * Decides which masked code is worth a branch for when no lane is on.
 *
 *     s_and_saveexec_b64 s[0:1], vcc
 *     s_cbranch_execz .Lend          ; removed: one move is cheaper than the branch
 *     v_mov_b32 v1, 0
 *   .Lend:
 *     s_or_b64 exec, exec, s[0:1]
 *
 * Scalar instructions run whatever exec holds, so a branch goes, or is added, only if running the
 * code with no lanes and skipping it leave every live scalar register the same. It handles code
 * that runs straight to its target: a loop or another conditional branch keeps things as they are.
 */
import {
  countersCapability,
  definePass,
  execEffectsCapability,
  instructionsCapability,
  sourceEditsCapability,
  type Func,
  type PassContext,
} from '@gpuc/ir';
import { scalarLiveness, type MachineFacts, type ScalarLiveness } from '@gpuc/ir/machine';
import type { CostOptions } from './cost.js';
import { rules } from './declared-rules.js';
import { InsertionPlanner, isShortcut } from './insert.js';
import { RemovalPlanner, type Decision } from './remove.js';

type Context = PassContext<CostOptions>;

const MOST_ROUNDS = 4;

export const skipBranches = definePass({
  name: 'skip-branches',
  summary: 'Removes branches over masked code that is cheaper to run with no lanes',
  levels: ['machine'],
  rules,
  options: {
    threshold: {
      type: 'integer',
      default: 12,
      minimum: 0,
      summary: 'Keep a branch over this many instructions or more',
    },
    weights: {
      type: 'flag',
      default: false,
      summary: 'Weigh latencies by branch probabilities, instead of using the threshold',
    },
    insert: {
      type: 'flag',
      default: false,
      summary: 'Also add a branch over costly masked code that has none',
    },
  },
  capabilities: [instructionsCapability, execEffectsCapability],
  analyses: [scalarLiveness],
  placement: { replaces: 'si-pre-emit-peephole' },

  run(func, context) {
    const machine = {
      instructions: context.capability(instructionsCapability),
      effects: context.capability(execEffectsCapability),
    };
    removeSkips(func, machine, context);
    if (context.options.insert) insertSkips(func, machine, context);
  },

  summarize({ removed = 0, kept = 0, added }) {
    const total = removed + kept;
    const line = `removed ${removed} of ${total} skip ${total === 1 ? 'branch' : 'branches'}`;
    return added === undefined ? line : `${line}, added ${added}`;
  },
});

/** A removal can show what a register holds at a later branch, so those get another look. */
function removeSkips(func: Func, machine: MachineFacts, context: Context): void {
  const edits = context.optionalCapability(sourceEditsCapability);
  for (let round = 1, again = true; again; round++) {
    const decisions = new RemovalPlanner(
      func,
      machine,
      livenessIn(context),
      context.options,
      edits,
    ).plan();
    const removals = decisions.filter(({ refusal }) => refusal === undefined);
    const doubtful = decisions.some(({ refusal }) => refusal?.rule === 'skip-live');
    again = round < MOST_ROUNDS && removals.length > 0 && doubtful;
    for (const decision of again ? removals : decisions) record(decision, context);
    // Erasing one expansion of a line erases them all.
    for (const { skip } of removals) if (!skip.branch.erased) machine.effects.removeSkip(skip);
  }
}

/** Asked for only when a decision depends on it, since most functions have no such branch. */
function livenessIn(context: Context): () => ScalarLiveness {
  return () => context.analysis(scalarLiveness);
}

function record({ skip, refusal }: Decision, context: Context): void {
  context.count(refusal === undefined ? 'removed' : 'kept');
  if (!context.wants.remarks) return;
  const message = refusal
    ? `the branch stays: ${refusal.reason()}`
    : 'the branch is removed: the code is cheaper to run with no lanes';
  context.remark(refusal?.rule ?? 'skip-removed', message, skip.branch.location);
}

function insertSkips(func: Func, machine: MachineFacts, context: Context): void {
  const counters = context.capability(countersCapability).of(func);
  const proposals = new InsertionPlanner(
    func,
    machine,
    livenessIn(context),
    context.options,
    counters,
  ).plan();
  for (const { after, refusal } of context.wants.remarks ? proposals : []) {
    const message = refusal
      ? `no branch is added: ${refusal.reason()}`
      : 'a branch is added over costly masked code';
    context.remark(refusal?.rule ?? 'skip-added', message, after.location);
  }
  const shortcuts = proposals.filter(isShortcut);
  context.count('added', shortcuts.length);
  if (shortcuts.length > 0) machine.effects.addSkips(func, shortcuts);
}
