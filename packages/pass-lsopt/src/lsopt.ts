// Merges loads, and stores, that reach neighbouring memory through one address:
//
//   %1 = DS_READ_B32 %0, 0            %3 = DS_READ2_B32 %0, 0, 2
//   %2 = DS_READ_B32 %0, 8      =>    %1 = COPY %3.sub0
//                                     %2 = COPY %3.sub1
//
// First it moves constants from address arithmetic into immediates, so that more accesses share an
// address. It works within a block, and within that in sections that end at anything that orders
// memory. Like LLVM, it takes each lane for a thread: lanes are ordered only by fences and barriers.
import {
  definePass,
  GpucError,
  instructionsCapability,
  isMirFunction,
  memoryAccessesCapability,
  type FlagOption,
  type Instructions,
  type MemoryAccesses,
  type MergeClass,
  type MirBlock,
  type MirFunction,
  type MirInstruction,
  type OptionValues,
  type Pass,
  type PassContext,
  type Statistics,
} from '@gpuc/ir';
import { AliasAnalysis } from './alias.js';
import { StaleKills } from './kills.js';
import { LatencyHiding } from './latency.js';
import { planMerges } from './merge.js';
import { Motion } from './motion.js';
import { nearMisses } from './near-misses.js';
import { promoteOffsets } from './promote.js';
import { accessesIn, hasNeighbours, hasRepeat } from './screen.js';
import { buildTimeline, RegisterWrites, type Timeline } from './timeline.js';

const on = (summary: string): FlagOption => ({ type: 'flag', summary, default: true });

const options = {
  ds: on('Pair LDS reads and writes'),
  scalar: on('Merge scalar loads'),
  buffer: on('Merge buffer loads and stores'),
  tbuffer: on('Merge typed buffer loads and stores'),
  global: on('Merge global loads and stores'),
  flat: on('Merge flat loads and stores'),
  image: on('Merge image loads and samples'),
  promote: on('Move constants from address arithmetic into immediate offsets'),
  'hide-latency': on("Keep apart a loop's loads where matrix instructions run behind each"),
  window: {
    type: 'integer',
    summary: 'The most accesses that a store may cross, and the most stores that a load may',
    default: 512,
    minimum: 0,
  },
} as const;

type Context = PassContext<OptionValues<typeof options>>;

const MERGED = 'accesses merged';
const MADE = 'merged accesses made';
const PROMOTED = 'offsets promoted';

export const lsopt: Pass = definePass({
  name: 'lsopt',
  summary: 'Merges neighbouring loads and stores',
  levels: ['machine-ssa'],
  rules: [
    {
      name: 'lsopt-missed',
      level: 'note',
      summary: 'Two accesses were not merged',
      help: 'The message says what stands in the way.',
    },
    {
      name: 'lsopt-skipped',
      level: 'note',
      summary: 'A function was left alone',
      help: 'It is marked `optnone`.',
    },
  ],
  options,
  capabilities: [memoryAccessesCapability, instructionsCapability],
  placement: { replaces: 'si-load-store-opt' },

  run(func, context) {
    if (!isMirFunction(func) || !func.hasVirtualRegisters) return;
    if (func.attribute('optnone') !== undefined) {
      return context.remark('lsopt-skipped', `'${func.name}' is marked optnone`, func.location);
    }

    new FunctionOptimizer(func, context).run();
  },

  summarize({ [MERGED]: merged = 0, [MADE]: made = 0, [PROMOTED]: promoted = 0 }: Statistics) {
    const merges = merged === 0 ? 'nothing merged' : `${merged} accesses merged into ${made}`;
    return promoted === 0
      ? merges
      : `${merges}, ${promoted} ${promoted === 1 ? 'offset' : 'offsets'} promoted`;
  },
});

class FunctionOptimizer {
  /** Merges leave it true, but the function would build it again after each. */
  private graph: MirFunction['graph'] | undefined;
  private readonly memory: MemoryAccesses;
  private readonly instructions: Instructions;
  private readonly aliases: AliasAnalysis;
  private readonly kills = new StaleKills();

  constructor(
    private readonly func: MirFunction,
    private readonly context: Context,
  ) {
    this.memory = context.capability(memoryAccessesCapability);
    this.instructions = context.capability(instructionsCapability);
    this.aliases = new AliasAnalysis(func, this.memory);
  }

  run(): void {
    const { func, memory, context } = this;
    const claim = func.property('isSSA');
    if (claim === 'false') throw notInSsaForm(func, "it says 'isSSA: false'");
    if (claim !== 'true') this.expectSsa();
    for (const block of func.blocks) {
      const accesses = accessesIn(block, memory);
      if (accesses.length < 2) continue;
      if (context.options.promote) this.promote(block, accesses);
      this.merge(block, accesses);
    }
    // Nothing is written after an error, so a false claim need be caught only where it mattered.
    if (func.revision > 0) this.expectSsa();
    this.kills.clear(func);
  }

  private isLoop({ index }: MirBlock): boolean {
    return (this.graph ??= this.func.graph).successors[index].includes(index);
  }

  private expectSsa(): void {
    const redefined = this.func.redefinedRegister;
    if (redefined) throw notInSsaForm(this.func, `it defines '${redefined.ref}' more than once`);
  }

  private promote(block: MirBlock, accesses: readonly MirInstruction[]): void {
    const splits = this.memory.splitAddresses(accesses);
    const writes = new RegisterWrites(this.memory, this.instructions);
    const promoted = promoteOffsets(block, splits, writes, this.kills);
    if (promoted > 0) this.context.count(PROMOTED, promoted);
  }

  private merge(block: MirBlock, instructions: readonly MirInstruction[]): void {
    const { context, memory } = this;
    if (!hasRepeat(instructions.map((instruction) => memory.formOf(instruction)))) return;
    const accesses = instructions.map((instruction) => memory.accessOf(instruction));
    if (!hasNeighbours(accesses)) return;
    const writes = new RegisterWrites(memory, this.instructions);
    const timeline = buildTimeline(block, accesses, memory, writes);
    const latency =
      context.options['hide-latency'] && this.isLoop(block)
        ? new LatencyHiding(block, memory)
        : undefined;
    const motion = new Motion(timeline, this.aliases, context.options.window, latency);
    const isEnabled = (mergeClass: MergeClass): boolean => context.options[mergeClass];
    planMerges(timeline, motion, isEnabled);
    for (const miss of context.wants.remarks ? nearMisses(timeline, motion, isEnabled) : []) {
      context.remark('lsopt-missed', miss.message, miss.instruction.location);
    }
    this.apply(timeline);
  }

  private apply({ groups, accesses }: Timeline): void {
    for (const group of groups) {
      if (group === undefined || group.parts.length === 1) continue;
      const { parts } = group;
      const at = accesses[group.slot].instruction;
      parts[0].candidate?.form.emit(parts, at);
      for (const { instruction, stores } of parts) {
        if (stores && instruction !== at) this.kills.add(instruction.operands);
        this.func.erase(instruction);
      }
      this.context.count(MERGED, parts.length);
      this.context.count(MADE);
    }
  }
}

function notInSsaForm(func: MirFunction, reason: string): GpucError {
  const message = `pass 'lsopt' needs SSA form, and '${func.name}' is past that: ${reason}`;
  const hint = { message: 'make its input with llc -stop-before=si-load-store-opt' };
  return new GpucError('level', message, func.location, [hint]);
}
