/**
 * Reports what goes wrong between the waves of a work-group.
 *
 *     ds_write_b32 v1, v2
 *     ds_read_b32 v3, v4      ; error: lane 0 of wave 1 reads bytes 0 to 3 of LDS that lane 0 of wave 0 writes
 *
 * Each finding has a witness. An operation that is unfinished at a barrier lacks a wait, not a
 * barrier, so `check-waits` reports that.
 */
import {
  countersCapability,
  definePass,
  instructionsCapability,
  valuesCapability,
  type Func,
  type Instruction,
  type PassContext,
  type Statistics,
} from '@gpuc/ir';
import { ldsAnalysis, type LdsFacts } from '@gpuc/ir/machine';
import { bankConflictOf } from './bank-conflicts.js';
import { rules } from './declared-rules.js';
import {
  bankConflictFinding,
  overrunFindings,
  raceFindings,
  skippedBarrierFindings,
  type IsHeard,
} from './findings.js';

const ACCESSES = 'LDS accesses';
const KNOWN = 'accesses with known addresses';
const UNDECIDED = 'accesses undecided';
const UNSIZED = 'kernels without a stated size';

export const checkLds = definePass({
  name: 'check-lds',
  summary: 'Reports races on LDS between waves, skipped barriers and accesses out of range',
  levels: ['machine'],
  check: true,
  rules,
  capabilities: [instructionsCapability, countersCapability],
  analyses: [ldsAnalysis],
  placement: { follows: 'si-insert-waitcnts' },

  run(func, context) {
    const facts = context.analysis(ldsAnalysis);
    if (facts === undefined) return countUnfollowed(func, context);
    const { workGroup, sites } = facts;
    const faults = facts.faults();
    const { races, undecided, skippedBarriers, overruns } = faults;
    const isHeard: IsHeard = (rule, { location }) => !context.isSilenced?.(rule, location);
    for (const finding of [
      ...raceFindings(races, facts, isHeard),
      ...skippedBarrierFindings(skippedBarriers, workGroup),
      ...overrunFindings(overruns, workGroup, isHeard),
    ])
      context.report(finding);
    for (const access of context.wants.remarks ? undecided : [])
      remarkOn(access, faults.uncertainty(access)?.reason, context);
    context.count(ACCESSES, sites.length);
    context.count(KNOWN, sites.filter(({ isKnown }) => isKnown).length);
    context.count(UNDECIDED, undecided.length);
    if (undecided.length > 0 && workGroup.source !== 'exact') context.count(UNSIZED);
    reportBankConflicts(facts, context);
  },

  summarize,
  caveat: (statistics) => (statistics[UNDECIDED] > 0 ? summarize(statistics) : undefined),
});

/** A function that is called has no work-group of its own. */
function countUnfollowed(func: Func, context: PassContext<unknown>): void {
  const target = context.optionalCapability(valuesCapability);
  if (!target?.usesLds(func)) return;
  const values = target.of(func, undefined);
  const accesses = func.blocks
    .flatMap(({ instructions }) => instructions)
    .filter((at) => values.ldsAccess(at));
  for (const access of accesses)
    remarkOn(access, 'only kernels with one entry are followed', context);
  context.count(ACCESSES, accesses.length);
  context.count(UNDECIDED, accesses.length);
}

function remarkOn(
  { location }: Instruction,
  reason: string | undefined,
  context: PassContext<unknown>,
): void {
  const message = 'this access is neither proved free of races nor shown to have one';
  context.remark('lds-undecided', reason ? `${message}: ${reason}` : message, location);
}

function reportBankConflicts({ workGroup, sites }: LdsFacts, context: PassContext<unknown>): void {
  const { results, annotations } = context.wants;
  const isRuleOn = context.ruleLevel?.('lds-bank-conflict') !== 'off';
  if (!results && !annotations && !isRuleOn) return;
  const accesses = sites.map((site) => {
    const { instruction, access, isKnown } = site;
    const conflict = bankConflictOf(site);
    if (conflict !== undefined && conflict.extraCycles > 0) {
      const finding = bankConflictFinding(instruction, conflict);
      if (isRuleOn) context.report(finding);
      context.annotate({ at: instruction, tag: 'bank-conflict', text: finding.message });
    }
    const { file, line, column } = instruction.location;
    return {
      location: { file, line, column },
      text: instruction.text,
      kind: access.kind,
      isAddressKnown: isKnown,
      ...conflict,
    };
  });
  context.result({ workGroupSize: workGroup.size, accesses });
}

function summarize(statistics: Statistics): string {
  const [all, undecided, unsized] = [ACCESSES, UNDECIDED, UNSIZED].map(
    (name) => statistics[name] ?? 0,
  );
  if (all === 0) return 'no LDS accesses';
  const hint = unsized > 0 ? '; --work-group-size may decide more' : '';
  return `${undecided} of ${all} LDS access${all === 1 ? '' : 'es'} undecided${hint}`;
}
