import type { EventKind, WaitRule } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { counterFor, type AmdgpuCounter, type Use } from '../../isa/counters.js';
import { COMPLETION_CYCLES } from '../../isa/timing.js';
import { Rules } from './rules.js';

const { vectorMemory: VECTOR_MEMORY, scalarMemory: SCALAR_MEMORY, lds: LDS } = COMPLETION_CYCLES;

/** Name, counter, latency, and the queue in which it finishes in order, if there is one. */
type Row = readonly [string, Use | undefined, number, string?];

// Kinds share a queue only if they also share a counter, so `vmem` is up to four queues.
const ROWS = {
  load: ['load', 'load', VECTOR_MEMORY, 'vmem'],
  store: ['store', 'store', VECTOR_MEMORY, 'vmem'],
  sample: ['image sample', 'sample', VECTOR_MEMORY, 'vmem'],
  pointSample: ['image sample', 'sample', VECTOR_MEMORY, 'vmem'],
  bvh: ['ray intersection', 'bvh', VECTOR_MEMORY, 'vmem'],
  dma: ['LDS DMA', 'load', VECTOR_MEMORY, 'vmem'],
  invalidate: ['cache invalidation', 'load', VECTOR_MEMORY, 'vmem'],
  writeBack: ['cache write-back', 'store', VECTOR_MEMORY, 'vmem'],
  /** A flat load that is known not to reach LDS. */
  flatGlobalLoad: ['flat load', 'load', VECTOR_MEMORY, 'vmem'],
  flatLoad: ['flat load', 'load', VECTOR_MEMORY, 'vmem'],
  flatLoadLds: ['flat load', 'ds', LDS, 'lds'],
  flatStore: ['flat store', 'store', VECTOR_MEMORY, 'vmem'],
  flatStoreLds: ['flat store', 'ds', LDS, 'lds'],
  lds: ['LDS access', 'ds', LDS, 'lds'],
  gds: ['GDS access', 'ds', LDS, 'gds'],
  scalar: ['scalar memory access', 'km', SCALAR_MEMORY],
  message: ['message', 'km', SCALAR_MEMORY, 'message'],
  messageWithResult: ['message', 'km', SCALAR_MEMORY, 'message'],
  barrierQuery: ['barrier query', 'km', SCALAR_MEMORY],
  firstAtBarrier: ['barrier query', 'km', SCALAR_MEMORY],
  positionExport: ['export', 'exp', LDS, 'position'],
  parameterExport: ['export', 'exp', LDS, 'parameter'],
  pixelExport: ['export', 'exp', LDS, 'export'],
  primitiveExport: ['export', 'exp', LDS, 'export'],
  blendExport: ['export', 'exp', LDS, 'export'],
  gdsHold: ['GDS access', 'exp', LDS, 'gds'],
  storeHold: ['store', 'exp', LDS, 'store'],
  parameterLoad: ['LDS parameter load', 'exp', LDS, 'ldsdir'],
  asyncDma: ['asynchronous LDS DMA', 'async', VECTOR_MEMORY],
  tensorDma: ['tensor DMA', 'tensor', VECTOR_MEMORY],
  loadTranslation: ['load', 'translation', 0, 'vmem'],
  storeTranslation: ['store', 'translation', 0, 'vmem'],
  asyncTranslation: ['asynchronous LDS DMA', 'translation', 0, 'vmem'],
  prefetchTranslation: ['prefetch', 'translation', 0, 'vmem'],
  scalarTranslation: ['scalar memory access', 'translation', 0],
  condition: ['instruction', undefined, 0],
} as const satisfies Record<string, Row>;

export type KindName = keyof typeof ROWS;

const TWINS: Partial<Record<KindName, KindName>> = {
  flatLoad: 'flatLoadLds',
  flatLoadLds: 'flatLoad',
  flatStore: 'flatStoreLds',
  flatStoreLds: 'flatStore',
};

const IMPLIED_BY: Partial<Record<KindName, Use>> = {
  loadTranslation: 'load',
  storeTranslation: 'store',
  asyncTranslation: 'async',
  scalarTranslation: 'km',
};

/** Kinds that some sources keep in order with the rest of their queue, and others do not. */
const DISPUTED: readonly KindName[] = [
  'messageWithResult',
  'primitiveExport',
  'blendExport',
  'asyncTranslation',
  'prefetchTranslation',
];

/** The warning for a wait that is enough only if the disputed kinds keep their order. */
const DISPUTED_ORDER: Partial<Record<KindName, WaitRule>> = {
  message: Rules.messageOrder,
  messageWithResult: Rules.messageOrder,
  pixelExport: Rules.exportOrder,
  primitiveExport: Rules.exportOrder,
  blendExport: Rules.exportOrder,
  loadTranslation: Rules.translationOrder,
  storeTranslation: Rules.translationOrder,
};

/** Sources disagree on whether these are counted at all. */
const DISPUTED_HOLDS: readonly KindName[] = ['asyncTranslation', 'prefetchTranslation'];

export interface Kinds extends Readonly<Record<KindName, EventKind>> {
  readonly all: readonly EventKind[];
  readonly vectorTranslations: readonly EventKind[];
  /** For each counter, whatever code that can't be seen may have left on it. */
  readonly unseen: readonly EventKind[];
}

/** `samplesInOrder` is the MEM_ORDERED bit of gfx10 and gfx11. */
export function kindsOf(
  chip: Chip,
  counters: readonly AmdgpuCounter[],
  samplesInOrder: boolean,
): Kinds {
  const names = Object.keys(ROWS) as KindName[];
  const queues: string[] = [];
  const queueFor = (label: string): number =>
    queues.includes(label) ? queues.indexOf(label) : queues.push(label) - 1;
  const named = names.map((key, id): EventKind => {
    const [name, use, latency, order]: Row = ROWS[key];
    const counter = use === undefined ? -1 : counterFor(counters, use);
    const apart = !samplesInOrder && (use === 'sample' || use === 'bvh') ? key : '';
    const label = `${order} ${counter} ${apart}`;
    const likelyQueue = order === undefined ? -1 : queueFor(label);
    const queue = DISPUTED.includes(key) ? queueFor(key) : likelyQueue;
    const twin = TWINS[key];
    // Through gfx9, the route that a flat access does not take may count it off early.
    const forcesZero = twin !== undefined && chip.flatCountsEarly;
    const implier = IMPLIED_BY[key];
    return {
      id,
      name,
      counter,
      queue: forcesZero ? -1 : queue,
      likelyQueue,
      twin: twin === undefined ? -1 : names.indexOf(twin),
      impliedBy: implier === undefined ? -1 : counterFor(counters, implier),
      isImpliedInOrder: key === 'loadTranslation',
      forcesZero,
      latency,
      likelyRule: DISPUTED_ORDER[key],
      registerRule: DISPUTED_HOLDS.includes(key) ? Rules.asyncSource : undefined,
    };
  });
  const condition = named[names.indexOf('condition')];
  const unseen = counters.map((_, counter) => ({
    ...condition,
    id: named.length + counter,
    name: 'earlier operation',
    counter,
  }));
  const byName = Object.fromEntries(names.map((key, id) => [key, named[id]]));
  const vectorTranslations = named.filter(
    ({ id }) => ROWS[names[id]][1] === 'translation' && names[id] !== 'scalarTranslation',
  );
  return {
    ...(byName as Record<KindName, EventKind>),
    vectorTranslations,
    all: [...named, ...unseen],
    unseen,
  };
}
