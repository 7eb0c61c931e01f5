import type {
  LlvmBlock,
  LlvmInstruction,
  LlvmValue,
  ResourceAccess,
  ScalarOperand,
} from '@gpuc/ir';
import { isPure, isSameValue } from './values.js';

/** An access that needs a loop. */
export interface Member {
  readonly instruction: LlvmInstruction;
  readonly access: ResourceAccess;
  readonly divergent: readonly ScalarOperand[];
}

/** Accesses that share a loop. It is built where the last of them stood. */
export interface Group {
  readonly members: Member[];
  /** In order: the members, and the arithmetic between them that needs a member's result. */
  readonly body: Set<LlvmInstruction>;
  /** Why it is not part of the block's last group, if that has the same resource. */
  readonly separation: string | undefined;
}

/** Each check has a copy of the body, so its size is bounded. */
const LARGEST_BODY = 64;

export function findGroups(
  block: LlvmBlock,
  memberFor: (instruction: LlvmInstruction) => Member | undefined,
  mayShare: boolean,
): Group[] {
  const groups: Group[] = [];
  /** What has come since the last member: instructions that need its group's results... */
  let dependents = new Set<LlvmInstruction>();
  /** ...and the first that the group cannot be moved past. */
  let obstacle: LlvmInstruction | undefined;
  for (const instruction of block.instructions) {
    const group = groups.at(-1);
    const member = memberFor(instruction);
    const needsResult = (value: LlvmValue): boolean =>
      value.kind === 'instruction' && (dependents.has(value) || Boolean(group?.body.has(value)));
    if (member === undefined) {
      if (group === undefined || obstacle !== undefined || isDebugCall(instruction)) continue;
      if (!isPure(instruction)) obstacle = instruction;
      else if (instruction.operands.some(needsResult)) dependents.add(instruction);
      continue;
    }
    const isAlike = mayShare && group !== undefined && haveSameResources(group.members[0], member);
    const separation = !isAlike
      ? undefined
      : obstacle === undefined
        ? whyApart(group, member, dependents.size, instruction.operands.some(needsResult))
        : `the '${obstacle.opcode}' on line ${obstacle.location.line} stands between them`;
    if (isAlike && separation === undefined) {
      group.members.push(member);
      for (const inner of [...dependents, instruction]) group.body.add(inner);
    } else groups.push({ members: [member], body: new Set([instruction]), separation });
    dependents = new Set();
    obstacle = undefined;
  }
  return groups;
}

function whyApart(
  { members, body }: Group,
  { access }: Member,
  dependentCount: number,
  needsResult: boolean,
): string | undefined {
  if (access.isVolatile || members[0].access.isVolatile) return 'one of them is volatile';
  if (access.readsNeighbours && needsResult) {
    return 'its derivatives need a result from lanes that the loop has not yet served';
  }
  const fits = body.size + dependentCount < LARGEST_BODY;
  return fits ? undefined : `a loop holds at most ${LARGEST_BODY} instructions`;
}

function haveSameResources(a: Member, b: Member): boolean {
  const covers = (some: LlvmValue[], others: LlvmValue[]): boolean =>
    others.every((other) => some.some((value) => isSameValue(value, other)));
  const [ofA, ofB] = [divergentValues(a), divergentValues(b)];
  return covers(ofA, ofB) && covers(ofB, ofA);
}

export function divergentValues({ instruction, divergent }: Member): LlvmValue[] {
  return divergent.map(({ index }) => instruction.operands[index]);
}

function isDebugCall({ calleeName }: LlvmInstruction): boolean {
  return calleeName?.startsWith('llvm.dbg.') ?? false;
}
