/**
 * Finds registers that no path has written, and whose value reaches memory, an address or a branch.
 *
 * A register is arbitrary if on every path it is unwritten or computed from arbitrary ones. Joins
 * only take registers out of that set, so the analysis ends. Compilers read unwritten registers on
 * purpose, as the unused half of a pair, which is why a read alone is no finding.
 */
import { firstRegister, rangesOverlap, registerCount, registerRange } from '@gpuc/ir';
import { solveDataflow } from '@gpuc/ir';
import type { Block, Instruction, ObservedInput, RegisterRange } from '@gpuc/ir';
import type { Finding } from './findings.js';
import { seedsOf, type Kernel } from './kernel.js';
import { RegisterBits } from './register-bits.js';

/** The read of an unwritten register from which an arbitrary value stems. */
interface Origin {
  readonly at: Instruction;
  readonly register: number;
}

/** Told of each use of an arbitrary register. */
interface Observer {
  observe(at: Instruction, register: number, reaches: ObservedInput['reaches']): void;
  spoil(at: Instruction, spoiled: readonly Spoiled[]): void;
}

interface Spoiled {
  readonly result: number;
  readonly input: number;
}

const REACHED = { memory: 'memory', address: 'an address', branch: 'a branch' } as const;

export function unwrittenFindings(kernel: Kernel): Finding[] {
  const { func, declaration, instructions } = kernel;
  const none = RegisterBits.empty(instructions.registerLimit);
  const launched = none.copy();
  for (const range of declaration.unset) launched.add(range);
  /** The blocks that read an arbitrary register when they were last walked. */
  const suspects = new Set<number>();
  const states = solveDataflow<RegisterBits>(func.graph, {
    direction: 'forward',
    cycles: kernel.cycles,
    seeds: seedsOf(kernel, launched, none),
    transfer(node, state) {
      const arbitrary = state.copy();
      if (walk(kernel, func.blocks[node], arbitrary)) suspects.add(node);
      else suspects.delete(node);
      return arbitrary;
    },
    join: (current, incoming) => current.intersection(incoming),
  });
  if (suspects.size === 0) return [];

  const findings = new Map<Instruction, Finding>();
  const leaving = new Map<Block, ReadonlyMap<number, Origin>>();
  for (const block of kernel.blocks) {
    // What is arbitrary here is so on every path, so any predecessor can say why.
    const earlier = block.predecessors.find((predecessor) => leaving.has(predecessor));
    const entering = (earlier && leaving.get(earlier)) ?? new Map<number, Origin>();
    leaving.set(block, entering);
    if (!suspects.has(block.index)) continue;
    const origins = new Map(entering);
    leaving.set(block, origins);
    const originOf = (at: Instruction, register: number): Origin =>
      origins.get(register) ?? { at, register };
    walk(kernel, block, (states[block.index] ?? none).copy(), {
      observe(at, register, reaches) {
        const origin = originOf(at, register);
        if (!findings.has(origin.at))
          findings.set(origin.at, findingOf(kernel, origin, at, reaches));
      },
      spoil(at, spoiled) {
        const sources = spoiled.map(({ input }) => originOf(at, input));
        spoiled.forEach(({ result }, index) => origins.set(result, sources[index]));
      },
    });
  }
  return trueOfEveryCall(kernel, findings);
}

/** A subroutine has a copy for each call, and the paths to all of them count. */
function trueOfEveryCall(
  { blocks, facts }: Kernel,
  findings: ReadonlyMap<Instruction, Finding>,
): Finding[] {
  if (findings.size === 0) return [];
  const cleared = new Set<number | undefined>();
  for (const { instructions } of blocks)
    for (const at of instructions) if (!findings.has(at)) cleared.add(facts.addressOf?.(at));
  cleared.delete(undefined);
  return [...findings]
    .filter(([at]) => !cleared.has(facts.addressOf?.(at)))
    .map(([, each]) => each);
}

function findingOf(
  { instructions }: Kernel,
  { at, register }: Origin,
  use: Instruction,
  reaches: ObservedInput['reaches'],
): Finding {
  const name = instructions.registerName(registerRange(register, 1));
  return {
    severity: 'warning',
    rule: 'unwritten-register',
    message: `${name} is read before anything is written to it, and its value reaches ${REACHED[reaches]}`,
    at,
    cause: name,
    note: use === at ? undefined : { message: 'it is used here', at: use },
  };
}

/** Takes `arbitrary` through the block. True if an instruction reads one of its registers. */
function walk(kernel: Kernel, block: Block, arbitrary: RegisterBits, observer?: Observer): boolean {
  const { instructions, facts } = kernel;
  let isSuspect = false;
  for (let at = block.first; at !== undefined; at = at.next) {
    const { known, reads, writes, clobbers } = instructions.describe(at);
    if (!known) {
      arbitrary.clear();
      continue;
    }
    let spoiled: Spoiled[] | undefined;
    if (arbitrary.hasAnyOf(reads)) {
      isSuspect = true;
      spoiled = spoiledBy(kernel, at, arbitrary);
      if (observer !== undefined) {
        for (const { registers, reaches } of facts.observedInputs(at)) {
          const register = arbitrary.firstIn(registers);
          if (register !== undefined) observer.observe(at, register, reaches);
        }
        // The mask of the lanes that run is how a wave branches lane by lane.
        const mask = spoiled.find(({ result }) => isIn(instructions.exec, result));
        if (mask !== undefined) observer.observe(at, mask.input, 'branch');
        observer.spoil(at, spoiled);
      }
    }
    for (let index = 0; index < writes.length; index++) arbitrary.delete(writes[index]);
    if (clobbers.length > 0) arbitrary.clear();
    if (spoiled === undefined) continue;
    for (const { result } of spoiled) {
      if (!isIn(instructions.exec, result)) arbitrary.add(registerRange(result, 1));
    }
  }
  return isSuspect;
}

function isIn(range: RegisterRange, register: number): boolean {
  return rangesOverlap(range, registerRange(register, 1));
}

function spoiledBy(kernel: Kernel, at: Instruction, arbitrary: RegisterBits): Spoiled[] {
  const { writes, partialWrites } = kernel.instructions.describe(at);
  const spoiled: Spoiled[] = [];
  for (const range of writes) {
    const first = firstRegister(range);
    for (let result = first; result < first + registerCount(range); result++) {
      // What is left of a good value may be all that is used.
      if (partialWrites.includes(range) && !arbitrary.has(result)) continue;
      const groups = kernel.facts.spoilers(at, result);
      const group = groups.find((inputs) => inputs.every((input) => arbitrary.hasAll(input)));
      if (group !== undefined) spoiled.push({ result, input: firstRegister(group[0]) });
    }
  }
  return spoiled;
}
