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
  type MemoryAccesses,
  type MergeClass,
  type MirBlock,
  type MirFunction,
  type OptionValues,
  type Pass,
  type PassContext,
  type Statistics,
} from '@gpuc/ir';
import { AliasAnalysis } from './alias.js';
import { StaleKills } from './kills.js';
import { planMerges } from './merge.js';
import { Motion } from './motion.js';
import { nearMisses } from './near-misses.js';
import { promoteOffsets } from './promote.js';
import { buildTimeline, type Timeline } from './timeline.js';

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
  options,
  capabilities: [memoryAccessesCapability, instructionsCapability],
  placement: { replaces: 'si-load-store-opt' },

  run(func, context) {
    if (!isMirFunction(func) || !func.hasVirtualRegisters) return;
    if (func.attribute('optnone') !== undefined) {
      return context.remark('lsopt-skipped', `'${func.name}' is marked optnone`, func.location);
    }
    if (func.property('isSSA') === 'false') throw notInSsaForm(func, "it says 'isSSA: false'");
    const memory = context.capability(memoryAccessesCapability);
    const blocks = func.blocks.filter((block) => hasTwoAccesses(block, memory));
    if (blocks.length > 0) optimize(func, blocks, context);
  },

  summarize({ [MERGED]: merged = 0, [MADE]: made = 0, [PROMOTED]: promoted = 0 }: Statistics) {
    const merges = merged === 0 ? 'nothing merged' : `${merged} accesses merged into ${made}`;
    return promoted === 0
      ? merges
      : `${merges}, ${promoted} ${promoted === 1 ? 'offset' : 'offsets'} promoted`;
  },
});

function hasTwoAccesses(block: MirBlock, memory: MemoryAccesses): boolean {
  let count = 0;
  for (let at = block.first; at !== undefined && count < 2; at = at.next) {
    if (memory.roleOf(at) === 'access') count++;
  }
  return count === 2;
}

function optimize(func: MirFunction, blocks: readonly MirBlock[], context: Context): void {
  const redefined = func.virtualRegisters.find((register) => register.definitions.length > 1);
  if (redefined) throw notInSsaForm(func, `it defines '${redefined.ref}' more than once`);
  const memory = context.capability(memoryAccessesCapability);
  const instructions = context.capability(instructionsCapability);
  const aliases = new AliasAnalysis(func, memory);
  const kills = new StaleKills();
  const isEnabled = (mergeClass: MergeClass): boolean => context.options[mergeClass];
  for (const block of blocks) {
    const promoted = context.options.promote
      ? promoteOffsets(block, memory, instructions, kills)
      : 0;
    if (promoted > 0) context.count(PROMOTED, promoted);
    const timeline = buildTimeline(block, memory, instructions);
    const motion = new Motion(timeline, aliases, context.options.window);
    planMerges(timeline, motion, isEnabled);
    for (const miss of context.wants.remarks ? nearMisses(timeline, motion, isEnabled) : []) {
      context.remark('lsopt-missed', miss.message, miss.instruction.location);
    }
    applyMerges(func, timeline, kills, context);
  }
  kills.clear(func);
}

function applyMerges(
  func: MirFunction,
  timeline: Timeline,
  kills: StaleKills,
  context: Context,
): void {
  for (const group of timeline.groups) {
    if (group === undefined || group.parts.length === 1) continue;
    const { parts } = group;
    const at = timeline.accesses[group.slot].instruction;
    parts[0].candidate?.form.emit(parts, at);
    for (const { instruction, stores } of parts) {
      if (stores && instruction !== at) kills.add(instruction.operands);
      func.erase(instruction);
    }
    context.count(MERGED, parts.length);
    context.count(MADE);
  }
}

function notInSsaForm(func: MirFunction, reason: string): GpucError {
  const message = `pass 'lsopt' needs SSA form, and '${func.name}' is past that: ${reason}`;
  const hint = { message: 'make its input with llc -stop-before=si-load-store-opt' };
  return new GpucError('level', message, func.location, [hint]);
}
