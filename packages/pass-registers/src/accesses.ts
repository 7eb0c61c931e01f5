/**
 * Finds loads past the kernel's arguments, and uses of scratch memory that the kernel lacks.
 * It follows the pointers that the launch provides through copies and added constants.
 */
import { firstRegister, registerCount, solveDataflow } from '@gpuc/ir';
import type { Block, Instruction, RegisterRange } from '@gpuc/ir';
import type { Finding } from './findings.js';
import { seedsOf, type Kernel } from './kernel.js';

/** The value that the launch put in register `source`, plus `offset`. */
interface Pointer {
  readonly source: number;
  readonly offset: number;
}

/** The registers that hold such a value on every path. */
type Pointers = ReadonlyMap<number, Pointer>;

/** A compiler may widen a load of the last arguments, up to the end of this many bytes. */
const WIDEST_LOAD = 64;

export function accessFindings(kernel: Kernel): Finding[] {
  const { func, declaration } = kernel;
  const marker = declaration.whyNoScratch === undefined ? undefined : declaration.scratchMarker;
  const launched = new Map<number, Pointer>();
  for (const source of [declaration.arguments?.pointer, marker]) {
    if (source !== undefined) launched.set(source, { source, offset: 0 });
  }
  /** By block, from its last walk, which starts from its final state. */
  const found = new Map<number, Finding[]>();
  solveDataflow<Pointers>(func.graph, {
    direction: 'forward',
    cycles: kernel.cycles,
    seeds: seedsOf(kernel, launched, new Map()),
    transfer(node, state) {
      const findings: Finding[] = [];
      found.set(node, findings);
      return walk(kernel, func.blocks[node], state, findings);
    },
    join,
  });
  return kernel.blocks.flatMap(({ index }) => found.get(index) ?? []);
}

function join(current: Pointers, incoming: Pointers): Pointers {
  if (current === incoming || current.size === 0) return current;
  const kept = [...current].filter(([register, { source, offset }]) => {
    const other = incoming.get(register);
    return other?.source === source && other.offset === offset;
  });
  return kept.length === current.size ? current : new Map(kept);
}

function walk(kernel: Kernel, block: Block, entering: Pointers, findings: Finding[]): Pointers {
  let pointers = entering;
  for (let at = block.first; at !== undefined; at = at.next) {
    const { known, memory, writes, clobbers } = kernel.instructions.describe(at);
    const finding = known && memory !== undefined ? findingAt(kernel, at, pointers) : undefined;
    if (finding !== undefined) findings.push(finding);
    if (pointers.size === 0) continue;
    pointers = known && clobbers.length === 0 ? after(kernel, at, writes, pointers) : new Map();
  }
  return pointers;
}

/** `before` itself, unless the instruction overwrites or copies a pointer. */
function after(
  { instructions, facts }: Kernel,
  at: Instruction,
  writes: readonly RegisterRange[],
  before: Pointers,
): Pointers {
  let changed: Map<number, Pointer> | undefined;
  for (let index = 0; index < writes.length; index++) {
    const first = firstRegister(writes[index]);
    if (instructions.isVectorRegister(first)) continue;
    for (let register = first + registerCount(writes[index]) - 1; register >= first; register--) {
      if (before.has(register)) (changed ??= new Map(before)).delete(register);
    }
  }
  const copies = facts.copies(at);
  for (let index = 0; index < copies.length; index++) {
    const { from, to, addend } = copies[index];
    const pointer = before.get(from);
    if (pointer === undefined) continue;
    (changed ??= new Map(before)).set(to, { ...pointer, offset: pointer.offset + addend });
  }
  return changed ?? before;
}

function findingAt(kernel: Kernel, at: Instruction, pointers: Pointers): Finding | undefined {
  const { arguments: given, whyNoScratch, scratchMarker } = kernel.declaration;
  const access = kernel.facts.access(at);
  if (access === undefined) return undefined;
  if (access.kind === 'load') {
    const pointer = pointers.get(access.pointer);
    if (given === undefined || pointer?.source !== given.pointer) return undefined;
    const start = pointer.offset + access.offset;
    const end = start + access.bytes;
    const widest = Math.ceil(given.bytes / WIDEST_LOAD) * WIDEST_LOAD;
    if (start >= 0 && start < given.bytes && end <= widest) return undefined;
    const message = `the load reads bytes ${start} to ${end - 1} of the kernel's arguments, which have ${given.bytes}`;
    return { severity: 'error', rule: 'argument-range', message, at, cause: '' };
  }
  if (whyNoScratch === undefined) return undefined;
  if (access.kind === 'buffer') {
    const source = pointers.get(access.marker)?.source;
    if (source === undefined || source !== scratchMarker) return undefined;
  }
  const message = `scratch memory is used, but ${whyNoScratch}`;
  return { severity: 'error', rule: 'no-scratch', message, at, cause: '' };
}
