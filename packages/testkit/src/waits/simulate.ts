// Runs a wave down the paths of each function with real queues, and reports whatever it touches
// too early. A branch may go either way unless the path's earlier branches decide it.
// A path is given up only when each operation that it
// has in flight has reached that block before with no more operations behind it, since nothing new
// can then go wrong; so the walk ends, yet misses no path.
import { chipNamed, type Chip, type Counter } from './chip.js';
import { exitsOf, type Constants } from './constants.js';
import {
  isVectorMemory,
  mayOverlap,
  membershipsOf,
  storesToMemory,
  writesInOrder,
  type Membership,
} from './operations.js';
import { isMir, type ProgramFunction, type Statement } from './program.js';
import { readAssembly } from './read-assembly.js';
import { readMir } from './read-mir.js';
import { countsOf, type Counts } from './wait-counts.js';
import { Wave, type Entry, type Operation } from './wave.js';

/**
 * - `register`: a register is read or written early, or a function returns before a result is in.
 * - `flat`: the same, for a flat result that has been waited for on one of its two counters.
 * - `lds-dma`: an LDS access may overtake a load into LDS. In assembly, any two may overlap.
 * - `barrier`: a store or load into LDS is unfinished at a barrier. Authors may mean that.
 * - `write-back`: a store is issued during a cache write-back. Authors may mean that too.
 */
export type WaitHazardKind = 'register' | 'flat' | 'lds-dma' | 'barrier' | 'write-back';

export interface WaitHazard {
  readonly kind: WaitHazardKind;
  readonly function: string;
  /** The line of the instruction that comes too early. */
  readonly line: number;
  /** The line of the unfinished operation; undefined if the function's caller issued it. */
  readonly cause: number | undefined;
  /** As gfx12 names it: vmcnt is `load`, vscnt `store`, and lgkmcnt `ds`. */
  readonly counter: string;
}

interface Step {
  readonly statement: Statement;
  readonly counts: Counts;
  readonly memberships: readonly Membership[];
}

/** For each operation that has reached a block: the fewest operations that it had behind it. */
type Arrivals = Map<Membership, number>;

/** Past this many sets of constants at a block, a path forgets its own, and so may go anywhere. */
const MAX_VARIANTS = 8;
const BARRIER = /^s_barrier(?:$|_signal)/;
const AWAITS_TRANSLATIONS =
  /^s_(?:c?branch|(?:set|swap|add)_pc|call|barrier_(?:signal|wait)|sendmsg|[gs]etreg|trap|set_vgpr_msb)/;

/** The hazards in MIR with allocated registers, or in assembly as compilers write it. */
export function simulateWaits(text: string, chipName: string): WaitHazard[] {
  const chip = chipNamed(chipName);
  const functions = isMir(text) ? readMir(text) : readAssembly(text);
  return functions.flatMap((func) => simulateFunction(func, chip));
}

function simulateFunction(func: ProgramFunction, chip: Chip): WaitHazard[] {
  const hazards = new Map<string, WaitHazard>();
  const steps = func.blocks.map(({ statements }) => statements.map((s) => stepOf(s, chip)));
  const visits = func.blocks.map(() => new Map<string, Arrivals>());
  const none: Constants = new Map();
  const start = { block: 0, wave: enteringWave(func, chip), known: none };
  const paths = func.blocks.length === 0 ? [] : [start];
  for (const { block, wave, known } of paths) {
    const tracked = visits[block].has(keyOf(known)) || visits[block].size < MAX_VARIANTS;
    const constants = tracked ? known : none;
    const earlier = visits[block].get(keyOf(constants));
    const arrivals = earlier ?? new Map<Membership, number>();
    visits[block].set(keyOf(constants), arrivals);
    if (!keepNews(wave, arrivals) && earlier !== undefined) continue;
    for (const step of steps[block]) {
      execute(step, wave, chip, (kind, { operation, membership }) => {
        const { line } = step.statement;
        const cause = operation.statement?.line;
        const { counter } = membership.queue;
        const hazard = { kind, function: func.name, line, cause, counter };
        hazards.set(`${kind} ${line} ${cause} ${counter}`, hazard);
      });
    }
    const { statements, successors } = func.blocks[block];
    const { untaken, taken } =
      func.format === 'asm' ? exitsOf(statements, constants) : { untaken: none, taken: none };
    successors.forEach((next, index) => {
      const known = index === successors.length - 1 ? taken : untaken;
      if (known !== undefined) paths.push({ block: next, wave: wave.copy(), known });
    });
  }
  return [...hazards.values()].sort((a, b) => a.line - b.line);
}

