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
  const states = solveDataflow<Pointers>(func.graph, {
    direction: 'forward',
    seeds: seedsOf(kernel, launched, new Map()),
    transfer: (node, state) => (state.size === 0 ? state : walk(kernel, func.blocks[node], state)),
    join,
  });
  const findings: Finding[] = [];
  for (const block of kernel.blocks) {
    walk(kernel, block, states[block.index] ?? new Map(), (at, pointers) => {
      const finding = findingAt(kernel, at, pointers);
      if (finding !== undefined) findings.push(finding);
    });
  }
  return findings;
}

function join(current: Pointers, incoming: Pointers): Pointers {
  const kept = [...current].filter(([register, { source, offset }]) => {
    const other = incoming.get(register);
    return other?.source === source && other.offset === offset;
  });
  return kept.length === current.size ? current : new Map(kept);
}

function walk(
  { instructions, facts }: Kernel,
  block: Block,
  entering: Pointers,
  visitAccess?: (at: Instruction, pointers: Pointers) => void,
): Pointers {
  const pointers = new Map(entering);
  const forget = (range: RegisterRange): void => {
    const first = firstRegister(range);
    if (instructions.isVectorRegister(first)) return;
    for (let at = 0; at < registerCount(range); at++) pointers.delete(first + at);
  };
  for (let at = block.first; at !== undefined; at = at.next) {
    const { known, memory, writes, clobbers } = instructions.describe(at);
    if (known && memory !== undefined) visitAccess?.(at, pointers);
    if (pointers.size === 0) continue;
    if (!known || clobbers.length > 0) {
      pointers.clear();
      continue;
    }
    const copies = facts.copies(at);
    const copied = copies.length === 0 ? undefined : copies.map(({ from }) => pointers.get(from));
    writes.forEach(forget);
    copied?.forEach((pointer, index) => {
      const { to, addend } = copies[index];
      if (pointer) pointers.set(to, { source: pointer.source, offset: pointer.offset + addend });
    });
  }
  return pointers;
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
