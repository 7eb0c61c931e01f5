import { firstRegister, rangesOverlap, type Func, type Instruction } from '@gpuc/ir';
import type { MachineFacts } from '@gpuc/ir/machine';
import type { Cause, Verdict } from '../verdict.js';
import type { Divergence, Link } from './spread.js';
import { Op, type Value } from './values.js';

type Draft = { -readonly [Key in keyof Verdict]: Verdict[Key] };

/** The way back from a value to the nearest one that has a verdict. */
interface Trail {
  readonly from: Verdict | undefined;
  /** The link that says most of how the divergence came. */
  readonly link: Link;
  readonly leavesLoop: boolean;
}

/** Whether a value has a verdict of its own. Scalar arithmetic on masks is only a step on the way. */
export function isReported({ op, writesExec }: Value): boolean {
  return writesExec || op === Op.Entry || op === Op.Lanewise || op === Op.Compare;
}

/** One verdict for each register that an instruction defines; a write to exec counts as a branch. */
export function collectVerdicts(
  func: Func,
  values: readonly Value[],
  divergence: Divergence,
  machine: MachineFacts,
): Verdict[] {
  const drafts = new Map<Value, Draft[]>();
  const links = divergence.discovered.map((value) => divergence.linkTo(value));
  const verdicts = [
    ...entryVerdicts(links, machine, drafts),
    ...instructionVerdicts(func, values, machine, drafts),
  ];
  // Links are in order of discovery, so each value's origin has its trail by then.
  const trails = new Map<Value, Trail>();
  for (const link of links) {
    const { from, to } = link;
    const trail = extend(link, from && drafts.get(from)?.[0], from && trails.get(from));
    trails.set(to, trail);
    for (const draft of drafts.get(to) ?? []) draft.cause = causeOf(trail, link, machine);
  }
  return verdicts;
}

function extend(link: Link, from: Verdict | undefined, before: Trail | undefined): Trail {
  if (from !== undefined || before === undefined) return { from, link, leavesLoop: false };
  if (link.kind !== 'mixed') return before;
  return { from: before.from, link, leavesLoop: link.from?.op === Op.ExecPhi };
}

function causeOf(
  { from, link, leavesLoop }: Trail,
  own: Link,
  { instructions }: MachineFacts,
): Cause {
  const nameIn = ({ input }: Link): string =>
    input?.register ? instructions.registerName(input.register) : 'a constant';
  if (link.kind === 'source') return { kind: 'source', reason: link.to.source ?? '' };
  if (link.kind === 'opaque') {
    return { kind: 'source', reason: `each lane takes its own bit of ${nameIn(link)}` };
  }
  if (link.kind === 'data') return { kind: 'data', reason: `it uses ${nameIn(own)}`, from };
  const mixes = `it uses ${nameIn(own)}, which`;
  if (from === undefined) {
    return { kind: 'source', reason: `${mixes} may hold writes made under different exec masks` };
  }
  return leavesLoop
    ? { kind: 'exit', reason: `${mixes} a loop wrote that lanes leave on different trips`, from }
    : { kind: 'join', reason: `${mixes} was written while some of these lanes were off`, from };
}

/** Only the entry values that reach a use; the other registers are just not yet written. */
function entryVerdicts(
  links: readonly Link[],
  { instructions }: MachineFacts,
  drafts: Map<Value, Draft[]>,
): Draft[] {
  const used = new Set<Value>();
  for (const { from, to } of links.toReversed()) {
    if (from !== undefined && (isReported(to) || used.has(to))) used.add(from);
  }
  const entries = [...used].filter(({ op }) => op === Op.Entry);
  return entries
    .sort((a, b) => a.register - b.register)
    .map((value) => {
      const name = instructions.registerName(value.register);
      const draft: Draft = { name, instruction: undefined, cause: undefined };
      drafts.set(value, [draft]);
      return draft;
    });
}

function instructionVerdicts(
  func: Func,
  values: readonly Value[],
  machine: MachineFacts,
  drafts: Map<Value, Draft[]>,
): Draft[] {
  const byInstruction = reportedByInstruction(values);
  const verdicts: Draft[] = [];
  for (const block of func.blocks) {
    for (let at = block.first; at !== undefined; at = at.next) {
      if (machine.instructions.describe(at).meta) continue;
      verdicts.push(...verdictsOf(at, byInstruction.get(at) ?? [], machine, drafts));
    }
  }
  return verdicts;
}

export function reportedByInstruction(values: readonly Value[]): Map<Instruction, Value[]> {
  const found = new Map<Instruction, Value[]>();
  for (const value of values) {
    if (value.instruction === undefined || !isReported(value)) continue;
    found.set(value.instruction, [...(found.get(value.instruction) ?? []), value]);
  }
  return found;
}

function verdictsOf(
  instruction: Instruction,
  own: readonly Value[],
  { instructions, effects }: MachineFacts,
  drafts: Map<Value, Draft[]>,
): Draft[] {
  const verdicts: Draft[] = [];
  const add = (name: string, isBranch: boolean, value: Value | undefined): void => {
    const draft: Draft = { name, instruction, isBranch, cause: undefined };
    verdicts.push(draft);
    if (value !== undefined) drafts.set(value, [...(drafts.get(value) ?? []), draft]);
  };
  const lanewise = own.find(({ op }) => op === Op.Lanewise || op === Op.Compare);
  const branch = own.find(({ writesExec }) => writesExec);
  const { known, clobbers } = instructions.describe(instruction);
  const opaque = !known || clobbers.length > 0;
  for (const range of effects.registers(instruction).writes) {
    if (rangesOverlap(range, instructions.exec)) continue;
    const varies = !opaque || instructions.isVectorRegister(firstRegister(range));
    add(instructions.registerName(range), false, varies ? lanewise : undefined);
  }
  // A call defines vector registers that it does not name.
  if (opaque && lanewise !== undefined && !drafts.has(lanewise)) add('', false, lanewise);
  if (branch !== undefined) add('', true, branch);
  return verdicts;
}