function keyOf(constants: Constants): string {
  return [...constants].sort().join();
}

function stepOf(statement: Statement, chip: Chip): Step {
  const counts = countsOf(statement.opcode, statement.operands, chip);
  return { statement, counts, memberships: membershipsOf(statement, chip) };
}

/** A caller may leave anything in flight, on any counter that guards registers. */
function enteringWave({ callable }: ProgramFunction, chip: Chip): Wave {
  const counters: Counter[] = ['load', 'ds'];
  if (chip.graphics) counters.push('exp');
  if (chip.generation >= 12) counters.push('km');
  if (chip.generation >= 12 && chip.graphics) counters.push('sample', 'bvh');
  const wave = new Wave(chip);
  const left = counters.map((counter) => ({ queue: { counter, kind: 'caller', ordered: false } }));
  if (callable) wave.issue({ statement: undefined }, left);
  return wave;
}

/** Records the wave's arrival, and drops what has been followed from here. False if that is all. */
function keepNews(wave: Wave, arrivals: Arrivals): boolean {
  const news = new Set<Operation>();
  wave.forEach((entry, behind) => {
    if (!matters(entry) || behind >= (arrivals.get(entry.membership) ?? Infinity)) return;
    arrivals.set(entry.membership, behind);
    news.add(entry.operation);
  });
  wave.keepOnly(news);
  return news.size > 0;
}

function matters({ operation: { statement }, membership: { holds, effect } }: Entry): boolean {
  return statement?.writes.length !== 0 || holds !== undefined || effect !== undefined;
}

function execute(
  { statement, counts, memberships }: Step,
  wave: Wave,
  chip: Chip,
  report: (kind: WaitHazardKind, entry: Entry) => void,
): void {
  for (const [counter, count] of counts) wave.wait(counter, count);
  if (AWAITS_TRANSLATIONS.test(statement.opcode)) wave.wait('x', 0);
  wave.forEach((entry) => {
    if (touchesRegisters(statement, entry, chip)) {
      report(isHalfAwaited(entry, wave, chip) ? 'flat' : 'register', entry);
    }
    const kind = memoryHazard(statement, entry);
    if (kind !== undefined) report(kind, entry);
  });
  wave.issue({ statement }, memberships);
  // A callee waits for everything on entry, and again before it returns.
  if (statement.transfer === 'call') wave.drain();
}

function touchesRegisters(later: Statement, { operation, membership }: Entry, chip: Chip): boolean {
  const { reads, writes, transfer } = later;
  const earlier = operation.statement;
  if (earlier === undefined) return reads.length + writes.length > 0 || transfer !== undefined;
  const { results, holds, queue } = membership;
  if (holds !== undefined) {
    const inOrder = queue.counter === 'x' && isVectorMemory(later);
    const callersMayWrite = transfer === 'return' && queue.counter !== 'x';
    return callersMayWrite || (!inOrder && intersect(holds, writes));
  }
  if (!results || earlier.writes.length === 0) return false;
  if (transfer === 'return' || intersect(earlier.writes, reads)) return true;
  return intersect(earlier.writes, writes) && !writesInOrder(earlier, later, chip);
}

/** That is enough if the author knows where the address points. */
function isHalfAwaited({ operation, membership }: Entry, wave: Wave, chip: Chip): boolean {
  const { statement } = operation;
  if (!membership.results || !statement?.opcode.startsWith('flat_')) return false;
  let finished = membershipsOf(statement, chip).filter(({ results }) => results).length;
  wave.forEach((entry) => {
    if (entry.operation === operation && entry.membership.results) finished--;
  });
  return finished > 0;
}

function memoryHazard(later: Statement, entry: Entry): WaitHazardKind | undefined {
  const { effect } = entry.membership;
  const earlier = entry.operation.statement;
  if (effect === undefined || earlier === undefined) return undefined;
  if (effect === 'write-back') return storesToMemory(later) ? 'write-back' : undefined;
  if (BARRIER.test(later.opcode)) return 'barrier';
  return effect === 'lds-dma' && mayOverlap(earlier, later) ? 'lds-dma' : undefined;
}

function intersect(a: readonly string[], b: readonly string[]): boolean {
  return a.some((register) => b.includes(register));
}
